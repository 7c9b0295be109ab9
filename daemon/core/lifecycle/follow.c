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
    const uint64_t left = timer_times_left(timer);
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

static bool is_idle(const struct timer *timer)
{
    return timer->place == PLACE_DUE && timer->clock->kind != OWN_MANUAL &&
           heap_key_of(&timer->clock->due, &timer->node) == NEVER;
}

static void tell(struct timer *timer, const struct news *news, bool releases)
{
    const struct details *details = timer->details;
    const bool has_occurrence = news->cause || news->skipped > 0;
    if (timer->exhausted && (!has_occurrence || timer_times_left(timer) == 0))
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
    if (releases || !is_idle(timer))
        heaps_enqueue(timer);
    else if (list_is_empty(&details->extras->unreleased))
        list_append(&timer_space(timer)->unreleased, &details->extras->unreleased);
    watch_arm(timer);
    unsaved_add_timer(timer);
}

/* False if the head had none left to tell. */
static bool tell_next(struct head *head, bool releases)
{
    if (list_is_empty(&head->telling))
        return false;
    struct followers *next = list_is_empty(&head->durable.untold) ? &head->others : &head->durable;
    if (!list_is_empty(&next->untold)) {
        struct list *link = next->untold.next;
        list_append(&next->told, link);
        tell(CONTAINER_OF(link, struct extras, following)->annex->timer, &head->news, releases);
    }
    if (list_is_empty(&head->durable.untold) && list_is_empty(&head->others.untold)) {
        list_remove(&head->telling);
        chain_unpin(head);
    }
    return true;
}

bool follow_tell_one(struct head *head)
{
    const bool only_others_wait =
        list_is_empty(&head->durable.untold) && !list_is_empty(&head->others.untold);
    return !only_others_wait && tell_next(head, false);
}

void follow_step(struct space *space)
{
    if (list_is_empty(&space->unreleased)) {
        tell_next(CONTAINER_OF(space->telling.next, struct head, telling), true);
        return;
    }
    struct timer *timer =
        CONTAINER_OF(list_take_first(&space->unreleased), struct extras, unreleased)->annex->timer;
    if (is_idle(timer))
        heaps_enqueue(timer);
}

void follow_catch_up(struct head *head)
{
    head->pins++;
    while (tell_next(head, false))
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
    list_append_all(&head->durable.untold, &head->durable.told);
    list_append_all(&head->others.untold, &head->others.told);
    list_append(&space->telling, &head->telling);
    head->pins++;
    for (int told = 0; told < TOLD_AT_ONCE && tell_next(head, true); told++)
        continue;
    if (!list_is_empty(&head->durable.untold) && timer_is_durable(timer))
        unsaved_add_head(head);
    chain_unpin(head);
}
