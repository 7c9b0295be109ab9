#include "daemon/rpc/session.h"

#include <stdlib.h>

#include "daemon/core/owner.h"
#include "daemon/rpc/account.h"
#include "daemon/rpc/dispatch.h"
#include "daemon/rpc/tenant.h"

/* With a part line before it, this still fits a buffer of 32 KiB. */
#define READ_BYTES (30 * KIB)

/* Enough to clear up after an ordinary client before anyone can look. */
#define PROMPT_CLEARING_STEPS 4096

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

static void settle_in(struct session *session, struct owner *owner)
{
    session->call.owner = owner;
    session->call.space = owner->space;
    session->tenant = owner->space->context;
    session->tenant->sessions++;
    output_schedule(session);
}

struct session *session_open(struct service *service, const struct peer *peer,
                             const struct transport *transport, void *context, struct fault *fault)
{
    struct account *account = account_open(service, peer->uid, fault);
    if (!account)
        return NULL;
    struct session *session = calloc(1, sizeof *session);
    struct owner *owner =
        session ? enter(service, session, (struct space_key){SPACE_USER, peer->uid}) : NULL;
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
    session->input.limit = LIMIT_LINE_BYTES;
    session->call.session = session;
    session->call.service = service;
    list_init(&session->link);
    list_init(&session->runnable);
    list_init(&session->unflushed);
    list_init(&session->holding);
    list_init(&session->waiting);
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

static void give_up_overdraft(struct session *session)
{
    if (session->account->overdrawn != session)
        return;
    session->account->overdrawn = NULL;
    output_wake_waiting(session->account);
}

/* One step of removing its subscriptions; false once there are none. */
static bool unsubscribe_some(struct session *session)
{
    struct subscription **current = &session->call.task.subscribing.subscription;
    if (!*current)
        *current = subscriptions_after(&session->subscriber, &session->leaving);
    if (!*current)
        return false;
    if (!subscriptions_shrink(&session->tenant->subscriptions, *current))
        *current = NULL;
    return true;
}

static void begin_leaving(struct session *session)
{
    session->stage = SESSION_LEAVING;
    session->call.task.subscribing.subscription = NULL;
    lines_free(&session->input);
    give_up_overdraft(session);
}

void session_free(struct session *session)
{
    if (session->stage < SESSION_LEAVING)
        begin_leaving(session);
    while (unsubscribe_some(session))
        continue;
    list_remove(&session->link);
    list_remove(&session->runnable);
    list_remove(&session->unflushed);
    list_remove(&session->holding);
    list_remove(&session->waiting);
    session->tenant->sessions--;
    session->account->buffered -= session->buffered;
    output_wake_waiting(session->account);
    account_close(session->call.service, session->account);
    subscriptions_free_subscriber(&session->subscriber);
    outbox_clear(&session->outbox);
    buffer_free(&session->call.out);
    session->transport->close(session->context);
    free(session);
}

void output_schedule(struct session *session)
{
    session->is_stalled = false;
    if (list_is_empty(&session->runnable))
        list_append(&session->tenant->runnable, &session->runnable);
    tenant_wake(session->tenant);
}

void session_readable(struct session *session, bool has_hung_up)
{
    session->is_readable = true;
    session->has_hung_up |= has_hung_up;
    output_schedule(session);
}

static void rest(struct session *session)
{
    list_remove(&session->runnable);
}

/* Whether its buffers let it take more input. If not, it is woken when they may. */
static bool may_go_on(struct session *session)
{
    struct account *account = session->account;
    const bool is_in_batch = session->stage == SESSION_IN_BATCH;
    const bool has_room = account_has_room(account, session->buffered, 0);
    if (!is_in_batch && session->outbox.reply_bytes >= LIMIT_UNREAD_REPLY_BYTES) {
        session->is_stalled = true;
        return false;
    }
    if (has_room || account->overdrawn == session || session->call.service->is_stopping)
        return true;
    session->is_stalled = outbox_backlog(&session->outbox) > 0;
    if (session->is_stalled)
        return false;
    if (session->has_hung_up)
        return true;
    if (!account->overdrawn)
        account->overdrawn = session;
    else
        list_append(&account->waiting, &session->waiting);
    return account->overdrawn == session;
}

static void read_some(struct session *session)
{
    /* Replies go out first: a client that sends one request at a time is waiting for them. */
    if (!list_is_empty(&session->unflushed))
        output_flush(session);
    char *room = lines_room(&session->input, READ_BYTES);
    if (!room) {
        session->is_broken = true;
        return;
    }
    const ssize_t count = session->transport->read(session->context, room, READ_BYTES);
    if (count == TRANSPORT_WOULD_BLOCK) {
        session->is_readable = false;
        session->call.service->effort += EFFORT_SYSTEM_CALL;
        return;
    }
    if (count == TRANSPORT_GONE)
        lines_end(&session->input);
    else
        lines_add(&session->input, (size_t)count);
    /* A timer counts from a time at which its request had certainly been sent. */
    service_read_clocks(session->call.service);
    output_recount(session);
}

static void take_input(struct session *session)
{
    struct text line;
    const enum line_status status = lines_next(&session->input, &line);
    if (status != LINE_NONE) {
        dispatch_line(session, status == LINE_READY ? line : (struct text){0});
        if (session->stage != SESSION_IN_BATCH)
            give_up_overdraft(session);
    } else if (session->input.ended) {
        begin_leaving(session);
    } else if (session->is_readable) {
        read_some(session);
    } else {
        lines_trim(&session->input);
        output_recount(session);
        if (session->buffered == 0)
            give_up_overdraft(session);
        rest(session);
    }
}

static void leave_some(struct session *session)
{
    if (unsubscribe_some(session))
        return;
    owner_close(session->call.owner);
    session->call.owner = NULL;
    session->tenant->prompt_clearing = PROMPT_CLEARING_STEPS;
    session->stage = SESSION_DRAINING;
    output_recount(session);
}

bool dispatch_step(struct session *session)
{
    if (session->call.step)
        return dispatch_continue(session);
    if (!list_is_empty(&session->waiting))
        list_remove(&session->waiting);

    switch (session->stage) {
    case SESSION_READING:
    case SESSION_IN_BATCH:
        if (session->is_broken)
            begin_leaving(session);
        else if ((session->call.service->is_stopping && session->stage == SESSION_READING) ||
                 !may_go_on(session))
            rest(session);
        else if (session->stage == SESSION_READING)
            take_input(session);
        else if (!dispatch_next_in_batch(session))
            give_up_overdraft(session);
        break;
    case SESSION_LEAVING:
        leave_some(session);
        break;
    case SESSION_DRAINING:
        if (outbox_backlog(&session->outbox) > 0)
            rest(session);
        else
            session_free(session);
        break;
    }
    return true;
}
