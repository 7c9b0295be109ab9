/* timerctl check */
#include <inttypes.h>

#include "client/cli/commands/queues.h"
#include "client/cli/info.h"
#include "client/cli/text/describe.h"
#include "proto/emit.h"

/* A monitor must hear of a daemon that is stuck, and not be stuck with it. */
#define PATIENCE (30 * SECOND)

enum aspect {
    ASPECT_RUN = 1,
    ASPECT_WORKER = 2,
    ASPECT_ZONE = 4,
    ASPECT_ALL = ASPECT_RUN | ASPECT_WORKER | ASPECT_ZONE,
};

struct check {
    struct link *link;
    struct queues queues;
    nanos max_age;       /* NEVER if none was given */
    enum aspect aspects; /* that the present listing looks at */
    bool has_seen_timer;
    bool has_seen_queue; /* a timer that has one, and so can succeed */
    bool has_problem;
};

/* `name` is NULL for a problem of the whole daemon. */
static void report(struct check *check, const char *kind, const char *name, const char *message)
{
    check->has_problem = true;
    if (!check->link->json) {
        say("%s: %s", name ? name : "timerd", message);
        return;
    }
    struct buffer problem = {0};
    put_string(&problem, "problem", kind);
    put_string(&problem, "name", name);
    put_string(&problem, "message", message);
    print_text(text_of(object_text(&problem)));
    buffer_free(&problem);
}

static struct phrase age_of(nanos time)
{
    return format_span(nanos_max(moment_now() - time, 0));
}

static void check_age(struct check *check, const char *name, struct text timer)
{
    const nanos last_ok = field_seconds(timer, "last_ok");
    if (!field_exists(timer, "last_ok"))
        report(check, "too_old", name, "it has never succeeded");
    else if (moment_now() - last_ok > check->max_age)
        report(check, "too_old", name,
               phrase_of("no success in %s: the last was %s ago",
                         format_span_exactly(check->max_age).text, age_of(last_ok).text)
                   .text);
}

static void check_timer(struct text timer, void *context)
{
    struct check *check = context;
    const struct phrase name = field_phrase(timer, "name");
    const struct phrase queue = field_phrase(timer, "queue");
    const int64_t failures = field_integer(timer, "failures");
    check->link->deadline = moment_on(CLOCK_MONOTONIC) + PATIENCE;
    check->has_seen_timer = true;
    check->has_seen_queue = check->has_seen_queue || queue.text[0];
    if (check->aspects & ASPECT_RUN && timer_has_failure(timer))
        report(check, "failed", name.text,
               phrase_of("the last run %s, %s ago%s", describe_last_run(timer).text,
                         age_of(field_seconds(scan_find(timer, "last_run"), "ended")).text,
                         failures > 1 ? phrase_of("; %" PRId64 " failures in a row", failures).text
                                      : "")
                   .text);
    if (check->aspects & ASPECT_WORKER && timer_job_is(timer, "queued") &&
        !timer_is_paused(timer) && !queues_serve(&check->queues, timer))
        report(check, "no_worker", name.text,
               phrase_of("its job has been ready for %s, and there is no %s",
                         age_of(field_seconds(scan_find(timer, "job"), "since")).text,
                         queues_worker_word(queue.text))
                   .text);
    if (check->aspects & ASPECT_ZONE && field_is_true(timer, "zone_missing"))
        report(
            check, "zone_missing", name.text,
            phrase_of("the zone %s is missing, so it runs in UTC", field_phrase(timer, "tz").text)
                .text);
    if (check->max_age != NEVER && queue.text[0])
        check_age(check, name.text, timer);
}

/* `filter` is the JSON value of the param `key`. */
static enum status check_listed(struct check *check, enum aspect aspects, const char *key,
                                struct text filter)
{
    struct buffer params = {0};
    put_json(&params, key, filter);
    put_integer(&params, "limit", LIMIT_PAGE_ITEMS);
    check->aspects = aspects;
    return link_list(check->link, "timer.list", &params, "timers", check_timer, check);
}

/* The daemon's filters keep this cheap among millions of timers that are well. */
static enum status check_suspects(struct check *check)
{
    bool has_unserved = false;
    for (size_t i = 0; i < check->queues.count; i++) {
        const struct queue *queue = &check->queues.items[i];
        has_unserved = has_unserved || (queue->waiting > 0 && queue->workers == 0);
    }
    enum status status = check_listed(check, ASPECT_RUN, "failing", TEXT("true"));
    if (status == STATUS_DONE && has_unserved)
        status = check_listed(check, ASPECT_WORKER, "state", TEXT("\"waiting\""));
    return status == STATUS_DONE ? check_listed(check, ASPECT_ZONE, "clock", TEXT("\"realtime\""))
                                 : status;
}

static enum status check_matching(struct check *check, const char *pattern)
{
    struct buffer filter = {0};
    emit_string(&filter, text_of(pattern));
    const enum status status =
        check_listed(check, ASPECT_ALL, "match", text_of(string_of(&filter)));
    buffer_free(&filter);
    if (status != STATUS_DONE)
        return status;
    if (check->max_age != NEVER && !check->has_seen_queue)
        report(check, "no_timer", pattern,
               check->has_seen_timer ? "no such timer has a command or a queue, so none can succeed"
                                     : "there is no such timer");
    else if (!check->has_seen_timer)
        complain("warning: no timer matches '%s'; with --max-age, that is a problem", pattern);
    return STATUS_DONE;
}

static enum status check_daemon(struct check *check)
{
    struct link *link = check->link;
    struct text result;
    enum status status = link_connect(link);
    if (status != STATUS_DONE)
        return status;
    /* A fleet with no active host refuses every request. */
    link->quiet = true;
    status = info_fetch(link);
    link->quiet = false;
    if (status == STATUS_REFUSED)
        report(check, "unavailable", NULL, timerd_error_message(link->timerd));
    if (status == STATUS_DONE)
        status = link_require(link, "timerctl check");
    if (status == STATUS_DONE)
        status = link_call(check->link, "daemon.stats", NULL, &result);
    if (status == STATUS_DONE && !field_is(result, "store", "ok"))
        report(check, "store", NULL,
               phrase_of("the store is failing: %s", field_phrase(result, "store").text).text);
    return status == STATUS_DONE ? queues_fetch(&check->queues, check->link) : status;
}

static enum status perform_check(const struct invocation *invocation, struct link *link)
{
    const char *pattern = invocation->arguments[0];
    struct check check = {.link = link, .max_age = NEVER};
    if (!flag_duration(invocation, "max-age", &check.max_age))
        return STATUS_USAGE;
    output_without_reader(WITHOUT_READER_GO_ON);
    link->deadline = moment_on(CLOCK_MONOTONIC) + PATIENCE;
    enum status status = check_daemon(&check);
    if (status == STATUS_DONE)
        status = pattern || check.max_age != NEVER ? check_matching(&check, pattern ? pattern : "*")
                                                   : check_suspects(&check);
    if (status == STATUS_TIMED_OUT)
        report(&check, "no_answer", NULL,
               phrase_of("no answer in %s", format_span(PATIENCE).text).text);
    queues_free(&check.queues);
    return check.has_problem ? STATUS_REFUSED : status;
}

const struct command check_command = {
    .name = "check",
    .usage = "[PATTERN] [--max-age DURATION]",
    .summary = "Exit 1, with a line for each problem, if anything is wrong",
    .details = WORDS(
        "A problem is a timer whose last run failed, a ready job with no worker, a missing zone,",
        "a failing store, or a fleet with no active host. If all is well, it prints nothing."),
    .examples = WORDS("timerctl check", "timerctl check backup --max-age 26h"),
    .flags = FLAGS(
        FLAG("max-age", "DURATION", "also fail with no success in this time, or no such timer")),
    .max_arguments = 1,
    .argument_kind = VALUE_TIMER,
    .perform = perform_check,
};
