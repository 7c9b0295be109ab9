/* timerctl work and runner */
#include "client/cli/command.h"
#include "client/runner/supervisor.h"
#include "proto/name.h"

static enum status perform_work(const struct invocation *invocation, struct link *link)
{
    struct work work = {invocation->arguments[0], invocation->program, .jobs = 1,
                        .kill_after = NEVER, .stop_grace = NEVER};
    struct fault fault;
    if (!work.program)
        return MISUSED(invocation, "work needs a command, after '--'");
    TRY(flag_integer(invocation, "jobs", 1, LIMIT_PREFETCH, &work.jobs));
    TRY(flag_duration(invocation, "kill-after", &work.kill_after));
    if (!name_check(text_of(work.queue), &fault))
        return FAIL(STATUS_REFUSED, "queue: %s", fault.message);
    return supervisor_serve(link, &work);
}

static enum status perform_runner(const struct invocation *invocation, struct link *link)
{
    struct work work = {
        .queue = RUN_QUEUE_NAME, .jobs = 64, .kill_after = NEVER, .stop_grace = NEVER};
    work.is_shared = flag_value(invocation, "shared") != NULL;
    TRY(flag_integer(invocation, "jobs", 1, LIMIT_PREFETCH, &work.jobs));
    TRY(flag_duration(invocation, "stop-grace", &work.stop_grace));
    size_t count = 0;
    for (size_t i = 0; i < invocation->flag_count; i++) {
        const struct given_flag *given = &invocation->flags[i];
        struct fault fault;
        if (strcmp(given->flag->name, "label") != 0)
            continue;
        if (count == WORK_MOST_LABELS)
            return MISUSED(invocation, "a runner takes at most %d labels", WORK_MOST_LABELS);
        if (!name_check(text_of(given->value), &fault))
            return FAIL(STATUS_USAGE, "--label: %s", fault.message);
        work.labels[count++] = given->value;
    }
    if (link->namespace_key)
        return FAIL(
            STATUS_REFUSED,
            "the runner works only in your own namespace: in %s, others could run commands as you",
            flag_value(invocation, "namespace"));
    link->must_trust = true;
    return supervisor_serve(link, &work);
}

const struct command work_command = {
    .name = "work",
    .usage = "QUEUE [--jobs N] [--kill-after DURATION] -- COMMAND [ARG]...",
    .summary = "Run a command for each job of a queue",
    .details = WORDS("Exit status 0 acknowledges the job, and any other has it retried. The "
                     "command runs with no",
                     "shell, and gets TIMERD_NAME, TIMERD_ID, TIMERD_SEQ, TIMERD_COUNT, "
                     "TIMERD_DUE, TIMERD_PAYLOAD",
                     "and TIMERD_ATTEMPT. SIGTERM lets running commands finish."),
    .examples = WORDS("timerctl work orders --jobs 4 -- ./expire-order",
                      "timerctl work mail -- sh -c 'echo \"$TIMERD_PAYLOAD\" | sendmail me'"),
    .flags = FLAGS(FLAG("jobs", "N", "run this many at once (default: 1)"), FLAG_KILL_AFTER),
    ARGUMENTS(1, 1, VALUE_QUEUE),
    .takes_program = true,
    .perform = perform_work,
};

const struct command runner_command = {
    .name = "runner",
    .usage = "[--jobs N] [--shared] [--label NAME]... [--stop-grace DURATION]",
    .summary = "Run the commands given to 'set ... -- COMMAND'",
    .details = WORDS(
        "It serves your own namespace, and only for a daemon that root or you run. Under systemd,",
        "your first command gets one enabled. SIGTERM lets running commands finish, and SIGURG",
        "moves it to a newly installed timerctl."),
    .examples = WORDS("timerctl runner", "timerctl runner --jobs 2"),
    .flags = FLAGS(
        FLAG("jobs", "N", "run this many at once (default: 64)"),
        FLAG("shared", NULL, "run the commands of a fleet, which any of its hosts can set"),
        FLAG("label", "NAME", "also take commands that have this --runs-on; may be repeated",
             .is_list = true),
        FLAG("stop-grace", "DURATION", "after SIGTERM, end commands that run longer than this")),
    .perform = perform_runner,
};
