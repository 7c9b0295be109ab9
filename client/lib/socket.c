/* Finding the daemon, and opening and closing a connection. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include "client/lib/internal.h"
#include "proto/protocol.h"

/* Connecting waits only while the daemon's backlog is full. */
static const struct timeval connect_patience = {.tv_sec = 5};

static const char *setting(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

static void user_socket_path(char path[static PATH_MAX])
{
    /* Under cron or su the variable is unset, though the folder is there. */
    const char *folder = setting("XDG_RUNTIME_DIR");
    if (folder)
        snprintf(path, PATH_MAX, "%s/" USER_SOCKET_NAME, folder);
    else
        snprintf(path, PATH_MAX, "/run/user/%u/" USER_SOCKET_NAME, (unsigned)geteuid());
}

size_t timerd_socket_path(enum timerd_scope scope, char *path, size_t size)
{
    char user[PATH_MAX];
    user_socket_path(user);
    const char *chosen = scope == TIMERD_SCOPE_SYSTEM ? SYSTEM_SOCKET_PATH
                         : scope == TIMERD_SCOPE_USER ? user
                                                      : setting("TIMERD_SOCKET");
    if (!chosen)
        chosen = geteuid() != 0 && access(user, F_OK) == 0 ? user : SYSTEM_SOCKET_PATH;
    return (size_t)snprintf(path, size, "%s", chosen);
}

static bool find_address(const char *path, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    const size_t room = sizeof address->sun_path;
    const size_t length = path ? (size_t)snprintf(address->sun_path, room, "%s", path)
                               : timerd_socket_path(TIMERD_SCOPE_DEFAULT, address->sun_path, room);
    if (length == 0 || length >= room)
        errno = length == 0 ? ENOENT : ENAMETOOLONG;
    return length > 0 && length < room;
}

/* The program may be in another folder by the time that it reconnects. */
static void make_absolute(struct sockaddr_un *address)
{
    char folder[sizeof address->sun_path];
    struct sockaddr_un whole = {.sun_family = AF_UNIX};
    if (address->sun_path[0] != '/' && getcwd(folder, sizeof folder) &&
        snprintf(whole.sun_path, sizeof folder, "%s/%s", folder, address->sun_path) <
            (int)sizeof folder)
        *address = whole;
}

int socket_open(const struct sockaddr_un *address, bool may_wait, uid_t *uid)
{
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | (may_wait ? 0 : SOCK_NONBLOCK), 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &connect_patience, sizeof connect_patience);
    struct ucred peer;
    socklen_t size = sizeof peer;
    do {
        if (connect(fd, (const struct sockaddr *)address, sizeof *address) == 0 &&
            getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0) {
            *uid = peer.uid;
            return fd;
        }
    } while (errno == EINTR);
    const int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

struct timerd *timerd_connect(const char *path)
{
    struct sockaddr_un address;
    uid_t uid;
    const int fd = find_address(path, &address) ? socket_open(&address, true, &uid) : -1;
    if (fd < 0)
        return NULL;
    struct timerd *timerd = malloc(sizeof *timerd);
    if (!timerd) {
        close(fd);
        errno = ENOMEM;
        return NULL;
    }
    make_absolute(&address);
    *timerd = (struct timerd){
        .fd = fd,
        .address = address,
        .daemon_uid = uid,
        .timeout_ms = -1,
        .input = {.limit = LIMIT_CONNECTION_BUFFER_BYTES},
        .reconnect = {.alarm = -1},
    };
    return timerd;
}

void timerd_close(struct timerd *timerd)
{
    if (!timerd)
        return;
    if (timerd->fd >= 0)
        close(timerd->fd);
    if (timerd->reconnect.alarm >= 0)
        close(timerd->reconnect.alarm);
    buffer_free(&timerd->reconnect.line);
    session_free(&timerd->session);
    buffer_free(&timerd->params);
    buffer_free(&timerd->output);
    lines_free(&timerd->input);
    buffer_free(&timerd->held);
    buffer_free(&timerd->result);
    buffer_free(&timerd->event_strings);
    free(timerd);
}

int timerd_fd(const struct timerd *timerd)
{
    if (!timerd)
        return -1;
    return timerd->fd >= 0 ? timerd->fd : timerd->reconnect.alarm;
}

void timerd_use_timeout(struct timerd *timerd, int timeout_ms)
{
    if (timerd)
        timerd->timeout_ms = timeout_ms;
}

void timerd_use_async(struct timerd *timerd, int async)
{
    if (timerd)
        timerd->async = async != 0;
}
