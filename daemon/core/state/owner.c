#include "daemon/core/state/owner.h"

#include <stdlib.h>

#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/worker.h"

struct owner *owner_new(struct space *space, void *context)
{
    struct owner *owner = calloc(1, sizeof *owner);
    if (!owner)
        return NULL;
    owner->space = space;
    owner->context = context;
    owner->wake_refusal = "this daemon cannot wake the machine";
    list_init(&owner->link);
    list_init(&owner->timers);
    list_init(&owner->clocks);
    list_init(&owner->pauses);
    list_init(&owner->workers);
    list_init(&owner->resting);
    list_append(&space->owners, &owner->link);
    return owner;
}

void owner_close(struct owner *owner)
{
    owner->is_closed = true;
    owner->context = NULL;
    list_append(&owner->space->departed, &owner->link);
}

void owner_set_congested(struct owner *owner, bool congested)
{
    owner->is_congested = congested;
    while (!congested && !list_is_empty(&owner->resting))
        worker_reconsider(CONTAINER_OF(list_take_first(&owner->resting), struct worker, in_line));
}

void owner_note_request(struct owner *owner)
{
    if (owner->is_silent)
        worker_set_silent(owner, false);
}

void owner_add_timer(struct owner *owner, struct timer *timer)
{
    own_annex(timer)->owner = owner;
    list_append(&owner->timers, &own_annex(timer)->owned);
}

bool owner_check_rights(const struct owner *owner, const struct timer_spec *spec,
                        struct fault *fault)
{
    if (owner->space->core->is_fleet && (spec->wake || spec->start == START_BOOT))
        return REFUSE_PARAM(fault, spec->wake ? "wake" : "boot",
                            "%s concerns one machine, and a fleet has several; set this timer on "
                            "that machine's own daemon",
                            spec->wake ? "wake" : "boot");
    if (spec->wake && owner->wake_refusal)
        return REFUSE(fault, FAULT_DENIED, "wake", "%s", owner->wake_refusal);
    return true;
}
