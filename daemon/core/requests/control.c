#include "daemon/core/requests/control.h"

#include "daemon/core/lifecycle/attempt.h"
#include "daemon/core/lifecycle/drop.h"
#include "daemon/core/lifecycle/fire.h"
#include "daemon/core/lifecycle/overlap.h"
#include "daemon/core/lifecycle/owe.h"
#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/unsaved.h"

/* True if it dropped any. */
static bool end_pause(struct timer *timer, struct resuming *resuming)
{
    bool has_dropped = false;
    if (timer_backlog(timer)) {
        resuming->skipped += backlog_end_pause(timer_backlog(timer), resuming->drops_all);
        has_dropped = timer_state(timer) == TIMER_RUNNING &&
                      (timer->exhausted || timer->due >= timer_now(timer)) &&
                      drop_stale(timer, timer_now(timer), SKIP_PAUSED);
    }
    struct stretch passed;
    if (!(resuming->drops_all ? schedule_dates_in_pause : schedule_passed_dates)(timer, &passed))
        return has_dropped;
    resuming->skipped += passed.count;
    drop_stretch(timer, &passed, SKIP_PAUSED);
    return true;
}

bool control_set_flags(struct timer *timer, bool paused, bool group_paused,
                       struct resuming *resuming)
{
    if (paused == timer->paused && group_paused == timer->group_paused) {
        unsaved_await_timer(timer);
        return false;
    }
    const bool was_stopped = timer_is_stopped(timer);
    const nanos old_now = timer_now(timer);
    struct job *job = timer_job(timer);
    const nanos age = job ? job_age(job) : 0;
    /* Dates that came before the pause are not dropped with those that pass in it. */
    if (!was_stopped && schedule_keeps_dates(timer))
        owe_until(timer, timer, old_now);
    timer->paused = paused;
    timer->group_paused = group_paused;
    if (job)
        job_set_age(job, age);
    overlap_follow_pause(timer);
    unsaved_add_timer(timer);
    const enum timer_state state = timer_state(timer);
    if (was_stopped == timer_is_stopped(timer) || state == TIMER_DONE || state == TIMER_FAILED)
        return false;

    space_emit(timer_space(timer), was_stopped ? EVENT_RESUMED : EVENT_PAUSED, timer);
    if (timer->due != NEVER)
        timer->due = nanos_add(timer->due, timer_now(timer) - old_now);
    job_reconsider(job);
    watch_arm(timer);
    if (was_stopped && end_pause(timer, resuming))
        retire_or_enqueue(timer);
    else
        heaps_enqueue(timer);
    return true;
}

uint32_t control_cancel(struct timer *timer)
{
    return retire_cancel(timer);
}

static bool check_writable(const struct timer *timer, struct fault *fault)
{
    return unsaved_check_writable(timer_space(timer), timer_is_durable(timer), fault);
}

bool control_set_paused(struct timer *timer, bool paused, struct resuming *resuming, bool *changed,
                        struct fault *fault)
{
    *changed = paused != timer->paused;
    if (*changed && !check_writable(timer, fault))
        return false;
    control_set_flags(timer, paused, timer->group_paused, resuming);
    return true;
}

static bool check_idle(const struct timer *timer, struct fault *fault)
{
    const enum timer_state state = timer_state(timer);
    if (state == TIMER_WAITING)
        return REFUSE(fault, FAULT_BUSY, NULL,
                      "timer \"%.*s\" is waiting for its job; try again once that has ended",
                      TEXT_ARGS(timer_name(timer)));
    if (state == TIMER_DONE)
        return REFUSE_PARAM(fault, "name", "timer \"%.*s\" is done; set it again instead",
                            TEXT_ARGS(timer_name(timer)));
    return true;
}

static bool check_movable(const struct timer *timer, struct fault *fault)
{
    if (timer_state(timer) == TIMER_FAILED)
        return REFUSE_PARAM(fault, "name",
                            "timer \"%.*s\" has failed and has no next firing; trigger it, or set "
                            "it again",
                            TEXT_ARGS(timer_name(timer)));
    if (timer_head(timer).bytes)
        return REFUSE_PARAM(fault, "name",
                            "timer \"%.*s\" follows another, and has no firing of its own to move",
                            TEXT_ARGS(timer_name(timer)));
    if (timer->exhausted && timer_state(timer) >= TIMER_PAUSED)
        return REFUSE(fault, FAULT_BUSY, NULL,
                      "timer \"%.*s\" has only occurrences left that are due already",
                      TEXT_ARGS(timer_name(timer)));
    return check_idle(timer, fault) && check_writable(timer, fault);
}

static void note_update(struct timer *timer)
{
    space_emit(timer_space(timer), EVENT_UPDATED, timer);
    retire_or_enqueue(timer);
}

bool control_restart(struct timer *timer, struct fault *fault)
{
    if (clock_is_realtime(timer->clock) && timer_state(timer) != TIMER_WAITING)
        return REFUSE_PARAM(fault, "name",
                            "timer \"%.*s\" is on realtime, which keeps dates and cannot be "
                            "restarted; shift it, or set it again",
                            TEXT_ARGS(timer_name(timer)));
    if (timer->start == START_BOOT)
        return REFUSE_PARAM(fault, "name",
                            "timer \"%.*s\" counts from the boot and cannot be restarted; trigger "
                            "it instead",
                            TEXT_ARGS(timer_name(timer)));
    if (!check_movable(timer, fault))
        return false;
    const struct timer_spec spec = timer_spec_of(timer);
    const bool uses_period =
        spec.start == START_EVERY || (spec_repeats(&spec) && timer_details(timer)->seq > 0);
    const nanos now = timer_now(timer);
    timer->begun = timer_details(timer)->seq > 0;
    schedule_set_next(timer, uses_period ? schedule_aim_from_now(timer)
                                         : schedule_aim(timer, now, nanos_add(now, spec.first)));
    note_update(timer);
    return true;
}

bool control_shift(struct timer *timer, nanos by, struct fault *fault)
{
    if (!check_movable(timer, fault))
        return false;
    if (timer->start == START_BOOT && schedule_remaining(timer) == NEVER)
        return REFUSE_PARAM(fault, "name",
                            "timer \"%.*s\" has no firing to shift until the next boot",
                            TEXT_ARGS(timer_name(timer)));
    heaps_keep_up_with_ticks(timer);
    /* A stopped realtime timer is shifted from the date that it shows, not one that has passed. */
    struct stretch passed;
    const bool has_passed =
        timer_is_stopped(timer) && schedule_dates_in_pause(timer, &passed) && passed.after.exists;
    const nanos from = has_passed ? passed.after.due : timer->due;
    if (from == NEVER && timer_is_open_ended(timer))
        return REFUSE_PARAM(
            fault, "name", "timer \"%.*s\" has no time yet for the firing after those that are due",
            TEXT_ARGS(timer_name(timer)));
    const nanos to = nanos_max(nanos_add(from, by), nanos_min(from, timer_now(timer)));
    if (to > timer_annex(timer)->until)
        return REFUSE_PARAM(fault, "by", "that would move the next firing past the timer's until");
    if (!alloc_details(timer, fault))
        return false;

    if (has_passed && !schedule_fires_on_resume(timer))
        drop_stretch(timer, &passed, SKIP_PAUSED);
    else if (has_passed && !owe_pause(timer, timer))
        return REFUSE_NO_MEMORY(fault);
    const nanos moved = nanos_subtract(to, from);
    timer->due = to;
    timer->span = nanos_add(timer->span, moved);
    timer->shifted = true;
    if (timer_has_calendar(timer))
        own_annex(timer)->lag = nanos_add(timer_annex(timer)->lag, moved);
    note_update(timer);
    return true;
}

bool control_trigger(struct timer *timer, struct fault *fault)
{
    if (!check_idle(timer, fault) || !check_writable(timer, fault))
        return false;
    if (timer->exhausted && timer_backlog(timer) &&
        backlog_first(timer_backlog(timer))->reason != SKIP_NONE)
        return REFUSE(fault, FAULT_BUSY, NULL,
                      "timer \"%.*s\" has had its last occurrence; resume it, or set it again",
                      TEXT_ARGS(timer_name(timer)));
    fire_out_of_turn(timer);
    return true;
}

static bool is_in_backoff(const struct timer *timer)
{
    return timer_job(timer) && timer_job(timer)->state == JOB_BACKOFF;
}

static bool can_reopen(const struct timer *timer)
{
    const struct job *job = timer_job(timer);
    return job &&
           (job->state == JOB_FAILED || (job->state == JOB_NONE && job->history.was_given_up &&
                                         timer->place != PLACE_RETAINED));
}

bool control_can_hasten(const struct timer *timer)
{
    for (const struct timer *each = withdrawn_first(timer); each; each = withdrawn_next(each))
        if (is_in_backoff(each))
            return true;
    return is_in_backoff(timer) || can_reopen(timer);
}

/* Another job may have been skipped since, so its firing is made again from its run. */
static void reopen(struct job *job)
{
    struct timer *timer = job->timer;
    const struct run *run = &job->history.last;
    if (job->state == JOB_NONE && job->firing.seq != run->seq) {
        job->firing.seq = run->seq;
        job->firing.count = run->count > 0 ? run->count : 1;
        job->firing.skipped = 0;
        job->firing.due = run->due;
        job->firing.cause = 0;
    }
    job->history.was_given_up = false;
    job->attempt = 0;
    job->has_begun = true;
    job_set_age(job, 0);
    job_enter(job, JOB_READY, 0);
    /* With `rest`, the wait begins again when this job has ended. */
    schedule_await_job(timer);
    heaps_enqueue(timer);
}

bool control_hasten(struct timer *timer)
{
    if (!control_can_hasten(timer)) {
        unsaved_await_timer(timer);
        return false;
    }
    for (struct timer *each = withdrawn_first(timer); each; each = withdrawn_next(each)) {
        if (is_in_backoff(each)) {
            job_enter(timer_job(each), JOB_READY, 0);
            unsaved_add_timer(each);
        }
    }
    if (is_in_backoff(timer))
        job_enter(timer_job(timer), JOB_READY, 0);
    else if (can_reopen(timer))
        reopen(timer_job(timer));
    space_emit(timer_space(timer), EVENT_UPDATED, timer);
    unsaved_add_timer(timer);
    return true;
}

bool control_retry(struct timer *timer, bool *changed, struct fault *fault)
{
    if (control_can_hasten(timer) && !check_writable(timer, fault))
        return false;
    *changed = control_hasten(timer);
    return true;
}

/* Gives how many of the name's withdrawn jobs, of one kind and with this id or any, are in `jobs`.
 */
static size_t gather(struct timer *first, bool overlaps, uint64_t id,
                     struct job *jobs[LIMIT_OVERLAP])
{
    size_t count = 0;
    for (struct timer *each = first; each && count < LIMIT_OVERLAP; each = withdrawn_next(each))
        if (timer_is_overlap(each) == overlaps && (id == 0 || id == timer_id(each)))
            jobs[count++] = timer_job(each);
    return count;
}

bool control_abort(struct space *space, struct text name, uint64_t id, bool *had_job,
                   struct fault *fault)
{
    /* Gathered first, because jobs change timers as others end. */
    struct job *jobs[LIMIT_OVERLAP + 1];
    struct timer *first = table_find(&space->withdrawn, name);
    size_t count = gather(first, false, id, jobs);
    if (count == 0) {
        struct timer *timer = timer_find(space, name, id, fault);
        if (!timer)
            return false;
        count = gather(first, true, 0, jobs);
        if (timer_state(timer) == TIMER_WAITING)
            jobs[count++] = timer_job(timer);
        else
            unsaved_await_timer(timer);
    }
    *had_job = count > 0;
    for (size_t i = 0; i < count; i++)
        attempt_abort(jobs[i]);
    return true;
}
