/* timerctl watch and log */
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

#include "client/cli/command.h"
#include "client/cli/feed.h"
#include "client/cli/info.h"
#include "client/cli/text/grid.h"
#include "client/cli/text/when.h"
#include "client/common/describe.h"
#include "client/runner/child.h"
#include "proto/lines.h"

#define FLAG_SINCE                                                                                 \
    FLAG("since", "TIME", "start with the remembered firings from then: 10m, 9am, ...")

/* Subscribes from --since, or else from `since`. feed_close() is needed whatever the status. */
static enum status open_feed(struct feed *feed, const struct invocation *invocation,
                             struct link *link, bool changes, nanos since)
{
    *feed = (struct feed){0};
    const char *text = flag_value(invocation, "since");
    struct when when = {.time = since};
    enum status status = text ? info_fetch(link) : STATUS_DONE;
    if (status != STATUS_DONE)
        return status;
    if (text &&
        !when_parse("since", text, (struct when_context){NULL, moment_now(), LOOK_BACK}, &when))
        return STATUS_REFUSED;
    status = feed_open(feed, link, invocation->arguments, changes, when.time);
    if (text && feed->lacks_history)
        complain("warning: firings since then may be missing: the daemon remembers only the latest "
                 "10,000, and none from before it started");
    return status;
}

/* "#3", or "#7 (4 at once, 2 skipped)". */
static struct phrase describe_occurrence(const struct timerd_event *firing)
{
    const struct phrase count =
        firing->count > 1 ? phrase_of("%" PRId64 " at once", firing->count) : (struct phrase){""};
    const struct phrase notes = firing->skipped > 0
                                    ? phrase_of("%s%s%" PRId64 " skipped", count.text,
                                                count.text[0] ? ", " : "", firing->skipped)
                                    : count;
    const struct phrase cause = field_phrase(scan_find(text_of(firing->json), "cause"), "name");
    if (cause.text[0])
        return phrase_of("#%" PRId64 " (after %s%s%s)", firing->seq, cause.text,
                         notes.text[0] ? ", " : "", notes.text);
    return notes.text[0] ? phrase_of("#%" PRId64 " (%s)", firing->seq, notes.text)
                         : phrase_of("#%" PRId64, firing->seq);
}

static void print_event(const struct timerd_event *event, bool json)
{
    if (json) {
        print_text(text_of(event->json));
        return;
    }
    const bool is_firing = event->type == TIMERD_EVENT_FIRED;
    const char *what = is_firing || !event->change ? "fired" : event->change;
    struct buffer line = {0};
    add_styled(&line, STYLE_DIM, text_of(format_timestamp(event->time_ns).text));
    add_styled(&line,
               is_firing                     ? STYLE_GOOD
               : strcmp(what, "failed") == 0 ? STYLE_BAD
                                             : STYLE_WARNING,
               text_of(phrase_of("  %-9s  ", what).text));
    add_styled(&line, STYLE_BOLD, text_of(event->name));
    if (is_firing)
        add_styled(&line, STYLE_DIM,
                   text_of(phrase_of("  %s, %s late", describe_occurrence(event).text,
                                     format_span(event->late_ns).text)
                               .text));
    if (event->payload_json) {
        struct buffer payload = {0};
        describe_payload(&payload, text_of(event->payload_json));
        buffer_add(&line, TEXT("  "));
        add_visible(&line, buffer_text(&payload));
        buffer_free(&payload);
    }
    print_line(&line);
    buffer_free(&line);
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
    struct buffer result = {0};
    child_put_outcome(child, &result);
    if (child->wait_status != 0)
        complain("%s: the command failed (%s)", name,
                 describe_exit(text_of(object_text(&result))).text);
    buffer_free(&result);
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
    if (!flag_integer(invocation, "count", 0, INT64_MAX, &watch.left) ||
        !flag_duration(invocation, "kill-after", &watch.kill_after))
        return STATUS_USAGE;
    if (watch.has_count || watch.program)
        output_without_reader(WITHOUT_READER_FAIL);

    enum status status =
        open_feed(&watch.feed, invocation, link, flag_value(invocation, "changes"), NEVER);
    if (status == STATUS_DONE && watch.program)
        status = watch_with_command(&watch);
    while (status == STATUS_DONE && !watch.program && watch.left > 0)
        status = take_event(&watch, NEVER);
    lines_free(&watch.backlog);
    feed_close(&watch.feed);
    return status;
}

static void add_log_row(struct grid *grid, const struct timerd_event *firing)
{
    grid_add(grid, STYLE_PLAIN, format_timestamp(firing->time_ns).text);
    grid_add(grid, STYLE_PLAIN, firing->name);
    grid_add(grid, STYLE_PLAIN, describe_occurrence(firing).text);
    grid_add(grid, firing->late_ns >= SECOND ? STYLE_WARNING : STYLE_PLAIN,
             format_span(firing->late_ns).text);
    struct buffer payload = {0};
    describe_payload(&payload, text_of(firing->payload_json));
    grid_add_text(grid, STYLE_PLAIN, buffer_text(&payload));
    buffer_free(&payload);
}

static enum status perform_log(const struct invocation *invocation, struct link *link)
{
    struct feed feed;
    enum status status = open_feed(&feed, invocation, link, false, 0);
    /* Remembered firings come before the reply to any later request. */
    if (status == STATUS_DONE)
        status = link_call(link, "daemon.info", NULL, NULL);

    struct grid grid = grid_with_headings(WORDS("TIME", "NAME", "FIRING", "LATE", "PAYLOAD"));
    grid.name_column = 1;
    const struct timerd_event *event;
    while (status == STATUS_DONE && timerd_next(link->timerd, 0, &event) > 0 &&
           event->serial <= feed.history_end) {
        if (event->type == TIMERD_EVENT_FIRED && invocation->json)
            print_text(text_of(event->json));
        else if (event->type == TIMERD_EVENT_FIRED)
            add_log_row(&grid, event);
        else if (event->type == TIMERD_EVENT_DROPPED)
            complain("the daemon dropped %s from this log",
                     format_count(event->count, "firing").text);
    }
    grid_finish(&grid,
                invocation->json || status != STATUS_DONE ? NULL : "No firings are remembered.");
    feed_close(&feed);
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

const struct command log_command = {
    .name = "log",
    .usage = "[PATTERN] [--since TIME]",
    .summary = "Show the firings that the daemon remembers",
    .details = WORDS("It remembers the latest 10,000, until it stops. FIRING also counts the "
                     "occurrences that were skipped just before; 'timerctl runs' says why."),
    .examples = WORDS("timerctl log", "timerctl log 'backup/*' --since yesterday"),
    .flags = FLAGS(FLAG_SINCE),
    ARGUMENTS(0, 1, VALUE_TIMER),
    .perform = perform_log,
};
