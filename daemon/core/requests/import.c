#include "daemon/core/requests/import.h"

#include "daemon/core/lifecycle/attempt.h"
#include "daemon/core/lifecycle/follow.h"
#include "daemon/core/lifecycle/install.h"
#include "daemon/core/lifecycle/redate.h"
#include "daemon/core/requests/flow.h"
#include "daemon/core/requests/restore.h"
#include "daemon/core/state/chain.h"
#include "daemon/core/state/core.h"
#include "daemon/core/state/jobs/host.h"
#include "daemon/core/state/owner.h"
#include "proto/name.h"

/* What a timer's first skip and first owed occurrence take. */
#define MOST_BOOKS                                                                                 \
    (sizeof(struct archive) + sizeof(struct skip) + sizeof(struct extras) + sizeof(struct owed) +  \
     (size_t)3 * QUOTA_OVERHEAD)
/* The workers here may hold more than they did where the export was made. */
#define CONNECTIONS_SHARE 16

uint64_t import_take_serial(struct space *space)
{
    return space_count_up(space, &space->serial);
}

static bool check_timer(const struct owner *owner, const struct timer_record *record,
                        const struct clock *clock, struct fault *fault)
{
    const struct timer_spec *spec = &record->spec;
    const struct timer *old = table_find(&owner->space->timers, spec->name);
    const bool is_durable = spec->lifetime == LIFETIME_DURABLE || (old && timer_is_durable(old));
    if (record->progress.withdrawn)
        return REFUSE_VALUE(fault, "it was cancelled before it was exported");
    if (spec->lifetime == LIFETIME_DEFAULT)
        return REFUSE_VALUE(fault, "it has no lifetime");
    return restore_check_timer(record, clock, fault) && owner_check_rights(owner, spec, fault) &&
           chain_check(owner->space, spec, fault) &&
           unsaved_check_writable(owner->space, is_durable, fault);
}

bool import_check(const struct owner *owner, const struct record *record,
                  const struct clock_spec *pending_clock, struct fault *fault)
{
    if (record->kind == RECORD_RUN)
        return true;
    if (record->kind == RECORD_QUEUE)
        return name_check(record->queue.name, fault) &&
               flow_check(&record->queue.flow.settings, fault) &&
               unsaved_check_writable(owner->space, true, fault);
    if (record->kind == RECORD_CLOCK)
        return restore_check_clock(&record->clock, fault) &&
               unsaved_check_writable(owner->space, record->clock.spec.lifetime == LIFETIME_DURABLE,
                                      fault);
    if (pending_clock) {
        const struct clock stand_in = {.kind = pending_clock->manual ? OWN_MANUAL : OWN_SCALED,
                                       .lifetime = pending_clock->lifetime};
        return check_timer(owner, &record->timer, &stand_in, fault);
    }
    const struct clock *clock = clock_find(owner->space, record->timer.spec.clock, "clock", fault);
    return clock && check_timer(owner, &record->timer, clock, fault);
}

/* Its worker is at another daemon, or in the past. An aborted job must not run again, so it ends
 * with its lease as after a restart. By then its timer's earlier runs have been imported too. */
static void requeue(struct job *job, struct job_record record)
{
    struct space *space = job_space(job);
    if (record.state == JOB_ASSIGNED && record.aborted) {
        record.number = space_count_up(space, &space->last_job_number);
    } else if (record.state == JOB_ASSIGNED) {
        record.state = JOB_READY;
        record.attempt--;
        record.has_begun |= !record.awaits_touch;
        record.awaits_touch = false;
    }
    record.queue_paused =
        stopwatch_read(&job_queue(job)->flow.pause, core_now(space->core, KERNEL_MONOTONIC));
    restore_job(job, &record);
}

static bool import_timer(struct owner *owner, const struct timer_record *record,
                         struct fault *fault)
{
    struct space *space = owner->space;
    struct clock *clock = clock_find(space, record->spec.clock, "clock", fault);
    if (!clock || !check_timer(owner, record, clock, fault))
        return false;
    const struct table_key key = table_key(&space->timers, record->spec.name);
    struct timer *old = table_lookup(&space->timers, key);
    const struct quota_trial trial = quota_begin_trial(&space->quota);
    struct timer *timer = restore_prepare(clock, key, record, fault);
    quota_end_trial(&space->quota, trial);
    if (!timer)
        return false;
    const size_t old_runs = old && timer_job(old) ? history_cost(timer_job(old)) : 0;
    if (!quota_admits(&space->quota, trial, install_credit_for(old) + old_runs, fault)) {
        install_discard(timer);
        return false;
    }

    install_take_name(timer, old, owner);
    if (timer_job(timer))
        requeue(timer_job(timer), record->job);
    restore_place(timer, &record->progress);
    /* A name has one assigned job at a time, and this one has no worker to wait for. */
    struct job *job = timer_job(timer);
    if (job && job->state == JOB_ASSIGNED && table_lookup(&space->withdrawn, key))
        attempt_reach_deadline(job);
    /* Its zone's rules may be others here. */
    if (!timer->is_gone && clock_is_realtime(timer->clock))
        redate_timer(timer, false);
    return true;
}

/* It has no worker here to wait for, so it is given up at once, as the latest run. */
static void end_aborted(struct job *job, struct run run)
{
    struct space *space = job_space(job);
    run.host = host_hold(space, text_of(run.host));
    history_add(job, run);
    host_release(space, run.host);
    history_count(job, &run);
    job->history.was_given_up = true;
    follow_announce(job->timer, 0, true);
}

static bool import_run(struct space *space, const struct run_record *record, struct fault *fault)
{
    struct timer *timer = table_find(&space->timers, record->name);
    /* It may have finished since it was imported, and its runs would have gone with it. */
    if (!timer || !timer_job(timer))
        return true;
    if (record->number == RUN_BEING_ABORTED)
        end_aborted(timer_job(timer), record->run);
    else if (!history_import(timer_job(timer), &record->run, fault))
        return false;
    unsaved_add_timer(timer);
    return true;
}

static bool import_clock(struct owner *owner, const struct clock_record *record,
                         struct fault *fault)
{
    struct clock *clock =
        restore_check_clock(record, fault) ? clock_create(owner, &record->spec, fault) : NULL;
    if (clock)
        restore_position(clock, record);
    return clock != NULL;
}

static bool import_any(struct owner *owner, const struct record *record, struct fault *fault)
{
    if (record->kind == RECORD_TIMER)
        return import_timer(owner, &record->timer, fault);
    if (record->kind == RECORD_QUEUE)
        return flow_import(owner->space, record->queue.name, &record->queue.flow, fault);
    return record->kind == RECORD_RUN ? import_run(owner->space, &record->run, fault)
                                      : import_clock(owner, &record->clock, fault);
}

size_t import_books_of(const struct timer *timer)
{
    const struct extras *extras = timer_details(timer)->extras;
    const struct job *job = timer_job(timer);
    size_t bytes =
        extras && extras->is_permanent ? backlog_cost(&extras->backlog) : extras_cost(extras);
    if (job && job->history.archive)
        bytes += history_cost(job) - job->history.archive->earlier_cost -
                 quota_cost_of(job->history.last.result);
    return bytes < MOST_BOOKS ? bytes : MOST_BOOKS;
}

bool import_record(struct owner *owner, const struct record *record, uint64_t books,
                   struct fault *fault)
{
    struct quota *quota = &owner->space->quota;
    const uint64_t limit = quota->pool->limit_each;
    if (limit < UINT64_MAX / 2)
        quota->pool->limit_each += limit / CONNECTIONS_SHARE + books;
    const bool is_imported = import_any(owner, record, fault);
    quota->pool->limit_each = limit;
    /* So that the refusal names the real limit. */
    if (!is_imported && fault->kind == FAULT_LIMIT)
        quota_charge(quota, 0, fault);
    return is_imported;
}
