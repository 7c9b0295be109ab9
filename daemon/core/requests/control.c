#include "daemon/core/requests/control.h"

#include "daemon/core/lifecycle/attempt.h"
#include "daemon/core/lifecycle/fire.h"
#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/schedule.h"
#include "daemon/core/state/unsaved.h"

bool control_set_flags(struct timer *timer, bool paused, bool group_paused)
{
    if (paused == timer->paused && group_paused == timer->group_paused) {
        unsaved_await_timer(timer);
        return false;
    }
    const bool was_stopped = timer_is_stopped(timer);
    const nanos old_now = timer_now(timer);
    timer->paused = paused;
    timer->group_paused = group_paused;
    unsaved_add_timer(timer);
    const enum timer_state state = timer_state(timer);
    if (was_stopped == timer_is_stopped(timer) || state == TIMER_DONE || state == TIMER_FAILED)
        return false;

    space_emit(timer_space(timer), was_stopped ? EVENT_RESUMED : EVENT_PAUSED, timer);
    if (timer->due != NEVER)
        timer->due = nanos_add(timer->due, timer_now(timer) - old_now);
    if (state == TIMER_WAITING)
        job_reconsider(timer->details->job);

    struct stretch passed;
    if (was_stopped && schedule_passed_dates(timer, &passed)) {
        schedule_drop(timer, &passed);
        retire_or_enqueue(timer);
    } else {
        heaps_enqueue(timer);
    }
    return true;
}

void control_cancel(struct timer *timer)
{
    retire_cancel(timer);
}

static bool check_writable(const struct timer *timer, struct fault *fault)
{
    return unsaved_check_writable(timer_space(timer), timer_is_durable(timer), fault);
}

bool control_set_paused(struct timer *timer, bool paused, bool *changed, struct fault *fault)
{
    *changed = paused != timer->paused;
    if (*changed && !check_writable(timer, fault))
        return false;
    control_set_flags(timer, paused, timer->group_paused);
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
        timer_is_stopped(timer) && schedule_passed_dates(timer, &passed) && passed.after.exists;
    const nanos from = has_passed ? passed.after.due : timer->due;
    const nanos to = nanos_max(nanos_add(from, by), nanos_min(from, timer_now(timer)));
    if (to > timer_details(timer)->terms.until)
        return REFUSE_PARAM(fault, "by", "that would move the next firing past the timer's until");
    if (!alloc_details(timer, fault))
        return false;

    if (has_passed)
        schedule_drop(timer, &passed);
    const nanos moved = nanos_subtract(to, from);
    timer->due = to;
    timer->span = nanos_add(timer->span, moved);
    timer->shifted = true;
    if (timer->details->dates)
        timer->details->lag = nanos_add(timer->details->lag, moved);
    note_update(timer);
    return true;
}

bool control_trigger(struct timer *timer, struct fault *fault)
{
    if (!check_idle(timer, fault) || !check_writable(timer, fault))
        return false;
    fire_out_of_turn(timer);
    return true;
}

bool control_can_hasten(const struct timer *timer)
{
    const struct job *job = timer_job(timer);
    return job && (job->state == JOB_BACKOFF || job->state == JOB_FAILED);
}

bool control_hasten(struct timer *timer)
{
    if (!control_can_hasten(timer)) {
        unsaved_await_timer(timer);
        return false;
    }
    struct job *job = timer_job(timer);
    if (job->state == JOB_FAILED)
        job->attempt = 0;
    job_enter(job, JOB_READY, 0);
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

bool control_abort(struct space *space, struct text name, uint64_t id, bool *had_job,
                   struct fault *fault)
{
    /* While a withdrawn job lasts, it is the one run in progress under the name. */
    struct timer *timer = table_find(&space->withdrawn, name);
    if (!timer || (id != 0 && id != timer_id(timer)))
        timer = timer_find(space, name, id, fault);
    if (!timer)
        return false;
    *had_job = timer_state(timer) == TIMER_WAITING;
    if (*had_job)
        attempt_abort(timer_job(timer));
    else
        unsaved_await_timer(timer);
    return true;
}
