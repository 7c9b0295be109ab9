#include "daemon/core/lifecycle/fire.h"

#include "daemon/core/lifecycle/redate.h"
#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/job.h"
#include "daemon/core/state/owner.h"
#include "daemon/core/state/schedule.h"

/* The most firings that `missed: all` makes of one backlog. */
#define LONGEST_BACKLOG UINT64_C(10000)

/* A namespace wakes the machine at most this often, so that it can suspend in between. */
#define WAKING_GAP MINUTE

/* Announces occurrences that have just been counted into the timer. */
static void announce(struct timer *timer, uint64_t count, nanos due, int64_t frame)
{
    struct space *space = timer_space(timer);
    struct details *details = timer->has_details ? timer->details : NULL;
    struct firing *firing = &space_emit(space, EVENT_FIRED, timer)->firing;
    *firing = (struct firing){
        .seq = details ? details->seq : 1,
        .count = count,
        .skipped = details ? details->skipped : 0,
        .serial = space_count_up(space, &space->serial),
        .due = clock_public_time(timer->clock, due),
        .late = nanos_subtract(clock_now(timer->clock), due),
        .time = core_now(space->core, KERNEL_REALTIME),
        .frame = frame,
        .last = timer->exhausted,
    };
    if (details)
        details->skipped = 0;

    if (details && details->job) {
        schedule_await_job(timer);
        job_open(details->job, firing);
        heaps_enqueue(timer);
    } else if (timer->exhausted) {
        retire_finish(timer);
        return;
    }
    unsaved_add_timer(timer);
}

static bool drop_stale(struct timer *timer, nanos now)
{
    const nanos oldest_kept = nanos_subtract(now, timer_details(timer)->terms.grace);
    if (timer->due >= oldest_kept)
        return false;
    const struct stretch stale = schedule_stretch(timer, oldest_kept - 1, UINT64_MAX);
    schedule_drop(timer, &stale);
    schedule_rest(timer);
    if (timer->exhausted) {
        retire_or_enqueue(timer);
    } else {
        unsaved_add_timer(timer);
        heaps_enqueue_after_firing(timer);
    }
    return true;
}

static struct stretch stretch_to_fire(const struct timer *timer, nanos now)
{
    const struct stretch all = schedule_stretch(timer, now, UINT64_MAX);
    if (timer->missed != MISSED_ALL || all.count == 1)
        return all;
    return schedule_stretch(timer, now,
                            all.count > LONGEST_BACKLOG ? all.count - LONGEST_BACKLOG + 1 : 1);
}

bool fire_first(struct clock *clock)
{
    struct timer *timer = timer_of_node(heap_first(&clock->due));
    const struct owner *owner = timer_details(timer)->owner;
    const nanos now = clock_now(clock);
    /* Clearing up and redating happen in the background, and may not have come this far. */
    if (owner && owner->is_closed) {
        retire_cancel(timer);
        return false;
    }
    if (timer->undated) {
        redate_timer(timer, false);
        return false;
    }
    if (timer_details(timer)->wakes)
        clock->space->quiet_until =
            nanos_add(core_now(clock->space->core, KERNEL_BOOTTIME), WAKING_GAP);
    if (timer->missed == MISSED_SKIP && drop_stale(timer, now))
        return false;

    if (timer_policy(timer))
        alloc_job(timer);
    const struct stretch stretch = stretch_to_fire(timer, now);
    schedule_pass(timer, &stretch);
    announce(timer, stretch.count, stretch.last_due, clock->position.frame);
    if (timer->place == PLACE_DUE)
        heaps_enqueue_after_firing(timer);
    /* In a burst the next one is removed as soon as this one has been sent. */
    if (is_due(heap_first_key(&clock->due), now))
        table_prefetch(&clock->space->timers, timer_of_node(heap_first(&clock->due))->link.hash);
    return true;
}

void fire_out_of_turn(struct timer *timer)
{
    if (timer_policy(timer))
        alloc_job(timer);
    const uint64_t seq = timer->has_details ? ++timer->details->seq : 1;
    if (!(timer_repeats(timer) || timer_is_open_ended(timer)) ||
        seq == timer_details(timer)->terms.times)
        timer->exhausted = true;
    announce(timer, 1, clock_now(timer->clock), NO_FRAME);
}
