#include "daemon/core/state/jobs/watch.h"

#include "daemon/core/state/core.h"
#include "daemon/core/state/withdrawn.h"
#include "proto/command_payload.h"

#define LONGEST_JOB DAY
#define LONGEST_HOLD_UP (15 * MINUTE)
#define HOLD_UP_FACTOR 3

/* How often at most a deadline is looked at while its clock stands still. */
#define HELD_GAP MINUTE

static nanos max_age_of(const struct timer *timer)
{
    return timer_policy(timer)->key.terms.max_age;
}

/* Until it passes its `max_age`. */
static nanos freshness(const struct timer *timer)
{
    if (timer->withdrawn || timer->place == PLACE_RETAINED)
        return NEVER;
    return nanos_subtract(nanos_add(timer->details->extras->alerts.fresh_at, max_age_of(timer)),
                          space_boottime(timer_space(timer)));
}

/* Of its oldest open job. */
static nanos oldest_age(const struct timer *timer)
{
    nanos age = job_age(timer_job(timer));
    for (const struct timer *each = timer->withdrawn ? NULL : withdrawn_first(timer); each;
         each = withdrawn_next(each))
        age = nanos_max(age, job_age(timer_job(each)));
    return age;
}

bool watch_is_overdue(const struct timer *timer)
{
    if (timer_policy(timer) && max_age_of(timer) != NO_PERIOD)
        return freshness(timer) <= 0;
    const struct job *job = timer_job(timer);
    if (!job || !job_is_open(job))
        return false;
    const nanos age = oldest_age(timer);
    const bool holds_up_next = !timer->withdrawn && !timer_is_stopped(timer) &&
                               is_due(timer_deadline(timer), clock_now(timer->clock));
    return age >= LONGEST_JOB || (holds_up_next && age >= LONGEST_HOLD_UP &&
                                  age / HOLD_UP_FACTOR >= job->history.ok_seconds * SECOND);
}

/* Until it is to be reported, or NEVER. Each withdrawn job has a watch of its own. */
static nanos time_to_report(const struct timer *timer)
{
    const struct policy *policy = timer_policy(timer);
    const struct job *job = timer_job(timer);
    if (!policy->key.failure_queue || timer->details->extras->alerts.has_reported_overdue)
        return NEVER;
    if (max_age_of(timer) != NO_PERIOD)
        return freshness(timer);
    if (!job || !job_is_open(job) || timer_is_stopped(timer) ||
        !text_equal(queue_name(policy->key.queue), TEXT(RUN_QUEUE_NAME)))
        return NEVER;
    const nanos left = nanos_subtract(LONGEST_JOB, job_age(job));
    return left > 0 && queue_is_paused(policy->key.queue) ? nanos_max(left, HELD_GAP) : left;
}

bool watch_needs_report(const struct timer *timer)
{
    return time_to_report(timer) <= 0;
}

nanos watch_grace(const struct timer *timer)
{
    return nanos_subtract(timer->details->extras->start_by,
                          lane_free_time(timer_policy(timer)->key.lane));
}

void watch_set_grace(struct timer *timer, nanos left)
{
    timer->details->extras->start_by =
        nanos_add(lane_free_time(timer_policy(timer)->key.lane), left);
}

static nanos time_to_skip(const struct timer *timer)
{
    if (!watch_has_grace(timer) || timer_job(timer)->state == JOB_ASSIGNED)
        return NEVER;
    const nanos left = watch_grace(timer);
    return left > 0 && lane_hold(timer_job(timer)->lane) != HOLD_NONE ? nanos_max(left, HELD_GAP)
                                                                      : left;
}

static void look_after(struct timer *timer, nanos wait)
{
    struct heap *watches = &timer_space(timer)->watches;
    struct heap_node *node = &timer->details->extras->watch;
    if (heap_holds(watches, node))
        heap_remove(watches, node);
    node->rank = timer_id(timer);
    if (wait != NEVER)
        heap_push(watches, node, nanos_add(space_boottime(timer_space(timer)), nanos_max(0, wait)));
}

void watch_arm(struct timer *timer)
{
    const struct extras *extras = timer_details(timer)->extras;
    if (!extras || !extras->is_permanent || !timer_policy(timer) || timer->is_gone)
        return;
    if (watch_has_grace(timer) && timer_is_durable(timer))
        queue_note_grace(queue_of_timer(timer));
    look_after(timer, nanos_min(time_to_skip(timer), time_to_report(timer)));
}

void watch_resume_grace(struct timer *timer)
{
    const struct job *job = timer_job(timer);
    const nanos now = space_boottime(job_space(job));
    const nanos held_until = lane_hold(job->lane) != HOLD_NONE ? now : job_queue(job)->held_until;
    const nanos left = nanos_subtract(watch_whole_grace(timer), nanos_max(0, now - held_until));
    if (held_until != 0 && left > watch_grace(timer)) {
        watch_set_grace(timer, left);
        watch_arm(timer);
    }
}

void watch_put_off(struct timer *timer)
{
    look_after(timer, SECOND);
}
