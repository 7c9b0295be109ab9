/* Commands and their flags as data, which drives parsing, help and completion alike. */
#pragma once

#include "client/cli/flag.h"
#include "client/cli/info.h"
#include "client/common/describe.h"
#include "proto/suggest.h"

enum {
    ANY_NUMBER = 1 << 30
};

struct command {
    const char *name;    /* one word, or two as in "group pause" */
    const char *heading; /* in the help, if it is the first under one */
    const char *usage;   /* what follows the name */
    const char *summary;
    const char *const *details;  /* a paragraph of help, in parts; may be NULL */
    const char *const *examples; /* whole command lines */
    const struct flag *flags;    /* may be NULL */
    bool takes_timer_params;     /* the flags of timer_flags.h, before those in `flags` */
    size_t min_arguments;
    size_t max_arguments;
    const char *instead; /* advice for one argument too many; may be NULL */
    enum value_kind
        argument_kind;  /* of the first argument, and of all if there may be any number */
    bool takes_program; /* what follows "--" is a command to run */
    const char *done;   /* for a `perform` that several share: the word for its success */
    enum status (*perform)(const struct invocation *invocation, struct link *link);
};

/* For a `struct command`. */
#define ARGUMENTS(min, max, kind)                                                                  \
    .min_arguments = (min), .max_arguments = (max), .argument_kind = (kind)

struct given_flag {
    const struct flag *flag;
    const char *value; /* "" for a flag that takes none */
};

/* A command line, taken apart. */
struct invocation {
    const struct command *command; /* NULL if there is nothing more to do, as after --help */
    const char **arguments;        /* NULL-terminated */
    size_t argument_count;
    struct given_flag *flags;
    size_t flag_count;
    char *const *program; /* NULL-terminated; NULL if there is none */
    bool json;
    int64_t id; /* of --id, or 0 */
};

/* Only has the flags that every command takes. */
extern const struct command global_options;

/* Its flags in turn, and then NULL. `command` may be NULL, and then has none. */
const struct flag *command_flag(const struct command *command, size_t index);

/* Its flag of that name, or NULL. */
const struct flag *command_find_flag(const struct command *command, struct text name);

/* Whether `command` is one of those that start with the word `family`, such as "group". */
bool command_is_in(const struct command *command, const char *family);

/* The method that it is named after: "clock.pause", or "timer.pause" for a name of one word. */
struct phrase command_method(const struct command *command);

/* For the end of a complaint: "; did you mean 'x'?", or "". */
struct phrase command_suggest(const struct suggestion *suggestion);

/* The usage line; the second prints it as a hint. */
struct phrase command_usage(const struct command *command);
void command_hint(const struct command *command);

/* Complains, shows the command's usage line, and is STATUS_USAGE. */
#define MISUSED(invocation, ...)                                                                   \
    (complain(__VA_ARGS__), command_hint((invocation)->command), STATUS_USAGE)
