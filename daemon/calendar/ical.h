/* Reads a recurrence as calendar programs write it: a rule alone, or the lines DTSTART, RRULE,
 * RDATE and EXDATE. */
#pragma once

#include "daemon/calendar/exclusion.h"
#include "daemon/calendar/source.h"

/* Appends a struct recurrence, and settles the source's zone and anchor. Whole days that EXDATE
 * names go into `excluded`, and then `excludes` is set. */
bool ical_write(struct dates_source *source, struct buffer *out, struct exclusion_draft *excluded,
                bool *excludes, struct fault *fault);
