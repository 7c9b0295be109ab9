#include "daemon/core/requests/restore.h"

#include <stdio.h>

#include "daemon/core/lifecycle/install.h"
#include "daemon/core/lifecycle/overlap.h"
#include "daemon/core/lifecycle/owe.h"
#include "daemon/core/requests/control.h"
#include "daemon/core/requests/core.h"
#include "daemon/core/requests/flow.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/host.h"
#include "daemon/core/state/jobs/report_text.h"
#include "daemon/core/state/jobs/watch.h"
#include "proto/name.h"

static enum job_state job_state_in(const struct timer_record *record)
{
    return record->spec.queue.bytes ? record->job.state : JOB_NONE;
}

static bool check_backlog(const struct progress *progress, struct fault *fault)
{
    for (uint32_t i = 0; i < progress->backlog_count; i++) {
        const struct owed *owed = &progress->backlog[i];
        if (owed->seq > progress->seq || owed->count > owed->seq ||
            (owed->count == 0 && owed->reason == SKIP_NONE))
            return REFUSE_VALUE(fault, "its backlog has an occurrence that never came");
    }
    return progress->backlog_count <= LIMIT_BACKLOG ||
           REFUSE_VALUE(fault, "its backlog is too long");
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
    if (progress->withdrawn && job != JOB_ASSIGNED &&
        !(progress->is_overlap && (job == JOB_READY || job == JOB_BACKOFF)))
        return REFUSE_VALUE(fault, "it is withdrawn, but no worker holds its job");
    if ((progress->is_overlap && !progress->origin) ||
        (progress->origin && (!progress->withdrawn || spec->job.overlap < 2)))
        return REFUSE_VALUE(fault, "it carries another timer's job, but is no overlap");
    if (!check_backlog(progress, fault))
        return false;
    if (job == JOB_ASSIGNED && record->job.attempt == 0)
        return REFUSE_VALUE(fault, "its job is assigned, but has had no attempt");
    const bool is_spent = progress->exhausted && progress->backlog_count == 0;
    const bool is_retained = spec->terms.retain > 0 || spec->rare.texts.source.bytes;
    if (progress->done && (!is_retained || !is_spent || job != JOB_NONE))
        return REFUSE_VALUE(fault, "it is done, but is not retained or has work left");
    if (is_spent ? job == JOB_NONE && !progress->done : job == JOB_FAILED)
        return REFUSE_VALUE(fault, "whether it has an occurrence left contradicts its state");
    if (!progress->exhausted && spec->terms.times > 0 && progress->seq >= spec->terms.times)
        return REFUSE_VALUE(fault, "it has passed its last occurrence, but has not ended");
    return true;
}

static bool needs_job(const struct timer_record *record)
{
    return record->spec.queue.bytes &&
           (record->job.state != JOB_NONE || record->job.last_run.outcome != RUN_NONE ||
            record->job.failures > 0 || record->job.last_ok != 0 || record->job.skip_count > 0 ||
            record->job.is_unstarted);
}

static enum timer_form least_form(const struct timer_record *record)
{
    const struct progress *progress = &record->progress;
    if (progress->lag != 0 || progress->jitter_seed != 0)
        return FORM_FULL;
    /* Without details, it shows its `after` or `at` through `span` or `due`. */
    const nanos shown = record->spec.start == START_AT ? progress->due : progress->span;
    return shown != record->spec.first || progress->seq > 0 || progress->skipped > 0 ||
                   progress->backlog_count > 0
               ? FORM_DETAILS
               : FORM_BARE;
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
    timer->details->seq = progress->seq;
    timer->details->skipped = progress->skipped;
    if (timer_has_annex(timer)) {
        own_annex(timer)->lag = progress->lag;
        own_annex(timer)->jitter_seed = progress->jitter_seed & JITTER_SEED_MASK;
    }
    struct extras *extras = timer->details->extras;
    if (!extras)
        return;
    /* It may have come from another machine. */
    if (extras->terms.fixed_jitter)
        schedule_seed_jitter(timer);
    extras->waiting_since = progress->waiting_since;
    extras->alerts = progress->alerts;
    extras->is_overlap = progress->is_overlap;
}

static bool restore_backlog(struct timer *timer, const struct progress *progress,
                            struct fault *fault)
{
    if (progress->backlog_count == 0)
        return true;
    struct backlog *backlog = alloc_backlog(timer);
    return (backlog && backlog_fill(backlog, &timer_space(timer)->quota, progress->backlog,
                                    progress->backlog_count)) ||
           REFUSE_NO_MEMORY(fault);
}

static bool restore_history(struct job *job, const struct job_record *record, struct fault *fault)
{
    struct history *history = &job->history;
    if (!history_restore_last(job, &record->last_run, fault) ||
        !history_restore_skips(job, record->skips, record->skip_count, fault))
        return false;
    history->failures = record->failures;
    history->last_ok = record->last_ok;
    history->is_unstarted = record->is_unstarted;
    /* Format 2 has neither of the next two, but its last run tells as much. */
    const struct run *last = &record->last_run;
    history->was_given_up =
        record->was_given_up || (last->count == 0 && run_has_failed(last) &&
                                 record->state == JOB_NONE && last->seq == record->firing.seq);
    history->ok_seconds = last->outcome == RUN_OK ? run_seconds(last) : record->ok_seconds;
    return true;
}

struct timer *restore_prepare(struct clock *clock, struct table_key key,
                              const struct timer_record *record, struct fault *fault)
{
    struct timer *timer = install_prepare(clock, key, &record->spec, least_form(record), fault);
    if (!timer)
        return NULL;
    restore_progress(timer, &record->progress);
    if (restore_backlog(timer, &record->progress, fault) &&
        (!needs_job(record) || restore_history(alloc_job(timer), &record->job, fault)))
        return timer;
    install_discard(timer);
    return NULL;
}

static nanos grace_left(const struct job *job, nanos start_by)
{
    if (start_by == 0 || queue_is_paused(job_queue(job)))
        return watch_whole_grace(job->timer);
    return nanos_subtract(start_by, core_now(job_space(job)->core, KERNEL_BOOTTIME));
}

/* With no memory for that, it goes on holding its timer's key. */
static void hold_key(struct job *job, struct text key)
{
    struct fault unused;
    struct lane *lane = lane_pin(job_queue(job), text_equal(key, NO_LABEL) ? (struct text){0} : key,
                                 label_name(&job->lane->road->label), &unused);
    if (!lane)
        return;
    lane_take_back(job->lane, job);
    job->lane = lane;
    lane_lend(lane, job);
    lane_unpin(lane);
    queue_reconsider(lane->queue);
}

void restore_job(struct job *job, const struct job_record *record)
{
    struct space *space = job_space(job);
    const nanos now = core_now(space->core, KERNEL_MONOTONIC);
    job->attempt = record->attempt;
    job->number = record->number;
    job->firing = record->firing;
    job->has_begun = record->has_begun || record->attempt > record->awaits_touch;
    if (record->opened == 0 || timer_is_stopped(job->timer))
        job_set_age(job, record->opened);
    else
        job->opened = nanos_subtract(record->opened, record->queue_paused);
    if (job->timer->missed == MISSED_SKIP)
        watch_set_grace(job->timer, grace_left(job, record->start_by));
    job_enter(job, record->state, nanos_subtract(record->deadline, now));
    /* Format 1 has no time for a job that was never assigned. */
    job->since = record->started != 0 ? record->started : record->firing.time;
    if (record->state != JOB_ASSIGNED)
        return;
    if (record->held_key.bytes)
        hold_key(job, record->held_key);
    job->host = host_hold(space, text_of(record->host));
    job->is_inherited = true;
    job->is_aborted = record->aborted;
    job->awaits_touch = record->awaits_touch;
    job->is_confirmed = record->is_confirmed;
    job_start_lease(job);
}

/* What came in the last boot, and had not fired when the daemon stopped, is still owed. */
static void follow_boot(struct timer *timer)
{
    const nanos stopped = timer_space(timer)->core->stopped.of[timer->clock->kernel];
    if (timer_is_stopped(timer))
        owe_pause_until(timer, timer, stopped);
    else if (timer_state(timer) == TIMER_WAITING)
        owe_until(timer, timer, stopped);
    if (!timer->exhausted) {
        timer->begun = timer->begun && timer_rest(timer) == NO_PERIOD;
        schedule_set_next(timer, schedule_aim_at_boot(timer));
    }
    heaps_enqueue(timer);
    /* Or the next start would count this boot's time on from the last boot's schedule. */
    unsaved_add_timer(timer);
}

/* Overdue timers would otherwise all fire together, which is what their jitter is there to prevent.
 */
static void spread(struct timer *timer)
{
    const struct details *details = timer_details(timer);
    const nanos now = clock_now(timer->clock);
    if (timer_annex(timer)->jitter == 0 || timer->place != PLACE_DUE ||
        timer_deadline(timer) >= now || timer->clock->kind == OWN_MANUAL)
        return;
    nanos room = timer_annex(timer)->jitter;
    const struct next next = timer_repeats(timer) && !timer->exhausted && timer->due <= now
                                 ? schedule_stretch(timer, now, UINT64_MAX).after
                                 : (struct next){0};
    if (next.exists)
        room = nanos_min(room, nanos_subtract(next.due, now));
    if (timer->missed == MISSED_SKIP)
        room = nanos_min(
            room, nanos_subtract(nanos_add(timer_deadline(timer), timer_grace(timer)), now) / 2);
    const struct hash_seed seed = {{timer_annex(timer)->jitter_seed, 1}};
    if (room > 0)
        heaps_put_off(timer, now + (nanos)(hash_number(&seed, details->seq) % (uint64_t)room));
}

static bool has_lost_pause(const struct timer *timer)
{
    return timer->group_paused && !group_holds(timer);
}

void restore_place(struct timer *timer, const struct progress *progress)
{
    if (progress->done)
        heaps_retain_until(timer, timer->due);
    heaps_enqueue(timer);
    /* They differ if the pause was not durable, or a crash cut its sweep short. */
    if (timer->is_stored && timer_policy(timer) && has_lost_pause(timer))
        timer_space(timer)->has_lost_pauses = true;
    else
        control_set_flags(timer, timer->paused, group_holds(timer), &(struct resuming){0});
    if (!timer->has_details || timer->is_gone)
        return;
    if (timer->start == START_BOOT && !timer->exhausted &&
        progress->boot != timer_space(timer)->core->boot_digest)
        follow_boot(timer);
    spread(timer);
    watch_arm(timer);
}

static bool check_place(struct space *space, const struct timer_record *record,
                        struct table_key key, struct fault *fault)
{
    if (record->id == 0 || record->id > space->core->used.id)
        return REFUSE_VALUE(fault, "its id was never handed out");
    if (job_state_in(record) == JOB_ASSIGNED && job_find(space, record->job.number))
        return REFUSE_VALUE(fault, "another job has its job's number");
    if (!record->progress.withdrawn && table_lookup(&space->timers, key))
        return REFUSE_VALUE(fault, "another timer has its name");
    return true;
}

static bool restore_timer(struct space *space, const struct timer_record *record,
                          struct fault *fault)
{
    const struct table_key key = table_key(&space->timers, record->spec.name);
    table_prefetch(&space->timers, key.hash);
    struct clock *clock = clock_find(space, record->spec.clock, "clock", fault);
    if (!clock || !restore_check_timer(record, clock, fault))
        return false;
    struct timer *timer = restore_prepare(clock, key, record, fault);
    if (!timer)
        return false;
    /* Only now, when its bucket has had time to reach the cache. */
    if (!check_place(space, record, key, fault)) {
        install_discard(timer);
        return false;
    }
    timer->is_stored = true;
    timer->spec_changed = false;
    if (timer_job(timer))
        restore_job(timer_job(timer), &record->job);
    if (record->progress.origin)
        timer->details->extras->row_id = record->id;
    install_with_id(timer, record->progress.origin ? record->progress.origin : record->id,
                    record->progress.withdrawn);
    if (record->progress.is_overlap)
        job_reconsider(timer_job(timer));
    if (!timer->withdrawn)
        restore_place(timer, &record->progress);
    /* The jobs of one name come in any order. */
    struct timer *named = withdrawn_first(timer) ? table_lookup(&space->timers, key) : NULL;
    if (named && timer_state(named) == TIMER_WAITING) {
        overlap_follow_pause(named);
        job_reconsider(timer_job(named));
        heaps_enqueue(named);
    }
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
    case RECORD_QUEUE:
        return flow_restore(space, record->queue.name, &record->queue.flow, fault);
    case RECORD_ACCOUNT:
        snprintf(space->account, sizeof space->account, "%.*s", TEXT_ARGS(record->account.name));
        space->is_held = record->account.is_held;
        return true;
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

static void resume_graces(struct space *space)
{
    LIST_FOR_EACH (link, &space->open_jobs) {
        struct timer *timer = CONTAINER_OF(link, struct job, open)->timer;
        if (watch_has_grace(timer))
            watch_resume_grace(timer);
    }
}

/* This waits for all timers to be back, since followers must hear of the skips that it makes. */
static void end_lost_pauses(struct space *space)
{
    struct table_cursor cursor = {0};
    for (struct timer *timer; (timer = table_next(&space->timers, &cursor));
         step_clear_events(space))
        if (has_lost_pause(timer)) {
            control_set_flags(timer, timer->paused, false, &(struct resuming){0});
            spread(timer);
        }
    space->has_lost_pauses = false;
}

void restore_end(struct core *core)
{
    struct table_cursor spaces = {0};
    for (struct space *space; (space = table_next(&core->spaces, &spaces));) {
        struct table_cursor queues = {0};
        for (struct queue *queue; (queue = table_next(&space->queues, &queues)); queue_unpin(queue))
            queue->pins++;
        if (space->has_lost_pauses)
            end_lost_pauses(space);
        if (space->watches.reserved > 0)
            resume_graces(space);
    }
    /* Zones, too, may have changed while the daemon was down. */
    core_redate(core, core->started_far_back ? SWEEP_REWIND : SWEEP_REDATE);
}
