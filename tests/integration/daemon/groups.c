/* Groups and their pause. */
#include "tests/integration/daemon/scene.h"

#define expect_groups(client, groups)                                                              \
    expect_json(call(client, "group.list", "{}"), "{'groups':%s,'cursor':null}", groups)

TEST(a_group_is_what_precedes_the_first_slash)
{
    struct client *client = scene();
    set(client, "g", "'after':1");
    expect_groups(client, "[]");
    set(client, "g/a", "'after':1");
    set(client, "g/b/c", "'after':1");
    expect_groups(client, "[{'name':'g','paused':false,'timers':2}]");
    expect_invalid(client, "group", "group.pause", "{'group':'g/b'}");
    expect_count(2, client, "group.pause", "{'group':'g'}");
    ck_assert_int_eq(tick(client, 1), 1);
    expect_fired(client, "{'name':'g'}");
}

TEST(a_timer_runs_only_while_neither_flag_is_set)
{
    struct client *client = scene();
    set(client, "g/free", "'after':5");
    set(client, "g/own", "'after':5,'paused':true");
    expect_count(1, client, "group.pause", "{'group':'g'}");
    expect_count(0, client, "group.pause", "{'group':'g'}");
    expect_timer(client, "g/free",
                 "{'state':'paused','paused':false,'group_paused':true,'due':null}");
    expect_count(1, client, "timer.pause", "{'name':'g/free'}");
    tick(client, 2);
    expect_count(1, client, "timer.resume", "{'name':'g/free'}");
    set(client, "g/new", "'after':5");
    ck_assert_int_eq(tick(client, 100), 0);
    expect_count(2, client, "group.resume", "{'group':'g'}");
    expect_count(0, client, "group.resume", "{'group':'g'}");
    expect_timer(client, "g/free", "{'remaining':5,'group_paused':'<absent>'}");
    ck_assert_int_eq(tick(client, 5), 2);
    expect_timer(client, "g/own", "{'state':'paused','remaining':5}");
}

TEST(a_group_exists_while_it_has_timers_or_is_paused)
{
    struct client *client = scene();
    const long long empty = stat_of(client, "memory");
    expect_count(0, client, "group.resume", "{'group':'g'}");
    expect_count(0, client, "group.delete", "{'group':'g'}");
    expect_count(0, client, "group.pause", "{'group':'g'}");
    expect_groups(client, "[{'name':'g','paused':true,'timers':0}]");
    ck_assert_int_gt(stat_of(client, "memory"), empty);
    set(client, "g/t", "'after':1");
    call(client, "timer.cancel", "{'name':'g/t'}");
    expect_groups(client, "[{'paused':true,'timers':0}]");
    call(client, "group.resume", "{'group':'g'}");
    expect_groups(client, "[]");
    set(client, "g/t", "'after':1");
    tick(client, 1);
    expect_groups(client, "[]");
}

TEST(delete_cancels_the_timers_and_clears_the_pause)
{
    struct client *client = scene();
    fill(client, "g/", 3, "'after':1,'clock':'m'");
    set(client, "gg/t", "'after':9");
    call(client, "group.pause", "{'group':'g'}");
    expect_count(3, client, "group.delete", "{'group':'g'}");
    expect_groups(client, "[{'name':'gg'}]");
    set(client, "g/t", "'after':1");
    ck_assert_int_eq(tick(client, 1), 1);
}

TEST(a_pause_may_last_as_long_as_its_connection)
{
    struct client *client = scene();
    struct client *owner = another(client);
    set(client, "g/t", "'after':1");
    set(client, "longer/t", "'after':1");
    call(owner, "group.pause", "{'group':'longer','lifetime':'connection'}");
    call(client, "group.pause", "{'group':'longer','lifetime':'memory'}");
    call(owner, "group.pause", "{'group':'longer','lifetime':'connection'}");
    call(owner, "group.pause", "{'group':'g','lifetime':'connection'}");
    struct client *watcher = watcher_of(client);
    client_close(owner);
    expect_change(watcher, "g/t", "resumed");
    ck_assert_int_eq(tick(client, 1), 1);
    expect_timer(client, "longer/t", "{'state':'paused'}");
}
