#include "daemon/core/lifecycle/report.h"

#include <inttypes.h>
#include <stdio.h>

#include "daemon/core/lifecycle/install.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/job.h"
#include "daemon/core/state/owner.h"
#include "daemon/core/state/withdrawn.h"

static struct timer *prepare(const struct report *facts, struct text payload, bool is_least,
                             struct fault *fault)
{
    static const struct hash_seed public_seed;
    const struct timer *failed = facts->timer;
    struct space *space = timer_space(failed);
    char name[REPORT_NAME_BYTES];
    const bool is_failure = facts->kind == REPORT_FAILED;
    snprintf(name, sizeof name, REPORT_GROUP_NAME "/%016" PRIx64 "%s%s",
             hash_bytes(&public_seed, timer_name(failed)), is_failure ? "" : "-",
             is_failure ? "" : report_kind_words[facts->kind]);
    struct timer_spec spec = timer_spec_defaults;
    spec.name = text_of(name);
    spec.start = START_AFTER;
    spec.payload = payload;
    /* A withdrawn timer has let go of its connection. */
    spec.lifetime =
        failed->withdrawn && !timer_is_durable(failed) ? LIFETIME_MEMORY : failed->lifetime;
    spec.queue = queue_name(timer_policy(failed)->key.failure_queue);
    spec.job.lease = spec_usual_lease(spec.queue, space->core->is_fleet);

    const struct table_key key = table_key(&space->timers, spec.name);
    const struct timer *old = table_lookup(&space->timers, key);
    const struct quota_trial trial = quota_begin_trial(&space->quota);
    struct timer *report =
        install_prepare(space->kernel_clocks[KERNEL_BOOTTIME], key, &spec, FORM_BARE, fault);
    quota_end_trial(&space->quota, trial);
    const size_t credit = report_text_room(failed) + (old ? alloc_cost(old) : 0);
    if (!report || is_least || quota_admits(&space->quota, trial, credit, fault))
        return report;
    install_discard(report);
    return NULL;
}

static struct timer *prepare_fullest(const struct report *facts, struct fault *fault)
{
    struct buffer payload = {0};
    struct timer *report = NULL;
    for (size_t form = 0; !report && form < REPORT_FORMS; form++)
        if (report_text_write(&payload, facts, form))
            report = prepare(facts, buffer_text(&payload), form + 1 == REPORT_FORMS, fault);
    buffer_free(&payload);
    if (!report)
        (void)REFUSE_NO_MEMORY(fault);
    return report;
}

void report_send(struct timer *report, struct owner *owner)
{
    struct timer *old = table_find(&timer_space(report)->timers, timer_name(report));
    report->due = timer_now(report);
    install_inherit(report, old);
    install_take_name(report, old, owner);
}

static bool prepare_failure(struct report *facts, const struct timer *heir, struct alerts *alerts,
                            struct timer **report, struct fault *fault)
{
    const struct job_terms *terms = &timer_policy(heir)->key.terms;
    const bool is_too_soon =
        alerts->has_reported_failure &&
        nanos_subtract(space_boottime(timer_space(heir)), alerts->reported_at) < terms->alert_every;
    if (timer_policy(facts->timer)->key.failure_queue &&
        alerts->given_up + 1 >= terms->alert_after && !is_too_soon) {
        facts->failures++;
        *report = prepare_fullest(facts, fault);
        if (!*report)
            return false;
        alerts->reported_at = space_boottime(timer_space(heir));
        alerts->has_reported_failure = true;
        alerts->awaits_recovery = true;
    }
    alerts->given_up++;
    return true;
}

/* With no memory for the report, the next success tries again. */
static struct timer *prepare_recovery(struct report *facts, struct alerts *alerts)
{
    const bool is_wanted =
        alerts->awaits_recovery && timer_policy(facts->timer)->key.terms.alert_recovery;
    struct fault unused;
    facts->kind = REPORT_RECOVERED;
    struct timer *report = is_wanted ? prepare_fullest(facts, &unused) : NULL;
    *alerts = (struct alerts){.fresh_at = space_boottime(timer_space(facts->timer)),
                              .awaits_recovery = is_wanted && !report};
    return report;
}

bool report_prepare_ending(const struct timer *timer, struct timer *heir, const struct run *run,
                           struct timer **report, struct fault *fault)
{
    struct extras *extras = heir->details->extras;
    *report = NULL;
    if (run->outcome == RUN_ABORTED || (!extras && run->outcome == RUN_OK))
        return true;
    struct alerts unkept = {0};
    struct alerts *alerts = extras ? &extras->alerts : &unkept;
    struct report facts = {REPORT_FAILED, heir, run, timer_job(heir)->history.failures};
    if (run->outcome == RUN_OK) {
        *report = prepare_recovery(&facts, alerts);
        return true;
    }
    /* The alert that was set with the command is the one for its run. */
    if (timer_is_discarded(timer) && timer_policy(timer)->key.failure_queue)
        facts.timer = timer;
    return prepare_failure(&facts, heir, alerts, report, fault);
}

bool report_overdue(struct timer *timer)
{
    const struct report facts = {REPORT_OVERDUE, timer, NULL,
                                 timer_job(timer) ? timer_job(timer)->history.failures : 0};
    struct fault unused;
    struct timer *report = prepare_fullest(&facts, &unused);
    if (!report)
        return false;
    timer->details->extras->alerts.has_reported_overdue = true;
    timer->details->extras->alerts.awaits_recovery = true;
    unsaved_add_timer(timer);
    report_send(report, timer_annex(timer)->owner);
    return true;
}
