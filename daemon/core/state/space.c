#include "daemon/core/state/space.h"

#include <assert.h>

#include "daemon/core/state/core.h"

bool space_is_unused(const struct space *space)
{
    /* Made again, it would repeat its serials and job numbers, and use up another block of ids. */
    const uint64_t first = space->core->first_serial;
    return space->quota.used == 0 && space->serial == first && space->last_job_number == first &&
           space->last_id == 0 && space->latest_ticket <= space->core->unsaved.saved_ticket &&
           list_is_empty(&space->owners) && list_is_empty(&space->departed) &&
           !space->redating.is_active && !space->account[0];
}

struct event *space_emit(struct space *space, enum event_kind kind, const struct timer *timer)
{
    assert(space->event_count < EVENTS_PER_CALL);
    struct event *event = &space->events[space->event_count++];
    event->kind = kind;
    event->timer = timer;
    return event;
}

uint64_t space_take_id(struct space *space)
{
    if (space->ids_left == 0) {
        space->last_id = space->core->used.id;
        space->ids_left = ID_BLOCK;
        space->core->used.id += ID_BLOCK;
    }
    space->ids_left--;
    return ++space->last_id;
}

uint64_t space_count_up(struct space *space, uint64_t *counter)
{
    if (++*counter > space->core->used.serial)
        space->core->used.serial = *counter;
    return *counter;
}

uint64_t space_draw_random(struct space *space)
{
    return hash_number(&space->core->seed, space->core->random_draws++);
}

void space_await_removals(struct space *space)
{
    space_await(space, space->removal_ticket);
}

void space_await_changes(struct space *space)
{
    space_await(space, space->latest_ticket);
}
