/* timerctl wait */
#include "client/cli/commands/everyday/wait.h"

#include <stdlib.h>

#include "proto/name.h"

/* A script that sets a short timer and then waits for it must not lose the race. */
#define RECENT (5 * SECOND)
#define BAR_INTERVAL (200 * MILLISECOND)

/* What one timer.get said. */
struct glimpse {
    int64_t id;    /* 0 if there was no timer */
    int64_t fired; /* its occurrences so far, less those just dropped */
    bool is_pending;
    bool is_durable;
    bool may_skip;
    nanos due_at; /* on CLOCK_BOOTTIME */
};

/* What the looks at the timer, and the events since, have shown. */
struct view {
    bool is_stale;
    struct glimpse latest;
    struct glimpse settled; /* the latest one before which no firing can have been missed */
    bool is_settled;
    bool knows_clock;
    nanos redraw_at;
    struct buffer recent_firing;
    nanos recent_time;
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
    view->latest = (struct glimpse){
        .id = field_integer(timer, "id"),
        .fired = field_integer(timer, "seq") - field_integer(timer, "skipped"),
        .is_pending = field_exists(timer, "remaining") || timer_awaits_head(timer),
        .is_durable = field_is(timer, "lifetime", "durable"),
        .may_skip = field_is(timer, "missed", "skip"),
        .due_at = nanos_add(moment_on(CLOCK_BOOTTIME), field_seconds(timer, "remaining")),
    };
    view->redraw_at = NEVER;
    wait->was_pending |= view->latest.is_pending;
    if (field_exists(timer, "remaining") && progress_is_shown()) {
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
    AUTO(buffer) line = {0};
    buffer_printf(&line, "%s fired at %s", wait->name,
                  format_moment(field_seconds(firing, "time")).text);
    if (field_exists(firing, "payload")) {
        buffer_add(&line, TEXT(": "));
        describe_payload(&line, scan_find(firing, "payload"));
    }
    print_text(buffer_text(&line));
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
        view->recent_time = event->time_ns;
    } else if (event->type != TIMERD_EVENT_FIRED) {
        view->is_stale = true;
    }
    return false;
}

static enum status report_missed_firing(const struct wait *wait, const struct glimpse *timer)
{
    if (wait->feed.link->json)
        say("%s", OBJECT(TARGET(wait->name, timer->id), INTEGER("seq", timer->fired)));
    else
        say("%s fired while the daemon was out of reach", wait->name);
    return STATUS_DONE;
}

/* Whether a timer that has ended, or given way to another, may have fired unheard. */
static bool may_have_fired(const struct wait *wait, const struct view *view)
{
    const struct glimpse *before = &view->settled;
    const struct glimpse *now = &view->latest;
    const bool is_same = now->id == before->id;
    if (!view->is_settled)
        return wait->was_pending && (!now->is_pending || (now->fired > 0 && wait->oldest_id));
    if (!before->is_pending || (is_same && now->fired <= before->fired))
        return false;
    /* A daemon that remembers all its firings leaves only those of the one that stopped. */
    return is_same || wait->feed.gap == GAP_FORGOTTEN ||
           (before->is_durable && moment_on(CLOCK_BOOTTIME) >= before->due_at);
}

/* Events may be missing, so the timer itself must tell. Returns as judge() does. */
static bool judge_gap(const struct wait *wait, const struct view *view, enum status *status)
{
    const struct glimpse *before = &view->settled;
    const struct glimpse *now = &view->latest;
    /* One that ended under `missed: skip` may have expired instead. */
    if (view->is_settled && now->id == before->id && now->fired > before->fired &&
        (now->is_pending || !now->may_skip))
        *status = report_missed_firing(wait, now);
    else if (may_have_fired(wait, view))
        *status = FAIL(STATUS_REFUSED, "cannot tell whether '%s' fired: %s", wait->name,
                       wait->feed.gap == GAP_FORGOTTEN
                           ? "there were more firings meanwhile than the daemon could keep"
                           : "the daemon restarted at about the time that it was due");
    else
        return false;
    return true;
}

/* A daemon on fake time, or a fleet, has another idea of what is recent. If so, this asks for those
 * firings instead, and the view is stale again. */
static enum status follow_daemons_clock(struct wait *wait, struct view *view)
{
    struct link *link = wait->feed.link;
    const enum status status = info_fetch(link);
    const nanos now = moment_now();
    view->knows_clock = true;
    if (status != STATUS_DONE || llabs(now - moment_on(CLOCK_REALTIME)) < SECOND)
        return status;
    wait->since = nanos_max(now - RECENT, 0);
    view->is_stale = true;
    return link_call(link, "subscribe",
                     OBJECT(STRING("match", wait->name), SECONDS("since", wait->since)), NULL);
}

/* No firing is left, and no event has said why. */
static enum status conclude(const struct wait *wait, const struct view *view)
{
    if (wait->was_pending)
        return FAIL(STATUS_CANCELLED, "'%s' %s", wait->name,
                    wait->feed.reopened ? "is gone now that the daemon is back"
                    : wait->only_id     ? "was replaced"
                                        : "has ended without firing");
    if (view->recent_firing.length > 0 && view->recent_time >= wait->since)
        return report_firing(wait, buffer_text(&view->recent_firing));
    if (view->latest.id)
        complain("'%s' has no firing left to wait for", wait->name);
    else
        complain_of_no_timer(wait->name, wait->only_id);
    if (wait->feed.lacks_history)
        hint("It may have just fired: the daemon does not remember all of the last 5 seconds.");
    return STATUS_NO_TIMER;
}

/* All the events that came before the latest look have been read. Returns as judge() does. */
static bool settle(struct wait *wait, struct view *view, enum status *status)
{
    if (wait->feed.gap != GAP_NONE && judge_gap(wait, view, status))
        return true;
    wait->feed.gap = GAP_NONE;
    view->settled = view->latest;
    view->is_settled = true;
    if (view->latest.is_pending)
        return false;
    if (!wait->was_pending && !view->knows_clock) {
        *status = follow_daemons_clock(wait, view);
        if (*status != STATUS_DONE || view->is_stale)
            return *status != STATUS_DONE;
    }
    *status = conclude(wait, view);
    return true;
}

static enum status await_firing(struct wait *wait, struct view *view)
{
    struct link *link = wait->feed.link;
    link->reconnects = true;
    for (bool has_looked = false;;) {
        view->is_stale |= !link->timerd || moment_on(CLOCK_MONOTONIC) >= view->redraw_at;
        if (view->is_stale) {
            TRY(link->timerd ? look(wait, view) : STATUS_DONE);
            has_looked = !view->is_stale;
        }

        /* The events that came before timer.get's reply are read before its word is taken. */
        const struct timerd_event *event;
        const nanos wake = has_looked ? 0 : link->timerd ? view->redraw_at : NEVER;
        enum status status = feed_next(&wait->feed, wake, &event);
        if (status != STATUS_DONE || (event && judge(wait, view, event, &status)))
            return status;
        if (has_looked && !event) {
            has_looked = false;
            if (settle(wait, view, &status))
                return status;
        }
    }
}

enum status wait_begin(struct wait *wait, const struct invocation *invocation, struct link *link,
                       const char *name)
{
    *wait = (struct wait){.name = name};
    nanos timeout = NEVER;
    struct fault fault;
    TRY(flag_duration(invocation, "timeout", &timeout));
    if (!name_check(text_of(name), &fault))
        return FAIL(STATUS_REFUSED, "%s", fault.message);
    link->deadline = nanos_add(moment_on(CLOCK_MONOTONIC), timeout);
    wait->since = nanos_max(moment_on(CLOCK_REALTIME) - RECENT, 0);
    /* What follows `wait &&` must run at the firing, and not when the terminal closes. */
    output_without_reader(WITHOUT_READER_GO_ON);
    return feed_open(&wait->feed, link, WORDS(name), true, wait->since);
}

enum status wait_end(struct wait *wait, enum status status)
{
    struct view view = {.is_stale = true, .redraw_at = NEVER};
    if (status == STATUS_DONE)
        status = await_firing(wait, &view);
    if (status == STATUS_TIMED_OUT)
        complain("timed out waiting for '%s'", wait->name);
    buffer_free(&view.recent_firing);
    feed_free(&wait->feed);
    return status;
}

static enum status perform_wait(const struct invocation *invocation, struct link *link)
{
    struct wait wait;
    const enum status status = wait_begin(&wait, invocation, link, invocation->arguments[0]);
    wait.only_id = invocation->id;
    return wait_end(&wait, status);
}

const struct command wait_command = {
    .name = "wait",
    .usage = "NAME [--timeout DURATION]",
    .summary = "Wait until a timer next fires",
    .details = WORDS(
        "Waits through pauses, replacement and restarts of the daemon. It succeeds at once if the",
        "timer's last firing was under 5 s ago and none is left. It exits 4 if the timer is",
        "cancelled or expires, 3 if there is none, and 1 if it cannot tell whether it fired."),
    .examples = WORDS("timerctl wait tea && notify-send 'Tea is ready'",
                      "timerctl wait backup --timeout 1h"),
    .flags = FLAGS(FLAG_TIMEOUT, FLAG_ID),
    ARGUMENTS(1, 1, VALUE_TIMER),
    .perform = perform_wait,
};
