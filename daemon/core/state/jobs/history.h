/* The finished attempts under one name. They pass from a timer to the one that replaces it, as far
 * as that has a `history`. */
#pragma once

#include "daemon/base/list.h"
#include "daemon/core/state/jobs/run.h"
#include "proto/fault.h"

struct job;

/* A run before the last. */
struct past_run {
    struct list link;
    uint64_t number; /* greater for a later run */
    struct run run;
};

struct history {
    struct run last;     /* RUN_NONE if there is none */
    struct list earlier; /* the oldest first */
    uint64_t failures;   /* failed attempts since the last success */
    nanos last_ok;       /* Unix time, or 0 for never */
    uint64_t last_number;
    uint32_t earlier_count;
    uint32_t earlier_cost;
    /* What the store has yet to take. */
    struct past_run *first_unsaved; /* it and all after it; NULL for none */
    bool last_changed;
    bool was_cut;
};

/* `failures` and `last_ok` can outlast every run. */
static inline bool history_is_blank(const struct history *history)
{
    return history->last.outcome == RUN_NONE && history->failures == 0 && history->last_ok == 0;
}

/* The oldest of the earlier runs whose number is above `number`, or NULL. */
const struct past_run *history_after(const struct history *history, uint64_t number);

/* The runs on either side of an earlier one, or NULL. For NULL, history_previous gives the latest
 * of the earlier runs. */
struct past_run *history_next(const struct history *history, const struct past_run *past);
struct past_run *history_previous(const struct history *history, const struct past_run *past);

/* Records a finished attempt, whose result is borrowed. At the limit, old runs or the result give
 * way. */
void history_add(struct job *job, struct run run);

/* Counts it in `failures` or `last_ok`. */
void history_count(struct job *job, const struct run *run);

/* With no `history`, a timer's last run is always its own, which clients that poll it rely on. */
bool history_takes_others_runs(const struct job *job);

/* Drops the runs that the job's terms no longer keep. */
void history_trim(struct job *job);
void history_clear(struct job *job);

/* `to` has no runs yet. */
void history_move(struct job *from, struct job *to);

size_t history_cost(const struct job *job);

/* These put back what was stored or exported: first the last run, and then the earlier ones, the
 * oldest first. */
bool history_restore_last(struct job *job, const struct run *last, struct fault *fault);
bool history_restore_earlier(struct job *job, const struct run *earlier, uint64_t number,
                             struct fault *fault);

/* An import does the same beside live workers, and says so before the timer can run. A run that the
 * timer no longer has room for is left out, as it would have been dropped by now. */
void history_await_import(struct job *job);
bool history_import(struct job *job, const struct run *run, struct fault *fault);
