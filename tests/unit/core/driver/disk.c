#include "tests/unit/core/driver/disk.h"

#include <stdlib.h>

#include "daemon/core/requests/restore.h"
#include "tests/support/harness.h"

struct row {
    struct row *next;
    struct record record;
    struct dates *dates;
    struct owed *backlog;
    struct skip *skips;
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

static void keep_host(struct row *row, const char **host)
{
    struct text text = {*host, *host ? strlen(*host) + 1 : 0};
    keep(row, &text);
    *host = text.bytes;
}

static void *copy_of(const void *items, size_t size)
{
    void *copy = size > 0 ? malloc(size) : NULL;
    if (size > 0 && !copy)
        test_fail("out of memory");
    return copy ? memcpy(copy, items, size) : NULL;
}

static void free_row(struct row *row)
{
    free(row->backlog);
    free(row->skips);
    free(row->dates);
    free(row);
}

static void keep_timer(struct row *row, struct timer_record *timer)
{
    keep(row, &timer->spec.name);
    keep(row, &timer->spec.clock);
    keep(row, &timer->spec.payload);
    keep(row, &timer->spec.expression);
    keep(row, &timer->spec.exclude);
    keep(row, &timer->spec.queue);
    keep(row, &timer->spec.failure_queue);
    keep(row, &timer->spec.key);
    keep(row, &timer->spec.runs_on);
    for (size_t i = 0; i < RARE_TEXTS; i++)
        keep(row, &timer->spec.rare.texts.each[i]);
    timer->progress.backlog = row->backlog =
        copy_of(timer->progress.backlog, timer->progress.backlog_count * sizeof(struct owed));
    if (timer->spec.queue.bytes) {
        keep(row, &timer->job.last_run.result);
        keep_host(row, &timer->job.last_run.host);
        keep_host(row, &timer->job.host);
        keep(row, &timer->job.held_key);
        timer->job.skips = row->skips =
            copy_of(timer->job.skips, timer->job.skip_count * sizeof(struct skip));
    }
    if (timer->spec.calendar)
        timer->spec.calendar = row->dates =
            copy_of(timer->spec.calendar, dates_size(timer->spec.calendar));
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
        keep_host(row, &row->record.run.run.host);
    } else if (record->kind == RECORD_QUEUE) {
        keep(row, &row->record.queue.name);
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

static bool skips_are_equal(const struct job_record *one, const struct job_record *other)
{
    for (uint32_t i = 0; i < one->skip_count && i < other->skip_count; i++)
        if (one->skips[i].seq != other->skips[i].seq ||
            one->skips[i].count != other->skips[i].count)
            return false;
    return one->skip_count == other->skip_count;
}

static bool backlog_ends_with(const struct progress *whole, const struct progress *end)
{
    if (end->backlog_count > whole->backlog_count)
        return false;
    for (uint32_t i = 0; i < end->backlog_count; i++) {
        const struct owed *one = &whole->backlog[whole->backlog_count - end->backlog_count + i];
        const struct owed *other = &end->backlog[i];
        if (one->seq != other->seq || one->count != other->count ||
            one->skipped != other->skipped || one->due != other->due ||
            one->reason != other->reason)
            return false;
    }
    return true;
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
    if (timer->spec.queue.bytes && !timer->skips_changed &&
        !skips_are_equal(&stored->job, &timer->job))
        test_fail("a record hides a change of its skips");
    if (!timer->backlog_changed && !backlog_ends_with(&stored->progress, &timer->progress))
        test_fail("a record hides a change of its backlog");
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
    case RECORD_QUEUE:
    case RECORD_QUEUE_GONE:
        return row->kind == RECORD_QUEUE && text_equal(row->queue.name, by->queue.name);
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
        free_row(row);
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
            kind == RECORD_GROUP_PAUSED || kind == RECORD_QUEUE)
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
        free_row(row);
    }
    *disk = (struct disk){0};
}
