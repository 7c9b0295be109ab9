#include "tests/bench/works/crowd.h"

#include <inttypes.h>

#include "proto/protocol.h"
#include "tests/bench/server.h"
#include "tests/bench/systems/system.h"
#include "tests/bench/works/measure.h"

#define SETS_AT_ONCE 100
#define REPEATS 5

struct crowd {
    size_t size;
    uint64_t serial; /* from before the first firing */
    struct {
        struct link *link;
        uint64_t subscription;
    } clients[];
};

struct crowd *crowd_new(struct link *setter, size_t size)
{
    struct crowd *crowd = allocate(1, sizeof *crowd + size * sizeof *crowd->clients);
    crowd->size = size;
    timerd_write(setter, "subscribe", "\"match\":\"nobody\"");
    crowd->serial = NUMBER_AFTER(timerd_result(setter), "\"serial\":");
    for (size_t i = 0; i < LIMIT_RECENT_FIRINGS; i++) {
        timerd_write(setter, "timer.set",
                     "\"name\":\"user/%zu/%zu\",\"after\":0,\"lifetime\":\"memory\"", i % size, i);
        for (size_t left = (i + 1) % SETS_AT_ONCE ? 0 : SETS_AT_ONCE; left > 0; left--)
            timerd_result(setter);
    }
    do
        timerd_write(setter, "daemon.stats", " ");
    while (NUMBER_AFTER(timerd_result(setter), "\"fired\":") < LIMIT_RECENT_FIRINGS);
    for (size_t i = 0; i < size; i++) {
        crowd->clients[i].link = server_connect();
        timerd_write(crowd->clients[i].link, "daemon.info", " ");
        timerd_result(crowd->clients[i].link);
    }
    return crowd;
}

size_t crowd_resume(struct crowd *crowd)
{
    for (size_t i = 0; i < crowd->size; i++) {
        struct link *link = crowd->clients[i].link;
        timerd_write(link, "subscribe", "\"match\":\"user/%zu/*\",\"resume\":%" PRIu64, i,
                     crowd->serial);
        /* Its reply marks the end of the replay. */
        timerd_write(link, "timer.cancel", "\"name\":\"nobody\"");
        link_flush(link);
    }
    size_t replayed = 0;
    for (size_t i = 0; i < crowd->size; i++) {
        struct link *link = crowd->clients[i].link;
        crowd->clients[i].subscription = NUMBER_AFTER(timerd_result(link), "\"subscription\":");
        for (struct text line; !line_find(line = link_await(link), TEXT("\"result\":")).bytes;
             replayed++)
            if (NUMBER_AFTER(line, "\"name\":\"user/") != i)
                line_reject(line, "a name that was subscribed to");
    }
    return replayed;
}

void crowd_leave(struct crowd *crowd)
{
    for (size_t i = 0; i < crowd->size; i++) {
        timerd_write(crowd->clients[i].link, "unsubscribe", "\"subscription\":%" PRIu64,
                     crowd->clients[i].subscription);
        timerd_result(crowd->clients[i].link);
    }
}

void measure_resume(const struct trial *trial, struct figures *figures)
{
    server_allow_connections(trial->count);
    struct crowd *crowd = crowd_new(server_start(trial), trial->count);
    double cpu[REPEATS];
    for (size_t i = 0; i < REPEATS; i++) {
        const nanos before = server_cpu();
        const size_t replayed = crowd_resume(crowd);
        cpu[i] = seconds(server_cpu() - before);
        if (replayed != LIMIT_RECENT_FIRINGS)
            fail("%zu firings of %d were replayed", replayed, LIMIT_RECENT_FIRINGS);
        crowd_leave(crowd);
    }
    figures->of[FIGURE_CPU_IN_ALL] = quantile(cpu, REPEATS, 0.5);
}
