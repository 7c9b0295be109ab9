#include "client/runner/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/common/format.h"
#include "client/runner/cgroup.h"
#include "client/runner/descendants.h"
#include "client/runner/descriptors.h"
#include "proto/text.h"

/* SIGKILL is repeated, since a process may have forked while it was being looked for. */
#define KILL_INTERVAL (100 * MILLISECOND)
/* What outlasts this many cannot be killed, and must not hold the job for ever. */
#define MOST_KILLS 50
/* poll() does not count a suspend, and a fleet's lease does. */
#define LONGEST_SLEEP_UNDER_BOOTTIME SECOND

struct keeper {
    struct keeper_plan plan;
    struct keeper_report report;
    bool has_exited; /* the command itself */
    int kills;
    nanos time_limit; /* both on CLOCK_MONOTONIC */
    nanos kill_at;
};

static void signal_run(const struct keeper *keeper, int number)
{
    descendants_signal(keeper->has_exited ? 0 : keeper->plan.command, number);
}

static void end_run(struct keeper *keeper, enum keeper_cause cause, nanos kill_delay)
{
    keeper->kill_at = nanos_min(keeper->kill_at, nanos_add(moment_on(CLOCK_MONOTONIC), kill_delay));
    if (keeper->report.cause != KEEPER_NO_CAUSE)
        return;
    keeper->report.cause = cause;
    signal_run(keeper, SIGTERM);
    signal_run(keeper, SIGCONT);
}

static void hear_worker(struct keeper *keeper)
{
    struct keeper_plan *plan = &keeper->plan;
    struct keeper_order order;
    ssize_t size;
    while ((size = descriptors_receive(plan->socket, &order, sizeof order, &plan->connection)) ==
           sizeof order) {
        plan->lease = order.lease;
        if (order.end_within != NEVER)
            end_run(keeper, KEEPER_ORDERED, order.end_within);
    }
    if (size < 0 && errno == EAGAIN)
        return;
    close(plan->socket);
    plan->socket = -1;
    if (plan->lease.kill_at != NEVER)
        end_run(keeper, KEEPER_LEASE, KEEPER_HASTY_KILL_DELAY);
}

/* A command that signals its parent means timerctl. Anyone else's request to stop has gone to
 * timerctl too, which decides. */
static void hear_signals(const struct keeper *keeper, int fd)
{
    struct signalfd_siginfo info;
    while (read(fd, &info, sizeof info) == sizeof info) {
        const struct keeper_report news = {.signal = (int)info.ssi_signo};
        if (info.ssi_signo != SIGCHLD && (pid_t)info.ssi_pid == keeper->plan.command)
            send(keeper->plan.socket, &news, sizeof news, MSG_DONTWAIT | MSG_NOSIGNAL);
    }
}

/* A run that exits by itself may leave processes behind. One that was told to end may not. */
static bool is_over(struct keeper *keeper)
{
    pid_t pid;
    for (int status; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
        if (pid == keeper->plan.command && !keeper->has_exited) {
            keeper->has_exited = true;
            keeper->report.wait_status = status;
        }
    }
    return keeper->has_exited &&
           (keeper->report.cause == KEEPER_NO_CAUSE || pid < 0 || keeper->kills >= MOST_KILLS);
}

/* Returns when it is next needed. */
static nanos keep_deadlines(struct keeper *keeper)
{
    const struct keeper_plan *plan = &keeper->plan;
    const nanos now = moment_on(CLOCK_MONOTONIC);
    const nanos lease_now = moment_on(plan->lease.clock);
    const nanos to_lease_term = plan->lease.term_at - lease_now;
    const nanos to_lease_kill = plan->lease.kill_at - lease_now;
    if (now >= keeper->time_limit)
        end_run(keeper, KEEPER_TIME_LIMIT, KEEPER_KILL_DELAY);
    if (to_lease_term <= 0)
        end_run(keeper, KEEPER_LEASE, keeper->kills ? NEVER : to_lease_kill);
    if (moment_on(CLOCK_MONOTONIC) >= keeper->kill_at) {
        cgroup_kill(getpid());
        signal_run(keeper, SIGKILL);
        keeper->kills += keeper->kills < MOST_KILLS;
        keeper->kill_at = now + (keeper->kills < MOST_KILLS ? KILL_INTERVAL : MINUTE);
    }

    nanos wake = keeper->kill_at;
    if (now < keeper->time_limit)
        wake = nanos_min(wake, keeper->time_limit);
    if (to_lease_term > 0)
        wake = nanos_min(wake, nanos_add(now, to_lease_term));
    if (plan->lease.clock == CLOCK_BOOTTIME)
        wake = nanos_min(wake, now + LONGEST_SLEEP_UNDER_BOOTTIME);
    return wake;
}

static void send_report(const struct keeper *keeper)
{
    send(keeper->plan.socket, &keeper->report, sizeof keeper->report, MSG_NOSIGNAL);
}

/* Has the kernel kill the command's process group if this process dies, since timerctl may have
 * died with it. As one end of a pipe closes, the other signals its owner. */
static void lay_tripwire(int ends[static 2], pid_t command)
{
    if (pipe(ends) != 0)
        return;
    for (size_t i = 0; i < 2; i++) {
        fcntl(ends[i], F_SETOWN, -command);
        fcntl(ends[i], F_SETSIG, SIGKILL);
        fcntl(ends[i], F_SETFL, O_ASYNC);
    }
}

_Noreturn void keeper_serve(const struct keeper_plan *plan)
{
    struct keeper keeper = {
        .plan = *plan,
        .report = {.pid = plan->command},
        .time_limit = nanos_add(moment_on(CLOCK_MONOTONIC), plan->kill_after),
        .kill_at = NEVER,
    };
    /* Under its own name, it outlasts `killall -9 timerctl` to end the run. */
    prctl(PR_SET_NAME, "timerd-keeper");
    descriptors_keep_only((int[]){plan->socket, plan->connection}, 2);
    int tripwire[2] = {-1, -1};
    lay_tripwire(tripwire, plan->command);
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    const int signals = signalfd(-1, &blocked, SFD_NONBLOCK);
    send_report(&keeper);

    while (!is_over(&keeper)) {
        const nanos wake = keep_deadlines(&keeper);
        struct pollfd watched[] = {{keeper.plan.socket, POLLIN, 0}, {signals, POLLIN, 0}};
        poll(watched, COUNT_OF(watched), signals < 0 ? 100 : milliseconds_until(wake));
        /* A command that has just finished its work must not be counted as ended. */
        if (watched[0].revents && !is_over(&keeper))
            hear_worker(&keeper);
        hear_signals(&keeper, signals);
    }
    fcntl(tripwire[0], F_SETFL, 0);
    fcntl(tripwire[1], F_SETFL, 0);
    hear_signals(&keeper, signals);
    if (keeper.report.cause == KEEPER_NO_CAUSE && keeper.report.wait_status != 0 &&
        cgroup_ran_out_of_memory(getpid()))
        keeper.report.cause = KEEPER_MEMORY;
    cgroup_remove(getpid());
    keeper.report.stage = *plan->stage;
    keeper.report.is_over = true;
    send_report(&keeper);

    /* What the run has left in the background stays here, where it cannot be taken for an orphan.
     */
    descriptors_keep_only(&(int){-1}, 1);
    sigprocmask(SIG_UNBLOCK, &blocked, NULL);
    while (wait(NULL) > 0)
        continue;
    _exit(0);
}
