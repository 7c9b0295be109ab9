/* Reads the daemon's lines in place, so that every number keeps its digits. */
#include "client/lib/incoming.h"

#include "client/lib/internal.h"
#include "proto/instant.h"
#include "proto/protocol.h"
#include "proto/scan.h"

enum member_type {
    MEMBER_STRING,
    MEMBER_INTEGER,
    MEMBER_SECONDS,
    MEMBER_BOOLEAN,
};

#define MEMBER(key, type, member)                                                                  \
    {                                                                                              \
        "\"" key "\"", type, offsetof(struct timerd_event, member)                                 \
    }

static const struct member {
    const char *key;
    enum member_type type;
    size_t offset;
} members[] = {
    MEMBER("name", MEMBER_STRING, name),       MEMBER("id", MEMBER_INTEGER, id),
    MEMBER("seq", MEMBER_INTEGER, seq),        MEMBER("count", MEMBER_INTEGER, count),
    MEMBER("due", MEMBER_SECONDS, due_ns),     MEMBER("late", MEMBER_SECONDS, late_ns),
    MEMBER("time", MEMBER_SECONDS, time_ns),   MEMBER("serial", MEMBER_INTEGER, serial),
    MEMBER("payload", MEMBER_STRING, payload), MEMBER("skipped", MEMBER_INTEGER, skipped),
    MEMBER("clock", MEMBER_STRING, clock),     MEMBER("frame", MEMBER_INTEGER, frame),
    MEMBER("change", MEMBER_STRING, change),   MEMBER("queue", MEMBER_STRING, queue),
    MEMBER("job", MEMBER_STRING, job),         MEMBER("attempt", MEMBER_INTEGER, attempt),
    MEMBER("lease", MEMBER_SECONDS, lease_ns), MEMBER("message", MEMBER_STRING, message),
    MEMBER("reason", MEMBER_STRING, reason),   MEMBER("key", MEMBER_STRING, key),
    MEMBER("last", MEMBER_BOOLEAN, last),      MEMBER("complete", MEMBER_BOOLEAN, complete),
};

static const char *const methods[] = {
    [TIMERD_EVENT_FIRED] = "timer.fired",   [TIMERD_EVENT_CHANGED] = "timer.changed",
    [TIMERD_EVENT_JOB] = "job.assigned",    [TIMERD_EVENT_DROPPED] = "events.dropped",
    [TIMERD_EVENT_REVOKED] = "job.revoked", [TIMERD_EVENT_SKIPPED] = "job.skipped",
    [TIMERD_EVENT_AWAY] = METHOD_AWAY,      [TIMERD_EVENT_RECONNECTED] = METHOD_RECONNECTED,
};

bool incoming_parse(struct text line, struct incoming *incoming)
{
    *incoming = (struct incoming){.line = line};
    struct scanner scanner = scanner_of(line);
    if (!scan_open(&scanner, '{'))
        return false;
    for (struct text key; scan_member(&scanner, &key);) {
        const struct text value = scan_value(&scanner);
        const bool is_error = text_equal(key, TEXT("\"error\""));
        if (is_error || text_equal(key, TEXT("\"result\"")) ||
            text_equal(key, TEXT("\"params\""))) {
            incoming->body = value;
            incoming->is_error = is_error;
        } else if (text_equal(key, TEXT("\"method\"")) && scan_type_of(value) == SCAN_STRING) {
            incoming->method = value;
        }
    }
    if (incoming->method.bytes && !incoming->body.bytes)
        incoming->body = TEXT("{}");
    return scan_finished(&scanner) && incoming->body.bytes;
}

/* These two use room that was reserved, so earlier strings do not move. */
static const char *keep_text(struct buffer *strings, struct text text)
{
    char *kept = strings->bytes + strings->length;
    memmove(kept, text.bytes, text.length);
    kept[text.length] = '\0';
    strings->length += text.length + 1;
    return kept;
}

static const char *keep_string(struct buffer *strings, struct text value)
{
    if (scan_type_of(value) != SCAN_STRING)
        return NULL;
    const struct text string = scan_string(value, strings->bytes + strings->length);
    return memchr(string.bytes, '\0', string.length) ? NULL : keep_text(strings, string);
}

static void read_member(struct timerd *timerd, const struct member *member, struct text value)
{
    void *place = (char *)&timerd->event + member->offset;
    struct instant seconds;
    struct fault ignored;
    if (member->type == MEMBER_STRING)
        *(const char **)place = keep_string(&timerd->event_strings, value);
    else if (member->type == MEMBER_INTEGER)
        scan_integer(value, place);
    else if (member->type == MEMBER_BOOLEAN)
        *(int32_t *)place = text_equal(value, TEXT("true"));
    else if (scan_type_of(value) == SCAN_NUMBER && instant_parse(value, &seconds, &ignored))
        *(int64_t *)place = seconds.time;
}

static void read_members(struct timerd *timerd, struct text body)
{
    struct scanner scanner = scanner_of(body);
    if (!scan_open(&scanner, '{'))
        return;
    for (struct text key; scan_member(&scanner, &key);) {
        const struct text value = scan_value(&scanner);
        if (text_equal(key, TEXT("\"payload\"")))
            timerd->event.payload_json = keep_text(&timerd->event_strings, value);
        if (text_equal(key, TEXT("\"cause\""))) {
            timerd->event.cause_name =
                keep_string(&timerd->event_strings, scan_find(value, "name"));
            scan_integer(scan_find(value, "seq"), &timerd->event.cause_seq);
        }
        for (size_t i = 0; i < COUNT_OF(members); i++) {
            if (text_equal(key, text_of(members[i].key))) {
                read_member(timerd, &members[i], value);
                break;
            }
        }
    }
}

bool incoming_to_event(struct timerd *timerd, const struct incoming *incoming)
{
    /* A payload is kept thrice: in the body, as JSON and as text. */
    struct buffer *strings = &timerd->event_strings;
    buffer_reset(strings, MIB);
    if (!buffer_room(strings, 3 * incoming->line.length))
        return false;

    struct timerd_event *event = &timerd->event;
    *event = (struct timerd_event){
        .type = incoming->request ? TIMERD_EVENT_REPLY : TIMERD_EVENT_OTHER,
        .status = incoming->is_error ? status_of_error(incoming->body) : TIMERD_OK,
        .request = incoming->request,
    };
    event->json = keep_text(strings, incoming->body);
    event->method = keep_string(strings, incoming->method);
    for (int32_t type = TIMERD_EVENT_FIRED; event->method && type < (int32_t)COUNT_OF(methods);
         type++)
        if (methods[type] && strcmp(event->method, methods[type]) == 0)
            event->type = type;
    read_members(timerd, incoming->body);
    return true;
}
