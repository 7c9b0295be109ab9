#include "daemon/core/requests/edit.h"

#include <inttypes.h>

#include "daemon/core/lifecycle/drop.h"
#include "daemon/core/lifecycle/follow.h"
#include "daemon/core/lifecycle/install.h"
#include "daemon/core/lifecycle/owe.h"
#include "daemon/core/lifecycle/retire.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/heaps.h"
#include "daemon/core/state/jobs/report_text.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/owner.h"

static bool has_own_first(enum start start)
{
    return start == START_AFTER || start == START_AT;
}

/* Whether the new schedule replaces the old, and counts from now. */
static bool starts_afresh(const struct timer *timer, const struct timer_spec *old,
                          const struct timer_spec *spec)
{
    uint64_t differences = spec_differences(old, spec);
    /* A period that is on realtime already keeps its phase, whichever days it leaves out. */
    if (!spec->calendar && (!spec->days_off || clock_is_realtime(timer->clock)))
        differences &= ~(PARAM_BIT(EXCLUDE) | PARAM_BIT(TZ));
    if ((differences & (PARAM_BIT(START) | PARAM_BIT(FOLLOWS) | PARAM_BIT(EXCLUDE))) ||
        (spec->start == START_BOOT && (differences & (PARAM_BIT(EVERY) | PARAM_BIT(REST)))))
        return true;
    /* A follower's `after` is only a delay. */
    if (spec->rare.texts.follows.bytes)
        return false;
    /* Dropping an `after` or `at` that has had its turn changes nothing ahead. */
    const bool first_is_spent = has_own_first(old->start) && timer->begun && spec_repeats(old);
    if (spec->start == START_EVERY && (old->start == START_EVERY || first_is_spent))
        return false;
    return (differences & (START_PARAMS | PARAM_BIT(TZ))) != 0;
}

static struct clock *clock_for(const struct timer *timer, const struct timer_spec *old,
                               const struct timer_spec *spec)
{
    struct clock *const *kernel = timer_space(timer)->kernel_clocks;
    if (spec_needs_realtime(spec))
        return kernel[KERNEL_REALTIME];
    if (spec->start == START_BOOT && timer->clock != kernel[KERNEL_MONOTONIC])
        return kernel[KERNEL_BOOTTIME];
    return spec_needs_realtime(old) && spec->terms.until == NEVER ? kernel[KERNEL_BOOTTIME]
                                                                  : timer->clock;
}

static bool check(const struct owner *owner, const struct timer *timer,
                  const struct timer_spec *spec, const struct clock *clock, struct fault *fault)
{
    if (!spec_check(spec, clock, fault) || !report_text_check(spec, fault) ||
        !owner_check_rights(owner, spec, fault) || !chain_check(owner->space, spec, fault))
        return false;
    if (!text_equal(spec->payload, timer_payload(timer)) && !spec_check_command(spec, fault))
        return false;
    if (timer_state(timer) == TIMER_WAITING &&
        !text_equal(spec->queue, queue_name(queue_of_timer(timer))))
        return REFUSE(fault, FAULT_BUSY, "queue",
                      "timer \"%.*s\" has a job in its queue; change the queue once that has ended",
                      TEXT_ARGS(spec->name));
    return unsaved_check_writable(owner->space, timer_is_durable(timer), fault);
}

static void copy_position(struct timer *to, const struct timer *from)
{
    to->due = from->due;
    to->span = from->span;
    to->group_paused = from->group_paused;
    to->begun = from->begun;
    to->exhausted = from->exhausted;
    to->shifted = from->shifted;
    to->undated = from->undated;
}

static bool copy_backlog(struct timer *draft, const struct timer *timer)
{
    const struct backlog *old = timer_backlog(timer);
    if (!old)
        return true;
    struct backlog *backlog = alloc_backlog(draft);
    if (!backlog ||
        !backlog_fill(backlog, &timer_space(timer)->quota, backlog_first(old), old->count))
        return false;
    for (struct owed *owed = backlog_first(backlog); owed <= backlog_last(backlog); owed++)
        owed->due = nanos_add(owed->due, clock_now(draft->clock) - clock_now(timer->clock));
    return true;
}

/* The timer itself must not change yet, so its old schedule is counted on in a copy. */
static bool copy_progress(struct edit *edit, bool owes_all)
{
    struct timer *draft = edit->draft;
    struct timer copy = *edit->timer;
    struct full_details old = {*timer_details(edit->timer), *timer_annex(edit->timer)};
    old.details.policy = timer_policy(edit->timer);
    old.details.has_annex = true;
    copy.details = &old.details;
    copy.has_details = true;
    if (!copy_backlog(draft, edit->timer) ||
        !(owes_all ? owe_all(&copy, draft)
                   : schedule_fires_on_resume(&copy) || owe_pause(&copy, draft)))
        return false;

    copy_position(draft, &copy);
    draft->node.rank |= timer_id(edit->timer);
    draft->details->seq = old.details.seq;
    draft->details->skipped = old.details.skipped;
    if (!timer_has_annex(draft))
        return true;
    struct annex *annex = own_annex(draft);
    annex->lag = old.annex.lag;
    annex->jitter_seed = old.annex.jitter_seed;
    if (annex->jitter > 0 && (old.annex.jitter == 0 ||
                              timer_rare(draft)->fixed_jitter != timer_rare(&copy)->fixed_jitter))
        schedule_seed_jitter(draft);
    return true;
}

/* How long ago the timer last succeeded, as far as that is known, or else 0. */
static nanos time_since_success(const struct timer *timer)
{
    const nanos last_ok = timer_job(timer) ? timer_job(timer)->history.last_ok : 0;
    return last_ok ? nanos_max(0, core_now(timer_space(timer)->core, KERNEL_REALTIME) - last_ok)
                   : 0;
}

static void copy_extras(struct edit *edit, const struct timer_spec *old,
                        const struct timer_spec *spec)
{
    const struct timer *timer = edit->timer;
    const struct extras *from = timer_details(timer)->extras;
    struct extras *extras = edit->draft->details->extras;
    if (!extras)
        return;
    if (from)
        extras->alerts = from->alerts;
    if (old->job.max_age == NO_PERIOD)
        extras->alerts.fresh_at = space_boottime(timer_space(timer)) - time_since_success(timer);
    if (spec->job.max_age > old->job.max_age ||
        (spec->job.max_age == NO_PERIOD) != (old->job.max_age == NO_PERIOD))
        extras->alerts.has_reported_overdue = false;
    const bool goes_on_waiting =
        old->rare.max_wait != NO_PERIOD && edit->draft->clock == timer->clock;
    extras->waiting_since =
        goes_on_waiting && from ? from->waiting_since : clock_now(edit->draft->clock);
    if (spec->missed != MISSED_SKIP || !spec->queue.bytes)
        return;
    const nanos used =
        watch_has_grace(timer) ? nanos_subtract(watch_whole_grace(timer), watch_grace(timer)) : 0;
    watch_set_grace(edit->draft, nanos_subtract(watch_whole_grace(edit->draft), used));
}

/* An occurrence that was in its jitter delay still comes before the new schedule's first. */
static void keep_order(struct timer *draft)
{
    struct backlog *backlog = timer_backlog(draft);
    if (!backlog || draft->exhausted || draft->due == NEVER)
        return;
    const nanos next = nanos_add(draft->due, clock_now(draft->clock) - timer_now(draft));
    for (struct owed *owed = backlog_first(backlog); owed <= backlog_last(backlog); owed++)
        owed->due = nanos_min(owed->due, nanos_max(next, clock_now(draft->clock)));
}

static void recount_period(struct timer *draft)
{
    if (draft->due == NEVER && draft->start == START_BOOT)
        return;
    const nanos now = timer_now(draft);
    const nanos since = nanos_subtract(draft->due, draft->span);
    const bool is_delayed = schedule_is_before_first(draft);
    /* Aimed again even if it has not moved, as jitter must fit within the new period. */
    struct next next = schedule_aim(draft, since,
                                    is_delayed ? nanos_subtract(draft->due, timer_annex(draft)->lag)
                                               : nanos_add(since, draft->details->every));
    /* With no jitter on top, or frequent updates would put it off for ever. */
    if (!is_delayed && next.exists && next.due < now && timer_annex(draft)->dates)
        next = schedule_aim(draft, since, now);
    else if (!is_delayed && next.exists && next.due < now)
        next = (struct next){now, 0, nanos_subtract(now, since), now <= timer_annex(draft)->until};
    schedule_set_next(draft, next);
}

/* Goes back over the times that the old `exclude` passed, and on to the first that the new allows.
 */
static bool change_days_off(struct timer *draft, const struct timer_spec *spec, struct fault *fault)
{
    const nanos since = nanos_subtract(draft->due, draft->span);
    const nanos own_first = spec->start == START_AT ? spec->first : nanos_add(since, spec->first);
    const nanos earliest = nanos_max(nanos_max(timer_now(draft) + 1, spec->rare.start),
                                     schedule_is_before_first(draft) ? own_first : since + 1);
    nanos nominal = nanos_subtract(draft->due, timer_annex(draft)->lag);
    if (nominal > earliest && !draft->shifted)
        nominal = earliest + (nominal - earliest) % spec->terms.every;
    const struct next next = schedule_aim(draft, since, nominal);
    schedule_set_next(draft, next);
    return next.exists ||
           REFUSE_PARAM(fault, "exclude", "it could never fire again: exclude leaves it no date");
}

static void count_from_now(struct timer *draft)
{
    schedule_set_next(draft, schedule_aim_from_now(draft));
    draft->undated = clock_is_realtime(draft->clock) && !timer_space(draft)->core->time.wall_is_set;
}

/* A timer that had ended goes on if its new terms leave it occurrences. */
static void revive(struct timer *draft, const struct timer_spec *old, const struct timer_spec *spec)
{
    const struct terms *terms = &spec->terms;
    if (!spec_repeats(spec) || (terms->times > 0 && draft->details->seq >= terms->times) ||
        (spec_repeats(old) && terms->times == old->terms.times && terms->until == old->terms.until))
        return;
    draft->begun = true;
    count_from_now(draft);
}

/* It gains, loses or changes its `rest`. */
static void change_rest(struct timer *draft, const struct timer_spec *spec)
{
    if (spec_repeats(spec))
        count_from_now(draft);
    else if (draft->due == NEVER)
        draft->exhausted = true;
}

static bool keep_within_until(struct timer *draft, struct fault *fault)
{
    const nanos excess = nanos_subtract(draft->due, timer_annex(draft)->until);
    if (excess <= 0 || draft->due == NEVER)
        return true;
    if (excess > timer_annex(draft)->lag || draft->shifted)
        return REFUSE_PARAM(fault, "until",
                            "until is before the next firing, so none would come; cancel the "
                            "timer instead");
    /* Only its jitter lies beyond. */
    draft->due -= excess;
    draft->span -= excess;
    own_annex(draft)->lag -= excess;
    return true;
}

static bool plan_next(struct edit *edit, const struct timer_spec *old,
                      const struct timer_spec *spec, bool is_fresh, bool recounts,
                      struct fault *fault)
{
    struct timer *draft = edit->draft;
    const uint64_t seq = draft->details->seq;
    if (spec->terms.times > 0 && seq >= spec->terms.times && (is_fresh || !draft->exhausted))
        return REFUSE_PARAM(fault, "times",
                            "timer \"%.*s\" has had %" PRIu64
                            " occurrences, which times counts too; give more, or unset it",
                            TEXT_ARGS(spec->name), seq);
    if (is_fresh) {
        draft->begun = false;
        return schedule_begin(draft, spec, fault);
    }
    if (draft->exhausted)
        revive(draft, old, spec);
    else if (spec->job.rest != old->job.rest && !schedule_is_before_first(draft))
        change_rest(draft, spec);
    else if ((recounts || spec->terms.every != old->terms.every) && spec->terms.every != NO_PERIOD)
        recount_period(draft);
    else if (spec->terms.every != NO_PERIOD &&
             (spec_differences(old, spec) & (PARAM_BIT(EXCLUDE) | PARAM_BIT(TZ))))
        return change_days_off(draft, spec, fault);
    else
        return keep_within_until(draft, fault);
    return true;
}

/* Gives the draft the state that the timer would have. */
static void dress(struct edit *edit)
{
    struct timer *draft = edit->draft;
    if (timer_job(edit->timer) && timer_policy(draft)) {
        edit->job = *timer_job(edit->timer);
        edit->job.timer = draft;
        if (edit->job.state == JOB_FAILED && !timer_is_spent(draft))
            edit->job.state = JOB_NONE;
        draft->details->job = &edit->job;
    }
    if (timer_is_spent(draft) && (!timer_job(draft) || edit->job.state == JOB_NONE))
        draft->place = PLACE_RETAINED;
}

static void undress(struct edit *edit)
{
    edit->draft->details->job = NULL;
    edit->draft->place = PLACE_NONE;
}

static size_t credit_for(const struct timer *timer, const struct timer_spec *spec)
{
    const struct job *job = timer_job(timer);
    const size_t inset = timer->has_inset ? sizeof(struct inset) + timer_inset(timer)->room : 0;
    /* Cutting a history must work at the limit, though it takes another policy. */
    const bool drops_runs = job && history_earlier_count(&job->history) > 0 &&
                            history_earlier_count(&job->history) >= spec->job.history;
    return install_credit_for(timer) - inset +
           (drops_runs ? sizeof(struct policy) + QUOTA_OVERHEAD : 0);
}

/* Whether the occurrences that have come could no longer be counted from the new params. Moving a
 * one-shot moves its one occurrence, and makes no second. */
static bool changes_dates(const struct timer_spec *old, const struct timer_spec *spec,
                          bool recounts)
{
    const uint64_t params = timer_params_with(TRAIT_SCHEDULE) |
                            timer_params_with(TRAIT_OF_DATES_AHEAD) | PARAM_BIT(TZ) |
                            PARAM_BIT(TIMES);
    return (spec_repeats(old) || spec_repeats(spec)) &&
           (recounts || (spec_differences(old, spec) & params));
}

static bool prepare(struct edit *edit, struct owner *owner, struct timer *timer,
                    const struct timer_spec *spec, bool recounts, struct fault *fault)
{
    struct quota *quota = &owner->space->quota;
    heaps_keep_up_with_ticks(timer);
    if (timer_head(timer).bytes)
        follow_catch_up(timer->details->extras->head);
    const struct timer_spec old = timer_spec_of(timer);
    const bool is_fresh = starts_afresh(timer, &old, spec);
    struct clock *clock = is_fresh ? clock_for(timer, &old, spec) : timer->clock;
    if (!check(owner, timer, spec, clock, fault))
        return false;

    const struct table_key key = {timer_name(timer), timer->link.hash};
    const struct quota_trial trial = quota_begin_trial(quota);
    edit->timer = timer;
    edit->draft =
        install_prepare(clock, key, spec, timer_has_annex(timer) ? FORM_FULL : FORM_DETAILS, fault);
    quota_end_trial(quota, trial);
    if (!edit->draft)
        return false;
    if (!(copy_progress(edit, changes_dates(&old, spec, recounts)) || REFUSE_NO_MEMORY(fault)) ||
        !plan_next(edit, &old, spec, is_fresh, recounts, fault) ||
        !quota_admits(quota, trial, credit_for(timer, spec), fault)) {
        install_discard(edit->draft);
        return false;
    }
    if (timer_state(timer) == TIMER_WAITING)
        schedule_await_job(edit->draft);
    copy_extras(edit, &old, spec);
    keep_order(edit->draft);
    dress(edit);
    return true;
}

bool edit_prepare(struct edit *edit, struct owner *owner, struct timer *timer,
                  const struct timer_spec *spec, struct fault *fault)
{
    return prepare(edit, owner, timer, spec, false, fault);
}

bool edit_prepare_recount(struct edit *edit, struct owner *owner, struct timer *timer,
                          const struct timer_spec *spec, struct fault *fault)
{
    return prepare(edit, owner, timer, spec, true, fault);
}

void edit_discard(struct edit *edit)
{
    undress(edit);
    install_discard(edit->draft);
}

/* The job stays with the old details if the draft has no queue, and is freed with them. */
static void pass_job(struct timer *timer, struct timer *draft)
{
    struct job *job = timer_job(timer);
    struct queue *queue = queue_of_timer(draft);
    if (!job)
        return;
    if (job->state == JOB_FAILED && (!queue || !timer_is_spent(draft)))
        job_enter(job, JOB_NONE, 0);
    if (!queue)
        return;
    timer->details->job = NULL;
    draft->details->job = job;
}

/* The draft is left with the old clock and details, and so with the room that those had taken. */
static void trade_places(struct timer *timer, struct timer *draft)
{
    struct quota *quota = &timer_space(timer)->quota;
    struct owner *owner = timer_annex(timer)->owner;
    quota_refund(quota, alloc_cost(timer) + alloc_cost(draft));
    alloc_trade_details(timer, draft);
    struct clock *old_clock = timer->clock;
    timer->clock = draft->clock;
    draft->clock = old_clock;
    timer->start = draft->start;
    timer->missed = draft->missed;
    timer->node.rank = draft->node.rank;
    copy_position(timer, draft);
    quota_force(quota, alloc_cost(timer) + alloc_cost(draft));
    if (owner)
        owner_add_timer(owner, timer);
    if (timer_job(timer))
        job_follow_policy(timer_job(timer));
    chain_join(timer);
}

/* Placed anew during a tick, a timer would wait for the next. */
static bool stays_in_place(const struct edit *edit)
{
    const struct timer *timer = edit->timer;
    const struct timer *draft = edit->draft;
    return (timer->place == PLACE_DUE || timer->place == PLACE_NEXT_TICK) &&
           !timer_is_spent(draft) && timer_state(timer) == TIMER_RUNNING &&
           draft->clock == timer->clock && timer_deadline(draft) == timer_deadline(timer) &&
           draft->details->every == timer_details(timer)->every;
}

void edit_commit(struct edit *edit)
{
    struct timer *timer = edit->timer;
    const bool was_done = timer->place == PLACE_RETAINED;
    const bool was_spent = timer_is_spent(timer);
    const nanos done_at = timer->due == NEVER ? space_boottime(timer_space(timer))
                                              : nanos_subtract(timer->due, timer_retain(timer));
    const bool stays = stays_in_place(edit);
    const struct placing placing = heaps_placing_of(timer);
    undress(edit);
    heaps_dequeue(timer);
    pass_job(timer, edit->draft);
    trade_places(timer, edit->draft);
    install_discard(edit->draft);
    if (timer_job(timer))
        history_trim(timer_job(timer));

    const nanos retain = timer_retain(timer);
    timer->spec_changed = true;
    space_emit(timer_space(timer), EVENT_UPDATED, timer);
    unsaved_add_timer(timer);
    if (timer_backlog(timer) && backlog_last(timer_backlog(timer))->reason == SKIP_PAUSED)
        drop_last_owed(timer);
    if (stays && !timer_is_spent(timer))
        heaps_put_back(timer, placing);
    else if (!timer_is_spent(timer) || !was_spent)
        retire_or_enqueue(timer);
    else if (timer_job(timer) && timer_job(timer)->state != JOB_NONE)
        heaps_enqueue(timer);
    else if (was_done && retain > 0)
        heaps_retain_until(timer, nanos_add(done_at, retain));
    else
        retire_finish(timer);
    watch_arm(timer);
}
