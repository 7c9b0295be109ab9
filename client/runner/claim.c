#include "client/runner/claim.h"

#include "client/common/json.h"
#include "client/runner/log.h"

/* Beyond its lease, how long a finished run waits for its job to be assigned again. */
#define ADOPTION_PATIENCE (10 * MINUTE)
#define SHORTEST_TOUCH_INTERVAL (5 * MILLISECOND)
/* However short the lease, a worker that is silent for less than this may only be slow. */
#define SHORTEST_STALL SECOND
#define PROGRESS_INTERVAL (100 * MILLISECOND)
#define MOST_PIECES_AT_ONCE 100
#define REPORT_RETRY_DELAY SECOND

static nanos next_touch(const struct claim *claim)
{
    return moment_on(CLOCK_MONOTONIC) + nanos_max(claim->lease / 3, SHORTEST_TOUCH_INTERVAL);
}

/* On one machine nobody else gets the job while the daemon is away, so the command is ended only if
 * the worker itself stalls. */
static struct keeper_deadlines deadlines(const struct claimant *claimant, const struct claim *claim)
{
    if (!claimant->is_shared) {
        const nanos end = moment_on(CLOCK_MONOTONIC) + nanos_max(claim->lease, SHORTEST_STALL);
        return (struct keeper_deadlines){end, end + KEEPER_HASTY_KILL_DELAY};
    }
    const nanos kill_at = claim->renewed_at + claim->lease - nanos_min(claim->lease / 10, SECOND);
    return (struct keeper_deadlines){kill_at - nanos_min(claim->lease / 6, KEEPER_KILL_DELAY),
                                     kill_at};
}

static void renew_keeper(const struct claimant *claimant, struct run *run)
{
    if (run->stage == RUN_STARTED && !run->claim.is_revoked)
        child_renew(&run->child, deadlines(claimant, &run->claim));
}

bool claim_fits(const struct run *run, const struct timerd_event *assigned)
{
    if (run->id != assigned->id || run->claim.is_revoked)
        return false;
    /* After downtime, the firing may come again coalesced with later ones. */
    if (run->stage != RUN_FINISHED)
        return assigned->seq - assigned->count - assigned->skipped < run->seq &&
               run->seq <= assigned->seq;
    return run->seq == assigned->seq &&
           (run->outcome == RUN_SUCCEEDED || assigned->attempt <= run->attempt);
}

void claim_accept(const struct claimant *claimant, struct run *run,
                  const struct timerd_event *assigned)
{
    run->seq = assigned->seq;
    run->attempt = assigned->attempt;
    run->claim = (struct claim){
        .job = field_phrase(text_of(assigned->json), "job"),
        .lease = assigned->lease_ns,
    };
    /* Nothing says how long an assignment from another host was on its way. */
    if (claimant->is_shared) {
        run->claim.state = CLAIM_IN_DOUBT;
    } else {
        run->claim.touch_at = next_touch(&run->claim);
        renew_keeper(claimant, run);
    }
}

void claim_doubt(struct run *run)
{
    struct claim *claim = &run->claim;
    /* Even a lost claim is tried again: the daemon may have gone back to when it was held. */
    claim->state = CLAIM_IN_DOUBT;
    claim->is_carried = true;
    claim->is_announced = false;
    claim->touch_at = 0;
    claim->touch_request = 0;
    claim->report_request = 0;
}

bool claim_allows_start(const struct claimant *claimant, const struct run *run,
                        struct keeper_deadlines *lease, clockid_t *clock)
{
    /* A fleet's leases go on while this host is suspended. */
    *clock = claimant->is_shared ? CLOCK_BOOTTIME : CLOCK_MONOTONIC;
    *lease = deadlines(claimant, &run->claim);
    return run->claim.state == CLAIM_HELD && !run->claim.is_revoked &&
           moment_on(*clock) < lease->term_at;
}

static bool lose(struct run *run, bool has_expired)
{
    struct claim *claim = &run->claim;
    if (run->stage == RUN_QUEUED)
        return false;
    if (has_expired && claim->state != CLAIM_LOST)
        log_note(LOG_WARNING, run->name.text,
                 "the job's lease ran out; it may be given to another worker");
    if (has_expired && run->stage == RUN_STARTED) {
        claim->is_revoked = true;
        child_terminate_within(&run->child, KEEPER_HASTY_KILL_DELAY);
    }
    claim->state = CLAIM_LOST;
    claim->forget_at = NEVER;
    return !has_expired || run->stage == RUN_STARTED || run->outcome == RUN_SUCCEEDED;
}

static bool hear_revocation(struct run *run, struct text notice)
{
    if (field_is(notice, "reason", "lease_expired"))
        return lose(run, true);
    if (!field_is(notice, "reason", "aborted") || run->stage == RUN_FINISHED)
        return true;
    run->claim.is_revoked = true;
    /* Touches no longer renew the lease, and the answer must come within it. */
    if (run->stage == RUN_STARTED)
        child_terminate_within(&run->child, nanos_min(KEEPER_KILL_DELAY, run->claim.lease / 2));
    return true;
}

static bool hear_of_touch(const struct claimant *claimant, struct run *run,
                          const struct timerd_event *reply)
{
    struct claim *claim = &run->claim;
    claim->touch_request = 0;
    if (reply->status != TIMERD_OK || claim->is_revoked || claim->state == CLAIM_LOST)
        return true;
    if (reply->count == 0)
        return lose(run, claim->state == CLAIM_HELD);
    claim->state = CLAIM_HELD;
    claim->renewed_at = claim->touched_at;
    if (claimant->is_shared)
        renew_keeper(claimant, run);
    return true;
}

bool claim_hear(const struct claimant *claimant, struct run *run, const struct timerd_event *event)
{
    struct claim *claim = &run->claim;
    if (event->type == TIMERD_EVENT_REVOKED)
        return !field_is(text_of(event->json), "job", claim->job.text) ||
               hear_revocation(run, text_of(event->json));
    if (event->request == claim->touch_request)
        return hear_of_touch(claimant, run, event);
    if (event->request != claim->report_request)
        return true;
    claim->report_request = 0;
    if (event->status == TIMERD_STORE_UNAVAILABLE) {
        claim->report_at = moment_on(CLOCK_MONOTONIC) + REPORT_RETRY_DELAY;
        return true;
    }
    return event->status == TIMERD_OK && event->count == 0 && !claim->is_revoked &&
           lose(run, claim->state == CLAIM_HELD);
}

static void note_touch(struct claim *claim, int64_t request, nanos sent_at)
{
    if (claim->touch_request == 0) {
        claim->touch_request = request;
        claim->touched_at = sent_at;
    }
}

static bool takes_progress(const struct claimant *claimant, const struct run *run)
{
    return claimant->timerd && !claimant->lacks_progress && run->kind != RUN_WORK &&
           run->claim.state == CLAIM_HELD && run->child.pid > 0;
}

/* Sends at least one piece of the output, and more until `end`. Returns the last request. */
static int64_t send_progress(const struct claimant *claimant, struct run *run, int64_t end)
{
    struct buffer progress = {0};
    struct buffer params = {0};
    int64_t request;
    int pieces = 0;
    do {
        progress.length = 0;
        params.length = 0;
        put_string(&progress, "host", claimant->host.text);
        put_integer(&progress, "pid", run->child.pid);
        run->claim.output_sent =
            transcript_put_piece(&run->transcript, &progress, run->claim.output_sent);
        put_string(&params, "job", run->claim.job.text);
        put_json(&params, "progress", text_of(object_text(&progress)));
        request = timerd_send(claimant->timerd, "job.touch", object_text(&params));
    } while (run->claim.output_sent < end && ++pieces < MOST_PIECES_AT_ONCE);
    buffer_free(&progress);
    buffer_free(&params);
    return request;
}

static void keep_alive(const struct claimant *claimant, struct run *run, nanos *wake)
{
    struct claim *claim = &run->claim;
    const nanos now = moment_on(CLOCK_MONOTONIC);
    const nanos before = moment_on(CLOCK_BOOTTIME);
    /* A touch takes effect even while its reply waits behind a commit, so none is put off. */
    if (now >= claim->touch_at) {
        if (!claimant->is_shared)
            renew_keeper(claimant, run);
        if (claimant->timerd && claim->state != CLAIM_LOST)
            note_touch(claim, timerd_touch(claimant->timerd, claim->job.text), before);
        claim->touch_at = next_touch(claim);
    }
    *wake = nanos_min(*wake, claim->touch_at);

    /* Progress does wait for the reply, so that it cannot pile up. */
    if (!takes_progress(claimant, run) || claim->touch_request ||
        (claim->is_announced && claim->output_sent == run->transcript.length))
        return;
    if (now < claim->progress_at) {
        *wake = nanos_min(*wake, claim->progress_at);
        return;
    }
    if (!claimant->is_shared)
        renew_keeper(claimant, run);
    note_touch(claim, send_progress(claimant, run, run->transcript.length), before);
    claim->is_announced = true;
    claim->progress_at = now + PROGRESS_INTERVAL;
}

static int64_t hand_back(const struct claimant *claimant, struct run *run)
{
    const char *job = run->claim.job.text;
    if (run->stage == RUN_QUEUED)
        return timerd_release(claimant->timerd, job, 0);
    if (takes_progress(claimant, run) && run->claim.output_sent < run->result_offset)
        send_progress(claimant, run, run->result_offset);
    transcript_close(&run->transcript);
    run->result_offset = 0;
    return (run->outcome == RUN_SUCCEEDED ? timerd_ack
            : run->outcome == RUN_HOPELESS
                ? timerd_fail
                : timerd_retry)(claimant->timerd, job, object_text(&run->result));
}

bool claim_tend(const struct claimant *claimant, struct run *run, nanos *wake)
{
    struct claim *claim = &run->claim;
    const nanos now = moment_on(CLOCK_MONOTONIC);
    if (run->stage == RUN_STARTED ||
        (run->stage == RUN_QUEUED && !claimant->is_stopping && !claim->is_revoked)) {
        keep_alive(claimant, run, wake);
    } else if (claim->state == CLAIM_LOST) {
        claim->forget_at = nanos_min(claim->forget_at, now + ADOPTION_PATIENCE + claim->lease);
        *wake = nanos_min(*wake, claim->forget_at);
        return !claim->is_revoked && now < claim->forget_at;
    } else if (now < claim->report_at) {
        *wake = nanos_min(*wake, claim->report_at);
    } else if (claimant->timerd && !claim->report_request) {
        claim->touch_request = 0;
        claim->report_request = hand_back(claimant, run);
    }
    return true;
}
