/* All that can be seen of a scheduler after one step, as plain numbers. What is absent is zero. */
#pragma once

#include <stdint.h>

/* The world is small, so that random requests often meet. The first names are in groups. */
enum {
    NAMES = 8,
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
    WORKER_LOST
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
};

/* A struct of numbers, and their names for a failure's message. */
#define FACTS(tag, ...)                                                                            \
    struct tag {                                                                                   \
        int64_t __VA_ARGS__;                                                                       \
    };                                                                                             \
    static const char tag##_names[] = #__VA_ARGS__

FACTS(timer_facts, id, state, paused, group_paused, clock, lifetime, first, every, payload,
      remaining, elapsed, seq, skipped, attempt, job, outcome, started, ended, result, withdrawn);
/* `kinds` has two decimal digits for each event of the step. */
FACTS(news_facts, kinds, id, seq, count, skipped, due, late, time, frame, last, payload, attempt,
      worker);
FACTS(clock_facts, exists, now, paused, scale, frame, timers);
FACTS(group_facts, paused, lifetime, timers);
FACTS(queue_facts, exists, waiting, assigned, failed, workers);

struct facts {
    struct timer_facts timers[NAMES];
    struct news_facts news[NAMES];
    struct clock_facts clocks[CLOCKS];
    struct group_facts groups[GROUPS];
    struct queue_facts queues[QUEUES];
};
