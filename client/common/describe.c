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

static bool awaits_date(struct text timer)
{
    return !field_exists(timer, "remaining") &&
           (field_is(timer, "state", "running") || field_is(timer, "state", "paused"));
}

bool timer_awaits_head(struct text timer)
{
    return field_exists(timer, "follows") && awaits_date(timer);
}

bool timer_awaits_boot(struct text timer)
{
    return field_exists(timer, "boot") && awaits_date(timer);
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
    if (*describe_trouble(timer))
        return STYLE_BAD;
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
    if (timer_awaits_head(timer))
        return timer_is_paused(timer) ? phrase_of("is paused")
                                      : phrase_of("fires after each success of %s",
                                                  field_phrase(timer, "follows").text);
    if (!field_exists(timer, "remaining"))
        return phrase_of("%s", field_is(timer, "state", "waiting")
                                   ? "has fired, and its job is not done yet"
                               : field_is(timer, "state", "failed") ? "has failed"
                                                                    : "has ended");
    const struct phrase left = format_span(remaining);
    if (timer_is_paused(timer))
        return phrase_of("is paused%s%s", field_is_true(timer, "paused") ? "" : " by its group",
                         remaining > 0 ? phrase_of(" with %s left", left.text).text : "");
    if (timer_is_on_own_clock(timer))
        return phrase_of("fires in %s on the clock %s", left.text,
                         field_phrase(timer, "clock").text);
    if (remaining == 0)
        return phrase_of("is due now");
    /* The timer itself tells the daemon's time, which saves asking for it. */
    const nanos due = field_seconds(timer, "due");
    return phrase_of("fires in %s (%s)", left.text, format_moment_from(due, due - remaining).text);
}

/* The items of an array, or one value. */
static struct phrase describe_list(struct text value)
{
    AUTO(buffer) all = {0};
    if (scan_type_of(value) != SCAN_ARRAY)
        add_bare(&all, value);
    FOR_EACH_ITEM (item, value) {
        buffer_add(&all, text_of(all.length ? " | " : ""));
        add_bare(&all, item);
    }
    return phrase_of("%s", string_of(&all));
}

/* Of a recurrence with several lines, the rule says most. */
static struct phrase describe_rule(struct text timer)
{
    AUTO(buffer) all = bare_of(scan_find(timer, "rrule"));
    const char *text = string_of(&all);
    const char *at = strcasestr(text, "FREQ=");
    while (at && at > text && !strchr(":\n", at[-1]))
        at--;
    struct phrase rule = {""};
    at = at ? at : text;
    for (size_t length = 0; *at && length < sizeof rule.text - 1; at++) {
        /* A line that starts with a space is a fold of the one before. */
        if (*at == '\n' && (at[1] == ' ' || at[1] == '\t'))
            at++;
        else if (*at == '\n')
            break;
        else if (*at != '\r')
            rule.text[length++] = *at;
    }
    return rule;
}

struct phrase describe_schedule(struct text timer)
{
    const nanos every = field_seconds(timer, "every");
    struct phrase text;
    const struct phrase boot = format_span_exactly(field_seconds(timer, "boot"));
    const struct phrase from = field_exists(timer, "boot")
                                   ? phrase_of(", from %s after each boot", boot.text)
                                   : (struct phrase){""};
    if (field_exists(timer, "cron"))
        text = phrase_of("cron %s", describe_list(scan_find(timer, "cron")).text);
    else if (field_exists(timer, "calendar"))
        text = describe_list(scan_find(timer, "calendar"));
    else if (field_exists(timer, "rrule"))
        text = describe_rule(timer);
    else if (field_exists(timer, "follows") && field_seconds(timer, "after") > 0)
        return phrase_of("%s after %s", format_span_exactly(field_seconds(timer, "after")).text,
                         field_phrase(timer, "follows").text);
    else if (field_exists(timer, "follows"))
        return phrase_of("after %s", field_phrase(timer, "follows").text);
    else if (field_exists(timer, "every"))
        return phrase_of("every %s%s", every ? format_span_exactly(every).text : "tick", from.text);
    else if (field_exists(timer, "rest"))
        return phrase_of("%s after each run%s",
                         format_span_exactly(field_seconds(timer, "rest")).text, from.text);
    else if (field_exists(timer, "boot"))
        return phrase_of("%s after each boot", boot.text);
    else if (timer_reported_name(timer).text[0])
        return phrase_of(field_is(scan_find(timer, "payload"), "kind", "overdue")
                             ? "the report that %s is overdue"
                         : field_is(scan_find(timer, "payload"), "kind", "recovered")
                             ? "the report of %s's recovery"
                             : "the report of %s's failure",
                         timer_reported_name(timer).text);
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

/* One of the protocol's words, for people. */
static struct phrase spaced(struct text object, const char *key)
{
    return phrase_respelled(field_phrase(object, key).text, '_', ' ');
}

struct phrase describe_exit(struct text result)
{
    if (scan_type_of(scan_find(result, "exit")) != SCAN_NUMBER)
        return (struct phrase){""};
    const char *name = signal_name(field_integer(result, "signal"));
    const struct phrase reason =
        field_is_true(result, "timed_out") ? phrase_of("timed out") : spaced(result, "reason");
    const struct phrase cause = reason.text[0] ? phrase_of("%s, ", reason.text) : reason;
    return name ? phrase_of("%skilled by SIG%s", cause.text, name)
                : phrase_of("%sexit %" PRId64, cause.text, field_integer(result, "exit"));
}

struct phrase describe_last_run(struct text timer)
{
    return describe_run(scan_find(timer, "last_run"));
}

struct phrase describe_cause(struct text run)
{
    /* With these two, the worker has given its own account. */
    const bool has_answered = !field_exists(run, "failure") || field_is(run, "failure", "retry") ||
                              field_is(run, "failure", "failed");
    return has_answered ? describe_exit(scan_find(run, "result")) : spaced(run, "failure");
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

struct phrase describe_occurrence(struct text firing)
{
    struct phrase notes = {""};
    if (field_exists(firing, "cause"))
        notes = phrase_of(", after %s", field_phrase(scan_find(firing, "cause"), "name").text);
    if (field_integer(firing, "count") > 1)
        notes = phrase_of("%s, %" PRId64 " at once", notes.text, field_integer(firing, "count"));
    if (field_integer(firing, "skipped") > 0)
        notes = phrase_of("%s, %" PRId64 " skipped", notes.text, field_integer(firing, "skipped"));
    const int64_t seq = field_integer(firing, "seq");
    return notes.text[0] ? phrase_of("#%" PRId64 " (%s)", seq, notes.text + 2)
                         : phrase_of("#%" PRId64, seq);
}

struct phrase describe_skip(struct text skip)
{
    const int64_t count = field_integer(skip, "count");
    return phrase_of("%sskipped (%s)", count > 1 ? phrase_of("%" PRId64 " ", count).text : "",
                     spaced(skip, "reason").text);
}

bool timer_skipped_last(struct text timer)
{
    const struct text skip = scan_find(timer, "last_skip");
    const struct text run = scan_find(timer, "last_run");
    if (!field_exists(timer, "last_skip") || !field_exists(timer, "last_run"))
        return field_exists(timer, "last_skip");
    /* An own clock's `due` is no date. */
    return timer_is_on_own_clock(timer)
               ? field_integer(skip, "seq") == field_integer(timer, "seq")
               : field_seconds(skip, "due") > field_seconds(run, "started");
}

const char *describe_trouble(struct text timer)
{
    return field_is_true(timer, "overdue")        ? "overdue"
           : field_is_true(timer, "not_started")  ? "not started"
           : field_is_true(timer, "head_missing") ? "follows nothing"
                                                  : "";
}

struct phrase describe_overdue(struct text timer)
{
    const struct phrase limit = format_span_exactly(field_seconds(timer, "max_age"));
    if (field_exists(timer, "max_age") && field_exists(timer, "last_ok"))
        return phrase_of("no success in %s: the last was %s ago", limit.text,
                         format_age(field_seconds(timer, "last_ok")).text);
    if (field_exists(timer, "max_age"))
        return phrase_of("no success in %s", limit.text);
    return phrase_of("its job has been %s for %s", describe_state(timer).text,
                     format_age(field_seconds(scan_find(timer, "job"), "since")).text);
}

struct phrase describe_run_length(struct text run)
{
    return format_span(nanos_max(field_seconds(run, "ended") - field_seconds(run, "started"), 0));
}

struct phrase describe_place(struct text job)
{
    const struct text progress = scan_find(job, "progress");
    if (!field_exists(progress, "pid"))
        return (struct phrase){""};
    return phrase_of("on %s, pid %" PRId64, field_phrase(progress, "host").text,
                     field_integer(progress, "pid"));
}

/* Members that are not the user's own make a command, or the part of one that a report holds.
 * NOLINTNEXTLINE(misc-no-recursion): `depth` ends it. */
static void add_without_secrets(struct buffer *out, struct text object, int depth)
{
    const struct command_payload command = command_payload_read(object);
    const bool has_secrets = command_payload_is_command(&command) || field_exists(object, "cwd");
    const char *lead = "{";
    FOR_EACH_MEMBER (key, value, object) {
        buffer_printf(out, "%s%.*s:", lead, TEXT_ARGS(key));
        lead = ",";
        if (has_secrets && value_is(key, "env")) {
            buffer_add_byte(out, '[');
            const size_t start = out->length;
            FOR_EACH_MEMBER (name, secret, value)
                buffer_printf(out, "%s%.*s", out->length > start ? "," : "", TEXT_ARGS(name));
            buffer_add_byte(out, ']');
        } else if (depth > 0 && value_is(key, "payload") && scan_type_of(value) == SCAN_OBJECT) {
            add_without_secrets(out, value, depth - 1);
        } else {
            buffer_add(out, value);
        }
    }
    buffer_add(out, text_of(*lead == '{' ? "{}" : "}"));
}

void describe_payload(struct buffer *out, struct text payload)
{
    /* The report of an alert's own failure holds a report, which holds the command. */
    if (scan_type_of(payload) == SCAN_OBJECT)
        add_without_secrets(out, payload, 2);
    else
        add_bare(out, payload);
}

struct phrase describe_count(struct text object, const char *key, const char *noun)
{
    return format_count(field_integer(object, key), noun);
}

enum status complain_of_no_timer(const char *name, int64_t id)
{
    complain("there is no timer '%s'%s", name,
             id ? phrase_of(" with the id %" PRId64, id).text : "");
    return STATUS_NO_TIMER;
}
