#include "daemon/server/endpoint.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#define FAIL(fault, ...) REFUSE(fault, FAULT_INTERNAL, NULL, __VA_ARGS__)

bool endpoint_is_inherited(void)
{
    return sd_listen_fds(0) > 0;
}

static bool inherit(struct endpoint *endpoint, struct fault *fault)
{
    const int descriptor = SD_LISTEN_FDS_START;
    socklen_t size = sizeof endpoint->address - 1;
    if (sd_listen_fds(0) != 1 || sd_is_socket_unix(descriptor, SOCK_STREAM, 1, NULL, 0) <= 0)
        return FAIL(fault, "the socket unit must pass one listening Unix stream socket; give it a "
                           "single ListenStream= path, with Accept=no");
    if (fcntl(descriptor, F_SETFL, O_NONBLOCK) < 0 ||
        getsockname(descriptor, (struct sockaddr *)&endpoint->address, &size) < 0)
        return FAIL(fault, "cannot use the socket that was passed in: %s", strerror(errno));
    endpoint->descriptor = descriptor;
    return true;
}

static int new_socket(void)
{
    return socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
}

static bool clear_the_way(const struct sockaddr_un *address, struct fault *fault)
{
    const char *path = address->sun_path;
    struct stat file;
    if (lstat(path, &file) < 0)
        return true;
    if (!S_ISSOCK(file.st_mode))
        return FAIL(fault, "%s exists and is not a socket; move it, or choose another --socket",
                    path);

    const int probe = new_socket();
    const bool is_connected =
        probe >= 0 && connect(probe, (const struct sockaddr *)address, sizeof *address) == 0;
    const int error = errno;
    if (probe >= 0)
        close(probe);
    if (is_connected || error == EAGAIN)
        return FAIL(fault,
                    "%s is in use: a daemon is already listening there; stop it, or choose "
                    "another --socket",
                    path);
    if (error != ECONNREFUSED)
        return FAIL(fault, "cannot tell whether %s is in use: %s", path, strerror(error));
    if (unlink(path) < 0)
        return FAIL(fault, "cannot remove the stale socket %s: %s", path, strerror(errno));
    return true;
}

/* Any failure shows when binding. */
static void make_folder_for(struct sockaddr_un address, mode_t socket_mode)
{
    const mode_t old_mask = umask(0);
    mkdir(dirname(address.sun_path), socket_mode & 0077 ? 0755 : 0700);
    umask(old_mask);
}

bool endpoint_open(struct endpoint *endpoint, const char *path, mode_t mode, struct fault *fault)
{
    *endpoint = (struct endpoint){.descriptor = -1, .address.sun_family = AF_UNIX};
    struct sockaddr_un *address = &endpoint->address;
    if (endpoint_is_inherited())
        return inherit(endpoint, fault);
    if (strlen(path) >= sizeof address->sun_path)
        return FAIL(fault, "the socket path is too long: it has %zu bytes, and the limit is %zu",
                    strlen(path), sizeof address->sun_path - 1);
    memcpy(address->sun_path, path, strlen(path));
    if (!clear_the_way(address, fault))
        return false;
    make_folder_for(*address, mode);

    /* The mask sets the mode as the file is made, leaving no moment when it is more open. */
    endpoint->descriptor = new_socket();
    const mode_t old_mask = umask(~mode & 0777);
    endpoint->is_ours =
        endpoint->descriptor >= 0 &&
        bind(endpoint->descriptor, (const struct sockaddr *)address, sizeof *address) == 0;
    umask(old_mask);
    if (endpoint->is_ours && listen(endpoint->descriptor, SOMAXCONN) == 0 &&
        lstat(path, &endpoint->file) == 0)
        return true;
    return FAIL(fault, "cannot listen on %s: %s", path, strerror(errno));
}

void endpoint_close(struct endpoint *endpoint)
{
    /* Another daemon may have taken the path over. */
    struct stat file;
    if (endpoint->is_ours && lstat(endpoint->address.sun_path, &file) == 0 &&
        file.st_ino == endpoint->file.st_ino && file.st_dev == endpoint->file.st_dev)
        unlink(endpoint->address.sun_path);
    if (endpoint->descriptor >= 0)
        close(endpoint->descriptor);
    endpoint->descriptor = -1;
    endpoint->is_ours = false;
}
