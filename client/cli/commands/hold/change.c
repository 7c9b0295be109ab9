/* timerctl cancel, pause, resume, toggle, restart, shift, trigger and retry */
#include "client/cli/command.h"
#include "client/cli/commands/runs/kill.h"
#include "client/cli/queues.h"

static bool is_named(const struct invocation *invocation, const char *name)
{
    return strcmp(invocation->command->name, name) == 0;
}

static bool is_filtered(const struct invocation *invocation)
{
    return flag_value(invocation, "queue") || flag_value(invocation, "state");
}

static void warn_if_job_waits(struct link *link, const char *name)
{
    struct text timer;
    AUTO(listing) queues = {0};
    if (link_get(link, name, 0, &timer) != STATUS_DONE)
        return;
    const bool waits = field_is(timer, "state", "waiting") && !timer_job_is(timer, "assigned");
    if (waits && timer_is_paused(timer)) {
        complain("warning: %s is paused, so its job waits for a %sresume", name,
                 field_is_true(timer, "paused") ? "" : "group ");
    } else if (waits && info_fetch(link) == STATUS_DONE &&
               queues_fetch(&queues, link) == STATUS_DONE) {
        const struct phrase hold = queues_describe_hold(&queues, timer, scan_find(timer, "job"));
        if (hold.text[0])
            complain("the job of %s waits: %s", name, hold.text);
        else if (!queues_serve(&queues, timer))
            complain("warning: no %s is attached, so the job of %s waits for one",
                     queues_describe_worker(timer).text, name);
    }
}

static void warn_if_group_holds(struct link *link, const char *name)
{
    struct text timer;
    if (strchr(name, '/') && link_get(link, name, 0, &timer) == STATUS_DONE &&
        field_is_true(timer, "group_paused"))
        complain("warning: %s stays paused with its group, until 'timerctl group resume %.*s'",
                 name, (int)strcspn(name, "/"), name);
}

static void report(const struct invocation *invocation, const char *target, int64_t count)
{
    const char *done = invocation->command->done;
    if (is_filtered(invocation))
        say("%s %s", done, format_count(count, "timer").text);
    else if (strchr(target, '*'))
        say("%s %s matching %s", done, format_count(count, "timer").text, target);
    else if (count > 0)
        say("%s %s", done, target);
    else if (is_named(invocation, "cancel"))
        say("%s was not set%s", target, invocation->id ? " with that id" : "");
    else
        say("%s was %s", target, is_named(invocation, "pause") ? "paused already" : "not paused");
}

static enum status change_one(const struct invocation *invocation, struct link *link,
                              const char *target)
{
    const bool is_pattern = strchr(target, '*') || is_filtered(invocation);
    const char *params = OBJECT(TARGET(is_pattern ? NULL : target, invocation->id),
                                STRING("match", is_pattern ? target : NULL),
                                STRING("queue", flag_value(invocation, "queue")),
                                STRING("state", flag_value(invocation, "state")),
                                BOOLEAN("skip", flag_value(invocation, "skip")));
    struct text result;
    TRY(link_request(link, command_method(invocation->command).text, params, &result));
    const int64_t count = field_integer(result, "count");
    if (is_named(invocation, "retry") && count == 0 && !is_pattern) {
        complain("%s has nothing to retry: it is neither retrying nor failed", target);
        hint("'timerctl run' runs it anew.");
        return STATUS_REFUSED;
    }
    if (!invocation->json)
        report(invocation, target, count);
    if (!invocation->json && field_integer(result, "skipped") > 0)
        say("Skipped %s that passed in the pause", describe_count(result, "skipped", "date").text);
    if (field_integer(result, "running") > 0 && !flag_value(invocation, "kill")) {
        complain("%s still in progress", describe_count(result, "running", "run").text);
        hint("'timerctl ps' lists such runs, and 'timerctl kill' ends one.");
    }
    if (!is_pattern && is_named(invocation, "retry"))
        warn_if_job_waits(link, target);
    if (!is_pattern && is_named(invocation, "resume"))
        warn_if_group_holds(link, target);
    return STATUS_DONE;
}

/* The cancel comes first, or the next run could start as soon as this one has ended. */
static enum status cancel_and_kill(const struct invocation *invocation, struct link *link,
                                   const char *target)
{
    AUTO(kill) kill = {.link = link, .target = target, .id = invocation->id};
    TRY(kill_aim(&kill));
    enum status status;
    do
        status = change_one(invocation, link, target);
    while (status == STATUS_NO_DAEMON && link_await_return(link));
    if (status == STATUS_DONE || status == STATUS_NOT_SAVED)
        TRY(kill_finish(&kill));
    return status;
}

/* One bad name does not spare the others; the first failure gives the status. */
static enum status change_all(const struct invocation *invocation, struct link *link)
{
    const bool kills = flag_value(invocation, "kill");
    if (invocation->argument_count == 0 && !is_filtered(invocation))
        return MISUSED(invocation, "%s needs an argument, or --queue or --state",
                       invocation->command->name);
    if (kills && is_filtered(invocation))
        return MISUSED(invocation,
                       "--kill goes with names or patterns, not with --queue or --state");
    const char *const *targets = invocation->argument_count ? invocation->arguments : WORDS("*");
    if (invocation->id && (is_filtered(invocation) || strchr(invocation->arguments[0], '*') ||
                           invocation->argument_count > 1))
        return MISUSED(invocation, "--id goes with one name, not with several or a pattern");
    output_without_reader(WITHOUT_READER_GO_ON);
    enum status first = STATUS_DONE;
    for (const char *const *target = targets; *target; target++) {
        const enum status status = kills ? cancel_and_kill(invocation, link, *target)
                                         : change_one(invocation, link, *target);
        if (status == STATUS_USAGE || status == STATUS_NO_DAEMON)
            return status;
        first = first == STATUS_DONE ? status : first;
    }
    return first;
}

static enum status perform_toggle(const struct invocation *invocation, struct link *link)
{
    const char *name = invocation->arguments[0];
    struct text result;
    TRY(link_call(link, "timer.pause", OBJECT(TARGET(name, invocation->id)), &result));
    const bool resumes = field_integer(result, "count") == 0;
    if (resumes)
        TRY(link_call(link, "timer.resume", OBJECT(TARGET(name, invocation->id)), &result));
    if (link->json)
        print_text(result);
    else if (field_integer(result, "skipped") > 0)
        say("Resumed %s, skipping %s", name, describe_count(result, "skipped", "date").text);
    else
        say("%s %s", resumes ? "Resumed" : "Paused", name);
    if (resumes)
        warn_if_group_holds(link, name);
    return STATUS_DONE;
}

/* Restarts, triggers or, with a second argument, shifts. */
static enum status move(const struct invocation *invocation, struct link *link)
{
    const char *name = invocation->arguments[0];
    const char *by = invocation->arguments[1];
    const char *done = invocation->command->done;
    struct text result;
    const enum status status =
        link_request(link, command_method(invocation->command).text,
                     OBJECT(TARGET(name, invocation->id), STRING("by", by)), &result);
    if (status == STATUS_REFUSED && by && when_is_casual(by))
        hint("To move it to that time: timerctl edit NAME --at '%s'", by);
    TRY(status);
    if (field_exists(result, "state"))
        link_say(link, "%s %s: it %s", done, name,
                 describe_next(result, field_seconds(result, "remaining")).text);
    else
        link_say(link, "%s %s", done, name);
    if (is_named(invocation, "trigger"))
        warn_if_job_waits(link, name);
    return STATUS_DONE;
}

const struct command cancel_command = {
    .name = "cancel",
    .usage = "[NAME|PATTERN]... [--queue QUEUE] [--state STATE] [--kill]",
    .summary = "Remove timers",
    .details = WORDS(
        "In a pattern, '*' stands for any run of characters. Cancelling what is absent succeeds.",
        "A run in progress goes on, unless --kill is given."),
    .examples =
        WORDS("timerctl cancel tea", "timerctl cancel 'orders/*'", "timerctl cancel backup --kill",
              "timerctl cancel --queue hooks --state failed"),
    .flags = FLAGS(FLAG("kill", NULL, "also end the run in progress, as 'kill' does"), FLAG_QUEUE,
                   FLAG_STATE, FLAG_ID),
    ARGUMENTS(0, ANY_NUMBER, VALUE_TIMER),
    .done = "Cancelled",
    .perform = change_all,
};

const struct command pause_command = {
    .name = "pause",
    .heading = "Hold or move a timer:",
    .usage = "NAME|PATTERN...",
    .summary = "Pause timers, keeping the time that remains",
    .examples = WORDS("timerctl pause tea", "timerctl pause 'backup/*'"),
    .flags = FLAGS(FLAG_ID),
    ARGUMENTS(1, ANY_NUMBER, VALUE_TIMER),
    .done = "Paused",
    .perform = change_all,
};

const struct command resume_command = {
    .name = "resume",
    .usage = "NAME|PATTERN...",
    .summary = "Let paused timers go on",
    .details = WORDS(
        "Dates that passed in the pause fire now with --missed all, and are otherwise skipped."),
    .examples = WORDS("timerctl resume tea", "timerctl resume '*'"),
    .flags = FLAGS(FLAG_SKIP, FLAG_ID),
    ARGUMENTS(1, ANY_NUMBER, VALUE_TIMER),
    .done = "Resumed",
    .perform = change_all,
};

const struct command toggle_command = {
    .name = "toggle",
    .usage = "NAME",
    .summary = "Pause a timer, or resume it if it is paused",
    .examples = WORDS("timerctl toggle pomodoro"),
    .flags = FLAGS(FLAG_ID),
    ARGUMENTS(1, 1, VALUE_TIMER),
    .perform = perform_toggle,
};

const struct command restart_command = {
    .name = "restart",
    .usage = "NAME",
    .summary = "Start a timer's countdown again",
    .examples = WORDS("timerctl restart watchdog"),
    .flags = FLAGS(FLAG_ID),
    ARGUMENTS(1, 1, VALUE_TIMER),
    .done = "Restarted",
    .perform = move,
};

const struct command shift_command = {
    .name = "shift",
    .usage = "NAME [+|-]DURATION",
    .summary = "Move a timer's next firing later or earlier",
    .examples = WORDS("timerctl shift alarm +10m", "timerctl shift tea -30s"),
    .flags = FLAGS(FLAG_ID),
    ARGUMENTS(2, 2, VALUE_TIMER),
    .done = "Shifted",
    .perform = move,
};

const struct command trigger_command = {
    .name = "trigger",
    .usage = "NAME",
    .summary = "Fire a timer now",
    .details = WORDS("A one-shot ends, a schedule does not move, and a failed job starts again."),
    .examples = WORDS("timerctl trigger backup"),
    .flags = FLAGS(FLAG_ID),
    ARGUMENTS(1, 1, VALUE_TIMER),
    .done = "Triggered",
    .perform = move,
};

const struct command retry_command = {
    .name = "retry",
    .usage = "[NAME|PATTERN]... [--queue QUEUE] [--state STATE]",
    .summary = "Try a failed or retrying job again now",
    .details = WORDS("A job that is backing off becomes ready, and one that was given up starts "
                     "again at attempt 1."),
    .examples = WORDS("timerctl retry webhook/42", "timerctl retry 'webhook/*'",
                      "timerctl retry --queue hooks --state failed"),
    .flags = FLAGS(FLAG_QUEUE, FLAG_STATE),
    ARGUMENTS(0, ANY_NUMBER, VALUE_TIMER),
    .done = "Retrying",
    .perform = change_all,
};
