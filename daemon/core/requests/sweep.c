#include "daemon/core/requests/sweep.h"

#include "daemon/core/lifecycle/redate.h"
#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/requests/control.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/jobs/job.h"
#include "daemon/core/state/owner.h"
#include "proto/name.h"

static void begin(struct sweep *sweep, struct space *space, enum sweep_action action)
{
    *sweep = (struct sweep){
        .is_active = true,
        .space = space,
        .action = action,
        /* Restored timers have ids from before this namespace took its first block. */
        .last_id = space->last_id ? space->last_id : space->core->used.id,
    };
}

static void limit_to_group(struct sweep *sweep, struct group *group)
{
    sweep->group = group;
    sweep->members_left = group->count;
    group->pins++;
}

/* An empty outcome may be owed to a removal that is not saved yet. */
static void begin_empty(struct sweep *sweep, struct space *space)
{
    *sweep = (struct sweep){.space = space};
    space_await(space, space->removal_ticket);
}

void sweep_begin_pattern(struct sweep *sweep, struct space *space, enum sweep_action action,
                         struct text pattern)
{
    const struct text name = pattern_group(pattern);
    struct group *group = name.bytes ? table_find(&space->groups, name) : NULL;
    begin_empty(sweep, space);
    if (name.bytes && !group)
        return;
    begin(sweep, space, action);
    if (group)
        limit_to_group(sweep, group);
    sweep->is_probing = action != SWEEP_CANCEL && space->core->unsaved.is_failing;
    sweep->pattern_length = (uint8_t)pattern.length;
    memcpy(sweep->pattern, pattern.bytes, pattern.length);
}

bool sweep_begin_group_pause(struct sweep *sweep, struct owner *owner, struct text name,
                             enum lifetime lifetime, struct fault *fault)
{
    struct group *group = group_pin(owner->space, name, fault);
    if (!group)
        return false;
    const bool saves_pause = lifetime == LIFETIME_DURABLE && !group_pause_is_durable(group);
    const bool saves_members = !group->paused && group->durable_count > 0;
    const bool may = unsaved_check_writable(owner->space, saves_pause || saves_members, fault) &&
                     group_set_pause(group, lifetime, owner, fault);
    if (may) {
        begin(sweep, owner->space, SWEEP_FOLLOW_GROUP);
        limit_to_group(sweep, group);
    }
    group_unpin(group);
    return may;
}

void sweep_begin_unpausing(struct sweep *sweep, struct group *group, enum sweep_action action)
{
    begin(sweep, group->space, action);
    limit_to_group(sweep, group);
    group_clear_pause(group);
}

bool sweep_begin_group_resume(struct sweep *sweep, struct space *space, struct text name,
                              struct fault *fault)
{
    struct group *group = table_find(&space->groups, name);
    if (!group) {
        begin_empty(sweep, space);
        return true;
    }
    const bool saves = group_pause_is_durable(group) || (group->paused && group->durable_count > 0);
    if (!unsaved_check_writable(space, saves, fault))
        return false;
    sweep_begin_unpausing(sweep, group, SWEEP_FOLLOW_GROUP);
    return true;
}

void sweep_begin_group_delete(struct sweep *sweep, struct space *space, struct text name)
{
    struct group *group = table_find(&space->groups, name);
    begin_empty(sweep, space);
    if (group)
        sweep_begin_unpausing(sweep, group, SWEEP_CANCEL);
}

bool sweep_begin_clock_delete(struct sweep *sweep, struct clock *clock, struct fault *fault)
{
    if (!clock_check_own(clock, fault))
        return false;
    begin(sweep, clock->space, SWEEP_CANCEL);
    sweep->clock = clock;
    clock->pins++;
    clock_doom(clock);
    return true;
}

void sweep_begin_redating(struct space *space, enum sweep_action action)
{
    struct sweep *sweep = &space->redating;
    struct clock *realtime = space->kernel_clocks[KERNEL_REALTIME];
    if (clock_timer_count(realtime) == 0)
        return;
    const bool was_rewinding = sweep->is_active && sweep->action == SWEEP_REWIND;
    begin(sweep, space, was_rewinding ? SWEEP_REWIND : action);
    sweep->clock = realtime;
    space->core->time.rewinds += !was_rewinding && action == SWEEP_REWIND;
}

static struct timer *next_candidate(struct sweep *sweep)
{
    const struct group *group = sweep->group;
    const struct clock *clock = sweep->clock;
    if (group) {
        if (sweep->members_left > group->count)
            sweep->members_left = group->count;
        return sweep->members_left > 0 ? group->members[--sweep->members_left] : NULL;
    }
    if (clock && clock_timer_count(clock) == 0)
        return NULL;
    if (clock && clock->doomed)
        return timer_of_node(heap_last(clock->due.count > 0         ? &clock->due
                                       : clock->next_tick.count > 0 ? &clock->next_tick
                                                                    : &clock->idle));
    return table_next(&sweep->space->timers, &sweep->cursor);
}

void sweep_filter(struct sweep *sweep, struct text queue, unsigned states)
{
    sweep->states = (uint8_t)states;
    sweep->queue_length = (uint8_t)queue.length;
    if (queue.bytes)
        memcpy(sweep->queue, queue.bytes, queue.length);
}

static bool passes_filter(const struct sweep *sweep, const struct timer *timer)
{
    const struct queue *queue = queue_of_timer(timer);
    return (sweep->states == 0 || (sweep->states & 1U << timer_state(timer))) &&
           (sweep->queue_length == 0 ||
            (queue &&
             text_equal(queue_name(queue), (struct text){sweep->queue, sweep->queue_length})));
}

static bool covers(const struct sweep *sweep, const struct timer *timer)
{
    const struct text pattern = {sweep->pattern, sweep->pattern_length};
    return timer_id(timer) <= sweep->last_id && (!sweep->clock || sweep->clock == timer->clock) &&
           (pattern.length == 0 || pattern_match(pattern, timer_name(timer))) &&
           passes_filter(sweep, timer);
}

/* Whether the timer counts toward the outcome. */
static bool apply(struct sweep *sweep, struct timer *timer)
{
    const bool was_paused = timer->paused;
    switch (sweep->action) {
    case SWEEP_CANCEL:
        sweep->running += retire_cancel(timer);
        return true;
    case SWEEP_PAUSE:
    case SWEEP_RESUME:
        control_set_flags(timer, sweep->action == SWEEP_PAUSE, timer->group_paused,
                          &sweep->resuming);
        return timer->paused != was_paused;
    case SWEEP_RETRY:
        return control_hasten(timer);
    case SWEEP_FOLLOW_GROUP:
        return control_set_flags(timer, was_paused, sweep->group->paused, &sweep->resuming);
    default:
        redate_timer(timer, sweep->action == SWEEP_REWIND);
        return false;
    }
}

static bool end(struct sweep *sweep)
{
    sweep->is_active = false;
    if (sweep->action == SWEEP_REWIND) {
        sweep->space->core->time.rewinds--;
        sweep->space->core->unsaved.anchor_is_stale = true;
    }
    if (sweep->group)
        group_unpin(sweep->group);
    if (sweep->clock && sweep->clock->doomed) {
        clock_remove(sweep->clock);
        clock_unpin(sweep->clock);
    }
    return false;
}

static bool probe(struct sweep *sweep, const struct timer *timer)
{
    if (!timer) {
        sweep->is_probing = false;
        sweep->members_left = UINT32_MAX;
        sweep->cursor = (struct table_cursor){0};
        return true;
    }
    const bool would_change = sweep->action == SWEEP_RETRY
                                  ? control_can_hasten(timer)
                                  : timer->paused != (sweep->action == SWEEP_PAUSE);
    sweep->was_refused = timer_is_durable(timer) && covers(sweep, timer) && would_change;
    return !sweep->was_refused || end(sweep);
}

bool sweep_step(struct sweep *sweep)
{
    if (!sweep->is_active)
        return false;
    struct timer *timer = next_candidate(sweep);
    if (sweep->is_probing)
        return probe(sweep, timer);
    if (!timer)
        return end(sweep);
    if (covers(sweep, timer))
        sweep->count += apply(sweep, timer);
    return true;
}
