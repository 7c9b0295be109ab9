/* Preloaded into the daemon. Its disk is full, fails to sync or hangs for as long as a file called
 * "full", "broken" or "hung" is in the folder $BAD_DISK. A sync that hangs makes "waiting" there.
 */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static const char *path_of(const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", getenv("BAD_DISK"), name);
    return path;
}

static bool is(const char *state)
{
    char path[PATH_MAX];
    return access(path_of(state, path), F_OK) == 0;
}

static int sync_by(long call, int descriptor)
{
    for (char path[PATH_MAX]; is("hung"); usleep(1000))
        mkdir(path_of("waiting", path), S_IRWXU);
    if (!is("broken"))
        return (int)syscall(call, descriptor);
    errno = EIO;
    return -1;
}

int fsync(int fd)
{
    return sync_by(SYS_fsync, fd);
}

int fdatasync(int fildes)
{
    return sync_by(SYS_fdatasync, fildes);
}

ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    if (is("full")) {
        errno = ENOSPC;
        return -1;
    }
    ssize_t (*real)(int, const void *, size_t, off64_t) = dlsym(RTLD_NEXT, "pwrite64");
    return real(fd, buf, n, offset);
}
