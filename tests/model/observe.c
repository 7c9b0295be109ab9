#include "tests/model/observe.h"

#include "daemon/core/group.h"
#include "daemon/core/queue.h"
#include "daemon/core/schedule.h"

const char *const timer_names[] = {"a/0", "a/1", "a/2", "b/0", "b/1", "b/2", "a", "x1"};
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
}

static void note_assignment(struct news_facts *news, const struct job *job)
{
    const uint64_t number = risen((uint64_t)observed_job(0), job->number, "a job's number");
    seen.jobs[seen.job_count++ % COUNT_OF(seen.jobs)] = number;
    news->seq = (int64_t)job->firing.seq;
    news->attempt = (int64_t)job->attempt;
    while (news->worker < CONNECTIONS && driver.owners[news->worker] != job->worker->post.owner)
        news->worker++;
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
        news->payload = digit_of(timer_details(timer)->payload);
    }
}

void observe_start(void)
{
    seen = (struct seen){0};
    driver_start(note);
}

struct machine observe_machine(void)
{
    const nanos *of = driver.kernel.of;
    return (struct machine){of[KERNEL_BOOTTIME], of[KERNEL_MONOTONIC], of[KERNEL_REALTIME]};
}

static struct timer_facts timer_facts(const struct timer *timer)
{
    static const struct job no_job;
    const struct details *details = timer_details(timer);
    const struct job *job = details->job ? details->job : &no_job;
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
        .payload = digit_of(spec.payload),
        .remaining = countdown.remaining,
        .elapsed = countdown.elapsed,
        .seq = (int64_t)details->seq,
        .skipped = (int64_t)details->skipped,
        .attempt = timer_state(timer) == TIMER_WAITING ? (int64_t)job->attempt : 0,
        .job = job->state == JOB_ASSIGNED ? (int64_t)job->number : 0,
        .outcome = job->last_run.outcome,
        .started = job->last_run.started,
        .ended = job->last_run.ended,
        .result = digit_of(job->last_run.result),
    };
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
                                clock_timer_count(clock)};
}

void observe(struct facts *facts)
{
    struct space *space = driver.space;
    driver_take_events();
    *facts = (struct facts){0};
    memcpy(facts->news, seen.news, sizeof facts->news);
    memset(seen.news, 0, sizeof seen.news);
    for (int name = 0; name < NAMES; name++) {
        const struct timer *timer = table_find(&space->timers, text_of(timer_names[name]));
        const struct timer *withdrawn = table_find(&space->withdrawn, text_of(timer_names[name]));
        if (timer)
            facts->timers[name] = timer_facts(timer);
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
        if (queue)
            facts->queues[i] = (struct queue_facts){
                true, (int64_t)queue_waiting(queue), (int64_t)queue->jobs_in[JOB_ASSIGNED],
                (int64_t)queue->jobs_in[JOB_FAILED], queue->workers};
    }
}
