/* timerctl ps */
#include <inttypes.h>

#include "client/cli/command.h"
#include "client/cli/commands/queues/queues.h"
#include "client/cli/info.h"
#include "client/cli/text/grid.h"
#include "client/common/describe.h"

static struct phrase describe_wait(const struct listing *queues, struct text timer)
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

static void add_row(struct grid *grid, const struct listing *queues, struct text timer)
{
    const nanos since = field_seconds(scan_find(timer, "job"), "since");
    const struct text progress = scan_find(scan_find(timer, "job"), "progress");
    const struct phrase host = field_phrase(progress, "host");
    const int64_t pid = field_integer(progress, "pid");
    grid_add(grid, STYLE_PLAIN, field_phrase(timer, "name").text);
    grid_add(grid, timer_style(timer), describe_state(timer).text);
    grid_add(grid, STYLE_PLAIN, format_moment(since).text);
    grid_add(grid, STYLE_PLAIN, format_span(nanos_max(moment_now() - since, 0)).text);
    /* A job that is not executing waits for its next attempt. */
    grid_add(
        grid, STYLE_PLAIN,
        phrase_of("%" PRId64, field_integer(timer, "attempt") + !timer_job_is(timer, "assigned"))
            .text);
    grid_add(grid, STYLE_PLAIN, host.text[0] ? host.text : "-");
    grid_add(grid, STYLE_PLAIN, pid ? phrase_of("%" PRId64, pid).text : "-");
    grid_add(grid, STYLE_WARNING, describe_wait(queues, timer).text);
}

static enum status perform_ps(const struct invocation *invocation, struct link *link)
{
    struct listing queues = {0};
    struct listing jobs = {0};
    enum status status = info_fetch(link);
    if (status == STATUS_DONE)
        status = queues_fetch(&queues, link);
    if (status == STATUS_DONE) {
        struct buffer params = {0};
        put_string(&params, "match", invocation->arguments[0]);
        put_string(&params, "state", "waiting");
        status = link_list(link, "timer.list", &params, "timers", listing_add, &jobs);
    }
    /* Those that are executing go first, and then the oldest. */
    for (struct listing_item *job = jobs.items; job < jobs.items + jobs.count; job++) {
        job->rank = !timer_job_is(job->json, "assigned");
        job->time = field_seconds(scan_find(job->json, "job"), "since");
        job->id = field_integer(job->json, "id");
    }
    listing_sort(&jobs);

    struct grid grid = grid_with_headings(
        WORDS("NAME", "STATE", "SINCE", "FOR", "ATTEMPT", "HOST", "PID", "NOTE"));
    grid.spare = 1U << 2;
    for (size_t i = 0; i < jobs.count; i++) {
        if (invocation->json)
            print_text(jobs.items[i].json);
        else
            add_row(&grid, &queues, jobs.items[i].json);
    }
    grid_finish(&grid, invocation->json || status != STATUS_DONE ? NULL : "No jobs.");
    listing_free(&jobs);
    listing_free(&queues);
    return status;
}

const struct command ps_command = {
    .name = "ps",
    .usage = "[PATTERN]",
    .summary = "List the jobs that are executing, queued or retrying",
    .examples = WORDS("timerctl ps", "timerctl ps 'backup/*'"),
    ARGUMENTS(0, 1, VALUE_TIMER),
    .perform = perform_ps,
};
