/* The finished attempts and the skips under one name. They pass from a timer to the one that
 * replaces it, as far as that has a `history`. */
#pragma once

#include "daemon/base/list.h"
#include "daemon/core/state/jobs/run.h"
#include "daemon/core/state/jobs/skip.h"
#include "proto/fault.h"

struct job;

/* A run before the last. */
struct past_run {
    struct list link;
    uint64_t number; /* greater for a later run */
    struct run run;
};

/* Runs and skipped occurrences since the daemon started. It is never stored: a crash would set a
 * stored count back a little, which a monitor takes for a reset and a burst of new runs. */
struct history_tally {
    uint64_t ok;
    uint64_t failed;
    uint64_t skipped[SKIP_REASON_COUNT];
};

/* What a history has beyond its last run. Most never need it. */
struct archive {
    struct list earlier; /* the oldest first */
    uint64_t last_number;
    uint32_t earlier_count;
    uint32_t earlier_cost;
    struct past_run *first_unsaved; /* the store has yet to take it and all after it; or NULL */
    struct skip *skips;             /* the oldest first */
    uint32_t skip_count;
    uint32_t skip_room;
    struct history_tally
        tally[]; /* one if the history `has_tally`, which takes a `history` above 0 */
};

struct history {
    struct run last;         /* RUN_NONE if there is none */
    struct archive *archive; /* or NULL */
    uint64_t failures;       /* failed attempts since the last success */
    nanos last_ok;           /* Unix time, or 0 for never */
    uint32_t ok_seconds;     /* how long that run took, rounded up */
    bool
        is_unstarted : 1; /* a job was skipped as not started, and none has begun and ended since */
    bool was_given_up : 1; /* with the last run, which is the timer's own */
    bool has_tally : 1;
    /* What the store has yet to take. */
    bool last_changed : 1;
    bool was_cut : 1;
    bool skips_changed : 1;
};

/* `failures` and `last_ok` can outlast every run. */
static inline bool history_is_blank(const struct history *history)
{
    return history->last.outcome == RUN_NONE && history->failures == 0 && history->last_ok == 0 &&
           !history->archive && !history->is_unstarted;
}

static inline uint32_t history_earlier_count(const struct history *history)
{
    return history->archive ? history->archive->earlier_count : 0;
}

/* All zero until something has been counted. */
static inline struct history_tally history_tally(const struct history *history)
{
    return history->has_tally ? history->archive->tally[0] : (struct history_tally){0};
}

/* No earlier run has a greater number. */
static inline uint64_t history_last_number(const struct history *history)
{
    return history->archive ? history->archive->last_number : 0;
}

/* The oldest of the earlier runs whose number is above `number`, or NULL. */
const struct past_run *history_after(const struct history *history, uint64_t number);

/* The runs on either side of an earlier one, or NULL. For NULL, history_previous gives the latest
 * of the earlier runs. */
struct past_run *history_next(const struct history *history, const struct past_run *past);
struct past_run *history_previous(const struct history *history, const struct past_run *past);

/* Records and tallies a finished attempt, whose result is borrowed. At the limit, old runs or the
 * result give way. */
void history_add(struct job *job, struct run run);

/* The latest skip is kept at any limit, and older ones give way. */
void history_add_skip(struct job *job, struct skip skip);

/* Counts it in `failures` or `last_ok`. */
void history_count(struct job *job, const struct run *run);

/* With no `history`, a timer's last run is always its own, which clients that poll it rely on. */
bool history_takes_others_runs(const struct job *job);

/* Drops the runs and skips that the job's terms no longer keep. */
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

/* Works beside live workers. A run that the timer no longer has room for is left out, as it would
 * have been dropped by now. */
bool history_import(struct job *job, const struct run *run, struct fault *fault);
bool history_restore_skips(struct job *job, const struct skip *skips, uint32_t count,
                           struct fault *fault);
