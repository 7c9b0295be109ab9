#include "daemon/core/state/jobs/slot.h"

#include <stdlib.h>

#include "daemon/core/state/core.h"

void slot_claim(struct job *job)
{
    if (job->has_slot || timer_is_durable(job->timer) || !lane_is_limited(job->lane))
        return;
    struct space *space = job_space(job);
    /* Without the memory, the next touch tries again. */
    struct slot *slot = malloc(sizeof *slot);
    if (!slot)
        return;
    quota_force(&space->quota, sizeof *slot + QUOTA_OVERHEAD);
    *slot = (struct slot){.row_id = space_take_id(space), .space = space};
    list_init(&slot->unsaved);
    table_label(&space->slots, slot, job_key_of(&job->number));
    table_insert(&space->slots, &slot->link);
    job->has_slot = true;
    space->slot_ticket = space->core->unsaved.ticket;
    space->core->unsaved.durable_timers++;
    unsaved_add_timer(job->timer);
}

void slot_free(struct slot *slot)
{
    slot->space->core->unsaved.durable_timers--;
    table_remove(&slot->space->slots, &slot->link);
    quota_free(&slot->space->quota, slot, sizeof *slot);
}
