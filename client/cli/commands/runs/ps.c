/* timerctl ps */
#include <inttypes.h>
#include <stdlib.h>

#include "client/cli/command.h"
#include "client/cli/commands/queues/queues.h"
#include "client/cli/info.h"
#include "client/cli/text/grid.h"
#include "client/common/describe.h"

struct job {
    bool is_executing;
    nanos since;
    int64_t id;
    char *timer;
};

static void keep_job(struct text timer, void *jobs)
{
    const struct job job = {
        timer_job_is(timer, "assigned"),
        field_seconds(scan_find(timer, "job"), "since"),
        field_integer(timer, "id"),
        allocated(strndup(timer.bytes, timer.length)),
    };
    buffer_add(jobs, (struct text){(const char *)&job, sizeof job});
}

/* Those that are executing go first, and then the oldest. */
static int compare_jobs(const void *one, const void *other)
{
    const struct job *a = one;
    const struct job *b = other;
    if (a->is_executing != b->is_executing)
        return a->is_executing ? -1 : 1;
    if (a->since != b->since)
        return a->since < b->since ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static struct phrase describe_wait(const struct queues *queues, struct text timer)
{
    if (timer_job_is(timer, "assigned"))
        return (struct phrase){""};
    if (timer_is_paused(timer))
        return phrase_of("paused");
    const struct phrase lack = queues_describe_lack(queues, timer);
    const struct text job = scan_find(timer, "job");
    if (lack.text[0] || !field_exists(job, "next_attempt"))
        return lack;
    return phrase_of("next attempt %s", format_moment(field_seconds(job, "next_attempt")).text);
}

static void add_row(struct grid *grid, const struct queues *queues, const struct job *job)
{
    const struct text timer = text_of(job->timer);
    const struct text progress = scan_find(scan_find(timer, "job"), "progress");
    const struct phrase host = field_phrase(progress, "host");
    const int64_t pid = field_integer(progress, "pid");
    grid_add(grid, STYLE_PLAIN, field_phrase(timer, "name").text);
    grid_add(grid, timer_style(timer), describe_state(timer).text);
    grid_add(grid, STYLE_PLAIN, format_moment(job->since).text);
    grid_add(grid, STYLE_PLAIN, format_span(nanos_max(moment_now() - job->since, 0)).text);
    /* A job that is not executing waits for its next attempt. */
    grid_add(grid, STYLE_PLAIN,
             phrase_of("%" PRId64, field_integer(timer, "attempt") + !job->is_executing).text);
    grid_add(grid, STYLE_PLAIN, host.text[0] ? host.text : "-");
    grid_add(grid, STYLE_PLAIN, pid ? phrase_of("%" PRId64, pid).text : "-");
    grid_add(grid, STYLE_WARNING, describe_wait(queues, timer).text);
}

static enum status perform_ps(const struct invocation *invocation, struct link *link)
{
    struct queues queues = {0};
    struct buffer kept = {0};
    enum status status = link_require(link, "timerctl ps");
    if (status == STATUS_DONE)
        status = info_fetch(link);
    if (status == STATUS_DONE)
        status = queues_fetch(&queues, link);
    if (status == STATUS_DONE) {
        struct buffer params = {0};
        put_string(&params, "match", invocation->arguments[0]);
        put_string(&params, "state", "waiting");
        put_integer(&params, "limit", LIMIT_PAGE_ITEMS);
        status = link_list(link, "timer.list", &params, "timers", keep_job, &kept);
    }
    struct job *jobs = (void *)string_of(&kept);
    const size_t count = kept.length / sizeof *jobs;
    qsort(jobs, count, sizeof *jobs, compare_jobs);

    struct grid grid = grid_with_headings(
        WORDS("NAME", "STATE", "SINCE", "FOR", "ATTEMPT", "HOST", "PID", "NOTE"));
    for (size_t i = 0; i < count; i++) {
        if (invocation->json)
            print_text(text_of(jobs[i].timer));
        else
            add_row(&grid, &queues, &jobs[i]);
        free(jobs[i].timer);
    }
    grid_finish(&grid, invocation->json || status != STATUS_DONE ? NULL : "No jobs.");
    buffer_free(&kept);
    queues_free(&queues);
    return status;
}

const struct command ps_command = {
    .name = "ps",
    .usage = "[PATTERN]",
    .summary = "List the jobs that are executing, queued or retrying",
    .examples = WORDS("timerctl ps", "timerctl ps 'backup/*'"),
    .max_arguments = 1,
    .argument_kind = VALUE_TIMER,
    .perform = perform_ps,
};
