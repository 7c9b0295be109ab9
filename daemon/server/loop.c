#include "daemon/server/loop.h"

#include <errno.h>
#include <event2/event.h>
#include <signal.h>
#include <stdlib.h>
#include <systemd/sd-daemon.h>

#include "daemon/server/log.h"
#include "daemon/server/process.h"
#include "daemon/server/waking.h"

#define DRAIN_TIME SECOND

static const int handled_signals[LOOP_SIGNAL_COUNT] = {SIGTERM, SIGINT, SIGHUP};

static void on_signal(evutil_socket_t number, short what, void *context)
{
    (void)what;
    struct loop *loop = context;
    if (number != SIGHUP)
        loop->must_stop = true;
    else if (loop->reload)
        loop->reload(loop->context);
}

static struct event_base *new_base(void)
{
    struct event_config *config = event_config_new();
    if (!config)
        return NULL;
    event_config_require_features(config, EV_FEATURE_ET | EV_FEATURE_EARLY_CLOSE);
    event_config_set_flag(config, EVENT_BASE_FLAG_NOLOCK | EVENT_BASE_FLAG_IGNORE_ENV);
    struct event_base *base = event_base_new_with_config(config);
    event_config_free(config);
    return base;
}

struct loop *loop_new(nanos spin)
{
    struct loop *loop = calloc(1, sizeof *loop);
    if (!loop)
        return NULL;
    loop->spin = spin;
    loop->base = new_base();
    bool is_ready = loop->base && alarms_open(loop->alarms, loop->base);
    for (size_t i = 0; is_ready && i < COUNT_OF(handled_signals); i++) {
        loop->signals[i] = evsignal_new(loop->base, handled_signals[i], on_signal, loop);
        is_ready = loop->signals[i] && event_add(loop->signals[i], NULL) == 0;
    }
    if (!is_ready) {
        const int error = errno;
        loop_free(loop);
        errno = error;
        return NULL;
    }
    uint64_t microseconds;
    if (sd_watchdog_enabled(0, &microseconds) > 0 && microseconds < (uint64_t)(YEAR / MICROSECOND))
        loop->watchdog_period = (nanos)microseconds * MICROSECOND / 2;
    return loop;
}

void loop_free(struct loop *loop)
{
    if (!loop)
        return;
    /* Freeing the events restores the default action, which a second signal must not meet. */
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        sigaddset(&blocked, handled_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
    for (size_t i = 0; i < COUNT_OF(handled_signals); i++)
        if (loop->signals[i])
            event_free(loop->signals[i]);
    alarms_close(loop->alarms);
    if (loop->base)
        event_base_free(loop->base);
    free(loop);
}

/* Gives the time of the next ping. The loop itself pings, so that a stuck one is noticed. */
static nanos feed_watchdog(struct loop *loop, nanos now)
{
    if (loop->watchdog_period == 0)
        return NEVER;
    if (now >= loop->next_watchdog) {
        sd_notify(0, "WATCHDOG=1");
        loop->next_watchdog = now + loop->watchdog_period;
    }
    return loop->next_watchdog;
}

static void pass_on_store_news(struct loop *loop, struct service *service)
{
    const struct unsaved *unsaved = &service->options.core->unsaved;
    if (unsaved->saved_ticket == loop->saved_ticket && unsaved->is_failing == loop->is_failing)
        return;
    loop->saved_ticket = unsaved->saved_ticket;
    loop->is_failing = unsaved->is_failing;
    turn_store_changed(service);
}

/* Takes in events, sleeping first unless there is work or a deadline has come. */
static bool wait_for_events(struct loop *loop, const struct service *service,
                            const struct readings *deadlines)
{
    bool may_sleep = !service_is_busy(service);
    for (enum kernel_clock clock = 0; clock < KERNEL_CLOCK_COUNT; clock++)
        may_sleep &= deadlines->of[clock] > service->kernel.of[clock];
    may_sleep = may_sleep && alarms_set(loop->alarms, deadlines);
    return event_base_loop(loop->base, EVLOOP_ONCE | (may_sleep ? 0 : EVLOOP_NONBLOCK)) >= 0;
}

static void move_wall_deadline_to_boottime(const struct readings *now, struct readings *deadlines)
{
    if (deadlines->of[KERNEL_REALTIME] == NEVER)
        return;
    const nanos wait = nanos_subtract(deadlines->of[KERNEL_REALTIME], now->of[KERNEL_REALTIME]);
    deadlines->of[KERNEL_BOOTTIME] =
        nanos_min(deadlines->of[KERNEL_BOOTTIME], nanos_add(now->of[KERNEL_BOOTTIME], wait));
    deadlines->of[KERNEL_REALTIME] = NEVER;
}

bool loop_idle(struct loop *loop)
{
    const struct readings deadlines = {{
        [KERNEL_BOOTTIME] = NEVER,
        [KERNEL_MONOTONIC] = feed_watchdog(loop, alarms_read_pace()),
        [KERNEL_REALTIME] = NEVER,
    }};
    const bool may_sleep = alarms_set(loop->alarms, &deadlines);
    return event_base_loop(loop->base, EVLOOP_ONCE | (may_sleep ? 0 : EVLOOP_NONBLOCK)) >= 0;
}

bool loop_pass(struct loop *loop, struct service *service, struct store *store)
{
    /* The next commit begins before the last one's replies are written, so that the two overlap. */
    const uint64_t saved_ticket = service->options.core->unsaved.saved_ticket;
    if (saved_ticket != loop->saved_ticket && service->wanted_ticket > saved_ticket)
        store_pump(store, service->wanted_ticket);
    pass_on_store_news(loop, service);
    turn_pass(service);
    const nanos store_deadline = store_pump(store, service->wanted_ticket);
    pass_on_store_news(loop, service);
    if (!service_is_busy(service))
        process_return_memory(service->options.core->memory.used, &loop->memory_peak);

    struct readings deadlines;
    for (enum kernel_clock clock = 0; clock < KERNEL_CLOCK_COUNT; clock++) {
        const nanos deadline = service_deadline(service, clock);
        deadlines.of[clock] = deadline == NEVER ? NEVER : nanos_subtract(deadline, loop->spin);
        if (loop->waking)
            waking_set(loop->waking, clock, core_waking_deadline(service->options.core, clock));
    }
    if (loop->has_own_wall)
        move_wall_deadline_to_boottime(&service->kernel, &deadlines);
    const nanos watchdog = feed_watchdog(loop, service_pace(service));
    deadlines.of[KERNEL_MONOTONIC] =
        nanos_min(deadlines.of[KERNEL_MONOTONIC], nanos_min(store_deadline, watchdog));
    return wait_for_events(loop, service, &deadlines);
}

bool loop_serve(struct loop *loop, struct service *service, struct store *store)
{
    bool is_sound = true;
    sd_notify(0, "READY=1");
    while (is_sound && !loop->must_stop)
        is_sound = loop_pass(loop, service, store);
    if (!is_sound)
        log_message(LOG_ERR, "the event loop failed: %s", strerror(errno));

    sd_notify(0, "STOPPING=1");
    turn_stop(service);
    while (turn_pass(service))
        feed_watchdog(loop, service_pace(service));
    return is_sound;
}

void loop_drain(struct loop *loop, struct service *service)
{
    struct readings deadlines = {{NEVER, NEVER, NEVER}};
    turn_store_changed(service);
    turn_pass(service);
    deadlines.of[KERNEL_MONOTONIC] = service_pace(service) + DRAIN_TIME;
    while (service_has_output(service) && service_pace(service) < deadlines.of[KERNEL_MONOTONIC] &&
           wait_for_events(loop, service, &deadlines))
        turn_pass(service);
}
