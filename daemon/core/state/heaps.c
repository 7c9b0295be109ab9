#include "daemon/core/state/heaps.h"

#include "daemon/core/state/jobs/job.h"
#include "daemon/core/state/withdrawn.h"

/* Each of these three is NULL if the timer never enters it. */
static struct heap *retained_heap(const struct timer *timer)
{
    return timer_retain(timer) > 0 ? &timer_space(timer)->retained : NULL;
}

static struct heap *waking_heap(const struct timer *timer)
{
    return timer_annex(timer)->wakes ? &timer_space(timer)->waking[timer->clock->kernel] : NULL;
}

static struct heap *watch_heap(const struct timer *timer)
{
    const struct extras *extras = timer_details(timer)->extras;
    return extras && extras->is_permanent ? &timer_space(timer)->watches : NULL;
}

static bool reserve_for_details(const struct timer *timer)
{
    struct heap *const heaps[] = {retained_heap(timer), waking_heap(timer), watch_heap(timer)};
    size_t done = 0;
    while (done < COUNT_OF(heaps) && (!heaps[done] || heap_reserve(heaps[done])))
        done++;
    if (done == COUNT_OF(heaps))
        return true;
    while (done-- > 0)
        if (heaps[done])
            heap_unreserve(heaps[done]);
    return false;
}

bool heaps_reserve(struct timer *timer)
{
    if (!clock_reserve(timer->clock))
        return false;
    if (!timer->has_details || reserve_for_details(timer))
        return true;
    clock_unreserve(timer->clock);
    return false;
}

void heaps_unreserve(struct timer *timer)
{
    clock_unreserve(timer->clock);
    if (retained_heap(timer))
        heap_unreserve(retained_heap(timer));
    if (waking_heap(timer))
        heap_unreserve(waking_heap(timer));
}

void heaps_unreserve_watch(struct timer *timer)
{
    struct heap *watches = watch_heap(timer);
    if (watches && heap_holds(watches, &timer->details->extras->watch))
        heap_remove(watches, &timer->details->extras->watch);
    if (watches)
        heap_unreserve(watches);
}

void heaps_dequeue(struct timer *timer)
{
    struct clock *clock = timer->clock;
    const enum place place = timer->place;
    timer->place = PLACE_NONE;
    if (place == PLACE_DUE) {
        heap_remove(&clock->due, &timer->node);
        clock_rearm(clock);
        if (waking_heap(timer))
            heap_remove(waking_heap(timer), &own_annex(timer)->node);
    } else if (place == PLACE_NEXT_TICK) {
        heap_remove(&clock->next_tick, &timer->node);
    } else if (place == PLACE_RETAINED) {
        heap_remove(&clock->space->retained, &own_annex(timer)->node);
    }
    if (heap_holds(&clock->idle, &timer->node))
        heap_remove(&clock->idle, &timer->node);
}

static void set_aside(struct timer *timer)
{
    heaps_dequeue(timer);
    if (timer->clock->kind != KERNEL_OWNED)
        heap_push(&timer->clock->idle, &timer->node, 0);
}

static bool fires_every_tick(const struct timer *timer)
{
    const struct details *details = timer_details(timer);
    const bool is_delayed = timer->start == START_AFTER && !timer->begun && details->first > 0;
    return details->every == 0 && !is_delayed && !timer_backlog(timer);
}

void heaps_put_off(struct timer *timer, nanos time)
{
    struct heap *waking = waking_heap(timer);
    if (timer->place == PLACE_DUE && !waking) {
        heap_move(&timer->clock->due, &timer->node, time);
    } else {
        heaps_dequeue(timer);
        heap_push(&timer->clock->due, &timer->node, time);
        timer->place = PLACE_DUE;
    }
    if (waking)
        heap_push(waking, &own_annex(timer)->node, time);
    clock_rearm(timer->clock);
}

static void put_in_due_heap(struct timer *timer)
{
    heaps_put_off(timer, timer_deadline(timer));
}

static void put_off_to_next_tick(struct timer *timer, int64_t ticks_begun)
{
    heaps_dequeue(timer);
    heap_push(&timer->clock->next_tick, &timer->node, ticks_begun);
    timer->place = PLACE_NEXT_TICK;
}

struct placing heaps_placing_of(const struct timer *timer)
{
    const bool awaits_tick = timer->place == PLACE_NEXT_TICK;
    return (struct placing){timer->place,
                            awaits_tick ? heap_key_of(&timer->clock->next_tick, &timer->node) : 0};
}

void heaps_put_back(struct timer *timer, struct placing placing)
{
    if (placing.place == PLACE_NEXT_TICK)
        put_off_to_next_tick(timer, placing.tick);
    else
        put_in_due_heap(timer);
}

bool heaps_may_fire(const struct timer *timer)
{
    const enum timer_state state = timer_state(timer);
    if (state != TIMER_WAITING)
        return state == TIMER_RUNNING;
    return timer_job(timer)->has_begun && !timer_is_stopped(timer) && withdrawn_leave_room(timer);
}

static void enqueue(struct timer *timer, bool may_join_tick)
{
    struct clock *clock = timer->clock;
    if (timer->place == PLACE_RETAINED)
        return;
    if (!heaps_may_fire(timer) || timer_is_spent(timer)) {
        set_aside(timer);
    } else if (fires_every_tick(timer) ||
               (clock->is_ticking && !may_join_tick && timer_deadline(timer) <= clock_now(clock))) {
        put_off_to_next_tick(timer, clock->ticks_begun);
    } else {
        put_in_due_heap(timer);
    }
}

void heaps_enqueue(struct timer *timer)
{
    enqueue(timer, false);
}

void heaps_enqueue_after_firing(struct timer *timer)
{
    enqueue(timer, true);
}

bool heaps_keep_up_with_ticks(struct timer *timer)
{
    if (timer->exhausted || !fires_every_tick(timer) || timer->due >= timer_now(timer))
        return false;
    timer->span = nanos_add(timer->span, timer_now(timer) - timer->due);
    timer->due = timer_now(timer);
    if (timer->place == PLACE_DUE)
        put_in_due_heap(timer);
    return true;
}

void heaps_admit_to_tick(struct timer *timer)
{
    heaps_keep_up_with_ticks(timer);
    if (fires_every_tick(timer) && timer->due > clock_now(timer->clock))
        heap_move(&timer->clock->next_tick, &timer->node, timer->clock->ticks_begun);
    else
        put_in_due_heap(timer);
}

void heaps_retain_until(struct timer *timer, nanos boottime)
{
    set_aside(timer);
    timer->due = boottime;
    own_annex(timer)->node.rank = timer->node.rank;
    heap_push(&timer_space(timer)->retained, &own_annex(timer)->node, boottime);
    timer->place = PLACE_RETAINED;
}
