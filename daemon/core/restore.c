#include "daemon/core/restore.h"

#include "daemon/core/internal.h"
#include "daemon/core/place.h"
#include "proto/name.h"

static bool check_timer(struct space *space, const struct timer_record *record,
                        const struct clock *clock, struct fault *fault)
{
    const struct timer_spec *spec = &record->spec;
    const struct progress *progress = &record->progress;
    const enum job_state job = spec->queue.bytes ? record->job.state : JOB_NONE;
    if (!name_check(spec->name, fault) || (spec->queue.bytes && !name_check(spec->queue, fault)))
        return false;
    /* A withdrawn timer has let go of its clock, and its schedule no longer matters. */
    if (!progress->withdrawn && !spec_check(spec, clock, fault))
        return false;
    if (record->id == 0 || record->id > space->core->used.id)
        return REFUSE_VALUE(fault, "its id was never handed out");
    if (job == JOB_ASSIGNED && job_find(space, record->job.number))
        return REFUSE_VALUE(fault, "another job has its job's number");
    if (progress->withdrawn && job != JOB_ASSIGNED)
        return REFUSE_VALUE(fault, "it is withdrawn, but no worker holds its job");
    if (progress->done && (spec->terms.retain <= 0 || !progress->exhausted || job != JOB_NONE))
        return REFUSE_VALUE(fault, "it is done, but is not retained or has work left");
    if (progress->exhausted ? job == JOB_NONE && !progress->done : job == JOB_FAILED)
        return REFUSE_VALUE(fault, "whether it has an occurrence left contradicts its state");
    if (!progress->exhausted && spec->terms.times > 0 && progress->seq >= spec->terms.times)
        return REFUSE_VALUE(fault, "it has passed its last occurrence, but has not ended");
    return true;
}

static bool restore_job(struct job *job, const struct job_record *record, struct fault *fault)
{
    struct space *space = timer_space(job->timer);
    job->last_run = record->last_run;
    if (!quota_copy(&space->quota, record->last_run.result, &job->last_run.result, fault))
        return false;
    job->attempt = record->attempt;
    job->number = record->number;
    job->started = record->started;
    job->firing = record->firing;
    job_enter(job, record->state, record->deadline);
    if (record->state == JOB_ASSIGNED) {
        job->is_inherited = true;
        job_touch(job);
    }
    return true;
}

static bool restore_progress(struct timer *timer, const struct timer_record *record,
                             struct fault *fault)
{
    const struct progress *progress = &record->progress;
    /* A plain timer shows its `after` or `at` through `span` or `due`, unless it was shifted. */
    const nanos shown = record->spec.start == START_AT ? progress->due : progress->span;
    if (shown != record->spec.first && !timer_add_details(timer, fault))
        return false;
    timer->due = progress->due;
    timer->span = progress->span;
    timer->group_paused = progress->group_paused;
    timer->begun = progress->begun;
    timer->exhausted = progress->exhausted;
    timer->shifted = progress->shifted;
    timer->undated = progress->undated && clock_is_realtime(timer->clock);
    timer->is_stored = true;
    struct details *details = timer->details;
    if (!details)
        return true;
    details->first = record->spec.first;
    details->lag = progress->lag;
    details->seq = progress->seq;
    details->skipped = progress->skipped;
    details->jitter_seed = progress->jitter_seed;
    return !details->job || restore_job(details->job, &record->job, fault);
}

static bool restore_timer(struct space *space, const struct timer_record *record,
                          struct fault *fault)
{
    const struct timer_spec *spec = &record->spec;
    const bool is_withdrawn = record->progress.withdrawn;
    struct clock *clock = clock_find(space, spec->clock, "clock", fault);
    if (!clock || !check_timer(space, record, clock, fault))
        return false;
    const struct table_key key = table_key(&space->timers, spec->name);
    struct timer *timer = timer_prepare(clock, key, spec, fault);
    if (!timer)
        return false;
    const bool group_is_paused = timer->group_paused;
    const bool is_taken = table_lookup(is_withdrawn ? &space->withdrawn : &space->timers, key);
    if (is_taken || !restore_progress(timer, record, fault)) {
        timer_discard(timer);
        return is_taken && REFUSE_VALUE(fault, "another timer has its name");
    }

    timer_install(timer, record->id, is_withdrawn);
    if (is_withdrawn) {
        const struct timer *successor = table_lookup(&space->timers, key);
        if (successor && timer_details(successor)->job)
            job_reconsider(successor->details->job);
        return true;
    }
    if (record->progress.done)
        place_retain_until(timer, timer->due);
    place_enqueue(timer);
    /* They differ if the pause was not durable, or a crash cut its sweep short. */
    control_set_flags(timer, timer->paused, group_is_paused);
    timer_clear_events(space);
    return true;
}

static bool restore_clock(struct space *space, const struct clock_record *record,
                          struct fault *fault)
{
    const nanos reading = record->position.reading.whole;
    if (record->spec.scale < SCALE_MIN || record->spec.scale > SCALE_MAX || reading < 0 ||
        reading > CLOCK_END)
        return REFUSE_VALUE(fault, "its scale or its reading is out of range");
    struct clock *clock =
        name_check(record->spec.name, fault) ? clock_add(space, &record->spec, fault) : NULL;
    if (!clock)
        return false;
    clock->position = record->position;
    if (clock->kind != OWN_MANUAL)
        clock->position.frame = NO_FRAME;
    return true;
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

bool restore_record(struct core *core, const struct record *record, struct fault *fault)
{
    struct space *space = core_space(core, record->space);
    if (!space)
        return REFUSE_NO_MEMORY(fault);
    core->memory.waived = true;
    const bool restored = record->kind == RECORD_TIMER ? restore_timer(space, &record->timer, fault)
                          : record->kind == RECORD_CLOCK
                              ? restore_clock(space, &record->clock, fault)
                              : restore_pause(space, record->group, fault);
    core->memory.waived = false;
    return restored;
}

void restore_end(struct core *core)
{
    /* Zones, too, may have changed while the daemon was down. */
    core_redate(core, core->started_far_back ? SWEEP_REWIND : SWEEP_REDATE);
}
