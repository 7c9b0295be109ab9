#include "client/cli/schedule/file/folder_watch.h"

#include <dirent.h>
#include <poll.h>
#include <stdalign.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "client/cli/schedule/file/sources.h"

#define CHANGES                                                                                    \
    (IN_CREATE | IN_DELETE | IN_MOVE | IN_MODIFY | IN_CLOSE_WRITE | IN_ATTRIB | IN_DELETE_SELF |   \
     IN_MOVE_SELF)
#define QUIET (500 * MILLISECOND)
#define LONGEST_BURST (5 * SECOND)

int folder_watch_open(const char *folder)
{
    const int watch = inotify_init1(IN_CLOEXEC | IN_NONBLOCK);
    DIR *entries = watch >= 0 && inotify_add_watch(watch, folder, CHANGES | IN_ONLYDIR) >= 0
                       ? opendir(folder)
                       : NULL;
    if (!entries) {
        if (watch >= 0)
            close(watch);
        return -1;
    }
    for (const struct dirent *entry; (entry = readdir(entries));) {
        AUTO_STRING *path = string_printf("%s/%s", folder, entry->d_name);
        /* A link that leads nowhere is a fault of the pass, which is then tried again. */
        if (entry->d_type != DT_REG && sources_takes_name(entry->d_name))
            inotify_add_watch(watch, path, CHANGES);
    }
    closedir(entries);
    return watch;
}

/* Commands start in the folder, and may write other files there. An event with no name is of the
 * folder itself or of a link's target, or says that events were lost. */
static bool take_events(int watch)
{
    alignas(struct inotify_event) char events[4096];
    bool has_change = false;
    for (ssize_t length; (length = read(watch, events, sizeof events)) > 0;) {
        for (size_t at = 0; at < (size_t)length;) {
            const struct inotify_event *event = (const void *)(events + at);
            has_change |= event->len == 0 || sources_takes_name(event->name);
            at += sizeof *event + event->len;
        }
    }
    return has_change;
}

bool folder_watch_wait(int watch, nanos patience)
{
    const nanos deadline = nanos_add(moment_on(CLOCK_MONOTONIC), patience);
    while (!take_events(watch)) {
        if (moment_on(CLOCK_MONOTONIC) >= deadline)
            return false;
        poll(&(struct pollfd){watch, POLLIN, 0}, 1, milliseconds_until(deadline));
    }
    return true;
}

void folder_watch_settle(int watch)
{
    const nanos deadline = moment_on(CLOCK_MONOTONIC) + LONGEST_BURST;
    while (folder_watch_wait(watch, QUIET) && moment_on(CLOCK_MONOTONIC) < deadline)
        continue;
}
