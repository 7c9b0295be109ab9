#include "client/cli/problems.h"

#include <inttypes.h>

#include "client/cli/info.h"
#include "client/cli/queues.h"
#include "client/cli/schedule/notice.h"
#include "client/common/describe.h"

static void report(struct check *check, const char *kind, const char *name, const char *message)
{
    check->found++;
    check->report(&(struct problem){kind, name, message}, check->context);
}

static struct phrase age_of(nanos time)
{
    return format_span(nanos_max(moment_now() - time, 0));
}

static void report_timer(struct check *check, const char *kind, struct text timer,
                         struct phrase message)
{
    const struct phrase failed = timer_reported_name(timer);
    if (failed.text[0])
        message = phrase_of("%s (this is the alert for %s)", message.text, failed.text);
    report(check, kind, field_phrase(timer, "name").text, message.text);
}

static void report_notice(struct check *check, struct text timer)
{
    const struct text notice = scan_find(timer, "payload");
    struct buffer bare = {0};
    struct text message;
    for (struct scanner messages = items_of(scan_find(notice, "messages"));
         items_next(&messages, &message); bare.length = 0) {
        add_bare(&bare, message);
        report(check, field_phrase(notice, "problem").text, field_phrase(timer, "name").text,
               string_of(&bare));
    }
    buffer_free(&bare);
}

static void report_troubles(struct text timer, void *check)
{
    if (field_is(timer, "queue", NOTICE_QUEUE))
        return;
    const int64_t failures = field_integer(timer, "failures");
    const struct text skip = scan_find(timer, "last_skip");
    if (timer_has_failure(timer))
        report_timer(check, "failed", timer,
                     phrase_of("the last run %s, %s ago%s", describe_last_run(timer).text,
                               age_of(field_seconds(scan_find(timer, "last_run"), "ended")).text,
                               failures > 1
                                   ? phrase_of("; %" PRId64 " failures in a row", failures).text
                                   : ""));
    if (field_is_true(timer, "overdue"))
        report_timer(check, "overdue", timer,
                     phrase_of("overdue: %s", describe_overdue(timer).text));
    if (field_is_true(timer, "not_started"))
        report_timer(check, "not_started", timer,
                     phrase_of("%s skipped, since no %s began the job in time",
                               format_count(field_integer(skip, "count"), "date").text,
                               queues_describe_worker(timer).text));
    if (field_is_true(timer, "head_missing"))
        report_timer(check, "head_missing", timer,
                     phrase_of("there is no timer '%s' for it to follow",
                               field_phrase(timer, "follows").text));
    if (field_is_true(timer, "zone_missing"))
        report_timer(
            check, "zone_missing", timer,
            phrase_of("the zone %s is missing, so it runs in UTC", field_phrase(timer, "tz").text));
}

static void report_if_ready(struct text timer, void *check)
{
    if (field_is(timer, "queue", NOTICE_QUEUE))
        report_notice(check, timer);
    else if (timer_job_is(timer, "queued") && !timer_is_paused(timer) &&
             !field_is(scan_find(timer, "job"), "held_by", "paused"))
        report_timer(check, "no_worker", timer,
                     phrase_of("its job has been ready for %s, and there is no %s",
                               age_of(field_seconds(scan_find(timer, "job"), "since")).text,
                               queues_describe_worker(timer).text));
}

static void report_if_too_old(struct text timer, void *context)
{
    struct check *check = context;
    const nanos last_ok = field_seconds(timer, "last_ok");
    check->has_seen_timer = true;
    if (!field_exists(timer, "queue"))
        return;
    check->has_seen_queue = true;
    if (!field_exists(timer, "last_ok"))
        report_timer(check, "too_old", timer, phrase_of("it has never succeeded"));
    else if (moment_now() - last_ok > check->max_age)
        report_timer(check, "too_old", timer,
                     phrase_of("no success in %s: the last was %s ago",
                               format_span_exactly(check->max_age).text, age_of(last_ok).text));
}

/* The daemon's filters keep this cheap among millions of timers that are well. Frees `filters`. */
static enum status visit_timers(struct check *check, struct buffer *filters,
                                void (*visit)(struct text timer, void *check))
{
    put_string(filters, "match", check->pattern);
    put_integer(filters, "limit", check->most ? check->most : LIMIT_PAGE_ITEMS);
    const size_t length = filters->length;
    enum status status = STATUS_DONE;
    for (struct text page, timer; !check->most || check->found < check->most;) {
        status = link_call(check->link, "timer.list", object_text(filters), &page);
        for (struct scanner items = items_of(scan_find(page, "timers"));
             items_next(&items, &timer);)
            visit(timer, check);
        if (status != STATUS_DONE || !field_exists(page, "cursor"))
            break;
        filters->length = length;
        put_json(filters, "cursor", scan_find(page, "cursor"));
    }
    buffer_free(filters);
    return status;
}

static enum status check_marked(struct check *check, const char *mark,
                                void (*visit)(struct text timer, void *check))
{
    struct buffer filters = {0};
    put_json(&filters, mark, TEXT("true"));
    return visit_timers(check, &filters, visit);
}

/* The queues' counts can spare a pass through every timer. */
static enum status check_waiting(struct check *check)
{
    struct listing queues = {0};
    const enum status status = queues_fetch(&queues, check->link);
    const bool any_waits = queues_total(&queues, "waiting") > 0;
    listing_free(&queues);
    return status == STATUS_DONE && any_waits ? check_marked(check, "unserved", report_if_ready)
                                              : status;
}

static enum status check_ages(struct check *check)
{
    const enum status status = visit_timers(check, &(struct buffer){0}, report_if_too_old);
    if (status == STATUS_DONE && !check->has_seen_queue && !check->link->label.text[0])
        report(check, "no_timer", check->pattern ? check->pattern : "*",
               check->has_seen_timer ? "no such timer has a command or a queue, so none can succeed"
                                     : "there is no such timer");
    return status;
}

static void check_members(struct check *check, struct text fleet)
{
    struct text member;
    for (struct scanner members = items_of(scan_find(fleet, "members"));
         items_next(&members, &member);) {
        if (field_is_true(member, "ready"))
            continue;
        struct buffer message = {0};
        buffer_printf(&message,
                      "host %s (pid %" PRId64 ") is not ready: ", field_phrase(member, "host").text,
                      field_integer(member, "pid"));
        add_bare(&message, scan_find(member, "problem"));
        report(check, "not_ready", NULL, string_of(&message));
        buffer_free(&message);
    }
}

static void check_requests(struct check *check, struct text fleet)
{
    if (field_integer(fleet, "refused") > 0)
        report(check, "refused", NULL,
               "requests made in SQL were refused; read the view 'refused' in the fleet's schema, "
               "and then delete them from it");
}

static enum status check_daemon(struct check *check)
{
    struct link *link = check->link;
    struct text result;
    enum status status = link_connect(link);
    if (status != STATUS_DONE)
        return status;
    /* A fleet with no active host refuses every request. */
    const bool was_quiet = link->quiet;
    link->quiet = true;
    const nanos asked_at = moment_on(CLOCK_REALTIME);
    status = link_call(link, "daemon.info", NULL, &result);
    link->quiet = was_quiet;
    if (status == STATUS_DONE) {
        info_adopt(result, asked_at);
        check_members(check, scan_find(result, "fleet"));
        check_requests(check, scan_find(result, "fleet"));
        if (field_is_true(result, "held")) {
            report(check, "held", NULL,
                   "its timers are held, since their uid now has another name; see 'timerctl "
                   "release --help'");
            return STATUS_REFUSED;
        }
    }
    if (status == STATUS_REFUSED)
        report(check, "unavailable", NULL, timerd_error_message(link->timerd));
    if (status == STATUS_DONE)
        status = link_call(check->link, "daemon.stats", NULL, &result);
    if (status == STATUS_DONE && !field_is(result, "store", "ok"))
        report(check, "store", NULL,
               phrase_of("the store is failing: %s", field_phrase(result, "store").text).text);
    return status;
}

enum status problems_find(struct check *check)
{
    enum status status = check_daemon(check);
    if (status == STATUS_DONE)
        status = check_marked(check, "troubled", report_troubles);
    if (status == STATUS_DONE)
        status = check_waiting(check);
    return status == STATUS_DONE && check->max_age != NEVER ? check_ages(check) : status;
}

void problem_add_json(struct buffer *out, const struct problem *problem)
{
    struct buffer object = {0};
    put_string(&object, "problem", problem->kind);
    put_string(&object, "name", problem->name);
    put_string(&object, "message", problem->message);
    buffer_add(out, text_of(object_text(&object)));
    buffer_free(&object);
}
