#include "client/runner/lease.h"

#include "client/common/json.h"
#include "client/runner/log.h"

/* Beyond its lease, how long a finished run waits for its job to be assigned again. */
#define ADOPTION_PATIENCE (10 * MINUTE)
#define SHORTEST_TOUCH_INTERVAL (5 * MILLISECOND)
/* So that nearly all of a long lease is left when a fleet's database goes away. */
#define LONGEST_TOUCH_INTERVAL (20 * SECOND)
#define PROGRESS_INTERVAL (100 * MILLISECOND)
#define MOST_PIECES_AT_ONCE 100
#define RETRY_DELAY SECOND

static nanos next_touch(const struct lease *lease)
{
    const nanos interval = nanos_min(lease->length / 3, LONGEST_TOUCH_INTERVAL);
    return moment_on(CLOCK_MONOTONIC) + nanos_max(interval, SHORTEST_TOUCH_INTERVAL);
}

/* On one machine nobody else gets the job while the daemon is away, so the command is ended only if
 * the worker itself stalls. A fleet's leases go on even while this host is suspended. */
static struct keeper_deadlines deadlines(const struct lease_holder *holder,
                                         const struct lease *lease)
{
    const bool is_shared = holder->is_shared;
    const nanos kill_at = (is_shared ? lease->renewed_at : lease->sent_at) + lease->length -
                          nanos_min(lease->length / 10, SECOND);
    const nanos notice =
        nanos_min(lease->length / 6, is_shared ? KEEPER_KILL_DELAY : KEEPER_HASTY_KILL_DELAY);
    return (struct keeper_deadlines){kill_at - notice, kill_at,
                                     is_shared ? CLOCK_BOOTTIME : CLOCK_MONOTONIC};
}

static void renew_keeper(const struct lease_holder *holder, struct run *run)
{
    if (run->stage == RUN_STARTED && !run->lease.is_revoked)
        child_renew(&run->child, deadlines(holder, &run->lease),
                    holder->timerd ? timerd_fd(holder->timerd) : -1);
}

bool lease_fits(const struct run *run, const struct timerd_event *assigned)
{
    if (run->source.id != assigned->id || run->lease.is_revoked)
        return false;
    /* After downtime, the firing may come again coalesced with later ones. */
    if (run->stage != RUN_FINISHED)
        return assigned->seq - assigned->count - assigned->skipped < run->source.seq &&
               run->source.seq <= assigned->seq;
    return run->source.seq == assigned->seq &&
           (run->outcome == RUN_SUCCEEDED || assigned->attempt <= run->source.attempt);
}

void lease_accept(struct run *run, const struct timerd_event *assigned)
{
    run->source.seq = assigned->seq;
    run->source.attempt = assigned->attempt;
    run->lease = (struct lease){
        .state = LEASE_IN_DOUBT,
        .job = field_phrase(text_of(assigned->json), "job"),
        .length = assigned->lease_ns,
        .sent_at = run->lease.sent_at,
        .renewed_at = run->lease.renewed_at,
    };
    run->assignment.length = 0;
    if (run->stage < RUN_STARTED)
        buffer_add(&run->assignment, text_of(assigned->json));
}

void lease_doubt(struct run *run)
{
    struct lease *lease = &run->lease;
    /* Even a lost lease is tried again: the daemon may have gone back to when it was held. */
    lease->state = LEASE_IN_DOUBT;
    lease->is_carried = true;
    lease->is_announced = false;
    lease->touch_at = 0;
    lease->touch_request = 0;
    lease->report_request = 0;
}

bool lease_allows_start(const struct lease_holder *holder, const struct run *run,
                        struct keeper_deadlines *limits)
{
    *limits = deadlines(holder, &run->lease);
    return run->lease.state == LEASE_HELD && !run->lease.is_revoked &&
           moment_on(limits->clock) < limits->term_at;
}

static bool lose(struct run *run, bool has_expired)
{
    struct lease *lease = &run->lease;
    if (run->stage < RUN_STARTED)
        return false;
    if (has_expired && lease->state != LEASE_LOST)
        log_say(LOG_ENTRY_NOTE, LOG_WARNING, &run->source,
                "the job's lease ran out; it may be given to another worker");
    if (has_expired && run->stage == RUN_STARTED) {
        lease->is_revoked = true;
        child_terminate_within(&run->child, KEEPER_HASTY_KILL_DELAY);
    }
    lease->state = LEASE_LOST;
    lease->forget_at = NEVER;
    return !has_expired || run->stage == RUN_STARTED || run->outcome == RUN_SUCCEEDED;
}

static bool hear_revocation(struct run *run, struct text notice)
{
    if (field_is(notice, "reason", "cancelled") || field_is(notice, "reason", "replaced"))
        return true;
    if (!field_is(notice, "reason", "aborted"))
        return lose(run, true);
    if (run->stage == RUN_FINISHED)
        return true;
    run->lease.is_revoked = true;
    /* Touches no longer renew the lease, and the answer must come within it. */
    if (run->stage == RUN_STARTED)
        child_terminate_within(&run->child, nanos_min(KEEPER_KILL_DELAY, run->lease.length / 2));
    return true;
}

static bool hear_of_touch(const struct lease_holder *holder, struct run *run,
                          const struct timerd_event *reply)
{
    struct lease *lease = &run->lease;
    lease->touch_request = 0;
    if (reply->status != TIMERD_OK)
        lease->touch_at = nanos_min(lease->touch_at, moment_on(CLOCK_MONOTONIC) + RETRY_DELAY);
    if (reply->status != TIMERD_OK || lease->is_revoked || lease->state == LEASE_LOST)
        return true;
    if (reply->count == 0)
        return lose(run, lease->state == LEASE_HELD);
    lease->state = LEASE_HELD;
    lease->is_carried = false;
    lease->renewed_at = lease->touched_at;
    if (holder->is_shared)
        renew_keeper(holder, run);
    return true;
}

bool lease_hear(const struct lease_holder *holder, struct run *run,
                const struct timerd_event *event)
{
    struct lease *lease = &run->lease;
    if (event->type == TIMERD_EVENT_REVOKED)
        return !field_is(text_of(event->json), "job", lease->job.text) ||
               hear_revocation(run, text_of(event->json));
    if (event->request == lease->touch_request)
        return hear_of_touch(holder, run, event);
    if (event->request != lease->report_request)
        return true;
    lease->report_request = 0;
    if (event->status == TIMERD_STORE_UNAVAILABLE) {
        lease->report_at = moment_on(CLOCK_MONOTONIC) + RETRY_DELAY;
        return true;
    }
    return event->status == TIMERD_OK && event->count == 0 && !lease->is_revoked &&
           lose(run, lease->state == LEASE_HELD);
}

static void note_touch(struct lease *lease, int64_t request, nanos sent_at)
{
    if (lease->touch_request == 0) {
        lease->touch_request = request;
        lease->touched_at = sent_at;
    }
}

static bool takes_progress(const struct lease_holder *holder, const struct run *run)
{
    return holder->timerd && run->kind != RUN_WORK && run->lease.state == LEASE_HELD &&
           run->child.pid > 0;
}

/* Sends at least one piece of the output, and more until `end`. Returns the last request. */
static int64_t send_progress(const struct lease_holder *holder, struct run *run, int64_t end)
{
    int64_t request;
    int pieces = 0;
    do {
        AUTO(buffer) progress = {0};
        put_string(&progress, "host", holder->host.text);
        put_integer(&progress, "pid", run->child.pid);
        run->lease.output_sent =
            transcript_put_piece(&run->transcript, &progress, run->lease.output_sent);
        request = timerd_send(holder->timerd, "job.touch",
                              OBJECT(STRING("job", run->lease.job.text),
                                     JSON("progress", text_of(object_text(&progress)))));
    } while (run->lease.output_sent < end && ++pieces < MOST_PIECES_AT_ONCE);
    return request;
}

static void keep_alive(const struct lease_holder *holder, struct run *run, nanos *wake)
{
    struct lease *lease = &run->lease;
    const nanos now = moment_on(CLOCK_MONOTONIC);
    const nanos before = moment_on(CLOCK_BOOTTIME);
    /* It was confirmed too long ago to start on. */
    if (run->stage == RUN_ADMITTED && lease->state == LEASE_HELD) {
        lease->state = LEASE_IN_DOUBT;
        lease->touch_request = 0;
        lease->touch_at = 0;
    }
    /* A touch takes effect even while its reply waits behind a commit, so none is put off. */
    if (now >= lease->touch_at) {
        if (holder->timerd && lease->state != LEASE_LOST)
            note_touch(lease, timerd_touch(holder->timerd, lease->job.text), before);
        lease->sent_at = now;
        renew_keeper(holder, run);
        lease->touch_at = next_touch(lease);
    }
    *wake = nanos_min(*wake, lease->touch_at);

    /* Progress does wait for the reply, so that it cannot pile up. */
    if (!takes_progress(holder, run) || lease->touch_request ||
        (lease->is_announced && lease->output_sent == run->transcript.length))
        return;
    if (now < lease->progress_at) {
        *wake = nanos_min(*wake, lease->progress_at);
        return;
    }
    note_touch(lease, send_progress(holder, run, run->transcript.length), before);
    lease->sent_at = now;
    renew_keeper(holder, run);
    lease->is_announced = true;
    lease->progress_at = now + PROGRESS_INTERVAL;
}

static int64_t hand_back(const struct lease_holder *holder, struct run *run)
{
    const char *job = run->lease.job.text;
    if (run->stage < RUN_STARTED)
        return timerd_release(holder->timerd, job, 0);
    if (takes_progress(holder, run) && run->lease.output_sent < run->result_offset)
        send_progress(holder, run, run->result_offset);
    transcript_close(&run->transcript);
    run->result_offset = 0;
    static const char *const methods[] = {[RUN_FAILED] = "job.retry",
                                          [RUN_SUCCEEDED] = "job.ack",
                                          [RUN_DECLINED] = "job.skip",
                                          [RUN_HOPELESS] = "job.fail"};
    return timerd_send(holder->timerd, methods[run->outcome],
                       OBJECT(STRING("job", job),
                              JSON("result", text_of(object_text(&run->result))),
                              SECONDS("ran_for", run->length)));
}

bool lease_tend(const struct lease_holder *holder, struct run *run, nanos *wake)
{
    struct lease *lease = &run->lease;
    const nanos now = moment_on(CLOCK_MONOTONIC);
    if (run->stage == RUN_STARTED ||
        (run->stage < RUN_STARTED && !holder->is_stopping && !lease->is_revoked)) {
        if (run->stage != RUN_QUEUED)
            keep_alive(holder, run, wake);
    } else if (lease->state == LEASE_LOST) {
        lease->forget_at = nanos_min(lease->forget_at, now + ADOPTION_PATIENCE + lease->length);
        *wake = nanos_min(*wake, lease->forget_at);
        return !lease->is_revoked && now < lease->forget_at;
    } else if (now < lease->report_at) {
        *wake = nanos_min(*wake, lease->report_at);
    } else if (holder->timerd && !lease->report_request) {
        lease->touch_request = 0;
        lease->report_request = hand_back(holder, run);
    }
    return true;
}
