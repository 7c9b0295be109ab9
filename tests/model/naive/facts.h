/* All that can be seen of a scheduler after one step, as plain numbers. What is absent is zero. */
#pragma once

#include <stdint.h>

/* The world is small, so that random requests often meet. The first names are in groups. The last
 * ones are those of failure reports, and each is the report of the name REPORTS before it. Only
 * the last own name has the two other kinds. */
enum {
    OWN_NAMES = 8,
    REPORTS = 2,
    OVERDUE_REPORT = OWN_NAMES + REPORTS,
    RECOVERY_REPORT,
    NAMES,
    WATCHED = OWN_NAMES - 1,
    MOST_RUNS = 3,
    GROUPS = 2,
    NAMES_PER_GROUP = 3,
    QUEUES = 2,
    CONNECTIONS = 3,
};

enum {
    BOOTTIME,
    MONOTONIC,
    REALTIME,
    FIRST_OWN_CLOCK,
    CLOCKS = FIRST_OWN_CLOCK + 3
};
enum {
    DONE,
    FAILED,
    WAITING,
    PAUSED,
    RUNNING
};
enum {
    CONNECTION,
    MEMORY,
    DURABLE
};
enum {
    ACKED = 1,
    RETRIED,
    LEASE_RAN_OUT,
    WORKER_LOST,
    REFUSED,
    ABORTED,
    INTERRUPTED
};
enum {
    IN_PAUSE = 1,
    LATE,
    BEHIND_JOB,
    NOT_STARTED,
    DECLINED,
    UPSTREAM
};
enum {
    BY_PAUSE = 1,
    BY_CONCURRENCY,
    BY_RATE,
    BY_KEY
};
enum {
    FOR_ABORT,
    FOR_LEASE,
    FOR_CANCEL,
    FOR_REPLACE
};

enum news {
    FIRED = 1,
    ASSIGNED,
    CREATED,
    REPLACED,
    UPDATED,
    STOPPED,
    STARTED,
    CANCELLED,
    EXPIRED,
    GAVE_UP,
    RUN_BEGAN,
    PROGRESSED,
    SKIPPED,
    RUN_ENDED,
    REVOKED,
    KINDS_OF_NEWS
};

/* A struct of numbers, and their names for a failure's message. */
#define FACTS(tag, ...)                                                                            \
    struct tag {                                                                                   \
        int64_t __VA_ARGS__;                                                                       \
    };                                                                                             \
    static const char tag##_names[] = #__VA_ARGS__

FACTS(timer_facts, id, state, paused, group_paused, clock, lifetime, first, every, payload,
      remaining, elapsed, seq, skipped, attempt, job, job_wait, progress, failures, last_ok,
      withdrawn, kept, open_for, overdue, not_started, held_by);
FACTS(run_facts, outcome, started, ended, result, id, seq, attempt, count, due);
FACTS(skip_facts, reason, id, seq, count, due);
/* `kinds` has two decimal digits for each event of the step. */
FACTS(news_facts, kinds, id, seq, count, skipped, due, late, time, frame, last, payload, attempt,
      worker, outcome, is_final, reason, cause, skip_seq, skip_count, skip_reason);
/* `alarm` is the time until it wakes the machine. */
FACTS(clock_facts, exists, now, paused, scale, frame, timers, alarm);
FACTS(group_facts, paused, lifetime, timers);
FACTS(queue_facts, exists, waiting, assigned, failed, failing, workers, paused);

/* Stands for a report's payload, where any other is one digit. */
static inline int64_t report_payload(int64_t seq, int64_t failures)
{
    return 1000 * seq + 10 * failures;
}

struct facts {
    struct timer_facts timers[NAMES];
    struct run_facts runs[NAMES][MOST_RUNS]; /* the latest first */
    struct skip_facts skips[NAMES][MOST_RUNS];
    struct news_facts news[NAMES];
    struct clock_facts clocks[CLOCKS];
    struct group_facts groups[GROUPS];
    struct queue_facts queues[QUEUES];
};
