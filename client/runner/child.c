#include "client/runner/child.h"

#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/common/json.h"
#include "client/common/output.h"
#include "client/runner/cgroup.h"
#include "client/runner/descendants.h"
#include "client/runner/descriptors.h"
#include "client/runner/launch.h"

/* Its default action is none, so it does no harm to a runner that is not listening yet. */
#define UPGRADE_SIGNAL SIGURG
#define RESEND_INTERVAL (100 * MILLISECOND)
#define SWEEP_INTERVAL (10 * MILLISECOND)
/* What outlasts this many cannot be killed. */
#define MOST_SWEEPS 500

static const struct keeper_deadlines no_lease = {NEVER, NEVER, CLOCK_MONOTONIC};

int children_listen(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    struct sigaction hangup;
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) /* as under nohup */
        sigaddset(&signals, SIGHUP);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    /* What commands leave behind is reaped here, since a container may have no init to do it. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
}

void children_listen_for_upgrade(int fd)
{
    sigset_t signals;
    sigprocmask(SIG_BLOCK, NULL, &signals);
    sigaddset(&signals, UPGRADE_SIGNAL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    signalfd(fd, &signals, 0);
}

void children_read_signals(int fd, struct stop_request *stop)
{
    struct signalfd_siginfo info;
    while (read(fd, &info, sizeof info) == sizeof info) {
        stop->urgently |= stop->gently && info.ssi_signo == SIGINT;
        stop->gently |= info.ssi_signo != SIGCHLD && info.ssi_signo != UPGRADE_SIGNAL;
        stop->upgrade |= info.ssi_signo == UPGRADE_SIGNAL;
    }
}

void children_reap(void)
{
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
}

static _Noreturn void become_keeper(const struct child_plan *plan, int socket)
{
    const pid_t keeper = getpid();
    /* Ctrl-Z, or a SIGKILL for timerctl's group, must leave the keeper at work. */
    setpgid(0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    enum keeper_stage *stage =
        mmap(NULL, sizeof *stage, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t command = stage == MAP_FAILED ? -1 : fork();
    if (command == 0)
        launch_command(plan, keeper, stage);
    if (command < 0) {
        const int cause = errno;
        if (plan->outputs)
            dup2(plan->outputs[1], STDERR_FILENO);
        complain("cannot start the command: %s", strerror(cause));
        _exit(EXIT_CANNOT_RUN);
    }
    keeper_serve(&(struct keeper_plan){
        .socket = socket,
        .connection = plan->lease ? plan->connection : -1,
        .command = command,
        .stage = stage,
        .kill_after = plan->kill_after,
        .lease = plan->lease ? *plan->lease : no_lease,
    });
}

bool child_start(struct child *child, const struct child_plan *plan)
{
    int ends[2];
    *child = (struct child){.heir = getpid(),
                            .started_at = moment_on(CLOCK_BOOTTIME),
                            .socket = -1,
                            .order = {plan->lease ? *plan->lease : no_lease, NEVER}};
    output_flush();
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    child->keeper = fork();
    if (child->keeper == 0)
        become_keeper(plan, ends[1]);
    const int cause = errno;
    close(ends[1]);
    if (child->keeper > 0)
        child->socket = ends[0];
    else
        close(ends[0]);
    errno = cause;
    return child->keeper > 0;
}

static void send_order(struct child *child, int connection)
{
    child->order_is_unsent =
        !descriptors_send(child->socket, &child->order, sizeof child->order, connection);
}

void child_terminate_within(struct child *child, nanos delay)
{
    if (delay < child->order.end_within) {
        child->order.end_within = delay;
        send_order(child, -1);
    }
}

void child_terminate(struct child *child)
{
    child_terminate_within(child, KEEPER_KILL_DELAY);
}

void child_renew(struct child *child, struct keeper_deadlines lease, int connection)
{
    child->order.lease = lease;
    send_order(child, connection);
}

/* Something killed the keeper, or it could not start the command. */
static void take_over(struct child *child)
{
    child->wait_status = child->pid > 0 ? SIGKILL : EXIT_CANNOT_RUN << 8;
    child->cause = child->pid > 0 ? KEEPER_LOST : KEEPER_NO_CAUSE;
    child->sweeps_left = MOST_SWEEPS;
    cgroup_kill(child->keeper);
}

static bool has_no_orphans(struct child *child, nanos *wake)
{
    if (child->sweeps_left == 0)
        return true;
    if (--child->sweeps_left > 0 &&
        descendants_kill_orphans(child->heir, child->keeper, child->started_at)) {
        *wake = nanos_min(*wake, moment_on(CLOCK_MONOTONIC) + SWEEP_INTERVAL);
        return false;
    }
    child->sweeps_left = 0;
    cgroup_remove(child->keeper);
    return true;
}

bool child_tend(struct child *child, nanos *wake)
{
    while (child->socket >= 0) {
        struct keeper_report report = {.is_over = true};
        const ssize_t size = recv(child->socket, &report, sizeof report, MSG_DONTWAIT);
        /* A keeper that exits with an order unread causes this, ahead of its last report. */
        if (size < 0 && errno == ECONNRESET)
            continue;
        if (size < 0 && errno == EAGAIN)
            break;
        if (size == sizeof report && report.signal != 0) {
            /* The caller must hear of it before it starts another command. */
            raise(report.signal);
            *wake = 0;
            break;
        }
        if (size == sizeof report) {
            child->pid = report.pid;
            child->wait_status = report.wait_status;
            child->cause = report.cause;
            child->stage = report.stage;
        } else {
            take_over(child);
        }
        if (report.is_over) {
            close(child->socket);
            child->socket = -1;
        }
    }
    if (child->socket >= 0 && child->order_is_unsent) {
        send_order(child, -1);
        *wake = nanos_min(*wake, moment_on(CLOCK_MONOTONIC) + RESEND_INTERVAL);
    }
    return child->socket < 0 && has_no_orphans(child, wake);
}

void child_put_outcome(const struct child *child, struct buffer *result)
{
    const int status = child->wait_status;
    put_integer(result, "exit",
                WIFSIGNALED(status) ? EXIT_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status));
    if (WIFSIGNALED(status))
        put_integer(result, "signal", WTERMSIG(status));
    if (child->cause == KEEPER_TIME_LIMIT)
        put_json(result, "timed_out", TEXT("true"));
}
