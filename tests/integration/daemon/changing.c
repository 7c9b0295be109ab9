/* Cancel, pause, resume, restart, shift and trigger. */
#include "tests/integration/daemon/scene.h"

TEST(an_absent_name_or_another_id_is_not_found_except_to_cancel)
{
    const char *const methods[] = {"timer.pause",   "timer.resume", "timer.restart",
                                   "timer.trigger", "timer.get",    "timer.shift"};
    struct client *client = scene();
    const long long old = integer_at(set(client, "t", "'every':5"), "id");
    const long long id = integer_at(set(client, "t", "'every':5"), "id");
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        const char *more = strstr(methods[i], "shift") ? ",'by':1" : "";
        expect_refusal(client, "not_found", NULL, methods[i], "{'name':'u'%s}", more);
        expect_refusal(client, "not_found", NULL, methods[i], "{'name':'t','id':%lld%s}", old,
                       more);
        call(client, methods[i], "{'name':'t','id':%lld%s}", id, more);
    }
    expect_count(0, client, "timer.cancel", "{'name':'u'}");
    expect_count(0, client, "timer.cancel", "{'name':'t','id':%lld}", old);
    expect_count(1, client, "timer.cancel", "{'name':'t','id':%lld}", id);
    expect_absent(client, "t");
}

TEST(three_methods_take_a_pattern_instead_of_a_name)
{
    const char *const methods[] = {"timer.pause", "timer.resume", "timer.cancel"};
    struct client *client = scene();
    fill(client, "a/", 3, "'after':5,'clock':'m'");
    set(client, "b", "'after':5");
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        expect_invalid(client, NULL, methods[i], "{}");
        expect_invalid(client, NULL, methods[i], "{'name':'b','match':'*'}");
        expect_count(0, client, methods[i], "{'match':'none'}");
        expect_count(3, client, methods[i], "{'match':'a/*'}");
        expect_count(0, client, methods[i], "{'match':'a/*'}");
    }
    expect_invalid(client, "match", "timer.trigger", "{'name':'b','match':'*'}");
    expect_timer(client, "b", "{'state':'running'}");
}

TEST(a_pause_keeps_the_remaining_time)
{
    struct client *client = scene();
    set(client, "t", "'every':10");
    tick(client, 4);
    expect_count(0, client, "timer.resume", "{'name':'t'}");
    expect_count(1, client, "timer.pause", "{'name':'t'}");
    expect_count(0, client, "timer.pause", "{'name':'t'}");
    ck_assert_int_eq(tick(client, 100), 0);
    expect_timer(client, "t",
                 "{'state':'paused','paused':true,'remaining':6,'elapsed':4,'due':null}");
    expect_count(1, client, "timer.resume", "{'name':'t'}");
    expect_timer(client, "t", "{'state':'running','remaining':6,'elapsed':4,'due':110}");
    tick(client, 6);
    expect_fired(client, "{'seq':1,'count':1,'due':110,'skipped':'<absent>'}");
}

TEST(occurrences_dropped_by_a_pause_count_toward_times)
{
    struct client *client = bare_scene();
    call(client, "timer.set", "{'name':'t','at':1000000000,'every':1,'times':5,'paused':true}");
    struct client *watcher = watcher_of(client);
    call(client, "timer.resume", "{'name':'t'}");
    expect_change(watcher, "t", "resumed");
    expect_change(watcher, "t", "expired");
    expect_absent(client, "t");
}

TEST(restart_waits_a_whole_after_and_then_a_whole_period)
{
    struct client *client = scene();
    const long long id = integer_at(set(client, "t", "'after':3,'every':10"), "id");
    tick(client, 2);
    expect_json(call(client, "timer.restart", "{'name':'t'}"),
                "{'id':%lld,'remaining':3,'elapsed':0,'due':5}", id);
    tick(client, 7);
    expect_json(call(client, "timer.restart", "{'name':'t'}"), "{'seq':1,'due':19}");
    tick(client, 1);
    call(client, "timer.pause", "{'name':'t'}");
    expect_json(call(client, "timer.restart", "{'name':'t'}"), "{'state':'paused','remaining':10}");
    call(client, "timer.set", "{'name':'wall','after':'1h','clock':'realtime'}");
    expect_invalid(client, NULL, "timer.restart", "{'name':'wall'}");
}

TEST(shift_moves_the_next_firing_and_later_periods_follow)
{
    struct client *client = scene();
    set(client, "t", "'every':10");
    tick(client, 4);
    expect_json(call(client, "timer.shift", "{'name':'t','by':'+5s'}"), "{'due':15,'elapsed':4}");
    expect_json(call(client, "timer.shift", "{'name':'t','by':-2}"), "{'due':13,'remaining':9}");
    tick(client, 9);
    expect_fired(client, "{'due':13,'seq':1}");
    expect_timer(client, "t", "{'due':23}");
    expect_json(call(client, "timer.shift", "{'name':'t','by':'-1h'}"), "{'due':13,'remaining':0}");
    tick(client, 0);
    expect_fired(client, "{'due':13,'seq':2,'count':1}");
    call(client, "timer.pause", "{'name':'t'}");
    expect_json(call(client, "timer.shift", "{'name':'t','by':1}"), "{'due':null,'remaining':11}");
}

TEST(shift_wakes_the_daemon_sooner_and_cannot_pass_until_or_overflow)
{
    struct client *client = scene();
    call(client, "timer.set", "{'name':'t','after':'1h'}");
    call(client, "timer.shift", "{'name':'t','by':'-2h'}");
    expect_fired(client, "{'name':'t'}");
    call(client, "timer.set", "{'name':'t','at':4102444800,'every':1,'until':4102444809}");
    expect_invalid(client, "by", "timer.shift", "{'name':'t','by':10}");
    expect_json(call(client, "timer.shift", "{'name':'t','by':9}"), "{'due':4102444809}");
    call(client, "timer.set", "{'name':'t','after':3155760000}");
    for (int i = 0; i < 5; i++)
        try_call(client, "timer.shift", "{'name':'t','by':3155760000}");
    ck_assert_double_gt(number_at(get(client, "t"), "remaining"), 3e9);
    expect_no_event(client);
}

TEST(trigger_fires_now_as_one_occurrence)
{
    struct client *client = scene();
    set(client, "once", "'after':10,'paused':true,'payload':1");
    set(client, "twice", "'every':10,'times':2");
    tick(client, 4);
    expect_count(1, client, "timer.trigger", "{'name':'once'}");
    expect_fired(client,
                 "{'name':'once','seq':1,'count':1,'due':4,'late':0,'last':true,'payload':1}");
    expect_absent(client, "once");
    call(client, "timer.trigger", "{'name':'twice'}");
    expect_fired(client, "{'seq':1,'last':false}");
    expect_timer(client, "twice", "{'due':10}");
    tick(client, 50);
    expect_fired(client, "{'seq':2,'count':1,'due':10,'last':true}");
}
