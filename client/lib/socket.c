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

static int open_socket(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const size_t room = sizeof address.sun_path;
    const size_t length = path ? (size_t)snprintf(address.sun_path, room, "%s", path)
                               : timerd_socket_path(TIMERD_SCOPE_DEFAULT, address.sun_path, room);
    if (length == 0 || length >= room) {
        errno = length == 0 ? ENOENT : ENAMETOOLONG;
        return -1;
    }
    const int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &connect_patience, sizeof connect_patience);
    do {
        if (connect(fd, (const struct sockaddr *)&address, sizeof address) == 0)
            return fd;
    } while (errno == EINTR);
    const int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

struct timerd *timerd_connect(const char *path)
{
    const int fd = open_socket(path);
    if (fd < 0)
        return NULL;
    struct timerd *timerd = malloc(sizeof *timerd);
    if (!timerd) {
        close(fd);
        errno = ENOMEM;
        return NULL;
    }
    *timerd = (struct timerd){
        .fd = fd,
        .timeout_ms = -1,
        .input = {.limit = LIMIT_CONNECTION_BUFFER_BYTES},
    };
    return timerd;
}

void timerd_close(struct timerd *timerd)
{
    if (!timerd)
        return;
    close(timerd->fd);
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
    return timerd ? timerd->fd : -1;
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
