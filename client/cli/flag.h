/* A flag as data, and reading the ones that were given. */
#pragma once

#include "client/cli/text/when.h"
#include "client/common/link.h"
#include "proto/timer_params.h"

struct invocation;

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
    VALUE_FLEET,
};

/* Lists of flags end with one whose name is NULL. A name takes a value in all commands or none. */
struct flag {
    const char *name;  /* without its dashes */
    const char *value; /* what help calls its value; NULL if it takes none */
    const char *help;
    const char *const *choices; /* NULL-terminated, if only these values will do */
    const char *heading;        /* in the help; NULL for "Options:" */
    enum value_kind kind;
    bool is_list; /* each value counts, where of other flags only the last does */
};

#define FLAG(name_, value_, ...)                                                                   \
    {                                                                                              \
        .name = (name_), .value = (value_), .help = __VA_ARGS__                                    \
    }
#define FLAGS(...) ((const struct flag[]){__VA_ARGS__, {0}})
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define FLAG_ID FLAG("id", "N", "only if the timer has this id")
#define FLAG_STATE                                                                                 \
    FLAG("state", "STATE", "only these",                                                           \
         .choices = WORDS("running", "paused", "waiting", "failed", "done"))
#define FLAG_QUEUE                                                                                 \
    FLAG("queue", "QUEUE", "only those whose jobs go to this queue", .kind = VALUE_QUEUE)
#define FLAG_SKIP                                                                                  \
    FLAG("skip", NULL, "drop the dates that passed in the pause, even with --missed all")
#define FLAG_LIFETIME FLAG("lifetime", "LIFETIME", "how long it is kept", .choices = lifetime_words)
#define FLAG_KILL_AFTER                                                                            \
    FLAG("kill-after", "DURATION", "send the command SIGTERM after this, and SIGKILL 10s later")

/* The value last given to a flag, or NULL. */
const char *flag_value(const struct invocation *invocation, const char *name);

/* Whether a flag that may be repeated was given this value. */
bool flag_was_given(const struct invocation *invocation, const char *name, const char *value);

/* Each leaves its result alone if the flag is absent, and complains if it is bad. */
enum status flag_integer(const struct invocation *invocation, const char *name, int64_t min,
                         int64_t max, int64_t *integer);
enum status flag_duration(const struct invocation *invocation, const char *name, nanos *duration);

/* A time as people type it, by the daemon's clock, which this asks for in any case. */
enum status flag_time(const struct invocation *invocation, struct link *link, const char *name,
                      enum direction direction, nanos *time);

/* Complains if both flags are given. */
enum status flag_exclude(const struct invocation *invocation, const char *one, const char *other);

/* What the global options say of the daemon to use. */
struct link_choice flag_link_choice(const struct invocation *invocation);
