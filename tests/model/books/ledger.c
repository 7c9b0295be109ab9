/* The rule: the occurrences that came due equal those that succeeded, were given up, were skipped
 * for a stated reason, or are still open. A cancel or a replace closes a timer's account. */
#include <inttypes.h>

#include "daemon/core/state/jobs/skip_reader.h"
#include "daemon/core/state/withdrawn.h"
#include "tests/model/books/books.h"

struct books books;
struct totals totals;

static uint64_t settled(const struct account *account)
{
    return account->succeeded + account->given_up + account->skipped;
}

void ledger_catch_up(void)
{
    for (int name = 0; name < NAMES; name++)
        if (books.accounts[name].id)
            dates_catch_up(&books.accounts[name].dates);
}

static void pass_on(int head, uint64_t count)
{
    for (int name = 0; name < NAMES; name++) {
        if (!books.accounts[name].id || books.accounts[name].dates.plan.head != head)
            continue;
        dates_add(&books.accounts[name].dates, count);
        books.accounts[name].dates.has_head_ended = false;
        totals.followed += count;
    }
}

static uint64_t jobs_of(const struct census *census, int name, bool are_discarded)
{
    uint64_t count = 0;
    for (const struct open_job *job = census->jobs; job < census_end(census); job++)
        count += job->name == name && job->is_discarded == are_discarded;
    return count;
}

static void open_account(int name, const struct timer *timer, bool is_new)
{
    struct account *account = &books.accounts[name];
    const struct account old = *account;
    *account = (struct account){
        .id = timer_id(timer),
        .most_overlap = old.most_overlap,
        .keeps_all_records = is_new && jobs_of(&before, name, true) == 0,
    };
    dates_begin(&account->dates, timer, !is_new && old.numbered == 0 ? &old.dates : NULL);
}

static void note_run(struct account *account, const struct ending *ending)
{
    account->records++;
    if (!ending->is_final)
        return;
    const bool ok = ending->run.outcome == RUN_OK;
    *(ok ? &account->succeeded : &account->given_up) += ending->run.count;
    *(ok ? &totals.succeeded : &totals.given_up) += ending->run.count;
    account->last_given_up = ok ? 0 : ending->run.count;
}

static bool is_of_a_job(int name, const struct skip *skip)
{
    bool is_open = false;
    for (const struct open_job *job = before.jobs; job < census_end(&before); job++)
        is_open |= job->name == name && job->seq == skip->seq && !job->is_discarded;
    return is_open || skip->reason == SKIP_DECLINED;
}

static bool may_be_skipped(const struct account *account, const struct timer *timer,
                           const struct skip *skip)
{
    if (skip->reason == SKIP_PAUSED)
        return account->was_stopped;
    if (skip->reason == SKIP_DECLINED || skip->reason == SKIP_UPSTREAM)
        return true;
    return skip->reason != SKIP_NONE && timer->missed == MISSED_SKIP &&
           skip->due + timer_grace(timer) <= wall_now();
}

static void note_skip(int name, const struct timer *timer, const struct skip *skip)
{
    struct account *account = &books.accounts[name];
    if (skip->count == 0 || !may_be_skipped(account, timer, skip))
        complain("%s skipped #%" PRIu64 " as %s with no ground", timer_names[name], skip->seq,
                 skip_reason_words[skip->reason]);
    account->records++;
    account->skipped += skip->count;
    totals.skipped[skip->reason] += skip->count;
}

void ledger_note(const struct event *event)
{
    const struct timer *timer = event->timer;
    const int name = name_of(timer);
    if (name < 0)
        return;
    struct account *account = &books.accounts[name];
    if (event->kind == EVENT_CREATED || event->kind == EVENT_REPLACED)
        open_account(name, timer, event->kind == EVENT_CREATED);
    if (event->kind == EVENT_ENDED && event->ending.is_final)
        pass_on(name, 1);
    if (event->kind == EVENT_SKIPPED)
        pass_on(name, is_of_a_job(name, &event->skip) ? 1 : event->skip.count);
    if ((event->kind == EVENT_SKIPPED ? event->skip.id : timer_id(timer)) != account->id)
        return;

    if (event->kind == EVENT_CANCELLED)
        account->id = 0;
    if (event->kind == EVENT_UPDATED)
        dates_edit(&account->dates, timer, account->numbered >= account->dates.came);
    if (event->kind == EVENT_ENDED)
        note_run(account, &event->ending);
    if (event->kind == EVENT_SKIPPED)
        note_skip(name, timer, &event->skip);
}

/* It fires what has come and is waiting in a backlog, or else makes an occurrence. That is the only
 * one of a one-shot, or the one that a rest was waiting for. */
void ledger_note_trigger(int name)
{
    struct account *account = &books.accounts[name];
    struct dates_due *dates = &account->dates;
    const struct plan *plan = &dates->plan;
    if (timer_details(timer_named(name))->seq == account->numbered)
        return;
    const bool has_period = plan->every != NO_PERIOD || plan->cron != NO_PERIOD;
    if (has_period && dates->came > account->numbered)
        dates_add(dates, 1);
    else if (dates->came <= account->numbered)
        dates->came++;
    if (!has_period)
        dates->next = NEVER;
}

void ledger_note_retry(int name)
{
    struct account *account = &books.accounts[name];
    if (jobs_of(&before, name, false) > 0 || timer_state(timer_named(name)) != TIMER_WAITING)
        return;
    account->given_up -= account->last_given_up;
    account->last_given_up = 0;
    /* A rest begins again after this job, which moves an occurrence that has yet to fire. */
    if (account->dates.plan.rest != NO_PERIOD) {
        account->dates.came = account->numbered;
        account->dates.next = NEVER;
    }
}

void ledger_note_import(void)
{
    for (int name = 0; name < NAMES; name++)
        if (timer_named(name))
            books.accounts[name].id = timer_id(timer_named(name));
}

bool ledger_is_ahead(int name)
{
    for (const struct open_job *job = before.jobs; job < census_end(&before); job++)
        if (job->name == name && !job->is_discarded && !job->has_begun)
            return job->state != JOB_ASSIGNED;
    return books.accounts[name].id && books.accounts[name].numbered == 0;
}

static uint64_t in_jobs(const struct census *census, int name)
{
    uint64_t count = 0;
    for (const struct open_job *job = census->jobs; job < census_end(census); job++)
        count += job->name == name && !job->is_discarded ? job->count : 0;
    return count;
}

static void note_whether_ended(int head, const struct timer *timer)
{
    const bool has_ended = !timer || timer_state(timer) <= TIMER_FAILED;
    if (has_ended && !books.accounts[head].has_ended)
        for (int name = 0; name < NAMES; name++)
            books.accounts[name].dates.has_head_ended |=
                books.accounts[name].dates.plan.head == head;
    books.accounts[head].has_ended = has_ended;
}

static void balance(int name, const struct census *now)
{
    struct account *account = &books.accounts[name];
    const struct timer *timer = timer_named(name);
    const uint64_t unfired = timer ? census_unfired(timer) : 0;
    /* Many followers are told over several steps. */
    const bool is_told = list_is_empty(&driver.space->telling);
    if (is_told && account->dates.came != settled(account) + in_jobs(now, name) + unfired)
        complain("%s: %" PRIu64 " came due, but %" PRIu64 " succeeded, %" PRIu64
                 " were given up, %" PRIu64 " were skipped, %" PRIu64 " are in jobs and %" PRIu64
                 " have yet to fire",
                 timer_names[name], account->dates.came, account->succeeded, account->given_up,
                 account->skipped, in_jobs(now, name), unfired);
    note_whether_ended(name, timer);
    if (!timer) {
        if (!dates_are_over(&account->dates))
            complain("%s has gone with occurrences left", timer_names[name]);
        account->id = 0;
        return;
    }
    const struct job_terms *terms = &timer_policy(timer)->key.terms;
    account->numbered = timer_details(timer)->seq;
    account->dates.is_stopped = timer_is_stopped(timer);
    account->was_stopped |= timer_is_stopped(timer);
    /* At a memory limit, old runs and skips give way. */
    account->keeps_all_records &= terms->history == LONG_HISTORY &&
                                  account->records < LONG_HISTORY &&
                                  quota_has_room(&driver.space->quota, MIB);
    if (terms->overlap > account->most_overlap)
        account->most_overlap = terms->overlap;
    if (account->dates.came == settled(account))
        dates_begin_rest(&account->dates);
}

void ledger_check(const struct census *now)
{
    for (int name = 0; name < NAMES; name++) {
        if (books.accounts[name].id)
            balance(name, now);
        else if (timer_named(name))
            complain("%s exists, and no event said so", timer_names[name]);
    }
    totals.steps++;
}

/* What `timer.runs` shows must add up to the same. */
static void check_records(const struct account *account, const struct timer *timer)
{
    uint64_t succeeded = 0;
    uint64_t skipped = 0;
    const struct past_run *past = NULL;
    for (const struct run *run = timer_last_run(timer); run; run = past ? &past->run : NULL) {
        succeeded += run->outcome == RUN_OK ? run->count : 0;
        past = history_previous(&timer_job(timer)->history, past);
    }
    struct skip_reader reader = skip_reader_of(timer);
    for (struct skip skip; skip_reader_next(&reader, &skip);)
        skipped += skip.count;
    if (succeeded != account->succeeded || skipped < account->skipped ||
        skipped > account->skipped + census_unfired(timer))
        complain(
            "%.*s shows %" PRIu64 " successes and %" PRIu64 " skips, of %" PRIu64 " and %" PRIu64,
            TEXT_ARGS(timer_name(timer)), succeeded, skipped, account->succeeded, account->skipped);
}

/* With no job in the way, only jitter or a follower's `after` may keep an occurrence waiting. */
static void check_fired(const struct account *account, const struct timer *timer)
{
    if (account->dates.plan.head >= 0 && timer->exhausted != dates_are_over(&account->dates))
        complain("%.*s does not end with its head", TEXT_ARGS(timer_name(timer)));
    if (timer_state(timer) == TIMER_PAUSED || timer_state(timer) == TIMER_WAITING ||
        account->dates.came == settled(account))
        return;
    if (timer_state(timer) != TIMER_RUNNING || timer_deadline(timer) > timer_now(timer) + HOUR)
        complain("%.*s will not fire what has come", TEXT_ARGS(timer_name(timer)));
}

void ledger_check_at_rest(const struct census *now)
{
    ledger_check(now);
    for (int name = 0; name < NAMES; name++) {
        const struct account *account = &books.accounts[name];
        if (account->id && account->keeps_all_records)
            check_records(account, timer_named(name));
        if (account->id)
            check_fired(account, timer_named(name));
    }
}
