#include "client/cli/commands/top/source.h"

#include "client/cli/info.h"

#define QUIET_INTERVAL SECOND
#define BUSY_INTERVAL (100 * MILLISECOND)

enum {
    /* A filter makes the daemon look at every timer. Resting this many times as long as the answer
     * took keeps its cost to a few percent. */
    REST_FACTOR = 30,
    /* Past this many events in QUIET_INTERVAL, the rest of them are not asked for. */
    FLOOD_EVENTS = 200,
    FAILED_SHOWN = 8,
};

struct text source_result(const struct source *source, enum question question)
{
    return buffer_text(&source->probes[question].result);
}

struct text source_firing(const struct source *source, size_t age)
{
    if (age >= source->firing_count || age >= RECENT_FIRINGS)
        return (struct text){0};
    return buffer_text(&source->firings[(source->firing_count - 1 - age) % RECENT_FIRINGS]);
}

void source_notify(struct source *source, bool is_bad, const char *notice)
{
    source->notice = phrase_of("%s", notice);
    source->notice_is_bad = is_bad;
}

/* The request's number, or 0 if the daemon is away. */
static int64_t send_request(struct source *source, const char *method, const char *params)
{
    const int64_t request = timerd_send(source->link->timerd, method, params);
    return request > 0 ? request : 0;
}

static void unsubscribe(struct source *source, int64_t subscription)
{
    send_request(source, "unsubscribe", OBJECT(INTEGER("subscription", subscription)));
    if (subscription == source->subscription)
        source->subscription = 0;
}

/* Makes it due at once, and disowns any reply that is on its way. */
static void reset_probe(struct probe *probe)
{
    *probe = (struct probe){.result = probe->result};
}

void source_filter(struct source *source, const char *pattern, bool only_failed)
{
    source->pattern = phrase_of("%s", pattern);
    source->only_failed = only_failed;
    for (enum question question = ASK_TIMERS; question <= ASK_FAILED; question++) {
        reset_probe(&source->probes[question]);
        source->probes[question].result.length = 0;
    }
    source->timer_count = 0;
    source->firing_count = 0;
    source->replay_from = 0;
    source->subscribing = 0;
    source->window_end = 0;
    if (source->subscription)
        unsubscribe(source, source->subscription);
}

void source_open_runs(struct source *source, const char *name)
{
    source->opened = phrase_of("%s", name);
    for (enum question question = ASK_OPENED; question <= ASK_RUNS; question++) {
        reset_probe(&source->probes[question]);
        source->probes[question].result.length = 0;
    }
}

static bool is_wanted(const struct source *source, enum question question)
{
    if (question == ASK_FAILED)
        return source->queues.count > 0 && !source->only_failed;
    return question < ASK_OPENED || source->opened.text[0];
}

static bool is_due(const struct probe *probe, nanos now)
{
    const nanos rest =
        nanos_max(probe->is_stale ? BUSY_INTERVAL : QUIET_INTERVAL,
                  REST_FACTOR * nanos_min(probe->answered_at - probe->asked_at, QUIET_INTERVAL));
    return !probe->request && (!probe->answered_at || now >= probe->answered_at + rest);
}

static void ask(struct source *source, enum question question, nanos now)
{
    static const char *const methods[QUESTION_COUNT] = {
        [ASK_INFO] = "daemon.info",  [ASK_STATS] = "daemon.stats", [ASK_QUEUES] = "queue.list",
        [ASK_TIMERS] = "timer.list", [ASK_FAILED] = "timer.list",  [ASK_OPENED] = "timer.get",
        [ASK_RUNS] = "timer.runs",
    };
    const char *params = "{}";
    if (question == ASK_TIMERS || question == ASK_FAILED)
        params = OBJECT(
            STRING(strcmp(source->pattern.text, "*") != 0 ? "match" : NULL, source->pattern.text),
            BOOLEAN("troubled", question == ASK_FAILED || source->only_failed),
            BOOLEAN("soonest", true),
            INTEGER("limit", question == ASK_FAILED ? FAILED_SHOWN : TIMERS_HELD));
    if (question >= ASK_OPENED)
        params = OBJECT(STRING("name", source->opened.text),
                        INTEGER(question == ASK_RUNS ? "limit" : NULL, RUNS_HELD));
    struct probe *probe = &source->probes[question];
    probe->request = send_request(source, methods[question], params);
    probe->asked_at = now;
    probe->is_stale = false;
}

static void start_connection(struct source *source)
{
    for (size_t i = 0; i < QUESTION_COUNT; i++)
        reset_probe(&source->probes[i]);
    const struct text latest = source_firing(source, 0);
    source->replay_from = latest.bytes ? field_seconds(latest, "time") + 1 : 0;
    source->subscribing = source->subscription = source->action = source->window_end = 0;
}

void source_ask(struct source *source)
{
    if (source->link->timerd && !source->is_connected)
        start_connection(source);
    source->is_connected = source->link->timerd != NULL;
    if (!source->is_connected)
        return;

    const nanos now = moment_on(CLOCK_MONOTONIC);
    if (now >= source->window_end) {
        source->window_end = now + QUIET_INTERVAL;
        source->events_in_window = 0;
        if (!source->subscription && !source->subscribing)
            source->subscribing =
                send_request(source, "subscribe",
                             OBJECT(STRING("match", source->pattern.text), BOOLEAN("changes", true),
                                    SECONDS(source->replay_from != NEVER ? "since" : NULL,
                                            source->replay_from)));
    }
    for (enum question question = 0; question < QUESTION_COUNT; question++) {
        if (!is_wanted(source, question))
            source->probes[question].result.length = 0;
        else if (is_due(&source->probes[question], now))
            ask(source, question, now);
    }
}

void source_act(struct source *source, const char *method, const char *params, const char *done)
{
    source->action = send_request(source, method, params);
    source->action_done = phrase_of("%s", done);
    if (!source->action)
        source_notify(source, true, "Not done: the daemon is away");
}

static void keep(struct buffer *buffer, const char *json)
{
    buffer->length = 0;
    buffer_add(buffer, text_of(json));
    string_of(buffer);
}

static void take_info(struct source *source, struct text info)
{
    const struct probe *probe = &source->probes[ASK_INFO];
    source->time_stands_still =
        field_seconds(info, "now") == field_seconds(source_result(source, ASK_INFO), "now");
    info_adopt(info, moment_on(CLOCK_REALTIME) - (probe->answered_at - probe->asked_at));
}

/* A run in progress is looked at often, and one that has just ended must not be missing. */
static void take_opened(struct source *source, struct text timer)
{
    source->probes[ASK_OPENED].is_stale |= field_exists(timer, "job");
    if (!text_equal(scan_find(timer, "last_run"),
                    scan_find(source_result(source, ASK_OPENED), "last_run")) ||
        !text_equal(scan_find(timer, "last_skip"),
                    scan_find(source_result(source, ASK_OPENED), "last_skip")))
        reset_probe(&source->probes[ASK_RUNS]);
}

static void take_answer(struct source *source, enum question question, const char *json)
{
    if (question == ASK_INFO)
        take_info(source, text_of(json));
    if (question == ASK_OPENED)
        take_opened(source, text_of(json));
    keep(&source->probes[question].result, json);
    const struct text result = source_result(source, question);
    struct text item;
    if (question == ASK_TIMERS) {
        struct scanner items = items_of(scan_find(result, "timers"));
        source->timers_as_of = source->probes[question].answered_at;
        source->timer_count = 0;
        while (source->timer_count < COUNT_OF(source->timers) && items_next(&items, &item))
            source->timers[source->timer_count++] = item;
    } else if (question == ASK_QUEUES) {
        listing_read(&source->queues, scan_find(result, "queues"));
        source->failed_count = queues_total(&source->queues, "failing");
    }
}

static void take_subscription(struct source *source, const struct timerd_event *reply)
{
    const int64_t subscription = field_integer(text_of(reply->json), "subscription");
    if (reply->request == source->subscribing) {
        source->subscribing = 0;
        source->subscription = subscription;
        source->history_end = field_integer(text_of(reply->json), "serial");
        source->replay_from = NEVER;
    } else if (subscription) {
        unsubscribe(source, subscription); /* it was made for an earlier filter */
    }
}

static void take_reply(struct source *source, const struct timerd_event *reply)
{
    if (reply->status < 0)
        source_notify(source, true, reply->message);
    if (reply->status < 0 && reply->request == source->probes[ASK_OPENED].request)
        source->probes[ASK_OPENED].result.length = 0;
    for (enum question question = 0; question < QUESTION_COUNT; question++) {
        struct probe *probe = &source->probes[question];
        if (reply->request != probe->request)
            continue;
        probe->request = 0;
        probe->answered_at = moment_on(CLOCK_MONOTONIC);
        if (reply->status >= 0)
            take_answer(source, question, reply->json);
        return;
    }
    if (reply->request != source->action) {
        take_subscription(source, reply);
        return;
    }
    if (reply->status >= 0)
        source_notify(source, false, source->action_done.text);
    reset_probe(&source->probes[ASK_TIMERS]);
}

bool source_take(struct source *source, const struct timerd_event *event)
{
    if (event->type == TIMERD_EVENT_REPLY) {
        take_reply(source, event);
        return true;
    }
    if (!source->subscription)
        return false;
    if (event->type == TIMERD_EVENT_FIRED)
        keep(&source->firings[source->firing_count++ % RECENT_FIRINGS], event->json);
    if (event->type == TIMERD_EVENT_FIRED && event->serial <= source->history_end)
        return false;
    for (size_t i = 0; i < QUESTION_COUNT; i++)
        source->probes[i].is_stale = true;
    if (++source->events_in_window >= FLOOD_EVENTS)
        unsubscribe(source, source->subscription);
    return false;
}
