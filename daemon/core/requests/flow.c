#include "daemon/core/requests/flow.h"

#include "daemon/core/state/core.h"
#include "proto/name.h"

bool flow_check(const struct queue_settings *settings, struct fault *fault)
{
    const char *stray = settings->per != 0 ? "per" : settings->burst > 0 ? "burst" : NULL;
    if (stray && settings->rate == 0)
        return REFUSE_PARAM(fault, stray, "%s belongs to a rate, and the queue would have none",
                            stray);
    return settings->per >= 0 || REFUSE_PARAM(fault, "per", "per must be above 0");
}

static struct queue *begin_change(struct space *space, struct text name, struct fault *fault)
{
    return unsaved_check_writable(space, true, fault) ? queue_pin(space, name, fault) : NULL;
}

static void set_paused(struct queue *queue, bool paused, nanos resumes_at)
{
    stopwatch_set(&queue->flow.pause, paused, core_now(queue->space->core, KERNEL_MONOTONIC));
    queue->flow.resumes_at = paused && resumes_at != NEVER ? resumes_at : 0;
}

static struct queue *end_change(struct queue *queue)
{
    lane_review_keys(queue);
    queue_follow_flow(queue);
    unsaved_add_queue(queue);
    queue_unpin(queue);
    return queue;
}

struct queue *flow_set(struct space *space, struct text name, const struct queue_settings *settings,
                       struct fault *fault)
{
    struct queue *queue = flow_check(settings, fault) ? begin_change(space, name, fault) : NULL;
    if (!queue)
        return NULL;
    queue_change_settings(queue, settings);
    return end_change(queue);
}

struct queue *flow_pause(struct space *space, struct text name, nanos duration, struct fault *fault)
{
    struct queue *queue = begin_change(space, name, fault);
    if (!queue)
        return NULL;
    set_paused(queue, duration > 0, nanos_add(space_boottime(space), duration));
    return end_change(queue);
}

struct queue *flow_resume(struct space *space, struct text name, struct fault *fault)
{
    return flow_pause(space, name, 0, fault);
}

void flow_reach_deadline(struct queue *queue)
{
    if (!queue_is_paused(queue)) {
        queue_reconsider(queue);
        return;
    }
    queue->pins++;
    set_paused(queue, false, NEVER);
    end_change(queue);
}

bool flow_restore(struct space *space, struct text name, const struct flow *flow,
                  struct fault *fault)
{
    struct queue *queue = name_check(name, fault) && flow_check(&flow->settings, fault)
                              ? queue_pin(space, name, fault)
                              : NULL;
    if (!queue)
        return false;
    queue->flow = *flow;
    if (!queue_is_paused(queue)) {
        queue->held_until = queue_end_of_saved_hold(queue, flow->resumes_at);
        queue->flow.resumes_at = 0;
    }
    queue->is_stored = true;
    queue_follow_flow(queue);
    /* Its timers come later, so restore_end looks at whether it is still needed. */
    queue->pins--;
    return true;
}

bool flow_import(struct space *space, struct text name, const struct flow *flow,
                 struct fault *fault)
{
    struct queue *queue =
        flow_check(&flow->settings, fault) ? begin_change(space, name, fault) : NULL;
    if (!queue)
        return false;
    queue->flow.settings = flow->settings;
    queue->flow.full_at = flow->full_at;
    set_paused(queue, flow->pause.is_running, flow->resumes_at);
    end_change(queue);
    return true;
}
