/* timerctl advance */
#include "client/cli/command.h"
#include "proto/duration.h"

static enum status perform_advance(const struct invocation *invocation, struct link *link)
{
    const char *by = invocation->arguments[0];
    const char *to = flag_value(invocation, "to");
    if (by && to)
        return MISUSED(invocation, "give a duration or --to, not both");
    if (by && when_is_casual(by) && !duration_parse(text_of(by), &(nanos){0}, &(struct fault){0}))
        return MISUSED(invocation, "'%s' is a time, not a duration; type --to '%s'", by, by);
    nanos time = 0;
    TRY(flag_time(invocation, link, "to", LOOK_AHEAD, &time));
    const nanos before = moment_now();
    const char *params =
        OBJECT(STRING("by", by && by[0] == '+' ? by + 1 : by), SECONDS(to ? "to" : NULL, time));
    struct text result;
    TRY(link_request(link, "daemon.advance", params, &result));
    link_say(link, "Advanced by %s to %s: %s",
             format_span_exactly(nanos_max(field_seconds(result, "now") - before, 0)).text,
             format_date(field_seconds(result, "now")).text,
             describe_count(result, "fired", "firing").text);
    return STATUS_DONE;
}

const struct command advance_command = {
    .name = "advance",
    .heading = "Test a program:",
    .usage = "[DURATION] [--to TIME]",
    .summary = "Move on the time of a daemon that has --fake-time",
    .details =
        WORDS("It passes through each deadline in order. With neither, it goes to the next one."),
    .examples =
        WORDS("timerctl advance 1d", "timerctl advance --to 'mon 9:00'", "timerctl advance"),
    .flags = FLAGS(FLAG("to", "TIME", "go to this time")),
    ARGUMENTS(0, 1, VALUE_OTHER),
    .perform = perform_advance,
};
