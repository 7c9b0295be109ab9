#include "tests/unit/store/describe.h"

#include <stdlib.h>

#include "daemon/core/requests/record.h"
#include "daemon/core/state/group.h"
#include "proto/buffer.h"
#include "tests/support/harness.h"

#define NUMBER(from, field) add_number(line, #field, (long long)(from).field)
#define WORDS(from, field) add_text(line, #field, (from).field)

static void add_number(struct buffer *line, const char *field, long long value)
{
    if (value != 0)
        buffer_printf(line, " %s=%lld", field, value);
}

static void add_text(struct buffer *line, const char *field, struct text text)
{
    if (text.bytes)
        buffer_printf(line, " %s=%.*s", field, TEXT_ARGS(text));
}

static void add_spec(struct buffer *line, struct timer_spec spec)
{
    WORDS(spec, name), WORDS(spec, clock), WORDS(spec, payload), WORDS(spec, expression);
    NUMBER(spec, start), NUMBER(spec, first), NUMBER(spec, missed), NUMBER(spec, priority);
    NUMBER(spec, paused), NUMBER(spec.terms, every), NUMBER(spec.terms, times);
    NUMBER(spec.terms, until), NUMBER(spec.terms, grace), NUMBER(spec.terms, jitter);
    NUMBER(spec.terms, retain), NUMBER(spec, wake);
    add_text(line, "zone", text_of(spec.zone ? zone_name(spec.zone) : NULL));
    if (spec.calendar)
        add_number(line, "first_date", calendar_next(spec.calendar, spec.zone, 57 * YEAR));
}

static void add_run_details(struct buffer *line, struct run run)
{
    NUMBER(run, id), NUMBER(run, seq), NUMBER(run, attempt), NUMBER(run, due);
    NUMBER(run, result_dropped);
}

static void add_runs(struct buffer *line, const struct timer *timer, const struct timer_record *of)
{
    const struct job_terms terms = of->spec.job;
    NUMBER(terms, history), NUMBER(terms, retry_jitter), WORDS(of->spec, failure_queue);
    add_number(line, "rest", terms.rest == NO_PERIOD ? 0 : terms.rest);
    NUMBER(of->job, aborted), NUMBER(of->job, failures), NUMBER(of->job, last_ok);
    if (of->job.last_run.outcome != RUN_NONE) {
        buffer_printf(line, " last_run:");
        add_run_details(line, of->job.last_run);
    }
    for (struct run_record past = {0}; record_of_run(timer, past.number, &past);) {
        buffer_printf(line, " run:");
        NUMBER(past, number), NUMBER(past.run, outcome), NUMBER(past.run, started);
        NUMBER(past.run, ended), WORDS(past.run, result);
        add_run_details(line, past.run);
    }
}

static void add_job(struct buffer *line, struct timer_spec spec, struct job_record job)
{
    WORDS(spec, queue), NUMBER(spec, job.lease), NUMBER(spec, job.backoff);
    NUMBER(spec, job.attempts), NUMBER(job, state), NUMBER(job, attempt), NUMBER(job, number);
    NUMBER(job, started), NUMBER(job, firing.seq), NUMBER(job, firing.count);
    NUMBER(job, firing.skipped), NUMBER(job, firing.serial), NUMBER(job, firing.due);
    NUMBER(job, firing.late), NUMBER(job, firing.time), NUMBER(job, firing.frame);
    NUMBER(job, firing.last), NUMBER(job, last_run.outcome);
    if (job.last_run.outcome != RUN_NONE)
        NUMBER(job, last_run.started), NUMBER(job, last_run.ended), WORDS(job, last_run.result);
    /* A lease starts afresh at a restart. */
    if (job.state == JOB_BACKOFF)
        NUMBER(job, deadline);
}

static bool add_timer(struct buffer *line, const void *timer)
{
    struct timer_record record;
    record_of_timer(timer, &record);
    const struct progress progress = record.progress;
    buffer_printf(line, "timer");
    NUMBER(record, id);
    add_spec(line, record.spec);
    NUMBER(progress, due), NUMBER(progress, span), NUMBER(progress, lag), NUMBER(progress, seq);
    NUMBER(progress, skipped), NUMBER(progress, jitter_seed),
        add_number(line, "held", progress.group_paused);
    NUMBER(progress, begun), NUMBER(progress, exhausted), NUMBER(progress, shifted);
    NUMBER(progress, undated), NUMBER(progress, done), NUMBER(progress, withdrawn);
    NUMBER(progress, boot);
    if (record.spec.queue.bytes) {
        add_job(line, record.spec, record.job);
        add_runs(line, timer, &record);
    }
    return timer_is_durable(timer);
}

static bool add_clock(struct buffer *line, const void *object)
{
    const struct clock *clock = object;
    buffer_printf(line, "clock %.*s", TEXT_ARGS(clock_name(clock)));
    NUMBER(*clock, kind), NUMBER(*clock, paused), NUMBER(*clock, scale);
    NUMBER(clock->position, reading.whole), NUMBER(clock->position, reading.billionths);
    NUMBER(clock->position, since), NUMBER(clock->position, frame);
    return clock->lifetime == LIFETIME_DURABLE;
}

static bool add_group(struct buffer *line, const void *group)
{
    buffer_printf(line, "paused group %.*s", TEXT_ARGS(group_name(group)));
    return group_pause_is_durable(group);
}

static void add_each(struct buffer *lines, struct space_key key, const struct table *table,
                     bool (*add)(struct buffer *, const void *))
{
    struct buffer line = {0};
    struct table_cursor cursor = {0};
    for (const void *object; (object = table_next(table, &cursor)); line.length = 0) {
        buffer_printf(&line, "%s %u ", key.kind == SPACE_USER ? "uid" : "gid", key.id);
        if (!add(&line, object))
            continue;
        const char *kept = test_format("%s\n", buffer_string(&line));
        buffer_add(lines, (struct text){(const char *)&kept, sizeof kept});
    }
    buffer_free(&line);
}

static int compare_lines(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *describe(const struct core *core)
{
    struct buffer pointers = {0};
    struct table_cursor cursor = {0};
    for (const struct space *space; (space = table_next(&core->spaces, &cursor));) {
        add_each(&pointers, space->key, &space->timers, add_timer);
        add_each(&pointers, space->key, &space->withdrawn, add_timer);
        add_each(&pointers, space->key, &space->clocks, add_clock);
        add_each(&pointers, space->key, &space->groups, add_group);
    }
    if (!pointers.bytes)
        return "";
    const char **lines = test_keep(pointers.bytes);
    const size_t count = pointers.length / sizeof *lines;
    qsort(lines, count, sizeof *lines, compare_lines);
    struct buffer all = {0};
    for (size_t i = 0; i < count; i++)
        buffer_add(&all, text_of(lines[i]));
    return test_keep((char *)buffer_string(&all));
}

void expect_same_lines(const char *actual, const char *expected)
{
    while (*actual || *expected) {
        const size_t length = strcspn(expected, "\n") + 1;
        if (strncmp(actual, expected, length) != 0)
            test_fail("got:      %.*s\nexpected: %.*s", (int)strcspn(actual, "\n"), actual,
                      (int)length, expected);
        actual += length;
        expected += length;
    }
}
