/* Own clocks, and ticks. */
#include "tests/integration/daemon/scene.h"

#define expect_tick(client, params, ...)                                                           \
    expect_json(call(client, "clock.tick", "{'name':'m',%s}", params), __VA_ARGS__)

TEST(a_new_clock_has_the_documented_defaults)
{
    struct client *client = bare_scene();
    expect_json(call(client, "clock.create", "{'name':'c'}"),
                "{'name':'c','now':0,'manual':false,'scale':1,'paused':false,'frame':null,"
                "'lifetime':'durable','timers':0}");
    expect_refusal(client, "exists", NULL, "clock.create", "{'name':'c'}");
    expect_refusal(client, "exists", NULL, "clock.create", "{'name':'boottime'}");
    expect_invalid(client, NULL, "clock.tick", "{'name':'c','delta':1}");
    const char *params = "{'name':'d','manual':true,'scale':0.1,'paused':true,'lifetime':'memory'}";
    expect_json(call(client, "clock.create", "%s", params), "%s", params);
    ck_assert(line_has(client, "\"scale\":0.1,"));
}

TEST(kernel_clocks_can_be_read_but_not_changed)
{
    static const char *const changes[][2] = {{"clock.pause", ""},
                                             {"clock.resume", ""},
                                             {"clock.delete", ""},
                                             {"clock.scale", ",'scale':2"},
                                             {"clock.tick", ",'delta':1"}};
    struct client *client = scene();
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        expect_invalid(client, "name", changes[i][0], "{'name':'monotonic'%s}", changes[i][1]);
        expect_refusal(client, "not_found", NULL, changes[i][0], "{'name':'x'%s}", changes[i][1]);
    }
    expect_refusal(client, "not_found", NULL, "clock.get", "{'name':'x'}");
    call(client, "timer.set", "{'name':'t','at':4102444800}");
    const double before = unix_now();
    const json_t *wall = expect_json(call(client, "clock.get", "{'name':'realtime'}"),
                                     "{'timers':1,'manual':false,'scale':1,'paused':false}");
    ck_assert_double_ge(number_at(wall, "now"), before - (is_fleet(client) ? 1 : 1e-6));
    ck_assert_double_le(number_at(wall, "now"), unix_now() + 1e-6);
    const json_t *list = expect_json(call(client, "clock.list", "{}"), "{'clocks':[{},{},{},{}]}");
    const char *const names[] = {"\"boottime\"", "\"monotonic\"", "\"realtime\"", "\"m\""};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_words(json_show(list), names[i]);
}

TEST(a_scaled_clock_runs_at_its_scale_and_never_fires_early)
{
    struct client *client = scene();
    call(client, "clock.create", "{'name':'c','scale':0.001,'paused':true}");
    call(client, "timer.set", "{'name':'t','after':10,'clock':'c'}");
    call(client, "clock.resume", "{'name':'c'}");
    const nanos start = monotonic_now();
    const double read = number_at(call(client, "clock.scale", "{'name':'c','scale':1000}"), "now");
    expect_fired(client, "{'name':'t','due':10,'clock':'c','frame':'<absent>'}");
    ck_assert_double_ge((double)(monotonic_now() - start), (10 - read) * 1e6);
}

TEST(a_paused_clock_stands_still_and_touches_no_timer)
{
    struct client *client = bare_scene();
    call(client, "clock.create", "{'name':'c','scale':1000}");
    call(client, "timer.set", "{'name':'far','after':'9000d','clock':'c'}");
    struct client *watcher = watcher_of(client);
    json_t *paused = expect_json(call(client, "clock.pause", "{'name':'c'}"), "{'paused':true}");
    call(client, "timer.set", "{'name':'t','after':1,'clock':'c'}");
    let_pass(client, "5ms");
    ck_assert(json_equal(json_at(call(client, "clock.get", "{'name':'c'}"), "now"),
                         json_at(paused, "now")));
    expect_timer(client, "t", "{'remaining':1,'paused':false,'state':'running'}");
    expect_change(watcher, "t", "created");
    expect_no_event(watcher);
    expect_json(call(client, "clock.resume", "{'name':'c'}"), "{'paused':false}");
    expect_fired(watcher, "{'name':'t'}");
}

TEST(a_tick_adds_delta_times_scale_and_replies_after_its_firings)
{
    struct client *client = scene();
    set(client, "t", "'after':5");
    call(client, "clock.scale", "{'name':'m','scale':2.5}");
    send_request(client, "clock.tick", "{'name':'m','delta':'2s'}");
    expect_fired(client, "{'name':'t','clock':'m','frame':0}");
    expect_json(next_message(client), "{'result':{'now':5,'frame':0,'fired':1,'duplicate':false}}");
}

TEST(ticks_add_up_more_finely_than_nanoseconds)
{
    struct client *client = scene();
    set(client, "t", "'after':1");
    for (int frame = 0; frame < 29; frame++)
        expect_tick(client, "'delta':0.03333333333333333", "{'fired':0}");
    expect_tick(client, "'delta':0.03333333333333333", "{'now':1,'fired':1}");
    expect_tick(client, "'delta':4e-10", "{'now':1}");
    expect_tick(client, "'delta':4e-10", "{'now':1.000000001}");
}

TEST(a_frame_not_above_the_last_is_a_duplicate)
{
    struct client *client = scene();
    set(client, "t", "'every':0");
    expect_tick(client, "'delta':1,'frame':7", "{'now':1,'frame':7,'fired':1}");
    expect_tick(client, "'delta':1,'frame':7", "{'now':1,'frame':7,'fired':0,'duplicate':true}");
    expect_tick(client, "'delta':1,'frame':0", "{'now':1,'fired':0,'duplicate':true}");
    expect_tick(client, "'delta':1", "{'now':2,'frame':8,'duplicate':false}");
    expect_json(call(client, "clock.get", "{'name':'m'}"), "{'now':2,'frame':8,'timers':1}");
}

TEST(every_zero_may_start_after_a_delay)
{
    struct client *client = scene();
    set(client, "t", "'after':3,'every':0");
    ck_assert_int_eq(tick(client, 2), 0);
    ck_assert_int_eq(tick(client, 2), 1);
    ck_assert_int_eq(tick(client, 2), 1);
}

TEST(delete_cancels_a_clocks_timers_and_frees_its_name)
{
    struct client *client = scene();
    set(client, "a", "'after':1");
    set(client, "b", "'after':1,'paused':true");
    set(client, "c", "'after':0,'retain':'1h'");
    set(client, "d", "'after':0,'queue':'q'");
    call(client, "timer.set", "{'name':'other','after':'1h'}");
    tick(client, 0.5);
    expect_count(4, client, "clock.delete", "{'name':'m'}");
    expect_stats(client, "{'timers':1}");
    expect_json(call(client, "clock.create", "{'name':'m','manual':true}"),
                "{'now':0,'frame':null}");
}

TEST(a_timer_lives_no_longer_than_its_clock)
{
    struct client *client = bare_scene();
    struct client *owner = another(client);
    call(owner, "clock.create", "{'name':'m','manual':true,'lifetime':'connection'}");
    set(owner, "t", "'after':1");
    expect_timer(client, "t", "{'lifetime':'connection'}");
    expect_invalid(owner, "lifetime", "timer.set",
                   "{'name':'u','after':1,'clock':'m','lifetime':'memory'}");
    set(client, "guest", "'after':1");
    client_close(owner);
    WAIT_UNTIL(stat_of(client, "timers") == 0);
    WAIT_UNTIL(json_object_get(try_call(client, "clock.get", "{'name':'m'}"), "error"));
}
