/* timerctl kill */
#include "client/cli/commands/kill.h"

#include "client/cli/commands/live.h"
#include "client/cli/text/describe.h"

/* Notifications can be lost, so the timers are looked at as well. */
#define LOOK_INTERVAL SECOND

enum stage {
    STAGE_AWAITED,
    STAGE_GONE, /* a look has found the job over, but its notification may still be unread */
    STAGE_SETTLED,
};

struct victim {
    struct phrase name;
    int64_t id;
    int64_t seq;
    bool has_started;
    enum stage stage;
};

struct killing {
    struct link *link;
    struct buffer victims; /* of struct victim */
    size_t unsettled;
    enum status status; /* the first failure */
};

static struct victim *victim_at(const struct killing *killing, size_t index)
{
    const bool exists = index < killing->victims.length / sizeof(struct victim);
    return exists ? (struct victim *)(void *)killing->victims.bytes + index : NULL;
}

static void add_victim(struct text timer, void *context)
{
    struct killing *killing = context;
    const struct victim victim = {
        .name = field_phrase(timer, "name"),
        .id = field_integer(timer, "id"),
        .seq = field_integer(timer, "seq"),
        .has_started = timer_job_is(timer, "assigned"),
    };
    if (!field_exists(timer, "job"))
        return;
    buffer_add(&killing->victims, (struct text){(const char *)&victim, sizeof victim});
    string_of(&killing->victims);
    killing->unsettled++;
}

static enum status find_victims(struct killing *killing, const char *target, int64_t id)
{
    if (strchr(target, '*')) {
        struct buffer params = {0};
        put_string(&params, "match", target);
        put_string(&params, "state", "waiting");
        return link_list(killing->link, "timer.list", &params, "timers", add_victim, killing);
    }
    struct text timer;
    const enum status status = link_get(killing->link, target, id, &timer);
    add_victim(timer, killing);
    return status;
}

static void note_failure(struct killing *killing, enum status status)
{
    if (killing->status == STATUS_DONE)
        killing->status = status;
}

static void settle(struct killing *killing, struct victim *victim, enum status status)
{
    victim->stage = STAGE_SETTLED;
    killing->unsettled--;
    note_failure(killing, status);
}

static void abort_job(struct killing *killing, struct victim *victim)
{
    struct buffer params = {0};
    put_string(&params, "name", victim->name.text);
    put_integer(&params, "id", victim->id);
    const enum status status = link_call(killing->link, "timer.abort", object_text(&params), NULL);
    buffer_free(&params);
    if (status == STATUS_NOT_SAVED)
        note_failure(killing, status);
    else if (status != STATUS_DONE)
        settle(killing, victim, status);
}

static void take_end(struct killing *killing, struct victim *victim, struct text run)
{
    const char *name = victim->name.text;
    const struct phrase how = describe_exit(scan_find(run, "result"));
    const bool is_aborted = field_is(run, "failure", "aborted");
    /* A failed attempt from just before the abort, whose retry is what gets aborted. */
    if (!is_aborted && !field_is_true(run, "final")) {
        victim->has_started = false;
        return;
    }
    if (killing->link->json)
        print_text(run);
    if (is_aborted && victim->has_started && field_is_true(run, "unanswered")) {
        complain(
            "the job of %s is given up, but its worker did not answer, so it may still be running",
            name);
        settle(killing, victim, STATUS_REFUSED);
        return;
    }
    if (!killing->link->json && !is_aborted)
        say("%s had just ended by itself: %s", name, describe_run(run).text);
    else if (!killing->link->json && !victim->has_started)
        say("Gave up the job of %s, which was not executing", name);
    else if (!killing->link->json)
        say("Ended the run of %s%s%s", name, how.text[0] ? ": " : "", how.text);
    settle(killing, victim, STATUS_DONE);
}

static void take_news(struct killing *killing, const struct timerd_event *event)
{
    const struct text news = text_of(event->json);
    const int64_t id = field_integer(news, "id");
    struct victim *victim;
    for (size_t i = 0; (victim = victim_at(killing, i)); i++) {
        if (victim->id != id || victim->stage == STAGE_SETTLED)
            continue;
        if (live_news_of(event) == LIVE_STARTED)
            victim->has_started = true;
        else if (live_news_of(event) == LIVE_ENDED)
            take_end(killing, victim, news);
    }
}

static enum status look(struct killing *killing, struct victim *victim)
{
    if (victim->stage == STAGE_GONE) {
        complain("the job of %s is gone, with no word from its worker, so it may still be running",
                 victim->name.text);
        settle(killing, victim, STATUS_REFUSED);
    }
    if (victim->stage == STAGE_SETTLED)
        return STATUS_DONE;
    struct text timer;
    const enum status status = link_get(killing->link, victim->name.text, victim->id, &timer);
    if (!field_exists(timer, "job") || field_integer(timer, "seq") != victim->seq)
        victim->stage = STAGE_GONE;
    return status;
}

static enum status await_workers(struct killing *killing)
{
    enum status status = STATUS_DONE;
    nanos next_look = moment_on(CLOCK_MONOTONIC) + LOOK_INTERVAL;
    while (status == STATUS_DONE && killing->unsettled > 0) {
        const struct timerd_event *event;
        status = link_next(killing->link, next_look, &event);
        if (event)
            take_news(killing, event);
        if (event || moment_on(CLOCK_MONOTONIC) < next_look)
            continue;
        struct victim *victim;
        for (size_t i = 0; status == STATUS_DONE && (victim = victim_at(killing, i)); i++)
            status = look(killing, victim);
        progress_show("Waiting for the worker", 0,
                      format_count((int64_t)killing->unsettled, "run").text);
        next_look = moment_on(CLOCK_MONOTONIC) + LOOK_INTERVAL;
    }
    return status;
}

enum status kill_jobs(struct link *link, const char *target, int64_t id, int64_t *count)
{
    struct killing killing = {.link = link};
    output_without_reader(WITHOUT_READER_GO_ON);
    enum status status = live_subscribe(link, target);
    if (status == STATUS_DONE)
        status = find_victims(&killing, target, id);
    *count += (int64_t)killing.unsettled;
    struct victim *victim;
    for (size_t i = 0; status == STATUS_DONE && (victim = victim_at(&killing, i)); i++)
        abort_job(&killing, victim);
    if (status == STATUS_DONE)
        status = await_workers(&killing);
    buffer_free(&killing.victims);
    return status == STATUS_DONE ? killing.status : status;
}

static enum status perform_kill(const struct invocation *invocation, struct link *link)
{
    const char *name = invocation->arguments[0];
    int64_t id = 0;
    int64_t count = 0;
    struct text timer;
    if (!flag_id(invocation, &id))
        return STATUS_USAGE;
    enum status status = link_require(link, "timerctl kill");
    if (status == STATUS_DONE)
        status = link_get(link, name, id, &timer);
    if (status != STATUS_DONE)
        return status;
    if (!timer.bytes)
        return complain_of_no_timer(name, id);
    status = kill_jobs(link, name, field_integer(timer, "id"), &count);
    if (status != STATUS_DONE || count > 0)
        return status;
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
    .min_arguments = 1,
    .max_arguments = 1,
    .argument_kind = VALUE_TIMER,
    .perform = perform_kill,
};
