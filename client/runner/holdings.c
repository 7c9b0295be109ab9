#include "client/runner/holdings.h"

#include <sys/utsname.h>

#include "client/common/describe.h"
#include "client/common/json.h"

/* Alerts have places of their own, so that commands that hang cannot keep them waiting. */
#define MOST_ALERTS 4
#define TAKE_RETRY_DELAY SECOND

/* A burst of output waits in memory to be sent as progress. Only a few runs get room for a large
 * one, which bounds the total. */
#define LARGE_TRANSCRIPT_BYTES (512 * KIB)
#define SMALL_TRANSCRIPT_BYTES (16 * KIB)
#define MOST_LARGE_TRANSCRIPTS 4

void holdings_start(struct holdings *holdings, const struct work *work)
{
    struct utsname machine = {0};
    uname(&machine);
    text_make_printable(machine.nodename);
    *holdings = (struct holdings){
        .work = work,
        .queues = {{work->queue, work->program ? RUN_WORK : RUN_COMMAND, .places = work->jobs},
                   {RUN_FAILURES_QUEUE_NAME, RUN_ALERT, .places = MOST_ALERTS}},
        .queue_count = work->program ? 1 : 2,
        .claimant = {.is_shared = work->is_shared, .host = phrase_of("%s", machine.nodename)},
    };
}

/* Returns the slot of the next run. */
static struct run **keep_if(bool is_kept, struct run **slot)
{
    struct run *run = *slot;
    if (is_kept)
        return &run->next;
    *slot = run->next;
    run_free(run);
    return slot;
}

void holdings_end(struct holdings *holdings)
{
    relays_close(&holdings->relays);
    while (holdings->runs)
        keep_if(false, &holdings->runs);
}

void holdings_use(struct holdings *holdings, struct timerd *timerd)
{
    const bool has_changed = timerd != holdings->claimant.timerd;
    holdings->claimant.timerd = timerd;
    if (!has_changed)
        return;
    if (timerd)
        timerd_use_async(timerd, true);
    holdings->claimant.lacks_progress = false;
    for (size_t i = 0; i < holdings->queue_count; i++) {
        holdings->queues[i].prefetch = 0;
        holdings->queues[i].take_request = 0;
        holdings->queues[i].take_at = 0;
    }
    for (struct run *run = holdings->runs; run; run = run->next)
        claim_doubt(run);
}

static void accept_job(struct holdings *holdings, const struct timerd_event *assigned)
{
    const bool is_alert = holdings->queue_count > 1 &&
                          text_equal(text_of(assigned->queue), TEXT(RUN_FAILURES_QUEUE_NAME));
    struct run **slot = &holdings->runs;
    while (*slot && !claim_fits(*slot, assigned))
        slot = &(*slot)->next;
    if (!*slot)
        *slot = run_new(assigned, holdings->queues[is_alert].kind);
    claim_accept(&holdings->claimant, *slot, assigned);
}

static enum status hear_refusal(struct holdings *holdings, const struct timerd_event *reply)
{
    /* The daemon of release 1.0 knows no progress. */
    if (field_is(scan_find(text_of(reply->json), "data"), "param", "progress")) {
        holdings->claimant.lacks_progress = true;
        return STATUS_DONE;
    }
    const char *why = reply->message ? reply->message : timerd_status_name(reply->status);
    for (size_t i = 0; i < holdings->queue_count; i++) {
        struct holdings_queue *queue = &holdings->queues[i];
        if (reply->request != queue->take_request)
            continue;
        if (reply->status != TIMERD_STORE_UNAVAILABLE && reply->status != TIMERD_LIMIT)
            return FAIL(status_for(reply->status), "%s", why);
        if (queue->take_at == 0)
            complain("cannot take the queue '%s' yet, and will go on trying: %s", queue->name, why);
        queue->prefetch = 0;
        queue->take_at = moment_on(CLOCK_MONOTONIC) + TAKE_RETRY_DELAY;
        return STATUS_DONE;
    }
    complain("%s", why);
    return STATUS_DONE;
}

enum status holdings_hear(struct holdings *holdings, const struct timerd_event *event)
{
    if (event->type == TIMERD_EVENT_JOB)
        accept_job(holdings, event);
    if (event->type != TIMERD_EVENT_REPLY && event->type != TIMERD_EVENT_REVOKED)
        return STATUS_DONE;
    for (struct run **slot = &holdings->runs; *slot;)
        slot = keep_if(claim_hear(&holdings->claimant, *slot, event), slot);
    return event->status == TIMERD_OK ? STATUS_DONE : hear_refusal(holdings, event);
}

int64_t holdings_count_running(const struct holdings *holdings)
{
    int64_t count = 0;
    for (const struct run *run = holdings->runs; run; run = run->next)
        count += run->stage == RUN_STARTED;
    return count;
}

void holdings_tend_runs(struct holdings *holdings, bool must_end, nanos *wake)
{
    for (struct run *run = holdings->runs; run; run = run->next) {
        if (run->stage != RUN_STARTED)
            continue;
        if (must_end)
            child_terminate(&run->child);
        run_tend(run, &holdings->relays, wake);
    }
}

/* After a restart a different job may come before one that is to be adopted, so there can be more
 * jobs than places. */
static void start_if_room(struct holdings *holdings, struct run *queued)
{
    const struct work *work = holdings->work;
    struct keeper_deadlines lease;
    struct child_plan plan = {
        .argv = work->program, .kill_after = work->kill_after, .lease = &lease};
    int64_t places = holdings->queues[queued->kind == RUN_ALERT].places;
    int large = 0;
    for (const struct run *run = holdings->runs; run; run = run->next) {
        large += run->transcript.capacity == LARGE_TRANSCRIPT_BYTES;
        if (run->stage != RUN_STARTED || run->kind != queued->kind)
            continue;
        if (--places == 0 || strcmp(run->name.text, queued->name.text) == 0)
            return;
    }
    const bool is_large = queued->kind == RUN_COMMAND && large < MOST_LARGE_TRANSCRIPTS;
    if (claim_allows_start(&holdings->claimant, queued, &lease, &plan.lease_clock))
        run_start(queued, plan, is_large ? LARGE_TRANSCRIPT_BYTES : SMALL_TRANSCRIPT_BYTES,
                  &holdings->relays);
}

void holdings_start_runs(struct holdings *holdings)
{
    for (struct run *run = holdings->runs; run; run = run->next)
        if (run->stage == RUN_QUEUED)
            start_if_room(holdings, run);
}

static void take(struct holdings *holdings, struct holdings_queue *queue, nanos *wake)
{
    int64_t prefetch = queue->places;
    for (const struct run *run = holdings->runs; run; run = run->next)
        prefetch -=
            run->kind == queue->kind && run->claim.is_carried && run->claim.state != CLAIM_LOST;
    if (prefetch < 0 || holdings->claimant.is_stopping)
        prefetch = 0;
    if (prefetch == queue->prefetch)
        return;
    if (moment_on(CLOCK_MONOTONIC) < queue->take_at) {
        *wake = nanos_min(*wake, queue->take_at);
        return;
    }
    struct buffer params = {0};
    put_string(&params, "queue", queue->name);
    put_integer(&params, "prefetch", prefetch);
    if (holdings->claimant.is_shared)
        put_json(&params, "shared", TEXT("true"));
    queue->take_request = timerd_send(holdings->claimant.timerd, "job.take", object_text(&params));
    queue->prefetch = prefetch;
    buffer_free(&params);
}

void holdings_tell_daemon(struct holdings *holdings, nanos *wake)
{
    for (size_t i = 0; holdings->claimant.timerd && i < holdings->queue_count; i++)
        take(holdings, &holdings->queues[i], wake);
    for (struct run **slot = &holdings->runs; *slot;)
        slot = keep_if(claim_tend(&holdings->claimant, *slot, wake), slot);
}
