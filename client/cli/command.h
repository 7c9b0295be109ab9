/* Commands and their flags as data, which drives parsing, help and completion alike. */
#pragma once

#include "client/cli/text/output.h"
#include "proto/timer_params.h"

struct link;

/* What a value or an argument is, for completion. */
enum value_kind {
    VALUE_OTHER,
    VALUE_TIMER,
    VALUE_GROUP,
    VALUE_CLOCK,
    VALUE_QUEUE,
    VALUE_ZONE,
    VALUE_FILE,
    VALUE_FOLDER,
    VALUE_METHOD,
};

/* Lists of flags end with one whose name is NULL. A name takes a value in all commands or none. */
struct flag {
    const char *name;  /* without its dashes */
    const char *value; /* what help calls its value; NULL if it takes none */
    const char *help;
    const char *const *choices; /* NULL-terminated, if only these values will do */
    enum value_kind kind;
};

#define FLAG(name_, value_, ...)                                                                   \
    {                                                                                              \
        .name = (name_), .value = (value_), .help = __VA_ARGS__                                    \
    }
#define FLAGS(...) ((const struct flag[]){__VA_ARGS__, {0}})
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define FLAG_ID FLAG("id", "N", "only if the timer has this id")
#define FLAG_LIFETIME FLAG("lifetime", "LIFETIME", "how long it is kept", .choices = lifetime_words)
#define FLAG_KILL_AFTER                                                                            \
    FLAG("kill-after", "DURATION", "send the command SIGTERM after this, and SIGKILL 10s later")

enum {
    ANY_NUMBER = 1 << 30
};

struct invocation;

struct command {
    const char *name;            /* one word, or two as in "group pause" */
    const char *usage;           /* what follows the name */
    const char *summary;         /* NULL hides it from help and from suggestions */
    const char *const *details;  /* lines of help; may be NULL */
    const char *const *examples; /* whole command lines */
    const struct flag *flags;    /* may be NULL */
    bool takes_timer_params;     /* each has a flag, before those in `flags` */
    size_t min_arguments;
    size_t max_arguments;
    enum value_kind
        argument_kind;  /* of the first argument, and of all if there may be any number */
    bool takes_program; /* what follows "--" is a command to run */
    enum status (*perform)(const struct invocation *invocation, struct link *link);
};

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
};

/* Every command in the order of the help, NULL-terminated. */
extern const struct command *const commands[];

/* Only has the flags that every command takes. */
extern const struct command global_options;

/* Its flags in turn, and then NULL. `command` may be NULL, and then has none. */
const struct flag *command_flag(const struct command *command, size_t index);

/* Its flag of that name, or NULL. */
const struct flag *command_find_flag(const struct command *command, struct text name);

/* The command called `name`, or NULL. */
const struct command *command_find(const char *name);

/* Whether `command` is one of those that start with the word `family`, such as "group". */
bool command_is_in(const struct command *command, const char *family);

/* arguments.c: answers --help and --version, and complains of wrong usage. */
enum status invocation_parse(struct invocation *invocation, int argc, char **argv);
void invocation_free(struct invocation *invocation);

/* The value last given to a flag, or NULL. */
const char *flag_value(const struct invocation *invocation, const char *name);

/* Each leaves its result alone if the flag is absent, and complains and is false if it is bad. */
bool flag_integer(const struct invocation *invocation, const char *name, int64_t min, int64_t max,
                  int64_t *integer);
bool flag_duration(const struct invocation *invocation, const char *name, nanos *duration);
bool flag_id(const struct invocation *invocation, int64_t *id);

/* Complains, shows the command's usage line, and is STATUS_USAGE. */
#define MISUSED(invocation, ...)                                                                   \
    (complain(__VA_ARGS__), help_hint((invocation)->command), STATUS_USAGE)

/* help.c: the overview of all commands, or of one family if `family` is not NULL. */
void help_overview(const char *family);
void help_command(const struct command *command);
void help_hint(const struct command *command);
