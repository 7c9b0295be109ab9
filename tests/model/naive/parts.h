/* What the naive scheduler's files share. */
#pragma once

#include "tests/model/naive/naive.h"

#define MINUTES (60 * BILLION)

static inline int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t most(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int group_of(int name)
{
    return name < GROUPS * NAMES_PER_GROUP ? name / NAMES_PER_GROUP : NONE;
}

static inline bool group_is_paused(const struct naive *naive, int name)
{
    return group_of(name) != NONE && naive->groups[group_of(name)].paused;
}

static inline bool is_closed(int owner)
{
    return owner >= CONNECTIONS;
}

static inline bool is_stopped(const struct naive_timer *timer)
{
    return timer->paused || timer->group_paused;
}

static inline bool has_period(const struct params *params)
{
    return params->every != NONE || params->cron != NONE;
}

static inline bool repeats(const struct params *params)
{
    return has_period(params) || params->boot != NONE || params->rest != NONE;
}

/* `after`, or its default. */
static inline int64_t first_wait(const struct params *params)
{
    const bool is_given = params->after != NONE || params->at != NONE;
    return is_given ? params->after : most(params->every, params->rest);
}

/* Whether its next occurrence is the one that its own `after` or `at` placed. */
static inline bool is_before_first(const struct naive_timer *timer)
{
    return !timer->begun && timer->due != FOREVER &&
           (timer->params.after != NONE || timer->params.at != NONE);
}

static inline bool has_moved(const struct naive_timer *before, const struct naive_timer *timer)
{
    return timer->due != before->due || timer->spent != before->spent ||
           timer->params.clock != before->params.clock ||
           timer->params.every != before->params.every;
}

static inline int64_t now_of(const struct naive *naive, const struct naive_timer *timer)
{
    return naive->clocks[timer->params.clock].now;
}

/* occurrences.c */
int64_t plan_after(const struct params *params, int64_t time);
void aim(struct naive_timer *timer, int64_t since, int64_t planned);
void leave_undecided(struct naive_timer *timer);
void aim_at_boot(const struct naive *naive, struct naive_timer *timer);
void aim_first(const struct naive *naive, struct naive_timer *timer);
void await_job(struct naive_timer *timer);
void begin_rest(const struct naive *naive, struct naive_timer *timer);
void pass_one(struct naive_timer *timer);
void keep_up_with_ticks(const struct naive *naive, struct naive_timer *timer);
void drop_passed_dates(const struct naive *naive, struct naive_timer *timer);

/* The timer as it would be if resumed now, unless that would end it. */
struct naive_timer as_shown(const struct naive *naive, const struct naive_timer *timer);
void announce(struct naive *naive, int name, int64_t count, int64_t due, int64_t frame);

/* timers.c */
void tell(struct naive *naive, int name, enum news kind);
bool makes_sense(const struct params *params, const struct naive_clock *clock);
void recount_period(const struct naive *naive, struct naive_timer *timer);

/* Gives the name to a new timer. */
void install(struct naive *naive, int name, struct naive_timer timer);
int state_of(const struct naive_timer *timer);
void finish(struct naive *naive, int name);
void reschedule(struct naive *naive, int name);

/* True if that stopped or started it. */
bool set_flags(struct naive *naive, int name, bool paused, bool group_paused);

/* jobs.c */
bool assign(struct naive *naive, int name, int connection);
bool end_lease(struct naive *naive, int name);
bool lose_worker(struct naive *naive, int name);

/* runs.c */
void tell_worker(struct naive *naive, int name, const struct naive_timer *holder, int reason);
void put_back(const struct naive *naive, struct naive_timer *timer, int64_t wait);
void trim_history(struct naive_timer *timer);
void end_attempt(struct naive *naive, int name, struct naive_timer *holder, int outcome,
                 int64_t after, int64_t result);

/* time.c */
void move_clock(struct naive *naive, int clock, int64_t now);
