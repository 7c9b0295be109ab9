#include "daemon/record/rows.h"

#include "proto/protocol.h"

/* The words and defaults here belong to the format, so they are not borrowed from the core. */

#define USUAL_LEASE (30 * SECOND)
#define USUAL_ATTEMPTS 25
#define LONGEST_HISTORY 1000

static const char *const starts[] = {
    [START_EVERY] = "every", [START_AFTER] = "after",       [START_AT] = "at",
    [START_CRON] = "cron",   [START_CALENDAR] = "calendar", [START_BOOT] = "boot",
};
static const char *const misses[] = {
    [MISSED_COALESCE] = "",
    [MISSED_ALL] = "all",
    [MISSED_SKIP] = "skip",
};
static const char *const job_states[] = {
    [JOB_NONE] = "",           [JOB_PARKED] = "",           [JOB_READY] = "ready",
    [JOB_BACKOFF] = "backoff", [JOB_ASSIGNED] = "assigned", [JOB_FAILED] = "failed",
};
static const char *const outcomes[] = {
    [RUN_NONE] = "",
    [RUN_OK] = "ok",
    [RUN_RETRY] = "retry",
    [RUN_LEASE_EXPIRED] = "lease_expired",
    [RUN_WORKER_LOST] = "worker_lost",
    [RUN_FAILED] = "failed",
    [RUN_ABORTED] = "aborted",
};

static void cell_id(struct cells *cells, uint64_t *id)
{
    cells_count(cells, id, NO_DEFAULT, LIMIT_EXACT_INTEGER);
}

static void cell_name(struct cells *cells, struct text *name)
{
    cells_text(cells, name, LIMIT_NAME_BYTES);
    if (!name->bytes)
        cells_refuse(cells);
}

/* The core's times saturate, so nearly any can be right. */
static void cell_time(struct cells *cells, nanos *time, nanos usual)
{
    cells_integer(cells, time, usual, -NEVER, NEVER);
}

static void cell_duration(struct cells *cells, nanos *duration, nanos usual)
{
    cells_integer(cells, duration, usual, 0, DURATION_MAX);
}

static void cell_tally(struct cells *cells, uint64_t *tally)
{
    cells_count(cells, tally, 0, INT64_MAX);
}

/* Where a timer stands. It is in `timers` as it was when that row was written, and a row in
 * `progress` overrides it. */
static void standing_cells(struct cells *cells, struct timer_record *timer)
{
    struct progress *progress = &timer->progress;
    const struct flag flags[] = {
        {"paused", &timer->spec.paused}, {"held", &progress->group_paused},
        {"begun", &progress->begun},     {"exhausted", &progress->exhausted},
        {"shifted", &progress->shifted}, {"undated", &progress->undated},
        {"done", &progress->done},       {"withdrawn", &progress->withdrawn},
    };
    cell_time(cells, &progress->due, NO_DEFAULT);
    cell_time(cells, &progress->span, NO_DEFAULT);
    cells_flags(cells, flags, COUNT_OF(flags));
}

static void timer_row(struct cells *cells, struct record *record)
{
    struct timer_spec *spec = &record->timer.spec;
    int64_t priority = (int64_t)spec->priority;
    cell_id(cells, &record->timer.id);
    cells_namespace(cells, &record->space);
    cell_name(cells, &spec->name);
    cell_name(cells, &spec->clock);
    spec->start = cells_word(cells, spec->start, starts, COUNT_OF(starts));
    cell_time(cells, &spec->first, NO_DEFAULT);
    standing_cells(cells, &record->timer);
    spec->missed = cells_word(cells, spec->missed, misses, COUNT_OF(misses));
    cells_integer(cells, &priority, 0, INT8_MIN, INT8_MAX);
    spec->priority = (int8_t)priority;
    cells_json(cells, &spec->payload, LIMIT_PAYLOAD_BYTES);
    cells_text(cells, &spec->queue, LIMIT_NAME_BYTES);
}

static bool has_terms(const struct timer_spec *spec)
{
    const struct terms *terms = &spec->terms;
    const struct job_terms *job = &spec->job;
    return spec->expression.bytes || spec->zone || terms->every != NO_PERIOD || terms->times ||
           terms->until != NEVER || terms->grace != SECOND || terms->jitter || terms->retain ||
           spec->wake || job->lease != USUAL_LEASE || job->backoff != SECOND ||
           job->attempts != USUAL_ATTEMPTS || job->retry_jitter || job->rest != NO_PERIOD ||
           job->history || spec->failure_queue.bytes;
}

static void terms_row(struct cells *cells, struct timer_record *timer, struct text *zone)
{
    struct timer_spec *spec = &timer->spec;
    struct text packed_zone = text_of(spec->zone ? zone_name(spec->zone) : NULL);
    cell_id(cells, &timer->id);
    cells_text(cells, &spec->expression, LIMIT_LINE_BYTES);
    cells_text(cells, cells->packed ? &packed_zone : zone, LIMIT_LINE_BYTES);
    cell_duration(cells, &spec->terms.every, NO_PERIOD);
    cell_tally(cells, &spec->terms.times);
    cell_time(cells, &spec->terms.until, NEVER);
    cell_duration(cells, &spec->terms.grace, SECOND);
    cell_duration(cells, &spec->terms.jitter, 0);
    cell_duration(cells, &spec->terms.retain, 0);
    cells_bool(cells, &spec->wake);
    cells_integer(cells, &spec->job.lease, USUAL_LEASE, 1, DURATION_MAX);
    cell_duration(cells, &spec->job.backoff, SECOND);
    cells_count(cells, &spec->job.attempts, USUAL_ATTEMPTS, INT64_MAX);
    cell_duration(cells, &spec->job.retry_jitter, 0);
    cell_duration(cells, &spec->job.rest, NO_PERIOD);
    cells_count(cells, &spec->job.history, 0, LONGEST_HISTORY);
    cells_text(cells, &spec->failure_queue, LIMIT_NAME_BYTES);
}

static bool has_progress(const struct progress *progress)
{
    return progress->seq || progress->skipped || progress->lag || progress->jitter_seed ||
           progress->boot;
}

static void progress_row(struct cells *cells, struct timer_record *timer)
{
    cell_id(cells, &timer->id);
    standing_cells(cells, timer);
    cell_tally(cells, &timer->progress.seq);
    cell_tally(cells, &timer->progress.skipped);
    cell_time(cells, &timer->progress.lag, 0);
    cells_bits(cells, &timer->progress.jitter_seed);
    cells_bits(cells, &timer->progress.boot);
}

static void firing_cells(struct cells *cells, struct firing *firing)
{
    cell_tally(cells, &firing->seq);
    cell_tally(cells, &firing->count);
    cell_tally(cells, &firing->skipped);
    cell_tally(cells, &firing->serial);
    cell_time(cells, &firing->due, 0);
    cell_time(cells, &firing->late, 0);
    cell_time(cells, &firing->time, 0);
    cells_integer(cells, &firing->frame, NO_FRAME, 0, INT64_MAX);
    cells_bool(cells, &firing->last);
}

static bool has_had_job(const struct job_record *job)
{
    return job->state != JOB_NONE || job->firing.serial || job->failures || job->last_ok;
}

static void job_row(struct cells *cells, struct timer_record *timer)
{
    struct job_record *job = &timer->job;
    cell_id(cells, &timer->id);
    job->state = cells_word(cells, job->state, job_states, COUNT_OF(job_states));
    cell_tally(cells, &job->attempt);
    cell_tally(cells, &job->number);
    cell_time(cells, &job->started, 0);
    cell_time(cells, &job->deadline, 0);
    cells_bool(cells, &job->aborted);
    cell_tally(cells, &job->failures);
    cell_time(cells, &job->last_ok, 0);
    firing_cells(cells, &job->firing);
}

static void run_cells(struct cells *cells, struct run *run)
{
    run->outcome = cells_word(cells, run->outcome, outcomes, COUNT_OF(outcomes));
    if (run->outcome == RUN_NONE)
        cells_refuse(cells);
    cell_time(cells, &run->started, 0);
    cell_time(cells, &run->ended, 0);
    cell_tally(cells, &run->id);
    cell_tally(cells, &run->seq);
    cell_tally(cells, &run->attempt);
    cell_time(cells, &run->due, 0);
    cells_bool(cells, &run->result_dropped);
    cells_json(cells, &run->result, LIMIT_RESULT_BYTES);
}

static void last_run_row(struct cells *cells, struct timer_record *timer)
{
    cell_id(cells, &timer->id);
    run_cells(cells, &timer->job.last_run);
}

static void run_row(struct cells *cells, struct run_record *run)
{
    cell_id(cells, &run->timer_id);
    cell_id(cells, &run->number);
    run_cells(cells, &run->run);
}

static void clock_row(struct cells *cells, struct record *record)
{
    struct clock_spec *spec = &record->clock.spec;
    struct clock_position *position = &record->clock.position;
    const struct flag flags[] = {{"manual", &spec->manual}, {"paused", &spec->paused}};
    int64_t billionths = position->reading.billionths;
    cells_namespace(cells, &record->space);
    cell_name(cells, &spec->name);
    cells_flags(cells, flags, COUNT_OF(flags));
    cells_integer(cells, &spec->scale, NO_DEFAULT, SCALE_MIN, SCALE_MAX);
    cell_time(cells, &position->reading.whole, NO_DEFAULT);
    cells_integer(cells, &billionths, 0, 0, SCALE_ONE - 1);
    position->reading.billionths = (uint32_t)billionths;
    cell_time(cells, &position->since, NO_DEFAULT);
    cells_integer(cells, &position->frame, NO_FRAME, 0, INT64_MAX);
}

static void paused_group_row(struct cells *cells, struct record *record)
{
    cells_namespace(cells, &record->space);
    cell_name(cells, &record->group);
}

void rows_record(struct cells *cells, enum relation relation, struct record *record,
                 struct text *zone)
{
    if (relation == RELATION_TIMERS)
        timer_row(cells, record);
    else if (relation == RELATION_TERMS)
        terms_row(cells, &record->timer, zone);
    else if (relation == RELATION_PROGRESS)
        progress_row(cells, &record->timer);
    else if (relation == RELATION_JOBS)
        job_row(cells, &record->timer);
    else if (relation == RELATION_LAST_RUNS)
        last_run_row(cells, &record->timer);
    else if (relation == RELATION_RUNS)
        run_row(cells, &record->run);
    else if (relation == RELATION_CLOCKS)
        clock_row(cells, record);
    else
        paused_group_row(cells, record);
}

bool rows_are_needed(enum relation relation, const struct timer_record *timer)
{
    if (relation == RELATION_TERMS)
        return has_terms(&timer->spec);
    if (relation == RELATION_PROGRESS)
        return has_progress(&timer->progress);
    if (!timer->spec.queue.bytes)
        return false;
    return relation == RELATION_JOBS ? has_had_job(&timer->job)
                                     : timer->job.last_run.outcome != RUN_NONE;
}

void rows_anchor(struct cells *cells, struct footing *footing)
{
    struct anchor *anchor = &footing->anchor;
    const size_t longest = sizeof anchor->boot.text;
    struct text boot = {anchor->boot.text, strnlen(anchor->boot.text, longest)};
    int64_t id = 1;
    cells_integer(cells, &id, NO_DEFAULT, 1, 1);
    cells_text(cells, &boot, longest);
    if (boot.bytes)
        memmove(anchor->boot.text, boot.bytes, boot.length);
    cell_time(cells, &anchor->now.of[KERNEL_BOOTTIME], NO_DEFAULT);
    cell_time(cells, &anchor->now.of[KERNEL_MONOTONIC], NO_DEFAULT);
    cell_time(cells, &anchor->now.of[KERNEL_REALTIME], NO_DEFAULT);
    cell_time(cells, &anchor->offset.of[KERNEL_BOOTTIME], NO_DEFAULT);
    cell_time(cells, &anchor->offset.of[KERNEL_MONOTONIC], NO_DEFAULT);
    cells_bool(cells, &anchor->wall_was_set);
    cell_id(cells, &footing->marks.id);
    cell_id(cells, &footing->marks.serial);
    cells_bool(cells, &footing->is_fake_time);
}
