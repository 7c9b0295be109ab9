#include "tests/model/observe.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "daemon/core/state/group.h"
#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/skip_reader.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/schedule.h"
#include "daemon/core/state/withdrawn.h"
#include "proto/scan.h"

static char report_names[NAMES - OWN_NAMES][sizeof "timerd-failure/0123456789abcdef-recovered"];
const char *const timer_names[] = {
    "a/0", "a/1", "a/2",           "b/0",           "b/1",           "b/2",
    "a",   "x1",  report_names[0], report_names[1], report_names[2], report_names[3]};
const char *const clock_names[] = {"boottime", "monotonic", "realtime", "c3", "c4", "c5"};
const char *const group_names[] = {"a", "b"};
const char *const queue_names[] = {"q0", "q1"};

static struct seen {
    struct news_facts news[NAMES];
    uint64_t id;
    uint64_t serial;
    uint64_t jobs[16];
    size_t job_count;
} seen;

uint64_t roll(uint64_t dice, int64_t seq)
{
    return hash_number(&(struct hash_seed){{dice, 0}}, (uint64_t)seq);
}

struct text digit_text(int64_t digit)
{
    return digit == NONE ? (struct text){0} : (struct text){&"0123456789"[digit], 1};
}

static int64_t digit_of(struct text text)
{
    return text.bytes ? text.bytes[0] - '0' : NONE;
}

static int64_t payload_of(struct text payload)
{
    if (payload.length <= 1)
        return digit_of(payload);
    const bool is_of_run = !text_equal(scan_find(payload, "kind"), TEXT("\"overdue\""));
    return report_payload(is_of_run ? strtoll(scan_find(payload, "seq").bytes, NULL, 10) : 0,
                          strtoll(scan_find(payload, "failures").bytes, NULL, 10));
}

static int index_of(struct text name, const char *const *names)
{
    int index = 0;
    while (!text_equal(name, text_of(names[index])))
        index++;
    return index;
}

int64_t observed_job(uint64_t back)
{
    return (int64_t)seen.jobs[(seen.job_count - 1 - back) % COUNT_OF(seen.jobs)];
}

static uint64_t risen(uint64_t last, uint64_t next, const char *what)
{
    if (next <= last)
        test_fail("%s is not greater than all before it", what);
    return next;
}

static void note_firing(struct news_facts *news, const struct firing *firing)
{
    seen.serial = risen(seen.serial, firing->serial, "a serial");
    news->seq = (int64_t)firing->seq;
    news->count = (int64_t)firing->count;
    news->skipped = (int64_t)firing->skipped;
    news->due = firing->due;
    news->late = firing->late;
    news->time = firing->time;
    news->frame = firing->frame;
    news->last = firing->last;
    news->cause = (int64_t)firing->cause;
}

static int connection_of(const struct owner *owner)
{
    int connection = 0;
    while (connection < CONNECTIONS && driver.owners[connection] != owner)
        connection++;
    return connection;
}

static void note_assignment(struct news_facts *news, const struct job *job)
{
    const uint64_t number = risen((uint64_t)observed_job(0), job->number, "a job's number");
    seen.jobs[seen.job_count++ % COUNT_OF(seen.jobs)] = number;
    news->seq = (int64_t)job->firing.seq;
    news->attempt = (int64_t)job->attempt;
    news->worker = connection_of(job->worker->post.owner);
}

static void note(const struct event *event)
{
    const struct timer *timer = event->timer;
    struct news_facts *news = &seen.news[index_of(timer_name(timer), timer_names)];
    news->kinds = news->kinds * 100 + FIRED + event->kind;
    news->id = (int64_t)timer_id(timer);
    if (event->kind == EVENT_CREATED || event->kind == EVENT_REPLACED)
        seen.id = risen(seen.id, timer_id(timer), "an id");
    if (event->kind == EVENT_ASSIGNED)
        note_assignment(news, timer->details->job);
    if (event->kind == EVENT_FIRED) {
        note_firing(news, &event->firing);
        news->payload = payload_of(timer_payload(timer));
    }
    if (event->kind == EVENT_SKIPPED) {
        news->skip_seq = (int64_t)event->skip.seq;
        news->skip_count += (int64_t)event->skip.count;
        news->skip_reason = event->skip.reason;
    }
    if (event->kind == EVENT_ENDED) {
        news->outcome = event->ending.run.outcome;
        news->is_final = event->ending.is_final;
    }
    if (event->kind == EVENT_REVOKED) {
        news->worker = connection_of(event->revocation.owner);
        news->reason = event->revocation.reason;
    }
}

void observe_start(void)
{
    seen = (struct seen){0};
    static const char *const kinds[] = {"", "", "-overdue", "-recovered"};
    for (int i = 0; i < NAMES - OWN_NAMES; i++) {
        const struct text failed =
            text_of(timer_names[i < REPORTS ? OWN_NAMES - REPORTS + i : WATCHED]);
        snprintf(report_names[i], sizeof report_names[i], "timerd-failure/%016" PRIx64 "%s",
                 hash_bytes(&(struct hash_seed){0}, failed), kinds[i]);
    }
    driver_start(note);
}

struct machine observe_machine(void)
{
    const nanos *of = driver.kernel.of;
    return (struct machine){of[KERNEL_BOOTTIME], of[KERNEL_MONOTONIC], of[KERNEL_REALTIME]};
}

static int64_t wait_of(const struct job *job)
{
    if (!job || (job->state != JOB_BACKOFF && job->state != JOB_ASSIGNED))
        return 0;
    return nanos_max(0, job_deadline(job) - core_now(driver.core, KERNEL_MONOTONIC));
}

void observe_choices(struct naive *naive)
{
    driver_take_events();
    naive->next_id = (int64_t)seen.id;
    naive->next_job = observed_job(0);
    for (int name = 0; name < NAMES; name++) {
        const struct timer *timer = table_find(&driver.space->timers, text_of(timer_names[name]));
        naive->next_waits[name] = timer ? wait_of(timer_job(timer)) : 0;
        const struct timer *slot = table_find(&driver.space->withdrawn, text_of(timer_names[name]));
        naive->next_slots[name] = slot ? (int64_t)timer_id(slot) : 0;
        naive->next_graces[name] = timer && watch_has_grace(timer) ? watch_grace(timer) : 0;
        naive->next_put_off[name] =
            timer && schedule_due(timer) != timer_deadline(timer)
                ? nanos_max(0, schedule_due(timer) - clock_now(timer->clock))
                : NONE;
    }
}

/* The end of a backoff may not have been noticed yet. */
static int64_t hold_of_job(const struct job *job)
{
    const bool is_over = job->state == JOB_BACKOFF && wait_of(job) == 0 &&
                         !timer_is_stopped(job->timer) && !withdrawn_first(job->timer);
    return is_over ? lane_hold(job->lane) : job_hold(job);
}

static struct timer_facts timer_facts(const struct timer *timer)
{
    static const struct job no_job;
    const struct details *details = timer_details(timer);
    const struct job *job = timer_job(timer) ? timer_job(timer) : &no_job;
    const struct timer_spec spec = timer_spec_of(timer);
    const struct countdown countdown = schedule_countdown(timer);
    return (struct timer_facts){
        .id = (int64_t)timer_id(timer),
        .state = timer_state(timer),
        .paused = spec.paused,
        .group_paused = timer->group_paused,
        .clock = index_of(spec.clock, clock_names),
        .lifetime = spec.lifetime,
        .first = spec.first,
        .every = spec.terms.every,
        .payload = payload_of(spec.payload),
        .remaining = countdown.remaining,
        .elapsed = countdown.elapsed,
        .seq = (int64_t)details->seq,
        .skipped = (int64_t)details->skipped,
        .attempt = timer_state(timer) == TIMER_WAITING ? (int64_t)job->attempt : 0,
        .job = job->state == JOB_ASSIGNED ? (int64_t)job->number : 0,
        .job_wait = wait_of(job),
        .progress = digit_of(job->progress),
        .failures = (int64_t)job->history.failures,
        .last_ok = job->history.last_ok,
        .kept = timer_backlog(timer) ? timer_backlog(timer)->count : 0,
        .open_for = job_is_open(job) ? job_age(job) : 0,
        .overdue = watch_is_overdue(timer),
        .not_started = job->history.is_unstarted,
        .held_by = hold_of_job(job),
    };
}

static struct run_facts run_facts(const struct run *run)
{
    return (struct run_facts){run->outcome,          run->started,        run->ended,
                              digit_of(run->result), (int64_t)run->id,    (int64_t)run->seq,
                              (int64_t)run->attempt, (int64_t)run->count, run->due};
}

static void observe_runs(const struct timer *timer, struct run_facts *runs)
{
    if (!timer_last_run(timer))
        return;
    const struct history *history = &timer_job(timer)->history;
    runs[0] = run_facts(&history->last);
    int count = 1;
    for (const struct past_run *past = NULL; (past = history_previous(history, past));) {
        if (count == MOST_RUNS)
            test_fail("a timer has more runs than any history allows");
        runs[count++] = run_facts(&past->run);
    }
}

static void observe_skips(const struct timer *timer, struct skip_facts *skips)
{
    struct skip_reader reader = skip_reader_of(timer);
    int count = 0;
    for (struct skip skip; skip_reader_next(&reader, &skip); count++) {
        if (count == MOST_RUNS)
            test_fail("a timer has more skips than any history allows");
        skips[count] = (struct skip_facts){skip.reason, (int64_t)skip.id, (int64_t)skip.seq,
                                           (int64_t)skip.count, skip.due};
    }
}

static int64_t time_to_alarm(int number)
{
    if (number >= FIRST_OWN_CLOCK)
        return NEVER;
    const nanos deadline = core_waking_deadline(driver.core, (enum kernel_clock)number);
    return deadline == NEVER ? NEVER : nanos_max(0, deadline - driver.kernel.of[number]);
}

static struct clock_facts clock_facts(struct space *space, int number)
{
    const struct clock *clock = number < FIRST_OWN_CLOCK
                                    ? space->kernel_clocks[number]
                                    : table_find(&space->clocks, text_of(clock_names[number]));
    if (!clock || clock->doomed)
        return (struct clock_facts){0};
    return (struct clock_facts){true,
                                clock_public_time(clock, clock_now(clock)),
                                clock->paused,
                                clock->scale,
                                clock->position.frame,
                                clock_timer_count(clock),
                                time_to_alarm(number)};
}

void observe(struct facts *facts)
{
    struct space *space = driver.space;
    driver_take_events();
    step_settle(space);
    *facts = (struct facts){0};
    memcpy(facts->news, seen.news, sizeof facts->news);
    memset(seen.news, 0, sizeof seen.news);
    for (int name = 0; name < NAMES; name++) {
        const struct timer *timer = table_find(&space->timers, text_of(timer_names[name]));
        const struct timer *withdrawn = table_find(&space->withdrawn, text_of(timer_names[name]));
        if (timer) {
            facts->timers[name] = timer_facts(timer);
            observe_runs(timer, facts->runs[name]);
            observe_skips(timer, facts->skips[name]);
        }
        facts->timers[name].withdrawn = withdrawn ? (int64_t)timer_id(withdrawn) : 0;
    }
    for (int clock = 0; clock < CLOCKS; clock++)
        facts->clocks[clock] = clock_facts(space, clock);
    for (int i = 0; i < GROUPS; i++) {
        const struct group *group = table_find(&space->groups, text_of(group_names[i]));
        if (group)
            facts->groups[i] = (struct group_facts){
                group->paused, group->paused ? group->lifetime : 0, group->count};
    }
    for (int i = 0; i < QUEUES; i++) {
        const struct queue *queue = table_find(&space->queues, text_of(queue_names[i]));
        if (queue && queue_exists(queue))
            facts->queues[i] = (struct queue_facts){true,
                                                    (int64_t)queue_waiting(queue),
                                                    (int64_t)queue->jobs_in[JOB_ASSIGNED],
                                                    (int64_t)queue->jobs_in[JOB_FAILED],
                                                    (int64_t)queue->failing,
                                                    queue->workers,
                                                    queue_is_paused(queue)};
    }
}
