#include "daemon/core/state/unsaved.h"

#include <assert.h>

#include "daemon/core/state/core.h"
#include "daemon/core/state/group.h"

void unsaved_init(struct unsaved *unsaved)
{
    *unsaved = (struct unsaved){.ticket = 1};
    list_init(&unsaved->groups);
    list_init(&unsaved->clocks);
}

bool unsaved_check_writable(const struct space *space, bool is_durable, struct fault *fault)
{
    if (!is_durable || !space->core->unsaved.is_failing)
        return true;
    return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "the store cannot be written, so nothing was changed; try again later, or use "
                  "the lifetime memory");
}

static uint64_t note_change(struct space *space, bool is_removal)
{
    const uint64_t ticket = space->core->unsaved.ticket;
    space->latest_ticket = ticket;
    if (is_removal)
        space->removal_ticket = ticket;
    space_await(space, ticket);
    return ticket;
}

void unsaved_add_timer(struct timer *timer)
{
    if (!timer_is_durable(timer))
        return;
    struct unsaved *unsaved = &timer_space(timer)->core->unsaved;
    note_change(timer_space(timer), timer->is_gone || timer->withdrawn);
    timer->was_only_assigned = false;
    if (timer == unsaved->first_timer)
        unsaved->first_is_taken = false;
    if (timer->is_unsaved)
        return;
    timer->is_unsaved = true;
    timer->next_unsaved = NULL;
    if (unsaved->first_timer)
        unsaved->last_timer->next_unsaved = timer;
    else
        unsaved->first_timer = timer;
    unsaved->last_timer = timer;
    unsaved->count++;
}

void unsaved_await_timer(const struct timer *timer)
{
    struct space *space = timer_space(timer);
    space_await(space, timer->is_unsaved ? space->core->unsaved.ticket : timer->ticket);
}

void unsaved_add_group(struct group *group)
{
    struct unsaved *unsaved = &group->space->core->unsaved;
    group->ticket = note_change(group->space, !group->paused);
    if (!list_is_empty(&group->unsaved))
        return;
    group->pins++;
    list_append(&unsaved->groups, &group->unsaved);
    unsaved->count++;
}

void unsaved_add_clock(struct clock *clock)
{
    struct unsaved *unsaved = &clock->space->core->unsaved;
    if (clock->lifetime != LIFETIME_DURABLE)
        return;
    clock->ticket = note_change(clock->space, clock->is_gone);
    if (!list_is_empty(&clock->unsaved))
        return;
    clock->pins++;
    list_append(&unsaved->clocks, &clock->unsaved);
    unsaved->count++;
}

uint64_t unsaved_seal(struct unsaved *unsaved)
{
    assert(unsaved->count == 0);
    unsaved->anchor_is_stale = false;
    return unsaved->ticket++;
}
