#include "daemon/core/lifecycle/follow.h"

#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/unsaved.h"

#define TOLD_AT_ONCE 16

/* One that ended with its head goes on if the head does after all, as when that is retried. */
static void revive(struct timer *timer)
{
    if (timer->place == PLACE_RETAINED)
        heaps_dequeue(timer);
    if (timer_job(timer) && timer_job(timer)->state == JOB_FAILED)
        job_enter(timer_job(timer), JOB_NONE, 0);
    timer->exhausted = false;
    timer->due = NEVER;
}

static struct owed owed_for(struct timer *timer, const struct news *news)
{
    struct details *details = timer->details;
    const uint64_t left = details->terms.times ? details->terms.times - details->seq : UINT64_MAX;
    const uint64_t count = news->cause ? 1 : news->skipped < left ? news->skipped : left;
    const bool is_dropped = timer_is_stopped(timer) && timer->missed != MISSED_ALL;
    const enum skip_reason reason = !news->cause ? SKIP_UPSTREAM
                                    : is_dropped ? SKIP_PAUSED
                                                 : SKIP_NONE;
    const struct owed owed = {
        .seq = details->seq + count,
        .count = count,
        .skipped = details->skipped,
        .cause = news->cause,
        .due = nanos_add(clock_now(timer->clock), reason == SKIP_NONE ? details->first : 0),
        .reason = reason,
        .is_from_pause = timer_is_stopped(timer),
    };
    details->seq += count;
    details->skipped = 0;
    timer->exhausted = news->is_last || count == left;
    return owed;
}

static void tell(struct timer *timer, const struct news *news)
{
    const struct details *details = timer->details;
    const bool has_occurrence = news->cause || news->skipped > 0;
    const bool has_had_all = details->terms.times > 0 && details->seq >= details->terms.times;
    if (timer->exhausted && (!has_occurrence || has_had_all))
        return;
    if (timer->exhausted)
        revive(timer);
    /* With no occurrence, the empty entry only brings it to its end. */
    struct owed owed = owed_for(timer, news);
    struct backlog *backlog = &details->extras->backlog;
    const struct owed *last = backlog->count > 0 ? backlog_last(backlog) : NULL;
    const bool may_join = last && last->reason == SKIP_NONE && owed.reason == SKIP_NONE &&
                          last->is_from_pause == owed.is_from_pause;
    if (may_join && last->due > clock_now(timer->clock)) {
        owed.due = last->due;
        backlog_extend(backlog, owed);
    } else if (may_join && timer->missed == MISSED_COALESCE && details->first == 0) {
        backlog_extend(backlog, owed);
    } else {
        backlog_add(backlog, &timer_space(timer)->quota, owed);
    }
    heaps_enqueue(timer);
    watch_arm(timer);
    unsaved_add_timer(timer);
}

bool follow_tell_one(struct head *head)
{
    if (list_is_empty(&head->telling))
        return false;
    if (!list_is_empty(&head->untold)) {
        struct list *link = head->untold.next;
        list_append(&head->told, link);
        tell(CONTAINER_OF(link, struct extras, following)->details->timer, &head->news);
    }
    if (list_is_empty(&head->untold)) {
        list_remove(&head->telling);
        chain_unpin(head);
    }
    return true;
}

void follow_catch_up(struct head *head)
{
    head->pins++;
    while (follow_tell_one(head))
        continue;
    chain_unpin(head);
}

void follow_announce(struct timer *timer, uint64_t cause, uint64_t skipped)
{
    struct space *space = timer_space(timer);
    struct head *head = space->heads.count > 0 && timer_policy(timer)
                            ? table_find(&space->heads, timer_name(timer))
                            : NULL;
    if (!head)
        return;
    head->pins++;
    follow_catch_up(head);
    const bool is_last =
        !timer->withdrawn && timer_is_spent(timer) && timer_state(timer) != TIMER_WAITING;
    head->news = (struct news){cause, skipped, is_last};
    list_append_all(&head->untold, &head->told);
    list_append(&space->telling, &head->telling);
    head->pins++;
    for (int told = 0; told < TOLD_AT_ONCE && follow_tell_one(head); told++)
        continue;
    if (!list_is_empty(&head->telling) && timer_is_durable(timer))
        unsaved_add_head(head);
    chain_unpin(head);
}
