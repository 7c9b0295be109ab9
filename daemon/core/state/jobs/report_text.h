/* What a failure report says. It has several forms, from the whole of the failed timer's payload
 * and result down to the little that an alert needs, for when the whole does not fit. */
#pragma once

#include "daemon/core/state/timer.h"

#define REPORT_NAME_BYTES (sizeof REPORT_GROUP_NAME "/0123456789abcdef-recovered")
#define REPORT_FORMS 6

enum report_kind {
    REPORT_FAILED,
    REPORT_OVERDUE,
    REPORT_RECOVERED,
};

extern const char *const report_kind_words[];

struct report {
    enum report_kind kind;
    const struct timer *timer; /* whose payload and failure queue it has */
    const struct run *run;     /* NULL for an overdue timer */
    uint64_t failures;
};

/* How many kinds of report a timer with a failure queue can have at once. */
size_t report_text_kinds(const struct timer *timer);

/* What the smallest report of this timer is charged, at most. */
size_t report_text_room(const struct timer *timer);

/* Refuses a timer whose smallest report would be too long for a payload. */
bool report_text_check(const struct timer_spec *spec, struct fault *fault);

/* Replaces what `out` holds. The first form is the fullest. False if this one cannot be used. */
bool report_text_write(struct buffer *out, const struct report *report, size_t form);
