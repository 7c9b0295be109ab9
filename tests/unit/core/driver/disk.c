#include "tests/unit/core/driver/disk.h"

#include <stdlib.h>

#include "daemon/core/restore.h"
#include "tests/support/harness.h"

struct row {
    struct row *next;
    struct record record;
    struct calendar calendar;
    size_t used;
    char texts[1024];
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
    if (timer->spec.queue.bytes)
        keep(row, &timer->job.last_run.result);
    if (timer->spec.calendar) {
        row->calendar = *timer->spec.calendar;
        timer->spec.calendar = &row->calendar;
    }
}

static void insert(struct disk *disk, const struct record *record)
{
    struct row *row = malloc(sizeof *row);
    if (!row)
        test_fail("out of memory");
    *row = (struct row){.next = disk->rows, .record = *record};
    if (record->kind == RECORD_TIMER)
        keep_timer(row, &row->record.timer);
    else
        keep(row, record->kind == RECORD_CLOCK ? &row->record.clock.spec.name : &row->record.group);
    disk->rows = row;
    disk->count++;
}

static bool is_superseded(const struct record *row, const struct record *by)
{
    switch (by->kind) {
    case RECORD_TIMER:
    case RECORD_TIMER_GONE:
        return row->kind == RECORD_TIMER && row->timer.id == by->timer.id;
    case RECORD_CLOCK:
    case RECORD_CLOCK_GONE:
        return row->kind == RECORD_CLOCK && text_equal(row->clock.spec.name, by->clock.spec.name);
    default:
        return row->kind == RECORD_GROUP_PAUSED && text_equal(row->group, by->group);
    }
}

static bool erase(struct disk *disk, const struct record *record)
{
    for (struct row **link = &disk->rows; *link; link = &(*link)->next) {
        struct row *row = *link;
        if (is_superseded(&row->record, record)) {
            *link = row->next;
            free(row);
            disk->count--;
            return true;
        }
    }
    return false;
}

void disk_commit(struct disk *disk, struct core *core)
{
    for (struct record record; record_take(&core->unsaved, &record);) {
        const enum record_kind kind = record.kind;
        const bool had_row = erase(disk, &record);
        if ((kind == RECORD_TIMER || kind == RECORD_TIMER_GONE) && record.timer.is_new == had_row)
            test_fail("a record is wrong about whether its timer has a row");
        if (kind == RECORD_TIMER || kind == RECORD_CLOCK || kind == RECORD_GROUP_PAUSED)
            insert(disk, &record);
    }
    core->unsaved.saved_ticket = unsaved_seal(&core->unsaved);
    disk->anchor = timeline_anchor(&core->time);
    disk->has_anchor = true;
}

void disk_load(const struct disk *disk, struct core *core)
{
    struct fault fault;
    for (int timers = 0; timers <= 1; timers++)
        for (const struct row *row = disk->rows; row; row = row->next)
            if ((row->record.kind == RECORD_TIMER) == timers &&
                !restore_record(core, &row->record, &fault))
                test_fail("the core refuses its own record: %s", fault.message);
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
