#include "daemon/core/lifecycle/overlap.h"

#include "daemon/core/lifecycle/install.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/unsaved.h"

static void give(struct timer *timer, struct job *job, const struct history *history, nanos age)
{
    timer->details->job = job;
    job->timer = timer;
    job->history = *history;
    job_set_age(job, age);
    job_follow_policy(job);
    watch_arm(timer);
    unsaved_add_timer(timer);
}

/* The history stays with the timer. */
static void trade_jobs(struct timer *timer, struct timer *overlap)
{
    struct job *own = timer_job(timer);
    struct job *other = alloc_job(overlap);
    const struct history history = own->history;
    const struct history blank = other->history;
    const nanos own_age = job_age(own);
    if (timer->details->extras && job_terms_of(own)->max_age == NO_PERIOD) {
        bool *reported = &timer->details->extras->alerts.has_reported_overdue;
        bool *other_reported = &overlap->details->extras->alerts.has_reported_overdue;
        const bool was_reported = *reported;
        *reported = *other_reported;
        *other_reported = was_reported;
    }
    give(timer, other, &history, job_age(other));
    give(overlap, own, &blank, own_age);
}

bool overlap_make_room(struct timer *timer)
{
    struct space *space = timer_space(timer);
    struct timer_spec spec = timer_spec_of(timer);
    struct fault unused;
    const struct quota_trial trial = quota_begin_trial(&space->quota);
    struct timer *overlap = install_prepare(
        timer->clock, (struct table_key){spec.name, timer->link.hash}, &spec, FORM_FULL, &unused);
    quota_end_trial(&space->quota, trial);
    if (overlap && !quota_admits(&space->quota, trial, 0, &unused)) {
        install_discard(overlap);
        overlap = NULL;
    }
    timer->details->extras->is_crowded = !overlap;
    if (!overlap)
        return false;
    overlap->group_paused = timer->group_paused;
    overlap->details->extras->is_overlap = true;
    overlap->details->extras->row_id = space_take_id(space);
    install_with_id(overlap, timer_id(timer), true);
    trade_jobs(timer, overlap);
    return true;
}

struct timer *overlap_hand_over(struct job *job)
{
    struct timer *timer = job->timer;
    struct timer *overlap = timer->withdrawn ? NULL : withdrawn_first_overlap(timer);
    if (!overlap)
        return timer;
    /* The timer's lane may have room for only one of the two. */
    if (job->state == JOB_READY)
        job_enter(job, JOB_PARKED, 0);
    trade_jobs(timer, overlap);
    return overlap;
}

void overlap_follow_pause(struct timer *timer)
{
    for (struct timer *each = withdrawn_first(timer); each; each = withdrawn_next(each)) {
        if (!timer_is_overlap(each) ||
            (each->paused == timer->paused && each->group_paused == timer->group_paused))
            continue;
        const nanos age = job_age(timer_job(each));
        each->paused = timer->paused;
        each->group_paused = timer->group_paused;
        job_set_age(timer_job(each), age);
        job_reconsider(timer_job(each));
        watch_arm(each);
        unsaved_add_timer(each);
    }
}
