/* Memory, connections and descriptors: one user's flood uses up only that user's share. */
#include <sys/resource.h>
#include <unistd.h>

#include "tests/integration/daemon/scene.h"

/* Repeats a request, with a new number between `before` and `after`, until it is over a limit. */
static int exhaust(struct client *client, const char *method, const char *before, const char *after)
{
    for (int count = 0; count < 100000; count++) {
        json_t *reply = try_call(client, method, "%s%d%s", before, count, after);
        if (!json_object_get(reply, "result")) {
            expect_words(expect_error(reply, "limit", NULL), "memory");
            return count;
        }
    }
    test_fail("%s never reached a limit", method);
}

static int exhaust_with_timers(struct client *client, size_t payload_size)
{
    return exhaust(client, "timer.set", test_format("{'name':'t%zu-", payload_size),
                   test_format("','after':'1h','lifetime':'memory','payload':'%s'}",
                               repeat("x", payload_size)));
}

TEST(a_full_namespace_refuses_more_but_can_still_cancel_and_ack)
{
    struct client *client = client_connect(daemon_start(ARGS("--max-memory", "1M")));
    call(client, "job.take", "{'queue':'q'}");
    call(client, "timer.set", "{'name':'job','after':0,'queue':'q','retain':'1h'}");
    const char *job = string_at(next_event(client), "params.job");
    call(client, "timer.set", "{'name':'small','after':'1h','payload':1}");

    const int count = exhaust_with_timers(client, 10000);
    ck_assert(count >= 80 && count <= 104);
    exhaust_with_timers(client, 0);
    ck_assert_int_le(stat_of(client, "memory"), MIB);
    ck_assert_int_gt(stat_of(client, "memory"), MIB - 16 * KIB);

    const char *big = repeat("x", 60000);
    expect_refusal(client, "limit", NULL, "timer.set", "{'name':'small','after':1,'payload':'%s'}",
                   big);
    expect_refusal(client, "limit", NULL, "timer.set",
                   "{'name':'small','if_exists':'update','payload':'%s'}", big);
    expect_timer(client, "small", "{'payload':1,'after':3600}");
    expect_count(1, client, "job.ack", "{'job':'%s','result':'%s'}", job, repeat("r", 8000));
    expect_count(count, client, "timer.cancel", "{'match':'t10000-*'}");
    call(client, "timer.set", "{'name':'small','after':1,'payload':'%s'}", big);
}

TEST(a_full_namespace_still_fires_and_takes_a_new_connection)
{
    struct client *client = client_connect(daemon_start(ARGS("--max-memory", "256K")));
    call(client, "clock.create", "{'name':'m','manual':true}");
    call(client, "subscribe", "{}");
    call(client, "job.take", "{'queue':'q'}");
    set(client, "job", "'after':1,'queue':'q','payload':'%s'", repeat("p", 30000));
    exhaust_with_timers(client, 2000);
    exhaust_with_timers(client, 0);
    ck_assert_int_eq(tick(client, 1), 1);
    expect_fired(client, "{'name':'job'}");
    expect_event(client, "job.assigned", "{'name':'job'}");
    ck_assert_int_gt(integer_at(call(another(client), "timer.cancel", "{'match':'t*'}"), "count"),
                     0);
}

TEST_EACH(all_that_a_namespace_holds_is_counted, 4)
{
    static const char *const floods[][3] = {
        {"clock.create", "{'lifetime':'memory','name':'", "'}"},
        {"group.pause", "{'lifetime':'memory','group':'", "'}"},
        {"subscribe", "{'match':'", "'}"},
        {"job.take", "{'queue':'", "'}"},
    };
    struct client *client = client_connect(daemon_start(ARGS("--max-memory", "128K")));
    const int count = exhaust(client, floods[_i][0],
                              test_format("%s%s", floods[_i][1], repeat("n", 200)), floods[_i][2]);
    ck_assert(count > 10 && count < 128 * 1024 / 200);
}

TEST(memory_is_given_back)
{
    struct client *client = bare_scene();
    long long after_first_round = 0;
    for (int round = 0; round < 4; round++) {
        struct client *owner = another(client);
        call(owner, "clock.create", "{'name':'c%d','manual':true,'lifetime':'connection'}", round);
        call(owner, "subscribe", "{'match':['a','b/*','*c']}");
        call(owner, "job.take", "{'queue':'q%d'}", round);
        call(owner, "group.pause", "{'group':'g%d','lifetime':'connection'}", round);
        fill(owner, test_format("g%d/", round), 500,
             test_format("'every':1,'clock':'c%d','queue':'q%d','payload':[1]", round, round));
        client_close(owner);
        WAIT_UNTIL(stat_of(client, "timers") == 0 && stat_of(client, "connections") == 1);
        if (round == 0)
            after_first_round = stat_of(client, "memory");
    }
    WAIT_UNTIL(stat_of(client, "memory") <= after_first_round);
}

TEST(one_users_flood_leaves_another_users_share)
{
    const struct daemon *daemon = daemon_start(ARGS("--max-memory", "512K"));
    const int count = exhaust_with_timers(client_connect_as(daemon, ALICE), 10000);
    ck_assert_int_eq(exhaust_with_timers(client_connect_as(daemon, BOB), 10000), count);
}

TEST(a_tenth_of_all_memory_is_kept_for_small_namespaces)
{
    const struct daemon *daemon = daemon_start(ARGS("--max-total-memory", "20M"));
    struct client *alice = client_connect_as(daemon, ALICE);
    exhaust_with_timers(alice, 60000);
    ck_assert_int_le(stat_of(alice, "memory"), 18 * MIB);
    ck_assert_int_gt(stat_of(alice, "memory"), 17 * MIB);

    struct client *bob = client_connect_as(daemon, BOB);
    ck_assert_int_gt(exhaust_with_timers(bob, 1000), 10);
    ck_assert_int_le(stat_of(alice, "memory") + stat_of(bob, "memory"), 20 * MIB);
    call(alice, "timer.cancel", "{'match':'*'}");
    call(bob, "timer.set", "{'name':'big','after':9,'payload':'%s'}", repeat("x", 60000));
}

static bool is_served(struct client *client)
{
    const bool served = json_object_get(try_call(client, "daemon.info", "{}"), "result") != NULL;
    client_close(client);
    return served;
}

TEST(a_user_may_have_max_connections_in_all_namespaces_together)
{
    const struct daemon *daemon = daemon_start(ARGS("--max-connections", "3"));
    struct client *clients[3];
    for (size_t i = 0; i < COUNT_OF(clients); i++) {
        clients[i] = client_connect(daemon);
        call(clients[i], "namespace.use", "{'%s':%u}", i ? "uid" : "gid",
             i ? geteuid() : getegid());
    }
    struct client *extra = client_connect(daemon);
    expect_words(expect_error(next_reply(extra), "limit", NULL), "connections");
    ck_assert(!next_line(extra));
    client_close(clients[0]);
    WAIT_UNTIL(is_served(client_connect(daemon)));
}

TEST(one_users_connections_do_not_count_against_another)
{
    const struct daemon *daemon = daemon_start(ARGS("--max-connections", "1"));
    call(client_connect_as(daemon, ALICE), "daemon.info", "{}");
    expect_error(next_reply(client_connect_as(daemon, ALICE)), "limit", NULL);
    call(client_connect_as(daemon, BOB), "daemon.info", "{}");
}

static void allow_few_descriptors(void)
{
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){48, 48});
}

TEST(out_of_descriptors_the_daemon_neither_spins_nor_loses_the_store)
{
    struct daemon *daemon = daemon_new();
    daemon->prepare = allow_few_descriptors;
    daemon_launch(daemon);
    struct client *client = client_connect(daemon);
    call(client, "subscribe", "{}");
    struct client *crowd[80];
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        crowd[i] = client_connect(daemon);

    call(client, "timer.set", "{'name':'saved','after':'1h'}");
    const nanos before = cpu_time(daemon);
    call(client, "timer.set", "{'name':'t','after':'200ms'}");
    expect_fired(client, "{'name':'t'}");
    ck_assert_int_lt(cpu_time(daemon) - before, 100 * MILLISECOND);
    expect_stats(client, "{'store':'ok'}");
    ck_assert_int_lt(stat_of(client, "connections"), 48);

    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        client_close(crowd[i]);
    WAIT_UNTIL(is_served(client_connect(daemon)));
    daemon_kill(daemon);
    daemon_launch(daemon);
    get(client_connect(daemon), "saved");
}
