#include "client/cli/transfer/records.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>

#include "client/cli/schedule/members.h"
#include "client/common/describe.h"

/* Each leaves room in a request for one more record. */
enum {
    MOST_RECORDS = 1000,
    MOST_VALUES = LIMIT_LINE_VALUES / 2,
    MOST_BYTES = LIMIT_LINE_BYTES / 2,
};

struct batch {
    uint64_t *lines;
    size_t count;
    int64_t timers;
};

struct records {
    struct pass *pass;
    struct pipeline pipeline;
    struct batch sent[PIPELINE_WINDOW + 1]; /* a ring, whose newest is being filled */
    uint64_t sent_count;
    struct buffer array; /* the newest's records, without brackets */
    size_t values;
    struct buffer clock; /* the record of the own clock whose timers are coming, or empty */
    uint64_t clock_line;
};

bool records_is_one(struct text entry)
{
    return scan_find(entry, "record").bytes != NULL;
}

static struct phrase own_clock_of(struct text record)
{
    const struct phrase name =
        field_phrase(record, field_is(record, "record", "clock") ? "name" : "clock");
    return clock_is_kernel(name.text) ? (struct phrase){""} : name;
}

void records_make_key(struct text record, struct buffer *key)
{
    const struct text kind = scan_find(record, "record");
    if (members_value_is(kind, "run") && key->length > 0)
        return;
    key->length = 0;
    buffer_printf(key, "%c%s%c%016" PRIx64, members_value_is(kind, "group") ? 'a' : 'b',
                  own_clock_of(record).text, '\1', (uint64_t)field_integer(record, "id"));
}

static struct batch *newest(struct records *records)
{
    return &records->sent[records->sent_count % COUNT_OF(records->sent)];
}

static void take_reply(void *context, uint64_t tag, const struct timerd_event *reply)
{
    struct records *records = context;
    struct batch *batch = &records->sent[tag % COUNT_OF(records->sent)];
    records->pass->imported += pass_is_accepted(reply) ? batch->timers : 0;
    if (reply->status != TIMERD_OK) {
        const char *message = reply->message;
        char *end = NULL;
        const bool is_placed = strncmp(message, "records[", strlen("records[")) == 0;
        const size_t index = is_placed ? strtoul(message + strlen("records["), &end, 10) : 0;
        problems_note(&records->pass->problems, batch->lines[index < batch->count ? index : 0],
                      status_for(reply->status), end ? end + strspn(end, "]:. ") : message);
    }
    free(batch->lines);
    *batch = (struct batch){0};
}

static void send_batch(struct records *records)
{
    if (newest(records)->count == 0)
        return;
    struct buffer params = {0};
    put_json(&params, "dry_run", records->pass->is_check ? TEXT("true") : (struct text){0});
    put_key(&params, "records");
    buffer_printf(&params, "[%s]", string_of(&records->array));
    records->array.length = records->values = 0;
    pipeline_send(&records->pipeline, "namespace.import", object_text(&params),
                  records->sent_count++);
    buffer_free(&params);
}

static void append(struct records *records, uint64_t line, struct text record)
{
    struct batch *batch = newest(records);
    if (batch->count % 64 == 0)
        batch->lines = allocated(reallocarray(batch->lines, batch->count + 64, sizeof line));
    if (batch->count > 0)
        buffer_add_byte(&records->array, ',');
    batch->lines[batch->count++] = line;
    buffer_add(&records->array, record);
    /* A record has no arrays, so each of its values follows a colon. */
    for (size_t i = 0; i < record.length; i++)
        records->values += record.bytes[i] == ':';
}

/* The record with a zone's name for "local", which the caller frees; NULL if it needs none. */
static char *with_zone(struct text record, const char *zone)
{
    if (!zone || !field_is(scan_find(record, "terms"), "zone", "local"))
        return NULL;
    json_t *parsed = json_loadb(record.bytes, record.length, 0, NULL);
    json_object_set_new(json_object_get(parsed, "terms"), "zone", json_string(zone));
    char *text = json_dumps(parsed, JSON_COMPACT);
    json_decref(parsed);
    return text;
}

struct records *records_begin(struct pass *pass)
{
    struct records *records = allocated(calloc(1, sizeof *records));
    records->pass = pass;
    records->pipeline.link = pass->link;
    records->pipeline.take = take_reply;
    records->pipeline.context = records;
    return records;
}

/* A clock shares a request with its first timers, since it is replaced only along with all that use
 * it. A check creates no clock, so there each later request needs it again. */
void records_add(struct records *records, uint64_t line, struct text record)
{
    const struct text kind = scan_find(record, "record");
    const struct batch *batch = newest(records);
    const bool is_clock = members_value_is(kind, "clock");
    if (is_clock || batch->count >= MOST_RECORDS || records->values >= MOST_VALUES ||
        records->array.length + record.length > MOST_BYTES) {
        send_batch(records);
        if (records->pass->is_check && records->clock.length > 0 && !is_clock)
            append(records, records->clock_line, buffer_text(&records->clock));
    }
    if (is_clock) {
        records->clock.length = 0;
        buffer_add(&records->clock, record);
        records->clock_line = line;
    }
    char *zoned = with_zone(record, records->pass->zone);
    append(records, line, zoned ? text_of(zoned) : record);
    newest(records)->timers += members_value_is(kind, "timer");
    free(zoned);
}

void records_end(struct records *records)
{
    send_batch(records);
    pipeline_drain(&records->pipeline);
    for (size_t i = 0; i < COUNT_OF(records->sent); i++)
        free(records->sent[i].lines);
    buffer_free(&records->array);
    buffer_free(&records->clock);
    free(records);
}
