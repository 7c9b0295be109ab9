#include "daemon/rpc/session.h"

#include <stdlib.h>

#include "daemon/core/state/owner.h"
#include "daemon/rpc/account.h"
#include "daemon/rpc/output.h"
#include "daemon/rpc/ownership.h"
#include "daemon/rpc/tenant.h"

static struct owner *enter(struct service *service, struct session *session, struct space_key key)
{
    struct space *space = core_space(service->options.core, key);
    struct tenant *tenant = space ? tenant_of_space(service, space) : NULL;
    if (!tenant)
        return NULL;
    /* Its turn also frees it, should this come to nothing. */
    tenant_wake(tenant);
    return owner_new(space, session);
}

static const char *wake_refusal(const struct wake_rights *rights, const struct peer *peer)
{
    if (!rights)
        return "this daemon never wakes a machine; leave out wake";
    if (peer->uid != 0 && !rights->has_group)
        return "only root and the group " WAKE_GROUP " may wake the machine; add that group to "
               "/etc/group, join it, and log in again";
    if (peer->uid != 0 && !peer_is_in_group(peer, rights->gid))
        return "only root and the group " WAKE_GROUP " may wake the machine; join that group and "
               "log in again";
    if (rights->alarm_error != 0)
        return "the daemon may not set alarms; it needs CAP_WAKE_ALARM, which the system's unit "
               "gives it";
    return NULL;
}

static void settle_in(struct session *session, struct owner *owner)
{
    owner->wake_refusal = wake_refusal(session->call.service->options.wake_rights, &session->peer);
    session->call.owner = owner;
    session->call.space = owner->space;
    session->tenant = owner->space->context;
    session->tenant->sessions++;
    ownership_check(session->tenant);
    if (session->tenant->is_being_looked_up)
        ownership_await(session);
    output_schedule(session);
}

struct session *session_open(struct service *service, const struct peer *peer,
                             const struct transport *transport, void *context, struct fault *fault)
{
    const struct space_key *only = service->options.only_space;
    struct account *account = account_open(service, only ? 0 : peer->uid, fault);
    if (!account)
        return NULL;
    struct session *session = calloc(1, sizeof *session);
    const struct space_key home = only ? *only : (struct space_key){SPACE_USER, peer->uid};
    struct owner *owner = session ? enter(service, session, home) : NULL;
    if (!owner) {
        free(session);
        account_close(service, account);
        (void)REFUSE_NO_MEMORY(fault);
        return NULL;
    }
    session->account = account;
    session->peer = *peer;
    session->transport = transport;
    session->context = context;
    session->is_readable = true;
    session->input = (struct lines){.limit = LIMIT_LINE_BYTES, .tail_bytes = LINE_TAIL_BYTES};
    session->call.session = session;
    session->call.service = service;
    list_init(&session->link);
    list_init(&session->runnable);
    list_init(&session->unflushed);
    list_init(&session->holding);
    list_init(&session->waiting);
    list_init(&session->parked);
    list_append(&service->sessions, &session->link);
    subscriptions_init_subscriber(&session->subscriber, session, &service->options.core->seed);
    settle_in(session, owner);
    return session;
}

bool session_prepare_move(struct session *session, struct space_key key)
{
    session->next_owner = enter(session->call.service, session, key);
    return session->next_owner != NULL;
}

void session_finish_move(struct session *session)
{
    list_remove(&session->runnable);
    list_remove(&session->unflushed);
    session->tenant->sessions--;
    owner_close(session->call.owner);
    settle_in(session, session->next_owner);
    session->next_owner = NULL;
    output_want_flush(session);
}

void session_give_up_overdraft(struct session *session)
{
    if (session->account->overdrawn != session)
        return;
    session->account->overdrawn = NULL;
    output_wake_waiting(session->account);
}

bool session_unsubscribe_some(struct session *session)
{
    struct subscription **current = &session->call.task.subscribing.subscription;
    if (!*current)
        *current = table_next(&session->subscriber.by_number, &session->leaving);
    if (!*current)
        return false;
    if (!subscriptions_shrink(&session->tenant->subscriptions, *current))
        *current = NULL;
    return true;
}

void session_begin_leaving(struct session *session)
{
    session->stage = SESSION_LEAVING;
    session->call.task.subscribing.subscription = NULL;
    free(session->parser);
    session->parser = NULL;
    session->line = (struct text){0};
    lines_free(&session->input);
    session_give_up_overdraft(session);
}

void session_free(struct session *session)
{
    if (session->stage < SESSION_LEAVING)
        session_begin_leaving(session);
    while (session_unsubscribe_some(session))
        continue;
    list_remove(&session->link);
    list_remove(&session->runnable);
    list_remove(&session->unflushed);
    list_remove(&session->holding);
    list_remove(&session->waiting);
    list_remove(&session->parked);
    session->tenant->sessions--;
    account_recount(session->account, session->buffered, 0);
    output_wake_waiting(session->account);
    account_close(session->call.service, session->account);
    subscriptions_free_subscriber(&session->subscriber);
    outbox_clear(&session->outbox);
    buffer_free(&session->call.out);
    free(session->call.owned);
    session->transport->close(session->context);
    free(session);
}

void session_lose_link(struct session *session)
{
    if (session->call.owner)
        session->call.owner->keeps_leases = true;
}

void session_readable(struct session *session, bool has_hung_up)
{
    session->is_readable = true;
    session->has_hung_up |= has_hung_up;
    output_schedule(session);
}
