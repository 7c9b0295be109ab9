/* The payload of a command: the JSON object that tells a runner what to run.
 *
 * To change one, read it, replace or clear the values in question, and write it. Members that no
 * row of command_keys.def names are written back as they came. Anyone in a namespace can give a
 * timer any payload, so reading takes anything, and checking is a step of its own. */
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
    COMMAND_FOLDER,    /* a string */
    COMMAND_VARIABLES, /* an object */
    COMMAND_DURATION,  /* seconds, or a string such as "1h" */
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

/* Only the keys that matter at least this much to an alert. */
struct command_payload command_payload_for_alert(const struct command_payload *payload,
                                                 enum command_alert least);

/* Appends the JSON for what was typed after a key's flag. The caller makes a folder absolute first,
 * and builds COMMAND_VARIABLES itself. The fault does not name the flag. */
bool command_payload_parse_flag(enum command_key_id id, struct text typed, struct buffer *json,
                                struct fault *fault);

/* Reads a COMMAND_DURATION. */
bool command_payload_duration(struct text value, nanos *duration);

static inline bool command_payload_is_for_queue(struct text queue)
{
    return text_equal(queue, TEXT(RUN_QUEUE_NAME)) ||
           text_equal(queue, TEXT(RUN_FAILURES_QUEUE_NAME));
}
