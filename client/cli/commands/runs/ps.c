/* timerctl ps */
#include <inttypes.h>

#include "client/cli/commands/runs/live.h"
#include "client/cli/namespaces.h"
#include "client/cli/queues.h"
#include "client/cli/text/grid.h"

static struct phrase describe_wait(const struct listing *queues, struct text timer, struct text job)
{
    if (field_exists(timer, "withdrawn"))
        return phrase_of("its timer was %s", field_phrase(timer, "withdrawn").text);
    if (field_is(job, "state", "assigned"))
        return (struct phrase){""};
    if (timer_is_paused(timer))
        return phrase_of("paused");
    if (field_exists(job, "held_by"))
        return queues_describe_hold(queues, timer, job);
    const struct phrase lack = queues_describe_lack(queues, timer);
    if (lack.text[0] || !field_exists(job, "next_attempt"))
        return lack;
    return phrase_of("next attempt %s", format_moment(field_seconds(job, "next_attempt")).text);
}

static void add_row(struct grid *grid, const struct listing *queues, struct text timer,
                    struct text job)
{
    const struct text progress = scan_find(job, "progress");
    const nanos since = field_seconds(job, "since");
    const struct phrase host =
        field_phrase(field_exists(progress, "host") ? progress : job, "host");
    const int64_t pid = field_integer(progress, "pid");
    const bool is_executing = field_is(job, "state", "assigned");
    const bool is_overdue = field_is_true(timer, "overdue");
    const struct phrase wait = describe_wait(queues, timer, job);
    grid_add(grid, STYLE_PLAIN, field_phrase(timer, "name").text);
    grid_add(grid, timer_style(timer),
             is_executing                        ? "executing"
             : field_is(job, "state", "backoff") ? "retrying"
                                                 : "queued");
    grid_add(grid, STYLE_PLAIN, format_moment(since).text);
    grid_add(grid, STYLE_PLAIN, format_age(since).text);
    /* A job that is not executing waits for its next attempt. */
    grid_add_format(grid, STYLE_PLAIN, "%" PRId64, field_integer(job, "attempt") + !is_executing);
    grid_add(grid, STYLE_PLAIN, host.text[0] ? host.text : "-");
    grid_add(grid, STYLE_PLAIN, pid ? phrase_of("%" PRId64, pid).text : "-");
    grid_add(grid, is_overdue ? STYLE_BAD : STYLE_WARNING,
             phrase_of("%s%s%s", is_overdue ? "overdue" : "",
                       is_overdue && wait.text[0] ? "; " : "", wait.text)
                 .text);
}

/* Those that are executing go first, and then the oldest. */
static void sort_jobs(struct listing *timers)
{
    for (struct listing_item *item = timers->items; item < timers->items + timers->count; item++) {
        item->rank = !timer_job_is(item->json, "assigned");
        item->time = field_seconds(scan_find(item->json, "job"), "since");
        item->id = field_integer(item->json, "id");
    }
    listing_sort(timers);
}

static enum status list_jobs(const struct invocation *invocation, struct link *link, void *unused)
{
    (void)unused;
    AUTO(listing) queues = {0};
    AUTO(listing) timers = {0};
    TRY(info_fetch(link));
    TRY(queues_fetch(&queues, link));
    TRY(live_find_jobs(&timers, link, invocation->arguments[0]));
    sort_jobs(&timers);

    struct grid grid = grid_with_headings(
        WORDS("NAME", "STATE", "SINCE", "FOR", "ATTEMPT", "HOST", "PID", "NOTE"));
    grid.spare = 1U << 2 | 1U << 4 | 1U << 5;
    for (size_t i = 0; i < timers.count; i++) {
        const struct text timer = timers.items[i].json;
        if (invocation->json)
            namespaces_print_json(link, timer);
        else if (!field_exists(timer, "jobs"))
            add_row(&grid, &queues, timer, scan_find(timer, "job"));
        else
            FOR_EACH_ITEM (job, scan_find(timer, "jobs"))
                add_row(&grid, &queues, timer, job);
    }
    if (!invocation->json && timers.count > 0)
        namespaces_print_heading(link);
    grid_finish(&grid, invocation->json || link->label.text[0] ? NULL : "No jobs.");
    return STATUS_DONE;
}

static enum status perform_ps(const struct invocation *invocation, struct link *link)
{
    return namespaces_visit(invocation, link, list_jobs, NULL);
}

const struct command ps_command = {
    .name = "ps",
    .usage = "[PATTERN]",
    .summary = "List the jobs that are executing, queued or retrying",
    .details = WORDS("NOTE says what a waiting job waits for. The run of a timer that was "
                     "cancelled or replaced is listed until it ends."),
    .flags = FLAGS(FLAG_ALL_USERS),
    .examples = WORDS("timerctl ps", "timerctl ps 'backup/*'"),
    ARGUMENTS(0, 1, VALUE_TIMER),
    .perform = perform_ps,
};
