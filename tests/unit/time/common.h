/* Shorthands for the tests of time. */
#pragma once

#include "daemon/calendar/calendar.h"
#include "daemon/calendar/dates.h"
#include "daemon/calendar/zones.h"
#include "tests/support/support.h"

#define SYSTEM_ZONES "/usr/share/zoneinfo"

/* One of the system's zones, which must exist. */
const struct zone *system_zone(const char *name);

/* The Unix time of RFC 3339 text; with no offset, as if in UTC. */
nanos time_of(const char *text);

/* In RFC 3339 and UTC, or "never". */
const char *show_time(nanos time);

/* These must parse. */
struct calendar cron_of(const char *expression);
struct calendar on_calendar_of(const char *expression);

/* Fails unless `input` was refused as invalid_params, with `cause` in the message. */
void expect_cause(bool parsed, const struct fault *fault, const char *input, const char *cause);

/* Fails unless the occurrences after `from` start with `expected`: instants or "never", with
 * spaces between them. */
void expect_times(struct calendar calendar, const char *zone, const char *from,
                  const char *expected);

/* Dates in a zone, as a timer that is set at 2027-01-01T12:00Z has them. */
struct zoned {
    const struct dates *dates; /* NULL if refused; lasts until the test ends */
    const struct zone *zone;
    struct fault fault;
};

/* `exclude` may be NULL. The second fails the test on a refusal. */
struct zoned try_dates(enum dates_syntax syntax, const char *expression, const char *exclude,
                       const char *zone);
struct zoned dates_of(enum dates_syntax syntax, const char *expression, const char *exclude,
                      const char *zone);

/* As expect_times. */
void expect_dates(struct zoned zoned, const char *from, const char *expected);

struct zones *system_zones(void);

/* Makes localtime_r, the tests' independent authority, work in that zone or POSIX rule. */
void use_libc_zone(const char *name);
int64_t libc_offset(int64_t time);

/* A random number from `low` to `high`, both included. */
int pick(uint64_t *random, int low, int high);
