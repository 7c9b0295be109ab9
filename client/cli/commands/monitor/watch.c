/* timerctl watch */
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#include "client/cli/feed.h"
#include "client/runner/child.h"
#include "proto/lines.h"

static void print_event(const struct timerd_event *event, bool json)
{
    if (json) {
        print_text(text_of(event->json));
        return;
    }
    const bool is_firing = event->type == TIMERD_EVENT_FIRED;
    const char *what = is_firing || !event->change ? "fired" : event->change;
    AUTO(buffer) line = {0};
    add_styled(&line, STYLE_DIM, text_of(format_timestamp(event->time_ns).text));
    add_styled(&line,
               is_firing                     ? STYLE_GOOD
               : strcmp(what, "failed") == 0 ? STYLE_BAD
                                             : STYLE_WARNING,
               text_of(phrase_of("  %-9s  ", what).text));
    add_styled(&line, STYLE_BOLD, text_of(event->name));
    if (is_firing)
        add_styled(
            &line, STYLE_DIM,
            text_of(phrase_of("  %s, %s late", describe_occurrence(text_of(event->json)).text,
                              format_span(event->late_ns).text)
                        .text));
    if (event->payload_json) {
        AUTO(buffer) payload = {0};
        describe_payload(&payload, text_of(event->payload_json));
        buffer_add(&line, TEXT("  "));
        add_visible(&line, buffer_text(&payload));
    }
    print_line(&line);
}

struct watch {
    struct feed feed;
    int64_t left; /* of --count */
    bool has_count;
    char *const *program;
    nanos kill_after;
    struct lines backlog; /* firings whose command has not started */
};

static void report_gap(enum gap gap)
{
    if (gap == GAP_FORGOTTEN)
        complain("warning: firings may be missing: there were more meanwhile than the daemon "
                 "remembers");
    else if (gap == GAP_RESTART)
        hint("It has restarted, so what it had not sent before that is lost.");
}

/* Reads one event, if any comes before `wake`. */
static enum status take_event(struct watch *watch, nanos wake)
{
    const bool json = watch->feed.link->json;
    const struct timerd_event *event;
    const enum status status = feed_next(&watch->feed, wake, &event);
    if (!event)
        return status;
    if (event->type == TIMERD_EVENT_FIRED && watch->program) {
        const struct text firing = text_of(event->json);
        char *room = allocated(lines_room(&watch->backlog, firing.length + 1));
        *(char *)mempcpy(room, firing.bytes, firing.length) = '\n';
        lines_add(&watch->backlog, firing.length + 1);
        watch->left--;
    } else if (event->type == TIMERD_EVENT_FIRED || event->type == TIMERD_EVENT_CHANGED) {
        print_event(event, json);
        watch->left -= !watch->program;
    } else if (event->type == TIMERD_EVENT_DROPPED) {
        complain("the daemon dropped %s that came faster than they were read",
                 format_count(event->count, "event").text);
        if (json && !watch->program)
            print_event(event, json);
    } else if (event->type == TIMERD_EVENT_RECONNECTED) {
        report_gap(watch->feed.gap);
    }
    watch->feed.gap = GAP_NONE;
    output_flush();
    return status;
}

static void report_failure(const struct child *child, const char *name)
{
    AUTO(buffer) result = {0};
    child_put_outcome(child, &result);
    if (child->wait_status != 0)
        complain("%s: the command failed (%s)", name,
                 describe_exit(text_of(object_text(&result))).text);
}

/* Firings are read while a command runs, since a restart would lose those left with the daemon. */
static enum status run_commands(struct watch *watch, int signals)
{
    struct stop_request stop = {0};
    struct child child = {0};
    struct phrase name = {""};
    bool is_running = false;
    enum status status = STATUS_DONE;
    for (;;) {
        nanos wake = NEVER;
        children_read_signals(signals, &stop);
        children_reap();
        if (is_running && stop.urgently)
            child_terminate(&child);
        if (is_running && child_tend(&child, &wake)) {
            report_failure(&child, name.text);
            is_running = false;
        }

        const bool is_stopping = stop.gently || status != STATUS_DONE;
        struct text firing;
        if (!is_running && !is_stopping && lines_next(&watch->backlog, &firing) == LINE_READY) {
            name = field_phrase(firing, "name");
            is_running =
                child_start(&child, &(struct child_plan){.argv = watch->program,
                                                         .event = firing,
                                                         .payload = scan_find(firing, "payload"),
                                                         .kill_after = watch->kill_after});
            if (!is_running)
                complain("%s: cannot start the command: %s", name.text, strerror(errno));
        } else if (!is_stopping && watch->left > 0 &&
                   lines_pending(&watch->backlog) < LIMIT_CONNECTION_BUFFER_BYTES) {
            status = take_event(watch, wake);
        } else if (is_running) {
            poll(&(struct pollfd){signals, POLLIN, 0}, 1, milliseconds_until(wake));
        } else {
            return status;
        }
    }
}

/* A signal can end it early, which is a failure only if it was to reach a count. */
static enum status report_leftovers(struct watch *watch, enum status status)
{
    int64_t unstarted = 0;
    for (struct text firing; lines_next(&watch->backlog, &firing) == LINE_READY;)
        unstarted++;
    if (unstarted > 0)
        complain("the command was not run for %s", format_count(unstarted, "firing").text);
    if (status == STATUS_DONE && watch->has_count && watch->left + unstarted > 0)
        return FAIL(STATUS_REFUSED, "stopped %s short of --count",
                    format_count(watch->left + unstarted, "firing").text);
    return status;
}

static enum status watch_with_command(struct watch *watch)
{
    const int signals = children_listen();
    if (signals < 0)
        return FAIL(STATUS_REFUSED, "cannot listen for signals: %s", strerror(errno));
    watch->feed.link->wake_fd = signals;
    const enum status status = run_commands(watch, signals);
    close(signals);
    return report_leftovers(watch, status);
}

static enum status perform_watch(const struct invocation *invocation, struct link *link)
{
    struct watch watch = {
        .left = INT64_MAX,
        .has_count = flag_value(invocation, "count"),
        .program = invocation->program,
        .kill_after = NEVER,
        .backlog = {.limit = LIMIT_LINE_BYTES},
    };
    if (flag_value(invocation, "kill-after") && !watch.program)
        return MISUSED(invocation, "--kill-after is for a command, given after '--'");
    TRY(flag_integer(invocation, "count", 0, INT64_MAX, &watch.left));
    TRY(flag_duration(invocation, "kill-after", &watch.kill_after));
    if (watch.has_count || watch.program)
        output_without_reader(WITHOUT_READER_FAIL);

    enum status status =
        feed_open_since(&watch.feed, invocation, link, flag_value(invocation, "changes"), NEVER);
    if (status == STATUS_DONE && watch.program)
        status = watch_with_command(&watch);
    while (status == STATUS_DONE && !watch.program && watch.left > 0)
        status = take_event(&watch, NEVER);
    lines_free(&watch.backlog);
    feed_free(&watch.feed);
    return status;
}

const struct command watch_command = {
    .name = "watch",
    .usage = "[PATTERN]... [--changes] [--since TIME] [--count N] [-- COMMAND [ARG]...]",
    .summary = "Print each firing as it happens, or run a command for it",
    .details = WORDS(
        "Commands run one at a time, with no shell, and get TIMERD_NAME, TIMERD_ID, TIMERD_SEQ,",
        "TIMERD_COUNT, TIMERD_DUE and TIMERD_PAYLOAD. For work that must never be lost, see "
        "'work'."),
    .examples = WORDS("timerctl watch", "timerctl watch 'orders/*' --changes --json",
                      "timerctl watch 'remind/*' -- sh -c 'notify-send \"$TIMERD_PAYLOAD\"'"),
    .flags =
        FLAGS(FLAG("changes", NULL, "also print when timers are set, paused, cancelled and so on"),
              FLAG_SINCE, FLAG("count", "N", "stop after this many events"), FLAG_KILL_AFTER),
    ARGUMENTS(0, ANY_NUMBER, VALUE_TIMER),
    .takes_program = true,
    .perform = perform_watch,
};
