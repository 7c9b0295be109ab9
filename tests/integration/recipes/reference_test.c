/* Runs the examples of the README and the reference pages, as they are written there. */
#include "tests/integration/recipes/reader.h"

TEST(the_readme_gets_to_a_running_job)
{
    const struct reader reader = reader_follow("README.md", NULL, daemon_start_fake(NULL));
    reader_provide(&reader, "df", "echo all disks have room");
    reader_start_runner(&reader);
    struct process *script = reader_start(&reader, reader_block(&reader, 1));
    process_await(script, "all disks have room");
    process_await(script, " ok\n");
    WAIT_UNTIL(!json_object_get(try_call(reader.client, "timer.get", "{'name':'tea'}"), "error"));
    advance_time(reader.client, "3m");
    ck_assert_int_eq(process_wait(script), 0);
}

/* Every block of these sections must succeed, in this order, and the last must say this. */
static const struct section {
    const char *page, *heading;
    int blocks;
    const char *before, *says;
} sections[] = {
    {"timers", "Changing a timer", 1, "timerctl set poll --every 30s; timerctl set tea 3m",
     "Cancelled"},
    {"timers", "Groups", 1, "", "2 timers"},
    {"timers", "After a boot", 1, "", "Set poll: it fires in 2m"},
    {"timers", "Own clocks", 2, "",
     "7 firings\ngame reads 500ms at frame 0: that tick was a duplicate"},
    {"jobs", "Too late to run", 1, "", "Set wakeup"},
    {"queues", "Order", 1, "", "Set mail/8"},
    {"queues", "Limits", 1, "", "4 at once, 100 per 1m (burst 10)"},
    {"queues", "Pausing a queue", 1, "", "paused until 06:00"},
    {"queues", "Chains", 1, "", "success of copy"},
    {"commands", "Alerts", 1, "", "Set probe"},
};

TEST_EACH(section, sizeof sections / sizeof *sections)
{
    const struct section *section = &sections[_i];
    const struct reader reader = reader_follow(test_format("docs/%s.md", section->page),
                                               section->heading, daemon_start_fake(NULL));
    const char *said = reader_run(&reader, section->before);
    for (int block = 0; block < section->blocks; block++)
        said = reader_run(&reader, reader_block(&reader, block));
    ck_assert_msg(strstr(said, section->says), "%s: %s", section->heading, said);
}

TEST(an_export_is_imported)
{
    const struct reader reader = reader_follow("docs/durability.md", "Backup", daemon_start(NULL));
    reader_run(&reader, "timerctl set report 1h -- true");
    reader_run(&reader, reader_block(&reader, 1));
    reader_run(&reader, "timerctl cancel report");
    reader_run(&reader, reader_block(&reader, 2));
    expect_json(call(reader.client, "timer.get", "{'name':'report'}"), "{'queue':'run'}");
}

TEST(without_systemd)
{
    const struct reader reader =
        reader_follow("docs/operations.md", "Without systemd", daemon_start(NULL));
    const char *said = reader_run(
        &reader, test_format("trap 'kill $(jobs -p); wait' EXIT\nmkdir mine; cd mine\n%s"
                             "timerctl set greet 0 -- true\n"
                             "until timerctl runs greet | grep ' ok'; do sleep 0.02; done\n"
                             "ls timerd-state",
                             reader_block(&reader, 0)));
    ck_assert_ptr_nonnull(strstr(said, "timerd.db"));
    expect_refusal(reader.client, "not_found", NULL, "timer.get", "{'name':'greet'}");
}

TEST(prometheus_takes_the_metrics_and_its_rules_fire)
{
    require_program("promtool");
    const struct reader reader =
        reader_follow("docs/operations.md", "Prometheus", daemon_start_fake(NULL));
    reader_start_runner(&reader);
    reader_run(&reader, "timerctl set \"$(printf 'a\"\\342\\200\\256b')\" 0 --every 1h -- true");
    WAIT_UNTIL(strstr(reader_run(&reader, "timerctl list"), " ok"));
    reader_run(&reader, reader_block(&reader, 0));
    reader_run(&reader, "promtool check metrics <timerd.prom");
    reader_run(&reader, test_format("promtool test rules %s/tests/integration/recipes/alerts.yml",
                                    source_root));
    /* A fleet's own are looked for in its tests. */
    ck_assert_str_eq(reader_run(&reader, "for name in $(grep -o 'timerd_[a-z_]*' "
                                         "docs/examples/timerd-alerts.yml | grep -v fleet); "
                                         "do grep -q \"^$name{\" timerd.prom || echo $name; done"),
                     "");
}

TEST(fake_time)
{
    const struct reader reader =
        reader_follow("docs/calendars.md", "Test a schedule on fake time", daemon_start(NULL));
    reader_run(&reader, reader_block(&reader, 0));
    const char *wrong = reader_block_with(&reader, 0, "1-5", "1-6");
    ck_assert_int_eq(process_wait(reader_start(&reader, wrong)), 1);
}

TEST(sandbox)
{
    require_program("bwrap");
    if (process_run(ARGS("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"), NULL)->status)
        test_skip("this user may not make namespaces");
    if (SANITIZED)
        test_skip("a sanitizer needs a /proc of the container's own");
    struct reader reader =
        reader_follow("docs/operations.md", "From a sandbox", daemon_start(NULL));
    struct process *inside =
        reader_start(&reader, reader_block_with(&reader, 0, "/run/timerd", reader.daemon->folder));
    call(reader.client, "timer.set", "{'name':'pulse','every':'20ms','lifetime':'memory'}");
    process_await(inside, "pulse");
    daemon_restart(reader.daemon);
    call(client_connect(reader.daemon), "timer.set", "{'name':'after','after':0}");
    process_await(inside, " after ");
}
