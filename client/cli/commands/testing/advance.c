/* timerctl advance */
#include "client/cli/command.h"
#include "client/cli/info.h"
#include "client/cli/text/when.h"
#include "client/common/json.h"
#include "proto/duration.h"

static enum status perform_advance(const struct invocation *invocation, struct link *link)
{
    const char *by = invocation->arguments[0];
    const char *to = flag_value(invocation, "to");
    if (by && to)
        return MISUSED(invocation, "give a duration or --to, not both");
    if (by && when_is_casual(by) && !duration_parse(text_of(by), &(nanos){0}, &(struct fault){0}))
        return MISUSED(invocation, "'%s' is a time, not a duration; type --to '%s'", by, by);
    enum status status = info_fetch(link);
    if (status != STATUS_DONE)
        return status;
    const nanos before = moment_now();
    struct when when;
    if (to && !when_parse("to", to, (struct when_context){NULL, before, LOOK_AHEAD}, &when))
        return STATUS_REFUSED;

    struct buffer params = {0};
    put_string(&params, "by", by && by[0] == '+' ? by + 1 : by);
    if (to)
        put_seconds(&params, "to", when.time);
    struct text result;
    status = link_request(link, "daemon.advance", &params, &result);
    if (status == STATUS_DONE && !invocation->json)
        say("Advanced by %s to %s: %s",
            format_span_exactly(nanos_max(field_seconds(result, "now") - before, 0)).text,
            format_date(field_seconds(result, "now")).text,
            format_count(field_integer(result, "fired"), "firing").text);
    return status;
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
