/* Occurrences that do not fire, and what followers hear of their heads. */
#include <string.h>

#include "tests/model/naive/parts.h"

/* `skips` has the latest first, and room for one more than is kept. */
static void add_skip(struct skip_facts *skips, struct skip_facts skip)
{
    int at = 0;
    while (at < MOST_RUNS && skips[at].id == skip.id && skips[at].seq > skip.seq)
        at++;
    memmove(skips + at + 1, skips + at, (size_t)(MOST_RUNS - at) * sizeof skip);
    skips[at] = skip;
    for (int i = MOST_RUNS - 1; i >= 0; i--) {
        const struct skip_facts *earlier = &skips[i + 1];
        if (!earlier->reason || earlier->reason != skips[i].reason || earlier->id != skips[i].id ||
            earlier->seq != skips[i].seq - skips[i].count)
            continue;
        skips[i].count += earlier->count;
        memmove(skips + i + 1, skips + i + 2, (size_t)(MOST_RUNS - i - 1) * sizeof skip);
        skips[MOST_RUNS] = (struct skip_facts){0};
    }
}

static struct skip_facts skip_of(const struct naive *naive, const struct naive_timer *timer,
                                 const struct came *came)
{
    return (struct skip_facts){came->reason, timer->id, came->seq, came->count,
                               public_time(naive, timer, came->due)};
}

void show_skips(const struct naive *naive, const struct naive_timer *timer,
                struct skip_facts *skips)
{
    if (timer->params.queue == NONE)
        return;
    struct naive_timer shown = *timer;
    struct came passed = {0};
    if (is_stopped(timer) && !fires_on_resume(timer))
        passed = pass_dates_in_pause(naive, &shown);
    for (int i = 0; i <= timer->kept_count; i++) {
        const struct came *came = i < timer->kept_count ? &timer->kept[i] : &passed;
        if (came->reason && came->count > 0)
            add_skip(shown.history.skips, skip_of(naive, timer, came));
    }
    trim_history(&shown);
    memcpy(skips, shown.history.skips, MOST_RUNS * sizeof *skips);
}

void record_skip(struct naive *naive, int name, struct naive_timer *timer, struct skip_facts skip)
{
    add_skip(timer->history.skips, skip);
    trim_history(timer);
    tell(naive, name, SKIPPED);
    naive->news[name].id = timer->id;
    naive->news[name].skip_seq = skip.seq;
    naive->news[name].skip_count += skip.count;
    naive->news[name].skip_reason = skip.reason;
}

static void account_for(struct naive *naive, int name, struct came came)
{
    struct naive_timer *timer = &naive->timers[name];
    if (timer->params.queue == NONE || came.count == 0)
        return;
    if (timer->due == FOREVER && timer->kept_count == 0 && !timer->job.is_open)
        begin_rest(naive, timer);
    record_skip(naive, name, timer, skip_of(naive, timer, &came));
    tell_followers(naive, name, 0, came.count, has_ended(timer));
}

void drop(struct naive *naive, int name, struct came came)
{
    naive->timers[name].skipped += came.skipped + came.count;
    account_for(naive, name, came);
}

/* The next firing says how many were dropped before it. */
static void drop_kept(struct naive *naive, int name, struct came came)
{
    struct naive_timer *timer = &naive->timers[name];
    *(timer->kept_count > 0 ? &change_kept(timer)->skipped : &timer->skipped) +=
        came.skipped + came.count;
    account_for(naive, name, came);
}

bool drop_kept_skip(struct naive *naive, int name)
{
    struct naive_timer *timer = &naive->timers[name];
    if (!owes_skip(timer))
        return false;
    drop_kept(naive, name, take_first_kept(timer));
    return true;
}

bool skip_stale(struct naive *naive, int name, int64_t time, int reason)
{
    struct naive_timer *timer = &naive->timers[name];
    const int64_t oldest = time - grace_of(&timer->params);
    if (timer->params.missed != SKIP)
        return false;
    struct came kept = {0};
    while (timer->kept_count > 0 && !owes_skip(timer) && timer->kept->due < oldest)
        kept = joined(kept, take_first_kept(timer));
    kept.reason = reason;
    if (kept.count > 0)
        drop_kept(naive, name, kept);
    if (timer->kept_count > 0 || timer->exhausted || timer->due >= oldest)
        return kept.count > 0;
    struct came stale = pass_until(timer, oldest - 1, timer->params.every == 0 ? 1 : FOREVER);
    stale.reason = reason;
    drop(naive, name, stale);
    return true;
}

void skip_stale_behind_job(struct naive *naive, int name)
{
    const struct naive_timer *timer = &naive->timers[name];
    const int64_t now = now_of(naive, timer);
    const int64_t boottime = naive->clocks[BOOTTIME].now;
    if (is_stopped(timer) || !is_in_force(naive, timer))
        return;
    if (timer->params.clock < FIRST_OWN_CLOCK) {
        skip_stale(naive, name, now - (boottime - naive->stopped_at[BOOTTIME]), BEHIND_JOB);
        skip_stale(naive, name, now - (boottime - naive->started_at), LATE);
    }
    skip_stale(naive, name, now, BEHIND_JOB);
}

static void hear(const struct naive *naive, struct naive_timer *timer, int64_t cause, int64_t count,
                 bool is_last)
{
    const struct params *params = &timer->params;
    const int64_t now = now_of(naive, timer);
    const int64_t left = params->times == NONE ? FOREVER : params->times - timer->seq;
    if (timer->exhausted && (count == 0 || left <= 0))
        return;
    const bool is_dropped = is_stopped(timer) && params->missed != ALL;
    struct came came = {.count = least(count, left), .skipped = timer->skipped, .cause = cause};
    came.seq = timer->seq += came.count;
    came.reason = !cause ? UPSTREAM : is_dropped ? IN_PAUSE : 0;
    came.due = now + (came.reason ? 0 : most(0, params->after));
    came.is_from_pause = is_stopped(timer);
    timer->skipped = 0;
    timer->done = timer->failed = false;
    timer->exhausted = is_last || came.count == left;
    timer->planned = timer->due = FOREVER;

    const struct came *last = timer->kept_count > 0 ? last_kept(timer) : NULL;
    const bool may_join =
        last && !last->reason && !came.reason && last->is_from_pause == came.is_from_pause;
    if (may_join && last->due > now)
        came.due = last->due;
    if (may_join && (last->due > now || (params->missed == COALESCE && params->after <= 0)))
        join_last_kept(timer, came);
    else
        add_kept(timer, came);
    timer->awaits_next_tick = naive->clocks[params->clock].ticking;
}

void tell_followers(struct naive *naive, int head, int64_t cause, int64_t count, bool is_last)
{
    for (struct naive_timer *timer = naive->timers; timer < naive->timers + NAMES; timer++)
        if (timer->id && timer->params.follows == head)
            hear(naive, timer, cause, count, is_last);
}
