/* timerctl check */
#include "client/cli/namespaces.h"
#include "client/cli/problems.h"

/* A monitor must hear of a daemon that is stuck, and not be stuck with it. */
#define PATIENCE (30 * SECOND)

static void print_problem(const struct problem *problem, void *context)
{
    struct link *link = context;
    if (link->json)
        namespaces_print_json(link, text_of(problem_json(problem)));
    else
        say("%s%s%s: %s", link->label.text, link->label.text[0] ? " " : "",
            problem->name ? problem->name : "timerd", problem->message);
}

/* A misspelt name must not look like good health. */
static enum status warn_if_none_matches(const struct check *check)
{
    const char *params =
        OBJECT(STRING("match", check->pattern), BOOLEAN("soonest", true), INTEGER("limit", 1));
    struct text page;
    TRY(link_call(check->link, "timer.list", params, &page));
    if (text_equal(scan_find(page, "timers"), TEXT("[]")))
        complain("warning: no timer matches '%s'; with --max-age, that is a problem",
                 check->pattern);
    return STATUS_DONE;
}

static enum status check_namespace(const struct invocation *invocation, struct link *link,
                                   void *max_age)
{
    struct check check = {.link = link,
                          .pattern = invocation->arguments[0],
                          .max_age = *(const nanos *)max_age,
                          .report = print_problem,
                          .context = link};
    link->deadline = moment_on(CLOCK_MONOTONIC) + PATIENCE;
    enum status status = problems_find(&check);
    if (status == STATUS_DONE && check.max_age == NEVER && check.pattern && !link->label.text[0])
        status = warn_if_none_matches(&check);
    if (status == STATUS_TIMED_OUT) {
        const struct phrase message = phrase_of("no answer in %s", format_span(PATIENCE).text);
        print_problem(&(struct problem){"no_answer", NULL, message.text}, link);
    }
    return check.found > 0 || status == STATUS_TIMED_OUT ? STATUS_REFUSED : status;
}

static enum status perform_check(const struct invocation *invocation, struct link *link)
{
    nanos max_age = NEVER;
    TRY(flag_duration(invocation, "max-age", &max_age));
    output_without_reader(WITHOUT_READER_GO_ON);
    link->deadline = moment_on(CLOCK_MONOTONIC) + PATIENCE;
    return namespaces_visit(invocation, link, check_namespace, &max_age);
}

const struct command check_command = {
    .name = "check",
    .heading = "Monitor:",
    .usage = "[PATTERN] [--max-age DURATION]",
    .summary = "Exit 1, with a line for each problem, if anything is wrong",
    .details = WORDS(
        "A problem is a timer that is overdue, whose last run failed, whose last job nobody began, "
        "or",
        "that follows one which is not there; a ready job with no worker; a missing zone; a "
        "failing",
        "store; or a fleet with a host that is not ready. If all is well, it prints nothing."),
    .examples = WORDS("timerctl check", "timerctl check backup --max-age 26h"),
    .flags = FLAGS(
        FLAG("max-age", "DURATION", "also fail with no success in this time, or no such timer"),
        FLAG_ALL_USERS),
    ARGUMENTS(0, 1, VALUE_TIMER),
    .perform = perform_check,
};
