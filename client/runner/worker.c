#include "client/runner/worker.h"

#include <pwd.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "client/common/json.h"
#include "client/common/output.h"
#include "proto/command_payload.h"
#include "proto/name.h"

/* Alerts have places of their own, so that commands that hang cannot keep them waiting. */
#define MOST_ALERTS 4
#define TAKE_RETRY_DELAY SECOND

/* A burst of output waits in memory to be sent as progress. Only a few runs get room for a large
 * one, which bounds the total. */
#define LARGE_TRANSCRIPT_BYTES (512 * KIB)
#define SMALL_TRANSCRIPT_BYTES (16 * KIB)
#define MOST_LARGE_TRANSCRIPTS 4

void worker_start(struct worker *worker, const struct work *work)
{
    struct utsname machine = {0};
    uname(&machine);
    text_make_printable(machine.nodename);
    *worker = (struct worker){
        .work = work,
        .queues = {{work->queue, work->program ? RUN_WORK : RUN_COMMAND, .places = work->jobs},
                   {RUN_FAILURES_QUEUE_NAME, RUN_ALERT, .places = MOST_ALERTS}},
        .queue_count = work->program ? 1 : 2,
        .holder = {.is_shared = work->is_shared, .host = phrase_of("%s", machine.nodename)},
    };
    /* A runner that systemd started needs no login, so nothing else would stop it with its account.
     */
    const struct passwd *user =
        !work->program && getenv("INVOCATION_ID") ? getpwuid(geteuid()) : NULL;
    worker->account = phrase_of("%s", user ? user->pw_name : "");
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

void worker_end(struct worker *worker)
{
    relays_close(&worker->relays);
    while (worker->runs)
        keep_if(false, &worker->runs);
}

void worker_use(struct worker *worker, struct timerd *timerd)
{
    const bool has_changed = timerd != worker->holder.timerd;
    worker->holder.timerd = timerd;
    if (!has_changed)
        return;
    if (timerd)
        timerd_use_async(timerd, true);
    worker->last_refusal.text[0] = '\0';
    for (size_t i = 0; i < worker->queue_count; i++) {
        worker->queues[i].prefetch = -1;
        worker->queues[i].take_request = 0;
        worker->queues[i].take_at = 0;
    }
    /* The daemon takes back a job that was never touched. */
    for (struct run **slot = &worker->runs; *slot;) {
        lease_doubt(*slot);
        slot = keep_if((*slot)->stage != RUN_QUEUED, slot);
    }
}

static void accept_job(struct worker *worker, const struct timerd_event *assigned)
{
    const bool is_alert = worker->queue_count > 1 &&
                          text_equal(text_of(assigned->queue), TEXT(RUN_FAILURES_QUEUE_NAME));
    struct run **slot = &worker->runs;
    while (*slot && !lease_fits(*slot, assigned))
        slot = &(*slot)->next;
    if (!*slot)
        *slot = run_new(assigned, worker->queues[is_alert].kind);
    lease_accept(*slot, assigned);
}

static enum status hear_refusal(struct worker *worker, const struct timerd_event *reply)
{
    const char *why = reply->message ? reply->message : timerd_status_name(reply->status);
    for (size_t i = 0; i < worker->queue_count; i++) {
        struct worker_queue *queue = &worker->queues[i];
        if (reply->request != queue->take_request)
            continue;
        /* Any other refusal may pass, as when the daemon has yet to be restarted after an upgrade.
         */
        if (reply->status == TIMERD_DENIED)
            return FAIL(status_for(reply->status), "%s", why);
        if (queue->take_at == 0)
            complain("cannot take the queue '%s' yet, and will go on trying: %s", queue->name, why);
        queue->prefetch = -1;
        queue->take_at = moment_on(CLOCK_MONOTONIC) + TAKE_RETRY_DELAY;
        return STATUS_DONE;
    }
    /* An outage would repeat it for each run, every second. */
    const struct phrase refusal = phrase_of("%s", why);
    if (strcmp(refusal.text, worker->last_refusal.text) != 0)
        complain("%s", why);
    worker->last_refusal = refusal;
    return STATUS_DONE;
}

enum status worker_hear(struct worker *worker, const struct timerd_event *event)
{
    if (event->type == TIMERD_EVENT_JOB)
        accept_job(worker, event);
    if (event->type != TIMERD_EVENT_REPLY && event->type != TIMERD_EVENT_REVOKED)
        return STATUS_DONE;
    /* From the reply to job.take. */
    worker->holder.is_shared |= field_is_true(text_of(event->json), "fleet");
    for (struct run **slot = &worker->runs; *slot;)
        slot = keep_if(lease_hear(&worker->holder, *slot, event), slot);
    return event->status == TIMERD_OK ? STATUS_DONE : hear_refusal(worker, event);
}

int64_t worker_count_running(const struct worker *worker)
{
    int64_t count = 0;
    for (const struct run *run = worker->runs; run; run = run->next)
        count += run->stage == RUN_STARTED;
    return count;
}

void worker_tend_runs(struct worker *worker, bool must_end, nanos *wake)
{
    for (struct run *run = worker->runs; run; run = run->next) {
        if (run->stage != RUN_STARTED)
            continue;
        if (must_end)
            child_terminate(&run->child);
        run_tend(run, &worker->relays, wake);
    }
}

/* The daemon keeps apart the runs that it counts. But after a restart or a lost lease, a command
 * may still be running that it does not. One that is being ended may have held any limit. */
static bool must_wait_for(const struct run *queued, const struct run *other)
{
    const bool has_same_name = strcmp(other->source.name.text, queued->source.name.text) == 0;
    if (queued->kind == RUN_ALERT)
        return has_same_name;
    return other->stage == RUN_STARTED && other->lease.state != LEASE_HELD &&
           (has_same_name || other->lease.is_revoked ||
            (other->key.text[0] && strcmp(other->key.text, queued->key.text) == 0));
}

/* After a restart a different job may come before one that is to be adopted, so there can be more
 * jobs than places. */
static bool has_place(const struct worker *worker, const struct run *queued)
{
    int64_t places = worker->queues[queued->kind == RUN_ALERT].places;
    for (const struct run *run = worker->runs; run; run = run->next)
        if ((run->stage == RUN_ADMITTED || run->stage == RUN_STARTED) &&
            run->kind == queued->kind && (--places == 0 || must_wait_for(queued, run)))
            return false;
    return true;
}

static void start(struct worker *worker, struct run *admitted,
                  const struct keeper_deadlines *limits)
{
    int large = 0;
    for (const struct run *run = worker->runs; run; run = run->next)
        large += run->transcript.capacity == LARGE_TRANSCRIPT_BYTES;
    const bool is_large = admitted->kind == RUN_COMMAND && large < MOST_LARGE_TRANSCRIPTS;
    const struct child_plan plan = {
        .argv = worker->work->program,
        .kill_after = worker->work->kill_after,
        .account = worker->account.text[0] ? worker->account.text : NULL,
        .lease = limits,
        .connection = timerd_fd(worker->holder.timerd),
    };
    run_start(admitted, plan, is_large ? LARGE_TRANSCRIPT_BYTES : SMALL_TRANSCRIPT_BYTES,
              &worker->relays);
}

void worker_start_runs(struct worker *worker)
{
    struct keeper_deadlines limits;
    for (struct run *run = worker->runs; run; run = run->next) {
        if (run->stage == RUN_QUEUED && has_place(worker, run))
            run->stage = RUN_ADMITTED;
        if (run->stage == RUN_ADMITTED && lease_allows_start(&worker->holder, run, &limits))
            start(worker, run, &limits);
    }
}

static void take(struct worker *worker, struct worker_queue *queue, nanos *wake)
{
    int64_t prefetch = queue->places;
    for (const struct run *run = worker->runs; run; run = run->next)
        prefetch -=
            run->kind == queue->kind && run->lease.is_carried && run->lease.state != LEASE_LOST;
    if (prefetch < 0 || worker->holder.is_stopping)
        prefetch = 0;
    if (prefetch == queue->prefetch)
        return;
    if (moment_on(CLOCK_MONOTONIC) < queue->take_at) {
        *wake = nanos_min(*wake, queue->take_at);
        return;
    }
    AUTO(buffer) params = {0};
    put_string(&params, "queue", queue->name);
    put_integer(&params, "prefetch", prefetch);
    put_flag(&params, "shared", worker->work->is_shared);
    put_flag(&params, "confirm", true);
    struct fault ignored;
    if (name_check(text_of(worker->holder.host.text), &ignored))
        put_string(&params, "host", worker->holder.host.text);
    put_strings(&params, "labels", worker->work->labels);
    queue->take_request = timerd_send(worker->holder.timerd, "job.take", object_text(&params));
    queue->prefetch = prefetch;
}

void worker_tell_daemon(struct worker *worker, nanos *wake)
{
    for (size_t i = 0; worker->holder.timerd && i < worker->queue_count; i++)
        take(worker, &worker->queues[i], wake);
    for (struct run **slot = &worker->runs; *slot;)
        slot = keep_if(lease_tend(&worker->holder, *slot, wake), slot);
}
