/* The commands that make a request and print its result. */
#include "tests/integration/client/helpers.h"

TEST(every_param_is_a_flag)
{
    struct client *client = serve(NULL);
    expect_json(ctl_json("set", "a", "1h", "--every", "5m", "--times", "3", "--clock", "monotonic",
                         "--missed", "skip", "--grace", "2s", "--jitter", "1s", "--priority", "9",
                         "--paused", "--payload-json", "[1.5]", "--lifetime", "memory", "--retain",
                         "1d", "--queue", "q", "--lease", "9", "--attempts", "0", "--backoff",
                         "250ms"),
                "{'outcome':'created'}");
    expect_json(get_timer(client, "a"),
                "{'after':3600,'every':300,'times':3,'clock':'monotonic','missed':'skip','grace':2,"
                "'jitter':1,'priority':9,'paused':true,"
                "'payload':[1.5],'lifetime':'memory','retain':86400,'queue':'q','lease':9,'"
                "attempts':0,'backoff':0.25}");
    expect_text(ctl("set", "a", "--if-exists", "update", "--payload", "12"),
                "Updated a: it is paused");
    expect_json(get_timer(client, "a"), "{'payload':'12'}");
    expect_text(ctl("set", "c", "100s"), "Set c: it fires in 1m 40s (");
    expect_text(ctl_fails(6, "set", "a", "1m", "--if-exists", "error"), "exists");
    expect_text(ctl_fails(1, "set", "b", "5:00"), "5:00");
    expect_text(ctl_fails(1, "set", "b", "1m", "--priority", "999"), "priority");
    expect_text(ctl_fails(1, "set", "b", "1m", "--jitter", "x"), "jitter");
    expect_text(ctl_fails(1, "set", "caf\xe9", "1m"), "UTF-8");
}

TEST(timers_are_paused_moved_and_cancelled)
{
    struct client *client = serve(NULL);
    for (const char *const *name = ARGS("g/a", "g/b", "c"); *name; name++)
        call(client, "timer.set", "{'name':'%s','after':'1h','paused':true}", *name);
    expect_json(ctl_json("shift", "c", "-5m"), "{'remaining':3300}");
    expect_text(ctl("shift", "c", "+15m"), "1h 10m left");
    expect_json(ctl_json("restart", "c"), "{'remaining':3600}");
    ck_assert_str_eq(ctl("toggle", "c"), "Resumed c\n");
    ck_assert_str_eq(ctl("toggle", "c"), "Paused c\n");
    ck_assert_str_eq(expect_exit(ctl_start("resume", "absent", "g/*"), 3)->out,
                     "Resumed 2 timers matching g/*\n");
    const long long id = integer_at(get_timer(client, "g/a"), "id");
    ctl_fails(3, "pause", "g/a", "--id", test_format("%lld", id + 1));
    ctl_fails(3, "get", "g/a", "--id", test_format("%lld", id + 1));
    expect_json(ctl_json("pause", "g/a", "--id", test_format("%lld", id)), "{'count':1}");
    ctl("trigger", "c");
    ctl_fails(3, "toggle", "c");
    ck_assert_str_eq(ctl("cancel", "--json", "absent", "g/*"),
                     "{\"count\":0,\"running\":0}\n{\"count\":2,\"running\":0}\n");
}

TEST(groups_and_clocks)
{
    serve(NULL);
    expect_json(ctl_json("clock", "create", "game", "--manual", "--scale", "2x"),
                "{'manual':true,'scale':2}");
    ctl_fails(6, "clock", "create", "game");
    ctl("set", "npc/a", "--every", "0.1", "--missed", "all", "--clock", "game");
    expect_json(ctl_json("clock", "tick", "game", "250ms", "--frame", "7"),
                "{'now':0.5,'frame':7,'fired':5}");
    expect_text(ctl("clock", "tick", "game", "1", "--frame", "7"), "duplicate");
    expect_json(ctl_json("clock", "scale", "game", ".5"), "{'scale':0.5}");
    ctl("clock", "pause", "game");
    expect_text(ctl("clock", "get", "game"), "game   manual  paused  500ms  0.5");
    expect_json(ctl_json("clock", "resume", "game"), "{'paused':false}");
    expect_json(json_lines(ctl("clock", "list", "--json")),
                "[{'name':'boottime'},{'name':'game'},{'name':'monotonic'},{'name':'realtime'}]");
    expect_json(ctl_json("group", "pause", "npc"), "{'count':1}");
    ck_assert_str_eq(ctl("group", "list"), "GROUP  STATE   TIMERS\nnpc    paused  1\n");
    expect_text(ctl("group", "resume", "npc"), "1 timer started");
    expect_text(ctl("group", "delete", "npc"), "1 timer cancelled");
    expect_json(ctl_json("clock", "delete", "game"), "{'count':0}");
}

TEST(json_keeps_the_daemons_digits_and_no_control_gets_out)
{
    struct client *client = serve(NULL);
    ctl("call", "timer.set",
        "{\"name\":\"a\",\"at\":7000000000.123456789,\"every\":0.1,\"payload\":[9007199254740993,"
        "\"\\u001b\\u007f\\u009b\"]}");
    const char *payload = "[9007199254740993,\"\\u001b\\u007f\\u009b\"]";
    const char *const outputs[] = {ctl("get", "a", "--json"), ctl("list", "--json"), ctl("export"),
                                   ctl("call", "timer.get", "{\"name\":\"a\"}")};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        expect_text(outputs[i], "7000000000.123456789");
        expect_text(outputs[i], "\"every\":0.1,");
        expect_text(outputs[i], payload);
    }
    call(client, "timer.set", "{'name':'b','every':'1h','payload':'x\\u001b]0;\\u0007\\u009b\\r'}");
    call(client, "timer.trigger", "{'name':'b'}");
    const char *const shown[] = {ctl("get", "b"), ctl("get", "b", "--format", "{payload}"),
                                 ctl("log"), ctl("watch", "--since", "1h", "--count", "1")};
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        expect_text(shown[i], "x\\u001b]0;\\u0007\\u009b\\r\n");
}

TEST(templates)
{
    struct client *client = serve(NULL);
    call(client, "clock.create", "{'name':'c','manual':true}");
    call(client, "timer.set", "{'name':'a','after':3661,'clock':'c'}");
    const char *template =
        "{\"t\":\"{remaining} {remaining:s} {elapsed} {elapsed:s} {state} {{name}} {name}\"}";
    call(client, "clock.tick", "{'name':'c','delta':0.9}");
    ck_assert_str_eq(ctl("get", "a", "--format", template),
                     "{\"t\":\"1:01:01 3661 0:00 0 running {name} a\"}\n");
    call(client, "clock.tick", "{'name':'c','delta':3595.1}");
    ck_assert_str_eq(ctl("get", "a", "--format", "{remaining} {elapsed}"), "1:05 59:56\n");
    ck_assert_str_eq(ctl("get", "b", "--format", "{remaining}", "--absent", "idle"), "idle\n");
    expect_text(ctl_fails(3, "get", "b"), "no timer 'b'");
}

TEST(list_goes_by_real_time_left_and_lines_up)
{
    struct client *client = serve(NULL);
    ck_assert_str_eq(ctl("list"), "");
    call(client, "clock.create", "{'name':'fast','scale':100}");
    call(client, "clock.create", "{'name':'manual','manual':true}");
    call(client, "timer.set", "{'name':'held','after':'2m','paused':true}");
    call(client, "timer.set", "{'name':'ticked','after':'1m','clock':'manual'}");
    call(client, "timer.set", "{'name':'late','after':'3h'}");
    call(client, "timer.set", "{'name':'scaled','after':'200h','clock':'fast'}");
    call(client, "timer.set", "{'name':'お茶の時間','after':'1h','queue':'q'}");
    expect_json(json_lines(ctl("list", "--json")),
                "[{'name':'お茶の時間'},{'name':'scaled'},{'name':'late'},{'name':'ticked'},{'name'"
                ":'held'}]");
    const char *table =
        expect_exit(
            ctl_start_with(&(struct process_options){.env = ARGS("LC_ALL=C")}, ARGS("list")), 0)
            ->out;
    expect_text(table, "\nお茶の時間  scheduled");
    expect_text(table, "\nheld        paused");
    expect_json(ctl_json("list", "--state", "paused"), "{'name':'held'}");
    expect_json(ctl_json("list", "--queue", "q"), "{'after':3600}");
    expect_json(ctl_json("list", "t*"), "{'name':'ticked'}");
}

TEST(list_is_whole_and_sorted_beyond_one_page_and_a_closed_pipe_is_quiet)
{
    enum {
        TIMERS = 60
    }; /* of 50 KB each, so three pages */
    struct client *client = serve(NULL);
    for (int i = 0; i < TIMERS; i++)
        call(client, "timer.set",
             "{'name':'%d','after':'%dh','lifetime':'memory','payload':'%50000s'}", i, TIMERS - i,
             "");
    const json_t *timers = json_lines(ctl("list", "--json"));
    ck_assert_uint_eq(json_array_size(timers), TIMERS);
    for (size_t i = 0; i < TIMERS; i++)
        expect_json(json_array_get(timers, i), "{'name':'%zu'}", TIMERS - 1 - i);
    ck_assert_str_eq(
        expect_exit(script_start("{ \"$0\" list --json; echo $? >&2; } | head -c 1"), 0)->err,
        "0\n");
}

TEST(list_prints_a_template_for_each_timer)
{
    struct client *client = serve_fake(NULL);
    call(client, "timer.set", "{'name':'a','after':100,'payload':{'to':['x','y\\u001b']}}");
    call(client, "timer.set", "{'name':'b','after':1000}");
    advance_time(client, "29s");
    ck_assert_str_eq(ctl("list", "--format", "{name} {state} {percent}% [{payload.to.1}]"),
                     "a running 29% [y\\u001b]\nb running 2% []\n");
    expect_text(ctl_fails(2, "list", "--format", "{last_run.okk}"), "did you mean {last_run.ok}");
    expect_text(ctl_fails(2, "list", "--format", "{name.first}"), "no field {name.first}");
    ctl_fails(2, "list", "--format", "{name}", "--json");
    expect_text(expect_exit(ctl_start("list", "c*"), 0)->err, "No timers match");
}

TEST(a_change_that_cannot_take_effect_yet_says_so)
{
    struct client *client = serve_fake(NULL);
    call(client, "timer.set", "{'name':'held','every':'1h','queue':'run','paused':true}");
    expect_text(expect_exit(ctl_start("trigger", "held"), 0)->err, "its job waits for a resume");
    call(client, "timer.set", "{'name':'lonely','every':'1h','queue':'run'}");
    expect_text(expect_exit(ctl_start("trigger", "lonely"), 0)->err, "no runner is attached");
    call(client, "timer.set", "{'name':'g/a','every':'1h','paused':true}");
    call(client, "group.pause", "{'group':'g'}");
    expect_text(expect_exit(ctl_start("resume", "g/a"), 0)->err, "timerctl group resume g");
    call(client, "timer.set", "{'name':'plain','every':'1h'}");
    ck_assert_str_eq(expect_exit(ctl_start("trigger", "plain"), 0)->err, "");
}

TEST(a_timer_between_boots_has_not_ended)
{
    serve(NULL);
    ck_assert_str_eq(ctl("set", "up", "--boot", "0"), "Set up: it fires after the next boot\n");
    expect_text(ctl("list"), "up    scheduled  -     next boot  0s after each boot\n");
}

TEST(a_tick_reports_the_frames_that_it_skipped)
{
    serve(NULL);
    ctl("clock", "create", "game", "--manual");
    ctl("clock", "tick", "game", "1", "--frame", "0");
    ck_assert_str_eq(expect_exit(ctl_start("clock", "tick", "game", "1", "--frame", "1"), 0)->err,
                     "");
    expect_text(expect_exit(ctl_start("clock", "tick", "game", "1", "--frame", "30"), 0)->err,
                "28 frames skipped");
}
