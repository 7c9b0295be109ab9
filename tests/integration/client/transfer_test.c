/* export and import. */
#include "tests/integration/client/helpers.h"

static struct process *import(const char *file, int status)
{
    return expect_exit(ctl_start_with(&(struct process_options){.input = file}, ARGS("import")),
                       status);
}

TEST(the_remaining_schedule_moves_to_another_daemon)
{
    struct client *from = serve(NULL);
    call(from, "clock.create", "{'name':'game','manual':true}");
    call(from, "timer.set",
         "{'name':'part','every':10,'times':5,'clock':'game','payload':{'x':0.1}}");
    call(from, "clock.tick", "{'name':'game','delta':23}");
    call(from, "group.pause", "{'group':'g'}");
    call(from, "timer.set",
         "{'name':'g/held','after':90,'clock':'monotonic','lifetime':'memory','priority':3}");
    call(from, "timer.set",
         "{'name':'cron','cron':'0 3 1 1 "
         "*','tz':'Asia/Tokyo','missed':'skip','grace':9,'until':7000000000}");
    call(from, "timer.set",
         "{'name':'dated','at':'2100-01-01 09:00','tz':'Asia/Tokyo','jitter':'1h','paused':true}");
    call(from, "timer.set", "{'name':'moved','at':4102444800,'every':'1d'}");
    call(from, "timer.shift", "{'name':'moved','by':60}");
    call(from, "timer.set", "{'name':'job','after':0,'queue':'q','attempts':2,'lease':7}");
    call(from, "timer.set", "{'name':'ended','after':0,'retain':'1h'}");
    call(from, "timer.set", "{'name':'owned','after':'1h','lifetime':'connection'}");
    await_timer(from, "ended", "{'state':'done'}");
    expect_json(json_lines(ctl("export", "g/*")),
                "[{'name':'g/held','id':'<absent>','seq':'<absent>'}]");
    const struct process *export = expect_exit(ctl_start("export"), 0);
    expect_text(export->err, "left out 2 timers");

    struct client *to = serve(NULL);
    expect_text(import(export->out, 1)->err, "game");
    call(to, "clock.create", "{'name':'game','manual':true}");
    ck_assert_str_eq(import(export->out, 0)->out, "Imported 6 timers\n");
    expect_json(call(to, "daemon.stats", "{}"), "{'timers':6}");
    expect_json(get_timer(to, "part"), "{'remaining':7,'every':10,'times':3,'payload':{'x':0.1}}");
    expect_json(
        get_timer(to, "g/held"),
        "{'remaining':90,'paused':true,'clock':'monotonic','lifetime':'memory','priority':3}");
    expect_json(get_timer(to, "cron"),
                "{'due':%.0f,'tz':'Asia/Tokyo','grace':9,'until':7000000000}",
                number_at(get_timer(from, "cron"), "due"));
    expect_json(get_timer(to, "dated"), "{'at':4102444800,'jitter':3600,'paused':true}");
    expect_json(get_timer(to, "moved"), "{'due':4102444860}");
    await_timer(to, "job", "{'state':'waiting','attempts':2,'lease':7}");
}

TEST(files_are_read_as_people_save_them)
{
    struct client *client = serve(NULL);
    import("\xef\xbb\xbf{\"after\":\"1h\", \"name\":\"a\"}\r\n\r\n  "
           "\n{\"name\":\"b\",\"after\":60,\"queue\":null}",
           0);
    expect_exit(
        script_start(
            "printf '{\"name\":\"c\",\"after\":60}\\r\\n' | iconv -t UTF-16 | \"$0\" import -"),
        0);
    import("{\"name\":\"a\",\"if_exists\":\"update\",\"payload\":1}", 0);
    import("{\"name\":\"b\",\"after\":60}\r{\"name\":\"c\",\"after\":60}\r", 0);
    ck_assert_str_eq(import("", 0)->out, "Imported 0 timers\n");
    expect_json(call(client, "daemon.stats", "{}"), "{'timers':3}");
    expect_json(get_timer(client, "a"), "{'after':3600,'payload':1}");
    expect_text(ctl_fails(1, "import", "/nonexistent"), "/nonexistent");
}

TEST(one_bad_line_means_that_nothing_is_set)
{
    static const char *const cases[][2] = {
        {"{\"name\":\"x\",", "one line"},
        {"[1]", "object"},
        {"{\"after\":1}", "name"},
        {"{\"name\":\"x*\",\"after\":1}", "*"},
        {"{\"name\":\"x\",\"aftr\":1}", "after"},
        {"{\"name\":\"x\",\"after\":\"1M\"}", "after"},
        {"{\"name\":\"x\",\"after\":1,\"times\":2}", "times"},
        {"{\"name\":\"x\",\"after\":1,\"if_exists\":\"kep\"}", "keep"},
        {"{\"name\":\"x\",\"cron\":\"61 * * * *\"}", "minute"},
        {"{\"name\":\"x\",\"calendar\":\"2020-01-01\"}", "never"},
        {"{\"name\":\"x\",\"at\":7000000000,\"until\":6000000000}", "until"},
        {"{\"name\":\"x\",\"after\":1,\"qu\\u0065ue\":\"r\\u0075n\"}", "--allow-commands"},
        {"{\"name\":\"x\",\"after\":1,\"queue\":\"q\",\"queue\":\"run\"}", "--allow-commands"},
        {"{\"name\":\"x\",\"if_exists\":\"update\",\"payload\":{\"argv\":[\"id\"]}}",
         "--allow-commands"},
    };
    struct client *client = serve(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *said =
            import(test_format("{\"name\":\"good\",\"after\":0}\n\n%s\n", cases[i][0]), 1)->err;
        expect_text(said, "line 3: ");
        expect_text(said, cases[i][1]);
    }
    expect_json(call(client, "daemon.stats", "{}"), "{'timers':0,'fired':0}");
    const struct process_options command = {.input =
                                                "{\"name\":\"x\",\"after\":60,\"queue\":\"run\"}"};
    expect_exit(ctl_start_with(&command, ARGS("import", "--allow-commands")), 0);
    expect_text(import("{\"name\":\"x\",\"after\":1,\"if_exists\":\"error\"}", 6)->err, "line 1: ");
}

TEST(a_large_file_is_pipelined_and_its_lines_are_counted)
{
    enum {
        LINES = 9000
    };
    struct client *client = serve(NULL);
    struct buffer file = {0};
    for (int i = 0; i < LINES; i++)
        buffer_printf(&file, "{\"name\":\"t/%d\",\"after\":3600}\n", i);
    const char *good = test_keep((void *)buffer_string(&file));
    const char *said = import(test_format("%s{\"name\":\"x\"}\nnonsense\n", good), 1)->err;
    expect_text(said, "timerctl: line 9001: ");
    expect_text(strstr(said, "line 9001"), "line 9002: ");
    import(good, 0);
    expect_json(call(client, "daemon.stats", "{}"), "{'timers':%d}", LINES);
    ck_assert_uint_eq(count_of(ctl("export"), "\n"), LINES);
}

TEST(input_with_no_end_of_line_is_refused_at_once)
{
    serve(NULL);
    expect_text(ctl_fails(1, "import", "/dev/zero"), "line 1: it is longer than 1 MiB");
}
