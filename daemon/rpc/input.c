#include "daemon/rpc/input.h"

#include "daemon/rpc/account.h"
#include "daemon/rpc/output.h"

/* With a part line before it, this still fits a buffer of 32 KiB. */
#define READ_BYTES (30 * KIB)

bool input_may_go_on(struct session *session)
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

void input_read_some(struct session *session)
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
