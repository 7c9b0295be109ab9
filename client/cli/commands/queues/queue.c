/* timerctl queue */

#include "client/cli/command.h"
#include "client/cli/commands/overview.h"
#include "client/cli/queues.h"

static void add_row(struct grid *grid, struct text queue)
{
    const nanos oldest = field_seconds(queue, "oldest");
    grid->spare = 1U << 3 | 1U << 6;
    grid_add(grid, STYLE_PLAIN, field_phrase(queue, "name").text);
    grid_add_text(grid, STYLE_PLAIN, scan_find(queue, "waiting"));
    grid_add_text(grid, STYLE_PLAIN, scan_find(queue, "assigned"));
    grid_add_text(grid, field_integer(queue, "failed") ? STYLE_BAD : STYLE_PLAIN,
                  scan_find(queue, "failed"));
    grid_add_text(grid, field_integer(queue, "workers") ? STYLE_PLAIN : STYLE_WARNING,
                  scan_find(queue, "workers"));
    grid_add_text(grid, field_integer(queue, "failing") ? STYLE_BAD : STYLE_PLAIN,
                  scan_find(queue, "failing"));
    grid_add(grid, STYLE_PLAIN, oldest ? format_span(oldest).text : "-");
    grid_add(grid, field_is_true(queue, "paused") ? STYLE_WARNING : STYLE_PLAIN,
             queues_describe_limits(queue).text);
}

static enum status perform_list(const struct invocation *invocation, struct link *link)
{
    (void)invocation;
    TRY(info_fetch(link));
    return overview_print(link, &(struct overview){"queue.list",
                                                   WORDS("QUEUE", "WAITING", "ASSIGNED", "FAILED",
                                                         "WORKERS", "FAILING", "OLDEST", "LIMITS"),
                                                   "No queues.", add_row});
}

static enum status change_queue(const struct invocation *invocation, struct link *link,
                                struct buffer *params)
{
    const char *name = invocation->arguments[0];
    struct text queue;
    put_string(params, "queue", name);
    TRY(info_fetch(link));
    TRY(link_request(link, command_method(invocation->command).text, object_text(params), &queue));
    if (link->json)
        return STATUS_DONE;
    const struct phrase limits = queues_describe_limits(queue);
    say("%s the queue %s: %s", invocation->command->done, name,
        limits.text[0] ? limits.text : "no limits");
    if (field_is_true(queue, "paused") && field_integer(queue, "assigned") > 0)
        complain("%s still running; 'timerctl ps' shows when that ends",
                 describe_count(queue, "assigned", "job").text);
    /* A misspelt name makes a new queue, and holds nothing. */
    if (field_is_true(queue, "paused") && !field_integer(queue, "workers") &&
        !field_integer(queue, "waiting") && !field_integer(queue, "assigned"))
        complain("warning: %s has no jobs and no workers; 'timerctl queue list' shows the queues",
                 name);
    return STATUS_DONE;
}

static enum status perform_set(const struct invocation *invocation, struct link *link)
{
    AUTO(buffer) params = {0};
    const char *unset[QUEUE_SETTING_COUNT + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < QUEUE_SETTING_COUNT; i++) {
        const char *typed = flag_value(invocation, queues_flags[i]);
        if (typed && !queues_put_setting(&params, i, typed, flag_value(invocation, "per"), "--"))
            return STATUS_USAGE;
        if (flag_was_given(invocation, "unset", queues_flags[i]))
            unset[count++] = queues_params[i];
    }
    put_strings(&params, "unset", unset);
    if (params.length == 0)
        return MISUSED(invocation, "say what to set, as in --concurrency 4");
    return change_queue(invocation, link, &params);
}

static enum status perform_pause_or_resume(const struct invocation *invocation, struct link *link)
{
    AUTO(buffer) params = {0};
    nanos until = NEVER;
    TRY(flag_exclude(invocation, "until", "resume-after"));
    TRY(flag_time(invocation, link, "until", LOOK_AHEAD, &until));
    if (until != NEVER)
        put_seconds(&params, "until", until);
    put_string(&params, "resume_after", flag_value(invocation, "resume-after"));
    return change_queue(invocation, link, &params);
}

const struct command queues_command = {
    .name = "queue list",
    .heading = "Serve queues:",
    .usage = "",
    .summary = "List queues, with their jobs, workers and limits",
    .details = WORDS(
        "FAILED counts timers that have ended in failure, and FAILING all whose last run failed.",
        "OLDEST is how long the oldest job that is ready has waited for a worker."),
    .examples = WORDS("timerctl queue list"),
    .perform = perform_list,
};

const struct command queue_set_command = {
    .name = "queue set",
    .usage = "QUEUE [OPTION]...",
    .summary = "Limit how many jobs run at once, or how often they begin",
    .details = WORDS("It changes only what is given. The limits hold across all workers. Commands "
                     "are in the queue run."),
    .examples =
        WORDS("timerctl queue set partner --rate 100/m --burst 10",
              "timerctl queue set run --concurrency 4", "timerctl queue set partner --unset rate"),
    .flags = FLAGS(
        FLAG("concurrency", "N", "the most jobs at once"),
        FLAG("rate", "N", "how many may begin in each period; also as 100/m"),
        FLAG("per", "DURATION", "that period (default: 1s)"),
        FLAG("burst", "N", "how many may begin together after a lull (default: 1)"),
        FLAG("key-concurrency", "N", "the most at once with one key (in run: 1)"),
        FLAG("unset", "FLAG", "remove this setting", .is_list = true, .choices = queues_flags)),
    ARGUMENTS(1, 1, VALUE_QUEUE),
    .done = "Set",
    .perform = perform_set,
};

const struct command queue_pause_command = {
    .name = "queue pause",
    .usage = "QUEUE [--until TIME | --resume-after DURATION]",
    .summary = "Stop handing out a queue's jobs",
    .details = WORDS("Timers go on firing, their jobs wait, and those that are running finish."),
    .examples = WORDS("timerctl queue pause run --until 06:00", "timerctl queue pause mail"),
    .flags = FLAGS(FLAG("until", "TIME", "resume by itself at this time"),
                   FLAG("resume-after", "DURATION", "resume by itself after this long")),
    ARGUMENTS(1, 1, VALUE_QUEUE),
    .done = "Paused",
    .perform = perform_pause_or_resume,
};

const struct command queue_resume_command = {
    .name = "queue resume",
    .usage = "QUEUE",
    .summary = "Hand out a paused queue's jobs again",
    .examples = WORDS("timerctl queue resume mail"),
    ARGUMENTS(1, 1, VALUE_QUEUE),
    .done = "Resumed",
    .perform = perform_pause_or_resume,
};
