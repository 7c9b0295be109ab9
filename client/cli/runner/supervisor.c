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
/* How long a stopping supervisor waits to hand in its last results. */
#define PARTING_PATIENCE (10 * SECOND)
#define SHORTEST_TOUCH_INTERVAL (5 * MILLISECOND)

struct supervisor {
    struct link *link;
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

static void wake_by(struct supervisor *supervisor, nanos time)
{
    supervisor->wake = nanos_min(supervisor->wake, time);
}

static void drop(struct supervisor *supervisor, struct run *run)
{
    struct run **slot = &supervisor->runs;
    while (*slot != run)
        slot = &(*slot)->next;
    *slot = run->next;
    run_free(run);
}

static void fail(struct supervisor *supervisor, enum status status)
{
    supervisor->status = status;
    supervisor->stop.gently = true;
}

static nanos next_touch(const struct run *run)
{
    return moment_on(CLOCK_MONOTONIC) + nanos_max(run->lease / 3, SHORTEST_TOUCH_INTERVAL);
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

static void accept_job(struct supervisor *supervisor, const struct timerd_event *assigned)
{
    struct run **slot = &supervisor->runs;
    while (*slot && !is_same_job(*slot, assigned))
        slot = &(*slot)->next;
    if (!*slot)
        *slot = run_new(assigned);
    struct run *run = *slot;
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

static void lose_claim(struct supervisor *supervisor, struct run *run)
{
    if (run->stage == RUN_QUEUED) {
        drop(supervisor, run);
        return;
    }
    if (!run->is_carried && run->claim == CLAIM_HELD)
        complain("%s: the job's lease ran out; it may be given to another worker", run->name.text);
    run->claim = CLAIM_LOST;
    run->forget_at = NEVER;
}

static void take_reply(struct supervisor *supervisor, const struct timerd_event *reply)
{
    if (reply->status != TIMERD_OK)
        complain("%s", reply->message ? reply->message : timerd_status_name(reply->status));
    if (reply->request == supervisor->take_request && reply->status != TIMERD_OK)
        fail(supervisor, status_for(reply->status));
    const bool is_unknown = reply->status == TIMERD_OK && reply->count == 0;
    for (struct run *run = supervisor->runs; run; run = run->next) {
        const bool is_report = reply->request == run->report_request;
        if (!is_report && reply->request != run->touch_request)
            continue;
        *(is_report ? &run->report_request : &run->touch_request) = 0;
        if (is_unknown)
            lose_claim(supervisor, run);
        else if (is_report)
            drop(supervisor, run);
        else
            run->claim = CLAIM_HELD;
        return;
    }
}

static void note_disconnection(struct supervisor *supervisor)
{
    supervisor->prefetch = 0;
    supervisor->take_request = 0;
    for (struct run *run = supervisor->runs; run; run = run->next) {
        /* Even a lost claim is tried again: the daemon may have gone back to when it was held. */
        run->claim = CLAIM_IN_DOUBT;
        run->is_carried = true;
        run->touch_at = 0;
        run->touch_request = 0;
        run->report_request = 0;
    }
}

static void hear_daemon(struct supervisor *supervisor)
{
    struct link *link = supervisor->link;
    if (!link->timerd && supervisor->status == STATUS_DONE) {
        const enum status status = link_reconnect(link);
        if (status != STATUS_DONE && status != STATUS_NO_DAEMON && status != STATUS_TIMED_OUT)
            fail(supervisor, status);
    }
    if (link->timerd) {
        timerd_use_async(link->timerd, true);
        const struct timerd_event *event;
        int returned;
        while ((returned = timerd_next(link->timerd, 0, &event)) > 0) {
            if (event->type == TIMERD_EVENT_JOB)
                accept_job(supervisor, event);
            else if (event->type == TIMERD_EVENT_REPLY)
                take_reply(supervisor, event);
        }
        if (link_check(link, returned) != STATUS_DONE) {
            link_end(link);
            note_disconnection(supervisor);
        }
    }
    if (!link->timerd && supervisor->status == STATUS_DONE)
        wake_by(supervisor, link->retry_at);
}

/* Returns how many are still running. */
static int64_t tend_commands(struct supervisor *supervisor)
{
    pid_t pid;
    for (int wait_status; children_reap(&pid, &wait_status);)
        for (struct run *run = supervisor->runs; run; run = run->next)
            child_note_exit(&run->child, pid, wait_status);

    int64_t running = 0;
    for (struct run *run = supervisor->runs; run; run = run->next) {
        if (run->stage != RUN_STARTED)
            continue;
        if (supervisor->stop.urgently)
            child_terminate(&run->child);
        if (child_tend(&run->child, &supervisor->wake))
            run_finish(run, &supervisor->relays);
        else
            running++;
    }
    return running;
}

static bool name_is_running(const struct supervisor *supervisor, const char *name)
{
    for (const struct run *run = supervisor->runs; run; run = run->next)
        if (run->stage == RUN_STARTED && strcmp(run->name.text, name) == 0)
            return true;
    return false;
}

static void start_commands(struct supervisor *supervisor, int64_t running)
{
    const struct work *work = supervisor->work;
    for (struct run *run = supervisor->runs; run && running < work->jobs; run = run->next) {
        if (run->stage != RUN_QUEUED || run->claim != CLAIM_HELD ||
            name_is_running(supervisor, run->name.text))
            continue;
        run_start(run, work->program, work->kill_after, &supervisor->relays);
        running += run->stage == RUN_STARTED && !child_tend(&run->child, &supervisor->wake);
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

static void speak_for(struct supervisor *supervisor, struct run *run)
{
    struct timerd *timerd = supervisor->link->timerd;
    const nanos now = moment_on(CLOCK_MONOTONIC);
    if (run->claim == CLAIM_LOST && run->stage == RUN_FINISHED) {
        run->forget_at = nanos_min(run->forget_at, nanos_add(now + ADOPTION_PATIENCE, run->lease));
        wake_by(supervisor, run->forget_at);
        if (now >= run->forget_at)
            drop(supervisor, run);
    } else if (run->claim == CLAIM_LOST || run->report_request) {
        return;
    } else if (run->stage == RUN_FINISHED ||
               (run->stage == RUN_QUEUED && supervisor->stop.gently)) {
        run->touch_request = 0;
        run->report_request = hand_back(timerd, run);
    } else {
        /* A touch takes effect even while its reply waits behind a commit, so none is put off. */
        if (now >= run->touch_at) {
            const int64_t request = timerd_touch(timerd, run->job.text);
            run->touch_request = run->touch_request ? run->touch_request : request;
            run->touch_at = next_touch(run);
        }
        wake_by(supervisor, run->touch_at);
    }
}

static void tell_daemon(struct supervisor *supervisor)
{
    int64_t prefetch = supervisor->work->jobs;
    for (const struct run *run = supervisor->runs; run; run = run->next)
        prefetch -= run->is_carried && run->claim != CLAIM_LOST;
    if (prefetch < 0 || supervisor->stop.gently)
        prefetch = 0;
    if (prefetch != supervisor->prefetch)
        supervisor->take_request =
            timerd_take(supervisor->link->timerd, supervisor->work->queue, (int)prefetch);
    supervisor->prefetch = prefetch;
    for (struct run *run = supervisor->runs, *next; run; run = next) {
        next = run->next;
        speak_for(supervisor, run);
    }
}

/* For a stopping supervisor whose commands have all ended. */
static bool may_leave(struct supervisor *supervisor)
{
    int64_t owed = 0;
    for (const struct run *run = supervisor->runs; run; run = run->next)
        owed += run->claim != CLAIM_LOST;
    const nanos now = moment_on(CLOCK_MONOTONIC);
    supervisor->give_up_at = nanos_min(supervisor->give_up_at, now + PARTING_PATIENCE);
    wake_by(supervisor, supervisor->give_up_at);
    const bool is_hopeless = !supervisor->link->timerd &&
                             (supervisor->status != STATUS_DONE || supervisor->stop.urgently);
    if (owed > 0 && now < supervisor->give_up_at && !is_hopeless)
        return false;
    if (owed > 0)
        complain("the daemon was not told how %s ended, and will retry",
                 format_count(owed, "job").text);
    return true;
}

static void await_activity(struct supervisor *supervisor)
{
    const struct timerd *timerd = supervisor->link->timerd;
    const size_t relayed = supervisor->relays.count;
    struct pollfd *watched = allocated(calloc(relayed + 2, sizeof *watched));
    relays_watch(&supervisor->relays, watched);
    watched[relayed] = (struct pollfd){supervisor->signals, POLLIN, 0};
    watched[relayed + 1] = (struct pollfd){timerd_fd(timerd), timerd_poll_events(timerd), 0};
    poll(watched, relayed + 2, milliseconds_until(supervisor->wake));
    relays_move(&supervisor->relays, watched);
    free(watched);
}

static void serve(struct supervisor *supervisor)
{
    for (;;) {
        const bool was_stopping = supervisor->stop.gently;
        supervisor->wake = NEVER;
        children_read_signals(supervisor->signals, &supervisor->stop);
        supervisor->stop.gently |= supervisor->relays.reader_has_gone;
        const int64_t running = tend_commands(supervisor);
        if (supervisor->stop.gently && !was_stopping && running > 0 &&
            !supervisor->relays.reader_has_gone)
            complain("stopping after %s%s", format_count(running, "running command").text,
                     isatty(STDERR_FILENO) ? "; Ctrl-C stops now" : "");
        /* Bounds the one call that waits: choosing the namespace of a new connection. */
        supervisor->link->deadline = moment_on(CLOCK_MONOTONIC);
        hear_daemon(supervisor);
        if (!supervisor->stop.gently)
            start_commands(supervisor, running);
        if (supervisor->link->timerd)
            tell_daemon(supervisor);
        if (supervisor->stop.gently && running == 0 && may_leave(supervisor))
            return;
        await_activity(supervisor);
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

enum status supervisor_serve(struct link *link, const struct work *work)
{
    const enum status status = link_connect(link);
    if (status != STATUS_DONE)
        return status;
    struct supervisor supervisor = {
        .link = link, .work = work, .signals = children_listen(), .give_up_at = NEVER};
    if (supervisor.signals < 0)
        return FAIL(STATUS_REFUSED, "cannot listen for signals: %s", strerror(errno));
    make_room_for(work->jobs);
    link->reconnects = true;
    serve(&supervisor);
    relays_close(&supervisor.relays);
    while (supervisor.runs)
        drop(&supervisor, supervisor.runs);
    close(supervisor.signals);
    return supervisor.status;
}
