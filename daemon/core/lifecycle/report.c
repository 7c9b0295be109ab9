#include "daemon/core/lifecycle/report.h"

#include <inttypes.h>
#include <stdio.h>

#include "daemon/core/lifecycle/install.h"
#include "daemon/core/state/alloc.h"
#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/report_text.h"

static struct timer *prepare(const struct timer *failed, struct text payload, bool is_least,
                             struct fault *fault)
{
    static const struct hash_seed public_seed;
    struct space *space = timer_space(failed);
    char name[REPORT_NAME_BYTES];
    snprintf(name, sizeof name, REPORT_GROUP_NAME "/%016" PRIx64,
             hash_bytes(&public_seed, timer_name(failed)));
    struct timer_spec spec = timer_spec_defaults;
    spec.name = text_of(name);
    spec.start = START_AFTER;
    spec.payload = payload;
    spec.lifetime = failed->lifetime;
    spec.queue = queue_name(timer_policy(failed)->key.failure_queue);

    const struct table_key key = table_key(&space->timers, spec.name);
    const struct timer *old = table_lookup(&space->timers, key);
    const struct quota_trial trial = quota_begin_trial(&space->quota);
    struct timer *report =
        install_prepare(space->kernel_clocks[KERNEL_BOOTTIME], key, &spec, false, fault);
    quota_end_trial(&space->quota, trial);
    const size_t credit = report_text_room(failed) + (old ? alloc_cost(old) : 0);
    if (!report || is_least || quota_admits(&space->quota, trial, credit, fault))
        return report;
    install_discard(report);
    return NULL;
}

struct timer *report_prepare(const struct timer *failed, const struct run *run, struct fault *fault)
{
    struct buffer payload = {0};
    struct timer *report = NULL;
    for (size_t form = 0; !report && form < REPORT_FORMS; form++)
        if (report_text_write(&payload, failed, run, form))
            report = prepare(failed, buffer_text(&payload), form + 1 == REPORT_FORMS, fault);
    buffer_free(&payload);
    if (!report)
        (void)REFUSE_NO_MEMORY(fault);
    return report;
}

void report_send(struct timer *report, const struct timer *failed)
{
    struct timer *old = table_find(&timer_space(report)->timers, timer_name(report));
    report->due = timer_now(report);
    install_inherit(report, old);
    install_take_name(report, old, timer_details(failed)->owner);
}
