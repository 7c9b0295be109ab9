/* What a client asks for when it sets a timer. All text and pointers are borrowed. */
#pragma once

#include "daemon/calendar/calendar.h"
#include "proto/timer_params.h"

/* Which param places the first occurrence. */
enum start {
    START_EVERY,
    START_AFTER,
    START_AT,
    START_CRON,
    START_CALENDAR,
    START_BOOT,
};

#define SHORTEST_PERIOD (100 * MICROSECOND)

/* The numbers of a schedule that most timers leave at their defaults. All are of one size, so that
 * they can be compared as bytes. */
struct terms {
    nanos every;    /* NO_PERIOD if not given */
    uint64_t times; /* 0 if not given */
    nanos until;    /* NEVER if not given */
    nanos grace;
    nanos jitter;
    nanos retain;
};

#define DEFAULT_TERMS                                                                              \
    {                                                                                              \
        .every = NO_PERIOD, .until = NEVER, .grace = DEFAULT_GRACE                                 \
    }

struct job_terms {
    nanos lease;
    nanos backoff;
    uint64_t attempts; /* 0 for no limit */
    nanos retry_jitter;
    nanos rest;       /* NO_PERIOD if not given */
    uint64_t history; /* how many runs are kept; with 0, the last one still is */
};

struct timer_spec {
    struct text name;
    struct text clock;   /* absent for the default */
    struct text payload; /* compact JSON, or absent */
    enum start start;
    nanos first;                     /* the value of `after`, `at` or `boot` */
    struct text expression;          /* the text of `cron` or `calendar` */
    const struct calendar *calendar; /* that, parsed */
    const struct zone *zone;         /* the calendar's; otherwise `tz`, if given */
    struct terms terms;
    enum missed missed;
    enum lifetime lifetime;
    int8_t priority;
    bool paused;
    bool wake;
    struct text queue;         /* absent for none */
    struct text failure_queue; /* absent for none */
    struct job_terms job;
};

/* Copy this, then fill in what was given. */
extern const struct timer_spec timer_spec_defaults;

struct clock;

bool spec_repeats(const struct timer_spec *spec);

/* Whether its dates can only be on realtime. */
bool spec_needs_realtime(const struct timer_spec *spec);

/* Refuses params that make no sense together, or on this clock. */
bool spec_check(const struct timer_spec *spec, const struct clock *clock, struct fault *fault);
bool spec_check_period(nanos every, const struct clock *clock, struct fault *fault);

/* The params that mean something else in the two, as PARAM_BITs. Both must name their clock and
 * lifetime. */
uint64_t spec_differences(const struct timer_spec *one, const struct timer_spec *other);

bool spec_terms_equal(const struct terms *a, const struct terms *b);
