/* Long operations run in slices. These tests judge by the order of events, never by a stopwatch. */
#include <signal.h>
#include <unistd.h>

#include "tests/integration/daemon/scene.h"

#define MANY 30000

static struct client *crowded_scene(void)
{
    struct client *client = bare_scene();
    call(client, "clock.create", "{'name':'m','manual':true,'lifetime':'memory'}");
    fill(client, "g/", MANY, "'after':1,'clock':'m'");
    return client;
}

/* Stops the daemon while requests are sent, so that it finds them all waiting at once. */
static void hold(const struct client *client)
{
    process_signal(client->daemon->process, SIGSTOP);
}

static void release(const struct client *client)
{
    process_signal(client->daemon->process, SIGCONT);
}

TEST_EACH(other_timers_fire_in_the_midst_of_a_long_operation, 6)
{
    static const char *const operations[][2] = {
        {"timer.cancel", "{'match':'*/*'}"}, {"timer.pause", "{'match':'g/*'}"},
        {"group.pause", "{'group':'g'}"},    {"group.delete", "{'group':'g'}"},
        {"clock.delete", "{'name':'m'}"},    {"clock.tick", "{'name':'m','delta':1}"},
    };
    struct client *client = crowded_scene();
    call(client, "timer.set", "{'name':'beat','every':'100us','lifetime':'memory'}");
    struct client *watcher = watcher_of(client);
    const json_t *result = call(client, operations[_i][0], "%s", operations[_i][1]);
    ck_assert_int_eq(integer_at(result, _i == 5 ? "fired" : "count"), MANY);
    int beats_in_the_midst = 0;
    for (int seen = 0; seen < MANY && next_line(watcher);) {
        if (!line_has(watcher, "\"beat\""))
            seen++;
        else if (seen > 0)
            beats_in_the_midst++;
    }
    ck_assert_int_gt(beats_in_the_midst, 0);
}

TEST(namespaces_take_turns_at_firing)
{
    struct client *client = bare_scene();
    struct client *other = another(client);
    call(other, "namespace.use", "{'gid':%u}", (unsigned)getegid());
    call(other, "subscribe", "{}");
    /* Five million firings, all due before the other namespace's one. */
    fill(client, "t", 500, "'at':1000000000,'every':1,'missed':'all','lifetime':'memory'");
    call(other, "timer.set", "{'name':'t','after':'1ms','lifetime':'memory'}");
    expect_fired(other, "{'name':'t'}");
    ck_assert_int_lt(stat_of(client, "fired"), 5000000);
    expect_count(500, client, "timer.cancel", "{'match':'*'}");
}

TEST(a_flood_of_requests_does_not_shut_another_connection_out)
{
    struct client *client = scene();
    struct client *flooder = another(client);
    set(flooder, "t", "'after':0,'lifetime':'memory'");
    fill(flooder, "g/", 200, "'after':1,'clock':'m','lifetime':'memory'");
    const char *pair = "{'jsonrpc':'2.0','method':'timer.shift','params':{'name':'t','by':1}}\n"
                       "{'jsonrpc':'2.0','method':'timer.list'}\n";
    hold(client);
    send_line(flooder, "%s", repeat(pair, 500));
    send_request(client, "timer.get", "{'name':'t'}");
    release(client);
    ck_assert_double_lt(number_at(next_reply(client), "result.due"), 500);
}

TEST(an_operation_finishes_though_its_client_leaves)
{
    struct client *client = crowded_scene();
    struct client *leaver = another(client);
    send_request(leaver, "timer.cancel", "{'match':'g/*'}");
    client_close(leaver);
    WAIT_UNTIL(stat_of(client, "timers") == 0);
}

TEST_EACH(an_operation_covers_only_the_timers_that_existed_when_it_began, 3)
{
    static const char *const operations[][2] = {
        {"timer.cancel", "{'match':'g/*'}"},
        {"group.delete", "{'group':'g'}"},
        {"clock.tick", "{'name':'m','delta':1}"},
    };
    struct client *client = crowded_scene();
    struct client *watcher = watcher_of(client);
    send_request(client, operations[_i][0], "%s", operations[_i][1]);
    ck_assert(next_line(watcher));
    struct client *latecomer = another(client);
    fill_unchecked(latecomer, "g/new", 200, "'after':0,'clock':'m'");
    call(latecomer, "daemon.info", "{}");
    ck_assert_int_eq(integer_at(next_reply(client), _i == 2 ? "result.fired" : "result.count"),
                     MANY);
    expect_stats(client, "{'timers':200}");
}

TEST(a_clocks_ticks_run_one_at_a_time)
{
    struct client *client = crowded_scene();
    struct client *second = another(client);
    set(second, "later", "'after':2");
    hold(client);
    send_request(client, "clock.tick", "{'name':'m','delta':1}");
    send_request(second, "clock.tick", "{'name':'m','delta':1}");
    release(client);
    json_t *replies[] = {next_reply(client), next_reply(second)};
    const long long first = integer_at(replies[0], "result.frame");
    expect_json(replies[first != 0], "{'result':{'frame':0,'now':1,'fired':%d}}", MANY);
    expect_json(replies[first == 0], "{'result':{'frame':1,'now':2,'fired':1}}");
}

TEST(operations_that_overlap_leave_nothing_behind)
{
    static const char *const operations[][2] = {
        {"clock.tick", "{'name':'m','delta':1}"}, {"clock.tick", "{'name':'m','delta':1}"},
        {"group.pause", "{'group':'g'}"},         {"timer.list", "{'soonest':true}"},
        {"group.resume", "{'group':'g'}"},        {"timer.pause", "{'match':'*'}"},
        {"clock.delete", "{'name':'m'}"},         {"clock.delete", "{'name':'m'}"},
        {"group.delete", "{'group':'g'}"},        {"timer.cancel", "{'match':'*'}"},
    };
    struct client *client = crowded_scene();
    struct client *clients[COUNT_OF(operations)];
    hold(client);
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        clients[i] = another(client);
        send_request(clients[i], operations[i][0], "%s", operations[i][1]);
    }
    release(client);
    long long ended = 0;
    for (size_t i = 0; i < COUNT_OF(operations); i++) {
        const json_t *result = json_object_get(next_reply(clients[i]), "result");
        if (i < 2 || i >= 6)
            ended += json_integer_value(json_object_get(result, i < 2 ? "fired" : "count"));
    }
    ck_assert_int_eq(ended, MANY);
    expect_stats(client, "{'timers':0}");
}

TEST(the_daemon_stops_cleanly_in_the_midst_of_an_operation)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    call(client, "clock.create", "{'name':'m','manual':true,'lifetime':'memory'}");
    fill(client, "t", 100, "'every':1,'clock':'m','missed':'all'");
    struct client *other = another(client);
    send_request(client, "clock.tick", "{'name':'m','delta':10000}");
    WAIT_UNTIL(stat_of(other, "fired") > 0);
    daemon_stop(daemon);
}
