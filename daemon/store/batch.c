#include "daemon/store/batch.h"

#include "proto/protocol.h"

/* An expression and its zone came in one line; the last term covers names and numbers. */
#define LARGEST_RECORD (LIMIT_LINE_BYTES + LIMIT_PAYLOAD_BYTES + LIMIT_RESULT_BYTES + 8 * KIB)

struct header {
    uint32_t length; /* of the cells that follow */
    uint16_t kind;
    uint16_t relation;
};

bool batch_reserve(struct buffer *batch)
{
    return buffer_room(batch, LARGEST_RECORD) != NULL;
}

static struct cells begin_change(const struct buffer *batch)
{
    return (struct cells){.packed = batch->bytes + batch->length + sizeof(struct header)};
}

static void end_change(struct buffer *batch, const struct cells *cells, enum change_kind kind,
                       enum relation relation)
{
    const struct header header = {(uint32_t)(cells->packed - begin_change(batch).packed),
                                  (uint16_t)kind, (uint16_t)relation};
    memcpy(batch->bytes + batch->length, &header, sizeof header);
    batch->length += sizeof header + header.length;
}

static bool has_schedule(const struct timer_record *timer)
{
    static const struct terms usual = DEFAULT_TERMS;
    const struct progress *progress = &timer->progress;
    return timer->spec.zone || timer->spec.calendar ||
           !spec_terms_equal(&timer->spec.terms, &usual) || progress->seq || progress->skipped ||
           progress->lag || progress->jitter_seed;
}

static void add_timer(struct buffer *batch, struct record *record)
{
    struct timer_record *timer = &record->timer;
    struct cells cells = begin_change(batch);
    rows_timer(&cells, record);
    end_change(batch, &cells, CHANGE_PUT, RELATION_TIMERS);
    if (timer->is_plain)
        return;
    if (has_schedule(timer) || !timer->is_new) {
        struct text zone = text_of(timer->spec.zone ? zone_name(timer->spec.zone) : NULL);
        cells = begin_change(batch);
        rows_schedule(&cells, timer, &zone);
        end_change(batch, &cells, has_schedule(timer) ? CHANGE_PUT : CHANGE_DELETE,
                   RELATION_SCHEDULES);
    }
    if (timer->spec.queue.bytes) {
        cells = begin_change(batch);
        rows_job(&cells, timer);
        end_change(batch, &cells, CHANGE_PUT, RELATION_JOBS);
    }
}

void batch_add_record(struct buffer *batch, struct record *record)
{
    struct cells cells = begin_change(batch);
    switch (record->kind) {
    case RECORD_TIMER:
        add_timer(batch, record);
        break;
    case RECORD_TIMER_GONE:
        if (record->timer.is_new)
            break;
        cells_bits(&cells, &record->timer.id);
        end_change(batch, &cells, CHANGE_DELETE, RELATION_TIMERS);
        break;
    case RECORD_GROUP_PAUSED:
    case RECORD_GROUP_RESUMED:
        rows_paused_group(&cells, record);
        end_change(batch, &cells, record->kind == RECORD_GROUP_PAUSED ? CHANGE_PUT : CHANGE_DELETE,
                   RELATION_PAUSED_GROUPS);
        break;
    case RECORD_CLOCK:
    case RECORD_CLOCK_GONE:
        rows_clock(&cells, record);
        end_change(batch, &cells, record->kind == RECORD_CLOCK ? CHANGE_PUT : CHANGE_DELETE,
                   RELATION_CLOCKS);
        break;
    }
}

void batch_add_footing(struct buffer *batch, struct footing footing)
{
    struct cells cells = begin_change(batch);
    rows_anchor(&cells, &footing);
    end_change(batch, &cells, CHANGE_PUT, RELATION_ANCHOR);
}

bool batch_next(const struct buffer *batch, size_t *offset, struct change *change)
{
    if (*offset >= batch->length)
        return false;
    struct header header;
    memcpy(&header, batch->bytes + *offset, sizeof header);
    *change = (struct change){header.kind, header.relation, batch->bytes + *offset + sizeof header};
    *offset += sizeof header + header.length;
    return true;
}
