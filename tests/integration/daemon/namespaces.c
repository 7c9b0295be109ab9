/* Who may enter a namespace, and that nothing crosses between two. Uses real uids and gids. */
#include "tests/integration/daemon/scene.h"

#define TEAM 60100

static struct client *member_of_team(const struct daemon *daemon, struct identity identity)
{
    /* Last of many, so that a short buffer for the groups would miss it. */
    gid_t groups[2000];
    for (gid_t i = 0; i < COUNT_OF(groups); i++)
        groups[i] = TEAM - 1999 + i - (i < 1999 ? 1000 : 0);
    identity.groups = groups;
    identity.group_count = COUNT_OF(groups);
    return client_connect_as(daemon, identity);
}

TEST(nothing_crosses_between_users)
{
    const struct daemon *daemon = daemon_start(NULL);
    struct client *bob = client_connect_as(daemon, BOB);
    const long long serial = integer_at(call(bob, "subscribe", "{'changes':true}"), "serial");
    call(bob, "job.take", "{'queue':'q'}");
    const long long first_id = integer_at(call(bob, "timer.set", "{'name':'x','after':99}"), "id");
    call(bob, "timer.cancel", "{'name':'x'}");
    expect_change(bob, "x", "created");
    expect_change(bob, "x", "cancelled");
    const json_t *stats = call(bob, "daemon.stats", "{}");

    struct client *alice = client_connect_as(daemon, ALICE);
    call(alice, "clock.create", "{'name':'m','manual':true}");
    call(alice, "group.pause", "{'group':'paused'}");
    call(alice, "job.take", "{'queue':'q'}");
    fill(alice, "g/", 100, "'every':1,'clock':'m','queue':'q'");
    tick(alice, 1);
    const char *job = string_at(next_event(alice), "params.job");

    expect_no_event(bob);
    json_t *later = call(bob, "daemon.stats", "{}");
    expect_json(later, "{'timers':0,'fired':0,'unheard':0,'connections':1,'lateness':%s}",
                json_show(json_at(stats, "lateness")));
    ck_assert_int_le(integer_at(later, "memory"), integer_at(stats, "memory"));
    expect_absent(bob, "g/0");
    expect_json(call(bob, "timer.list", "{}"), "{'timers':[]}");
    expect_json(call(bob, "group.list", "{}"), "{'groups':[]}");
    expect_json(call(bob, "clock.list", "{}"),
                "{'clocks':[{'timers':0},{'timers':0},{'timers':0}]}");
    expect_json(call(bob, "queue.list", "{}"),
                "{'queues':[{'waiting':0,'assigned':0,'workers':1}]}");
    expect_json(call(bob, "subscribe", "{'since':0}"), "{'serial':%lld}", serial);
    expect_no_event(bob);
    expect_refusal(bob, "not_found", NULL, "clock.tick", "{'name':'m','delta':1}");
    expect_count(0, bob, "job.ack", "{'job':'%s'}", job);
    expect_count(0, bob, "timer.cancel", "{'match':'*'}");
    expect_count(0, bob, "group.delete", "{'group':'g'}");
    call(bob, "clock.create", "{'name':'m'}");
    expect_json(set(bob, "g/0", "'after':99"), "{'outcome':'created','id':%lld}", first_id + 1);
    set(bob, "paused/t", "'after':99");
    expect_timer(bob, "paused/t", "{'state':'running'}");

    expect_stats(alice, "{'timers':100}");
    expect_count(1, alice, "job.ack", "{'job':'%s'}", job);
    expect_stats(client_connect(daemon), "{'timers':0}");
}

TEST(a_unix_group_shares_a_namespace_among_its_members)
{
    const struct daemon *daemon = daemon_start(NULL);
    struct client *alice = member_of_team(daemon, ALICE);
    struct client *bob = client_connect_as(daemon, (struct identity){.uid = BOB.uid, .gid = TEAM});
    ck_assert_uint_eq(json_object_size(call(alice, "namespace.use", "{'gid':%d}", TEAM)), 0);
    call(bob, "namespace.use", "{'gid':%d}", TEAM);
    call(bob, "subscribe", "{}");
    call(alice, "timer.set", "{'name':'shared','after':0}");
    expect_fired(bob, "{'name':'shared'}");
    expect_stats(bob, "{'connections':2}");
    expect_stats(client_connect_as(daemon, ALICE), "{'fired':0,'connections':1}");
    expect_stats(client_connect_as(daemon, (struct identity){.uid = TEAM, .gid = TEAM}),
                 "{'fired':0}");
}

TEST(after_a_refusal_every_call_is_denied_until_one_succeeds)
{
    const struct daemon *daemon = daemon_start(NULL);
    const char *const refused[][2] = {
        {"{'gid':60100}", "denied"},       {"{'uid':60002}", "denied"},
        {"{'uid':0}", "denied"},           {"{'gid':0}", "denied"},
        {"{}", "invalid_params"},          {"{'uid':60001,'gid':60001}", "invalid_params"},
        {"{'gid':'x'}", "invalid_params"}, {"{'uid':4295027297}", "invalid_params"},
        {"{'guid':1}", "invalid_params"},  {"[60001]", "invalid_params"},
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        struct client *alice = client_connect_as(daemon, ALICE);
        send_request(alice, "namespace.use", "%s", refused[i][0]);
        send_request(alice, "timer.set", "{'name':'stray','after':99}");
        expect_error(next_reply(alice), refused[i][1], NULL);
        expect_error(expect_json(next_reply(alice), "{'error':{'code':4}}"), "denied", NULL);
        expect_refusal(alice, "denied", NULL, "daemon.info", "{}");
        call(alice, "namespace.use", "{'uid':%u}", ALICE.uid);
        expect_stats(alice, "{'timers':0}");
    }
}

TEST(a_refusal_holds_in_a_batch_and_without_an_id)
{
    struct client *alice = client_connect_as(daemon_start(NULL), ALICE);
    send_line(alice,
              "[{'jsonrpc':'2.0','method':'namespace.use','params':{'gid':0}},"
              "{'jsonrpc':'2.0','id':1,'method':'timer.set','params':{'name':'t','after':9}}]");
    expect_json(next_reply(alice), "[{'id':1,'error':{'code':4}}]");
}

TEST(a_namespace_is_chosen_before_any_other_call)
{
    struct client *alice = client_connect_as(daemon_start(NULL), ALICE);
    call(alice, "timer.set", "{'name':'t','after':99}");
    call(alice, "namespace.use", "{'uid':%u}", ALICE.uid);
    expect_refusal(alice, "invalid_request", NULL, "namespace.use", "{'gid':%u}", ALICE.gid);
    expect_refusal(alice, "denied", NULL, "timer.get", "{'name':'t'}");
    call(alice, "namespace.use", "{'uid':%u}", ALICE.uid);
    get(alice, "t");
}

TEST(root_may_use_any_namespace)
{
    const struct daemon *daemon = daemon_start(NULL);
    call(client_connect_as(daemon, ALICE), "timer.set", "{'name':'t','after':99}");
    struct client *root = client_connect(daemon);
    call(root, "namespace.use", "{'uid':%u}", ALICE.uid);
    get(root, "t");
    root = client_connect(daemon);
    call(root, "namespace.use", "{'gid':%u}", ALICE.uid);
    expect_absent(root, "t");

    struct client *wheel = client_connect_as(daemon, (struct identity){.uid = BOB.uid, .gid = 0});
    expect_refusal(wheel, "denied", NULL, "namespace.use", "{'uid':%u}", ALICE.uid);
}

TEST(a_refusal_does_not_show_whether_the_namespace_is_in_use)
{
    const struct daemon *daemon = daemon_start(NULL);
    struct client *bob = client_connect_as(daemon, BOB);
    const char *unused = expect_refusal(bob, "denied", NULL, "namespace.use", "{'uid':60001}");
    call(client_connect_as(daemon, ALICE), "timer.set", "{'name':'t','after':99}");
    const char *used = expect_refusal(bob, "denied", NULL, "namespace.use", "{'uid':60001}");
    ck_assert_str_eq(used, unused);
}

TEST(a_malformed_request_to_move_is_a_refusal_too)
{
    const char *const slips[] = {"'params':5", "'parms':{'gid':0}"};
    const struct daemon *daemon = daemon_start(NULL);
    for (size_t i = 0; i < COUNT_OF(slips); i++) {
        struct client *client = client_connect(daemon);
        send_line(client, "{'jsonrpc':'2.0','id':0,'method':'namespace.use',%s}", slips[i]);
        expect_error(next_reply(client), "invalid_request", NULL);
        expect_refusal(client, "denied", NULL, "timer.set", "{'name':'stray','after':9}");
    }
}
