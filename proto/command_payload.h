/* The payload of a command: the JSON object that tells a runner what to run.
 *
 * To change one, read it, replace or clear the values in question, and write it. Members that no
 * row of command_keys.def names are written back as they came. Anyone in a namespace can give a
 * timer any payload, so reading takes anything, and checking is a step of its own.
 *
 * A runner fails a run that has a key which it does not know. Those of release 1.1 do not, and a
 * fleet may have some, but they do insist on "argv". So beside a guarded key, the words are spelled
 * "exec". Either spelling is read as COMMAND_KEY_ARGV. */
#pragma once

#include "proto/buffer.h"
#include "proto/fault.h"
#include "proto/nanos.h"

/* The queues that a runner takes: of commands, and of the reports that raise their alerts. */
#define RUN_QUEUE_NAME "run"
#define RUN_FAILURES_QUEUE_NAME "run-failures"

/* With "-c", it runs --shell and every COMMAND_SHELL. */
#define COMMAND_SHELL_PATH "/bin/sh"

enum command_type {
    COMMAND_WORDS,     /* a list of strings */
    COMMAND_TEXT,      /* a string, which may be empty */
    COMMAND_SHELL,     /* a string for a shell. An empty flag means none */
    COMMAND_SCRIPT,    /* a string for bash */
    COMMAND_FOLDER,    /* a string */
    COMMAND_FILES,     /* a list of paths */
    COMMAND_VARIABLES, /* an object */
    COMMAND_DURATION,  /* seconds, or a string such as "1h" */
    COMMAND_SIZE,      /* bytes, or a string such as "512M" */
    COMMAND_INTEGER,   /* from `least` to `most` */
    COMMAND_STATUSES,  /* a list of those */
    COMMAND_BOOLEAN,
    COMMAND_ANY,
};

/* What a key is to the command's alert, and so to a report that has too little room for all. */
enum command_alert {
    COMMAND_ALERT_IGNORES,
    COMMAND_ALERT_WANTS,
    COMMAND_ALERT_NEEDS,
};

struct command_key {
    const char *name;
    enum command_type type;
    enum command_alert alert;
    bool is_list;    /* its flag may be repeated */
    bool is_guarded; /* a runner of release 1.1 would ignore it, so every new key has this */
    int64_t least;
    int64_t most;
    const char *label;       /* in views for people */
    const char *flag;        /* also its key in a schedule file; NULL if it has none of its own */
    const char *placeholder; /* what help calls the flag's value; NULL if it takes none */
    const char *help;
};

enum command_key_id {
#define KEY(id, ...) COMMAND_KEY_##id,
#include "proto/command_keys.def"
    COMMAND_KEY_COUNT
};

extern const struct command_key command_keys[COMMAND_KEY_COUNT];

/* All of it is borrowed. Zeroed, it is an empty payload. */
struct command_payload {
    struct text values[COMMAND_KEY_COUNT]; /* JSON; absent if the member is missing or null */
    struct text unknown;                   /* the first key that has no row, quoted */
    bool has_argv;                         /* its words were not spelled "exec" */
    struct text source;                    /* the object that was read */
};

/* `json` has been scanned, or is absent. Anything but an object gives an empty payload. */
struct command_payload command_payload_read(struct text json);

/* Appends the whole object. */
void command_payload_write(const struct command_payload *payload, struct buffer *out);

/* Whether it names something to run. */
bool command_payload_is_command(const struct command_payload *payload);

/* Whether a runner can run it. The fault names the key, and never quotes a value. */
bool command_payload_check(const struct command_payload *payload, struct fault *fault);

/* False if it has "argv" beside a guarded key. */
bool command_payload_check_spelling(const struct command_payload *payload, struct fault *fault);

/* Only the keys that matter at least this much to an alert. */
struct command_payload command_payload_for_alert(const struct command_payload *payload,
                                                 enum command_alert least);

/* Writes the JSON for what was typed after a key's flag. `json` starts empty; for a list, it may
 * hold the result of an earlier call, which is extended. The caller makes paths absolute first, and
 * builds COMMAND_VARIABLES itself. The fault does not name the flag. */
bool command_payload_parse_flag(enum command_key_id id, struct text typed, struct buffer *json,
                                struct fault *fault);

/* Read a COMMAND_DURATION and a COMMAND_SIZE. */
bool command_payload_duration(struct text value, nanos *duration);
bool command_payload_size(struct text value, int64_t *bytes);

static inline bool command_payload_is_for_queue(struct text queue)
{
    return text_equal(queue, TEXT(RUN_QUEUE_NAME)) ||
           text_equal(queue, TEXT(RUN_FAILURES_QUEUE_NAME));
}
