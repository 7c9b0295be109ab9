#include "daemon/core/state/jobs/skip_reader.h"

#include "daemon/core/state/jobs/job.h"
#include "daemon/core/state/schedule.h"

static const struct archive *archive_of(const struct timer *timer)
{
    return timer_job(timer) ? timer_job(timer)->history.archive : NULL;
}

struct skip_reader skip_reader_of(const struct timer *timer)
{
    struct skip_reader reader = {.timer = timer};
    const struct policy *policy = timer_policy(timer);
    if (!policy || timer->withdrawn)
        return reader;
    reader.left = policy->key.terms.history > 0 ? policy->key.terms.history : 1;
    reader.owed_left = timer_backlog(timer) ? timer_backlog(timer)->count : 0;
    reader.kept_left = archive_of(timer) ? archive_of(timer)->skip_count : 0;
    struct stretch passed;
    if (timer_is_stopped(timer) && schedule_passed_dates(timer, &passed))
        reader.passed =
            (struct skip){timer_id(timer), timer->details->seq + passed.count, passed.count,
                          clock_public_time(timer->clock, passed.last_due), SKIP_PAUSED};
    return reader;
}

static struct skip latest_owed(struct skip_reader *reader)
{
    const struct timer *timer = reader->timer;
    for (; reader->owed_left > 0; reader->owed_left--) {
        const struct owed *owed = backlog_first(timer_backlog(timer)) + reader->owed_left - 1;
        if (owed->reason != SKIP_NONE && owed->count > 0)
            return (struct skip){timer_id(timer), owed->seq, owed->count,
                                 clock_public_time(timer->clock, owed->due), owed->reason};
    }
    return (struct skip){0};
}

/* Takes the latest that is left, before any merging. */
static bool take(struct skip_reader *reader, struct skip *skip)
{
    *skip = reader->passed;
    reader->passed.reason = SKIP_NONE;
    if (skip->reason != SKIP_NONE)
        return true;
    *skip = latest_owed(reader);
    const struct skip *kept =
        reader->kept_left > 0 ? &archive_of(reader->timer)->skips[reader->kept_left - 1] : NULL;
    if (kept && (skip->reason == SKIP_NONE || (kept->id == skip->id && kept->seq > skip->seq))) {
        *skip = *kept;
        reader->kept_left--;
    } else if (skip->reason != SKIP_NONE) {
        reader->owed_left--;
    }
    return skip->reason != SKIP_NONE;
}

bool skip_reader_next(struct skip_reader *reader, struct skip *skip)
{
    if (reader->left == 0 || !take(reader, skip))
        return false;
    reader->left--;
    struct skip_reader ahead = *reader;
    for (struct skip earlier; take(&ahead, &earlier) && skip_merge(skip, &earlier);)
        *reader = ahead;
    return true;
}
