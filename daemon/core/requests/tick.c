#include "daemon/core/requests/tick.h"

#include "daemon/core/lifecycle/fire.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/heaps.h"

bool tick_begin(struct tick *tick, struct clock *clock, struct fine_nanos delta, int64_t frame,
                struct fault *fault)
{
    if (clock->kind != OWN_MANUAL)
        return REFUSE_PARAM(fault, "name",
                            "clock \"%.*s\" runs by itself; only a manual clock can be ticked",
                            TEXT_ARGS(clock_name(clock)));
    clock->pins++;
    *tick =
        (struct tick){.clock = clock, .turn = clock->ticks_asked++, .delta = delta, .frame = frame};
    return true;
}

bool tick_is_blocked(const struct tick *tick)
{
    return tick->phase == TICK_QUEUED && tick->turn != tick->clock->ticks_ended;
}

static bool end(struct tick *tick)
{
    struct clock *clock = tick->clock;
    tick->phase = TICK_ENDED;
    tick->now = clock_now(clock);
    tick->frame = clock->position.frame;
    tick->clock = NULL;
    clock->is_ticking = false;
    clock->ticks_ended++;
    clock_unpin(clock);
    return false;
}

static bool start(struct tick *tick)
{
    struct clock *clock = tick->clock;
    tick->duplicate = tick->frame != NO_FRAME && tick->frame <= clock->position.frame;
    if (tick->duplicate || clock->doomed)
        return end(tick);

    if (tick->frame != NO_FRAME)
        tick->skipped_frames = tick->frame - clock->position.frame - 1;
    clock->position.frame = tick->frame == NO_FRAME ? clock->position.frame + 1 : tick->frame;
    unsaved_add_clock(clock);
    if (clock->paused)
        return end(tick);
    clock_advance(clock, tick->delta);
    clock->is_ticking = true;
    clock->ticks_begun++;
    tick->phase = TICK_FIRING;
    return true;
}

bool tick_step(struct tick *tick)
{
    struct clock *clock = tick->clock;
    if (tick->phase == TICK_ENDED)
        return false;
    if (tick->phase == TICK_QUEUED)
        return tick_is_blocked(tick) || start(tick);
    if (clock->paused || clock->doomed)
        return end(tick);

    /* All that waited for this tick join the heap before any fires, to fire in order. */
    if (heap_first_key(&clock->next_tick) < clock->ticks_begun)
        heaps_admit_to_tick(timer_of_node(heap_first(&clock->next_tick)));
    else if (!is_due(heap_first_key(&clock->due), clock_now(clock)))
        return end(tick);
    /* It may be left over from a tick that a pause cut short. */
    else if (!heaps_keep_up_with_ticks(timer_of_node(heap_first(&clock->due))))
        tick->fired += fire_first(clock);
    return true;
}
