#include "daemon/core/requests/record.h"

#include "daemon/core/lifecycle/follow.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/group.h"
#include "daemon/core/state/jobs/slot.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/withdrawn.h"

static void describe_open_job(const struct job *job, struct job_record *record)
{
    const struct core *core = job_space(job)->core;
    const nanos now = core_now(core, KERNEL_MONOTONIC);
    record->opened = timer_is_stopped(job->timer) ? job_age(job) : now - job_age(job);
    record->queue_paused = stopwatch_read(&job_queue(job)->flow.pause, now);
    const struct label *key = &job->lane->key->label;
    if (key != &timer_policy(job->timer)->key.lane->key->label)
        record->held_key = key->name ? label_name(key) : NO_LABEL;
    if (job->state == JOB_BACKOFF)
        record->deadline = job_deadline(job);
    if (watch_has_grace(job->timer))
        record->start_by = nanos_add(core_now(core, KERNEL_BOOTTIME), watch_grace(job->timer));
}

static void describe_job(const struct job *job, struct job_record *record)
{
    const struct history *history = &job->history;
    *record = (struct job_record){
        .state = job->state == JOB_PARKED ? JOB_READY : job->state,
        .attempt = job->attempt,
        .number = job->number,
        .started = job->since,
        .firing = job->firing,
        .aborted = job->is_aborted,
        .has_begun = job->has_begun && job_is_open(job),
        .awaits_touch = job->awaits_touch,
        .is_confirmed = job->is_confirmed,
        .host = job->host,
        .ok_seconds = history->ok_seconds,
        .is_unstarted = history->is_unstarted,
        .was_given_up = history->was_given_up,
        .skips = history->archive ? history->archive->skips : NULL,
        .skip_count = history->archive ? history->archive->skip_count : 0,
        .failures = history->failures,
        .last_ok = history->last_ok,
        .last_run = history->last,
    };
    if (job_is_open(job))
        describe_open_job(job, record);
}

static void describe_extras(const struct timer *timer, const struct timer_spec *spec,
                            struct progress *progress)
{
    const struct extras *extras = timer->details->extras;
    progress->waiting_since = extras->terms.max_wait != NO_PERIOD ? extras->waiting_since : 0;
    progress->origin = extras->row_id ? timer_id(timer) : 0;
    progress->is_overlap = extras->is_overlap;
    progress->alerts = extras->alerts;
    if (spec->job.max_age == NO_PERIOD)
        progress->alerts.fresh_at = 0;
    progress->backlog = timer_backlog(timer) ? backlog_first(&extras->backlog) : NULL;
    progress->backlog_count = extras->backlog.count;
}

void record_of_timer(const struct timer *timer, struct timer_record *record)
{
    const struct details *details = timer_details(timer);
    const struct job *job = details->job;
    record->id = timer_row_id(timer);
    record->is_new = !timer->is_stored;
    record->spec_changed = true;
    record->last_run_changed = true;
    record->skips_changed = true;
    record->backlog_changed = true;
    record->runs_gone_below = 0;
    record->spec = timer_spec_of(timer);
    record->progress = (struct progress){
        .due = timer->due,
        .span = timer->span,
        .lag = timer_annex(timer)->lag,
        .seq = details->seq,
        .skipped = details->skipped,
        .jitter_seed = timer_annex(timer)->jitter_seed,
        .boot = timer->start == START_BOOT ? timer_space(timer)->core->boot_digest : 0,
        .group_paused = timer->group_paused,
        .begun = timer->begun,
        .exhausted = timer->exhausted,
        .shifted = timer->shifted,
        .undated = timer->undated,
        .done = timer->place == PLACE_RETAINED,
        .withdrawn = timer->withdrawn,
    };
    if (details->extras)
        describe_extras(timer, &record->spec, &record->progress);
    if (job)
        describe_job(job, &record->job);
    else if (timer_policy(timer))
        record->job = (struct job_record){.firing.frame = NO_FRAME};
}

static struct run_record describe_run(const struct timer *timer, const struct past_run *past)
{
    return (struct run_record){timer_id(timer), past->number, timer_name(timer), past->run};
}

bool record_of_run(const struct timer *timer, uint64_t after, struct run_record *record)
{
    const struct job *job = timer_job(timer);
    const struct past_run *past = job ? history_after(&job->history, after) : NULL;
    if (past)
        *record = describe_run(timer, past);
    return past != NULL;
}

void record_of_clock(const struct clock *clock, struct clock_record *record)
{
    *record = (struct clock_record){
        .spec = {clock_name(clock), clock->kind == OWN_MANUAL, clock->paused, clock->scale,
                 clock->lifetime},
        .position = clock->position,
    };
}

bool record_of_queue(const struct queue *queue, struct queue_record *record)
{
    *record = (struct queue_record){queue_name(queue), queue->flow};
    return queue->is_kept ||
           (queue_exists(queue) && (queue->flow.pause.total > 0 || queue->held_until != 0));
}

/* The object may be freed as it is taken, so its name is copied. */
static struct text keep_name(struct unsaved *unsaved, struct text name)
{
    memcpy(unsaved->taken_name, name.bytes, name.length);
    return (struct text){unsaved->taken_name, name.length};
}

static void take_clock(struct unsaved *unsaved, struct record *record)
{
    struct clock *clock = CONTAINER_OF(list_take_first(&unsaved->clocks), struct clock, unsaved);
    record->kind = clock->is_gone ? RECORD_CLOCK_GONE : RECORD_CLOCK;
    record->space = clock->space->key;
    record_of_clock(clock, &record->clock);
    record->clock.spec.name = keep_name(unsaved, clock_name(clock));
    clock_unpin(clock);
}

static void take_group(struct unsaved *unsaved, struct record *record)
{
    struct group *group = CONTAINER_OF(list_take_first(&unsaved->groups), struct group, unsaved);
    record->kind = group_pause_is_durable(group) ? RECORD_GROUP_PAUSED : RECORD_GROUP_RESUMED;
    record->space = group->space->key;
    record->group = keep_name(unsaved, group_name(group));
    group_unpin(group);
}

static void take_queue(struct unsaved *unsaved, struct record *record)
{
    struct queue *queue = CONTAINER_OF(unsaved->queues.next, struct queue, unsaved);
    queue->is_stored = record_of_queue(queue, &record->queue);
    if (!queue_is_paused(queue))
        record->queue.flow.resumes_at = queue->held_until;
    record->kind = queue->is_stored ? RECORD_QUEUE : RECORD_QUEUE_GONE;
    record->space = queue->space->key;
    record->queue.name = keep_name(unsaved, queue_name(queue));
    list_remove(&queue->unsaved);
    queue_unpin(queue);
}

static void take_account(struct unsaved *unsaved, struct record *record)
{
    const struct space *space =
        CONTAINER_OF(list_take_first(&unsaved->accounts), struct space, unsaved);
    record->kind = RECORD_ACCOUNT;
    record->space = space->key;
    record->account =
        (struct account_record){text_of(space->account[0] ? space->account : NULL), space->is_held};
}

/* As a withdrawn timer that has only what its job needs. */
static void describe_slot(const struct job *job, struct timer_record *record)
{
    struct timer_spec *spec = &record->spec;
    *spec = timer_spec_defaults;
    spec->name = timer_name(job->timer);
    spec->clock = text_of(timeline_clock_name(KERNEL_BOOTTIME));
    spec->start = START_AFTER;
    spec->lifetime = LIFETIME_DURABLE;
    spec->queue = queue_name(job_queue(job));
    spec->key = label_name(&job->lane->key->label);
    spec->job.lease = job_terms_of(job)->lease;
    record->progress = (struct progress){.begun = true, .exhausted = true, .withdrawn = true};
    describe_job(job, &record->job);
    record->job.last_run = (struct run){0};
    record->job.skip_count = 0;
}

static void take_slot(struct unsaved *unsaved, struct record *record)
{
    struct slot *slot = CONTAINER_OF(list_take_first(&unsaved->slots), struct slot, unsaved);
    const struct job *job = job_find(slot->space, slot->number);
    record->kind = job ? RECORD_TIMER : RECORD_TIMER_GONE;
    record->space = slot->space->key;
    record->timer = (struct timer_record){.id = slot->row_id,
                                          .is_new = !slot->is_stored,
                                          .spec_changed = true,
                                          .last_run_changed = true,
                                          .skips_changed = true,
                                          .backlog_changed = true};
    slot->is_stored = true;
    if (job)
        describe_slot(job, &record->timer);
    else
        slot_free(slot);
}

static void take_changes(struct timer *timer, struct timer_record *record)
{
    record_of_timer(timer, record);
    record->spec_changed = timer->spec_changed;
    record->last_run_changed = record->is_new;
    struct extras *extras = timer_details(timer)->extras;
    /* An edit may have taken its skips or its backlog away with their memory. */
    record->skips_changed = record->spec_changed;
    record->backlog_changed = record->spec_changed || (extras && extras->backlog.has_changed);
    if (extras)
        extras->backlog.has_changed = false;
    record->was_only_assigned = timer->was_only_assigned;
    timer->spec_changed = false;
    timer->is_stored = true;
    /* An edit may have taken its queue away, and its runs with it, and then given it another. */
    const bool may_have_lost_runs = record->spec_changed && timer_policy(timer);
    struct history *history = timer_job(timer) ? &timer_job(timer)->history : NULL;
    const struct past_run *oldest = history ? history_next(history, NULL) : NULL;
    if (!record->is_new && (may_have_lost_runs || (history && history->was_cut)))
        record->runs_gone_below = oldest ? oldest->number : INT64_MAX;
    if (!history)
        return;
    record->last_run_changed |= history->last_changed;
    record->skips_changed |= history->skips_changed;
    history->last_changed = false;
    history->skips_changed = false;
    history->was_cut = false;
}

/* NULL unless it has runs that the store has yet to take. */
static struct archive *unsaved_runs(const struct timer *timer)
{
    struct archive *archive =
        !timer->is_gone && timer_job(timer) ? timer_job(timer)->history.archive : NULL;
    return archive && archive->first_unsaved ? archive : NULL;
}

static void take_run(struct timer *timer, struct run_record *record)
{
    struct archive *archive = unsaved_runs(timer);
    *record = describe_run(timer, archive->first_unsaved);
    archive->first_unsaved = history_next(&timer_job(timer)->history, archive->first_unsaved);
}

static void take_removal(struct timer *timer, struct record *record)
{
    record->kind = RECORD_TIMER_GONE;
    record->timer.id = timer_row_id(timer);
    record->timer.is_new = !timer->is_stored;
    record->timer.has_heir = timer->has_heir;
    timer->is_stored = false;
}

bool record_take_removal(struct unsaved *unsaved, struct timer **cursor, struct record *record)
{
    struct timer *timer = *cursor ? timer_saving(*cursor)->next : unsaved->first_timer;
    while (timer && !(timer->is_gone && timer->is_stored && !timer->has_heir))
        timer = timer_saving(timer)->next;
    if (timer)
        take_removal(timer, record);
    *cursor = timer;
    return timer != NULL;
}

/* A timer stays first in the list until its runs have been taken too. */
static void take_timer(struct unsaved *unsaved, struct record *record)
{
    struct timer *timer = unsaved->first_timer;
    record->space = timer_space(timer)->key;
    if (timer->is_gone) {
        take_removal(timer, record);
    } else if (unsaved->first_is_taken) {
        record->kind = RECORD_RUN;
        take_run(timer, &record->run);
    } else {
        record->kind = RECORD_TIMER;
        take_changes(timer, &record->timer);
    }
    unsaved->first_is_taken = unsaved_runs(timer) != NULL;
    if (unsaved->first_is_taken)
        return;
    unsaved->count--;
    unsaved->first_timer = timer_saving(timer)->next;
    timer->is_unsaved = false;
    timer_saving(timer)->ticket = unsaved->ticket;
    if (timer->is_buried)
        alloc_free(timer);
}

/* Tells followers until one has something to save. */
static void finish_telling(struct unsaved *unsaved)
{
    while (!unsaved->first_timer && !list_is_empty(&unsaved->heads)) {
        struct head *head = CONTAINER_OF(unsaved->heads.next, struct head, unsaved);
        if (follow_tell_one(head))
            continue;
        list_remove(&head->unsaved);
        unsaved->count--;
        chain_unpin(head);
    }
}

bool record_take(struct unsaved *unsaved, struct record *record)
{
    finish_telling(unsaved);
    if (unsaved->count == 0)
        return false;
    if (unsaved->first_timer) {
        take_timer(unsaved, record);
        return true;
    }
    unsaved->count--;
    if (!list_is_empty(&unsaved->groups))
        take_group(unsaved, record);
    else if (!list_is_empty(&unsaved->clocks))
        take_clock(unsaved, record);
    else if (!list_is_empty(&unsaved->queues))
        take_queue(unsaved, record);
    else if (!list_is_empty(&unsaved->slots))
        take_slot(unsaved, record);
    else
        take_account(unsaved, record);
    return true;
}
