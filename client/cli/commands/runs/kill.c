/* timerctl kill */
#include "client/cli/commands/runs/kill.h"

#include "client/cli/command.h"
#include "client/cli/commands/runs/live.h"
#include "client/common/describe.h"
#include "proto/name.h"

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

enum status kill_aim(struct kill *kill)
{
    const enum status status = live_subscribe(kill->link, kill->target);
    if (status != STATUS_DONE)
        return status;
    if (!strchr(kill->target, '*')) {
        struct buffer timer = link_target(kill->target, kill->id);
        add_victim(kill, text_of(object_text(&timer)));
        buffer_free(&timer);
        return STATUS_DONE;
    }
    struct buffer params = {0};
    put_string(&params, "match", kill->target);
    put_string(&params, "state", "waiting");
    return link_list(kill->link, "timer.list", &params, "timers", add_if_executing, kill);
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

/* STATUS_NO_TIMER comes with no complaint. */
static enum status abort_job(struct link *link, struct listing_item *victim)
{
    struct buffer params = link_target(victim->name, victim->id);
    struct text result;
    link->quiet = true;
    const enum status status = link_call(link, "timer.abort", object_text(&params), &result);
    link->quiet = false;
    buffer_free(&params);
    if (status == STATUS_REFUSED || status == STATUS_NOT_SAVED)
        complain("%s", timerd_error_message(link->timerd));
    /* Such a reply has no count, so nobody can tell whether an answer will come. */
    if (status == STATUS_NOT_SAVED)
        hint("Any run of %s is told to end; 'timerctl ps' shows whether it has.", victim->name);
    victim->rank = field_integer(result, "count") > 0;
    return status;
}

static enum status report_end(const struct link *link, const char *name, struct text run)
{
    const struct phrase how = describe_exit(scan_find(run, "result"));
    if (link->json)
        print_text(run);
    if (field_is_true(run, "unanswered"))
        return FAIL(STATUS_REFUSED,
                    "%s is given up, but its worker did not answer, so it may still be running",
                    name);
    if (!link->json && how.text[0])
        say("Ended the run of %s: %s", name, how.text);
    else if (!link->json)
        say("Gave up the job of %s", name);
    return STATUS_DONE;
}

/* The first that is awaited and has this name, or any name if that is NULL. */
static struct listing_item *find_awaited(const struct kill *kill, const char *name)
{
    for (struct listing_item *item = kill->victims.items;
         item < kill->victims.items + kill->victims.count; item++)
        if (item->rank && (!name || strcmp(item->name, name) == 0))
            return item;
    return NULL;
}

/* However an aborted attempt ends, the daemon announces it as aborted. */
static enum status await_workers(struct kill *kill)
{
    enum status worst = STATUS_DONE;
    nanos remark_at = moment_on(CLOCK_MONOTONIC) + 2 * SECOND;
    while (find_awaited(kill, NULL)) {
        const struct timerd_event *event;
        const enum status status = link_next(kill->link, remark_at, &event);
        if (status != STATUS_DONE)
            return status;
        if (moment_on(CLOCK_MONOTONIC) >= remark_at) {
            complain("waiting for the worker to end %s", find_awaited(kill, NULL)->name);
            remark_at = NEVER;
        }
        if (event && event->type == TIMERD_EVENT_DROPPED)
            return FAIL(STATUS_REFUSED,
                        "the worker's answer may have been dropped, so the run of "
                        "%s may still be going on",
                        find_awaited(kill, NULL)->name);
        const struct text run = text_of(event ? event->json : NULL);
        struct listing_item *victim = find_awaited(kill, field_phrase(run, "name").text);
        if (victim && live_news_of(event) == LIVE_ENDED && field_is(run, "failure", "aborted")) {
            victim->rank = false;
            if (report_end(kill->link, victim->name, run) != STATUS_DONE)
                worst = STATUS_REFUSED;
        }
    }
    return worst;
}

enum status kill_finish(struct kill *kill)
{
    enum status first = add_latecomers(kill);
    for (size_t i = 0; first != STATUS_NO_DAEMON && i < kill->victims.count; i++) {
        const enum status status = abort_job(kill->link, &kill->victims.items[i]);
        if (first == STATUS_DONE && status != STATUS_NO_TIMER)
            first = status;
    }
    const enum status awaited = await_workers(kill);
    return first == STATUS_DONE ? awaited : first;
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
        status = abort_job(link, kill.victims.items);
    if (status == STATUS_NO_TIMER) {
        complain_of_no_timer(name, kill.id);
    } else if (status == STATUS_DONE && !find_awaited(&kill, NULL)) {
        status = FAIL(STATUS_REFUSED, "%s is not running, so there is nothing to kill", name);
        hint("'timerctl pause' holds its schedule, and 'timerctl cancel' removes it.");
    } else if (status == STATUS_DONE) {
        status = await_workers(&kill);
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
