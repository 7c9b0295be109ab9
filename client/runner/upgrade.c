#include "client/runner/upgrade.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "client/common/output.h"
#include "client/runner/log.h"

/* Later versions must go on reading this. */
#define PREDECESSOR_VARIABLE "TIMERD_PREDECESSOR_FD"

void upgrade_start(struct upgrade *upgrade)
{
    *upgrade = (struct upgrade){.predecessor = -1, .successor = -1};
    /* Read now, because the link says "(deleted)" once the file is replaced. */
    if (readlink("/proc/self/exe", upgrade->program, sizeof upgrade->program - 1) < 0)
        upgrade->program[0] = '\0';
    const char *given = getenv(PREDECESSOR_VARIABLE);
    const int fd = given ? (int)strtol(given, NULL, 10) : -1;
    if (fd > STDERR_FILENO && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0)
        upgrade->predecessor = fd;
    unsetenv(PREDECESSOR_VARIABLE);
}

/* Returns only on failure, with errno's value. */
static int execute(const char *program, int predecessor)
{
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        return errno;
    char *argv[64] = {0};
    size_t count = 0;
    while (count < COUNT_OF(argv) - 1 && getdelim(&argv[count], &(size_t){0}, '\0', file) > 0)
        count++;
    fclose(file);
    free(argv[count]);
    argv[count] = NULL;

    fcntl(predecessor, F_SETFD, 0);
    setenv(PREDECESSOR_VARIABLE, phrase_of("%d", predecessor).text, 1);
    log_swap_standard_error();
    execv(program, argv);
    const int cause = errno;
    log_swap_standard_error();
    unsetenv(PREDECESSOR_VARIABLE);
    while (count > 0)
        free(argv[--count]);
    return cause;
}

bool upgrade_perform(struct upgrade *upgrade)
{
    int ends[2] = {-1, -1};
    int gate[2] = {-1, -1};
    const pid_t copy =
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 && pipe2(gate, O_CLOEXEC) == 0
            ? fork()
            : -1;
    if (copy == 0) {
        close(ends[0]);
        close(gate[1]);
        /* The gate closes with the exec. Until then the runs are still the original's. */
        if (read(gate[0], &(char){0}, 1) != 0)
            _exit(0);
        close(gate[0]);
        upgrade->successor = ends[1];
        return true;
    }
    const int cause = copy < 0 ? errno : execute(upgrade->program, ends[0]);
    /* A byte at the gate tells the copy that it is not needed. */
    if (copy > 0 && write(gate[1], "", 1) != 1)
        _exit(STATUS_REFUSED);
    for (size_t i = 0; i < 2; i++) {
        close(ends[i]);
        close(gate[i]);
    }
    complain("cannot move to %s: %s; going on as before", upgrade->program, strerror(cause));
    return false;
}

static bool has_ended(int socket)
{
    return socket >= 0 && (recv(socket, &(char){0}, 1, MSG_DONTWAIT) == 0 || errno != EAGAIN);
}

bool upgrade_hear(struct upgrade *upgrade)
{
    if (has_ended(upgrade->predecessor)) {
        close(upgrade->predecessor);
        upgrade->predecessor = -1;
    }
    return has_ended(upgrade->successor);
}

void upgrade_stop_predecessor(const struct upgrade *upgrade)
{
    if (upgrade->predecessor >= 0)
        shutdown(upgrade->predecessor, SHUT_WR);
}
