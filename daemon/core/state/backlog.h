/* Occurrences that have come, and have their numbers, but have not fired yet.
 *
 * A timer that is behind usually needs no record of that, because its schedule can be counted
 * again. A backlog holds what cannot: dates of a schedule that an edit has replaced, dates from
 * before a pause, and what a follower's head gave it. They go first, in order. */
#pragma once

#include "daemon/core/state/jobs/skip.h"
#include "daemon/core/state/quota.h"
#include "proto/protocol.h"

/* Some occurrences in a row, which fire or are skipped together. */
struct owed {
    uint64_t seq; /* of the latest, as is `due` */
    uint64_t count;
    uint64_t skipped; /* dropped just before them, which their firing reports */
    uint64_t cause;
    nanos due;               /* on the timer's clock, even while that is frozen */
    enum skip_reason reason; /* SKIP_NONE if they are to fire */
    bool is_from_pause;      /* they came in the present pause, so its end may yet drop them */
};

struct backlog {
    struct owed *entries;
    uint32_t first;
    uint32_t count;
    uint32_t room;
    bool has_changed; /* other than by losing its first entries, since the store last took it */
};

static inline struct owed *backlog_first(const struct backlog *backlog)
{
    return &backlog->entries[backlog->first];
}

static inline struct owed *backlog_last(const struct backlog *backlog)
{
    return &backlog->entries[backlog->first + backlog->count - 1];
}

static inline size_t backlog_cost(const struct backlog *backlog)
{
    return backlog->room > 0 ? backlog->room * sizeof(struct owed) + QUOTA_OVERHEAD : 0;
}

/* Charges and makes room for `more` entries. The first entry's room is given at any limit. */
bool backlog_reserve(struct backlog *backlog, struct quota *quota, uint64_t more);

/* Needs room for one entry in all. Skips with one reason merge. With no room for another entry,
 * these occurrences join the last, and all fire if any would have. */
void backlog_add(struct backlog *backlog, struct quota *quota, struct owed owed);

/* Adds them to the last entry. */
void backlog_extend(struct backlog *backlog, struct owed owed);

struct owed backlog_take_first(struct backlog *backlog, struct quota *quota);

/* Into one that is empty, whatever the limits. False if out of memory. */
bool backlog_fill(struct backlog *backlog, struct quota *quota, const struct owed *entries,
                  uint32_t count);

/* Gives how many occurrences the pause has dropped. */
uint64_t backlog_end_pause(struct backlog *backlog, bool drops_all);
