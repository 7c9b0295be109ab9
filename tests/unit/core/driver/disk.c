#include "tests/unit/core/driver/disk.h"

#include <stdlib.h>

#include "daemon/core/requests/restore.h"
#include "tests/support/harness.h"

struct row {
    struct row *next;
    struct record record;
    struct calendar calendar;
    size_t used;
    char texts[2048];
};

static void keep(struct row *row, struct text *text)
{
    if (!text->bytes)
        return;
    if (text->length > sizeof row->texts - row->used)
        test_fail("a record's texts are too long for the test's disk");
    text->bytes = memcpy(row->texts + row->used, text->bytes, text->length);
    row->used += text->length;
}

static void keep_timer(struct row *row, struct timer_record *timer)
{
    keep(row, &timer->spec.name);
    keep(row, &timer->spec.clock);
    keep(row, &timer->spec.payload);
    keep(row, &timer->spec.expression);
    keep(row, &timer->spec.queue);
    keep(row, &timer->spec.failure_queue);
    if (timer->spec.queue.bytes)
        keep(row, &timer->job.last_run.result);
    if (timer->spec.calendar) {
        row->calendar = *timer->spec.calendar;
        timer->spec.calendar = &row->calendar;
    }
}

/* Rows are kept newest first. */
static void insert(struct disk *disk, const struct record *record)
{
    struct row *row = malloc(sizeof *row);
    if (!row)
        test_fail("out of memory");
    *row = (struct row){.next = disk->rows, .record = *record};
    if (record->kind == RECORD_TIMER) {
        keep_timer(row, &row->record.timer);
    } else if (record->kind == RECORD_RUN) {
        keep(row, &row->record.run.name);
        keep(row, &row->record.run.run.result);
    } else {
        keep(row, record->kind == RECORD_CLOCK ? &row->record.clock.spec.name : &row->record.group);
    }
    disk->rows = row;
    disk->count++;
}

/* The number below which a record takes its timer's runs away. */
static uint64_t runs_gone_below(const struct record *record)
{
    const struct timer_record *timer = &record->timer;
    if (record->kind == RECORD_TIMER_GONE || (timer->spec_changed && !timer->spec.queue.bytes))
        return UINT64_MAX;
    return timer->runs_gone_below;
}

/* A store writes only what a record says has changed, so the rest must be as it was. */
static void check_unchanged(const struct timer_record *stored, const struct timer_record *timer)
{
    if (!timer->spec_changed &&
        (spec_differences(&stored->spec, &timer->spec) & ~PARAM_BIT(PAUSED)) != 0)
        test_fail("a record hides a change of its params");
    const struct run *one = &stored->job.last_run;
    const struct run *other = &timer->job.last_run;
    if (!timer->spec_changed && !timer->last_run_changed && timer->spec.queue.bytes &&
        (one->outcome != other->outcome || one->ended != other->ended || one->seq != other->seq ||
         one->attempt != other->attempt))
        test_fail("a record hides a change of its last run");
}

static bool is_superseded(const struct record *row, const struct record *by)
{
    switch (by->kind) {
    case RECORD_TIMER:
    case RECORD_TIMER_GONE:
        if (row->kind == RECORD_RUN)
            return row->run.timer_id == by->timer.id && row->run.number < runs_gone_below(by);
        return row->kind == RECORD_TIMER && row->timer.id == by->timer.id;
    case RECORD_RUN:
        return false;
    case RECORD_CLOCK:
    case RECORD_CLOCK_GONE:
        return row->kind == RECORD_CLOCK && text_equal(row->clock.spec.name, by->clock.spec.name);
    default:
        return row->kind == RECORD_GROUP_PAUSED && text_equal(row->group, by->group);
    }
}

/* True if the record's own row was among those that went. */
static bool erase(struct disk *disk, const struct record *record)
{
    bool had_row = false;
    for (struct row **link = &disk->rows, *row; (row = *link);) {
        if (!is_superseded(&row->record, record)) {
            link = &row->next;
            continue;
        }
        if (row->record.kind == RECORD_TIMER && record->kind == RECORD_TIMER)
            check_unchanged(&row->record.timer, &record->timer);
        had_row |= row->record.kind != RECORD_RUN;
        *link = row->next;
        free(row);
        disk->count--;
    }
    return had_row;
}

void disk_commit(struct disk *disk, struct core *core)
{
    for (struct record record; record_take(&core->unsaved, &record);) {
        const enum record_kind kind = record.kind;
        const bool had_row = erase(disk, &record);
        if ((kind == RECORD_TIMER || kind == RECORD_TIMER_GONE) && record.timer.is_new == had_row)
            test_fail("a record is wrong about whether its timer has a row");
        if (kind == RECORD_TIMER || kind == RECORD_RUN || kind == RECORD_CLOCK ||
            kind == RECORD_GROUP_PAUSED)
            insert(disk, &record);
    }
    core->unsaved.saved_ticket = unsaved_seal(&core->unsaved);
    disk->anchor = timeline_anchor(&core->time);
    disk->has_anchor = true;
}

static void load(const struct row *row, struct core *core)
{
    struct fault fault;
    if (!restore_record(core, &row->record, &fault))
        test_fail("the core refuses its own record: %s", fault.message);
}

static void load_runs(const struct disk *disk, struct core *core)
{
    const struct row **runs = calloc(disk->count + 1, sizeof(struct row *));
    size_t count = 0;
    if (!runs)
        test_fail("out of memory");
    for (const struct row *row = disk->rows; row; row = row->next)
        if (row->record.kind == RECORD_RUN)
            runs[count++] = row;
    while (count > 0)
        load(runs[--count], core);
    free(runs);
}

void disk_load(const struct disk *disk, struct core *core)
{
    for (int timers = 0; timers <= 1; timers++)
        for (const struct row *row = disk->rows; row; row = row->next)
            if (row->record.kind != RECORD_RUN && (row->record.kind == RECORD_TIMER) == timers)
                load(row, core);
    load_runs(disk, core);
    restore_end(core);
}

void disk_free(struct disk *disk)
{
    for (struct row *row = disk->rows, *next; row; row = next) {
        next = row->next;
        free(row);
    }
    *disk = (struct disk){0};
}
