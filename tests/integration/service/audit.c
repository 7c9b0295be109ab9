/* The log says who changed a timer that has a history. */
#include <unistd.h>

#include "tests/integration/daemon/scene.h"

#define KEPT "'every':1,'queue':'q','history':5"

static size_t count_in_log(const struct client *client, const char *text)
{
    size_t count = 0;
    for (const char *at = daemon_log(client->daemon); (at = strstr(at, text)); at++)
        count++;
    return count;
}

static void expect_logged(const struct client *client, const char *change)
{
    expect_words(daemon_log(client->daemon),
                 test_format("uid %u, pid %d: %s\n", (unsigned)geteuid(), (int)getpid(), change));
}

TEST(each_way_to_change_one_is_logged_even_if_it_ends_the_history)
{
    struct client *client = scene();
    set(client, "g/a", KEPT);
    set(client, "g/b", KEPT);
    set(client, "g/c", KEPT);
    call(client, "group.pause", "{'group':'g'}");
    call(client, "timer.edit", "{'name':'g/a','unset':['queue']}");
    set(client, "g/b", "'after':1");
    call(client, "timer.cancel", "{'match':'g/*'}");
    expect_logged(client, "created \"g/a\", by timer.set");
    expect_logged(client, "paused \"g/b\", by group.pause");
    expect_logged(client, "updated \"g/a\", by timer.edit");
    expect_logged(client, "replaced \"g/b\", by timer.set");
    expect_logged(client, "cancelled \"g/c\", by timer.cancel");
    ck_assert_uint_eq(count_in_log(client, "cancelled"), 1);
}

TEST(other_timers_dry_runs_and_firings_are_not_logged)
{
    struct client *client = scene();
    set(client, "kept", KEPT);
    set(client, "kept", KEPT ",'dry_run':true");
    set(client, "plain", "'after':1,'queue':'q'");
    tick(client, 1);
    ck_assert_uint_eq(count_in_log(client, ", pid "), 1);
}

TEST(a_flood_in_one_namespace_hides_nothing_of_another)
{
    struct client *client = bare_scene();
    fill(client_connect_as(client->daemon, ALICE), "t", 1100, "'after':99,'queue':'q','history':1");
    ck_assert_uint_eq(count_in_log(client, "suppressed"), 1);
    call(client, "namespace.use", "{'uid':%u}", (unsigned)BOB.uid);
    call(client, "timer.set", "{'name':'t'," KEPT "}");
    expect_logged(client, "created \"t\" of uid 60002, by timer.set");
}
