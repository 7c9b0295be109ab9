#include "daemon/store/batch.h"

struct header {
    uint32_t length; /* of the cells that follow */
    uint16_t kind;
    uint8_t relation;
    bool is_separable;
};

bool batch_reserve(struct buffer *batch)
{
    return buffer_room(batch, ROWS_LARGEST) != NULL;
}

static char *next_cells(const struct buffer *batch)
{
    return batch->bytes + batch->length + sizeof(struct header);
}

/* Takes in the cells that were packed from next_cells up to `end`. */
static void add_change(struct buffer *batch, struct change change, const char *end)
{
    const struct header header = {(uint32_t)(end - next_cells(batch)), (uint16_t)change.kind,
                                  (uint8_t)change.relation, change.is_separable};
    memcpy(batch->bytes + batch->length, &header, sizeof header);
    batch->length += sizeof header + header.length;
}

/* For deleting, the cells after the key do no harm. */
static void add_row(struct buffer *batch, enum change_kind kind, enum relation relation,
                    const void *source)
{
    add_change(batch, (struct change){kind, .relation = relation},
               relation_pack(next_cells(batch), relation, source));
}

static void delete_row(struct buffer *batch, enum relation relation, uint64_t id, bool is_separable)
{
    add_change(batch, (struct change){CHANGE_DELETE, relation, .is_separable = is_separable},
               cells_pack_integer(next_cells(batch), (int64_t)id));
}

static void trim_runs(struct buffer *batch, uint64_t id, uint64_t below)
{
    char *number = cells_pack_integer(next_cells(batch), (int64_t)id);
    add_change(batch, (struct change){CHANGE_TRIM, .relation = RELATION_RUNS},
               cells_pack_integer(number, (int64_t)below));
}

/* For one of the relations in which a timer may have no row. */
static void update_row(struct buffer *batch, enum relation relation, const struct record *record)
{
    if (relation_is_needed(relation, &record->timer))
        add_row(batch, CHANGE_PUT, relation, record);
    else if (!record->timer.is_new)
        delete_row(batch, relation, record->timer.id, false);
}

static void add_whole_timer(struct buffer *batch, const struct record *record)
{
    const struct timer_record *timer = &record->timer;
    add_row(batch, CHANGE_PUT, RELATION_TIMERS, record);
    for (enum relation relation = RELATION_TERMS; relation < RELATION_RUNS; relation++)
        update_row(batch, relation, record);
    if (!timer->is_new && !timer->spec.queue.bytes)
        trim_runs(batch, timer->id, INT64_MAX);
}

static void add_progress(struct buffer *batch, const struct record *record)
{
    const struct timer_record *timer = &record->timer;
    if (!timer->was_only_assigned)
        add_row(batch, CHANGE_PUT, RELATION_PROGRESS, record);
    if (relation_is_needed(RELATION_JOBS, timer))
        add_row(batch, CHANGE_PUT, RELATION_JOBS, record);
    if (timer->last_run_changed)
        update_row(batch, RELATION_LAST_RUNS, record);
    if (timer->skips_changed)
        update_row(batch, RELATION_SKIPS, record);
    if (timer->backlog_changed)
        update_row(batch, RELATION_BACKLOGS, record);
}

void batch_add_record(struct buffer *batch, const struct record *record)
{
    switch (record->kind) {
    case RECORD_TIMER:
        (record->timer.spec_changed ? add_whole_timer : add_progress)(batch, record);
        if (record->timer.runs_gone_below > 0)
            trim_runs(batch, record->timer.id, record->timer.runs_gone_below);
        break;
    case RECORD_TIMER_GONE:
        if (!record->timer.is_new)
            delete_row(batch, RELATION_TIMERS, record->timer.id, !record->timer.has_heir);
        break;
    case RECORD_RUN:
        add_row(batch, CHANGE_PUT, RELATION_RUNS, record);
        break;
    case RECORD_GROUP_PAUSED:
    case RECORD_GROUP_RESUMED:
        add_row(batch, record->kind == RECORD_GROUP_PAUSED ? CHANGE_PUT : CHANGE_DELETE,
                RELATION_PAUSED_GROUPS, record);
        break;
    case RECORD_QUEUE:
    case RECORD_QUEUE_GONE:
        add_row(batch, record->kind == RECORD_QUEUE ? CHANGE_PUT : CHANGE_DELETE, RELATION_QUEUES,
                record);
        break;
    case RECORD_ACCOUNT:
        add_row(batch,
                record->account.name.bytes || record->account.is_held ? CHANGE_PUT : CHANGE_DELETE,
                RELATION_ACCOUNTS, record);
        break;
    case RECORD_CLOCK:
    case RECORD_CLOCK_GONE:
        add_row(batch, record->kind == RECORD_CLOCK ? CHANGE_PUT : CHANGE_DELETE, RELATION_CLOCKS,
                record);
        break;
    default:
        break;
    }
}

void batch_add_footing(struct buffer *batch, const struct footing *footing)
{
    add_row(batch, CHANGE_PUT, RELATION_ANCHOR, footing);
}

bool batch_next(const struct buffer *batch, size_t *offset, struct change *change)
{
    if (*offset >= batch->length)
        return false;
    struct header header;
    memcpy(&header, batch->bytes + *offset, sizeof header);
    *change = (struct change){header.kind, header.relation, batch->bytes + *offset + sizeof header,
                              header.is_separable};
    *offset += sizeof header + header.length;
    return true;
}
