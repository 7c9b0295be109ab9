/* import */
#include <stdlib.h>

#include "tests/integration/schedules/rig.h"

/* With each ' turned into ". */
static const char *quoted(const char *text)
{
    char *copy = test_format("%s", text);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    return copy;
}

#define import(text, status) feed(quoted(text), status, "import")

TEST(a_fault_that_depends_on_other_timers_sets_and_announces_nothing)
{
    static const char *const cases[][2] = {
        {"{'name':'old','if_exists':'update','every':5}", "period"},
        {"{'name':'new','if_exists':'update','every':5}", "period"},
        {"{'name':'new','if_exists':'update','paylod':5}", "paylod"},
        {"{'name':'absent','if_exists':'update','payload':5}", "after"},
        {"{'name':'x','after':1,'dry_run':true}", "dry_run"},
    };
    struct client *client = rig_serve();
    call(client, "timer.set", "{'name':'old','after':9}");
    call(client, "subscribe", "{'changes':true}");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *said = import(test_format("{'name':'new','after':0}\n%s", cases[i][0]), 1)->err;
        expect_text(said, "line 2: ");
        expect_text(said, cases[i][1]);
    }
    import("{'name':'new','after':0}\n{'name':'new','after':1,'if_exists':'error'}", 6);
    expect_no_event(client);

    import("{'name':'old','every':9}\n{'name':'old','if_exists':'update','every':5}\n"
           "{'name':'new','after':9}\n{'name':'new','if_exists':'update','payload':1}",
           0);
    expect_json(get_timer(client, "old"), "{'every':5}");
    expect_json(get_timer(client, "new"), "{'payload':1}");
}

TEST(a_timer_whose_until_has_passed_is_skipped_with_a_note)
{
    struct client *client = rig_serve();
    const struct process *process =
        import("{'name':'a','cron':'@daily','until':1000}\n"
               "{'name':'b','at':500,'every':1,'until':'2029-12-31 12:00'}\n"
               "{'name':'c','cron':'0 6 * * *','tz':'UTC','until':'2030-01-01 05:00'}\n"
               "{'name':'d','cron':'@daily','until':'2031-01-01'}\n",
               0);
    ck_assert_str_eq(process->out, "Imported 1 timer\n");
    for (int line = 1; line <= 3; line++)
        expect_text(process->err, test_format("line %d: skipped", line));
    expect_json(call(client, "daemon.stats", "{}"), "{'timers':1}");
    expect_text(import("{'name':'e','cron':'@daily','until':'soon'}", 1)->err, "until");
}

TEST(an_array_is_read_however_it_is_laid_out)
{
    struct client *client = rig_serve();
    import("[]", 0);
    import("[{'name':'a','after':1},{'name':'a','after':2}]", 0);
    expect_json(get_timer(client, "a"), "{'after':2}");
    import("\r\n[\r\n  {\r\n    'name': 'b',\r\n    'after': 1\r\n  }\r\n]\r\n", 0);
    expect_text(import("[\n{'name':'c',\n'after':1},\n{'name':'d'}]", 1)->err, "line 4: ");
    expect_text(import("[{'name':'c','after':1},", 1)->err, "cut short");
    expect_text(import("[{'name':'c','after':1},{'na", 1)->err, "not JSON");
    expect_text(import("[{'name':'c','after':1} {}]", 1)->err, "comma");
    expect_text(import("[{'name':'c','after':1}] []", 1)->err, "follows");
    expect_json(call(client, "daemon.stats", "{}"), "{'timers':2}");
}

TEST(whatever_reaches_the_runner_needs_consent)
{
    rig_serve();
    for (const char *const *entry =
             ARGS("{'name':'t','after':1,'queue':'run-failures'}",
                  "{'name':'t','after':1,'queue':'q','failure_queue':'run-failures'}",
                  "{'name':'t','after':1,'queue':'q','failure_queue':'run'}",
                  "{'name':'t','if_exists':'update','payload':{'on_failure':'id'}}");
         *entry; entry++)
        expect_text(import(*entry, 1)->err, "--allow-commands");
    command(0, "set", "a", "1h", "--", "true");
    command(0, "set", "b", "1h", "--queue", "q", "--failure-queue", "run-failures");
    for (const char *const *name = ARGS("a", "b"); *name; name++) {
        const char *records = command(0, "export", "--full", *name)->out;
        expect_text(feed(records, 1, "import")->err, "--allow-commands");
        feed(records, 0, "import", "--allow-commands");
    }
}

TEST(a_damaged_record_is_named_by_its_line)
{
    rig_serve();
    command(0, "set", "a", "1h");
    const char *good = command(0, "export", "--full")->out;
    struct client *client = rig_serve();
    const char *bad = quoted("{'record':'timer','id':1,'name':'b*'}");
    expect_text(feed(test_format("%s\n%s", good, bad), 1, "import")->err, "line 3: ");
    expect_absent(client, "a");
}

TEST(a_large_array_is_read_and_exported_in_order)
{
    enum {
        TIMERS = 300,
        PAYLOAD = 60000,
    };
    rig_serve();
    const char *payload = memset(test_keep(calloc(PAYLOAD + 1, 1)), 'x', PAYLOAD);
    struct buffer file = {0};
    for (int i = 0; i < TIMERS; i++)
        buffer_printf(
            &file, "%c{\"name\":\"%03d\",\"after\":9,\"lifetime\":\"memory\",\"payload\":\"%s\"}",
            i ? ',' : '[', i * 7 % TIMERS, payload);
    buffer_add_byte(&file, ']');
    const char *path = rig_file("big.json", test_keep((void *)buffer_string(&file)));
    command(0, "import", path);
    const char *line = command(0, "export")->out;
    for (int i = 0; i < TIMERS; i++, line = strchr(line, '\n') + 1)
        ck_assert_int_eq(strtol(line + strlen("{\"name\":\""), NULL, 10), i);
    ck_assert_str_eq(line, "");
}
