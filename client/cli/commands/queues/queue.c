/* timerctl queue */
#include <ctype.h>
#include <stdlib.h>

#include "client/cli/command.h"
#include "client/cli/commands/overview.h"
#include "client/cli/info.h"
#include "client/cli/queues.h"
#include "client/cli/text/when.h"
#include "client/common/json.h"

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
    const enum status status = info_fetch(link);
    return status != STATUS_DONE
               ? status
               : overview_print(link,
                                &(struct overview){"queue.list", "queues",
                                                   WORDS("QUEUE", "WAITING", "ASSIGNED", "FAILED",
                                                         "WORKERS", "FAILING", "OLDEST", "LIMITS"),
                                                   "No queues.", add_row});
}

/* Frees `params`. */
static enum status change_queue(const struct invocation *invocation, struct link *link,
                                struct buffer *params)
{
    const char *name = invocation->arguments[0];
    struct text queue;
    put_string(params, "queue", name);
    enum status status = info_fetch(link);
    if (status == STATUS_DONE)
        status = link_request(link, invocation->command->method, params, &queue);
    buffer_free(params);
    if (status != STATUS_DONE || link->json)
        return status;
    const struct phrase limits = queues_describe_limits(queue);
    say("%s the queue %s: %s", invocation->command->done, name,
        limits.text[0] ? limits.text : "no limits");
    if (field_is_true(queue, "paused") && field_integer(queue, "assigned") > 0)
        complain("%s still running; 'timerctl ps' shows when that ends",
                 format_count(field_integer(queue, "assigned"), "job").text);
    /* A misspelt name makes a new queue, and holds nothing. */
    if (field_is_true(queue, "paused") && field_integer(queue, "workers") +
                                                  field_integer(queue, "waiting") +
                                                  field_integer(queue, "assigned") ==
                                              0)
        complain("warning: %s has no jobs and no workers; 'timerctl queue list' shows the queues",
                 name);
    return STATUS_DONE;
}

static struct phrase key_of(const char *flag)
{
    struct phrase key = phrase_of("%s", flag + strspn(flag, "-"));
    for (char *at = key.text; (at = strchr(at, '-'));)
        *at = '_';
    return key;
}

/* Takes "100", and also "100/m" and "5/10s". */
static bool put_rate(struct buffer *params, const struct invocation *invocation)
{
    const char *typed = flag_value(invocation, "rate");
    if (!typed)
        return true;
    char *end;
    put_integer(params, "rate", strtoll(typed, &end, 10));
    if (end == typed || (*end && *end != '/'))
        return FAIL(false, "--rate takes a whole number, as in 100 or 100/m, not '%s'", typed);
    if (*end && flag_value(invocation, "per"))
        return FAIL(false, "--rate %s has its period already, so leave out --per", typed);
    if (*end)
        put_string(params, "per",
                   phrase_of("%s%s", isalpha((uint8_t)end[1]) ? "1" : "", end + 1).text);
    return true;
}

static enum status perform_set(const struct invocation *invocation, struct link *link)
{
    struct buffer params = {0};
    struct buffer unset = {0};
    bool is_good = put_rate(&params, invocation);
    put_string(&params, "per", flag_value(invocation, "per"));
    for (const char *const *flag = WORDS("concurrency", "burst", "key-concurrency");
         *flag && is_good; flag++) {
        int64_t number = 0;
        is_good = flag_integer(invocation, *flag, INT64_MIN, INT64_MAX, &number);
        if (flag_value(invocation, *flag))
            put_integer(&params, key_of(*flag).text, number);
    }
    for (size_t i = 0; i < invocation->flag_count; i++)
        if (strcmp(invocation->flags[i].flag->name, "unset") == 0)
            buffer_printf(&unset, "%c\"%s\"", unset.length ? ',' : '[',
                          key_of(invocation->flags[i].value).text);
    if (unset.length > 0) {
        put_key(&params, "unset");
        buffer_printf(&params, "%s]", string_of(&unset));
    }
    buffer_free(&unset);
    if (is_good && params.length > 0)
        return change_queue(invocation, link, &params);
    buffer_free(&params);
    return is_good ? MISUSED(invocation, "say what to set, as in --concurrency 4") : STATUS_USAGE;
}

static enum status perform_pause_or_resume(const struct invocation *invocation, struct link *link)
{
    const char *until = flag_value(invocation, "until");
    struct when when;
    if (until && flag_value(invocation, "resume-after"))
        return MISUSED(invocation, "give --until or --resume-after, not both");
    const enum status status = info_fetch(link);
    if (status != STATUS_DONE)
        return status;
    if (until &&
        !when_parse("until", until, (struct when_context){NULL, moment_now(), LOOK_AHEAD}, &when))
        return STATUS_REFUSED;
    struct buffer params = {0};
    if (until)
        put_seconds(&params, "until", when.time);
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
    .flags =
        FLAGS(FLAG("concurrency", "N", "the most jobs at once"),
              FLAG("rate", "N", "how many may begin in each period; also as 100/m"),
              FLAG("per", "DURATION", "that period (default: 1s)"),
              FLAG("burst", "N", "how many may begin together after a lull (default: 1)"),
              FLAG("key-concurrency", "N", "the most at once with one key (in run: 1)"),
              FLAG("unset", "FLAG", "remove this setting", .is_list = true,
                   .choices = WORDS("concurrency", "rate", "per", "burst", "key-concurrency"))),
    ARGUMENTS(1, 1, VALUE_QUEUE),
    .method = "queue.set",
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
    .method = "queue.pause",
    .done = "Paused",
    .perform = perform_pause_or_resume,
};

const struct command queue_resume_command = {
    .name = "queue resume",
    .usage = "QUEUE",
    .summary = "Hand out a paused queue's jobs again",
    .examples = WORDS("timerctl queue resume mail"),
    ARGUMENTS(1, 1, VALUE_QUEUE),
    .method = "queue.resume",
    .done = "Resumed",
    .perform = perform_pause_or_resume,
};
