/* inotify watches inodes, not paths. So this watches every inode that the two paths lead through,
 * for being replaced, and starts afresh after each change. It does not watch what happens inside a
 * busy folder such as /etc, unless the next step of a path is missing from it. */
#include "daemon/server/zone_watch.h"

#include <dirent.h>
#include <errno.h>
#include <event2/event.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/reader.h"

enum {
    MOST_WATCHES = 512, /* tzdata has some 60 folders */
    MOST_LINKS = 16,
    MOST_DEPTH = 3,
    /* Changes that never settle are still reported, after this many periods. */
    MOST_PERIODS = 20,

    FOLDER_REPLACED = IN_DELETE_SELF | IN_MOVE_SELF,
    /* Being unlinked or renamed over shows as IN_ATTRIB, even while something has it open. */
    FILE_CHANGED = FOLDER_REPLACED | IN_ATTRIB | IN_MODIFY,
    ENTRY_ADDED = IN_CREATE | IN_MOVED_TO,
    CONTENTS_CHANGED = FILE_CHANGED | ENTRY_ADDED | IN_DELETE | IN_MOVED_FROM,
};

static const struct timeval quiet_period = {.tv_usec = 100000};

struct zone_watch {
    const char *folder;
    const char *local_file;
    void (*changed)(void *context);
    void *context;

    int inotify;
    int watches[MOST_WATCHES];
    size_t watch_count;
    struct event *readable;
    struct event *settled;
    int periods;  /* since the burst began */
    bool stirred; /* during this period */
};

static void add_watch(struct zone_watch *watch, const char *path, uint32_t mask)
{
    if (watch->watch_count == MOST_WATCHES)
        return;
    const int id = inotify_add_watch(watch->inotify, path, mask | IN_MASK_ADD | IN_DONT_FOLLOW);
    if (id >= 0)
        watch->watches[watch->watch_count++] = id;
}

static bool join(char path[PATH_MAX], const char *folder, struct text name)
{
    return snprintf(path, PATH_MAX, "%s/%.*s", folder, TEXT_ARGS(name)) < PATH_MAX;
}

/* Watches each step from the folder `from` along `path`, and along the links on the way. */
static void watch_path(struct zone_watch *watch, const char *from, const char *path, int *links)
{
    char reached[PATH_MAX];
    char next[PATH_MAX];
    snprintf(reached, sizeof reached, "%s", path[0] == '/' ? "" : from);
    for (struct text rest = text_of(path); rest.bytes;) {
        const struct text name = read_part(&rest, '/');
        if (name.length == 0)
            continue;
        if (!join(next, reached, name))
            return;
        struct stat status;
        if (lstat(next, &status) < 0) {
            /* It may appear just before its folder is watched, so look again after. */
            char folder[PATH_MAX];
            if (join(folder, reached, TEXT(".")))
                add_watch(watch, folder, ENTRY_ADDED);
            if (lstat(next, &status) < 0)
                return;
        }
        add_watch(watch, next, S_ISDIR(status.st_mode) ? FOLDER_REPLACED : FILE_CHANGED);

        char target[PATH_MAX];
        const ssize_t length = readlink(next, target, sizeof target - 1);
        if (length > 0 && ++*links <= MOST_LINKS) {
            target[length] = '\0';
            watch_path(watch, reached, target, links);
        }
        memcpy(reached, next, strlen(next) + 1);
    }
}

static void watch_tree(struct zone_watch *watch, const char *folder, int depth)
{
    char path[PATH_MAX];
    if (!join(path, folder, TEXT(".")))
        return;
    add_watch(watch, path, CONTENTS_CHANGED);
    DIR *entries = depth < MOST_DEPTH ? opendir(path) : NULL;
    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        struct stat status;
        if (entry->d_name[0] != '.' && (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
            join(path, folder, text_of(entry->d_name)) && lstat(path, &status) == 0 &&
            S_ISDIR(status.st_mode))
            watch_tree(watch, path, depth + 1);
    }
    closedir(entries);
}

/* Keeps the inotify descriptor, because closing one can block for milliseconds. */
static void watch_afresh(struct zone_watch *watch)
{
    while (watch->watch_count > 0)
        inotify_rm_watch(watch->inotify, watch->watches[--watch->watch_count]);
    watch_path(watch, ".", watch->local_file, &(int){0});
    watch_path(watch, ".", watch->folder, &(int){0});
    watch_tree(watch, watch->folder, 0);
}

static void on_settled(evutil_socket_t descriptor, short what, void *argument)
{
    (void)descriptor;
    (void)what;
    struct zone_watch *watch = argument;
    if (watch->stirred && ++watch->periods < MOST_PERIODS) {
        watch->stirred = false;
        evtimer_add(watch->settled, &quiet_period);
        return;
    }
    watch->stirred = false;
    watch->periods = 0;
    /* In this order, a change is either read now or noticed later. */
    watch_afresh(watch);
    watch->changed(watch->context);
}

static void on_readable(evutil_socket_t descriptor, short what, void *argument)
{
    (void)what;
    struct zone_watch *watch = argument;
    char events[4096];
    const ssize_t length = read(descriptor, events, sizeof events);
    for (ssize_t at = 0; at < length;) {
        struct inotify_event event;
        memcpy(&event, events + at, sizeof event);
        /* IN_IGNORED only confirms that a watch was removed. */
        if (event.mask != IN_IGNORED) {
            watch->stirred = evtimer_pending(watch->settled, NULL) != 0;
            if (!watch->stirred)
                evtimer_add(watch->settled, &quiet_period);
            return;
        }
        at += (ssize_t)(sizeof event + event.len);
    }
}

static bool start(struct zone_watch *watch, struct event_base *base)
{
    if (watch->inotify < 0)
        return false;
    watch->readable = event_new(base, watch->inotify, EV_READ | EV_PERSIST, on_readable, watch);
    watch->settled = evtimer_new(base, on_settled, watch);
    if (!watch->readable || !watch->settled || event_add(watch->readable, NULL) < 0)
        return false;
    watch_afresh(watch);
    return watch->watch_count > 0;
}

struct zone_watch *zone_watch_new(struct event_base *base, const char *folder,
                                  const char *local_file, void (*changed)(void *context),
                                  void *context)
{
    struct zone_watch *watch = malloc(sizeof *watch);
    if (!watch)
        return NULL;
    *watch = (struct zone_watch){
        .folder = folder,
        .local_file = local_file,
        .changed = changed,
        .context = context,
        .inotify = inotify_init1(IN_NONBLOCK | IN_CLOEXEC),
    };
    if (start(watch, base))
        return watch;
    const int error = errno;
    zone_watch_free(watch);
    errno = error;
    return NULL;
}

void zone_watch_free(struct zone_watch *watch)
{
    if (!watch)
        return;
    if (watch->readable)
        event_free(watch->readable);
    if (watch->settled)
        event_free(watch->settled);
    if (watch->inotify >= 0)
        close(watch->inotify);
    free(watch);
}
