#include "daemon/core/requests/restore.h"

#include "daemon/core/lifecycle/install.h"
#include "daemon/core/requests/control.h"
#include "daemon/core/requests/core.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/report_text.h"
#include "daemon/core/state/schedule.h"
#include "proto/name.h"

static enum job_state job_state_in(const struct timer_record *record)
{
    return record->spec.queue.bytes ? record->job.state : JOB_NONE;
}

bool restore_check_timer(const struct timer_record *record, const struct clock *clock,
                         struct fault *fault)
{
    const struct timer_spec *spec = &record->spec;
    const struct progress *progress = &record->progress;
    const enum job_state job = job_state_in(record);
    if (!name_check(spec->name, fault) || (spec->queue.bytes && !name_check(spec->queue, fault)) ||
        (spec->failure_queue.bytes && !name_check(spec->failure_queue, fault)))
        return false;
    /* A withdrawn timer has let go of its clock, and its schedule no longer matters. */
    if (!progress->withdrawn &&
        (!spec_check(spec, clock, fault) || !report_text_check(spec, fault)))
        return false;
    if (progress->withdrawn && job != JOB_ASSIGNED)
        return REFUSE_VALUE(fault, "it is withdrawn, but no worker holds its job");
    if (job == JOB_ASSIGNED && record->job.attempt == 0)
        return REFUSE_VALUE(fault, "its job is assigned, but has had no attempt");
    if (progress->done && (spec->terms.retain <= 0 || !progress->exhausted || job != JOB_NONE))
        return REFUSE_VALUE(fault, "it is done, but is not retained or has work left");
    if (progress->exhausted ? job == JOB_NONE && !progress->done : job == JOB_FAILED)
        return REFUSE_VALUE(fault, "whether it has an occurrence left contradicts its state");
    if (!progress->exhausted && spec->terms.times > 0 && progress->seq >= spec->terms.times)
        return REFUSE_VALUE(fault, "it has passed its last occurrence, but has not ended");
    return true;
}

static bool needs_job(const struct timer_record *record)
{
    return record->spec.queue.bytes &&
           (record->job.state != JOB_NONE || record->job.last_run.outcome != RUN_NONE ||
            record->job.failures > 0 || record->job.last_ok != 0);
}

static bool needs_details(const struct timer_record *record)
{
    const struct progress *progress = &record->progress;
    /* Without details, it shows its `after` or `at` through `span` or `due`. */
    const nanos shown = record->spec.start == START_AT ? progress->due : progress->span;
    return shown != record->spec.first || progress->seq > 0 || progress->skipped > 0;
}

static void restore_progress(struct timer *timer, const struct progress *progress)
{
    timer->due = progress->due;
    timer->span = progress->span;
    timer->group_paused = progress->group_paused;
    timer->begun = progress->begun;
    timer->exhausted = progress->exhausted;
    timer->shifted = progress->shifted;
    timer->undated = progress->undated && clock_is_realtime(timer->clock);
    if (!timer->has_details)
        return;
    timer->details->lag = progress->lag;
    timer->details->seq = progress->seq;
    timer->details->skipped = progress->skipped;
    timer->details->jitter_seed = progress->jitter_seed;
}

struct timer *restore_prepare(struct clock *clock, struct table_key key,
                              const struct timer_record *record, struct fault *fault)
{
    struct timer *timer = install_prepare(clock, key, &record->spec, needs_details(record), fault);
    if (!timer)
        return NULL;
    restore_progress(timer, &record->progress);
    if (!needs_job(record))
        return timer;
    struct job *job = alloc_job(timer);
    job->history.failures = record->job.failures;
    job->history.last_ok = record->job.last_ok;
    if (history_restore_last(job, &record->job.last_run, fault))
        return timer;
    install_discard(timer);
    return NULL;
}

void restore_job(struct job *job, const struct job_record *record)
{
    job->attempt = record->attempt;
    job->number = record->number;
    job->firing = record->firing;
    job_enter(job, record->state, record->deadline);
    /* Format 1 has no time for a job that was never assigned. */
    job->since = record->started != 0 ? record->started : record->firing.time;
    if (record->state != JOB_ASSIGNED)
        return;
    job->is_inherited = true;
    job->is_aborted = record->aborted;
    job_start_lease(job);
}

void restore_place(struct timer *timer, const struct progress *progress)
{
    if (progress->done)
        heaps_retain_until(timer, timer->due);
    heaps_enqueue(timer);
    /* They differ if the pause was not durable, or a crash cut its sweep short. */
    control_set_flags(timer, timer->paused, group_holds(timer));
    if (timer->start == START_BOOT && !timer->exhausted &&
        progress->boot != timer_space(timer)->core->boot_digest) {
        schedule_set_next(timer, schedule_aim_at_boot(timer));
        heaps_enqueue(timer);
    }
}

static bool check_place(struct space *space, const struct timer_record *record,
                        struct table_key key, struct fault *fault)
{
    if (record->id == 0 || record->id > space->core->used.id)
        return REFUSE_VALUE(fault, "its id was never handed out");
    if (job_state_in(record) == JOB_ASSIGNED && job_find(space, record->job.number))
        return REFUSE_VALUE(fault, "another job has its job's number");
    if (table_lookup(record->progress.withdrawn ? &space->withdrawn : &space->timers, key))
        return REFUSE_VALUE(fault, "another timer has its name");
    return true;
}

static bool restore_timer(struct space *space, const struct timer_record *record,
                          struct fault *fault)
{
    const struct table_key key = table_key(&space->timers, record->spec.name);
    table_prefetch(&space->timers, key.hash);
    struct clock *clock = clock_find(space, record->spec.clock, "clock", fault);
    if (!clock || !restore_check_timer(record, clock, fault) ||
        !check_place(space, record, key, fault))
        return false;
    struct timer *timer = restore_prepare(clock, key, record, fault);
    if (!timer)
        return false;
    timer->is_stored = true;
    timer->spec_changed = false;
    if (timer_job(timer))
        restore_job(timer_job(timer), &record->job);
    install_with_id(timer, record->id, record->progress.withdrawn);
    if (timer->withdrawn) {
        const struct timer *successor = table_lookup(&space->timers, key);
        job_reconsider(successor ? timer_job(successor) : NULL);
        return true;
    }
    restore_place(timer, &record->progress);
    step_clear_events(space);
    return true;
}

static bool restore_run(struct space *space, const struct run_record *record, struct fault *fault)
{
    const struct timer *timer = timer_find(space, record->name, record->timer_id, fault);
    if (!timer || !timer_job(timer))
        return REFUSE_VALUE(fault, "its timer keeps no runs");
    return history_restore_earlier(timer_job(timer), &record->run, record->number, fault);
}

bool restore_check_clock(const struct clock_record *record, struct fault *fault)
{
    const nanos reading = record->position.reading.whole;
    if (record->spec.scale < SCALE_MIN || record->spec.scale > SCALE_MAX || reading < 0 ||
        reading > CLOCK_END)
        return REFUSE_VALUE(fault, "its scale or its reading is out of range");
    return name_check(record->spec.name, fault);
}

void restore_position(struct clock *clock, const struct clock_record *record)
{
    clock->position = record->position;
    if (clock->kind != OWN_MANUAL)
        clock->position.frame = NO_FRAME;
}

static bool restore_clock(struct space *space, const struct clock_record *record,
                          struct fault *fault)
{
    struct clock *clock =
        restore_check_clock(record, fault) ? clock_add(space, &record->spec, fault) : NULL;
    if (clock)
        restore_position(clock, record);
    return clock != NULL;
}

static bool restore_pause(struct space *space, struct text name, struct fault *fault)
{
    struct group *group = name_check(name, fault) ? group_pin(space, name, fault) : NULL;
    if (!group)
        return false;
    group->paused = true;
    group->lifetime = LIFETIME_DURABLE;
    group_unpin(group);
    return true;
}

static bool restore_in(struct space *space, const struct record *record, struct fault *fault)
{
    switch (record->kind) {
    case RECORD_TIMER:
        return restore_timer(space, &record->timer, fault);
    case RECORD_RUN:
        return restore_run(space, &record->run, fault);
    case RECORD_CLOCK:
        return restore_clock(space, &record->clock, fault);
    default:
        return restore_pause(space, record->group, fault);
    }
}

bool restore_record(struct core *core, const struct record *record, struct fault *fault)
{
    struct space *space = core_space(core, record->space);
    if (!space)
        return REFUSE_NO_MEMORY(fault);
    core->memory.waived = true;
    const bool restored = restore_in(space, record, fault);
    core->memory.waived = false;
    return restored;
}

void restore_end(struct core *core)
{
    /* Zones, too, may have changed while the daemon was down. */
    core_redate(core, core->started_far_back ? SWEEP_REWIND : SWEEP_REDATE);
}
