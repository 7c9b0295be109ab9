/* What must hold of any calendar in any zone. */
#pragma once

#include "daemon/calendar/calendar.h"

/* From a few random times on, stepping and counting agree. */
void require_consistent(const struct calendar *calendar, const struct zone *zone, uint64_t random);

/* The same in zones of several kinds; and in UTC, libc's dates of the occurrences fit the masks. */
void require_sound(const struct calendar *calendar, uint64_t random);
