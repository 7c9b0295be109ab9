/* Subscriptions, changes, and remembered firings. */
#include "tests/integration/daemon/scene.h"

TEST(a_connection_gets_an_event_once_however_many_patterns_match)
{
    struct client *client = scene();
    call(client, "subscribe", "{'match':['g/t','g/*','*t','g/t']}");
    call(client, "subscribe", "{'match':'g/t'}");
    set(client, "g/t", "'after':1");
    tick(client, 1);
    ck_assert_uint_eq(pending_events(client), 1);
}

TEST(each_subscription_has_its_own_patterns_and_changes)
{
    struct client *client = scene();
    struct client *subscriber = another(client);
    const long long first =
        integer_at(call(subscriber, "subscribe", "{'match':['a','b']}"), "subscription");
    const long long second =
        integer_at(call(subscriber, "subscribe", "{'match':'b','changes':true}"), "subscription");
    set(client, "a", "'every':1");
    set(client, "b", "'every':1");
    set(client, "c", "'every':1");
    tick(client, 1);
    expect_change(subscriber, "b", "created");
    expect_fired(subscriber, "{'name':'a'}");
    expect_fired(subscriber, "{'name':'b'}");

    expect_count(0, another(client), "unsubscribe", "{'subscription':%lld}", first);
    expect_count(1, subscriber, "unsubscribe", "{'subscription':%lld}", first);
    expect_count(0, subscriber, "unsubscribe", "{'subscription':%lld}", first);
    tick(client, 1);
    expect_fired(subscriber, "{'name':'b'}");
    expect_count(1, subscriber, "unsubscribe", "{'subscription':%lld}", second);
    tick(client, 1);
    expect_no_event(subscriber);
}

TEST(a_refused_subscription_subscribes_to_nothing)
{
    struct client *client = scene();
    struct client *subscriber = another(client);
    expect_invalid(subscriber, "match", "subscribe", "{'match':['t',5]}");
    expect_invalid(subscriber, "match", "subscribe", "{'match':[]}");
    set(client, "t", "'after':1");
    tick(client, 1);
    expect_no_event(subscriber);
}

TEST(each_change_is_announced_once)
{
    struct client *client = scene();
    struct client *watcher = watcher_of(client);
    const double before = wall_reached(client);
    long long id = integer_at(set(client, "t", "'every':5"), "id");
    ck_assert_double_ge(
        number_at(expect_event(watcher, "timer.changed", "{'change':'created','id':%lld}", id),
                  "time"),
        before - 1e-6);
    id = integer_at(set(client, "t", "'every':5"), "id");
    expect_event(watcher, "timer.changed", "{'name':'t','change':'replaced','id':%lld}", id);
    set(client, "t", "'every':5,'if_exists':'keep'");
    set(client, "t", "'every':5,'if_exists':'ensure'");
    set(client, "t", "'every':6,'if_exists':'update'");
    call(client, "timer.shift", "{'name':'t','by':1}");
    call(client, "timer.restart", "{'name':'t'}");
    for (int i = 0; i < 3; i++)
        expect_change(watcher, "t", "updated");
    call(client, "timer.cancel", "{'name':'t'}");
    expect_event(watcher, "timer.changed", "{'change':'cancelled','id':%lld}", id);

    set(client, "g/t", "'after':9");
    call(client, "group.delete", "{'group':'g'}");
    set(client, "u", "'after':9");
    call(client, "clock.delete", "{'name':'m'}");
    expect_change(watcher, "g/t", "created");
    expect_change(watcher, "g/t", "cancelled");
    expect_change(watcher, "u", "created");
    expect_change(watcher, "u", "cancelled");
    expect_no_event(watcher);
    expect_no_event(client);
}

TEST(paused_and_resumed_are_sent_only_when_a_timer_stops_or_starts)
{
    struct client *client = scene();
    set(client, "g/t", "'after':9");
    struct client *watcher = watcher_of(client);
    call(client, "timer.pause", "{'name':'g/t'}");
    expect_change(watcher, "g/t", "paused");
    call(client, "group.pause", "{'group':'g'}");
    call(client, "timer.resume", "{'name':'g/t'}");
    call(client, "clock.pause", "{'name':'m'}");
    expect_no_event(watcher);
    call(client, "group.resume", "{'group':'g'}");
    expect_change(watcher, "g/t", "resumed");
    call(client, "group.pause", "{'group':'g'}");
    expect_change(watcher, "g/t", "paused");
    expect_no_event(watcher);
}

TEST(resume_sends_what_was_missed_after_the_reply_and_before_live_firings)
{
    struct client *client = scene();
    set(client, "t", "'every':1,'payload':'p'");
    set(client, "other", "'every':1");
    tick(client, 1);
    tick(client, 1);
    json_t *firings[4];
    for (int i = 0; i < 4; i++) {
        firings[i] = expect_fired(client, "{}");
        ck_assert(i == 0 ||
                  integer_at(firings[i], "serial") > integer_at(firings[i - 1], "serial"));
    }

    struct client *late = another(client);
    send_request(late, "subscribe", "{'match':'t','resume':%lld}",
                 integer_at(firings[0], "serial"));
    send_request(late, "clock.tick", "{'name':'m','delta':1}");
    expect_json(next_message(late), "{'result':{'serial':%lld,'complete':true}}",
                integer_at(firings[3], "serial"));
    ck_assert(json_equal(expect_fired(late, "{}"), firings[2]));
    expect_fired(late, "{'name':'t','seq':3}");
    expect_json(next_message(late), "{'result':{'fired':2}}");
}

TEST(the_serial_in_a_reply_resumes_from_that_moment)
{
    struct client *client = scene();
    const json_t *reply = expect_json(call(client, "subscribe", "{}"), "{'complete':'<absent>'}");
    set(client, "t", "'after':1");
    tick(client, 1);
    struct client *late = another(client);
    expect_json(call(late, "subscribe", "{'resume':%lld}", integer_at(reply, "serial")),
                "{'complete':true}");
    ck_assert_uint_eq(pending_events(late), 1);
}

TEST(since_sends_firings_at_or_after_an_instant)
{
    struct client *client = scene();
    set(client, "t", "'every':1");
    tick(client, 1);
    expect_fired(client, "{}");
    send_request(client, "clock.tick", "{'name':'m','delta':1}");
    ck_assert(next_line(client));
    const char *time = strstr(test_format("%.*s", TEXT_ARGS(client->line)), "\"time\":") + 7;

    struct client *late = another(client);
    expect_json(call(late, "subscribe", "{'since':%.*s}", (int)strcspn(time, ",}"), time),
                "{'complete':true}");
    expect_fired(late, "{'seq':2}");
    expect_no_event(late);
    late = another(client);
    call(late, "subscribe", "{'since':'1970-01-02'}");
    ck_assert_uint_eq(pending_events(late), 2);
    late = another(client);
    call(late, "subscribe", "{'since':'2100-01-01T00:00Z'}");
    expect_no_event(late);
}

TEST(remembered_firings_precede_the_reply_of_a_batch)
{
    struct client *client = scene();
    set(client, "t", "'after':1");
    tick(client, 1);
    struct client *late = another(client);
    send_line(late, "[{'jsonrpc':'2.0','id':1,'method':'subscribe','params':{'since':0}}]");
    expect_fired(late, "{'name':'t'}");
    expect_json(next_message(late), "[{'id':1,'result':{}}]");
}

/* Subscribes from `serial` on a new connection, and counts what is remembered. */
static int count_remembered(const struct client *client, long long serial, const char *complete)
{
    struct client *late = another(client);
    expect_json(call(late, "subscribe", "{'resume':%lld}", serial), "{'complete':%s}", complete);
    send_request(late, "daemon.info", "{}");
    int count = 0;
    while (next_line(late) && line_has(late, "\"timer.fired\""))
        count++;
    client_close(late);
    return count;
}

TEST(ten_thousand_firings_are_remembered)
{
    struct client *client = bare_scene();
    call(client, "clock.create", "{'name':'m','manual':true}");
    const long long serial = integer_at(call(client, "subscribe", "{'match':'x'}"), "serial");
    set(client, "t", "'every':1,'missed':'all'");
    tick(client, 10000);
    ck_assert_int_eq(count_remembered(client, serial, "true"), 10000);
    tick(client, 1);
    ck_assert_int_eq(count_remembered(client, serial, "false"), 10000);
    ck_assert_int_eq(count_remembered(client, serial + 1, "true"), 10000);
}

TEST(four_mebibytes_of_firings_are_remembered)
{
    struct client *client = bare_scene();
    call(client, "clock.create", "{'name':'m','manual':true}");
    const long long serial = integer_at(call(client, "subscribe", "{'match':'x'}"), "serial");
    set(client, "t", "'every':1,'missed':'all','payload':'%s'", repeat("x", 64 * KIB - 2));
    tick(client, 63);
    ck_assert_int_eq(count_remembered(client, serial, "true"), 63);
    tick(client, 1);
    ck_assert_int_eq(count_remembered(client, serial, "false"), 63);
}
