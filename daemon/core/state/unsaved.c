#include "daemon/core/state/unsaved.h"

#include <assert.h>

#include "daemon/core/state/chain.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/jobs/slot.h"

void unsaved_init(struct unsaved *unsaved)
{
    *unsaved = (struct unsaved){.ticket = 1};
    list_init(&unsaved->groups);
    list_init(&unsaved->clocks);
    list_init(&unsaved->queues);
    list_init(&unsaved->accounts);
    list_init(&unsaved->slots);
    list_init(&unsaved->heads);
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

/* True unless it was listed already. The list then holds a pin on the object. */
static bool enlist(struct unsaved *unsaved, struct list *list, struct list *link)
{
    if (!list_is_empty(link))
        return false;
    list_append(list, link);
    unsaved->count++;
    return true;
}

static void add_slot(const struct job *job)
{
    struct space *space = job_space(job);
    struct unsaved *unsaved = &space->core->unsaved;
    struct slot *slot = table_lookup(&space->slots, job_key_of(&job->number));
    space->latest_ticket = unsaved->ticket;
    enlist(unsaved, &unsaved->slots, &slot->unsaved);
}

void unsaved_add_timer(struct timer *timer)
{
    if (!timer_is_durable(timer)) {
        if (timer_job(timer) && timer_job(timer)->has_slot)
            add_slot(timer_job(timer));
        return;
    }
    struct unsaved *unsaved = &timer_space(timer)->core->unsaved;
    note_change(timer_space(timer), timer->is_gone || timer->withdrawn);
    timer->was_only_assigned = false;
    if (timer == unsaved->first_timer)
        unsaved->first_is_taken = false;
    if (timer->is_unsaved)
        return;
    timer->is_unsaved = true;
    timer_saving(timer)->next = NULL;
    if (unsaved->first_timer)
        timer_saving(unsaved->last_timer)->next = timer;
    else
        unsaved->first_timer = timer;
    unsaved->last_timer = timer;
    unsaved->count++;
}

void unsaved_await_timer(const struct timer *timer)
{
    struct space *space = timer_space(timer);
    if (timer_is_durable(timer))
        space_await(space,
                    timer->is_unsaved ? space->core->unsaved.ticket : timer_saving(timer)->ticket);
    else if (timer_job(timer) && timer_job(timer)->has_slot)
        space_await(space, space->slot_ticket);
}

void unsaved_add_group(struct group *group)
{
    struct unsaved *unsaved = &group->space->core->unsaved;
    group->ticket = note_change(group->space, !group->paused);
    group->pins += enlist(unsaved, &unsaved->groups, &group->unsaved);
}

void unsaved_add_clock(struct clock *clock)
{
    struct unsaved *unsaved = &clock->space->core->unsaved;
    if (clock->lifetime != LIFETIME_DURABLE)
        return;
    clock->ticket = note_change(clock->space, clock->is_gone);
    clock->pins += enlist(unsaved, &unsaved->clocks, &clock->unsaved);
}

void unsaved_add_queue(struct queue *queue)
{
    struct unsaved *unsaved = &queue->space->core->unsaved;
    note_change(queue->space, false);
    queue->pins += enlist(unsaved, &unsaved->queues, &queue->unsaved);
}

void unsaved_add_account(struct space *space)
{
    note_change(space, false);
    enlist(&space->core->unsaved, &space->core->unsaved.accounts, &space->unsaved);
}

void unsaved_add_head(struct head *head)
{
    struct unsaved *unsaved = &head->space->core->unsaved;
    head->pins += enlist(unsaved, &unsaved->heads, &head->unsaved);
}

uint64_t unsaved_seal(struct unsaved *unsaved)
{
    assert(unsaved->count == 0);
    unsaved->anchor_is_stale = false;
    return unsaved->ticket++;
}
