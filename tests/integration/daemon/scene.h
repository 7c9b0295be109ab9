/* What the daemon's tests share. Most run on the manual clock "m", where time is exact and free. */
#pragma once

#include "proto/protocol.h"
#include "tests/support/support.h"

/* A connection to a new daemon, and the same with the clock "m" and a subscription to firings. */
struct client *bare_scene(void);
struct client *scene(void);

/* Another connection to the same daemon, and one that is subscribed to firings and changes. */
struct client *another(const struct client *client);
struct client *watcher_of(const struct client *client);

/* timer.set on the clock "m". `params` are further members, without braces. */
#define set(client, name, ...)                                                                     \
    call(client, "timer.set", "{'name':'%s','clock':'m',%s}", name, test_format(__VA_ARGS__))

/* Ticks "m" by a number of seconds, and is the number of firings. */
#define tick(client, seconds)                                                                      \
    integer_at(call(client, "clock.tick", "{'name':'m','delta':%.9f}", (double)(seconds)), "fire"  \
                                                                                           "d")

#define get(client, name) call(client, "timer.get", "{'name':'%s'}", name)
#define expect_timer(client, name, ...) expect_json(get(client, name), __VA_ARGS__)
#define expect_absent(client, name)                                                                \
    expect_refusal(client, "not_found", NULL, "timer.get", "{'name':'%s'}", name)
#define expect_fired(client, ...) expect_event(client, "timer.fired", __VA_ARGS__)
#define expect_change(client, name, change)                                                        \
    expect_event(client, "timer.changed", "{'name':'%s','change':'%s'}", name, change)
#define expect_count(count, client, ...)                                                           \
    expect_json(call(client, __VA_ARGS__), "{'count':%d}", count)
#define expect_invalid(client, param, ...)                                                         \
    expect_refusal(client, "invalid_params", param, __VA_ARGS__)
#define expect_stats(client, ...) expect_json(call(client, "daemon.stats", "{}"), __VA_ARGS__)
#define stat_of(client, name) integer_at(call(client, "daemon.stats", "{}"), name)

/* Fails unless `text` contains `words`, in any case. */
void expect_words(const char *text, const char *words);
#define expect_words(...) AT_CALLER(expect_words(__VA_ARGS__))

/* Sets `count` timers named `prefix` and a number, with further members `params`. */
void fill(struct client *client, const char *prefix, int count, const char *params);

/* The same, without waiting for them or checking their number. */
void fill_unchecked(struct client *client, const char *prefix, int count, const char *params);

/* `piece`, `count` times over. */
char *repeat(const char *piece, size_t count);

/* Whether the line last read contains `text`. */
bool line_has(const struct client *client, const char *text);

/* Lets real time pass, by waiting for a timer on a connection of its own. */
void let_pass(const struct client *client, const char *duration);

double unix_now(void);

bool is_fleet(struct client *client);

/* A time that the daemon's wall clock has reached. It is this machine's, unless the daemon is a
 * fleet, which may trail that by one trip to its database. */
double wall_reached(struct client *client);

/* What the kernel says of a running daemon. `field` is one of /proc/PID/status, such as "VmRSS". */
long long status_field(const struct daemon *daemon, const char *field);
int open_descriptors(const struct daemon *daemon);
nanos cpu_time(const struct daemon *daemon);

/* Users who need no account. Connecting as one skips the test unless it runs as root. */
#define ALICE ((struct identity){.uid = 60001, .gid = 60001})
#define BOB ((struct identity){.uid = 60002, .gid = 60002})
