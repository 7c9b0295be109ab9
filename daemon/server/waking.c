#include "daemon/server/waking.h"

#include <errno.h>
#include <grp.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "daemon/server/alarms.h"
#include "daemon/server/log.h"

#define GROUP_FILE "/etc/group"

/* The file is read directly, since a name service can keep the loop waiting for the network. */
void waking_find_group(struct waking *waking)
{
    struct stat status;
    if (stat(GROUP_FILE, &status) != 0 ||
        memcmp(&status.st_ctim, &waking->group_file_time, sizeof status.st_ctim) == 0)
        return;
    FILE *file = fopen(GROUP_FILE, "re");
    if (!file)
        return;
    const struct group *group;
    while ((group = fgetgrent(file)) && strcmp(group->gr_name, WAKE_GROUP) != 0)
        continue;
    if (group || feof(file)) {
        waking->group_file_time = status.st_ctim;
        waking->rights.has_group = group != NULL;
        waking->rights.gid = group ? group->gr_gid : 0;
    }
    fclose(file);
}

static void open_alarm(struct waking *waking, enum kernel_clock clock, clockid_t id)
{
    waking->descriptors[clock] = timerfd_create(id, TFD_CLOEXEC);
    if (waking->descriptors[clock] < 0)
        waking->rights.alarm_error = errno;
}

void waking_open(struct waking *waking, bool is_fake_time)
{
    *waking = (struct waking){.descriptors = {-1, -1, -1}, .deadlines = {NEVER, NEVER, NEVER}};
    if (is_fake_time)
        return;
    open_alarm(waking, KERNEL_BOOTTIME, CLOCK_BOOTTIME_ALARM);
    open_alarm(waking, KERNEL_REALTIME, CLOCK_REALTIME_ALARM);
}

void waking_close(struct waking *waking)
{
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        if (waking->descriptors[clock] >= 0)
            close(waking->descriptors[clock]);
}

void waking_set(struct waking *waking, enum kernel_clock clock, nanos deadline)
{
    if (deadline == waking->deadlines[clock])
        return;
    waking->deadlines[clock] = deadline;
    const int descriptor = waking->descriptors[clock];
    const struct itimerspec setting =
        alarms_setting(deadline == NEVER ? 0 : nanos_max(deadline, 1));
    int error = waking->rights.alarm_error;
    if (descriptor >= 0)
        error = timerfd_settime(descriptor, TFD_TIMER_ABSTIME, &setting, NULL) == 0 ? 0 : errno;
    if (error != 0 && deadline != NEVER)
        log_message(LOG_WARNING,
                    "a timer will not wake the machine: cannot set an alarm: %s; the daemon needs "
                    "CAP_WAKE_ALARM",
                    strerror(error));
}
