/* What `top` knows of the daemon. No call here waits, so keys work while the daemon is slow. */
#pragma once

#include "client/cli/queues.h"

enum {
    RECENT_FIRINGS = 16,
    /* The daemon finds this many without looking at the rest. */
    TIMERS_HELD = 1000,
    RUNS_HELD = 100,
};

enum question {
    ASK_INFO,
    ASK_STATS,
    ASK_QUEUES,
    ASK_TIMERS,
    ASK_FAILED,
    ASK_OPENED,
    ASK_RUNS,
    QUESTION_COUNT,
};

/* One request, made again and again, with its latest result. */
struct probe {
    int64_t request; /* 0 unless a reply is awaited */
    nanos asked_at;  /* this and the other times are on CLOCK_MONOTONIC */
    nanos answered_at;
    bool is_stale; /* something has happened since it was asked */
    struct buffer result;
};

struct source {
    struct link *link;
    bool is_connected;
    struct phrase pattern;
    bool only_failed;
    struct phrase opened; /* the timer whose runs are wanted, or "" */

    bool time_stands_still;
    struct listing queues;

    struct probe probes[QUESTION_COUNT];
    struct text timers[TIMERS_HELD]; /* in the result of ASK_TIMERS */
    size_t timer_count;
    nanos timers_as_of;
    int64_t failed_count; /* in the whole namespace */

    struct buffer firings[RECENT_FIRINGS]; /* a ring of timer.fired params */
    size_t firing_count;                   /* ever put in */
    nanos replay_from;                     /* Unix time; NEVER to skip what was missed */
    int64_t subscribing;                   /* the request, until it is answered */
    int64_t subscription;
    int64_t history_end; /* the last serial from before the subscription */
    nanos window_end;
    size_t events_in_window;

    int64_t action; /* the request for the user's latest change */
    struct phrase action_done;

    struct phrase notice; /* for the bottom line, until the next key */
    bool notice_is_bad;
};

/* Starts over with the timers that match. */
void source_filter(struct source *source, const char *pattern, bool only_failed);

/* Has ASK_OPENED and ASK_RUNS follow this timer, or none if the name is "". */
void source_open_runs(struct source *source, const char *name);

/* Sends the requests that are due. */
void source_ask(struct source *source);

/* Takes in a reply or a notification, and says whether the screen should change at once. */
bool source_take(struct source *source, const struct timerd_event *event);

/* Asks for a change. The notice is then `done`, or the daemon's refusal. */
void source_act(struct source *source, const char *method, const char *params, const char *done);

void source_notify(struct source *source, bool is_bad, const char *notice);

struct text source_result(const struct source *source, enum question question);

/* The firing that is `age` back from the latest; absent if there is none. */
struct text source_firing(const struct source *source, size_t age);
