#include "daemon/core/state/backlog.h"

#include <stdlib.h>

static bool resize(struct backlog *backlog, struct quota *quota, uint32_t room)
{
    if (backlog->first > 0)
        memmove(backlog->entries, backlog_first(backlog), backlog->count * sizeof(struct owed));
    backlog->first = 0;
    struct owed *entries = reallocarray(backlog->entries, room, sizeof *entries);
    if (!entries)
        return false;
    quota_refund(quota, backlog_cost(backlog));
    backlog->entries = entries;
    backlog->room = room;
    quota_force(quota, backlog_cost(backlog));
    return true;
}

bool backlog_reserve(struct backlog *backlog, struct quota *quota, uint64_t more)
{
    const uint64_t needed = backlog->count + more;
    if (backlog->first + needed <= backlog->room)
        return true;
    if (needed > LIMIT_BACKLOG)
        return false;
    /* With as many to spare as it has, so that adding and taking in turn seldom moves them. */
    const uint32_t room = (uint32_t)needed + backlog->count;
    return (room <= backlog->room || room == 1 ||
            quota_has_room(quota, (room - backlog->room) * sizeof(struct owed))) &&
           resize(backlog, quota, room);
}

void backlog_extend(struct backlog *backlog, struct owed owed)
{
    struct owed *last = backlog_last(backlog);
    owed.count += last->count;
    owed.skipped += last->skipped;
    owed.is_from_pause &= last->is_from_pause;
    if (last->reason == SKIP_NONE && owed.reason != SKIP_NONE) {
        owed.reason = SKIP_NONE;
        owed.cause = last->cause;
    }
    *last = owed;
    backlog->has_changed = true;
}

void backlog_add(struct backlog *backlog, struct quota *quota, struct owed owed)
{
    const bool merges = backlog->count > 0 && owed.reason != SKIP_NONE &&
                        owed.reason == backlog_last(backlog)->reason && owed.skipped == 0;
    if (merges || !backlog_reserve(backlog, quota, 1)) {
        backlog_extend(backlog, owed);
        return;
    }
    backlog->count++;
    *backlog_last(backlog) = owed;
    backlog->has_changed = true;
}

struct owed backlog_take_first(struct backlog *backlog, struct quota *quota)
{
    const struct owed owed = *backlog_first(backlog);
    backlog->first++;
    if (--backlog->count > 0)
        return owed;
    backlog->first = 0;
    backlog->has_changed = true;
    if (backlog->room > 1)
        resize(backlog, quota, 1);
    return owed;
}

bool backlog_fill(struct backlog *backlog, struct quota *quota, const struct owed *entries,
                  uint32_t count)
{
    if (!resize(backlog, quota, count))
        return false;
    memcpy(backlog->entries, entries, count * sizeof *entries);
    backlog->count = count;
    backlog->has_changed = true;
    return true;
}

uint64_t backlog_end_pause(struct backlog *backlog, bool drops_all)
{
    uint64_t dropped = 0;
    for (struct owed *owed = backlog_first(backlog); owed <= backlog_last(backlog); owed++) {
        if (!owed->is_from_pause)
            continue;
        if (drops_all && owed->reason == SKIP_NONE)
            owed->reason = SKIP_PAUSED;
        dropped += owed->reason == SKIP_PAUSED ? owed->count : 0;
        owed->is_from_pause = false;
        backlog->has_changed = true;
    }
    return dropped;
}
