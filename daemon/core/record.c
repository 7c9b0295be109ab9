#include "daemon/core/record.h"

#include "daemon/core/internal.h"

void record_of_timer(const struct timer *timer, struct timer_record *record)
{
    const struct details *details = timer_details(timer);
    const struct job *job = details->job;
    record->id = timer_id(timer);
    record->is_plain = !timer->details;
    record->is_new = !timer->is_stored;
    record->spec_changed = true;
    record->last_run_changed = true;
    record->runs_gone_below = 0;
    record->spec = timer_spec_of(timer);
    record->progress = (struct progress){
        .due = timer->due,
        .span = timer->span,
        .lag = details->lag,
        .seq = details->seq,
        .skipped = details->skipped,
        .jitter_seed = details->jitter_seed,
        .group_paused = timer->group_paused,
        .begun = timer->begun,
        .exhausted = timer->exhausted,
        .shifted = timer->shifted,
        .undated = timer->undated,
        .done = timer->place == PLACE_RETAINED,
        .withdrawn = timer->withdrawn,
    };
    if (job)
        record->job = (struct job_record){
            .state = job->state == JOB_PARKED ? JOB_READY : job->state,
            .attempt = job->attempt,
            .number = job->number,
            .started = job->started,
            .deadline = job->deadline,
            .firing = job->firing,
            .last_run = job->last_run,
        };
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
    record->clock = (struct clock_record){
        .spec = {keep_name(unsaved, clock_name(clock)), clock->kind == OWN_MANUAL, clock->paused,
                 clock->scale, clock->lifetime},
        .position = clock->position,
    };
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

static void take_timer(struct unsaved *unsaved, struct record *record)
{
    struct timer *timer = unsaved->first_timer;
    unsaved->first_timer = timer->next_unsaved;
    timer->is_unsaved = false;
    timer->ticket = unsaved->ticket;
    record->space = timer_space(timer)->key;
    if (!timer->is_gone) {
        record->kind = RECORD_TIMER;
        record_of_timer(timer, &record->timer);
        timer->is_stored = true;
        return;
    }
    record->kind = RECORD_TIMER_GONE;
    record->timer.id = timer_id(timer);
    record->timer.is_new = !timer->is_stored;
    if (timer->is_buried)
        timer_destroy(timer);
}

bool record_take(struct unsaved *unsaved, struct record *record)
{
    if (unsaved->count == 0)
        return false;
    unsaved->count--;
    if (unsaved->first_timer)
        take_timer(unsaved, record);
    else if (!list_is_empty(&unsaved->groups))
        take_group(unsaved, record);
    else
        take_clock(unsaved, record);
    return true;
}
