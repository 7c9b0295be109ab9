#include "tests/unit/store/describe.h"

#include <stdlib.h>

#include "daemon/core/requests/record.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/withdrawn.h"
#include "proto/buffer.h"
#include "tests/support/harness.h"

#define NUMBER(from, field) add_number(line, #field, (long long)(from).field)
#define UNUSUAL(spec, field)                                                                       \
    add_number(line, #field,                                                                       \
               (spec).field == timer_spec_defaults.field ? 0 : (long long)(spec).field)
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
    WORDS(spec, exclude);
    NUMBER(spec, start), NUMBER(spec, first), NUMBER(spec, missed), NUMBER(spec, priority);
    NUMBER(spec, paused), NUMBER(spec.terms, every), NUMBER(spec.terms, times);
    NUMBER(spec.terms, until), add_number(line, "grace", spec_grace(&spec)),
        NUMBER(spec.terms, jitter);
    NUMBER(spec.terms, retain), NUMBER(spec, wake);
    UNUSUAL(spec, rare.start), UNUSUAL(spec, rare.max_wait), UNUSUAL(spec, rare.fixed_jitter);
    WORDS(spec.rare.texts, follows), WORDS(spec.rare.texts, description);
    WORDS(spec.rare.texts, source), WORDS(spec, key), WORDS(spec, runs_on);
    UNUSUAL(spec, job.overlap), UNUSUAL(spec, job.max_age), UNUSUAL(spec, job.alert_after);
    UNUSUAL(spec, job.alert_every), UNUSUAL(spec, job.alert_recovery);
    add_text(line, "zone", text_of(spec.zone ? zone_name(spec.zone) : NULL));
    if (spec.calendar)
        add_number(line, "first_date", dates_next(spec.calendar, spec.zone, 57 * YEAR));
}

static void add_run_details(struct buffer *line, struct run run)
{
    NUMBER(run, id), NUMBER(run, seq), NUMBER(run, attempt), NUMBER(run, due);
    NUMBER(run, result_dropped), NUMBER(run, count), add_text(line, "host", text_of(run.host));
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
    NUMBER(job, firing.late), NUMBER(job, firing.time),
        add_number(line, "firing.frame", job.firing.serial ? job.firing.frame : NO_FRAME);
    NUMBER(job, firing.last), NUMBER(job, last_run.outcome);
    if (job.last_run.outcome != RUN_NONE)
        NUMBER(job, last_run.started), NUMBER(job, last_run.ended), WORDS(job, last_run.result);
    /* A lease starts afresh at a restart. */
    if (job.state == JOB_BACKOFF)
        NUMBER(job, deadline);
}

static void add_job_marks(struct buffer *line, struct job_record job)
{
    WORDS(job, held_key), NUMBER(job, firing.cause), NUMBER(job, has_begun),
        NUMBER(job, awaits_touch);
    NUMBER(job, is_confirmed), NUMBER(job, ok_seconds), NUMBER(job, is_unstarted);
    NUMBER(job, was_given_up), NUMBER(job, opened), add_text(line, "host", text_of(job.host));
    for (uint32_t i = 0; i < job.skip_count; i++) {
        const struct skip skip = job.skips[i];
        buffer_printf(line, " skip:");
        NUMBER(skip, id), NUMBER(skip, seq), NUMBER(skip, count), NUMBER(skip, due);
        NUMBER(skip, reason);
    }
}

static void add_extras(struct buffer *line, struct progress progress)
{
    const struct alerts alerts = progress.alerts;
    NUMBER(progress, waiting_since), NUMBER(progress, origin), NUMBER(progress, is_overlap);
    NUMBER(alerts, fresh_at), NUMBER(alerts, reported_at), NUMBER(alerts, given_up);
    NUMBER(alerts, has_reported_failure), NUMBER(alerts, has_reported_overdue);
    NUMBER(alerts, awaits_recovery);
    for (uint32_t i = 0; i < progress.backlog_count; i++) {
        const struct owed owed = progress.backlog[i];
        buffer_printf(line, " owed:");
        NUMBER(owed, seq), NUMBER(owed, count), NUMBER(owed, skipped), NUMBER(owed, cause);
        NUMBER(owed, due), NUMBER(owed, reason), NUMBER(owed, is_from_pause);
    }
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
    add_extras(line, progress);
    if (record.spec.queue.bytes) {
        add_job(line, record.spec, record.job);
        add_runs(line, timer, &record);
        add_job_marks(line, record.job);
    }
    return timer_is_durable(timer);
}

static bool add_withdrawn(struct buffer *line, const void *first)
{
    bool is_durable = false;
    const struct timer *latest = NULL;
    /* In the order of their ids, which unlike that of their ring outlasts a restart. */
    for (;;) {
        const struct timer *next = NULL;
        for (const struct timer *each = first; each; each = withdrawn_next(each))
            if (timer_is_durable(each) && (!latest || timer_row_id(each) > timer_row_id(latest)) &&
                (!next || timer_row_id(each) < timer_row_id(next)))
                next = each;
        if (!next)
            return is_durable;
        is_durable = add_timer(line, latest = next);
    }
}

static bool add_queue(struct buffer *line, const void *object)
{
    const struct queue *queue = object;
    const struct flow flow = queue->flow;
    buffer_printf(line, "queue %.*s", TEXT_ARGS(queue_name(queue)));
    NUMBER(flow.settings, concurrency), NUMBER(flow.settings, rate), NUMBER(flow.settings, per);
    NUMBER(flow.settings, burst), NUMBER(flow.settings, key_concurrency);
    NUMBER(flow.pause, is_running), NUMBER(flow.pause, since), NUMBER(flow.pause, total);
    NUMBER(flow, resumes_at), NUMBER(flow, full_at);
    return queue->is_kept;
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
        add_each(&pointers, space->key, &space->withdrawn, add_withdrawn);
        add_each(&pointers, space->key, &space->queues, add_queue);
        if (space->account[0]) {
            const char *line = test_format("uid %u account %s%s\n", space->key.id, space->account,
                                           space->is_held ? " held" : "");
            buffer_add(&pointers, (struct text){(const char *)&line, sizeof line});
        }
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
