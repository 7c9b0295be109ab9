#include "daemon/core/place.h"

#include "daemon/core/internal.h"

void place_dequeue(struct timer *timer)
{
    struct clock *clock = timer->clock;
    const enum place place = timer->place;
    timer->place = PLACE_NONE;
    if (place == PLACE_DUE) {
        heap_remove(&clock->due, &timer->node);
        clock_rearm(clock);
    } else if (place == PLACE_NEXT_TICK) {
        heap_remove(&clock->next_tick, &timer->node);
    } else if (place == PLACE_RETAINED) {
        heap_remove(&clock->space->retained, &timer->node);
    }
}

static bool fires_every_tick(const struct timer *timer)
{
    const struct details *details = timer_details(timer);
    const bool is_delayed = timer->start == START_AFTER && !timer->begun && details->first > 0;
    return details->terms.every == 0 && !is_delayed;
}

static void put_in_due_heap(struct timer *timer)
{
    if (timer->place == PLACE_DUE) {
        heap_move(&timer->clock->due, &timer->node, timer->due);
    } else {
        place_dequeue(timer);
        heap_push(&timer->clock->due, &timer->node, timer->due);
        timer->place = PLACE_DUE;
    }
    clock_rearm(timer->clock);
}

static void enqueue(struct timer *timer, bool may_join_tick)
{
    struct clock *clock = timer->clock;
    const enum timer_state state = timer_state(timer);
    if (state == TIMER_DONE)
        return;
    if (state != TIMER_RUNNING || timer->exhausted) {
        place_dequeue(timer);
    } else if (fires_every_tick(timer) ||
               (clock->is_ticking && !may_join_tick && timer->due <= clock_now(clock))) {
        place_dequeue(timer);
        heap_push(&clock->next_tick, &timer->node, clock->ticks_begun);
        timer->place = PLACE_NEXT_TICK;
    } else {
        put_in_due_heap(timer);
    }
}

void place_enqueue(struct timer *timer)
{
    enqueue(timer, false);
}

void place_enqueue_after_firing(struct timer *timer)
{
    enqueue(timer, true);
}

bool place_keep_up_with_ticks(struct timer *timer)
{
    if (!fires_every_tick(timer) || timer->due >= timer_now(timer))
        return false;
    timer->span = nanos_add(timer->span, timer_now(timer) - timer->due);
    timer->due = timer_now(timer);
    if (timer->place == PLACE_DUE)
        put_in_due_heap(timer);
    return true;
}

void place_admit_to_tick(struct timer *timer)
{
    place_keep_up_with_ticks(timer);
    if (fires_every_tick(timer) && timer->due > clock_now(timer->clock))
        heap_move(&timer->clock->next_tick, &timer->node, timer->clock->ticks_begun);
    else
        put_in_due_heap(timer);
}

void place_retain_until(struct timer *timer, nanos boottime)
{
    place_dequeue(timer);
    timer->due = boottime;
    heap_push(&timer_space(timer)->retained, &timer->node, boottime);
    timer->place = PLACE_RETAINED;
}

void place_finish(struct timer *timer)
{
    const nanos retain = timer_details(timer)->terms.retain;
    if (retain == 0) {
        timer_remove(timer);
        return;
    }
    place_retain_until(timer,
                       nanos_add(core_now(timer_space(timer)->core, KERNEL_BOOTTIME), retain));
    unsaved_add_timer(timer);
}

void place_or_expire(struct timer *timer)
{
    unsaved_add_timer(timer);
    if (!timer->exhausted) {
        place_enqueue(timer);
        return;
    }
    space_emit(timer_space(timer), EVENT_EXPIRED, timer);
    if (timer_state(timer) != TIMER_WAITING)
        place_finish(timer);
}
