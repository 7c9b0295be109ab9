/* Nothing here waits for the daemon, so commands are tended even while it is hung or away.
 *
 * A restart must not start a command twice. After one, each job in hand is touched. If the daemon
 * had saved the assignment, the job goes on under its old string. If not, the claim is lost and the
 * job will be assigned again under a new one, which the run that is under way, or has finished
 * unreported, adopts. A different job may come first; it waits here for a free place. */
#include "client/cli/runner/supervisor.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "client/cli/link/json.h"
#include "client/cli/runner/run.h"

/* Beyond its lease, how long a finished run waits for its job to be assigned again. */
#define ADOPTION_PATIENCE (10 * MINUTE)
/* How long a stopping worker waits to hand in its last results. */
#define PARTING_PATIENCE (10 * SECOND)
#define SHORTEST_TOUCH_INTERVAL (5 * MILLISECOND)

struct worker {
    struct session *session;
    const struct work *work;
    struct run *runs; /* oldest first */
    struct relays relays;
    struct stop_request stop;
    enum status status;
    int signals;
    int64_t prefetch; /* as last asked of this connection */
    int64_t take_request;
    nanos give_up_at;
    nanos wake;
};

static void wake_by(struct worker *worker, nanos time)
{
    worker->wake = nanos_min(worker->wake, time);
}

static void drop(struct worker *worker, struct run *run)
{
    struct run **link = &worker->runs;
    while (*link != run)
        link = &(*link)->next;
    *link = run->next;
    run_free(run);
}

static void fail(struct worker *worker, enum status status)
{
    worker->status = status;
    worker->stop.gently = true;
}

static nanos next_touch(const struct run *run)
{
    return clock_now(CLOCK_MONOTONIC) + nanos_max(run->lease / 3, SHORTEST_TOUCH_INTERVAL);
}

static bool is_same_job(const struct run *run, const struct timerd_event *assigned)
{
    if (run->id != assigned->id)
        return false;
    /* After downtime, the firing may come again coalesced with later ones. */
    if (run->stage != RUN_FINISHED)
        return assigned->seq - assigned->count - assigned->skipped < run->seq &&
               run->seq <= assigned->seq;
    return run->seq == assigned->seq && (run->succeeded || assigned->attempt <= run->attempt);
}

static void accept_job(struct worker *worker, const struct timerd_event *assigned)
{
    struct run **link = &worker->runs;
    while (*link && !is_same_job(*link, assigned))
        link = &(*link)->next;
    if (!*link)
        *link = run_new(assigned);
    struct run *run = *link;
    run->job = field_phrase(text_of(assigned->json), "job");
    run->seq = assigned->seq;
    run->attempt = assigned->attempt;
    run->lease = assigned->lease_ns;
    run->claim = CLAIM_HELD;
    run->is_carried = false;
    run->touch_at = next_touch(run);
    run->touch_request = 0;
    run->report_request = 0;
}

static void lose_claim(struct worker *worker, struct run *run)
{
    if (run->stage == RUN_QUEUED) {
        drop(worker, run);
        return;
    }
    if (!run->is_carried && run->claim == CLAIM_HELD)
        complain("%s: the job's lease ran out; it may be given to another worker", run->name.text);
    run->claim = CLAIM_LOST;
    run->forget_at = NEVER;
}

static void take_reply(struct worker *worker, const struct timerd_event *reply)
{
    if (reply->status != TIMERD_OK)
        complain("%s", reply->message ? reply->message : timerd_status_name(reply->status));
    if (reply->request == worker->take_request && reply->status != TIMERD_OK)
        fail(worker, status_for(reply->status));
    const bool is_unknown = reply->status == TIMERD_OK && reply->count == 0;
    for (struct run *run = worker->runs; run; run = run->next) {
        const bool is_report = reply->request == run->report_request;
        if (!is_report && reply->request != run->touch_request)
            continue;
        *(is_report ? &run->report_request : &run->touch_request) = 0;
        if (is_unknown)
            lose_claim(worker, run);
        else if (is_report)
            drop(worker, run);
        else
            run->claim = CLAIM_HELD;
        return;
    }
}

static void note_disconnection(struct worker *worker)
{
    worker->prefetch = 0;
    worker->take_request = 0;
    for (struct run *run = worker->runs; run; run = run->next) {
        /* Even a lost claim is tried again: the daemon may have gone back to when it was held. */
        run->claim = CLAIM_IN_DOUBT;
        run->is_carried = true;
        run->touch_at = 0;
        run->touch_request = 0;
        run->report_request = 0;
    }
}

static void hear_daemon(struct worker *worker)
{
    struct session *session = worker->session;
    if (!session->timerd && worker->status == STATUS_DONE) {
        const enum status status = session_reconnect(session);
        if (status != STATUS_DONE && status != STATUS_NO_DAEMON && status != STATUS_TIMED_OUT)
            fail(worker, status);
    }
    if (session->timerd) {
        timerd_use_async(session->timerd, true);
        const struct timerd_event *event;
        int returned;
        while ((returned = timerd_next(session->timerd, 0, &event)) > 0) {
            if (event->type == TIMERD_EVENT_JOB)
                accept_job(worker, event);
            else if (event->type == TIMERD_EVENT_REPLY)
                take_reply(worker, event);
        }
        if (session_check(session, returned) != STATUS_DONE) {
            session_end(session);
            note_disconnection(worker);
        }
    }
    if (!session->timerd && worker->status == STATUS_DONE)
        wake_by(worker, session->retry_at);
}

/* Returns how many are still running. */
static int64_t tend_commands(struct worker *worker)
{
    pid_t pid;
    for (int wait_status; children_reap(&pid, &wait_status);)
        for (struct run *run = worker->runs; run; run = run->next)
            child_note_exit(&run->child, pid, wait_status);

    int64_t running = 0;
    for (struct run *run = worker->runs; run; run = run->next) {
        if (run->stage != RUN_STARTED)
            continue;
        if (worker->stop.urgently)
            child_terminate(&run->child);
        if (child_tend(&run->child, &worker->wake))
            run_finish(run, &worker->relays);
        else
            running++;
    }
    return running;
}

static bool name_is_running(const struct worker *worker, const char *name)
{
    for (const struct run *run = worker->runs; run; run = run->next)
        if (run->stage == RUN_STARTED && strcmp(run->name.text, name) == 0)
            return true;
    return false;
}

static void start_commands(struct worker *worker, int64_t running)
{
    const struct work *work = worker->work;
    for (struct run *run = worker->runs; run && running < work->jobs; run = run->next) {
        if (run->stage != RUN_QUEUED || run->claim != CLAIM_HELD ||
            name_is_running(worker, run->name.text))
            continue;
        run_start(run, work->program, work->kill_after, &worker->relays);
        running += run->stage == RUN_STARTED && !child_tend(&run->child, &worker->wake);
    }
}

static int64_t hand_back(struct timerd *timerd, struct run *run)
{
    if (run->stage == RUN_FINISHED)
        return (run->succeeded ? timerd_ack : timerd_retry)(timerd, run->job.text,
                                                            object_text(&run->result));
    struct buffer params = {0};
    put_string(&params, "job", run->job.text);
    const int64_t request = timerd_send(timerd, "job.release", object_text(&params));
    buffer_free(&params);
    return request;
}

static void speak_for(struct worker *worker, struct run *run)
{
    struct timerd *timerd = worker->session->timerd;
    const nanos now = clock_now(CLOCK_MONOTONIC);
    if (run->claim == CLAIM_LOST && run->stage == RUN_FINISHED) {
        run->forget_at = nanos_min(run->forget_at, nanos_add(now + ADOPTION_PATIENCE, run->lease));
        wake_by(worker, run->forget_at);
        if (now >= run->forget_at)
            drop(worker, run);
    } else if (run->claim == CLAIM_LOST || run->report_request) {
        return;
    } else if (run->stage == RUN_FINISHED || (run->stage == RUN_QUEUED && worker->stop.gently)) {
        run->touch_request = 0;
        run->report_request = hand_back(timerd, run);
    } else {
        /* A touch takes effect even while its reply waits behind a commit, so none is put off. */
        if (now >= run->touch_at) {
            const int64_t request = timerd_touch(timerd, run->job.text);
            run->touch_request = run->touch_request ? run->touch_request : request;
            run->touch_at = next_touch(run);
        }
        wake_by(worker, run->touch_at);
    }
}

static void tell_daemon(struct worker *worker)
{
    int64_t prefetch = worker->work->jobs;
    for (const struct run *run = worker->runs; run; run = run->next)
        prefetch -= run->is_carried && run->claim != CLAIM_LOST;
    if (prefetch < 0 || worker->stop.gently)
        prefetch = 0;
    if (prefetch != worker->prefetch)
        worker->take_request =
            timerd_take(worker->session->timerd, worker->work->queue, (int)prefetch);
    worker->prefetch = prefetch;
    for (struct run *run = worker->runs, *next; run; run = next) {
        next = run->next;
        speak_for(worker, run);
    }
}

/* For a stopping worker whose commands have all ended. */
static bool may_leave(struct worker *worker)
{
    int64_t owed = 0;
    for (const struct run *run = worker->runs; run; run = run->next)
        owed += run->claim != CLAIM_LOST;
    const nanos now = clock_now(CLOCK_MONOTONIC);
    worker->give_up_at = nanos_min(worker->give_up_at, now + PARTING_PATIENCE);
    wake_by(worker, worker->give_up_at);
    const bool is_hopeless =
        !worker->session->timerd && (worker->status != STATUS_DONE || worker->stop.urgently);
    if (owed > 0 && now < worker->give_up_at && !is_hopeless)
        return false;
    if (owed > 0)
        complain("the daemon was not told how %s ended, and will retry",
                 format_count(owed, "job").text);
    return true;
}

static void await_activity(struct worker *worker)
{
    const struct timerd *timerd = worker->session->timerd;
    const size_t relayed = worker->relays.count;
    struct pollfd *watched = allocated(calloc(relayed + 2, sizeof *watched));
    relays_watch(&worker->relays, watched);
    watched[relayed] = (struct pollfd){worker->signals, POLLIN, 0};
    watched[relayed + 1] = (struct pollfd){timerd_fd(timerd), timerd_poll_events(timerd), 0};
    poll(watched, relayed + 2, milliseconds_until(worker->wake));
    relays_move(&worker->relays, watched);
    free(watched);
}

static void serve(struct worker *worker)
{
    for (;;) {
        const bool was_stopping = worker->stop.gently;
        worker->wake = NEVER;
        children_read_signals(worker->signals, &worker->stop);
        worker->stop.gently |= worker->relays.reader_has_gone;
        const int64_t running = tend_commands(worker);
        if (worker->stop.gently && !was_stopping && running > 0 && !worker->relays.reader_has_gone)
            complain("stopping after %s%s", format_count(running, "running command").text,
                     isatty(STDERR_FILENO) ? "; Ctrl-C stops now" : "");
        /* Bounds the one call that waits: choosing the namespace of a new connection. */
        worker->session->deadline = clock_now(CLOCK_MONOTONIC);
        hear_daemon(worker);
        if (!worker->stop.gently)
            start_commands(worker, running);
        if (worker->session->timerd)
            tell_daemon(worker);
        if (worker->stop.gently && running == 0 && may_leave(worker))
            return;
        await_activity(worker);
    }
}

/* Each command takes two descriptors, and the usual soft limit is 1,024. */
static void make_room_for(int64_t jobs)
{
    const rlim_t wanted = (rlim_t)(2 * jobs + 256);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < wanted) {
        limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

enum status worker_serve(struct session *session, const struct work *work)
{
    const enum status status = session_connect(session);
    if (status != STATUS_DONE)
        return status;
    struct worker worker = {
        .session = session, .work = work, .signals = children_listen(), .give_up_at = NEVER};
    if (worker.signals < 0)
        return FAIL(STATUS_REFUSED, "cannot listen for signals: %s", strerror(errno));
    make_room_for(work->jobs);
    session->reconnects = true;
    serve(&worker);
    relays_close(&worker.relays);
    while (worker.runs)
        drop(&worker, worker.runs);
    close(worker.signals);
    return worker.status;
}
