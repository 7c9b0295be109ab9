/* timerctl wait */
#include "client/cli/commands/wait.h"

#include "client/cli/text/describe.h"
#include "proto/name.h"

/* A script that sets a short timer and then waits for it must not lose the race. */
#define RECENT (5 * SECOND)
#define BAR_INTERVAL (200 * MILLISECOND)

/* What the latest timer.get and the events since have shown. */
struct view {
    bool is_stale;
    bool is_pending;
    bool exists;
    bool has_job;
    nanos redraw_at;
    struct buffer recent_firing;
};

static void draw_bar(const char *name, struct text timer)
{
    const nanos remaining = field_seconds(timer, "remaining");
    progress_show(name, timer_progress(timer, 0),
                  phrase_of("%s%s", format_stopwatch(seconds_left(remaining)).text,
                            timer_is_paused(timer) ? " paused" : "")
                      .text);
}

static enum status look(struct wait *wait, struct view *view)
{
    struct text timer;
    const enum status status = link_get(wait->feed.link, wait->name, wait->only_id, &timer);
    if (status != STATUS_DONE)
        return status == STATUS_NO_DAEMON ? STATUS_DONE : status;
    view->is_stale = false;
    view->exists = timer.bytes != NULL;
    view->is_pending = field_exists(timer, "remaining");
    view->has_job = field_is(timer, "state", "waiting") || field_exists(timer, "last_run");
    view->redraw_at = NEVER;
    wait->was_pending |= view->is_pending;
    if (view->is_pending && progress_is_shown()) {
        draw_bar(wait->name, timer);
        view->redraw_at = moment_on(CLOCK_MONOTONIC) + BAR_INTERVAL;
    }
    return STATUS_DONE;
}

static enum status report_firing(const struct wait *wait, struct text firing)
{
    if (wait->feed.link->json) {
        print_text(firing);
        return STATUS_DONE;
    }
    struct buffer line = {0};
    buffer_printf(&line, "%s fired at %s", wait->name,
                  format_moment(field_seconds(firing, "time")).text);
    if (field_exists(firing, "payload")) {
        buffer_add(&line, TEXT(": "));
        add_bare(&line, scan_find(firing, "payload"));
    }
    print_text(buffer_text(&line));
    buffer_free(&line);
    return STATUS_DONE;
}

/* Whether the event ends the wait, and if so with what status. */
static bool judge(struct wait *wait, struct view *view, const struct timerd_event *event,
                  enum status *status)
{
    const struct text change = text_of(event->change);
    const bool is_ours =
        event->id >= wait->oldest_id && (!wait->only_id || event->id == wait->only_id);
    if (event->type == TIMERD_EVENT_FIRED && is_ours && event->serial > wait->feed.history_end) {
        *status = report_firing(wait, text_of(event->json));
        return true;
    }
    if (is_ours && (text_equal(change, TEXT("cancelled")) || text_equal(change, TEXT("expired")))) {
        *status =
            FAIL(STATUS_CANCELLED, "'%s' %s", wait->name,
                 text_equal(change, TEXT("expired")) ? "expired without firing" : "was cancelled");
        return true;
    }
    if (event->type == TIMERD_EVENT_FIRED && is_ours) {
        view->recent_firing.length = 0;
        buffer_add(&view->recent_firing, text_of(event->json));
    } else if (event->type == TIMERD_EVENT_DROPPED) {
        link_end(wait->feed.link); /* resuming by serial fetches what was dropped */
    } else if (event->type == TIMERD_EVENT_CHANGED) {
        view->is_stale = true;
    }
    return false;
}

/* No firing is left, and no event has said why. */
static enum status conclude(const struct wait *wait, const struct view *view)
{
    /* A crash can swallow the notification, but the job shows that there was one. */
    if (wait->was_pending && view->has_job && wait->feed.reopened)
        return STATUS_DONE;
    if (wait->was_pending)
        return FAIL(STATUS_CANCELLED, "'%s' %s", wait->name,
                    wait->feed.reopened ? "is gone now that the daemon is back"
                    : wait->only_id     ? "was replaced"
                                        : "has ended without firing");
    if (view->recent_firing.length > 0)
        return report_firing(wait, buffer_text(&view->recent_firing));
    if (view->exists)
        return FAIL(STATUS_NO_TIMER, "'%s' has no firing left to wait for", wait->name);
    return complain_of_no_timer(wait->name, wait->only_id);
}

static enum status await_firing(struct wait *wait, struct view *view)
{
    struct link *link = wait->feed.link;
    link->reconnects = true;
    for (;;) {
        view->is_stale |= !link->timerd || moment_on(CLOCK_MONOTONIC) >= view->redraw_at;
        enum status status = view->is_stale && link->timerd ? look(wait, view) : STATUS_DONE;
        if (status != STATUS_DONE)
            return status;

        /* The events that came before timer.get's reply are read before its word is taken. */
        const bool is_over = !view->is_stale && !view->is_pending;
        const struct timerd_event *event;
        status = feed_next(&wait->feed,
                           is_over        ? 0
                           : link->timerd ? view->redraw_at
                                          : NEVER,
                           &event);
        if (status != STATUS_DONE || (event && judge(wait, view, event, &status)))
            return status;
        if (is_over && !event)
            return conclude(wait, view);
    }
}

enum status wait_begin(struct wait *wait, const struct invocation *invocation, struct link *link,
                       const char *name)
{
    *wait = (struct wait){.name = name};
    nanos timeout = NEVER;
    struct fault fault;
    if (!flag_duration(invocation, "timeout", &timeout))
        return STATUS_USAGE;
    if (!name_check(text_of(name), &fault))
        return FAIL(STATUS_REFUSED, "%s", fault.message);
    link->deadline = nanos_add(moment_on(CLOCK_MONOTONIC), timeout);
    return feed_open(&wait->feed, link, WORDS(name), true,
                     nanos_max(moment_on(CLOCK_REALTIME) - RECENT, 0));
}

enum status wait_end(struct wait *wait, enum status status)
{
    struct view view = {.is_stale = true, .redraw_at = NEVER};
    if (status == STATUS_DONE)
        status = await_firing(wait, &view);
    if (status == STATUS_TIMED_OUT)
        complain("timed out waiting for '%s'", wait->name);
    buffer_free(&view.recent_firing);
    feed_close(&wait->feed);
    return status;
}

static enum status perform_wait(const struct invocation *invocation, struct link *link)
{
    int64_t id = 0;
    if (!flag_id(invocation, &id))
        return STATUS_USAGE;
    struct wait wait;
    const enum status status = wait_begin(&wait, invocation, link, invocation->arguments[0]);
    wait.only_id = id;
    return wait_end(&wait, status);
}

const struct command wait_command = {
    .name = "wait",
    .usage = "NAME [--timeout DURATION]",
    .summary = "Wait until a timer next fires",
    .details = WORDS(
        "Waits through pauses, replacement and restarts of the daemon. It succeeds at once if the",
        "timer's last firing was under 5 s ago and none is left. It exits 4 if the timer is",
        "cancelled or expires, and 3 if there is none."),
    .examples = WORDS("timerctl wait tea && notify-send 'Tea is ready'",
                      "timerctl wait backup --timeout 1h"),
    .flags = FLAGS(FLAG_TIMEOUT, FLAG_ID),
    .min_arguments = 1,
    .max_arguments = 1,
    .argument_kind = VALUE_TIMER,
    .perform = perform_wait,
};
