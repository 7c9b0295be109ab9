/* Repeating timers on a manual clock, so that the daemon does nothing but fire and deliver. */
#include <inttypes.h>
#include <sys/epoll.h>

#include "tests/bench/script.h"
#include "tests/bench/server.h"
#include "tests/bench/works/measure.h"

#define NAMES 4000

/* Few enough to fit one connection's buffer, however slowly it is read. */
#define FIRINGS_A_TICK 100000

struct audience {
    int poller;
    size_t size;
    struct link *links[NAMES];
    uint64_t heard[NAMES]; /* firings of each name */
};

static struct audience *audience_new(bool listener_each)
{
    struct audience *audience = allocate(1, sizeof *audience);
    audience->poller = epoll_create1(EPOLL_CLOEXEC);
    audience->size = listener_each ? NAMES : 1;
    for (uint32_t i = 0; i < audience->size; i++) {
        struct link *link = audience->links[i] = server_connect();
        if (listener_each)
            timerd_write(link, "subscribe", "\"match\":\"" NAME_PREFIX "%010" PRIu32 "\"", i);
        else
            timerd_write(link, "subscribe", "\"match\":\"" NAME_PREFIX "*\"");
        timerd_result(link);
        struct epoll_event event = {.events = EPOLLIN, .data.u32 = i};
        must(epoll_ctl(audience->poller, EPOLL_CTL_ADD, link->descriptor, &event) == 0, "epoll");
    }
    return audience;
}

/* Reads what has come for one subscriber, and gives the number of firings. */
static size_t hear(struct audience *audience, uint32_t subscriber)
{
    struct link *link = audience->links[subscriber];
    size_t firings = 0;
    link_read(link);
    for (struct text line; link_next(link, &line); firings++) {
        const uint64_t name = timerd_firing(line);
        if (name >= NAMES || (audience->size > 1 && name != subscriber))
            line_reject(line, "a name that was subscribed to");
        if (NUMBER_AFTER(line, "\"seq\":") != ++audience->heard[name])
            line_reject(line, "the timer's next occurrence");
    }
    return firings;
}

static void tick(struct link *driver, struct audience *audience, size_t delta, size_t firings)
{
    timerd_write(driver, "clock.tick", "\"name\":\"bench\",\"delta\":%zu", delta);
    link_flush(driver);
    for (size_t heard = 0; heard < firings;) {
        struct epoll_event events[256];
        const int ready = epoll_wait(audience->poller, events, COUNT_OF(events), -1);
        for (int i = 0; i < ready; i++)
            heard += hear(audience, events[i].data.u32);
    }
    const struct text result = timerd_result(driver);
    if (NUMBER_AFTER(result, "\"fired\":") != firings)
        line_reject(result, "as many firings as were due");
}

void measure_subscribers(const struct trial *trial, struct figures *figures)
{
    server_allow_connections(NAMES);
    struct link *driver = server_start(trial);
    struct audience *audience = audience_new(trial->listener_each);
    timerd_write(driver, "clock.create",
                 "\"name\":\"bench\",\"manual\":true,\"lifetime\":\"memory\"");
    timerd_result(driver);

    /* Each second of the clock fires every name once if they are interleaved, and else one. */
    const size_t times = trial->count / NAMES, total = times * NAMES;
    const size_t a_second = trial->interleaved ? NAMES : 1;
    for (size_t i = 0; i < NAMES; i++) {
        timerd_write(driver, "timer.set",
                     "\"name\":\"" NAME_PREFIX "%010zu\",\"clock\":\"bench\",\"after\":%zu,"
                     "\"every\":1,\"times\":%zu,\"missed\":\"all\"",
                     i, trial->interleaved ? 1 : 1 + i * times, times);
        timerd_result(driver);
    }

    const nanos cpu = server_cpu(), user_cpu = server_user_cpu();
    for (size_t left = total; left > 0;) {
        const size_t firings = left < FIRINGS_A_TICK ? left : FIRINGS_A_TICK;
        tick(driver, audience, firings / a_second, firings);
        left -= firings;
    }
    figures->of[FIGURE_USER_EACH] = seconds(server_user_cpu() - user_cpu) / (double)total;
    figures->of[FIGURE_CPU_EACH] = seconds(server_cpu() - cpu) / (double)total;
    expect_held(trial, driver, 0);
}
