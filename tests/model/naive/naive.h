/* A scheduler that follows the protocol in the plainest way: it scans for what is due, passes
 * occurrences one at a time, and slides stopped timers along as time goes by. It includes nothing
 * of the daemon's. Its state is one value, so a copy can try a step out, or stand for the disk.
 *
 * Where the protocol leaves the order of work open, it offers numbered choices. Each function that
 * takes a `choice` does that piece of work and is true, or changes nothing and is false. */
#pragma once

#include <stdbool.h>

#include "tests/model/naive/facts.h"

#define NONE (-1)
#define FOREVER INT64_MAX
#define BILLION INT64_C(1000000000)

enum answer {
    OK,
    KEPT,
    NO_CHANGE,
    INVALID,
    NOT_FOUND,
    EXISTS,
    BUSY,
    OTHER_REFUSAL
};
enum {
    COALESCE,
    ALL,
    SKIP
};
enum {
    REPLACE,
    UPDATE,
    KEEP,
    ENSURE,
    ERROR,
    THROTTLE
};

/* A closed connection that still holds something goes by its number plus CONNECTIONS. */
enum {
    OWNERS = 2 * CONNECTIONS
};

/* NONE where a param is not given. `cron` is the period of a calendar that divides the hour. */
struct params {
    int64_t after, at, every, cron, boot, rest, times, until, clock, missed, grace, jitter,
        priority, payload, lifetime, retain, wake, queue, lease, backoff, attempts, retry_jitter,
        history, failure_queue, start, fixed_jitter, max_wait, follows, key, max_age, alert_after,
        alert_every, alert_recovery;
};

/* None is given. */
extern const struct params no_params;

struct naive_job {
    bool is_open, is_assigned, is_aborted, has_begun;
    bool is_reopened; /* it may then have any place among the older jobs */
    bool awaits_touch, is_confirmed, is_inherited;
    bool has_slot;         /* it outlasts a restart, though its timer is not durable */
    bool may_be_unnoticed; /* its backoff may be over without the scheduler having looked yet */
    int worker;            /* NONE if it was assigned before a restart */
    int64_t age, attempt, number, started, not_before, lease_end, progress;
    int64_t seq, count, due;
    int64_t key; /* that it was assigned with */
    int64_t open_for, grace_left;
    /* What a restart then makes of its backoff depends on when it was last saved. */
    bool was_held, was_stalled;
};

struct naive_history {
    struct run_facts runs[MOST_RUNS + 1];
    struct skip_facts skips[MOST_RUNS + 1];
    int64_t failures, last_ok, ok_seconds;
    bool is_unstarted, was_given_up;
};

struct naive_alerts {
    int64_t fresh_at, reported_at, given_up;
    bool has_reported_failure, has_reported_overdue, awaits_recovery;
};

/* Occurrences in a row that have come. `reason` is 0 unless they are to be skipped. */
struct came {
    int64_t seq, count, skipped, due, cause;
    int reason;
    bool is_from_pause;
};

struct naive_timer {
    int64_t id; /* 0 if there is none */
    struct params params;
    int owner;
    bool paused, group_paused, begun, exhausted, shifted, undated, failed, done, awaits_next_tick,
        is_discarded;
    /* `due` is `planned` with jitter, or a calendar's shift. Both are FOREVER while the next
     * occurrence waits for a boot, or for the end of a job. */
    int64_t since, planned, due;
    int64_t seq, skipped, done_until, first_set;
    int64_t put_off_to; /* to spread the work at a start; or 0 */
    const struct came *kept;
    int kept_count;
    struct naive_alerts alerts;
    uint64_t dice;
    struct naive_job job;
    struct naive_history history;
};

struct naive_clock {
    bool exists, manual, paused, ticking, deleted;
    int lifetime, owner;
    int64_t scale, frame, now;
    int64_t exact_whole;
    int64_t exact_billionths; /* of a nanosecond */
};

struct naive_group {
    bool paused, released;
    int lifetime;
    unsigned holders; /* a bit for each open connection that has paused it for its own life */
};

/* A limit is 0 if it is not set. */
struct naive_queue {
    int64_t concurrency, key_concurrency, resumes_at;
    bool paused;
    bool was_steered; /* a restart may then leave its jobs more of their grace, but never less */
};

struct machine {
    int64_t uptime, awake, wall;
};

enum naive_action {
    CANCEL,
    PAUSE,
    RESUME,
    FOLLOW_GROUP
};

struct naive_sweep {
    bool is_active;
    enum naive_action action;
    int clock;          /* that it deletes, or NONE */
    int64_t ids[NAMES]; /* of the timers that it covers */
    bool reached[NAMES];
    int64_t count;
};

enum {
    SWEEPS = 2
};

struct naive {
    struct naive_timer timers[NAMES];
    struct naive_timer withdrawn[NAMES];
    struct naive_clock clocks[CLOCKS];
    struct naive_group groups[GROUPS];
    struct naive_sweep sweeps[SWEEPS];
    struct naive_queue queues[QUEUES];
    int prefetch[OWNERS][QUEUES];
    bool confirms[CONNECTIONS][QUEUES];
    bool has_confirmed[CONNECTIONS];
    bool congested[CONNECTIONS];
    bool silent[OWNERS];
    struct machine machine;
    bool wall_is_set;
    int64_t saved_wall, trusted_lead, firings, no_alarm_before;
    int64_t stopped_at[FIRST_OWN_CLOCK], started_at; /* the latest downtime */
    struct news_facts news[NAMES];
    /* What the scheduler may pick freely, filled in by the test before a step. */
    int64_t next_id, next_job, next_waits[NAMES], next_graces[NAMES], next_put_off[NAMES];
    int64_t next_slots[NAMES];
    uint64_t next_dice;
};

/* The test's source of randomness for jitter. */
uint64_t roll(uint64_t dice, int64_t seq);

void naive_start(struct naive *naive, struct machine machine);
void naive_read_clocks(struct naive *naive, struct machine machine);
/* The daemon noticed that it stood still for this long. */
void naive_stall(struct naive *naive, int64_t time);
void naive_save(struct naive *naive);

/* `naive` is a copy from just after a save. */
void naive_restart(struct naive *naive, struct machine machine, bool rebooted);

/* An export, and its import into an empty daemon by the connection IMPORTER. Only the new
 * ids and job numbers are read from `renumbered`. */
#define IMPORTER 0
void naive_transfer(struct naive *naive, struct machine machine, bool rebooted,
                    const struct timer_facts *renumbered);

void naive_facts(const struct naive *naive, struct facts *facts);

enum answer naive_set(struct naive *naive, int owner, int name, struct params params, bool paused,
                      int if_exists);
/* `params` are all that the timer is to have. */
enum answer naive_edit(struct naive *naive, int name, struct params params);
enum answer naive_cancel(struct naive *naive, int name);
enum answer naive_pause(struct naive *naive, int name, bool paused, bool drops_all);
enum answer naive_restart_timer(struct naive *naive, int name);
enum answer naive_shift(struct naive *naive, int name, int64_t by);
enum answer naive_trigger(struct naive *naive, int name);

enum answer naive_create_clock(struct naive *naive, int clock, struct naive_clock settings);

/* Whether the clock is an own one that exists, as the answer to a change of it. */
enum answer naive_check_clock(const struct naive *naive, int clock);

/* `frame` may be NONE. NO_CHANGE for a duplicate. Unless paused, the clock is then `ticking`. */
enum answer naive_begin_tick(struct naive *naive, int clock, int64_t whole, int64_t billionths,
                             int64_t frame);

/* Deals with the first timer that is due on the clock, if there is one. */
bool naive_fire(struct naive *naive, int clock);

/* `names` has a bit for each name that it covers. */
void naive_begin_sweep(struct naive *naive, int sweep, enum naive_action action, unsigned names);
void naive_pause_group(struct naive *naive, int group, int lifetime, int owner);
void naive_begin_deleting_clock(struct naive *naive, int sweep, int clock);

/* The choices are the names. */
bool naive_sweep(struct naive *naive, int sweep, int choice);

/* Call after every step. */
void naive_end_step(struct naive *naive);

/* False if it has left out a timer. */
bool naive_end_sweep(struct naive *naive, int sweep);

/* `outcome` is ACKED, RETRIED or REFUSED, and `after` may be NONE. NO_CHANGE if it is not assigned.
 */
enum answer naive_report(struct naive *naive, int64_t job, int outcome, int64_t after,
                         int64_t result);
enum answer naive_release(struct naive *naive, int64_t job, int64_t after);
enum answer naive_decline(struct naive *naive, int64_t job);
enum answer naive_touch(struct naive *naive, int connection, int64_t job, int64_t progress);
enum answer naive_abort(struct naive *naive, int name);
enum answer naive_retry(struct naive *naive, int name);

/* A start may put off an overdue timer with jitter, until the next change to it. This ends that
 * where `next_put_off` says that it has ended. */
void naive_follow_put_off(struct naive *naive);

/* The scheduler must have come to rest since this connection last closed. */
void naive_close(struct naive *naive, int connection);

enum {
    KINDS_OF_WORK = 13 + CONNECTIONS,
    WORK_CHOICES = KINDS_OF_WORK * NAMES
};

/* The work that a scheduler does by itself. */
bool naive_work(struct naive *naive, int choice);

/* For when the scheduler says that it has no work. False if it should have some. */
bool naive_come_to_rest(struct naive *naive);
