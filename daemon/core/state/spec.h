/* What a client asks for when it sets a timer. All text and pointers are borrowed. */
#pragma once

#include "daemon/calendar/dates.h"
#include "proto/timer_params.h"

/* Which param places the first occurrence. */
enum start {
    START_EVERY,
    START_AFTER,
    START_AT,
    START_CRON,
    START_CALENDAR,
    START_BOOT,
    START_RRULE,
};

#define START_PARAMS timer_params_with(TRAIT_STARTS)

#define SHORTEST_PERIOD (100 * MICROSECOND)

/* The numbers of a schedule that most timers leave at their defaults. */
struct terms {
    nanos every;    /* NO_PERIOD if not given */
    uint64_t times; /* 0 if not given */
    nanos until;    /* NEVER if not given */
    nanos grace;    /* see spec_grace */
    nanos jitter;
    nanos retain;
};

/* All are of one size, so that they can be compared as bytes. */
struct job_terms {
    nanos lease;
    nanos backoff;
    uint64_t attempts; /* 0 for no limit */
    nanos retry_jitter;
    nanos rest;       /* NO_PERIOD if not given */
    uint64_t history; /* how many runs are kept; with 0, the last one still is */
    uint64_t overlap;
    nanos max_age; /* NO_PERIOD if not given */
    uint64_t alert_after;
    nanos alert_every;
    uint64_t alert_recovery; /* a boolean */
};

#define RARE_TEXTS 3

/* The params that few timers have. One that has any of them keeps them all in its extras. */
struct rare_terms {
    nanos start;           /* NO_START if not given */
    nanos max_wait;        /* NO_PERIOD if not given */
    uint64_t fixed_jitter; /* a boolean */
    union {
        struct {
            struct text follows;
            struct text description;
            struct text source;
        };
        struct text each[RARE_TEXTS];
    } texts; /* last, after the numbers */
};

struct timer_spec {
    struct text name;
    uint32_t name_hash;  /* as table_key gives it, or 0 if that is not known yet */
    struct text clock;   /* absent for the default */
    struct text payload; /* compact JSON, or absent */
    enum start start;
    nanos first;            /* the value of `after`, `at` or `boot`, or the anchor of an `rrule` */
    struct text expression; /* the text of `cron`, `calendar` or `rrule` */
    struct text exclude;
    const struct dates *calendar; /* those two, parsed */
    const struct dates *days_off; /* or else `exclude` alone, beside `every` */
    const struct zone *zone;      /* the calendar's; otherwise `tz`, if given */
    struct terms terms;
    struct rare_terms rare;
    enum missed missed;
    enum lifetime lifetime;
    int8_t priority;
    bool paused;
    bool wake;
    struct text queue;         /* absent for none */
    struct text failure_queue; /* absent for none */
    struct text key;
    struct text runs_on;
    struct job_terms job;
    uint64_t given; /* the params that a request named, as PARAM_BITs; for `if_exists` */
};

/* Copy this, then fill in what was given. */
extern const struct timer_spec timer_spec_defaults;

struct clock;

bool spec_repeats(const struct timer_spec *spec);

/* Whether its dates can only be on realtime. */
bool spec_needs_realtime(const struct timer_spec *spec);

/* How late an occurrence may be under `missed: skip`. */
static inline nanos grace_in_force(nanos grace, bool has_queue)
{
    return grace != USUAL_GRACE ? grace : has_queue ? 5 * MINUTE : SECOND;
}

static inline nanos spec_grace(const struct timer_spec *spec)
{
    return grace_in_force(spec->terms.grace, spec->queue.bytes);
}

/* The lease of a job in this queue if none is given. In a fleet, a command's is long enough to
 * outlast a restart of the database. */
nanos spec_usual_lease(struct text queue, bool is_fleet);

/* Refuses params that make no sense together, or on this clock. */
bool spec_check(const struct timer_spec *spec, const struct clock *clock, struct fault *fault);

/* Refuses a new command that a runner of release 1.1 would run without obeying all of its keys. */
bool spec_check_command(const struct timer_spec *spec, struct fault *fault);

/* Whichever of the two it has, or NULL. */
static inline const struct dates *spec_dates(const struct timer_spec *spec)
{
    return spec->calendar ? spec->calendar : spec->days_off;
}

static inline void spec_put_dates(struct timer_spec *spec, const struct dates *dates)
{
    spec->calendar = spec->expression.bytes ? dates : NULL;
    spec->days_off = spec->expression.bytes ? NULL : dates;
}

/* What to parse for a spec that has an expression or `exclude`. */
struct dates_source spec_dates_source(const struct timer_spec *spec, struct zones *zones);

/* The PARAM_BIT of the param that a start stands for; 0 for START_EVERY. */
uint64_t spec_start_param(enum start start);

/* The params that mean something else in the two, as PARAM_BITs. Both must name their clock and
 * lifetime. */
uint64_t spec_differences(const struct timer_spec *one, const struct timer_spec *other);

/* The params given to `if_exists: update` that differ from the timer's, and that it leaves alone.
 */
uint64_t spec_ignored(const struct timer_spec *current, const struct timer_spec *given);
