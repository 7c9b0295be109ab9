/* The top of the runner: one loop that hears signals, keepers and the daemon, and then acts.
 *
 * Calls go down from here. `worker` has the queues and their runs, `lease` tells the daemon about
 * one run, and `run` takes it from payload to result. A run's processes are a `child`: a `keeper`,
 * under which `launch` becomes the command. Its output goes through a `relay` to its `transcript`
 * and the `log`.
 *
 * Nothing in the loop waits for the daemon or for a reader, so commands are tended whatever those
 * do. */
#include "client/runner/supervisor.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "client/runner/cgroup.h"
#include "client/runner/log.h"
#include "client/runner/upgrade.h"
#include "client/runner/worker.h"

/* How long a stopping supervisor waits to hand in its last results. */
#define PARTING_PATIENCE (10 * SECOND)
/* Pipes that background processes keep open after their runs. */
#define MOST_LINGERING_PIPES 256

struct supervisor {
    struct link *link;
    struct worker worker;
    struct upgrade upgrade;
    struct stop_request stop;
    enum status status;
    int signals;
    size_t most_lingering;
    nanos end_runs_at;
    nanos give_up_at;
    nanos wake;
};

static void hear_daemon(struct supervisor *supervisor)
{
    struct link *link = supervisor->link;
    enum status status = STATUS_DONE;
    while (link->timerd || supervisor->status == STATUS_DONE) {
        const struct timerd_event *event;
        status = link_take(link, &event);
        worker_use(&supervisor->worker, link->timerd);
        if (status == STATUS_DONE && !event)
            return;
        if (status == STATUS_DONE)
            status = worker_hear(&supervisor->worker, event);
        if (status != STATUS_DONE && status != STATUS_NO_DAEMON) {
            supervisor->status = status;
            supervisor->wake = 0;
            return;
        }
    }
}

static void hear_requests(struct supervisor *supervisor)
{
    struct stop_request *stop = &supervisor->stop;
    struct worker *worker = &supervisor->worker;
    const bool was_stopping = stop->gently;
    const nanos now = moment_on(CLOCK_MONOTONIC);
    children_read_signals(supervisor->signals, stop);
    children_reap();
    stop->gently |= upgrade_hear(&supervisor->upgrade);
    if (stop->gently && !was_stopping) {
        const int64_t running = worker_count_running(worker);
        upgrade_stop_predecessor(&supervisor->upgrade);
        supervisor->end_runs_at = nanos_add(now, worker->work->stop_grace);
        if (running > 0)
            complain("stopping after %s%s", format_count(running, "running command").text,
                     isatty(STDIN_FILENO) ? "; Ctrl-C stops now" : "");
    }
    stop->urgently |= now >= supervisor->end_runs_at;
    if (!stop->urgently)
        supervisor->wake = nanos_min(supervisor->wake, supervisor->end_runs_at);
    worker->holder.is_stopping |=
        stop->gently || supervisor->status != STATUS_DONE || worker->relays.reader_has_gone;

    /* The new program would exit if it found no daemon. */
    if (stop->upgrade && !worker->holder.is_stopping && supervisor->link->timerd) {
        stop->upgrade = false;
        for (const struct run *run = worker->runs; run; run = run->next)
            transcript_bequeath(&run->transcript);
        worker->holder.is_stopping = upgrade_perform(&supervisor->upgrade);
    }
}

/* For a stopping supervisor whose commands have all ended. */
static bool may_leave(struct supervisor *supervisor)
{
    int64_t owed = 0;
    for (const struct run *run = supervisor->worker.runs; run; run = run->next)
        owed += run->lease.state != LEASE_LOST;
    const nanos now = moment_on(CLOCK_MONOTONIC);
    supervisor->give_up_at = nanos_min(supervisor->give_up_at, now + PARTING_PATIENCE);
    const bool is_hopeless = !supervisor->link->timerd &&
                             (supervisor->status != STATUS_DONE || supervisor->stop.urgently);
    if (owed > 0 && now < supervisor->give_up_at && !is_hopeless) {
        supervisor->wake = nanos_min(supervisor->wake, supervisor->give_up_at);
        return false;
    }
    /* systemd would kill the predecessor when this process has gone. */
    if (supervisor->upgrade.predecessor >= 0)
        return false;
    if (owed > 0)
        complain("the daemon was not told how %s ended, and will retry",
                 format_count(owed, "job").text);
    return true;
}

static void await_activity(struct supervisor *supervisor)
{
    struct relays *relays = &supervisor->worker.relays;
    relays_shed(relays, supervisor->most_lingering);
    const struct pollfd others[] = {
        {supervisor->signals, POLLIN, 0},
        {supervisor->upgrade.predecessor, POLLIN, 0},
        {supervisor->stop.gently ? -1 : supervisor->upgrade.successor, POLLIN, 0},
        supervisor->link->timerd || supervisor->status == STATUS_DONE
            ? link_watched(supervisor->link)
            : (struct pollfd){.fd = -1},
        log_tend(&supervisor->wake),
    };
    const size_t running = (size_t)worker_count_running(&supervisor->worker);
    struct pollfd *watched =
        allocated(calloc(relays->count + COUNT_OF(others) + running, sizeof *watched));
    relays_watch(relays, watched, &supervisor->wake);
    memcpy(watched + relays->count, others, sizeof others);
    size_t count = relays->count + COUNT_OF(others);
    for (const struct run *run = supervisor->worker.runs; run; run = run->next)
        if (run->stage == RUN_STARTED)
            watched[count++] = (struct pollfd){run->child.socket, POLLIN, 0};
    poll(watched, count, milliseconds_until(supervisor->wake));
    relays_move(relays, watched);
    free(watched);
}

static void serve(struct supervisor *supervisor)
{
    struct worker *worker = &supervisor->worker;
    for (;;) {
        supervisor->wake = NEVER;
        hear_requests(supervisor);
        worker_tend_runs(worker, supervisor->stop.urgently, &supervisor->wake);
        hear_daemon(supervisor);
        if (!worker->holder.is_stopping && supervisor->status == STATUS_DONE)
            worker_start_runs(worker);
        worker_tell_daemon(worker, &supervisor->wake);
        if (worker->holder.is_stopping && worker_count_running(worker) == 0 &&
            may_leave(supervisor))
            return;
        await_activity(supervisor);
    }
}

/* Each command takes up to three descriptors, and the usual soft limit is 1,024. Returns how many
 * lingering pipes there is room for. */
static size_t make_room_for(int64_t jobs)
{
    const rlim_t wanted = (rlim_t)(3 * jobs + MOST_LINGERING_PIPES + 64);
    struct rlimit limit = {wanted, wanted};
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < wanted) {
        limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
    return limit.rlim_cur < wanted ? (size_t)(limit.rlim_cur / 8 + 1) : MOST_LINGERING_PIPES;
}

enum status supervisor_serve(struct link *link, const struct work *work)
{
    struct supervisor supervisor = {
        .link = link,
        .most_lingering = make_room_for(work->jobs),
        .end_runs_at = NEVER,
        .give_up_at = NEVER,
    };
    upgrade_start(&supervisor.upgrade);
    supervisor.status = link_connect(link);
    if (supervisor.status != STATUS_DONE && supervisor.upgrade.predecessor < 0)
        return supervisor.status;
    supervisor.signals = children_listen();
    if (supervisor.signals < 0)
        return FAIL(STATUS_REFUSED, "cannot listen for signals: %s", strerror(errno));
    if (!work->program) {
        children_listen_for_upgrade(supervisor.signals);
        cgroup_start();
        if (!log_open())
            return FAIL(STATUS_REFUSED, "cannot start the log: %s", strerror(errno));
    }
    link->reconnects = true;
    worker_start(&supervisor.worker, work);
    serve(&supervisor);
    /* An upgrade must not break the output of what runs have left in the background. */
    if (supervisor.upgrade.successor >= 0)
        relays_shed(&supervisor.worker.relays, 1);
    worker_end(&supervisor.worker);
    log_close();
    close(supervisor.signals);
    return supervisor.status;
}
