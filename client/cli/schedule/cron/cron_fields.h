/* Cron takes schedules that timerd refuses as likely slips: a step longer than its field, a range
 * that runs backwards, a date that never comes. This finds what cron makes of them. */
#pragma once

#include "proto/buffer.h"
#include "proto/fault.h"

enum {
    CRON_FIELD_COUNT = 5
};

/* Appends an expression that timerd reads as cron reads these fields, keeping their own text where
 * it can. Appends nothing if cron would never run the job. */
bool cron_fields_translate(const struct text fields[CRON_FIELD_COUNT], struct buffer *expression,
                           struct fault *fault);
