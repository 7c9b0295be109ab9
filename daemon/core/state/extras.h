/* What few timers need: their rare params, and the state of the features that those turn on. It is
 * one block, so that all other timers pay one pointer for it. A timer has it for good if its params
 * call for it, and otherwise only while it has a backlog. */
#pragma once

#include "daemon/base/heap.h"
#include "daemon/core/state/backlog.h"
#include "daemon/core/state/spec.h"

struct annex;

/* What decides the next report. It belongs to the name, as runs do. Times are on boottime. */
struct alerts {
    nanos fresh_at;    /* when the timer was set or last succeeded, for `max_age` */
    nanos reported_at; /* of the latest failure, with has_reported_failure */
    uint64_t given_up; /* jobs in a row */
    bool has_reported_failure;
    bool has_reported_overdue; /* in this spell */
    bool awaits_recovery;      /* anything was reported since the last success */
};

/* The texts of its params come after it. */
struct extras {
    struct annex *annex; /* if it is permanent */
    struct rare_terms terms;
    struct backlog backlog;
    struct head *head;      /* what it follows, or NULL */
    struct list following;  /* in one of that head's lists */
    struct list unreleased; /* in the space's list */
    struct alerts alerts;
    nanos start_by;         /* with `missed: skip`, when its job's grace ends: see lane_free_time */
    nanos waiting_since;    /* for `max_wait`: the first set since the name fired, on its clock */
    uint64_t row_id;        /* if it was made for an overlapping job: see withdrawn.h */
    struct heap_node watch; /* in the space's watches */
    bool is_permanent;
    bool is_overlap;
    bool is_crowded; /* there was no memory for another job, so `overlap` waits for this one */
};

bool extras_are_needed(const struct timer_spec *spec);

/* With the spec's rare params; for NULL, with none and only for a backlog. Nothing is charged. NULL
 * if out of memory. */
struct extras *extras_new(struct annex *annex, const struct timer_spec *spec);

/* These two take NULL. */
void extras_free(struct extras *extras);
size_t extras_cost(const struct extras *extras);
