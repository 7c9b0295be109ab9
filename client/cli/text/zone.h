/* Which time zone is meant, in the spelling that the daemon and libc both know. */
#pragma once

#include <stdbool.h>

/* The zone that the daemon should read a time in: `chosen` unless that is NULL, or else the one
 * that $TZ names. NULL and "local" mean the machine's. "europe/berlin" becomes "Europe/Berlin", and
 * "UTC0" becomes "UTC". The name lasts until the next call. */
const char *zone_name(const char *chosen);

/* NULL if it has no IANA name. */
const char *zone_of_machine(void);

/* Where tzdata is. */
const char *zone_folder(void);

/* Makes zone_name() name the machine's zone too, for a daemon whose own may be another. */
void zone_insist_on_names(void);

/* Whether the name is a rule with no file, such as "CET-1CEST", which only libc can follow. */
bool zone_is_rule(const char *name);

/* Makes libc use a zone from --tz, if not NULL, and returns what zone_leave() needs to undo it. */
char *zone_enter(const char *chosen);
void zone_leave(char *saved);
