#include "daemon/core/lifecycle/fire.h"

#include "daemon/core/lifecycle/drop.h"
#include "daemon/core/lifecycle/overlap.h"
#include "daemon/core/lifecycle/redate.h"
#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/owner.h"

/* A namespace wakes the machine at most this often, so that it can suspend in between. */
#define WAKING_GAP MINUTE

static struct stretch stretch_to_fire(const struct timer *timer, nanos now)
{
    const struct stretch all = schedule_stretch(timer, now, UINT64_MAX);
    if (timer->missed != MISSED_ALL || all.count == 1)
        return all;
    return schedule_stretch(timer, now,
                            all.count > LIMIT_BACKLOG ? all.count - LIMIT_BACKLOG + 1 : 1);
}

/* For occurrences that have just been counted into the timer. */
static struct owed counted(struct timer *timer, uint64_t count, nanos due)
{
    if (!timer->has_details)
        return (struct owed){.seq = 1, .count = count, .due = due};
    const struct owed owed = {
        .seq = timer->details->seq, .count = count, .skipped = timer->details->skipped, .due = due};
    timer->details->skipped = 0;
    return owed;
}

/* Imported overlaps can be out of order. */
static struct owed joined(struct owed one, struct owed other)
{
    struct owed both = one.seq > other.seq ? one : other;
    both.count = one.count + other.count;
    both.skipped = one.skipped + other.skipped;
    return both;
}

static bool owes_firing(const struct timer *timer, nanos now)
{
    const struct backlog *backlog = timer_backlog(timer);
    return backlog && backlog_first(backlog)->reason == SKIP_NONE &&
           backlog_first(backlog)->due <= now;
}

/* Takes what the next firing stands for: first from the backlog, and then from the schedule. */
static struct owed take_due(struct timer *timer, nanos now)
{
    /* Most are one-shots, which have nothing to count. */
    if (!timer_details(timer)->extras && !timer_repeats(timer) && !timer_is_open_ended(timer)) {
        schedule_pass(timer, &(struct stretch){.count = 1});
        return counted(timer, 1, timer->due);
    }
    struct owed due = {0};
    const bool takes_one = timer->missed == MISSED_ALL;
    while (owes_firing(timer, now) && !(takes_one && due.count > 0))
        due = joined(due, backlog_take_first(timer_backlog(timer), &timer_space(timer)->quota));
    if (due.count > 0) {
        alloc_trim(timer);
        if (takes_one || timer_backlog(timer) || !is_due(timer_deadline(timer), now) ||
            !schedule_is_in_force(timer))
            return due;
    }
    const struct stretch stretch = stretch_to_fire(timer, now);
    schedule_pass(timer, &stretch);
    return joined(due, counted(timer, stretch.count, stretch.last_due));
}

static const struct firing *announce(struct timer *timer, const struct owed *owed, int64_t frame)
{
    struct space *space = timer_space(timer);
    struct firing *firing = &space_emit(space, EVENT_FIRED, timer)->firing;
    *firing = (struct firing){
        .seq = owed->seq,
        .count = owed->count,
        .skipped = owed->skipped,
        .serial = space_count_up(space, &space->serial),
        .due = clock_public_time(timer->clock, owed->due),
        .late = nanos_subtract(clock_now(timer->clock), owed->due),
        .time = core_now(space->core, KERNEL_REALTIME),
        .frame = frame,
        .cause = owed->cause,
        .last = timer_is_spent(timer),
    };
    return firing;
}

static void fire(struct timer *timer, const struct owed *owed, int64_t frame)
{
    const struct firing *firing = announce(timer, owed, frame);
    if (timer_job(timer)) {
        schedule_await_job(timer);
        job_open(timer_job(timer), firing, firing->late);
        heaps_enqueue(timer);
    } else if (firing->last) {
        retire_finish(timer);
        return;
    }
    unsaved_add_timer(timer);
}

static bool owes_skip(const struct timer *timer)
{
    return timer_backlog(timer) && backlog_first(timer_backlog(timer))->reason != SKIP_NONE;
}

/* False if its first occurrence is one to fire. */
static bool drop_first(struct timer *timer, nanos now)
{
    if (owes_skip(timer))
        drop_first_owed(timer);
    else if (!drop_stale(timer, now, SKIP_LATE))
        return false;
    if (timer_is_spent(timer)) {
        retire_or_enqueue(timer);
    } else {
        unsaved_add_timer(timer);
        heaps_enqueue_after_firing(timer);
    }
    return true;
}

bool fire_first(struct clock *clock)
{
    struct timer *timer = timer_of_node(heap_first(&clock->due));
    const struct owner *owner = timer_annex(timer)->owner;
    const nanos now = clock_now(clock);
    /* Clearing up and redating happen in the background, and may not have come this far. */
    if (owner && owner->is_closed) {
        retire_cancel(timer);
        return false;
    }
    if (timer->undated && !timer->exhausted) {
        redate_timer(timer, false);
        return false;
    }
    if (timer_annex(timer)->wakes)
        clock->space->quiet_until = nanos_add(space_boottime(clock->space), WAKING_GAP);
    if (drop_first(timer, now))
        return false;
    if (timer_policy(timer) && job_is_open(alloc_job(timer)) && !overlap_make_room(timer)) {
        heaps_enqueue(timer);
        return false;
    }

    const struct owed owed = take_due(timer, now);
    fire(timer, &owed, clock->position.frame);
    if (timer->place == PLACE_DUE)
        heaps_enqueue_after_firing(timer);
    /* In a burst the next one is removed as soon as this one has been sent. */
    if (is_due(heap_first_key(&clock->due), now))
        table_prefetch(&clock->space->timers, timer_of_node(heap_first(&clock->due))->link.hash);
    return true;
}

bool fire_into_job(struct job *job)
{
    struct timer *timer = job->timer;
    if (timer->missed != MISSED_COALESCE || job->has_begun || timer_is_spent(timer) ||
        timer->withdrawn)
        return false;
    const nanos now = clock_now(timer->clock);
    if (!is_due(timer_deadline(timer), now) || !schedule_is_in_force(timer))
        return false;
    unsaved_add_timer(timer);
    if (owes_skip(timer)) {
        drop_first_owed(timer);
        job->firing.last = timer_is_spent(timer);
        return true;
    }
    const struct owed owed = take_due(timer, now);
    const struct firing *taken_in = announce(timer, &owed, timer->clock->position.frame);
    struct firing firing = taken_in->seq > job->firing.seq ? *taken_in : job->firing;
    firing.count = taken_in->count + job->firing.count;
    firing.skipped = taken_in->skipped + job->firing.skipped;
    firing.last = taken_in->last;
    firing.serial = job->firing.serial;
    job->firing = firing;
    schedule_await_job(timer);
    return owes_skip(timer);
}

void fire_out_of_turn(struct timer *timer)
{
    const nanos now = clock_now(timer->clock);
    if (timer_policy(timer))
        alloc_job(timer);
    struct owed owed;
    if (timer_backlog(timer) && !owes_skip(timer)) {
        owed = backlog_take_first(timer_backlog(timer), &timer_space(timer)->quota);
        owed.due = nanos_min(owed.due, now);
        alloc_trim(timer);
    } else {
        if (timer->has_details)
            timer->details->seq++;
        owed = counted(timer, 1, now);
        if (!(timer_repeats(timer) || timer_is_open_ended(timer)) ||
            owed.seq == timer_annex(timer)->times)
            timer->exhausted = true;
    }
    fire(timer, &owed, NO_FRAME);
    if (timer->place == PLACE_DUE &&
        timer_deadline(timer) != heap_key_of(&timer->clock->due, &timer->node))
        heaps_enqueue(timer);
}
