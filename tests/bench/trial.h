/* A trial measures one fresh server once. It runs in a process and a folder of its own, so it
 * frees nothing, and gives up by calling fail(): the runner clears away whatever is left. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <time.h>

#include "proto/nanos.h"

/* What the command line chose. */
struct settings {
    const char *timerd_path;
    const char *spin;   /* timerd's --spin, in the trials that use it */
    const char *parent; /* of the trials' folders */
    int rounds;         /* 0 for each work's usual number */
    bool quick;
    bool alone; /* leave out the peers */
};

extern struct settings settings;

enum figure {
    FIGURE_RATE,        /* operations a second */
    FIGURE_TIME_EACH,   /* seconds for one operation */
    FIGURE_USER_EACH,   /* seconds of the server's user-mode CPU for one operation */
    FIGURE_CPU_EACH,    /* the same, with the kernel's share */
    FIGURE_CPU_IN_ALL,  /* seconds of the server's CPU for the whole work */
    FIGURE_BYTES_A_DAY, /* written to disk */
    FIGURE_BYTES_EACH,  /* resident */
    FIGURE_P50,         /* of lateness, in seconds */
    FIGURE_P99,
    FIGURE_SERVER_LOAD, /* share of one core */
    FIGURE_CLIENT_LOAD,
    FIGURE_START_UP, /* seconds */
    FIGURE_WAKE_UPS,
    FIGURE_COUNT,
};

struct figures {
    double of[FIGURE_COUNT];
    size_t timed;   /* firings whose arrival was held against their deadline */
    size_t early;   /* those that came before it */
    bool cut_short; /* some firings never came, so lateness is only a lower bound */
};

/* What a second client does while lateness is measured. */
enum chore {
    CHORE_NONE,
    CHORE_FILL,
    CHORE_LIST,
    CHORE_PAUSE,
    CHORE_CANCEL,
    CHORE_RESUME,   /* many clients, not one */
    CHORE_FOLLOW,   /* a success that all the timers follow */
    CHORE_DOWNTIME, /* the costliest calendars come due after ten years */
    CHORE_PAGE,     /* the web page's costly requests, with no rest between them */
};

struct trial {
    const char *label;
    void (*measure)(const struct trial *trial, struct figures *figures);
    const struct system *system;
    size_t
        count; /* of timers, jobs, firings, clients or bytes; the runner shrinks it for --quick */
    enum chore chore;
    size_t jobs_per_key; /* 0 for no keys */
    size_t waiting_clients;
    bool long_lease;
    bool durable;
    bool periodic;
    bool payload;
    bool scattered; /* deadlines fall at random over a day */
    bool group_each;
    bool queued;        /* firings become jobs */
    bool keen_expiry;   /* Redis announces expiries, and hunts for them as hard as it can */
    bool may_lag;       /* it is known to be seconds late: run it once, and do not wait it out */
    bool spin;          /* timerd gets --spin */
    bool listener_each; /* a subscriber for each name, instead of one for all */
    bool interleaved;   /* names fire in turn, instead of each in one run */
};

/* Makes interruptions wait until the running trial has been cleared away. Call it once, first. */
void trials_prepare(void);

/* False if the trial failed, after saying why. If interrupted, it cleans up and does not return. */
bool trial_run(const struct trial *trial, struct figures *figures);

/* The rest are for use inside a trial. */

__attribute__((format(printf, 1, 2))) _Noreturn void fail(const char *format, ...);

/* Fails, naming errno, unless `succeeded`. */
void must(bool succeeded, const char *what);

/* Zeroed memory, already paged in. */
void *allocate(size_t count, size_t size);

/* The path of `name` in the trial's folder. */
const char *trial_path(const char *name);

nanos clock_read(clockid_t clock);
void sleep_for(nanos duration);

/* Sorts the values, of which there is at least one, and gives the one at `share` of the way up. */
double quantile(double *values, size_t count, double share);

static inline nanos now(void)
{
    return clock_read(CLOCK_MONOTONIC);
}

static inline double seconds(nanos duration)
{
    return (double)duration / (double)SECOND;
}

static inline struct timespec timespec_of(nanos time)
{
    return (struct timespec){.tv_sec = time / SECOND, .tv_nsec = time % SECOND};
}
