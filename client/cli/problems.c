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
    FOR_EACH_ITEM (message, scan_find(notice, "messages")) {
        AUTO(buffer) bare = bare_of(message);
        report(check, field_phrase(notice, "problem").text, field_phrase(timer, "name").text,
               string_of(&bare));
    }
}

static void report_troubles(struct check *check, struct text timer)
{
    if (field_is(timer, "queue", NOTICE_QUEUE))
        return;
    const int64_t failures = field_integer(timer, "failures");
    const struct text skip = scan_find(timer, "last_skip");
    if (timer_has_failure(timer))
        report_timer(
            check, "failed", timer,
            phrase_of("the last run %s, %s ago%s", describe_last_run(timer).text,
                      format_age(field_seconds(scan_find(timer, "last_run"), "ended")).text,
                      failures > 1 ? phrase_of("; %" PRId64 " failures in a row", failures).text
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

static void report_if_ready(struct check *check, struct text timer)
{
    if (field_is(timer, "queue", NOTICE_QUEUE))
        report_notice(check, timer);
    else if (timer_job_is(timer, "queued") && !timer_is_paused(timer) &&
             !field_is(scan_find(timer, "job"), "held_by", "paused"))
        report_timer(check, "no_worker", timer,
                     phrase_of("its job has been ready for %s, and there is no %s",
                               format_age(field_seconds(scan_find(timer, "job"), "since")).text,
                               queues_describe_worker(timer).text));
}

static void report_if_too_old(struct check *check, struct text timer)
{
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
                               format_span_exactly(check->max_age).text, format_age(last_ok).text));
}

/* The daemon's filter `mark`, if not NULL, keeps this cheap among millions of timers that are well.
 */
static enum status visit_timers(struct check *check, const char *mark,
                                void (*visit)(struct check *check, struct text timer))
{
    FOR_EACH_TIMER (timer, check->link, STRING("match", check->pattern), BOOLEAN(mark, true),
                    INTEGER(check->most ? "limit" : NULL, check->most)) {
        if (check->most && check->found >= check->most)
            break;
        visit(check, timer);
    }
    return check->link->listed;
}

static enum status check_ages(struct check *check)
{
    TRY(visit_timers(check, NULL, report_if_too_old));
    if (!check->has_seen_queue && !check->link->label.text[0])
        report(check, "no_timer", check->pattern ? check->pattern : "*",
               check->has_seen_timer ? "no such timer has a command or a queue, so none can succeed"
                                     : "there is no such timer");
    return STATUS_DONE;
}

static void check_fleet(struct check *check, struct text fleet)
{
    FOR_EACH_ITEM (member, scan_find(fleet, "members")) {
        AUTO(buffer) problem = bare_of(scan_find(member, "problem"));
        AUTO_STRING *message = string_printf("host %s (pid %" PRId64 ") is not ready: %s",
                                             field_phrase(member, "host").text,
                                             field_integer(member, "pid"), string_of(&problem));
        if (!field_is_true(member, "ready"))
            report(check, "not_ready", NULL, message);
    }
    if (field_integer(fleet, "refused") > 0)
        report(check, "refused", NULL,
               "requests made in SQL were refused; read the view 'refused' in the fleet's schema, "
               "and then delete them from it");
}

static enum status check_daemon(struct check *check)
{
    struct link *link = check->link;
    struct text result;
    TRY(link_connect(link));
    const nanos asked_at = moment_on(CLOCK_REALTIME);
    const enum status status = link_try(link, "daemon.info", NULL, &result);
    /* A fleet with no active host refuses every request. */
    if (status == STATUS_REFUSED)
        report(check, "unavailable", NULL, timerd_error_message(link->timerd));
    TRY(status);
    info_adopt(result, asked_at);
    check_fleet(check, scan_find(result, "fleet"));
    if (field_is_true(result, "held")) {
        report(check, "held", NULL,
               "its timers are held, since their uid now has another name; see 'timerctl "
               "release --help'");
        return STATUS_REFUSED;
    }
    TRY(link_call(link, "daemon.stats", NULL, &result));
    if (!field_is(result, "store", "ok"))
        report(check, "store", NULL,
               phrase_of("the store is failing: %s", field_phrase(result, "store").text).text);
    return STATUS_DONE;
}

enum status problems_find(struct check *check)
{
    AUTO(listing) queues = {0};
    TRY(check_daemon(check));
    TRY(visit_timers(check, "troubled", report_troubles));
    /* The queues' counts can spare a pass through every timer. */
    TRY(queues_fetch(&queues, check->link));
    if (queues_total(&queues, "waiting") > 0)
        TRY(visit_timers(check, "unserved", report_if_ready));
    return check->max_age != NEVER ? check_ages(check) : STATUS_DONE;
}

const char *problem_json(const struct problem *problem)
{
    return OBJECT(STRING("problem", problem->kind), STRING("name", problem->name),
                  STRING("message", problem->message));
}
