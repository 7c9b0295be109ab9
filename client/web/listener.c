#include "client/web/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define SOCKET_TYPE (SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC)

union address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
};

static enum status listen_at(struct listener *listener, const union address *address,
                             socklen_t size, const char *given)
{
    const int on = 1;
    const mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    listener->fd = socket(address->any.sa_family, SOCKET_TYPE, 0);
    const bool is_listening =
        listener->fd >= 0 &&
        setsockopt(listener->fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        bind(listener->fd, &address->any, size) == 0 && listen(listener->fd, SOMAXCONN) == 0;
    umask(mask);
    return is_listening ? STATUS_DONE
                        : FAIL(STATUS_REFUSED, "cannot listen on %s: %s", given, strerror(errno));
}

/* A server that was killed leaves its socket behind. */
static void remove_if_stale(const union address *address)
{
    struct stat file;
    if (lstat(address->local.sun_path, &file) != 0 || !S_ISSOCK(file.st_mode))
        return;
    const int probe = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (probe < 0)
        return;
    if (connect(probe, &address->any, sizeof address->local) != 0 && errno == ECONNREFUSED)
        unlink(address->local.sun_path);
    close(probe);
}

static enum status open_path(struct listener *listener, const char *path)
{
    union address address = {.local.sun_family = AF_UNIX};
    if (strlen(path) >= sizeof address.local.sun_path)
        return FAIL(STATUS_USAGE, "--listen: a socket's path may have %zu bytes at most",
                    sizeof address.local.sun_path - 1);
    memcpy(address.local.sun_path, path, strlen(path) + 1);
    remove_if_stale(&address);
    const enum status status = listen_at(listener, &address, sizeof address.local, path);
    listener->path = status == STATUS_DONE ? path : NULL;
    listener->host = phrase_of("localhost");
    return status;
}

static enum status open_port(struct listener *listener, const char *given, const char *digits)
{
    const unsigned long port = strtoul(digits, NULL, 10);
    if (!*digits || digits[strspn(digits, "0123456789")] || port > UINT16_MAX)
        return FAIL(STATUS_USAGE,
                    "--listen takes 127.0.0.1:PORT, with a port up to 65535, or a socket's path "
                    "with a '/' in it, not '%s'",
                    given);
    listener->host = phrase_of("%.*s", digits > given ? (int)(digits - given) - 1 : 0, given);
    if (!listener->host.text[0] || strcmp(listener->host.text, "localhost") == 0)
        listener->host = phrase_of("127.0.0.1");

    union address address = {.v4 = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)}};
    socklen_t size = sizeof address.v4;
    if (strcmp(listener->host.text, "[::1]") == 0) {
        address.v6 = (struct sockaddr_in6){.sin6_family = AF_INET6,
                                           .sin6_port = htons((uint16_t)port),
                                           .sin6_addr = in6addr_loopback};
        size = sizeof address.v6;
    } else if (inet_pton(AF_INET, listener->host.text, &address.v4.sin_addr) != 1 ||
               ntohl(address.v4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT != IN_LOOPBACKNET) {
        complain("--listen: '%s' is not a loopback address, such as 127.0.0.1 or [::1]",
                 listener->host.text);
        hint("From another machine, use: ssh -L %lu:127.0.0.1:%lu HOST", port, port);
        return STATUS_USAGE;
    }
    const enum status status = listen_at(listener, &address, size, given);
    if (status == STATUS_DONE && getsockname(listener->fd, &address.any, &size) == 0)
        listener->port =
            ntohs(address.any.sa_family == AF_INET ? address.v4.sin_port : address.v6.sin6_port);
    return status;
}

enum status listener_open(struct listener *listener, const char *address)
{
    *listener = (struct listener){.fd = -1};
    const char *colon = strrchr(address, ':');
    return strchr(address, '/') && !strstr(address, "://")
               ? open_path(listener, address)
               : open_port(listener, address, colon ? colon + 1 : address);
}

void listener_free(struct listener *listener)
{
    if (listener->path)
        unlink(listener->path);
    if (listener->fd >= 0)
        close(listener->fd);
}
