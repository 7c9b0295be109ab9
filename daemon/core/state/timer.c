#include "daemon/core/state/timer.h"

#include <inttypes.h>

#include "daemon/core/state/jobs/job.h"

const char *const timer_state_words[] = {"done", "failed", "waiting", "paused", "running", NULL};
const struct full_details plain_details = {{.every = NO_PERIOD},
                                           {.until = NEVER, .grace = USUAL_GRACE}};

struct timer *timer_find(struct space *space, struct text name, uint64_t id, struct fault *fault)
{
    struct timer *timer = table_find(&space->timers, name);
    if (timer && (id == 0 || id == timer_id(timer)))
        return timer;
    if (timer)
        fault_set(fault, FAULT_NOT_FOUND, "id", "timer \"%.*s\" has id %" PRIu64 ", not %" PRIu64,
                  TEXT_ARGS(name), timer_id(timer), id);
    else
        fault_set(fault, FAULT_NOT_FOUND, "name", "there is no timer \"%.*s\"", TEXT_ARGS(name));
    return NULL;
}

enum timer_state timer_state(const struct timer *timer)
{
    const struct job *job = timer_details(timer)->job;
    if (timer->place == PLACE_RETAINED)
        return TIMER_DONE;
    if (job && job->state != JOB_NONE)
        return job->state == JOB_FAILED ? TIMER_FAILED : TIMER_WAITING;
    return timer_is_stopped(timer) ? TIMER_PAUSED : TIMER_RUNNING;
}

struct timer_spec timer_spec_of(const struct timer *timer)
{
    const struct details *details = timer_details(timer);
    const struct annex *annex = timer_annex(timer);
    const struct policy *policy = timer_policy(timer);
    struct timer_spec spec = timer_spec_defaults;
    spec.name = timer_name(timer);
    spec.clock = clock_name(timer->clock);
    spec.payload = timer_payload(timer);
    spec.start = timer->start;
    spec.first = timer_first(timer);
    spec.zone = annex->zone;
    spec.terms = (struct terms){details->every, annex->times,  annex->until,
                                annex->grace,   annex->jitter, annex->retain};
    spec.missed = timer->missed;
    spec.lifetime = timer->lifetime;
    spec.priority = timer_priority(timer);
    spec.rare = *timer_rare(timer);
    spec.paused = timer->paused;
    spec.wake = annex->wakes;
    if (annex->dates) {
        if (timer_has_calendar(timer))
            spec.expression = dates_expression(annex->dates);
        spec_put_dates(&spec, annex->dates);
        spec.exclude = dates_exclude(annex->dates);
    }
    if (policy) {
        spec.queue = queue_name(policy->key.queue);
        spec.key = label_name(&policy->key.lane->key->label);
        spec.runs_on = label_name(&policy->key.lane->road->label);
        spec.job = policy->key.terms;
    }
    if (policy && policy->key.failure_queue)
        spec.failure_queue = queue_name(policy->key.failure_queue);
    return spec;
}
