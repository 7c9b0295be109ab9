/* Clients that do not read. */
#include <stdlib.h>

#include "tests/integration/daemon/scene.h"

/* Each tick of a second in this scene sends a firing of a little over 64 KiB. */
#define FIRINGS_PER_MIB 16

static void prepare_flood(struct client *client)
{
    call(client, "clock.create", "{'name':'m','manual':true,'lifetime':'memory'}");
    set(client, "big", "'every':1,'missed':'all','payload':'%s'", repeat("x", 64 * KIB - 2));
}

static struct client *subscribed(struct client *client)
{
    call(client, "subscribe", "{'match':'big'}");
    return client;
}

/* The number after `key` in the last line, which is too long to be worth parsing. */
static long long number_after(const struct client *client, const char *key)
{
    const char *at = memmem(client->line.bytes, client->line.length, key, strlen(key));
    if (!at)
        test_fail("no %s in %.*s", key, TEXT_ARGS(text_excerpt(client->line)));
    return strtoll(at + strlen(key), NULL, 10);
}

/* Reads firings up to `last`, which the gaps must account for exactly. Returns the dropped. */
static long long read_through(struct client *subscriber, long long last)
{
    long long dropped = 0;
    for (long long seq = 0; seq < last;) {
        ck_assert(next_line(subscriber));
        if (subscriber->line.length > 64 * KIB) {
            ck_assert_int_eq(number_after(subscriber, "\"seq\":"), ++seq);
            continue;
        }
        const json_t *gap =
            expect_json(json_parse(subscriber->line), "{'method':'events.dropped'}");
        seq += integer_at(gap, "params.count");
        dropped += integer_at(gap, "params.count");
    }
    return dropped;
}

TEST(past_16_mebibytes_of_unread_replies_the_daemon_stops_reading)
{
    struct client *client = bare_scene();
    prepare_flood(client);
    struct client *watcher = watcher_of(client);
    const char *read = "{'jsonrpc':'2.0','id':1,'method':'timer.get','params':{'name':'big'}}\n";
    const char *mark = "{'jsonrpc':'2.0','id':2,'method':'timer.set','params':{'after':999,'name':";
    send_line(client, "%s%s'under'}}\n%s%s'over'}}", repeat(read, 250), mark, repeat(read, 30),
              mark);
    expect_change(watcher, "under", "created");
    let_pass(client, "30ms");
    expect_no_event(watcher);
    for (int i = 0; i < 282; i++)
        ck_assert(next_line(client) && line_has(client, "\"result\""));
    expect_change(watcher, "over", "created");
}

/* The fault that i3 had as its issue 2280. */
TEST(a_stopped_subscriber_harms_nobody_and_its_gap_is_counted)
{
    /* meson sets this, and malloc would then make resident what the daemon never touches. */
    unsetenv("MALLOC_PERTURB_");
    struct client *client = bare_scene();
    prepare_flood(client);
    struct client *stopped = subscribed(another(client));
    send_bytes(another(client), TEXT("{\"jsonrpc\":\"2.0\",\"meth"));
    call(client, "subscribe", "{'match':'small'}");

    tick(client, 63 * FIRINGS_PER_MIB);
    expect_stats(client, "{'dropped':0}");
    tick(client, 2 * FIRINGS_PER_MIB);
    ck_assert_int_gt(stat_of(client, "dropped"), 0);
    tick(client, 135 * FIRINGS_PER_MIB);
    call(client, "timer.set", "{'name':'small','after':'1ms'}");
    expect_fired(client, "{'name':'small'}");
    if (!SANITIZED)
        ck_assert_int_lt(status_field(client->daemon, "VmRSS"), 100000);

    const long long dropped = read_through(stopped, 200LL * FIRINGS_PER_MIB);
    expect_stats(client, "{'dropped':%lld}", dropped);
    tick(client, 1);
    expect_fired(stopped, "{'seq':%d}", 200 * FIRINGS_PER_MIB + 1);
}

TEST(replies_and_jobs_are_never_dropped)
{
    struct client *client = bare_scene();
    prepare_flood(client);
    struct client *worker = subscribed(another(client));
    call(worker, "job.take", "{'queue':'q'}");
    tick(client, 66 * FIRINGS_PER_MIB);
    call(client, "timer.set", "{'name':'job','after':0,'queue':'q','lease':'1h','payload':'%s'}",
         repeat("j", 60000));
    send_request(worker, "daemon.info", "{}");
    int kept = 0;
    while (kept < 2) {
        ck_assert(next_line(worker));
        if (worker->line.length < 64 * KIB)
            kept += line_has(worker, "\"job.assigned\"") || line_has(worker, "\"result\"");
    }
}

TEST(past_256_mebibytes_for_a_user_the_most_backlogged_lose_events)
{
    struct client *client = bare_scene();
    prepare_flood(client);
    for (int i = 0; i < 5; i++)
        subscribed(another(client));
    tick(client, 48 * FIRINGS_PER_MIB);
    expect_stats(client, "{'dropped':0}");
    tick(client, 5 * FIRINGS_PER_MIB);
    ck_assert_int_gt(stat_of(client, "dropped"), 0);

    struct client *keeping_up = subscribed(another(client));
    for (int i = 1; i <= 5; i++) {
        tick(client, 1);
        expect_fired(keeping_up, "{'seq':%d}", 53 * FIRINGS_PER_MIB + i);
    }

    struct client *bob = client_connect_as(client->daemon, BOB);
    prepare_flood(bob);
    struct client *slow = subscribed(client_connect_as(client->daemon, BOB));
    tick(bob, 8 * FIRINGS_PER_MIB);
    ck_assert_int_eq(read_through(slow, 8LL * FIRINGS_PER_MIB), 0);
}

TEST(unfinished_lines_count_toward_a_users_buffers)
{
    struct client *client = bare_scene();
    const struct text padding = text_of(repeat(" ", MIB - 100));
    struct client *senders[300];
    size_t sent[COUNT_OF(senders)] = {0};
    for (size_t i = 0; i < COUNT_OF(senders); i++) {
        senders[i] = another(client);
        setsockopt(senders[i]->fd, SOL_SOCKET, SO_SNDBUF, &(int){32 * KIB}, sizeof(int));
    }

    /* Sends until the daemon, though it answers another connection, takes no more from any. */
    size_t total = 0;
    for (int idle_rounds = 0; idle_rounds < 20 || total < 200 * MIB; idle_rounds++) {
        for (size_t i = 0; i < COUNT_OF(senders); i++) {
            const ssize_t size = send(senders[i]->fd, padding.bytes, padding.length - sent[i],
                                      MSG_DONTWAIT | MSG_NOSIGNAL);
            if (size > 0) {
                sent[i] += (size_t)size;
                total += (size_t)size;
                idle_rounds = 0;
            }
        }
        call(client, "daemon.info", "{}");
    }
    ck_assert_uint_lt(total, 256 * MIB + COUNT_OF(senders) * 96 * KIB);

    /* Those that leave make room, and the rest can finish their lines. */
    for (size_t i = 100; i < COUNT_OF(senders); i++)
        client_close(senders[i]);
    for (size_t i = 0; i < 100; i++)
        call(senders[i], "daemon.info", "{}");
}
