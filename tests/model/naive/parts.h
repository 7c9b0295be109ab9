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
    return has_period(params) || params->boot != NONE || params->rest != NONE ||
           params->follows != NONE;
}

static inline int64_t grace_of(const struct params *params)
{
    return params->grace != NONE ? params->grace : params->queue != NONE ? 5 * MINUTES : BILLION;
}

static inline const struct came *last_kept(const struct naive_timer *timer)
{
    return &timer->kept[timer->kept_count - 1];
}

static inline struct came joined(struct came earlier, struct came later)
{
    later.count += earlier.count;
    later.skipped += earlier.skipped;
    return later;
}

static inline bool owes_skip(const struct naive_timer *timer)
{
    return timer->kept_count > 0 && timer->kept->reason;
}

/* Nothing is left to fire. */
static inline bool is_spent(const struct naive_timer *timer)
{
    return timer->exhausted && timer->kept_count == 0;
}

static inline bool has_ended(const struct naive_timer *timer)
{
    return is_spent(timer) && !timer->job.is_open;
}

static inline int64_t deadline_of(const struct naive_timer *timer)
{
    return timer->kept_count > 0 ? timer->kept->due : timer->exhausted ? FOREVER : timer->due;
}

/* The same, unless a start has put it off. */
static inline int64_t firing_time(const struct naive_timer *timer)
{
    return timer->put_off_to ? timer->put_off_to : deadline_of(timer);
}

static inline bool is_kept(const struct naive_queue *queue)
{
    return queue->paused || queue->concurrency > 0 || queue->key_concurrency > 0;
}

static inline bool fires_on_resume(const struct naive_timer *timer)
{
    return timer->params.missed == ALL && timer->params.clock == REALTIME;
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
           (timer->params.after != NONE || timer->params.at != NONE || timer->params.boot != NONE ||
            timer->params.start != NONE);
}

static inline bool has_moved(const struct naive_timer *before, const struct naive_timer *timer)
{
    return deadline_of(timer) != deadline_of(before) || is_spent(timer) != is_spent(before) ||
           timer->params.clock != before->params.clock ||
           timer->params.every != before->params.every;
}

static inline int64_t now_of(const struct naive *naive, const struct naive_timer *timer)
{
    return naive->clocks[timer->params.clock].now;
}

static inline int64_t public_time(const struct naive *naive, const struct naive_timer *timer,
                                  int64_t time)
{
    return timer->params.clock < FIRST_OWN_CLOCK ? naive->machine.wall - now_of(naive, timer) + time
                                                 : time;
}

/* Whether its `due` can be compared with its clock at any moment. */
static inline bool is_in_force(const struct naive *naive, const struct naive_timer *timer)
{
    return timer->params.every != 0 && !timer->undated &&
           (timer->params.clock != REALTIME || naive->wall_is_set);
}

/* Whether its dates pass even while it is stopped. */
static inline bool keeps_dates(const struct naive *naive, const struct naive_timer *timer)
{
    return timer->params.boot != NONE || (timer->params.clock == REALTIME &&
                                          has_period(&timer->params) && is_in_force(naive, timer));
}

/* occurrences.c */
int64_t plan_after(const struct params *params, int64_t time);
void aim(struct naive_timer *timer, int64_t since, int64_t planned);
void leave_undecided(struct naive_timer *timer);
void aim_at_boot(const struct naive *naive, struct naive_timer *timer);
void aim_first(const struct naive *naive, struct naive_timer *timer);
void await_job(struct naive_timer *timer);
void begin_rest(const struct naive *naive, struct naive_timer *timer);

/* Passes up to `limit` occurrences that are due by `time`. */
struct came pass_until(struct naive_timer *timer, int64_t time, int64_t limit);
void keep_up_with_ticks(const struct naive *naive, struct naive_timer *timer);
struct came pass_dates_in_pause(const struct naive *naive, struct naive_timer *timer);

/* The timer as it would be if resumed now, unless that would end it. */
struct naive_timer as_shown(const struct naive *naive, const struct naive_timer *timer);
void fire(struct naive *naive, int name, struct came came, int64_t frame);

/* Has a job that has not begun take in what is due. True if a skip is to be recorded first. */
bool take_in_due(struct naive *naive, int name);

/* kept.c */
void forget_all_kept(void);

/* Gives the timer a list of its own, which may be changed until the scheduler is next copied. */
struct came *change_kept(struct naive_timer *timer);
void add_kept(struct naive_timer *timer, struct came came);
void join_last_kept(struct naive_timer *timer, struct came came);
struct came take_first_kept(struct naive_timer *timer);
void keep_until(const struct naive *naive, struct naive_timer *timer, int64_t time);
void keep_from_pause(const struct naive *naive, struct naive_timer *timer, int64_t until);

/* Even one that is still in its jitter delay. */
void keep_all(const struct naive *naive, struct naive_timer *timer);

/* skips.c */
void show_skips(const struct naive *naive, const struct naive_timer *timer,
                struct skip_facts *skips);
void record_skip(struct naive *naive, int name, struct naive_timer *timer, struct skip_facts skip);
void drop(struct naive *naive, int name, struct came came);

/* These two are false if there was nothing to drop. */
bool drop_kept_skip(struct naive *naive, int name);
bool skip_stale(struct naive *naive, int name, int64_t time, int reason);
void skip_stale_behind_job(struct naive *naive, int name);

/* `cause` is the seq of a success, or 0 if `count` occurrences did not come. */
void tell_followers(struct naive *naive, int head, int64_t cause, int64_t count, bool is_last);

/* reports.c */
bool is_overdue(const struct naive *naive, int name);
bool send_overdue(struct naive *naive, int name);

/* Call before the run is kept. */
void report_ending(struct naive *naive, int name, const struct naive_timer *holder,
                   struct naive_timer *heir, int outcome);

/* facts.c */
int64_t elapsed_of(const struct naive *naive, const struct naive_timer *timer);

/* edit.c */
bool same_params(struct params a, struct params b);

/* With `recounts`, the period counts from the start of the present wait even if it is the same. */
enum answer edit(struct naive *naive, int name, struct params params, bool recounts);

/* timers.c */
void tell(struct naive *naive, int name, enum news kind);
bool makes_sense(const struct params *params, const struct naive_clock *clock);
bool makes_cycle(const struct naive *naive, int name, const struct params *params);

/* Gives the name to a new timer. */
void install(struct naive *naive, int name, struct naive_timer timer);
int state_of(const struct naive_timer *timer);
void finish(struct naive *naive, int name);
void reschedule(struct naive *naive, int name);

/* True if that stopped or started it. */
bool set_flags(struct naive *naive, int name, bool paused, bool group_paused, bool drops_all);

/* jobs.c */
bool assign(struct naive *naive, int name, int connection);
int hold_of(const struct naive *naive, const struct naive_timer *timer);
bool is_ready(const struct naive *naive, int name);
bool has_grace(const struct naive_timer *timer);
bool end_grace(struct naive *naive, int name);
bool end_queue_pause(struct naive *naive, int queue);
void start_lease(const struct naive *naive, struct naive_timer *timer);
bool end_lease(struct naive *naive, int name);
bool lose_worker(struct naive *naive, int name);

/* runs.c */
void tell_worker(struct naive *naive, int name, const struct naive_timer *holder, int reason);
void put_back(const struct naive *naive, struct naive_timer *timer, int64_t wait);
void trim_history(struct naive_timer *timer);
void skip_job(struct naive *naive, int name, struct naive_timer *holder, int reason);
void end_attempt(struct naive *naive, int name, struct naive_timer *holder, int outcome,
                 int64_t after, int64_t result);

/* time.c */
void move_clock(struct naive *naive, int clock, int64_t now);
