/* The finished attempts under one name. They pass from a timer to the one that replaces it, as far
 * as that has a `history`. */
#pragma once

#include "daemon/base/list.h"
#include "daemon/core/run.h"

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
