#include "client/cli/transfer/records.h"

#include <stdlib.h>

#include "client/cli/schedule/param_set.h"
#include "client/cli/transfer/own_clocks.h"
#include "proto/emit.h"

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
    const json_t *clocks;
    json_t *clocks_added; /* to the newest */
};

bool records_is_one(struct text entry)
{
    return scan_find(entry, "record").bytes != NULL;
}

void records_place(uint64_t line, struct text record, json_t *clocks, struct record_place *place)
{
    const struct text kind = scan_find(record, "record");
    if (value_is(kind, "clock"))
        own_clocks_note(clocks, line, record);
    if (value_is(kind, "timer"))
        *place =
            (struct record_place){2, field_integer(record, "depth"), field_integer(record, "id")};
    else if (!value_is(kind, "run") || place->part == 0)
        *place = (struct record_place){.part = 1};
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
    if (records->pass->is_check && reply->status == TIMERD_EXISTS) {
        /* The daemon says so only once all else has passed. */
        records->pass->has_met_live_clock = true;
    } else if (reply->status != TIMERD_OK) {
        const struct text data = scan_find(text_of(reply->json), "data");
        const uint64_t index = (uint64_t)field_integer(data, "index");
        /* The line says more to the user than the place in this request, which leads the message.
         */
        const char *cause = field_exists(data, "index") ? strstr(reply->message, ": ") : NULL;
        problems_note(&records->pass->problems, batch->lines[index < batch->count ? index : 0],
                      status_for(reply->status), cause ? cause + 2 : reply->message);
    }
    free(batch->lines);
    *batch = (struct batch){0};
}

static void send_batch(struct records *records)
{
    if (newest(records)->count == 0)
        return;
    AUTO(buffer) params = {0};
    put_flag(&params, "dry_run", records->pass->is_check);
    put_key(&params, "records");
    buffer_printf(&params, "[%s]", string_of(&records->array));
    records->array.length = records->values = 0;
    json_object_clear(records->clocks_added);
    pipeline_send(&records->pipeline, "namespace.import", object_text(&params),
                  records->sent_count++);
}

/* Each value is the first of its object or array, or follows a comma. */
static size_t most_values(struct text record)
{
    size_t count = 1;
    for (size_t i = 0; i < record.length; i++)
        count += record.bytes[i] == ',' || record.bytes[i] == '{' || record.bytes[i] == '[';
    return count;
}

static void append(struct records *records, uint64_t line, struct text record)
{
    struct batch *batch = newest(records);
    batch->lines = grown(batch->lines, batch->count, sizeof line);
    if (batch->count > 0)
        buffer_add_byte(&records->array, ',');
    batch->lines[batch->count++] = line;
    const struct text zone = scan_find(scan_find(record, "terms"), "zone");
    if (records->pass->zone && value_is(zone, "local")) {
        const size_t before = (size_t)(zone.bytes - record.bytes);
        buffer_add(&records->array, (struct text){record.bytes, before});
        emit_string(&records->array, text_of(records->pass->zone));
        buffer_add(&records->array,
                   (struct text){zone.bytes + zone.length, record.length - before - zone.length});
    } else {
        buffer_add(&records->array, record);
    }
    records->values += most_values(record);
}

struct records *records_begin(struct pass *pass, const json_t *clocks)
{
    struct records *records = allocated(calloc(1, sizeof *records));
    records->pass = pass;
    records->clocks = clocks;
    records->clocks_added = allocated(json_object());
    records->pipeline.link = pass->link;
    records->pipeline.take = take_reply;
    records->pipeline.context = records;
    return records;
}

/* A check creates no clock, so there each request brings those that its timers are on. */
static void append_clock_of(struct records *records, struct text timer)
{
    const struct phrase name = field_phrase(timer, "clock");
    const json_t *clock = json_object_get(records->clocks, name.text);
    if (!clock || json_object_get(records->clocks_added, name.text))
        return;
    json_object_set_nocheck(records->clocks_added, name.text, json_null());
    append(records, (uint64_t)json_integer_value(json_object_get(clock, "line")),
           text_of(json_string_value(json_object_get(clock, "record"))));
}

/* Each clock starts a request, so that one which is in use hides no fault of another. */
void records_add(struct records *records, uint64_t line, struct text record)
{
    const struct text kind = scan_find(record, "record");
    if (value_is(kind, "clock") || newest(records)->count >= MOST_RECORDS ||
        records->values + most_values(record) > MOST_VALUES ||
        records->array.length + record.length > MOST_BYTES)
        send_batch(records);
    if (records->pass->is_check && json_object_size(records->clocks) > 0)
        append_clock_of(records, record);
    append(records, line, record);
    newest(records)->timers += value_is(kind, "timer");
}

void records_end(struct records *records)
{
    send_batch(records);
    pipeline_drain(&records->pipeline);
    for (size_t i = 0; i < COUNT_OF(records->sent); i++)
        free(records->sent[i].lines);
    buffer_free(&records->array);
    json_decref(records->clocks_added);
    free(records);
}
