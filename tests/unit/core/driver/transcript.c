#include "tests/unit/core/driver/transcript.h"
#include "proto/name.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "daemon/core/state/chain.h"
#include "daemon/core/state/jobs/queue.h"
#include "daemon/core/state/jobs/skip_reader.h"
#include "daemon/core/state/jobs/watch.h"
#include "daemon/core/state/jobs/worker.h"
#include "daemon/core/state/schedule.h"
#include "tests/unit/core/driver/driver.h"

static char text[MIB];
static size_t length;
static bool shows_runs;

static struct assignment {
    char name[32];
    uint64_t seq;
    uint64_t number;
} assignments[64];
static size_t assignment_count;

void transcript_clear(void)
{
    length = 0;
    text[0] = '\0';
}

const char *transcript_text(void)
{
    return text;
}

__attribute__((format(printf, 1, 0))) static void append(const char *format, va_list arguments)
{
    length += (size_t)vsnprintf(text + length, sizeof text - length, format, arguments);
    if (length >= sizeof text)
        test_fail("the transcript is too long");
}

void say_more(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(format, arguments);
    va_end(arguments);
}

void say(const char *format, ...)
{
    if (length > 0)
        say_more("; ");
    va_list arguments;
    va_start(arguments, format);
    append(format, arguments);
    va_end(arguments);
}

void say_seconds(nanos time)
{
    const nanos size = time < 0 ? -time : time;
    say_more("%s%" PRId64 ".%09" PRId64, time < 0 ? "-" : "", size / SECOND, size % SECOND);
    while (text[length - 1] == '0')
        length--;
    length -= text[length - 1] == '.';
    text[length] = '\0';
}

static bool is_report(const struct timer *timer)
{
    return text_equal(name_group(timer_name(timer)), TEXT(REPORT_GROUP_NAME));
}

static struct text shown_name(const struct timer *timer)
{
    if (!is_report(timer))
        return timer_name(timer);
    /* After the digest comes the kind, unless that is a failure. */
    const struct text name = timer_name(timer);
    const size_t plain = sizeof REPORT_GROUP_NAME + 16;
    return name.length > plain ? (struct text){name.bytes + plain + 1, name.length - plain - 1}
                               : TEXT("report");
}

static void say_firing(const struct timer *timer, const struct firing *firing)
{
    say_more("#%" PRIu64 " due ", firing->seq);
    say_seconds(firing->due - (timer->clock->kind == KERNEL_OWNED ? DRIVER_EPOCH : 0));
    if (firing->count != 1)
        say_more(" count %" PRIu64, firing->count);
    if (firing->skipped)
        say_more(" skipped %" PRIu64, firing->skipped);
    if (firing->cause)
        say_more(" cause %" PRIu64, firing->cause);
    if (firing->last)
        say_more(" last");
    if (timer_payload(timer).bytes && !is_report(timer))
        say_more(" with %.*s", TEXT_ARGS(timer_payload(timer)));
}

static void say_assignment(const struct job *job)
{
    struct assignment *entry = &assignments[assignment_count++ % COUNT_OF(assignments)];
    snprintf(entry->name, sizeof entry->name, "%.*s", TEXT_ARGS(shown_name(job->timer)));
    entry->seq = job->firing.seq;
    entry->number = job->number;
    say_more("attempt %" PRIu64, job->attempt);
    for (int connection = 1; connection < DRIVER_CONNECTIONS; connection++)
        if (job->worker->post.owner == driver.owners[connection])
            say_more(" to %d", connection);
}

/* As "seq:reason", with "xN" if it stands for several. */
static void say_skip(const struct skip *skip)
{
    say_more("%" PRIu64 ":%s", skip->seq, skip_reason_words[skip->reason]);
    if (skip->count != 1)
        say_more("x%" PRIu64, skip->count);
}

static void say_skips(const struct timer *timer)
{
    struct skip_reader reader = skip_reader_of(timer);
    const char *comma = "";
    for (struct skip skip; skip_reader_next(&reader, &skip); comma = ",") {
        say_more("%s", comma);
        say_skip(&skip);
    }
}

static void say_run_event(const struct event *event)
{
    static const char *const reasons[] = {"aborted", "lease_expired", "cancelled", "replaced"};
    const struct ending *ending = &event->ending;
    if (event->kind == EVENT_STARTED)
        say_more("started");
    else if (event->kind == EVENT_PROGRESS)
        say_more("progress %.*s", TEXT_ARGS(timer_job(event->timer)->progress));
    else if (event->kind == EVENT_SKIPPED)
        say_skip(&event->skip);
    else if (event->kind == EVENT_REVOKED)
        say_more("revoked %s", reasons[event->revocation.reason]);
    else
        say_more("ended %s%s%s", run_outcome_words[ending->run.outcome],
                 ending->is_final ? " final" : "", ending->is_unanswered ? " unanswered" : "");
}

void transcript_show_runs(bool shown)
{
    shows_runs = shown;
}

void say_event(const struct event *event)
{
    static const char *const changes[] = {"created", "replaced",  "updated", "paused",
                                          "resumed", "cancelled", "expired", "failed"};
    const bool is_of_run = event_is_of_run(event->kind) || event->kind == EVENT_REVOKED;
    if (is_of_run && !shows_runs)
        return;
    say("%.*s ", TEXT_ARGS(shown_name(event->timer)));
    if (is_of_run)
        say_run_event(event);
    else if (event->kind == EVENT_FIRED)
        say_firing(event->timer, &event->firing);
    else if (event->kind == EVENT_ASSIGNED)
        say_assignment(event->timer->details->job);
    else
        say_more("%s", changes[event->kind - EVENT_CREATED]);
}

uint64_t transcript_job(const char *name, uint64_t seq)
{
    for (size_t back = 1; back <= assignment_count && back <= COUNT_OF(assignments); back++) {
        const struct assignment *entry =
            &assignments[(assignment_count - back) % COUNT_OF(assignments)];
        if (strcmp(entry->name, name) == 0 && (seq == 0 || seq == entry->seq))
            return entry->number;
    }
    test_fail("no job of %s has been assigned", name);
}

static void say_last_run(const struct run *run)
{
    say_more("%s from ", run_outcome_words[run->outcome]);
    say_seconds(run->started - DRIVER_EPOCH);
    say_more(" to ");
    say_seconds(run->ended - DRIVER_EPOCH);
    if (run->result.bytes)
        say_more(" with %.*s", TEXT_ARGS(run->result));
    if (run->result_dropped)
        say_more(" dropped");
}

/* Each as "seq.attempt:outcome=result", the newest first. */
static void say_runs(const struct timer *timer)
{
    const struct past_run *past = NULL;
    for (const struct run *run = timer_last_run(timer); run; run = past ? &past->run : NULL) {
        say_more("%s%" PRIu64 ".%" PRIu64 ":%s%s%.*s", past ? "," : "", run->seq, run->attempt,
                 run_outcome_words[run->outcome], run->result.bytes ? "=" : "",
                 (int)run->result.length, run->result.bytes ? run->result.bytes : "");
        past = history_previous(&timer_job(timer)->history, past);
    }
}

static void say_time_or_never(nanos time, nanos from)
{
    if (time == NEVER)
        say_more("never");
    else
        say_seconds(time - from);
}

static bool say_job_field(const struct timer *timer, const char *field)
{
    static const struct history no_history;
    const struct job *job = timer_job(timer);
    const struct history *history = job ? &job->history : &no_history;
    if (strcmp(field, "run") == 0)
        say_last_run(&history->last);
    else if (strcmp(field, "runs") == 0)
        say_runs(timer);
    else if (strcmp(field, "skips") == 0)
        say_skips(timer);
    else if (strcmp(field, "count") == 0)
        say_more("%" PRIu64, history->last.count);
    else if (strcmp(field, "host") == 0)
        say_more("%s", history->last.host ? history->last.host : "none");
    else if (strcmp(field, "health") == 0)
        say_more("%s", watch_is_overdue(timer)   ? "overdue"
                       : history->is_unstarted   ? "unstarted"
                       : chain_lacks_head(timer) ? "headless"
                                                 : "well");
    else if (strcmp(field, "held") == 0)
        say_more("%s", job ? hold_words[job_hold(job)] : "");
    else if (strcmp(field, "failures") == 0)
        say_more("%" PRIu64, history->failures);
    else if (strcmp(field, "ok") == 0)
        say_time_or_never(history->last_ok ? history->last_ok : NEVER, DRIVER_EPOCH);
    else if (strcmp(field, "since") == 0)
        say_time_or_never(job ? job->since : NEVER, DRIVER_EPOCH);
    else
        return false;
    return true;
}

void say_field(const struct timer *timer, const char *field)
{
    const struct details *details = timer_details(timer);
    if (strcmp(field, "state") == 0)
        say_more("%s", timer_state_words[timer_state(timer)]);
    else if (strcmp(field, "remaining") == 0)
        say_time_or_never(schedule_countdown(timer).remaining, 0);
    else if (strcmp(field, "elapsed") == 0)
        say_seconds(schedule_countdown(timer).elapsed);
    else if (strcmp(field, "first") == 0)
        say_seconds(timer_spec_of(timer).first);
    else if (strcmp(field, "id") == 0)
        say_more("%" PRIu64, timer_id(timer));
    else if (strcmp(field, "seq") == 0)
        say_more("%" PRIu64, details->seq);
    else if (strcmp(field, "lifetime") == 0)
        say_more("%s", lifetime_words[timer->lifetime]);
    else if (strcmp(field, "clock") == 0)
        say_more("%.*s", TEXT_ARGS(clock_name(timer->clock)));
    else if (!say_job_field(timer, field))
        test_fail("a timer has no field %s", field);
}
