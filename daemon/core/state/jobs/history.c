#include "daemon/core/state/jobs/history.h"

#include <stdlib.h>

#include "daemon/core/state/jobs/host.h"
#include "daemon/core/state/jobs/job.h"

#define PAST_RUN_COST (sizeof(struct past_run) + QUOTA_OVERHEAD)

static struct quota *quota_of(const struct job *job)
{
    return &job_space(job)->quota;
}

static size_t archive_size(bool has_tally)
{
    return sizeof(struct archive) + (has_tally ? sizeof(struct history_tally) : 0);
}

static size_t archive_cost(const struct history *history)
{
    const struct archive *archive = history->archive;
    return archive ? archive_size(history->has_tally) + QUOTA_OVERHEAD +
                         archive->skip_room * sizeof(struct skip)
                   : 0;
}

/* Makes the archive, or gives it or takes its tally, as the job's terms ask. Only one with no
 * earlier runs has to move for that. NULL if out of memory. */
static struct archive *open_archive(struct job *job)
{
    struct history *history = &job->history;
    const bool wants_tally = job_terms_of(job)->history > 0;
    if (history->archive &&
        (history->has_tally == wants_tally || history->archive->earlier_count > 0))
        return history->archive;
    struct archive *archive = calloc(1, archive_size(wants_tally));
    if (!archive)
        return NULL;
    if (history->archive)
        *archive = *history->archive;
    list_init(&archive->earlier);
    quota_refund(quota_of(job), archive_cost(history));
    free(history->archive);
    history->archive = archive;
    history->has_tally = wants_tally;
    quota_force(quota_of(job), archive_cost(history));
    return archive;
}

/* NULL for a timer with no `history`, or if out of memory. */
static struct history_tally *open_tally(struct job *job)
{
    return job_terms_of(job)->history > 0 && open_archive(job) && job->history.has_tally
               ? job->history.archive->tally
               : NULL;
}

static struct past_run *run_at(const struct archive *archive, const struct list *link)
{
    return link == &archive->earlier ? NULL : CONTAINER_OF(link, struct past_run, link);
}

struct past_run *history_next(const struct history *history, const struct past_run *past)
{
    const struct archive *archive = history->archive;
    return archive ? run_at(archive, past ? past->link.next : archive->earlier.next) : NULL;
}

struct past_run *history_previous(const struct history *history, const struct past_run *past)
{
    const struct archive *archive = history->archive;
    return archive ? run_at(archive, past ? past->link.previous : archive->earlier.previous) : NULL;
}

const struct past_run *history_after(const struct history *history, uint64_t number)
{
    const struct past_run *past = history_next(history, NULL);
    while (past && past->number <= number)
        past = history_next(history, past);
    return past;
}

/* Makes the run's result and host its own. */
static bool keep_run(struct job *job, struct run *run, struct fault *fault)
{
    if (!quota_copy(quota_of(job), run->result, &run->result, fault))
        return false;
    run->host = host_hold(job_space(job), text_of(run->host));
    return true;
}

static void release_run(struct job *job, struct run *run)
{
    quota_free_copy(quota_of(job), &run->result);
    host_release(job_space(job), run->host);
    run->host = NULL;
}

/* Takes over the run, and leaves the old one to the caller. */
static void set_last(struct job *job, const struct run *run)
{
    job_queue(job)->failing -= run_has_failed(&job->history.last);
    job_queue(job)->failing += run_has_failed(run);
    job->history.last = *run;
    job->history.last_changed = true;
    job->history.was_given_up = false;
}

/* Takes over the run, unless there is no memory. */
static struct past_run *append(struct job *job, const struct run *run, uint64_t number)
{
    struct archive *archive = open_archive(job);
    struct quota *quota = quota_of(job);
    struct past_run *past = archive ? slab_allocate(&quota->pool->slabs, sizeof *past) : NULL;
    if (!past)
        return NULL;
    quota_force(quota, PAST_RUN_COST);
    *past = (struct past_run){.number = number, .run = *run};
    list_init(&past->link);
    list_append(&archive->earlier, &past->link);
    if (number > archive->last_number)
        archive->last_number = number;
    archive->earlier_count++;
    archive->earlier_cost += (uint32_t)(PAST_RUN_COST + quota_cost_of(run->result));
    return past;
}

static void note_unsaved(struct archive *archive, struct past_run *past)
{
    if (!archive->first_unsaved || archive->first_unsaved->number > past->number)
        archive->first_unsaved = past;
}

static void drop_oldest(struct job *job)
{
    struct archive *archive = job->history.archive;
    struct past_run *past = CONTAINER_OF(archive->earlier.next, struct past_run, link);
    if (archive->first_unsaved == past)
        archive->first_unsaved = history_next(&job->history, past);
    job->history.was_cut = true;
    archive->earlier_count--;
    archive->earlier_cost -= (uint32_t)(PAST_RUN_COST + quota_cost_of(past->run.result));
    list_take_first(&archive->earlier);
    release_run(job, &past->run);
    quota_refund(quota_of(job), PAST_RUN_COST);
    slab_free(past, sizeof *past);
}

/* The last run is one of those that `history` counts. */
static uint32_t most_earlier(const struct job *job)
{
    const uint64_t kept = job_terms_of(job)->history;
    return kept > 0 ? (uint32_t)kept - 1 : 0;
}

static bool resize_skips(struct job *job, uint32_t room)
{
    struct archive *archive = job->history.archive;
    struct skip *skips = reallocarray(archive->skips, room, sizeof *skips);
    if (!skips)
        return false;
    quota_refund(quota_of(job), archive_cost(&job->history));
    archive->skips = skips;
    archive->skip_room = room;
    quota_force(quota_of(job), archive_cost(&job->history));
    return true;
}

static void cut_skips(struct job *job, uint32_t from, uint32_t count)
{
    struct archive *archive = job->history.archive;
    archive->skip_count -= count;
    memmove(archive->skips + from, archive->skips + from + count,
            (archive->skip_count - from) * sizeof(struct skip));
    job->history.skips_changed = true;
}

void history_trim(struct job *job)
{
    const struct archive *archive = job->history.archive;
    if (!archive)
        return;
    while (archive->earlier_count > most_earlier(job))
        drop_oldest(job);
    const uint32_t most = most_earlier(job) + 1;
    if (archive->skip_count > most)
        cut_skips(job, 0, archive->skip_count - most);
    if (archive->skip_room > most)
        resize_skips(job, most);
    if (job->history.has_tally)
        open_archive(job);
}

void history_add_skip(struct job *job, struct skip skip)
{
    struct archive *archive = open_archive(job);
    if (!archive)
        return;
    if (job->history.has_tally)
        archive->tally->skipped[skip.reason] += skip.count;
    /* A job can end after later occurrences were skipped. */
    uint32_t at = archive->skip_count;
    while (at > 0 && archive->skips[at - 1].id == skip.id && archive->skips[at - 1].seq > skip.seq)
        at--;
    if (at > 0 && skip_merge(&skip, &archive->skips[at - 1]))
        cut_skips(job, --at, 1);
    if (at < archive->skip_count && skip_merge(&archive->skips[at], &skip)) {
        job->history.skips_changed = true;
        return;
    }
    const uint32_t count = archive->skip_count;
    const bool may_grow =
        count <= most_earlier(job) && (count == 0 || quota_has_room(quota_of(job), sizeof skip));
    if (count == archive->skip_room && !(may_grow && resize_skips(job, count + 1))) {
        if (at-- == 0)
            return;
        cut_skips(job, 0, 1);
    }
    memmove(archive->skips + at + 1, archive->skips + at,
            (archive->skip_count++ - at) * sizeof skip);
    archive->skips[at] = skip;
    job->history.skips_changed = true;
}

/* Numbers come from a counter that outlasts the history, so that a run's is never used again under
 * the same timer, whatever the store still has. Those below LIMIT_HISTORY are for imported runs. */
static uint64_t next_number(const struct job *job)
{
    struct space *space = job_space(job);
    const uint64_t number = LIMIT_HISTORY + space_count_up(space, &space->last_job_number);
    const uint64_t last = history_last_number(&job->history);
    return number > last ? number : last + 1;
}

static void retire_last(struct job *job)
{
    struct run *last = &job->history.last;
    struct past_run *past = last->outcome != RUN_NONE && most_earlier(job) > 0
                                ? append(job, last, next_number(job))
                                : NULL;
    if (past)
        note_unsaved(job->history.archive, past);
    else
        release_run(job, last);
    history_trim(job);
}

void history_add(struct job *job, struct run run)
{
    const struct history *history = &job->history;
    struct quota *quota = quota_of(job);
    const struct quota_trial trial = quota_begin_trial(quota);
    const bool had_result = run.result.bytes != NULL;
    struct fault unused;
    run.host = host_hold_again(run.host);
    struct history_tally *tally = open_tally(job);
    if (tally)
        ++*(run.outcome == RUN_OK ? &tally->ok : &tally->failed);
    retire_last(job);
    quota_copy(quota, run.result, &run.result, &unused);
    quota_end_trial(quota, trial);

    /* Old runs give way to the result, unless even all of them would not make room for it. */
    const size_t earlier_cost = history->archive ? history->archive->earlier_cost : 0;
    if (run.result.bytes && !quota_admits(quota, trial, earlier_cost, &unused))
        quota_free_copy(quota, &run.result);
    while (history_earlier_count(history) > 0 && !quota_admits(quota, trial, 0, &unused))
        drop_oldest(job);
    run.result_dropped |= had_result && !run.result.bytes;
    set_last(job, &run);
}

void history_count(struct job *job, const struct run *run)
{
    struct history *history = &job->history;
    history->failures = run->outcome == RUN_OK ? 0 : history->failures + 1;
    history->is_unstarted = false;
    if (run->outcome != RUN_OK)
        return;
    history->last_ok = run->ended;
    history->ok_seconds = run_seconds(run);
}

void history_clear(struct job *job)
{
    struct history *history = &job->history;
    while (history_earlier_count(history) > 0)
        drop_oldest(job);
    release_run(job, &history->last);
    job_queue(job)->failing -= run_has_failed(&history->last);
    if (history->archive) {
        quota_refund(quota_of(job), archive_cost(history));
        free(history->archive->skips);
        free(history->archive);
    }
    *history = (struct history){
        .last_changed = history->last_changed, .was_cut = history->was_cut, .skips_changed = true};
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
    history->ok_seconds = from->history.ok_seconds;
    history->is_unstarted = from->history.is_unstarted;
    if (!history_takes_others_runs(to))
        return;
    set_last(to, &from->history.last);
    history->archive = from->history.archive;
    history->has_tally = from->history.has_tally;
    /* The store keeps runs under their timer's id, so it must take them all again. */
    if (history->archive)
        history->archive->first_unsaved = history_next(history, NULL);
    history_trim(to);

    set_last(from, &(struct run){0});
    from->history = (struct history){.was_cut = true, .skips_changed = true};
}

size_t history_cost(const struct job *job)
{
    const struct archive *archive = job->history.archive;
    return (archive ? archive->earlier_cost : 0) + archive_cost(&job->history) +
           quota_cost_of(job->history.last.result);
}

bool history_restore_last(struct job *job, const struct run *last, struct fault *fault)
{
    struct run run = *last;
    if (!keep_run(job, &run, fault))
        return false;
    set_last(job, &run);
    job->history.last_changed = false;
    return true;
}

bool history_restore_skips(struct job *job, const struct skip *skips, uint32_t count,
                           struct fault *fault)
{
    if (count == 0)
        return true;
    if (count > most_earlier(job) + 1)
        return REFUSE_VALUE(fault, "its timer keeps fewer skips than it has");
    if (!open_archive(job) || !resize_skips(job, count))
        return REFUSE_NO_MEMORY(fault);
    memcpy(job->history.archive->skips, skips, count * sizeof *skips);
    job->history.archive->skip_count = count;
    return true;
}

static struct past_run *append_copy(struct job *job, struct run run, uint64_t number,
                                    struct fault *fault)
{
    if (!quota_charge(quota_of(job), PAST_RUN_COST, fault))
        return NULL;
    const bool is_kept = keep_run(job, &run, fault);
    quota_refund(quota_of(job), PAST_RUN_COST);
    struct past_run *past = is_kept ? append(job, &run, number) : NULL;
    if (is_kept && !past) {
        release_run(job, &run);
        (void)REFUSE_NO_MEMORY(fault);
    }
    return past;
}

bool history_restore_earlier(struct job *job, const struct run *earlier, uint64_t number,
                             struct fault *fault)
{
    const struct history *history = &job->history;
    if (history->last.outcome == RUN_NONE || history_earlier_count(history) >= most_earlier(job))
        return REFUSE_VALUE(fault, "its timer keeps fewer runs than it has");
    if (number <= history_last_number(history))
        return REFUSE_VALUE(fault, "it is out of order among its timer's runs");
    return append_copy(job, *earlier, number, fault) != NULL;
}

/* The timer may have run since it was imported. Imported runs count up from 1, before those. */
bool history_import(struct job *job, const struct run *run, struct fault *fault)
{
    const struct history *history = &job->history;
    struct past_run *later = history_next(history, NULL);
    uint64_t number = 1;
    for (; later && later->number < LIMIT_HISTORY; later = history_next(history, later))
        number = later->number + 1;
    if (history->last.outcome == RUN_NONE || number >= LIMIT_HISTORY)
        return true;
    struct past_run *past = append_copy(job, *run, number, fault);
    if (!past)
        return false;
    if (later)
        list_append(&later->link, &past->link);
    note_unsaved(history->archive, past);
    history_trim(job);
    return true;
}
