/* timerctl kill. A run is aborted, and its end is then awaited. A daemon that restarts meanwhile
 * may have lost the abort, or have ended the run unheard, so the timer is looked at again. */
#include "client/cli/commands/runs/kill.h"

#include "client/cli/command.h"
#include "client/cli/commands/runs/live.h"
#include "proto/name.h"

/* For a daemon that is not there at first, which may be restarting or may never come. */
#define PATIENCE (10 * SECOND)

enum stage {
    TO_ABORT,
    AWAITED,
    VANISHED, /* since a restart; only a notification that has already come can tell of it */
    IN_DOUBT, /* the daemon has been away since the abort was sent */
    NOT_RUNNING,
    ABSENT,
    OVER,
};

/* `timer` has its name, and its id unless any run of that name is meant. */
static void add_victim(struct kill *kill, struct text timer)
{
    for (size_t i = 0; i < kill->victims.count; i++)
        if (kill->victims.items[i].id == field_integer(timer, "id"))
            return;
    listing_keep(&kill->victims, timer)->id = field_integer(timer, "id");
}

void kill_free(struct kill *kill)
{
    listing_free(&kill->victims);
}

static enum status find_victims(struct kill *kill)
{
    TRY(live_subscribe(kill->link, kill->target));
    if (!strchr(kill->target, '*')) {
        struct text known;
        TRY(link_get(kill->link, kill->target, kill->id, &known));
        add_victim(kill, text_of(OBJECT(TARGET(kill->target, kill->id),
                                        JSON("last_run", scan_find(known, "last_run")),
                                        JSON("jobs", scan_find(known, "jobs")))));
        return STATUS_DONE;
    }
    AUTO(listing) timers = {0};
    TRY(live_find_jobs(&timers, kill->link, kill->target));
    for (size_t i = 0; i < timers.count; i++)
        if (timer_job_is(timers.items[i].json, "assigned"))
            add_victim(kill, timers.items[i].json);
    return STATUS_DONE;
}

enum status kill_aim(struct kill *kill)
{
    kill->link->reconnects = true;
    kill->link->awaited_until = moment_on(CLOCK_MONOTONIC) + PATIENCE;
    enum status status;
    do {
        listing_free(&kill->victims);
        status = find_victims(kill);
    } while (status == STATUS_NO_DAEMON && link_await_return(kill->link));
    return status;
}

static enum status add_latecomers(struct kill *kill)
{
    const struct timerd_event *event;
    enum status status;
    while ((status = link_take(kill->link, &event)) == STATUS_DONE && event) {
        const struct phrase name = field_phrase(text_of(event->json), "name");
        if (live_news_of(event) == LIVE_STARTED && strchr(kill->target, '*') &&
            pattern_match(text_of(kill->target), text_of(name.text)))
            add_victim(kill, text_of(event->json));
    }
    return status;
}

static bool has_job(struct text timer, int64_t seq)
{
    FOR_EACH_ITEM (job, scan_find(timer, "jobs"))
        if (field_integer(job, "seq") == seq)
            return true;
    return field_integer(scan_find(timer, "job"), "seq") == seq;
}

/* Whether another of the jobs that overlapped is still open, in the timer or since its cancel. */
static bool has_more_open(struct link *link, const struct listing_item *victim)
{
    AUTO(listing) timers = {0};
    struct text timer;
    if (!field_exists(victim->json, "jobs"))
        return false;
    listing_fetch(&timers, link, "timer.list",
                  OBJECT(STRING("match", victim->name), BOOLEAN("withdrawn", true)));
    if (link_get(link, victim->name, victim->id, &timer) == STATUS_DONE && timer.bytes)
        listing_keep(&timers, timer);
    FOR_EACH_ITEM (job, scan_find(victim->json, "jobs"))
        for (size_t i = 0; i < timers.count; i++)
            if (has_job(timers.items[i].json, field_integer(job, "seq")))
                return true;
    return false;
}

static enum status report_end(struct link *link, struct listing_item *victim, struct text run)
{
    const struct phrase how = describe_exit(scan_find(run, "result"));
    if (victim->rank != OVER && !has_more_open(link, victim))
        victim->rank = OVER;
    if (link->json)
        print_text(run);
    if (field_is_true(run, "unanswered"))
        return FAIL(STATUS_REFUSED,
                    "%s is given up, but its worker did not answer, so it may still be running",
                    victim->name);
    if (how.text[0])
        link_say(link, "Ended the run of %s: %s", victim->name, how.text);
    else
        link_say(link, "Gave up the job of %s", victim->name);
    struct text timer;
    if (victim->rank == OVER && link_get(link, victim->name, 0, &timer) == STATUS_DONE &&
        field_exists(timer, "job")) {
        complain("%s came due again meanwhile, so another run %s", victim->name,
                 timer_job_is(timer, "assigned") ? "has started" : "is about to start");
        hint("To stop that too, use 'timerctl pause', and then 'timerctl kill' again.");
    }
    return STATUS_DONE;
}

static enum status abort_job(struct link *link, struct listing_item *victim)
{
    const bool was_in_doubt = victim->rank == IN_DOUBT;
    struct text result;
    if (was_in_doubt)
        TRY(link_get(link, victim->name, victim->id, &result));
    /* If the run is over, any job that the timer has now is a later one. */
    if (was_in_doubt && field_exists(result, "last_run") &&
        !text_equal(scan_find(result, "last_run"), scan_find(victim->json, "last_run"))) {
        const struct text run = scan_find(result, "last_run");
        victim->rank = OVER;
        if (!field_exists(run, "result") && !field_is_true(run, "ok"))
            return FAIL(STATUS_REFUSED,
                        "%s is given up, but no worker has said that it has ended, so it may still "
                        "be running",
                        victim->name);
        return report_end(link, victim, run);
    }
    const enum status status =
        link_find(link, "timer.abort", OBJECT(TARGET(victim->name, victim->id)), &result);
    /* Such a reply has no count, so nobody can tell whether an answer will come. */
    if (status == STATUS_NOT_SAVED)
        hint("Any run of %s is told to end; 'timerctl ps' shows whether it has.", victim->name);
    victim->rank = status == STATUS_NO_DAEMON           ? IN_DOUBT
                   : field_integer(result, "count") > 0 ? AWAITED
                   : status != STATUS_DONE              ? OVER
                   : result.bytes                       ? NOT_RUNNING
                                                        : ABSENT;
    if (was_in_doubt && (victim->rank == ABSENT || victim->rank == NOT_RUNNING))
        victim->rank = VANISHED;
    return status;
}

static struct listing_item *find_vanished(const struct kill *kill)
{
    for (size_t i = 0; i < kill->victims.count; i++)
        if (kill->victims.items[i].rank == VANISHED)
            return &kill->victims.items[i];
    return NULL;
}

static enum status report_vanished(struct listing_item *victim)
{
    victim->rank = OVER;
    return FAIL(STATUS_REFUSED,
                "the daemon has restarted, and no longer knows of the run of %s, which may still "
                "be going on",
                victim->name);
}

/* The first whose end is still to come, and that has this name, or any name if that is NULL. */
static struct listing_item *find_open(const struct kill *kill, const char *name)
{
    for (size_t i = 0; i < kill->victims.count; i++) {
        struct listing_item *victim = &kill->victims.items[i];
        if (victim->rank <= IN_DOUBT && (!name || strcmp(victim->name, name) == 0))
            return victim;
    }
    return NULL;
}

/* However an aborted attempt ends, the daemon announces it as aborted. */
static enum status take_event(struct kill *kill, const struct timerd_event *event)
{
    /* Either of these may stand for the news that is awaited. */
    const bool is_gap =
        event->type == TIMERD_EVENT_RECONNECTED || event->type == TIMERD_EVENT_DROPPED;
    for (size_t i = 0; is_gap && i < kill->victims.count; i++)
        if (kill->victims.items[i].rank == AWAITED)
            kill->victims.items[i].rank = IN_DOUBT;
    const struct text run = text_of(event->json);
    struct listing_item *victim = find_open(kill, field_phrase(run, "name").text);
    return victim && live_news_of(event) == LIVE_ENDED && field_is(run, "failure", "aborted")
               ? report_end(kill->link, victim, run)
               : STATUS_DONE;
}

static void keep_first(enum status *first, enum status status)
{
    if (*first == STATUS_DONE && status != STATUS_NO_DAEMON)
        *first = status;
}

enum status kill_finish(struct kill *kill)
{
    struct link *link = kill->link;
    enum status first = STATUS_DONE;
    keep_first(&first, add_latecomers(kill));
    for (nanos remark_at = moment_on(CLOCK_MONOTONIC) + 2 * SECOND; link->connection;) {
        for (size_t i = 0; link->timerd && i < kill->victims.count; i++)
            if (kill->victims.items[i].rank == TO_ABORT || kill->victims.items[i].rank == IN_DOUBT)
                keep_first(&first, abort_job(link, &kill->victims.items[i]));
        if (!find_open(kill, NULL))
            return first;
        struct listing_item *vanished = find_vanished(kill);
        if (!vanished && moment_on(CLOCK_MONOTONIC) >= remark_at) {
            complain("waiting for the worker to end %s", find_open(kill, NULL)->name);
            remark_at = NEVER;
        }
        const struct timerd_event *event;
        const enum status status = link_next(link, vanished ? 0 : remark_at, &event);
        if (status != STATUS_DONE && status != STATUS_NO_DAEMON)
            return status;
        if (event)
            keep_first(&first, take_event(kill, event));
        else if (vanished)
            keep_first(&first, report_vanished(vanished));
    }
    return STATUS_REFUSED;
}

static enum status perform_kill(const struct invocation *invocation, struct link *link)
{
    const char *name = invocation->arguments[0];
    AUTO(kill) kill = {.link = link, .target = name, .id = invocation->id};
    if (strchr(name, '*'))
        return MISUSED(invocation, "kill takes one name; 'timerctl ps' lists what is running");
    output_without_reader(WITHOUT_READER_GO_ON);
    TRY(kill_aim(&kill));
    TRY(kill_finish(&kill));
    if (kill.victims.items->rank == ABSENT)
        return complain_of_no_timer(name, kill.id);
    if (kill.victims.items->rank != NOT_RUNNING)
        return STATUS_DONE;
    complain("%s is not running, so there is nothing to kill", name);
    hint("'timerctl pause' holds its schedule, and 'timerctl cancel' removes it.");
    return STATUS_REFUSED;
}

const struct command kill_command = {
    .name = "kill",
    .usage = "NAME",
    .summary = "End the run in progress, and all that it started",
    .details = WORDS(
        "It succeeds once the worker says that the run has ended. A job that is queued or retrying",
        "is given up. The schedule goes on; 'cancel --kill' ends that too."),
    .examples = WORDS("timerctl kill backup"),
    .flags = FLAGS(FLAG_ID),
    ARGUMENTS(1, 1, VALUE_TIMER),
    .perform = perform_kill,
};
