/* A whole crontab as the timers of a schedule file. Every job is converted, or none is. */
#pragma once

#include <jansson.h>

#include "client/cli/flag.h"
#include "client/cli/schedule/cron/cron_fields.h"

enum user_column {
    USER_COLUMN_ABSENT,
    USER_COLUMN_PRESENT,
    USER_COLUMN_UNSAID, /* absent, but a line that seems to have one is refused */
};

/* Set the first four, and zero the rest. */
struct conversion {
    enum cron_dialect dialect;
    enum user_column user_column;
    const char *wanted_user; /* whose lines to take, or NULL */
    json_t *taken_names;     /* a key for each name that no timer may get; may be NULL */

    json_t *variables;     /* those in force */
    json_t *users;         /* a key for each that the user column names */
    json_t *timers;        /* by name, in the crontab's order */
    json_t *lines;         /* by name: the number of that timer's line */
    json_t *comments;      /* by name: the lines that stand before that timer */
    struct buffer pending; /* the comments since the last timer, each ended by a newline */
};

#define FLAG_DIALECT                                                                               \
    FLAG("dialect", "CRON", "whose rules to read it by", .choices = cron_dialect_words)

/* What that flag says. */
enum cron_dialect conversion_dialect(const struct invocation *invocation);

/* Complains of each line that it refuses. The conversion is never freed. */
bool conversion_read(struct conversion *conversion, struct text crontab);

/* Each appends YAML: the comment that opens a file, and one timer with the comments before it. */
void conversion_write_preface(struct buffer *out);
void conversion_write_timer(const struct conversion *conversion, const char *name, int indent,
                            struct buffer *out);
