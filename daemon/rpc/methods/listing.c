#include "daemon/rpc/methods/listing.h"

#include <inttypes.h>
#include <stdio.h>

#include "daemon/rpc/session.h"
#include "daemon/rpc/tenant.h"

/* Each page being written takes memory, so a namespace writes only a few at once. */
#define LISTINGS_AT_ONCE 4

/* Room for the cursor and the closing brackets, within the limit of a page. */
#define PAGE_TAIL_BYTES 640

#define HASH_DIGITS 8

static void spell_hash(char digits[static HASH_DIGITS + 1], uint32_t hash)
{
    snprintf(digits, HASH_DIGITS + 1, "%08" PRIx32, hash);
}

/* A cursor is the last name passed, after its hash. The hash shows that it is from since the daemon
 * started. */
static bool seek(struct listing *listing, struct text cursor, struct fault *fault)
{
    if (!cursor.bytes)
        return true;
    if (cursor.length > HASH_DIGITS && cursor.length <= HASH_DIGITS + LIMIT_NAME_BYTES) {
        const struct text name = {cursor.bytes + HASH_DIGITS, cursor.length - HASH_DIGITS};
        char digits[HASH_DIGITS + 1];
        listing->cursor.hash = table_key(listing->table, name).hash;
        listing->cursor.length = (uint8_t)name.length;
        memcpy(listing->cursor.key, name.bytes, name.length);
        spell_hash(digits, listing->cursor.hash);
        if (memcmp(digits, cursor.bytes, HASH_DIGITS) == 0)
            return true;
    }
    return REFUSE_PARAM(fault, "cursor",
                        "this cursor is not from this run of the daemon; list from the start");
}

static void encode_cursor(struct buffer *out, const struct table_cursor *cursor)
{
    char text[HASH_DIGITS + 1 + LIMIT_NAME_BYTES];
    spell_hash(text, cursor->hash);
    memcpy(text + HASH_DIGITS, cursor->key, cursor->length);
    emit_string(out, (struct text){text, HASH_DIGITS + (size_t)cursor->length});
}

static enum call_status step_in_turn(struct call *call)
{
    struct listing *listing = &call->task.listing;
    struct tenant *tenant = call->space->context;
    if (!listing->has_turn && tenant->listings == LISTINGS_AT_ONCE)
        return CALL_IS_BLOCKED;
    tenant->listings += !listing->has_turn;
    listing->has_turn = true;

    enum call_status status = listing->work(call);
    /* A page has at least one item, which can itself be too large. */
    if (status != CALL_REFUSED && listing->count == 1 && !call_check_room(call, NULL))
        status = CALL_REFUSED;
    if (status != CALL_CONTINUES) {
        tenant->listings--;
        soonest_free(&listing->soonest);
    }
    return status;
}

enum call_status listing_begin(struct call *call, struct text opening)
{
    buffer_add(&call->out, opening);
    call->task.listing.start = call->out.length;
    return call_continue(call, step_in_turn);
}

enum call_status listing_begin_at(struct call *call, struct text cursor, struct text opening)
{
    return seek(&call->task.listing, cursor, &call->fault) ? listing_begin(call, opening)
                                                           : CALL_REFUSED;
}

bool listing_append(struct call *call, const void *object)
{
    struct listing *listing = &call->task.listing;
    const size_t before = call->out.length;
    if (listing->count == listing->limit)
        return false;
    if (before > listing->start)
        EMIT(&call->out, ",");
    listing->encode(&call->out, object);
    if (listing->count > 0 && call->out.length > LIMIT_PAGE_BYTES - PAGE_TAIL_BYTES) {
        call->out.length = before;
        return false;
    }
    listing->count++;
    return true;
}

bool listing_add(struct call *call, const void *object)
{
    return (call->task.listing.count == 0 || call_has_room(call)) && listing_append(call, object);
}

enum call_status listing_end(struct call *call, const struct table_cursor *next)
{
    EMIT(&call->out, "]");
    if (next)
        FIELD(&call->out, "cursor", encode_cursor, next);
    else if (!call->task.listing.hides_last_cursor)
        FIELD(&call->out, "cursor", buffer_add, TEXT("null"));
    EMIT(&call->out, "}");
    return CALL_ANSWERED;
}

enum call_status listing_step(struct call *call)
{
    struct listing *listing = &call->task.listing;
    const struct table_cursor before = listing->cursor;
    const void *object = table_next(listing->table, &listing->cursor);
    if (!object)
        return listing_end(call, NULL);
    const bool is_wanted = !listing->is_wanted || listing->is_wanted(&listing->filter, object);
    return !is_wanted || listing_add(call, object) ? CALL_CONTINUES : listing_end(call, &before);
}
