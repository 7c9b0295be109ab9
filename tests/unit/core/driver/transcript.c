#include "tests/unit/core/driver/transcript.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "daemon/core/queue.h"
#include "daemon/core/schedule.h"
#include "tests/unit/core/driver/driver.h"

static char text[MIB];
static size_t length;

static struct assignment {
    char name[32];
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

static void say_firing(const struct timer *timer, const struct firing *firing)
{
    say_more("#%" PRIu64 " due ", firing->seq);
    say_seconds(firing->due - (timer->clock->kind == KERNEL_OWNED ? DRIVER_EPOCH : 0));
    if (firing->count != 1)
        say_more(" count %" PRIu64, firing->count);
    if (firing->skipped)
        say_more(" skipped %" PRIu64, firing->skipped);
    if (firing->last)
        say_more(" last");
    if (timer_details(timer)->payload.bytes)
        say_more(" with %.*s", TEXT_ARGS(timer->details->payload));
}

static void say_assignment(const struct job *job)
{
    struct assignment *entry = &assignments[assignment_count++ % COUNT_OF(assignments)];
    snprintf(entry->name, sizeof entry->name, "%.*s", TEXT_ARGS(timer_name(job->timer)));
    entry->number = job->number;
    say_more("attempt %" PRIu64, job->attempt);
    for (int connection = 1; connection < DRIVER_CONNECTIONS; connection++)
        if (job->worker->post.owner == driver.owners[connection])
            say_more(" to %d", connection);
}

void say_event(const struct event *event)
{
    static const char *const changes[] = {"created", "replaced",  "updated", "paused",
                                          "resumed", "cancelled", "expired", "failed"};
    say("%.*s ", TEXT_ARGS(timer_name(event->timer)));
    if (event->kind == EVENT_FIRED)
        say_firing(event->timer, &event->firing);
    else if (event->kind == EVENT_ASSIGNED)
        say_assignment(event->timer->details->job);
    else
        say_more("%s", changes[event->kind - EVENT_CREATED]);
}

uint64_t transcript_job(const char *name)
{
    for (size_t back = 1; back <= assignment_count && back <= COUNT_OF(assignments); back++) {
        const struct assignment *entry =
            &assignments[(assignment_count - back) % COUNT_OF(assignments)];
        if (strcmp(entry->name, name) == 0)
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
}

void say_field(const struct timer *timer, const char *field)
{
    const struct details *details = timer_details(timer);
    if (strcmp(field, "state") == 0)
        say_more("%s", timer_state_words[timer_state(timer)]);
    else if (strcmp(field, "remaining") == 0)
        say_seconds(schedule_countdown(timer).remaining);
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
    else if (strcmp(field, "run") == 0)
        say_last_run(&details->job->last_run);
    else
        test_fail("a timer has no field %s", field);
}
