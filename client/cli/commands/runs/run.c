/* timerctl run */
#include <unistd.h>

#include "client/cli/command.h"
#include "client/cli/commands/runs/live.h"
#include "client/cli/queues.h"

/* Notifications can be lost, so the timer is looked at as well. */
#define LOOK_INTERVAL SECOND

struct run {
    struct link *link;
    const char *name;
    int64_t id;
    int64_t least_seq;
    struct buffer earlier_run; /* its last_run from before */
    struct text timer;         /* as of the latest look; absent if it is gone */
    struct listing queues;
    struct live_output output;
    struct phrase hindrance; /* the latest that was told */
};

/* Fetches the timer, and the queues if it has one. */
static enum status look(struct run *run)
{
    TRY(link_get(run->link, run->name, run->id, &run->timer));
    const bool may_wait =
        field_exists(run->timer, "queue") && !timer_job_is(run->timer, "assigned");
    return may_wait ? queues_fetch(&run->queues, run->link) : STATUS_DONE;
}

static enum status refuse_busy(const char *name, struct text timer)
{
    if (timer_job_is(timer, "backoff")) {
        complain("%s is already waiting to be retried", name);
        hint("'timerctl retry' starts that attempt now.");
    } else if (timer_job_is(timer, "queued")) {
        complain("%s already has a job that waits for its turn", name);
    } else {
        complain("%s is already running, since %s", name,
                 format_moment(field_seconds(scan_find(timer, "job"), "since")).text);
        hint("'timerctl runs --follow' shows its output, and 'timerctl kill' ends it.");
    }
    return STATUS_REFUSED;
}

/* A job that could not start now would start by surprise later, so none is made. */
static enum status check_can_start(const struct run *run)
{
    const struct text timer = run->timer;
    const struct phrase queue = field_phrase(timer, "queue");
    if (timer.length == 0)
        return complain_of_no_timer(run->name, run->id);
    if (!queue.text[0])
        return FAIL(STATUS_REFUSED, "%s has no command and no queue; 'timerctl trigger' fires it",
                    run->name);
    if (timer_job_is(timer, "assigned"))
        return refuse_busy(run->name, timer);
    if (timer_is_paused(timer))
        return FAIL(STATUS_REFUSED,
                    "%s is paused, so it cannot start; first use 'timerctl %sresume'", run->name,
                    field_is_true(timer, "paused") ? "" : "group ");
    if (field_is_true(listing_find(&run->queues, queue.text), "paused"))
        return FAIL(STATUS_REFUSED,
                    "%s cannot start: its queue is paused; first use 'timerctl queue resume %s'",
                    run->name, queue.text);
    if (!queues_serve(&run->queues, timer)) {
        complain("%s cannot start: no %s is attached", run->name, queues_worker_word(queue.text));
        hint("'timerctl %s' starts one in a terminal.",
             field_is(timer, "queue", RUN_QUEUE_NAME) ? "runner" : "work");
        return STATUS_REFUSED;
    }
    return field_exists(timer, "job") ? refuse_busy(run->name, timer) : STATUS_DONE;
}

static enum status trigger(struct run *run)
{
    const struct text timer = run->timer;
    run->id = field_integer(timer, "id");
    run->least_seq = field_integer(timer, "seq") + !field_is(timer, "state", "failed");
    buffer_add(&run->earlier_run, scan_find(timer, "last_run"));
    const enum status status =
        link_call(run->link, "timer.trigger", OBJECT(TARGET(run->name, run->id)), NULL);
    return status == STATUS_NOT_SAVED ? STATUS_DONE : status;
}

static enum status conclude(struct run *run, struct text ended, bool is_final)
{
    if (run->link->json)
        print_text(ended);
    else
        live_print_end(&run->output, ended);
    if (field_is_true(ended, "ok"))
        return STATUS_DONE;
    complain("%s %s%s", run->name, describe_run(ended).text,
             is_final ? "" : ", and will be retried");
    const int64_t exit = field_integer(scan_find(ended, "result"), "exit");
    return exit > 0 && exit <= UINT8_MAX ? (enum status)exit : STATUS_REFUSED;
}

/* A command that declines has done as it was told. */
static enum status conclude_skipped(struct run *run, struct text skip)
{
    if (run->link->json)
        print_text(skip);
    complain("%s was %s", run->name, describe_skip(skip).text);
    return field_is(skip, "reason", "declined") ? STATUS_DONE : STATUS_REFUSED;
}

/* For when the job is over, and no notification has told how. */
static enum status conclude_unheard(struct run *run)
{
    const struct text timer = run->timer;
    const struct text last = scan_find(timer, "last_run");
    if (timer.length == 0)
        return FAIL(STATUS_CANCELLED, "%s was cancelled or replaced, so its outcome is unknown",
                    run->name);
    if (field_integer(scan_find(timer, "last_skip"), "seq") == run->least_seq)
        return conclude_skipped(run, scan_find(timer, "last_skip"));
    if (text_equal(last, buffer_text(&run->earlier_run)))
        return FAIL(STATUS_REFUSED, "the daemon no longer knows of this run of %s", run->name);
    return conclude(run, last, !field_exists(timer, "job"));
}

static void tell_hindrance(struct run *run)
{
    const struct text timer = run->timer;
    const struct phrase worker = queues_describe_worker(timer);
    const struct phrase hold = queues_describe_hold(&run->queues, timer, scan_find(timer, "job"));
    const struct phrase hindrance =
        timer_is_paused(timer) ? phrase_of("a resume")
        : hold.text[0]         ? phrase_of("its turn (%s)", hold.text)
        : queues_serve(&run->queues, timer)
            ? phrase_of("a free %s, or the end of an earlier run", worker.text)
            : phrase_of("a %s to attach", worker.text);
    if (strcmp(hindrance.text, run->hindrance.text) != 0)
        complain("%s is queued, and waits for %s", run->name, hindrance.text);
    run->hindrance = hindrance;
}

static bool is_over(const struct run *run)
{
    const struct text timer = run->timer;
    return !field_exists(timer, "job") ||
           !text_equal(scan_find(timer, "last_run"), buffer_text(&run->earlier_run));
}

static enum status await_end(struct run *run)
{
    struct link *link = run->link;
    link->reconnects = true;
    nanos next_look = moment_on(CLOCK_MONOTONIC) + LOOK_INTERVAL;
    /* Once a look finds it over, only the notifications from before that look are left to read. */
    for (bool has_ended = false;;) {
        const struct timerd_event *event;
        enum status status = link_next(link, has_ended ? 0 : next_look, &event);
        const struct text news = text_of(event ? event->json : NULL);
        if (event && field_integer(news, "id") == run->id &&
            field_integer(news, "seq") >= run->least_seq && !field_is(news, "reason", "busy")) {
            if (live_news_of(event) == LIVE_ENDED)
                return conclude(run, news, field_is_true(news, "final"));
            if (live_news_of(event) == LIVE_SKIPPED)
                return conclude_skipped(run, news);
            if (live_news_of(event) == LIVE_PROGRESS && !link->json)
                live_print_progress(&run->output, scan_find(news, "progress"));
        }
        if (!event && has_ended)
            return conclude_unheard(run);
        if (!event && status == STATUS_DONE && moment_on(CLOCK_MONOTONIC) >= next_look) {
            status = look(run);
            has_ended = status == STATUS_DONE && is_over(run);
            if (status == STATUS_DONE && !has_ended && timer_job_is(run->timer, "queued"))
                tell_hindrance(run);
        }
        if (status != STATUS_DONE && status != STATUS_NO_DAEMON)
            return status;
        if (!event && moment_on(CLOCK_MONOTONIC) >= next_look)
            next_look = moment_on(CLOCK_MONOTONIC) + LOOK_INTERVAL;
    }
}

static enum status perform_run(const struct invocation *invocation, struct link *link)
{
    static struct run run;
    run = (struct run){link, invocation->arguments[0], invocation->id,
                       .output.is_raw = !isatty(STDOUT_FILENO)};
    TRY(info_fetch(link));
    TRY(look(&run));
    TRY(check_can_start(&run));
    TRY(live_subscribe(link, run.name));
    TRY(trigger(&run));
    output_without_reader(WITHOUT_READER_GO_ON);
    complain_if_interrupted("the run goes on; 'timerctl kill' ends it");
    return await_end(&run);
}

const struct command run_command = {
    .name = "run",
    .heading = "Run commands, and see how they went:",
    .usage = "NAME",
    .summary = "Run a timer's command now, show its output, and exit as it does",
    .details = WORDS(
        "The runner runs it, just as on schedule, so Ctrl-C does not end it. As with 'trigger', a",
        "schedule does not move and a one-shot ends. It follows one attempt."),
    .examples = WORDS("timerctl run backup"),
    .flags = FLAGS(FLAG_ID),
    ARGUMENTS(1, 1, VALUE_TIMER),
    .instead =
        "'run' takes only a timer's name. To make one: timerctl set NAME DURATION -- COMMAND",
    .perform = perform_run,
};
