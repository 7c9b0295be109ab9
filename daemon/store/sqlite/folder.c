#include "daemon/store/sqlite/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

bool folder_sync(int folder)
{
    /* Some file systems have no such thing. */
    return fsync(folder) == 0 || errno == EINVAL;
}

static bool sync_parent(const char *path)
{
    char name[PATH_MAX + sizeof "/.."];
    snprintf(name, sizeof name, "%s/..", path);
    const int parent = open_folder(name);
    if (parent < 0)
        return errno == EACCES;
    const bool synced = folder_sync(parent);
    close(parent);
    return synced;
}

static bool make_one(const char *path)
{
    if (access(path, F_OK) == 0)
        return true;
    return mkdir(path, S_IRWXU) == 0 ? sync_parent(path) : errno == EEXIST;
}

static bool make_with_parents(const char *path)
{
    char part[PATH_MAX];
    if (snprintf(part, sizeof part, "%s", path) >= (int)sizeof part) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (char *slash = part; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (!make_one(part))
            return false;
        *slash = '/';
    }
    return make_one(part);
}

int folder_claim(const char *path, struct fault *fault)
{
    const int folder = make_with_parents(path) ? open_folder(path) : -1;
    if (folder < 0) {
        fault_set(fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "cannot use the state folder %s: %s; choose another with --state-dir", path,
                  strerror(errno));
        return -1;
    }
    if (flock(folder, LOCK_EX | LOCK_NB) == 0)
        return folder;
    if (errno == EWOULDBLOCK)
        fault_set(fault, FAULT_BUSY, NULL,
                  "the state folder %s is in use by another timerd; stop that one, or choose "
                  "another folder with --state-dir",
                  path);
    else
        fault_set(
            fault, FAULT_STORE_UNAVAILABLE, NULL,
            "cannot lock the state folder %s: %s; choose one on a local disk with --state-dir",
            path, strerror(errno));
    close(folder);
    return -1;
}
