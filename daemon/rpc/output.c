/* A reply or a job is never dropped: if it cannot be queued, the connection is closed. Any other
 * notification is dropped when the account has no room, and events.dropped marks the gap.
 *
 * A session with output waits in one of three places: its tenant's `unflushed`, for its turn to
 * write; the service's `holding`, for a commit; or nowhere, until the socket is writable. */
#include "daemon/rpc/output.h"

#include "daemon/core/state/owner.h"
#include "daemon/rpc/account.h"
#include "daemon/rpc/tenant.h"

#define WRITE_VECTORS 16

/* Small enough that a job of any size fits after it, within a connection's limit. */
#define CONGESTED_BYTES (16 * MIB)

void output_schedule(struct session *session)
{
    session->is_stalled = false;
    if (list_is_empty(&session->runnable))
        list_append(&session->tenant->runnable, &session->runnable);
    tenant_wake(session->tenant);
}

void output_wake_waiting(struct account *account)
{
    if (!list_is_empty(&account->waiting))
        output_schedule(CONTAINER_OF(list_take_first(&account->waiting), struct session, waiting));
}

void output_recount(struct session *session)
{
    struct account *account = session->account;
    const size_t backlog = outbox_backlog(&session->outbox);
    const size_t buffered = backlog + session->outbox.batch.length + session->call.counted +
                            session->line.length + lines_pending(&session->input);
    if (buffered < session->buffered)
        output_wake_waiting(account);
    account_recount(account, session->buffered, buffered);
    session->buffered = buffered;

    struct owner *owner = session->call.owner;
    const bool is_congested =
        session->is_deaf || backlog >= CONGESTED_BYTES || !account_has_room(account, backlog, 0);
    if (owner && owner->is_congested != is_congested) {
        owner_set_congested(owner, is_congested);
        tenant_wake(session->tenant);
    }
}

void output_want_flush(struct session *session)
{
    if (session->is_write_blocked || !list_is_empty(&session->unflushed) ||
        !list_is_empty(&session->holding))
        return;
    list_append(&session->tenant->unflushed, &session->unflushed);
    tenant_wake(session->tenant);
}

void output_go_deaf(struct session *session)
{
    session->is_deaf = true;
    session->dropped = 0;
    outbox_clear(&session->outbox);
    list_remove(&session->holding);
    output_schedule(session);
}

/* Going on after a lost reply would leave the client waiting for it for ever. */
static void note_queued(struct session *session, bool queued)
{
    if (!queued) {
        session->is_broken = true;
        output_go_deaf(session);
    }
    output_recount(session);
    output_want_flush(session);
}

static bool mark_gap(struct session *session)
{
    if (session->dropped == 0)
        return true;
    struct buffer line = {0};
    encode_dropped(&line, session->dropped);
    const bool added =
        !line.failed && outbox_add_notification(&session->outbox, buffer_text(&line), 0);
    buffer_free(&line);
    if (added)
        session->dropped = 0;
    return added;
}

static bool has_room_for(const struct session *session, size_t length)
{
    /* After a gap it takes more room to start again, or every line would make a new one. */
    const size_t backlog = outbox_backlog(&session->outbox);
    const size_t margin = session->dropped > 0 ? backlog / 8 : 0;
    return account_has_room(session->account, backlog, length + margin);
}

static bool add_notification(struct session *session, struct text line, uint64_t ticket)
{
    service_want_ticket(session->call.service, ticket);
    return outbox_add_notification(&session->outbox, line, ticket);
}

/* `line` is absent if it could not be made. */
static void add_or_drop(struct session *session, struct text line, uint64_t ticket)
{
    /* A reader that keeps up must not lose lines only because its turn to write has not come. */
    bool has_room = has_room_for(session, line.length);
    if (!has_room && !session->is_write_blocked) {
        output_flush(session);
        has_room = has_room_for(session, line.length);
    }
    if (session->is_deaf)
        return;
    if (!line.bytes || !has_room || !mark_gap(session) ||
        !add_notification(session, line, ticket)) {
        session->dropped++;
        session->tenant->dropped++;
    } else {
        session->tenant->service->effort += line.length / BYTES_PER_EFFORT;
    }
    note_queued(session, true);
}

/* False if the line can be queued now. The replay bounds what is postponed, so none is dropped. */
static bool postpone(struct session *session, struct text line, uint64_t ticket)
{
    if (session->tenant->replay.session != session || session->is_deaf)
        return false;
    service_want_ticket(session->call.service, ticket);
    note_queued(session, line.bytes && outbox_postpone(&session->outbox, line, ticket));
    return true;
}

void output_notify(struct session *session, struct text line, uint64_t ticket)
{
    if (!postpone(session, line, ticket))
        add_or_drop(session, line, ticket);
}

void output_to_worker(struct session *session, struct text line, uint64_t ticket)
{
    if (session->is_deaf || postpone(session, line, ticket))
        return;
    session->tenant->service->effort += line.length / BYTES_PER_EFFORT;
    note_queued(session,
                line.bytes && mark_gap(session) && add_notification(session, line, ticket));
}

void output_replay(struct session *session, struct text line)
{
    /* In a fleet, the firing may still wait for the commit that the reply does. */
    add_or_drop(session, line, session->reply.ticket);
}

void output_end_replay(struct session *session)
{
    if (session->outbox.postponed.length == 0)
        return;
    const bool is_marked = mark_gap(session);
    outbox_add_postponed(&session->outbox);
    note_queued(session, is_marked);
}

void output_reply(struct session *session)
{
    struct outbox *outbox = &session->outbox;
    if (session->is_deaf)
        return;
    if (!session->reply.text.bytes)
        note_queued(session, false);
    else if (session->stage == SESSION_IN_BATCH)
        note_queued(session, outbox_add_to_batch(outbox, &session->reply));
    else
        note_queued(session, mark_gap(session) && outbox_add_reply(outbox, &session->reply));
}

void output_end_batch(struct session *session)
{
    note_queued(session, mark_gap(session) && outbox_end_batch(&session->outbox));
}

static void write_some(struct session *session)
{
    struct iovec vectors[WRITE_VECTORS];
    const int count = spool_gather(&session->outbox.ready, vectors, WRITE_VECTORS);
    if (count == 0)
        return;
    const ssize_t written = session->transport->write(session->context, vectors, count);
    if (written == TRANSPORT_GONE) {
        output_go_deaf(session);
    } else if (written == TRANSPORT_WOULD_BLOCK) {
        session->is_write_blocked = true;
    } else {
        outbox_written(&session->outbox, (size_t)written);
        session->tenant->service->effort += (size_t)written / BYTES_PER_EFFORT;
        if (session->is_stalled || session->stage == SESSION_DRAINING)
            output_schedule(session);
    }
}

void output_flush(struct session *session)
{
    struct service *service = session->tenant->service;
    struct outbox *outbox = &session->outbox;
    const uint64_t saved_ticket = service->options.core->unsaved.saved_ticket;
    const char *failure = service->options.holds_events ? NULL : service_store_failure(service);
    session->unflushed_jobs = 0;
    list_remove(&session->unflushed);
    list_remove(&session->holding);
    if (!outbox_release(outbox, saved_ticket, failure)) {
        note_queued(session, false);
        return;
    }
    write_some(session);
    output_recount(session);
    if (session->dropped > 0 && has_room_for(session, 0))
        note_queued(session, mark_gap(session));

    if (outbox_backlog(outbox) == 0)
        return;
    if (outbox->ready.length == 0 && !failure && outbox_first_ticket(outbox) > saved_ticket)
        list_append(&service->holding, &session->holding);
    else
        output_want_flush(session);
}

void output_writable(struct session *session)
{
    session->is_write_blocked = false;
    output_want_flush(session);
}
