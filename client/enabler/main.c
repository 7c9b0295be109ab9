/* timerd-enabler: enables the runner of whoever connects to its socket.
 *
 * systemd starts one as root for each connection, which is its standard output. It reads nothing
 * from the peer, and answers with one line. A runner has no sandbox, so it is only for a process
 * that has none either: the uid alone would let a confined service out. */
#include <errno.h>
#include <fnmatch.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <systemd/sd-login.h>
#include <unistd.h>

#include "client/enabler/account.h"
#include "client/enabler/unit.h"

#if !defined(SO_PEERPIDFD) && !defined(__hppa__) && !defined(__sparc__)
#define SO_PEERPIDFD 77 /* Linux 6.5 */
#endif

struct process_file {
    char text[8192]; /* empty if it cannot be read */
};

static struct process_file read_process_file(pid_t pid, const char *name)
{
    struct process_file contents = {""};
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, name);
    FILE *file = fopen(path, "re");
    if (file) {
        contents.text[fread(contents.text, 1, sizeof contents.text - 1, file)] = '\0';
        fclose(file);
    }
    return contents;
}

/* A desktop's terminals are in no session, but under the user's own service manager: in a scope, or
 * in a service that is named as an application. */
static bool is_on_desktop(pid_t pid)
{
    char *unit = NULL;
    const bool is_application =
        sd_pid_get_user_unit(pid, &unit) >= 0 &&
        (fnmatch("*.scope", unit, 0) == 0 || fnmatch("app-*", unit, 0) == 0);
    free(unit);
    return is_application;
}

static bool is_logged_in(const struct ucred *peer)
{
    uid_t owner;
    if (sd_pid_get_owner_uid(peer->pid, &owner) < 0 || owner != peer->uid)
        return false;
    char *session = NULL;
    char *class = NULL;
    const int found = sd_pid_get_session(peer->pid, &session);
    const bool is_person = (found == -ENODATA && is_on_desktop(peer->pid)) ||
                           (found >= 0 && sd_session_get_class(session, &class) >= 0 &&
                            strncmp(class, "user", strlen("user")) == 0);
    free(session);
    free(class);
    return is_person;
}

/* A sandbox that a user can make needs either no_new_privs or a user namespace. */
static bool is_confined(pid_t pid)
{
    return !strstr(read_process_file(pid, "status").text, "\nNoNewPrivs:\t0\n") ||
           strcmp(read_process_file(pid, "uid_map").text,
                  read_process_file(getpid(), "uid_map").text) != 0;
}

/* If so, its pid may have been another process's when it was looked at. */
static bool peer_has_exited(void)
{
#ifdef SO_PEERPIDFD
    struct pollfd process = {.events = POLLIN};
    socklen_t size = sizeof process.fd;
    if (getsockopt(STDOUT_FILENO, SOL_SOCKET, SO_PEERPIDFD, &process.fd, &size) != 0)
        return errno != ENOPROTOOPT;
    return poll(&process, 1, 0) != 0;
#else
    return false;
#endif
}

static const char *serve(const struct ucred *peer)
{
    const struct passwd *user = getpwuid(peer->uid);
    if (!user || !account_is_for_login(user))
        return "this is not a login account";
    if (peer->pid <= 0 || !is_logged_in(peer))
        return "this process is not part of your own login, as in a service or under su or sudo";
    if (is_confined(peer->pid) || peer_has_exited())
        return "this process is in a sandbox";
    const char *refusal = account_cron_refusal("/etc", user->pw_name);
    if (refusal)
        return refusal;
    return unit_enable("--system", unit_for(user).text) ? ENABLER_SUCCESS
                                                        : "systemd would not start its unit";
}

int main(void)
{
    struct ucred peer;
    socklen_t size = sizeof peer;
    if (getsockopt(STDOUT_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
        fputs("timerd-enabler is for timerd-enabler.socket to start\n", stderr);
        return EXIT_FAILURE;
    }
    const char *answer = serve(&peer);
    fprintf(stderr, "the runner of uid %u, asked for by process %d: %s\n", (unsigned)peer.uid,
            (int)peer.pid, answer);
    puts(answer);
    return EXIT_SUCCESS;
}
