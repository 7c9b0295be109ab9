#include "daemon/rpc/fake_time.h"

#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/owner.h"
#include "daemon/rpc/output.h"

#define WORKER_PATIENCE (5 * SECOND)

static uint64_t newest_job_of(const struct owner *owner)
{
    uint64_t newest = 0;
    LIST_FOR_EACH (link, &owner->workers) {
        const struct list *jobs = &CONTAINER_OF(link, struct worker, owned)->jobs;
        const uint64_t number =
            list_is_empty(jobs) ? 0 : CONTAINER_OF(jobs->previous, struct job, with_worker)->number;
        newest = number > newest ? number : newest;
    }
    return newest;
}

void fake_time_enqueue(struct session *session)
{
    session->call.task.advance.known_job = newest_job_of(session->call.owner);
    list_append(&session->call.service->fake_time.advances, &session->parked);
}

/* A connection answers nothing while it waits for its advance, so a job that it is given meanwhile
 * would fail at each attempt. */
static bool would_fail_new_job(const struct session *caller, nanos wait)
{
    const nanos end = nanos_add(core_now(caller->call.space->core, KERNEL_MONOTONIC), wait);
    LIST_FOR_EACH (link, &caller->call.owner->workers) {
        LIST_FOR_EACH (held, &CONTAINER_OF(link, struct worker, owned)->jobs) {
            const struct job *job = CONTAINER_OF(held, struct job, with_worker);
            if (job->number > caller->call.task.advance.known_job && job_deadline(job) <= end)
                return true;
        }
    }
    return false;
}

/* The real time until which the session may still answer an attempt, or NEVER if none counts. */
static nanos patience_with(struct session *session, nanos real_now)
{
    struct patience *patience = &session->patience;
    const uint64_t newest = session->call.owner ? newest_job_of(session->call.owner) : 0;
    if (newest <= patience->excused)
        return NEVER;
    if (newest > patience->awaited) {
        patience->awaited = newest;
        patience->until = real_now + WORKER_PATIENCE;
    }
    if (real_now < patience->until)
        return patience->until;
    patience->excused = patience->awaited;
    return NEVER;
}

static nanos patience_with_others(struct service *service, const struct session *caller)
{
    nanos earliest = NEVER;
    LIST_FOR_EACH (link, &service->sessions) {
        struct session *session = CONTAINER_OF(link, struct session, link);
        if (session != caller)
            earliest = nanos_min(earliest, patience_with(session, service_pace(service)));
    }
    return earliest;
}

static nanos wait_for_next_deadline(const struct service *service)
{
    nanos wait = NEVER;
    for (enum kernel_clock clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        const nanos deadline = core_deadline(service->options.core, clock);
        if (deadline != NEVER)
            wait = nanos_min(wait, nanos_subtract(deadline, service->fake_time.now.of[clock]));
    }
    return nanos_max(wait, 1);
}

bool fake_time_step(struct service *service)
{
    struct fake_time *time = &service->fake_time;
    time->look_again = NEVER;
    /* What waits for a commit has not been sent yet. */
    if (list_is_empty(&time->advances) ||
        (!list_is_empty(&service->holding) && !service->is_stopping))
        return false;
    struct session *session = CONTAINER_OF(time->advances.next, struct session, parked);
    struct advance *advance = &session->call.task.advance;
    const nanos now = time->now.of[KERNEL_REALTIME];
    if (!advance->has_begun) {
        advance->has_begun = true;
        advance->fired_before = service->fired;
        if (advance->by != NEVER)
            advance->to = nanos_min(nanos_add(now, advance->by), INSTANT_MAX);
    }
    advance->is_stuck =
        advance->to != NEVER && advance->to > now && would_fail_new_job(session, advance->to - now);
    if (advance->to <= now || advance->is_stuck || service->is_stopping) {
        advance->has_ended = true;
        output_schedule(session);
        return true;
    }
    time->look_again = patience_with_others(service, session);
    if (time->look_again != NEVER)
        return false;

    const nanos wait = wait_for_next_deadline(service);
    if (advance->to == NEVER)
        advance->to = wait > INSTANT_MAX - now ? now : now + wait;
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        time->now.of[clock] += nanos_min(wait, advance->to - now);
    service_read_clocks(service);
    return true;
}
