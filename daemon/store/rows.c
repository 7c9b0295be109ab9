#include "daemon/store/rows.h"

#include "proto/protocol.h"

const struct relation_shape relation_shapes[RELATION_COUNT] = {
    [RELATION_TIMERS] = {"timers", 12, false},
    [RELATION_SCHEDULES] = {"schedules", 13, false},
    [RELATION_JOBS] = {"jobs", 23, false},
    [RELATION_CLOCKS] = {"clocks", 8, true},
    [RELATION_PAUSED_GROUPS] = {"paused_groups", 2, true},
    [RELATION_ANCHOR] = {"anchor", 10, false},
};

/* The words and defaults here belong to the format, so they are not borrowed from the core. */

static const char *const starts[] = {
    [START_EVERY] = "every", [START_AFTER] = "after",       [START_AT] = "at",
    [START_CRON] = "cron",   [START_CALENDAR] = "calendar",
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

void rows_timer(struct cells *cells, struct record *record)
{
    struct timer_spec *spec = &record->timer.spec;
    struct progress *progress = &record->timer.progress;
    const struct flag flags[] = {
        {"paused", &spec->paused},       {"held", &progress->group_paused},
        {"begun", &progress->begun},     {"exhausted", &progress->exhausted},
        {"shifted", &progress->shifted}, {"undated", &progress->undated},
        {"done", &progress->done},       {"withdrawn", &progress->withdrawn},
    };
    int64_t priority = (int64_t)spec->priority;
    cell_id(cells, &record->timer.id);
    cells_namespace(cells, &record->space);
    cell_name(cells, &spec->name);
    cell_name(cells, &spec->clock);
    spec->start = cells_word(cells, spec->start, starts, COUNT_OF(starts));
    cell_time(cells, &spec->first, NO_DEFAULT);
    cell_time(cells, &progress->due, NO_DEFAULT);
    cell_time(cells, &progress->span, NO_DEFAULT);
    cells_flags(cells, flags, COUNT_OF(flags));
    spec->missed = cells_word(cells, spec->missed, misses, COUNT_OF(misses));
    cells_integer(cells, &priority, 0, INT8_MIN, INT8_MAX);
    spec->priority = (int8_t)priority;
    cells_json(cells, &spec->payload, LIMIT_PAYLOAD_BYTES);
}

void rows_schedule(struct cells *cells, struct timer_record *timer, struct text *zone)
{
    struct terms *terms = &timer->spec.terms;
    uint64_t id = timer->id;
    cell_id(cells, &id);
    cells_text(cells, &timer->spec.expression, LIMIT_LINE_BYTES);
    cells_text(cells, zone, LIMIT_LINE_BYTES);
    cell_duration(cells, &terms->every, NO_PERIOD);
    cell_tally(cells, &terms->times);
    cell_time(cells, &terms->until, NEVER);
    cell_duration(cells, &terms->grace, SECOND);
    cell_duration(cells, &terms->jitter, 0);
    cell_duration(cells, &terms->retain, 0);
    cell_tally(cells, &timer->progress.seq);
    cell_tally(cells, &timer->progress.skipped);
    cell_time(cells, &timer->progress.lag, 0);
    cells_bits(cells, &timer->progress.jitter_seed);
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

void rows_job(struct cells *cells, struct timer_record *timer)
{
    struct job_record *job = &timer->job;
    cell_id(cells, &timer->id);
    cell_name(cells, &timer->spec.queue);
    cell_duration(cells, &timer->spec.job.lease, NO_DEFAULT);
    cell_duration(cells, &timer->spec.job.backoff, NO_DEFAULT);
    cells_count(cells, &timer->spec.job.attempts, NO_DEFAULT, INT64_MAX);
    job->state = cells_word(cells, job->state, job_states, COUNT_OF(job_states));
    cell_tally(cells, &job->attempt);
    cell_tally(cells, &job->number);
    cell_time(cells, &job->started, 0);
    cell_time(cells, &job->deadline, 0);
    firing_cells(cells, &job->firing);
    job->last_run.outcome = cells_word(cells, job->last_run.outcome, outcomes, COUNT_OF(outcomes));
    cell_time(cells, &job->last_run.started, 0);
    cell_time(cells, &job->last_run.ended, 0);
    cells_json(cells, &job->last_run.result, LIMIT_RESULT_BYTES);
}

void rows_clock(struct cells *cells, struct record *record)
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

void rows_paused_group(struct cells *cells, struct record *record)
{
    cells_namespace(cells, &record->space);
    cell_name(cells, &record->group);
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
}
