/* The zones in use, read from the system's tzdata. */
#pragma once

#include "daemon/calendar/zone.h"
#include "proto/fault.h"
#include "proto/text.h"

struct zones;

/* `folder` holds tzdata, and `local_file` is the machine's zone (UTC while there is none). */
struct zones *zones_new(const char *folder, const char *local_file);
void zones_free(struct zones *zones);

/* The zone called `name`, or "local". One name always gives one pointer, valid until zones_free. */
const struct zone *zones_get(struct zones *zones, struct text name, struct fault *fault);

/* For stored timers: a zone that is no longer installed reads as UTC, under its own name, until it
 * is back. Sets `missing` then. NULL only if out of memory. */
const struct zone *zones_get_or_utc(struct zones *zones, struct text name, bool *missing);

/* For a TZID, which may be in any case. With `is_stored`, a missing zone is as above. */
const struct zone *zones_get_in_any_case(struct zones *zones, struct text name, bool is_stored,
                                         struct fault *fault);

/* Reads changed files again, in place. True if any zone's rules changed. */
bool zones_refresh(struct zones *zones);
