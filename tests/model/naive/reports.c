/* Overdue timers, and the reports that go to a failure queue. */
#include "tests/model/naive/parts.h"

static bool is_past_max_age(const struct naive *naive, const struct naive_timer *timer)
{
    return timer->params.max_age != NONE && !timer->done &&
           naive->clocks[BOOTTIME].now - timer->alerts.fresh_at >= timer->params.max_age;
}

bool is_overdue(const struct naive *naive, int name)
{
    const struct naive_timer *timer = &naive->timers[name];
    const int64_t age = most(timer->job.open_for, naive->withdrawn[name].job.open_for);
    if (timer->params.max_age != NONE || !timer->job.is_open)
        return is_past_max_age(naive, timer);
    const bool holds_up_next = !is_stopped(timer) && deadline_of(timer) <= now_of(naive, timer);
    return age >= MINUTES * 60 * 24 ||
           (holds_up_next && age >= 15 * MINUTES && age >= 3 * timer->history.ok_seconds * BILLION);
}

static void send(struct naive *naive, int report_name, const struct naive_timer *about, int owner,
                 int64_t payload)
{
    struct naive_timer report = {.id = naive->next_id, .params = no_params};
    report.params.after = 0;
    report.params.clock = BOOTTIME;
    report.params.lifetime =
        about->is_discarded ? most(MEMORY, about->params.lifetime) : about->params.lifetime;
    report.owner = report.params.lifetime == CONNECTION ? owner : NONE;
    report.params.payload = payload;
    report.params.queue = about->params.failure_queue;
    report.params.lease = 30 * BILLION;
    report.params.backoff = BILLION;
    report.params.attempts = 25;
    aim_first(naive, &report);
    install(naive, report_name, report);
}

bool send_overdue(struct naive *naive, int name)
{
    struct naive_timer *timer = &naive->timers[name];
    if (!timer->id || timer->params.failure_queue == NONE || timer->alerts.has_reported_overdue ||
        !is_past_max_age(naive, timer))
        return false;
    timer->alerts.has_reported_overdue = timer->alerts.awaits_recovery = true;
    send(naive, OVERDUE_REPORT, timer, timer->owner, report_payload(0, timer->history.failures));
    return true;
}

void report_ending(struct naive *naive, int name, const struct naive_timer *holder,
                   struct naive_timer *heir, int outcome)
{
    struct naive_alerts *alerts = &heir->alerts;
    const int64_t now = naive->clocks[BOOTTIME].now;
    if (outcome == ACKED) {
        if (alerts->awaits_recovery && heir->params.alert_recovery)
            send(naive, RECOVERY_REPORT, heir, heir->owner,
                 report_payload(holder->job.seq, heir->history.failures));
        *alerts = (struct naive_alerts){.fresh_at = now};
        return;
    }
    /* The run of a cancelled or replaced timer goes to its own failure queue, if it had one. */
    const struct naive_timer *about = holder->params.failure_queue != NONE ? holder : heir;
    const bool is_too_soon =
        alerts->has_reported_failure && now - alerts->reported_at < heir->params.alert_every;
    if (++alerts->given_up < heir->params.alert_after || is_too_soon ||
        about->params.failure_queue == NONE)
        return;
    alerts->reported_at = now;
    alerts->has_reported_failure = alerts->awaits_recovery = true;
    send(naive, name + REPORTS, about, heir->owner,
         report_payload(holder->job.seq, heir->history.failures + 1));
}
