#include "daemon/core/state/jobs/history.h"

#include "daemon/core/state/jobs/queue.h"

#define PAST_RUN_COST (sizeof(struct past_run) + QUOTA_OVERHEAD)

static struct quota *quota_of(const struct job *job)
{
    return &job->queue->space->quota;
}

static struct past_run *run_at(const struct history *history, const struct list *link)
{
    return link == &history->earlier ? NULL : CONTAINER_OF(link, struct past_run, link);
}

struct past_run *history_next(const struct history *history, const struct past_run *past)
{
    return run_at(history, past ? past->link.next : history->earlier.next);
}

struct past_run *history_previous(const struct history *history, const struct past_run *past)
{
    return run_at(history, past ? past->link.previous : history->earlier.previous);
}

const struct past_run *history_after(const struct history *history, uint64_t number)
{
    const struct past_run *past = history_next(history, NULL);
    while (past && past->number <= number)
        past = history_next(history, past);
    return past;
}

/* Takes over the run's result, and leaves the old one's to the caller. */
static void set_last(struct job *job, const struct run *run)
{
    job->queue->failing -= run_has_failed(&job->history.last);
    job->queue->failing += run_has_failed(run);
    job->history.last = *run;
    job->history.last_changed = true;
}

/* Takes over the run's result, unless there is no memory. */
static struct past_run *append(struct job *job, const struct run *run, uint64_t number)
{
    struct history *history = &job->history;
    struct quota *quota = quota_of(job);
    struct past_run *past = slab_allocate(&quota->pool->slabs, sizeof *past);
    if (!past)
        return NULL;
    quota_force(quota, PAST_RUN_COST);
    *past = (struct past_run){.number = number, .run = *run};
    list_init(&past->link);
    list_append(&history->earlier, &past->link);
    history->last_number = number;
    history->earlier_count++;
    history->earlier_cost += (uint32_t)(PAST_RUN_COST + quota_cost_of(run->result));
    return past;
}

static void drop_oldest(struct job *job)
{
    struct history *history = &job->history;
    struct past_run *past = CONTAINER_OF(history->earlier.next, struct past_run, link);
    if (history->first_unsaved == past)
        history->first_unsaved = history_next(history, past);
    history->was_cut = true;
    history->earlier_count--;
    history->earlier_cost -= (uint32_t)(PAST_RUN_COST + quota_cost_of(past->run.result));
    list_take_first(&history->earlier);
    quota_free_copy(quota_of(job), &past->run.result);
    quota_refund(quota_of(job), PAST_RUN_COST);
    slab_free(past, sizeof *past);
}

/* The last run is one of those that `history` counts. */
static uint64_t most_earlier(const struct job *job)
{
    const uint64_t kept = job_terms_of(job)->history;
    return kept > 0 ? kept - 1 : 0;
}

void history_trim(struct job *job)
{
    while (job->history.earlier_count > most_earlier(job))
        drop_oldest(job);
}

/* Numbers come from a counter that outlasts the history, so that a run's is never used again under
 * the same timer, whatever the store still has. */
static uint64_t next_number(const struct job *job)
{
    struct space *space = job->queue->space;
    const uint64_t number = space_count_up(space, &space->last_job_number);
    return number > job->history.last_number ? number : job->history.last_number + 1;
}

static void retire_last(struct job *job)
{
    struct history *history = &job->history;
    struct past_run *past = history->last.outcome != RUN_NONE && most_earlier(job) > 0
                                ? append(job, &history->last, next_number(job))
                                : NULL;
    if (!past)
        quota_free_copy(quota_of(job), &history->last.result);
    else if (!history->first_unsaved)
        history->first_unsaved = past;
    history_trim(job);
}

void history_add(struct job *job, struct run run)
{
    struct history *history = &job->history;
    struct quota *quota = quota_of(job);
    const struct quota_trial trial = quota_begin_trial(quota);
    const bool had_result = run.result.bytes != NULL;
    struct fault unused;
    retire_last(job);
    quota_copy(quota, run.result, &run.result, &unused);
    quota_end_trial(quota, trial);

    /* Old runs give way to the result, unless even all of them would not make room for it. */
    if (run.result.bytes && !quota_admits(quota, trial, history->earlier_cost, &unused))
        quota_free_copy(quota, &run.result);
    while (history->earlier_count > 0 && !quota_admits(quota, trial, 0, &unused))
        drop_oldest(job);
    run.result_dropped = had_result && !run.result.bytes;
    set_last(job, &run);
}

void history_count(struct job *job, const struct run *run)
{
    job->history.failures = run->outcome == RUN_OK ? 0 : job->history.failures + 1;
    if (run->outcome == RUN_OK)
        job->history.last_ok = run->ended;
}

void history_clear(struct job *job)
{
    struct history *history = &job->history;
    while (history->earlier_count > 0)
        drop_oldest(job);
    quota_free_copy(quota_of(job), &history->last.result);
    job->queue->failing -= run_has_failed(&history->last);
    history->last.outcome = RUN_NONE;
    history->failures = 0;
    history->last_ok = 0;
}

bool history_takes_others_runs(const struct job *job)
{
    return job_terms_of(job)->history > 0;
}

void history_move(struct job *from, struct job *to)
{
    struct history *history = &to->history;
    history->failures = from->history.failures;
    history->last_ok = from->history.last_ok;
    if (!history_takes_others_runs(to))
        return;
    set_last(to, &from->history.last);
    history->last_number = from->history.last_number;
    history->earlier_count = from->history.earlier_count;
    history->earlier_cost = from->history.earlier_cost;
    list_append_all(&history->earlier, &from->history.earlier);
    /* The store keeps runs under their timer's id, so it must take them all again. */
    history->first_unsaved = history_next(history, NULL);
    history_trim(to);

    set_last(from, &(struct run){0});
    from->history = (struct history){.was_cut = true};
    list_init(&from->history.earlier);
}

size_t history_cost(const struct job *job)
{
    return job->history.earlier_cost + quota_cost_of(job->history.last.result);
}

bool history_restore_last(struct job *job, const struct run *last, struct fault *fault)
{
    struct run run = *last;
    if (!quota_copy(quota_of(job), run.result, &run.result, fault))
        return false;
    set_last(job, &run);
    job->history.last_changed = false;
    return true;
}

static struct past_run *append_copy(struct job *job, const struct run *borrowed, uint64_t number,
                                    struct fault *fault)
{
    struct run run = *borrowed;
    if (!quota_charge(quota_of(job), PAST_RUN_COST, fault))
        return NULL;
    const bool is_copied = quota_copy(quota_of(job), run.result, &run.result, fault);
    quota_refund(quota_of(job), PAST_RUN_COST);
    struct past_run *past = is_copied ? append(job, &run, number) : NULL;
    if (is_copied && !past) {
        quota_free_copy(quota_of(job), &run.result);
        (void)REFUSE_NO_MEMORY(fault);
    }
    return past;
}

bool history_restore_earlier(struct job *job, const struct run *earlier, uint64_t number,
                             struct fault *fault)
{
    const struct history *history = &job->history;
    if (history->last.outcome == RUN_NONE || history->earlier_count >= most_earlier(job))
        return REFUSE_VALUE(fault, "its timer keeps fewer runs than it has");
    if (number <= history->last_number)
        return REFUSE_VALUE(fault, "it is out of order among its timer's runs");
    return append_copy(job, earlier, number, fault) != NULL;
}

void history_await_import(struct job *job)
{
    job->history.last_number = LIMIT_HISTORY;
}

/* The timer may have run since it was imported. Those runs have numbers above LIMIT_HISTORY, and
 * the imported ones count up from 1 before them. */
bool history_import(struct job *job, const struct run *imported, struct fault *fault)
{
    struct history *history = &job->history;
    struct past_run *later = history_next(history, NULL);
    uint64_t number = 1;
    for (; later && later->number < LIMIT_HISTORY; later = history_next(history, later))
        number = later->number + 1;
    if (history->last.outcome == RUN_NONE || number >= LIMIT_HISTORY)
        return true;
    const uint64_t last_number = history->last_number;
    struct past_run *past = append_copy(job, imported, number, fault);
    if (!past)
        return false;
    history->last_number = last_number > number ? last_number : number;
    if (later)
        list_append(&later->link, &past->link);
    if (!history->first_unsaved || history->first_unsaved->number > number)
        history->first_unsaved = past;
    history_trim(job);
    return true;
}
