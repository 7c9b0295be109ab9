/* Occurrences that have come and must still fire or be skipped, though the schedule has moved on.
 *
 * A timer's list is never changed in place, so that a copy of the scheduler can share it. Lists
 * come from one pool, which is emptied for each run. */
#include <stdlib.h>
#include <string.h>

#include "tests/model/naive/parts.h"

static struct came pool[1 << 20];
static size_t pool_used;

void forget_all_kept(void)
{
    pool_used = 0;
}

static struct came *take_room(int count)
{
    if (pool_used + (size_t)count > sizeof pool / sizeof pool[0])
        abort();
    pool_used += (size_t)count;
    return pool + pool_used - count;
}

struct came *change_kept(struct naive_timer *timer)
{
    struct came *copy = take_room(timer->kept_count);
    if (timer->kept_count > 0)
        memcpy(copy, timer->kept, (size_t)timer->kept_count * sizeof *copy);
    timer->kept = copy;
    return copy;
}

void join_last_kept(struct naive_timer *timer, struct came came)
{
    struct came *last = change_kept(timer) + timer->kept_count - 1;
    came.count += last->count;
    came.skipped += last->skipped;
    came.is_from_pause &= last->is_from_pause;
    *last = came;
}

void add_kept(struct naive_timer *timer, struct came came)
{
    if (timer->kept_count > 0 && came.reason && came.reason == last_kept(timer)->reason &&
        came.skipped == 0) {
        join_last_kept(timer, came);
        return;
    }
    if (timer->kept_count == 0 || last_kept(timer) + 1 != pool + pool_used)
        change_kept(timer);
    *take_room(1) = came;
    timer->kept_count++;
}

struct came take_first_kept(struct naive_timer *timer)
{
    timer->kept_count--;
    return *timer->kept++;
}

static void keep_as(const struct naive *naive, struct naive_timer *timer, int64_t time,
                    struct came kind)
{
    const int64_t at_once = timer->params.missed == ALL && !kind.reason ? 1 : FOREVER;
    while (!timer->exhausted && timer->due <= time && is_in_force(naive, timer)) {
        struct came came = pass_until(timer, time, at_once);
        came.reason = kind.reason;
        came.is_from_pause = kind.is_from_pause;
        came.skipped = timer->skipped;
        timer->skipped = 0;
        add_kept(timer, came);
    }
}

void keep_until(const struct naive *naive, struct naive_timer *timer, int64_t time)
{
    const int64_t stale = now_of(naive, timer) - grace_of(&timer->params) - 1;
    if (timer->params.missed == SKIP)
        keep_as(naive, timer, least(time, stale), (struct came){0});
    keep_as(naive, timer, time, (struct came){0});
}

void keep_from_pause(const struct naive *naive, struct naive_timer *timer, int64_t until)
{
    if (is_stopped(timer) && keeps_dates(naive, timer))
        keep_as(
            naive, timer, until - 1,
            (struct came){.reason = fires_on_resume(timer) ? 0 : IN_PAUSE, .is_from_pause = true});
}

void keep_all(const struct naive *naive, struct naive_timer *timer)
{
    keep_from_pause(naive, timer, now_of(naive, timer));
    keep_until(naive, timer, now_of(naive, timer));
    if (!timer->shifted && timer->planned <= now_of(naive, timer) && timer->planned < timer->due)
        keep_until(naive, timer, timer->due);
}
