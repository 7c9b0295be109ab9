#include "daemon/server/alarms.h"

#include <errno.h>
#include <event2/event.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define NOT_ARMED INT64_MIN

static const clockid_t clock_ids[KERNEL_CLOCK_COUNT] = {
    [KERNEL_BOOTTIME] = CLOCK_BOOTTIME,
    [KERNEL_MONOTONIC] = CLOCK_MONOTONIC,
    [KERNEL_REALTIME] = CLOCK_REALTIME,
};

nanos alarms_read_pace(void)
{
    return moment_on(CLOCK_MONOTONIC);
}

void alarms_read_clocks(struct readings *kernel)
{
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        kernel->of[clock] = moment_on(clock_ids[clock]);
}

/* The event is edge-triggered and arming clears an expiry, so a firing need not wait for a read.
 * Only a set wall clock has to be acknowledged. */
static void ring(evutil_socket_t descriptor, short what, void *context)
{
    (void)what;
    struct alarm *alarm = context;
    uint64_t expiries;
    alarm->deadline = NOT_ARMED;
    while (alarm->clock == KERNEL_REALTIME && read(descriptor, &expiries, sizeof expiries) < 0 &&
           errno == EINTR)
        continue;
}

bool alarms_open(struct alarm alarms[static KERNEL_CLOCK_COUNT], struct event_base *base)
{
    for (enum kernel_clock clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        struct alarm *alarm = &alarms[clock];
        const int descriptor = timerfd_create(clock_ids[clock], TFD_NONBLOCK | TFD_CLOEXEC);
        *alarm = (struct alarm){clock, descriptor, NULL, NOT_ARMED};
        if (descriptor >= 0)
            alarm->event = event_new(base, descriptor, EV_READ | EV_ET | EV_PERSIST, ring, alarm);
        if (!alarm->event || event_add(alarm->event, NULL) < 0)
            return false;
    }
    return true;
}

void alarms_close(struct alarm alarms[static KERNEL_CLOCK_COUNT])
{
    for (struct alarm *alarm = alarms; alarm < alarms + KERNEL_CLOCK_COUNT && alarm->event;
         alarm++) {
        event_free(alarm->event);
        close(alarm->descriptor);
    }
}

struct itimerspec alarms_setting(nanos time)
{
    const time_t latest = sizeof(time_t) < sizeof(int64_t) ? INT32_MAX : (time_t)(NEVER / SECOND);
    return (struct itimerspec){
        .it_value = {(time_t)nanos_min(time / SECOND, latest), (long)(time % SECOND)}};
}

static bool arm(struct alarm *alarm, nanos deadline)
{
    if (deadline == alarm->deadline)
        return true;
    /* A time of zero would disarm it. Realtime stays armed even for NEVER, to hear of steps. */
    const bool is_realtime = alarm->clock == KERNEL_REALTIME;
    const nanos time = deadline == NEVER && !is_realtime ? 0 : nanos_max(deadline, 1);
    const struct itimerspec setting = alarms_setting(time);
    const int flags = TFD_TIMER_ABSTIME | (is_realtime ? TFD_TIMER_CANCEL_ON_SET : 0);
    /* It fails with ECANCELED if the wall clock has been set since it was read. */
    const bool is_armed = timerfd_settime(alarm->descriptor, flags, &setting, NULL) == 0;
    alarm->deadline = is_armed ? deadline : NOT_ARMED;
    return is_armed;
}

bool alarms_set(struct alarm alarms[static KERNEL_CLOCK_COUNT], const struct readings *deadlines)
{
    bool all_armed = true;
    for (int clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        all_armed &= arm(&alarms[clock], deadlines->of[clock]);
    return all_armed;
}
