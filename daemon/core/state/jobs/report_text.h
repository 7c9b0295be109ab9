/* What a failure report says. It has several forms, from the whole of the failed timer's payload
 * and result down to the little that an alert needs, for when the whole does not fit. */
#pragma once

#include "daemon/core/state/timer.h"

#define REPORT_NAME_BYTES (sizeof REPORT_GROUP_NAME "/0123456789abcdef")
#define REPORT_FORMS 6

/* What the smallest report of this timer is charged, at most. */
size_t report_text_room(const struct timer *timer);

/* Refuses a timer whose smallest report would be too long for a payload. */
bool report_text_check(const struct timer_spec *spec, struct fault *fault);

/* Replaces what `out` holds. The first form is the fullest. False if this one cannot be used. */
bool report_text_write(struct buffer *out, const struct timer *failed, const struct run *run,
                       size_t form);
