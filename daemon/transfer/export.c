#include "daemon/transfer/export.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "daemon/core/state/group.h"
#include "daemon/core/state/withdrawn.h"
#include "daemon/transfer/form.h"
#include "daemon/transfer/write.h"
#include "proto/emit.h"
#include "proto/name.h"

/* A page fits in one request of namespace.import, even from a client that escapes all it can. */
#define PAGE_RECORDS 750
#define PAGE_BYTES (256 * KIB)

/* A cursor is the stage, the next and the last run, and the hash of the last name passed, and then
 * that name. The hash shows that it is from since the daemon started. */
#define RUN_DIGITS 16
#define HEAD_LENGTH (1 + 2 * RUN_DIGITS + 8)

static struct text spell_cursor(const struct export *export,
                                char room[static HEAD_LENGTH + 1 + LIMIT_NAME_BYTES])
{
    const struct text name = {export->cursor.key, export->cursor.length};
    snprintf(room, HEAD_LENGTH + 1, "%c%016" PRIx64 "%016" PRIx64 "%08" PRIx32,
             (char)('a' + export->stage), export->next_run, export->last_run,
             table_key(&export->space->timers, name).hash);
    memcpy(room + HEAD_LENGTH, name.bytes, name.length);
    return (struct text){room, HEAD_LENGTH + name.length};
}

static uint64_t number_at(const char *bytes)
{
    char digits[RUN_DIGITS + 1] = "";
    return strtoull(memcpy(digits, bytes, RUN_DIGITS), NULL, 16);
}

static bool seek(struct export *export, struct text cursor)
{
    if (cursor.length < HEAD_LENGTH || cursor.length > HEAD_LENGTH + LIMIT_NAME_BYTES ||
        cursor.bytes[0] < 'a' || cursor.bytes[0] >= 'a' + EXPORT_ENDED)
        return false;
    const struct text name = {cursor.bytes + HEAD_LENGTH, cursor.length - HEAD_LENGTH};
    export->stage = (enum export_stage)(cursor.bytes[0] - 'a');
    export->next_run = number_at(cursor.bytes + 1);
    export->last_run = number_at(cursor.bytes + 1 + RUN_DIGITS);
    export->cursor.hash = name.length > 0 ? table_key(&export->space->timers, name).hash : 0;
    export->cursor.length = (uint8_t)name.length;
    memcpy(export->cursor.key, name.bytes, name.length);
    char room[HEAD_LENGTH + 1 + LIMIT_NAME_BYTES];
    return text_equal(cursor, spell_cursor(export, room));
}

bool export_begin(struct export *export, struct space *space, struct text pattern,
                  struct text cursor, struct fault *fault)
{
    *export = (struct export){.space = space, .stage = EXPORT_CLOCKS};
    if (pattern.bytes && !text_equal(pattern, TEXT("*"))) {
        export->stage = EXPORT_NEEDS;
        export->pattern_length = (uint8_t)pattern.length;
        memcpy(export->pattern, pattern.bytes, pattern.length);
    }
    return !cursor.bytes || seek(export, cursor) ||
           REFUSE_PARAM(fault, "cursor",
                        "this cursor is not from this run of the daemon; export from the start");
}

static int depth_of(const struct space *space, struct text head)
{
    int depth = 0;
    for (; head.bytes && depth < DEEPEST_CHAIN; depth++) {
        const struct timer *timer = table_find(&space->timers, head);
        head = timer ? timer_head(timer) : (struct text){0};
    }
    return depth;
}

static void add(struct export *export, struct buffer *out, struct record *record,
                enum lifetime lifetime)
{
    const size_t before = out->length;
    const int depth = record->kind == RECORD_TIMER
                          ? depth_of(export->space, record->timer.spec.rare.texts.follows)
                          : 0;
    if (export->count++ > 0)
        EMIT(out, ",");
    write_record(out, &export->room, export->space->core, record, lifetime, depth);
    export->bytes += out->length - before;
}

static void add_clock(struct export *export, struct buffer *out, const struct clock *clock)
{
    struct record record = {.kind = RECORD_CLOCK};
    record_of_clock(clock, &record.clock);
    if (!clock->doomed)
        add(export, out, &record, clock->lifetime);
}

static void add_group(struct export *export, struct buffer *out, const struct group *group)
{
    struct record record = {.kind = RECORD_GROUP_PAUSED, .group = group_name(group)};
    if (group->paused)
        add(export, out, &record, group->lifetime);
}

static void add_queue(struct export *export, struct buffer *out, const struct queue *queue)
{
    struct record record = {.kind = RECORD_QUEUE};
    if (queue->is_kept && record_of_queue(queue, &record.queue))
        add(export, out, &record, LIFETIME_DURABLE);
}

/* One that comes again on a later page does no harm, as no timer is imported in between. */
static bool is_new_need(struct export *export, char kind, struct text name)
{
    char key[LIMIT_NAME_BYTES + sizeof "\nk\n"];
    const int length = snprintf(key, sizeof key, "\n%c%.*s\n", kind, TEXT_ARGS(name));
    const struct text needs = buffer_text(&export->needs);
    if (memmem(needs.bytes, needs.length, key, (size_t)length))
        return false;
    buffer_add(&export->needs, text_of(key));
    return true;
}

static bool is_wanted(const struct export *export, const struct timer *timer)
{
    const struct text pattern = {export->pattern, export->pattern_length};
    return !timer->clock->doomed &&
           (pattern.length == 0 || pattern_match(pattern, timer_name(timer)));
}

static void add_needs(struct export *export, struct buffer *out, const struct timer *timer)
{
    const struct clock *clock = timer->clock;
    if (!is_wanted(export, timer))
        return;
    if (clock->kind != KERNEL_OWNED && is_new_need(export, 'c', clock_name(clock)))
        add_clock(export, out, clock);
    const struct text name = name_group(timer_name(timer));
    const struct group *group = name.bytes ? table_find(&export->space->groups, name) : NULL;
    if (group && group->paused && is_new_need(export, 'g', name))
        add_group(export, out, group);
    const struct queue *queue = queue_of_timer(timer);
    if (queue && queue->is_kept && is_new_need(export, 'q', queue_name(queue)))
        add_queue(export, out, queue);
}

/* The jobs that are open beside the timer's own go to the front of its backlog, to fire again with
 * all their attempts. So they are in its record, and cannot arrive after it has finished. */
static void owe_overlaps(struct buffer *backlog, const struct timer *timer,
                         struct timer_record *record)
{
    struct progress *progress = &record->progress;
    backlog->length = 0;
    for (const struct timer *each = withdrawn_first_overlap(timer); each;
         each = withdrawn_next(each)) {
        const struct firing *firing = &timer_job(each)->firing;
        const nanos due = nanos_subtract(firing->due, clock_public_time(timer->clock, 0));
        const struct owed owed = {firing->seq, firing->count, .cause = firing->cause,
                                  .due = nanos_min(due, clock_now(timer->clock))};
        if (timer_is_overlap(each) && !timer_job(each)->is_aborted && owed.count > 0 &&
            owed.count <= owed.seq)
            buffer_add(backlog, (struct text){(const char *)&owed, sizeof owed});
    }
    if (backlog->length == 0)
        return;
    buffer_add(backlog, (struct text){(const char *)progress->backlog,
                                      progress->backlog_count * sizeof(struct owed)});
    struct owed *entries = (void *)backlog->bytes;
    size_t count = backlog->length / sizeof *entries;
    for (; count > LIMIT_BACKLOG; count--, entries++) {
        entries[1].count += entries[0].count;
        entries[1].reason = SKIP_NONE;
    }
    progress->backlog = entries;
    progress->backlog_count = (uint32_t)count;
    progress->done = false;
    if (record->job.state == JOB_FAILED)
        record->job.state = JOB_NONE;
}

/* These must not fire again, and would end as runs if they stayed. */
static void add_aborted_overlaps(struct export *export, struct buffer *out,
                                 const struct timer *timer)
{
    for (const struct timer *each = withdrawn_first_overlap(timer); each;
         each = withdrawn_next(each)) {
        const struct job *job = timer_job(each);
        const struct run run = {
            .outcome = RUN_ABORTED,
            .started = job->since,
            .ended = core_now(export->space->core, KERNEL_REALTIME),
            .id = timer_id(timer),
            .seq = job->firing.seq,
            .attempt = job->attempt,
            .due = job->firing.due,
            .count = job->firing.count,
            .host = job->host,
        };
        struct record record = {
            RECORD_RUN, .run = {timer_id(timer), RUN_BEING_ABORTED, timer_name(timer), run}};
        if (timer_is_overlap(each) && job->is_aborted)
            add(export, out, &record, LIFETIME_DURABLE);
    }
}

static void add_timer(struct export *export, struct buffer *out, const struct timer *timer)
{
    struct record record = {.kind = RECORD_TIMER};
    if (!is_wanted(export, timer))
        return;
    record_of_timer(timer, &record.timer);
    owe_overlaps(&export->backlog, timer, &record.timer);
    out->failed |= export->backlog.failed;
    add(export, out, &record, record.timer.spec.lifetime);
    add_aborted_overlaps(export, out, timer);
    export->last_run = timer_job(timer) ? history_last_number(&timer_job(timer)->history) : 0;
    export->next_run = export->last_run > 0;
}

static void add_run(struct export *export, struct buffer *out)
{
    const struct text name = {export->cursor.key, export->cursor.length};
    const struct timer *timer = table_find(&export->space->timers, name);
    struct record record = {.kind = RECORD_RUN};
    if (!timer || !record_of_run(timer, export->next_run - 1, &record.run) ||
        record.run.number > export->last_run) {
        export->next_run = 0;
        return;
    }
    export->next_run = record.run.number + 1;
    add(export, out, &record, LIFETIME_DURABLE);
}

static void add_next(struct export *export, struct buffer *out)
{
    const struct space *space = export->space;
    const enum export_stage stage = export->stage;
    const struct table *table = stage == EXPORT_CLOCKS   ? &space->clocks
                                : stage == EXPORT_GROUPS ? &space->groups
                                : stage == EXPORT_QUEUES ? &space->queues
                                                         : &space->timers;
    const void *object = table_next(table, &export->cursor);
    if (!object) {
        export->stage = stage == EXPORT_QUEUES ? EXPORT_TIMERS : stage + 1;
        export->cursor = (struct table_cursor){0};
    } else if (stage == EXPORT_CLOCKS) {
        add_clock(export, out, object);
    } else if (stage == EXPORT_GROUPS) {
        add_group(export, out, object);
    } else if (stage == EXPORT_QUEUES) {
        add_queue(export, out, object);
    } else {
        (stage == EXPORT_NEEDS ? add_needs : add_timer)(export, out, object);
    }
}

bool export_step(struct export *export, struct buffer *out)
{
    (export->next_run > 0 ? add_run : add_next)(export, out);
    return export->stage != EXPORT_ENDED && export->count < PAGE_RECORDS &&
           export->bytes < PAGE_BYTES;
}

void export_end(struct export *export, struct buffer *out)
{
    char room[HEAD_LENGTH + 1 + LIMIT_NAME_BYTES];
    if (export->stage == EXPORT_ENDED)
        EMIT(out, "null");
    else
        emit_string(out, spell_cursor(export, room));
    buffer_free(&export->needs);
    buffer_free(&export->backlog);
    buffer_free(&export->room);
}
