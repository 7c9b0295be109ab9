/* Each held message has a header with the ticket that it waits for. Messages leave `held` for
 * `ready` only from the front, so one that waits keeps all later ones behind it. */
#include "daemon/rpc/wire/outbox.h"

#include "daemon/rpc/wire/encode.h"

#define RELEASE_BYTES (256 * KIB)

struct header {
    uint64_t ticket;
    uint32_t length;
    uint32_t head_length;
};

static bool hold(struct spool *spool, const struct reply *message)
{
    const struct header header = {message->ticket, (uint32_t)message->text.length,
                                  (uint32_t)message->head_length};
    char *room = spool_extend(spool, sizeof header + header.length);
    if (!room)
        return false;
    memcpy(room, &header, sizeof header);
    memcpy(room + sizeof header, message->text.bytes, header.length);
    return true;
}

static bool add(struct outbox *outbox, const struct reply *message)
{
    if (outbox->held.length == 0 && message->ticket == 0)
        return spool_add(&outbox->ready, message->text);
    if (message->ticket > outbox->last_ticket)
        outbox->last_ticket = message->ticket;
    return hold(&outbox->held, message);
}

static void count_reply(struct outbox *outbox, size_t length)
{
    outbox->reply_bytes += length;
    outbox->behind_reply = 0;
}

bool outbox_add_notification(struct outbox *outbox, struct text line, uint64_t ticket)
{
    if (!add(outbox, &(struct reply){.text = line, .ticket = ticket}))
        return false;
    outbox->behind_reply += line.length;
    return true;
}

bool outbox_add_reply(struct outbox *outbox, const struct reply *reply)
{
    count_reply(outbox, reply->text.length);
    return add(outbox, reply);
}

bool outbox_add_to_batch(struct outbox *outbox, const struct reply *reply)
{
    if (reply->ticket > outbox->batch_ticket)
        outbox->batch_ticket = reply->ticket;
    if (outbox->batch.length > 0 && !hold(&outbox->batch, &(struct reply){.text = TEXT(",")}))
        return false;
    return hold(&outbox->batch, reply);
}

bool outbox_end_batch(struct outbox *outbox)
{
    if (outbox->batch.length == 0)
        return true;
    /* The bracket waits for the whole batch, so that no half line is sent. */
    const struct reply opening = {.text = TEXT("["), .ticket = outbox->batch_ticket};
    if (opening.ticket > outbox->last_ticket)
        outbox->last_ticket = opening.ticket;
    outbox->batch_ticket = 0;
    if (!hold(&outbox->batch, &(struct reply){.text = TEXT("]\n")}) ||
        !hold(&outbox->held, &opening))
        return false;
    count_reply(outbox, outbox->batch.length);
    spool_splice(&outbox->held, &outbox->batch);
    return true;
}

bool outbox_postpone(struct outbox *outbox, struct text line, uint64_t ticket)
{
    if (ticket > outbox->last_ticket)
        outbox->last_ticket = ticket;
    return hold(&outbox->postponed, &(struct reply){.text = line, .ticket = ticket});
}

void outbox_add_postponed(struct outbox *outbox)
{
    outbox->behind_reply += outbox->postponed.length;
    spool_splice(&outbox->held, &outbox->postponed);
}

static struct header first_header(const struct outbox *outbox)
{
    struct header header;
    memcpy(&header, spool_front(&outbox->held), sizeof header);
    return header;
}

uint64_t outbox_first_ticket(const struct outbox *outbox)
{
    return first_header(outbox).ticket;
}

static bool add_not_saved(struct outbox *outbox, struct text reply, size_t head_length,
                          const char *failure)
{
    struct fault fault;
    fault_set(&fault, FAULT_NOT_SAVED, NULL,
              "this took effect but is not on disk yet (%s); saving is being retried", failure);
    struct buffer line = {0};
    buffer_add(&line, (struct text){reply.bytes, head_length});
    encode_error(&line, &fault);
    if (reply.bytes[reply.length - 1] == '\n')
        buffer_add_byte(&line, '\n');
    const bool added = !line.failed && spool_add(&outbox->ready, buffer_text(&line));
    buffer_free(&line);
    return added;
}

bool outbox_release(struct outbox *outbox, uint64_t saved_ticket, const char *failure)
{
    while (outbox->held.length > 0 && outbox->ready.length < RELEASE_BYTES) {
        const struct header header = first_header(outbox);
        const struct text text = {spool_front(&outbox->held) + sizeof header, header.length};
        const bool is_saved = header.ticket <= saved_ticket;
        if (!is_saved && !failure)
            break;
        if (is_saved || header.head_length == 0
                ? !spool_add(&outbox->ready, text)
                : !add_not_saved(outbox, text, header.head_length, failure))
            return false;
        spool_consume(&outbox->held, sizeof header + header.length);
    }
    return true;
}

void outbox_written(struct outbox *outbox, size_t length)
{
    spool_consume(&outbox->ready, length);
    /* Replies are not told from notifications once queued, but none lies after the last one. */
    const size_t backlog = outbox_backlog(outbox);
    const size_t most = backlog > outbox->behind_reply ? backlog - outbox->behind_reply : 0;
    if (outbox->reply_bytes > most)
        outbox->reply_bytes = most;
}

void outbox_clear(struct outbox *outbox)
{
    spool_clear(&outbox->ready);
    spool_clear(&outbox->held);
    spool_clear(&outbox->batch);
    spool_clear(&outbox->postponed);
    *outbox = (struct outbox){0};
}
