/* What queues promise: no attempt beyond a limit, none out of order, and no idle worker while an
 * allowed job waits. The limits and the workers are known from the requests alone. */
#include <inttypes.h>
#include <stdio.h>

#include "daemon/core/state/owner.h"
#include "daemon/core/state/schedule.h"
#include "tests/model/books/books.h"

/* A change of rate rounds the time until the next token. */
#define SLACK MICROSECOND

static struct taker {
    int64_t prefetch;
    bool confirms;
    char label[WORD];
} takers[DRIVER_CONNECTIONS][QUEUES];

/* The jobs with one key and one `runs_on`. The times are counts of assignments. */
static struct turn {
    struct open_job lane;
    uint64_t served_at;
    uint64_t waits_since;
} turns[32];
static size_t turn_count;
static uint64_t assignments;

void promises_forget_workers(void)
{
    memset(takers, 0, sizeof takers);
    turn_count = 0;
}

static struct limits *limits_of(int queue)
{
    struct limits *limits = &books.limits[queue];
    if (limits->lacking > 0)
        limits->lacking =
            nanos_max(0, limits->lacking - (wall_now() - limits->counted_to) * limits->rate);
    limits->counted_to = wall_now();
    return limits;
}

static void note_limits(struct limits *limits, const struct words *words)
{
    limits->concurrency = words_integer(words, "concurrency", 0);
    limits->each = words_integer(words, "each", 0);
    limits->rate = words_integer(words, "rate", 0);
    limits->burst = words_integer(words, "burst", limits->rate > 0);
    limits->lacking = nanos_min(limits->lacking, limits->burst * MINUTE);
}

void promises_note_request(const struct words *words)
{
    const char *command = words->at[0];
    if (strcmp(command, "close") == 0)
        memset(takers[words->at[1][0] - '0'], 0, sizeof takers[0]);
    const int queue = queue_of(text_of(words->at[1]));
    if (queue < 0)
        return;
    if (strcmp(command, "take") == 0) {
        struct taker *taker = &takers[words_integer(words, "as", 0)][queue];
        const char *label = words_option(words, "label");
        taker->prefetch = words_integer(words, "prefetch", 1);
        taker->confirms = words_have(words, "confirm");
        snprintf(taker->label, sizeof taker->label, "%s", label ? label : "");
    } else if (strcmp(command, "queue.set") == 0) {
        note_limits(limits_of(queue), words);
    } else {
        const bool resumes = strcmp(command, "queue.resume") == 0;
        limits_of(queue)->paused_until =
            resumes ? 0 : nanos_add(wall_now(), words_duration(words, "for", NEVER));
    }
}

static int64_t key_limit(const struct open_job *job)
{
    const int64_t each = books.limits[job->queue].each;
    return !job->key[0] ? 0 : each > 0 ? each : strcmp(queue_names[job->queue], "run") == 0;
}

/* `slack` is how much of a token may be lacking. */
static enum hold hold_of(const struct open_job *job, const struct census *census, nanos slack)
{
    const struct limits *limits = limits_of(job->queue);
    int64_t assigned = 0;
    int64_t with_key = 0;
    for (const struct open_job *other = census->jobs; other < census_end(census); other++) {
        const bool counts = other->state == JOB_ASSIGNED && other->queue == job->queue;
        assigned += counts;
        with_key += counts && strcmp(other->key, job->key) == 0;
    }
    if (wall_now() < limits->paused_until)
        return HOLD_PAUSED;
    if (limits->concurrency > 0 && assigned >= limits->concurrency)
        return HOLD_CONCURRENCY;
    if (limits->rate > 0 && limits->lacking > (limits->burst - 1) * MINUTE + slack)
        return HOLD_RATE;
    return key_limit(job) > 0 && with_key >= key_limit(job) ? HOLD_KEY : HOLD_NONE;
}

static uint64_t assigned_under(int name, const struct census *census)
{
    uint64_t count = 0;
    for (const struct open_job *job = census->jobs; job < census_end(census); job++)
        count += job->name == name && job->state == JOB_ASSIGNED;
    return count;
}

static uint64_t overlap_of(int name)
{
    return timer_policy(timer_named(name))->key.terms.overlap;
}

static bool is_ready(const struct open_job *job, const struct census *census)
{
    return (job->state == JOB_READY || job->state == JOB_PARKED) && !job->is_stopped &&
           assigned_under(job->name, census) < overlap_of(job->name);
}

static bool suits(int worker, const struct open_job *job)
{
    const struct taker *taker = &takers[worker][job->queue];
    return taker->prefetch > 0 && (!job->runs_on[0] || strcmp(job->runs_on, taker->label) == 0);
}

/* One that has let a lease run out is passed over for any other that the job suits. */
static bool may_take(int worker, const struct open_job *job)
{
    for (int other = 0; other < DRIVER_CONNECTIONS && driver.owners[worker]->is_silent; other++)
        if (suits(other, job) && !driver.owners[other]->is_silent)
            return false;
    return suits(worker, job);
}

static bool has_room_for(int worker, const struct open_job *job, const struct census *census)
{
    const struct taker *taker = &takers[worker][job->queue];
    int64_t held = 0;
    for (const struct open_job *other = census->jobs; other < census_end(census); other++)
        held += other->worker == worker && other->queue == job->queue;
    return held < taker->prefetch && may_take(worker, job);
}

static bool share_key(const struct open_job *one, const struct open_job *other)
{
    return one->queue == other->queue && strcmp(one->key, other->key) == 0;
}

static bool share_lane(const struct open_job *one, const struct open_job *other)
{
    return share_key(one, other) && strcmp(one->runs_on, other->runs_on) == 0;
}

static struct turn *turn_of(const struct open_job *job)
{
    for (struct turn *turn = turns; turn < turns + turn_count; turn++)
        if (share_lane(&turn->lane, job))
            return turn;
    turns[turn_count] = (struct turn){.lane = *job, .waits_since = assignments};
    return &turns[turn_count++];
}

/* A run holds the key that it began with, through an edit and a restart. */
static void check_key_is_held(const struct open_job *job)
{
    for (const struct open_job *was = before.jobs; was < census_end(&before); was++)
        if (job->state == JOB_ASSIGNED && was->state == JOB_ASSIGNED &&
            was->number == job->number && strcmp(was->key, job->key) != 0)
            complain("the run of %s has let go of its key", timer_names[job->name]);
}

/* A job that is given another `runs_on` takes its turn along. */
static void follow_edit(const struct open_job *job)
{
    struct turn *turn = turn_of(job);
    for (const struct open_job *was = before.jobs; was < census_end(&before); was++)
        if (was->serial == job->serial && was->name == job->name && !share_lane(was, job))
            turn->served_at = 0;
}

void promises_note_census(const struct census *now)
{
    for (struct turn *turn = turns; turn < turns + turn_count; turn++) {
        bool waits = false;
        for (const struct open_job *job = now->jobs; job < census_end(now); job++)
            waits = waits || (job->state == JOB_READY && share_lane(&turn->lane, job));
        if (!waits)
            turn->waits_since = assignments;
    }
    for (const struct open_job *job = now->jobs; job < census_end(now); job++) {
        follow_edit(job);
        check_key_is_held(job);
    }
}

static const char *why_first(const struct open_job *rival, const struct open_job *job)
{
    if (rival->priority != job->priority)
        return rival->priority < job->priority ? "is more urgent" : NULL;
    if (share_key(rival, job))
        return rival->serial < job->serial ? "is older" : NULL;
    /* The key's turn may have come through any of its lanes that this worker takes from. */
    for (const struct open_job *kin = before.jobs; kin < census_end(&before); kin++)
        if (kin->state == JOB_READY && share_key(kin, job) && may_take(job->worker, kin) &&
            turn_of(kin)->served_at <= turn_of(rival)->waits_since)
            return NULL;
    return "has had no turn";
}

static void check_order(const struct open_job *job)
{
    for (const struct open_job *rival = before.jobs; rival < census_end(&before); rival++) {
        if (rival->queue == job->queue && is_ready(rival, &before) &&
            hold_of(rival, &before, SLACK) == HOLD_NONE &&
            has_room_for(job->worker, rival, &before) && why_first(rival, job))
            complain("%s went before %s, which %s", timer_names[job->name],
                     timer_names[rival->name], why_first(rival, job));
    }
    assignments++;
    for (struct turn *turn = turns; turn < turns + turn_count; turn++)
        if (share_key(&turn->lane, job) && may_take(job->worker, &turn->lane))
            turn->served_at = turn->waits_since = assignments;
}

static void check_assignment(const struct open_job *job, uint64_t ticket)
{
    const char *name = timer_names[job->name];
    struct limits *limits = limits_of(job->queue);
    const enum hold hold = hold_of(job, &before, SLACK);
    if (hold != HOLD_NONE)
        complain("%s was assigned in spite of \"%s\"", name, hold_words[hold]);
    if (job->is_stopped || !has_room_for(job->worker, job, &before))
        complain("%s was assigned while paused, or to the wrong worker", name);
    if (assigned_under(job->name, &before) >= books.accounts[job->name].most_overlap)
        complain("%s was assigned beyond its overlap", name);
    const bool is_limited = limits->concurrency > 0 || limits->rate > 0 || key_limit(job) > 0;
    if (is_limited && !takers[job->worker][job->queue].confirms && ticket == 0)
        complain("%s may begin before it is saved, so a crash could break a limit", name);
    check_order(job);
    if (limits->rate > 0)
        limits->lacking += MINUTE;
}

void promises_note_change(int name)
{
    for (const struct open_job *job = before.jobs; job < census_end(&before); job++)
        if (job->name == name)
            turn_of(job)->waits_since = assignments;
}

void promises_note(const struct event *event)
{
    const int name = name_of(event->timer);
    if (name >= 0 && event->kind == EVENT_ASSIGNED) {
        const struct open_job job = census_describe(timer_job(event->timer));
        check_assignment(&job, event->ticket);
        return;
    }
    if (event->kind != EVENT_UPDATED)
        promises_note_change(name);
}

/* The next occurrence becomes a job once those before have begun, as far as `overlap` allows. */
static void check_overlap(int name, const struct census *now)
{
    const struct timer *timer = timer_named(name);
    uint64_t open = 0;
    bool have_begun = true;
    for (const struct open_job *job = now->jobs; job < census_end(now); job++) {
        open += job->name == name;
        have_begun &= job->name != name || job->has_begun || job->is_discarded;
    }
    if (!timer || !have_begun || open >= overlap_of(name) || timer_is_stopped(timer))
        return;
    const struct extras *extras = timer_details(timer)->extras;
    if (schedule_due(timer) <= timer_now(timer) && !(extras && extras->is_crowded))
        complain("%s is due, and has room for a job", timer_names[name]);
}

void promises_check_at_rest(const struct census *now)
{
    for (int name = 0; name < NAMES; name++)
        check_overlap(name, now);
    for (const struct open_job *job = now->jobs; job < census_end(now); job++) {
        if (!is_ready(job, now))
            continue;
        const enum hold hold = hold_of(job, now, limits_of(job->queue)->lacking > 0 ? -SLACK : 0);
        totals.held[hold]++;
        for (int worker = 0; worker < DRIVER_CONNECTIONS && hold == HOLD_NONE; worker++)
            if (has_room_for(worker, job, now))
                complain("worker %d is idle while %s waits", worker, timer_names[job->name]);
    }
}
