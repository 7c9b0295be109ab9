/* Works on timers that never fire. */
#include <poll.h>
#include <stdlib.h>

#include "tests/bench/script.h"
#include "tests/bench/server.h"
#include "tests/bench/works/measure.h"

#define RESTARTS 3

/* Long enough for the last commit and any upkeep that follows it. */
#define IDLE_SETTLING (2 * SECOND)

static void time_script(const struct script *script, struct link *link, struct figures *figures)
{
    const nanos cpu = clock_read(CLOCK_PROCESS_CPUTIME_ID);
    const double time = seconds(script_play(script, link));
    figures->of[FIGURE_CLIENT_LOAD] = seconds(clock_read(CLOCK_PROCESS_CPUTIME_ID) - cpu) / time;
    figures->of[FIGURE_RATE] = (double)script->count / time;
    figures->of[FIGURE_TIME_EACH] = time / (double)script->count;
}

void measure_sets(const struct trial *trial, struct figures *figures)
{
    struct link *link = server_start(trial);
    const struct script script = script_of(trial, trial->count, (struct order){.after = FAR_OFF});
    expect_held(trial, link, 0);
    const double empty = server_resident_bytes();
    time_script(&script, link, figures);
    expect_held(trial, link, trial->count);
    figures->of[FIGURE_BYTES_EACH] = (server_resident_bytes() - empty) / (double)trial->count;
}

struct client {
    struct link *link;
    size_t awaited; /* the place of its latest request */
};

static void send_set(struct client *client, const struct script *script, size_t place)
{
    client->awaited = place;
    buffer_add(&client->link->output, script_request(script, place));
    link_flush(client->link);
}

void measure_clients(const struct trial *trial, struct figures *figures)
{
    struct link *first = server_start(trial);
    const struct script script = script_of(trial, trial->count, (struct order){.after = FAR_OFF});
    const size_t count = trial->waiting_clients;
    struct client *clients = allocate(count, sizeof *clients);
    struct pollfd *ready = allocate(count, sizeof *ready);
    for (size_t i = 0; i < count; i++) {
        clients[i].link = server_connect();
        ready[i] = (struct pollfd){clients[i].link->descriptor, POLLIN, 0};
        expect_held(trial, clients[i].link, 0);
    }

    const nanos start = now();
    size_t sent = 0;
    for (; sent < count; sent++)
        send_set(&clients[sent], &script, sent);
    for (size_t answered = 0; answered < script.count;) {
        must(poll(ready, count, -1) > 0, "poll");
        for (size_t i = 0; i < count; i++) {
            struct client *client = &clients[i];
            if (!ready[i].revents)
                continue;
            trial->system->check_set(client->link, link_await(client->link), client->awaited,
                                     false);
            answered++;
            if (sent < script.count)
                send_set(client, &script, sent++);
        }
    }
    figures->of[FIGURE_RATE] = (double)script.count / seconds(now() - start);
    expect_held(trial, first, trial->count);
}

void measure_replaces(const struct trial *trial, struct figures *figures)
{
    struct link *link = server_start(trial);
    fill(trial, link);
    struct script script = {.trial = trial, .replaces = true};
    unsigned short seed[3] = {1, 2, 3};
    while (script.count < trial->count / 10)
        script_add(&script, (struct order){.number = (uint64_t)nrand48(seed) % trial->count,
                                           .after = 2 * FAR_OFF});
    time_script(&script, link, figures);
    expect_held(trial, link, trial->count);
}

void measure_start_up(const struct trial *trial, struct figures *figures)
{
    struct link *link = server_start(trial);
    fill(trial, link);
    if (trial->system->save)
        trial->system->save(link);
    double times[RESTARTS];
    for (size_t i = 0; i < RESTARTS; i++) {
        server_stop();
        const nanos start = now();
        expect_held(trial, server_start(trial), trial->count);
        times[i] = seconds(now() - start);
    }
    figures->of[FIGURE_START_UP] = quantile(times, RESTARTS, 0.5);
}

void measure_idle(const struct trial *trial, struct figures *figures)
{
    struct link *link = server_start(trial);
    fill(trial, link);
    sleep_for(IDLE_SETTLING);
    const double switches = server_switches();
    sleep_for(settings.quick ? SECOND : 10 * SECOND);
    figures->of[FIGURE_WAKE_UPS] = server_switches() - switches;
    expect_held(trial, link, trial->count);
}
