/* timerctl kill. A run is aborted, and its end is then awaited. A daemon that restarts meanwhile
 * may have lost the abort, or have ended the run unheard, so the timer is looked at again. */
#include "client/cli/commands/runs/kill.h"

#include "client/cli/command.h"
#include "client/cli/commands/runs/live.h"
#include "client/common/describe.h"
#include "proto/name.h"

/* For a daemon that is not there at first, which may be restarting or may never come. */
#define PATIENCE (10 * SECOND)

enum stage {
    TO_ABORT,
    AWAITED,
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
    listing_add(timer, &kill->victims);
    kill->victims.items[kill->victims.count - 1].id = field_integer(timer, "id");
}

static void add_if_executing(struct text timer, void *kill)
{
    if (timer_job_is(timer, "assigned"))
        add_victim(kill, timer);
}

static enum status find_victims(struct kill *kill)
{
    const enum status status = live_subscribe(kill->link, kill->target);
    if (status != STATUS_DONE)
        return status;
    if (!strchr(kill->target, '*')) {
        struct text known;
        const enum status found = link_get(kill->link, kill->target, kill->id, &known);
        struct buffer timer = link_target(kill->target, kill->id);
        put_json(&timer, "last_run", scan_find(known, "last_run"));
        put_json(&timer, "jobs", scan_find(known, "jobs"));
        add_victim(kill, text_of(object_text(&timer)));
        buffer_free(&timer);
        return found;
    }
    struct buffer params = {0};
    put_string(&params, "match", kill->target);
    put_string(&params, "state", "waiting");
    const enum status listed =
        link_list(kill->link, "timer.list", &params, "timers", add_if_executing, kill);
    if (listed != STATUS_DONE)
        return listed;
    put_string(&params, "match", kill->target);
    put_flag(&params, "withdrawn", true);
    return link_list(kill->link, "timer.list", &params, "timers", add_if_executing, kill);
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
    struct text job;
    for (struct scanner jobs = items_of(scan_find(timer, "jobs")); items_next(&jobs, &job);)
        if (field_integer(job, "seq") == seq)
            return true;
    return field_integer(scan_find(timer, "job"), "seq") == seq;
}

/* Whether another of the jobs that overlapped is still open, in the timer or since its cancel. */
static bool has_more_open(struct link *link, const struct listing_item *victim)
{
    struct listing timers = {0};
    struct text item;
    if (!field_exists(victim->json, "jobs"))
        return false;
    struct buffer params = {0};
    put_string(&params, "match", victim->name);
    put_flag(&params, "withdrawn", true);
    link_list(link, "timer.list", &params, "timers", listing_add, &timers);
    if (link_get(link, victim->name, victim->id, &item) == STATUS_DONE && item.bytes)
        listing_add(item, &timers);
    bool is_open = false;
    for (struct scanner jobs = items_of(scan_find(victim->json, "jobs")); items_next(&jobs, &item);)
        for (size_t i = 0; i < timers.count; i++)
            is_open |= has_job(timers.items[i].json, field_integer(item, "seq"));
    listing_free(&timers);
    return is_open;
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
    if (!link->json && how.text[0])
        say("Ended the run of %s: %s", victim->name, how.text);
    else if (!link->json)
        say("Gave up the job of %s", victim->name);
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
    enum status status =
        was_in_doubt ? link_get(link, victim->name, victim->id, &result) : STATUS_DONE;
    if (status != STATUS_DONE)
        return status;
    /* If the run is over, any job that the timer has now is a later one. */
    if (was_in_doubt && field_exists(result, "last_run") &&
        !text_equal(scan_find(result, "last_run"), scan_find(victim->json, "last_run"))) {
        const struct text run = scan_find(result, "last_run");
        victim->rank = OVER;
        if (!field_exists(run, "result") && field_exists(run, "started") &&
            !field_is_true(run, "ok"))
            return FAIL(STATUS_REFUSED,
                        "%s is given up, but no worker has said that it has ended, so it may still "
                        "be running",
                        victim->name);
        return report_end(link, victim, run);
    }
    struct buffer params = link_target(victim->name, victim->id);
    link->quiet = true;
    status = link_ask(link, "timer.abort", &params, &result);
    link->quiet = false;
    if (status == STATUS_REFUSED || status == STATUS_NOT_SAVED)
        complain("%s", timerd_error_message(link->connection));
    /* Such a reply has no count, so nobody can tell whether an answer will come. */
    if (status == STATUS_NOT_SAVED)
        hint("Any run of %s is told to end; 'timerctl ps' shows whether it has.", victim->name);
    victim->rank = status == STATUS_NO_DAEMON           ? IN_DOUBT
                   : field_integer(result, "count") > 0 ? AWAITED
                   : status == STATUS_NO_TIMER          ? ABSENT
                   : status == STATUS_DONE              ? NOT_RUNNING
                                                        : OVER;
    if (was_in_doubt && (victim->rank == ABSENT || victim->rank == NOT_RUNNING)) {
        victim->rank = OVER;
        return FAIL(STATUS_REFUSED,
                    "the daemon has restarted, and no longer knows of the run of %s, which may "
                    "still be going on",
                    victim->name);
    }
    return status == STATUS_NO_TIMER ? STATUS_DONE : status;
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
        if (moment_on(CLOCK_MONOTONIC) >= remark_at) {
            complain("waiting for the worker to end %s", find_open(kill, NULL)->name);
            remark_at = NEVER;
        }
        const struct timerd_event *event;
        const enum status status = link_next(link, remark_at, &event);
        if (status != STATUS_DONE && status != STATUS_NO_DAEMON)
            return status;
        if (event)
            keep_first(&first, take_event(kill, event));
    }
    return STATUS_REFUSED;
}

static enum status perform_kill(const struct invocation *invocation, struct link *link)
{
    const char *name = invocation->arguments[0];
    struct kill kill = {.link = link, .target = name, .id = invocation->id};
    if (strchr(name, '*'))
        return MISUSED(invocation, "kill takes one name; 'timerctl ps' lists what is running");
    output_without_reader(WITHOUT_READER_GO_ON);
    enum status status = kill_aim(&kill);
    if (status == STATUS_DONE)
        status = kill_finish(&kill);
    if (status == STATUS_DONE && kill.victims.items->rank == ABSENT) {
        status = complain_of_no_timer(name, kill.id);
    } else if (status == STATUS_DONE && kill.victims.items->rank == NOT_RUNNING) {
        status = FAIL(STATUS_REFUSED, "%s is not running, so there is nothing to kill", name);
        hint("'timerctl pause' holds its schedule, and 'timerctl cancel' removes it.");
    }
    listing_free(&kill.victims);
    return status;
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
