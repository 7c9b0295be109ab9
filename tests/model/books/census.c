#include <stdio.h>

#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/schedule.h"
#include "daemon/core/state/withdrawn.h"
#include "tests/model/books/books.h"

const char *const timer_names[] = {"a", "b", "c", "g/a", "g/b", "h", "debounce"};
const char *const queue_names[] = {"q", "run"};

static int index_of(struct text name, const char *const *names, int count)
{
    while (--count >= 0 && !text_equal(name, text_of(names[count])))
        continue;
    return count;
}

int name_of(const struct timer *timer)
{
    return index_of(timer_name(timer), timer_names, NAMES);
}

int queue_of(struct text name)
{
    return index_of(name, queue_names, QUEUES);
}

struct timer *timer_named(int name)
{
    return table_find(&driver.space->timers, text_of(timer_names[name]));
}

static void copy_label(char word[WORD], const struct label *label)
{
    snprintf(word, WORD, "%.*s", (int)label_name(label).length, label->name ? label->name : "");
}

struct open_job census_describe(const struct job *job)
{
    struct open_job open = {
        .name = name_of(job->timer),
        .queue = queue_of(queue_name(job_queue(job))),
        .worker = -1,
        .state = job->state,
        .is_discarded = timer_is_discarded(job->timer),
        .is_aborted = job->is_aborted,
        .has_begun = job->has_begun,
        .priority = timer_priority(job->timer),
        .seq = job->firing.seq,
        .count = job->firing.count,
        .serial = job->firing.serial,
        .number = job->number,
    };
    open.is_stopped = books.accounts[open.name].dates.is_stopped;
    copy_label(open.key, &job->lane->key->label);
    copy_label(open.runs_on, &job->lane->road->label);
    for (int connection = 0; connection < DRIVER_CONNECTIONS; connection++)
        if (job_holder(job) == driver.owners[connection])
            open.worker = connection;
    return open;
}

static void count_in(struct census *census, const struct timer *timer)
{
    if (!timer || !timer_job(timer) || !job_is_open(timer_job(timer)))
        return;
    if (census->count == MOST_JOBS)
        test_fail("more jobs are open than any overlap allows");
    census->jobs[census->count++] = census_describe(timer_job(timer));
}

void census_take(struct census *census)
{
    census->count = 0;
    for (int name = 0; name < NAMES; name++) {
        const struct timer *each = table_find(&driver.space->withdrawn, text_of(timer_names[name]));
        for (; each; each = withdrawn_next(each))
            count_in(census, each);
        count_in(census, timer_named(name));
    }
}

uint64_t census_unfired(const struct timer *timer)
{
    const struct backlog *backlog = timer_backlog(timer);
    const nanos now = timer_now(timer);
    uint64_t count = 0;
    for (uint32_t i = 0; backlog && i < backlog->count; i++)
        count += backlog_first(backlog)[i].count;
    if (timer->exhausted || timer->due == NEVER)
        return count;
    if (timer->due > now)
        return count + (timer->due - timer_annex(timer)->lag <= now);
    const struct stretch due = schedule_stretch(timer, now, UINT64_MAX);
    return count + due.count + (due.after.exists && due.after.due - due.after.lag <= now);
}
