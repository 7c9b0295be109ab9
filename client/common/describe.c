#include "client/common/describe.h"

#include <inttypes.h>
#include <signal.h>

bool clock_is_kernel(const char *name)
{
    return strcmp(name, "boottime") == 0 || strcmp(name, "monotonic") == 0 ||
           strcmp(name, "realtime") == 0;
}

bool timer_is_on_own_clock(struct text timer)
{
    return !clock_is_kernel(field_phrase(timer, "clock").text);
}

bool timer_is_command(struct text timer)
{
    const struct command_payload payload = command_payload_read(scan_find(timer, "payload"));
    return field_is(timer, "queue", RUN_QUEUE_NAME) && command_payload_is_command(&payload);
}

bool timer_is_paused(struct text timer)
{
    return field_is_true(timer, "paused") || field_is_true(timer, "group_paused");
}

bool timer_has_failure(struct text timer)
{
    return field_is(timer, "state", "failed") ||
           text_equal(scan_find(scan_find(timer, "last_run"), "ok"), TEXT("false"));
}

bool timer_awaits_boot(struct text timer)
{
    return field_exists(timer, "boot") && !field_exists(timer, "remaining") &&
           (field_is(timer, "state", "running") || field_is(timer, "state", "paused"));
}

struct phrase timer_reported_name(struct text timer)
{
    const char prefix[] = REPORT_GROUP_NAME "/";
    return strncmp(field_phrase(timer, "name").text, prefix, strlen(prefix)) == 0
               ? field_phrase(scan_find(timer, "payload"), "name")
               : (struct phrase){""};
}

bool timer_job_is(struct text timer, const char *state)
{
    return field_is(scan_find(timer, "job"), "state", state);
}

struct phrase describe_state(struct text timer)
{
    const char *word = field_is(timer, "state", "running") ? "scheduled"
                       : timer_job_is(timer, "queued")     ? "queued"
                       : timer_job_is(timer, "assigned")   ? "executing"
                       : timer_job_is(timer, "backoff")    ? "retrying"
                                                           : NULL;
    return word ? phrase_of("%s", word) : field_phrase(timer, "state");
}

enum style timer_style(struct text timer)
{
    if (field_is(timer, "state", "running") || timer_job_is(timer, "assigned"))
        return STYLE_GOOD;
    return field_is(timer, "state", "failed") ? STYLE_BAD
           : field_is(timer, "state", "done") ? STYLE_DIM
                                              : STYLE_WARNING;
}

double timer_progress(struct text timer, nanos passed)
{
    const nanos remaining = field_seconds(timer, "remaining");
    const double elapsed = (double)field_seconds(timer, "elapsed");
    return remaining > passed ? (elapsed + (double)passed) / (elapsed + (double)remaining) : 1;
}

struct phrase describe_next(struct text timer, nanos remaining)
{
    if (timer_awaits_boot(timer))
        return phrase_of("%s", timer_is_paused(timer) ? "is paused" : "fires after the next boot");
    if (!field_exists(timer, "remaining"))
        return phrase_of("%s", field_is(timer, "state", "waiting")
                                   ? "has fired, and its job is not done yet"
                               : field_is(timer, "state", "failed") ? "has failed"
                                                                    : "has ended");
    const struct phrase left = format_span(remaining);
    if (timer_is_paused(timer))
        return phrase_of("is paused%s with %s left",
                         field_is_true(timer, "paused") ? "" : " by its group", left.text);
    if (timer_is_on_own_clock(timer))
        return phrase_of("fires in %s on the clock %s", left.text,
                         field_phrase(timer, "clock").text);
    if (remaining == 0)
        return phrase_of("is due now");
    /* The timer itself tells the daemon's time, which saves asking for it. */
    const nanos due = field_seconds(timer, "due");
    return phrase_of("fires in %s (%s)", left.text, format_moment_from(due, due - remaining).text);
}

struct phrase describe_schedule(struct text timer)
{
    const nanos every = field_seconds(timer, "every");
    struct phrase text;
    if (field_exists(timer, "cron"))
        text = phrase_of("cron %s", field_phrase(timer, "cron").text);
    else if (field_exists(timer, "calendar"))
        text = field_phrase(timer, "calendar");
    else if (field_exists(timer, "every"))
        return phrase_of("every %s", every ? format_span_exactly(every).text : "tick");
    else if (field_exists(timer, "rest"))
        return phrase_of("%s after each run",
                         format_span_exactly(field_seconds(timer, "rest")).text);
    else if (field_exists(timer, "boot"))
        return phrase_of("%s after each boot",
                         format_span_exactly(field_seconds(timer, "boot")).text);
    else if (timer_reported_name(timer).text[0])
        return phrase_of("the report of %s's failure", timer_reported_name(timer).text);
    else
        return phrase_of("once");
    if (field_is_true(timer, "zone_missing"))
        text = phrase_of("%s (in UTC: the zone %s is missing)", text.text,
                         field_phrase(timer, "tz").text);
    else if (field_exists(timer, "tz") && !field_is(timer, "tz", "local"))
        text = phrase_of("%s (%s)", text.text, field_phrase(timer, "tz").text);
    return text;
}

struct phrase describe_schedule_and_clock(struct text timer)
{
    const struct phrase schedule = describe_schedule(timer);
    return timer_is_on_own_clock(timer)
               ? phrase_of("%s, on %s", schedule.text, field_phrase(timer, "clock").text)
               : schedule;
}

/* Only glibc has a call for this. Other signals are shown by the exit status that they cause. */
static const char *signal_name(int64_t number)
{
#define NAMED(name) [SIG##name] = #name
    static const char *const names[] = {
        NAMED(HUP),  NAMED(INT),  NAMED(QUIT), NAMED(ILL),  NAMED(TRAP), NAMED(ABRT),
        NAMED(BUS),  NAMED(FPE),  NAMED(KILL), NAMED(USR1), NAMED(SEGV), NAMED(USR2),
        NAMED(PIPE), NAMED(ALRM), NAMED(TERM), NAMED(XCPU), NAMED(XFSZ), NAMED(SYS),
    };
    return number > 0 && number < (int64_t)COUNT_OF(names) ? names[number] : NULL;
}

struct phrase describe_exit(struct text result)
{
    if (scan_type_of(scan_find(result, "exit")) != SCAN_NUMBER)
        return (struct phrase){""};
    const char *name = signal_name(field_integer(result, "signal"));
    const char *cause = field_is_true(result, "timed_out") ? "timed out, " : "";
    return name ? phrase_of("%skilled by SIG%s", cause, name)
                : phrase_of("%sexit %" PRId64, cause, field_integer(result, "exit"));
}

struct phrase describe_last_run(struct text timer)
{
    return describe_run(scan_find(timer, "last_run"));
}

struct phrase describe_cause(struct text run)
{
    return field_is(run, "failure", "lease_expired") ? phrase_of("lease expired")
           : field_is(run, "failure", "worker_lost") ? phrase_of("worker lost")
           : field_is(run, "failure", "aborted")     ? phrase_of("aborted")
                                                     : describe_exit(scan_find(run, "result"));
}

struct phrase describe_run(struct text run)
{
    if (scan_type_of(run) != SCAN_OBJECT)
        return (struct phrase){""};
    if (field_is_true(run, "ok"))
        return phrase_of("ok");
    const struct phrase cause = describe_cause(run);
    return cause.text[0] ? phrase_of("failed (%s)", cause.text) : phrase_of("failed");
}

struct phrase describe_run_length(struct text run)
{
    const nanos length = field_seconds(run, "ended") - field_seconds(run, "started");
    return field_exists(run, "started") ? format_span(nanos_max(length, 0)) : phrase_of("-");
}

struct phrase describe_place(struct text job)
{
    const struct text progress = scan_find(job, "progress");
    if (!field_exists(progress, "pid"))
        return (struct phrase){""};
    return phrase_of("on %s, pid %" PRId64, field_phrase(progress, "host").text,
                     field_integer(progress, "pid"));
}

enum status complain_of_no_timer(const char *name, int64_t id)
{
    complain("there is no timer '%s'%s", name,
             id ? phrase_of(" with the id %" PRId64, id).text : "");
    return STATUS_NO_TIMER;
}
