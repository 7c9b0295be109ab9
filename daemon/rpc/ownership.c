#include "daemon/rpc/ownership.h"

#include <inttypes.h>
#include <stdio.h>

#include "daemon/rpc/output.h"
#include "daemon/rpc/tenant.h"

void ownership_check(struct tenant *tenant)
{
    struct service *service = tenant->service;
    const struct service_options *options = &service->options;
    const struct space_key key = tenant->space->key;
    if (!options->look_up_account || service->is_stopping || key.kind != SPACE_USER ||
        key.id == 0 || key.id == options->uid || tenant->is_being_looked_up)
        return;
    tenant->is_being_looked_up = options->look_up_account(options->context, key.id);
    service->lookups.asked += tenant->is_being_looked_up;
}

void ownership_check_all(struct service *service)
{
    struct table_cursor cursor = {0};
    for (struct space *space; (space = table_next(&service->options.core->spaces, &cursor));) {
        struct tenant *tenant = tenant_of_space(service, space);
        if (tenant)
            ownership_check(tenant);
    }
}

void ownership_await(struct session *session)
{
    struct lookups *lookups = &session->call.service->lookups;
    if (lookups->answered == lookups->asked || lookups->are_stuck)
        return;
    session->awaited_lookup = lookups->asked;
    list_append(&lookups->waiting, &session->parked);
}

static void wake_waiting(struct lookups *lookups)
{
    while (!list_is_empty(&lookups->waiting)) {
        struct session *session = CONTAINER_OF(lookups->waiting.next, struct session, parked);
        if (session->awaited_lookup > lookups->answered && !lookups->are_stuck)
            return;
        session->awaited_lookup = 0;
        list_remove(&session->parked);
        output_schedule(session);
    }
}

void ownership_give_up_waiting(struct service *service)
{
    service->lookups.are_stuck = true;
    wake_waiting(&service->lookups);
}

static struct text present_name(const struct tenant *tenant)
{
    return tenant->account.length > 0 ? kept_text(&tenant->account) : (struct text){0};
}

void ownership_record(struct tenant *tenant)
{
    struct space *space = tenant->space;
    if (tenant->account.length > 0 && !space->account[0] && space->timers.count > 0)
        core_set_account(space, present_name(tenant), false);
}

void ownership_release(struct tenant *tenant)
{
    core_set_account(tenant->space, present_name(tenant), false);
    tenant_wake(tenant);
}

static void change_hands(struct tenant *tenant)
{
    struct space *space = tenant->space;
    /* The remembered firings have the old account's payloads. */
    recent_forget_all(&tenant->recent);
    if (space->timers.count == 0) {
        ownership_release(tenant);
        return;
    }
    struct kept_name old;
    keep_name(&old, text_of(space->account));
    core_set_account(space, kept_text(&old), true);
    char line[2 * LIMIT_NAME_BYTES + 128];
    snprintf(line, sizeof line,
             "uid %" PRIu32 " was %s and is now %.*s, so its timers are held for root to release",
             space->key.id, space->account, TEXT_ARGS(present_name(tenant)));
    if (tenant->service->options.log)
        tenant->service->options.log(line);
    tenant_wake(tenant);
}

void ownership_resolved(struct service *service, uint32_t uid, struct text name)
{
    const struct space_key key = {SPACE_USER, uid};
    const struct space *space =
        table_find(&service->options.core->spaces, (struct text){(const char *)&key, sizeof key});
    struct tenant *tenant = space ? space->context : NULL;
    if (tenant)
        tenant->is_being_looked_up = false;
    if (tenant && name.bytes) {
        keep_name(&tenant->account, name);
        if (space->account[0] && !space->is_held && !text_equal(text_of(space->account), name))
            change_hands(tenant);
        ownership_record(tenant);
    }
    service->lookups.answered++;
    service->lookups.are_stuck = false;
    wake_waiting(&service->lookups);
}
