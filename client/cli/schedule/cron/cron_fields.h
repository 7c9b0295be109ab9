/* The five fields of a crontab's schedule, as each cron reads them.
 *
 * Crons take schedules that timerd refuses as likely slips, such as a step longer than its field,
 * and they disagree on some. This finds the values that a cron would pick, and writes an expression
 * from which timerd picks the same. */
#pragma once

#include <stdint.h>

#include "proto/buffer.h"
#include "proto/fault.h"

enum {
    CRON_FIELD_COUNT = 5
};

enum cron_dialect {
    CRON_DEBIAN,
    CRON_CRONIE,
    CRON_BUSYBOX,
    CRON_UNSAID, /* Debian's rules, or cronie's for what makes sense only there */
};

/* The names of the first three, and then NULL. */
extern const char *const cron_dialect_words[];

static inline bool cron_takes_cronies(enum cron_dialect dialect)
{
    return dialect == CRON_CRONIE || dialect == CRON_UNSAID;
}

/* Start zeroed, and free the expression. */
struct cron_schedule {
    struct buffer expression; /* it keeps the fields' own text where it can */
    int32_t random_minutes;   /* how much later than that a minute such as 15~45 may come */
};

/* `seed` picks the value of any other random range. A schedule that never comes is refused. */
bool cron_fields_translate(const struct text fields[CRON_FIELD_COUNT], enum cron_dialect dialect,
                           uint32_t seed, struct cron_schedule *schedule, struct fault *fault);
