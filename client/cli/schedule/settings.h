/* The flags that describe one timer, whether they were typed or are the keys of a schedule file. */
#pragma once

#include "client/cli/command.h"
#include "client/cli/timer_flags.h"

/* Start zeroed, or with settings_of(). All strings are borrowed. */
struct settings {
    struct invocation given;
    const char *name;

    /* Only in a schedule file. */
    const char *file;
    size_t line;        /* of the name */
    size_t *lines;      /* of each of the given flags */
    const char *folder; /* what a relative --chdir starts from, and its default */
    const char *home;   /* what "~" stands for */
};

struct settings settings_of(const struct invocation *invocation);
void settings_add(struct settings *settings, const struct flag *flag, const char *value,
                  size_t line);
void settings_free(struct settings *settings);

/* A PARAM_BIT for each param that a given flag sets. */
uint64_t settings_params(const struct settings *settings);

bool settings_have(const struct settings *settings, const char *flag);
bool settings_have_any(const struct settings *settings, const char *const *flags);
bool settings_say(const struct settings *settings, const char *flag, const char *value);

/* Whether --unset names it. */
bool settings_unset(const struct settings *settings, const char *flag);

/* The line of a flag; that of the name if the flag was not given. */
size_t settings_line(const struct settings *settings, const char *flag);

/* The flag's value, or NULL. In a file, later complaints name its line. */
const char *settings_read(const struct settings *settings, const char *flag);

/* Has later complaints name this line. */
void settings_point_at(const char *file, size_t line);

/* Complains about `flag` and is STATUS_USAGE. In a file, flags in `format` lose their dashes. */
__attribute__((format(printf, 3, 4))) enum status
settings_refuse(const struct settings *settings, const char *flag, const char *format, ...);
