/* No failure goes unseen: check, list --failing, status and the metrics. */
#include <unistd.h>

#include "tests/integration/runs/scene.h"

#define problems(...) output_of(expect_exit(ctl_start(__VA_ARGS__), 1))

/* The samples, with the namespace left out, since that depends on who runs the test. */
static const char *samples(void)
{
    return expect_exit(
               script_start("\"$0\" status --prometheus | sed 's/namespace=\"[^\"]*\",*//'"), 0)
        ->out;
}

TEST(a_repeating_command_that_fails_shows_everywhere_until_it_succeeds)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    scene_set(runner, "other", "");
    ck_assert_str_eq(ctl("check"), "");
    scene_run(runner, "backup", 3, "");
    scene_run(runner, "backup", 3, "");
    advance_time(runner, "5m");

    ck_assert_str_eq(problems("check"),
                     "backup: the last run failed (exit 3), 5m ago; 2 failures in a row\n");
    expect_json(json_lines(problems("check", "b*", "--json")),
                "[{'problem':'failed','name':'backup'}]");
    ctl("check", "other");
    expect_text(ctl("list"), "every 1h  failed (exit 3)\n");
    ck_assert_str_eq(ctl("list", "--failing", "--format", "{name} {last_run.ok}"),
                     "backup false\n");
    expect_text(expect_exit(ctl_start("list", "--state", "failed"), 0)->err, "--failing");
    expect_text(ctl("get", "backup"), "2 in a row; last success never");
    expect_text(ctl("status"), "1 timer; see 'timerctl list --failing'");
    expect_text(samples(), "\ntimerd_queue_failing{queue=\"run\"} 1\n");
    expect_text(samples(), "\ntimerd_timer_failures{name=\"backup\"} 2\n");
    expect_text(samples(), "\ntimerd_timer_last_success_timestamp_seconds{name=\"backup\"} 0\n");

    scene_run(runner, "backup", 0, "");
    ck_assert_str_eq(ctl("check"), "");
    ck_assert_str_eq(ctl("list", "--failing"), "");
    expect_text(samples(), "\ntimerd_timer_failures{name=\"backup\"} 0\n");
    expect_text(samples(), test_format("_seconds{name=\"backup\"} %lld\n", FAKE_START + 300));
}

TEST(a_missing_runner_shows_before_it_matters_and_fails_the_check_once_it_does)
{
    struct client *client = serve_fake(NULL);
    scene_set(client, "backup", "");
    expect_text(ctl("list"), "scheduled (no runner)");
    expect_text(ctl("get", "backup"), "no runner is attached");
    expect_text(ctl("status"), "no runner is attached");
    ctl("check");
    advance_time(client, "70m");
    ck_assert_str_eq(problems("check"),
                     "backup: its job has been ready for 10m, and there is no runner\n");
    call(client, "timer.pause", "{'name':'backup'}");
    ctl("check");
    call(client, "job.take", "{'queue':'run'}");
    expect_text(ctl("status"), "1 attached");
    ck_assert_uint_eq(count_of(ctl("get", "backup"), "no runner"), 0);
}

TEST(an_alert_that_nobody_delivers_is_a_problem_and_names_its_timer)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", ",'failure_queue':'pager'");
    scene_run(runner, "backup", 3, "");
    advance_time(runner, "1s");
    expect_text(problems("check"), "there is no worker (this is the alert for backup)\n");
    expect_text(ctl("list"), "the report of backup's failure");
}

TEST(max_age_wants_a_recent_success_of_a_timer_that_exists)
{
    struct client *runner = scene_open(NULL);
    expect_text(problems("check", "backup", "--max-age", "10m"), "no such timer");
    expect_text(expect_exit(ctl_start("check", "backup"), 0)->err, "no timer matches");
    call(runner, "timer.set", "{'name':'tea','after':'1d'}");
    expect_text(problems("check", "tea", "--max-age", "10m"), "none can succeed");
    scene_set(runner, "backup", "");
    expect_text(problems("check", "backup", "--max-age", "10m"), "never succeeded");
    scene_run(runner, "backup", 0, "");
    advance_time(runner, "10m");
    ctl("check", "--max-age", "10m");
    advance_time(runner, "1m");
    ck_assert_str_eq(problems("check", "--max-age", "10m"),
                     "backup: no success in 10m: the last was 11m ago\n");
}

TEST(check_fails_even_if_nobody_reads_why)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    scene_run(runner, "backup", 3, "");
    expect_text(expect_exit(script_start("{ \"$0\" check; echo exit $? >&2; } | true"), 0)->err,
                "exit 1");
}

TEST(a_zone_that_has_gone_is_shown)
{
    const char *zones = test_folder();
    const char *zone = test_format("%s/Gone", zones);
    ck_assert_int_eq(process_run(ARGS("cp", "/usr/share/zoneinfo/Asia/Tokyo", zone), NULL)->status,
                     0);
    struct daemon *daemon;
    serve_fake(&daemon);
    daemon->env = ARGS(test_format("TZDIR=%s", zones));
    daemon_restart(daemon);
    call(client_connect(daemon), "timer.set", "{'name':'a','cron':'@daily','tz':'Gone'}");
    ctl("check");
    ck_assert_int_eq(unlink(zone), 0);
    daemon_restart(daemon);
    ck_assert_str_eq(problems("check"), "a: the zone Gone is missing, so it runs in UTC\n");
    expect_text(ctl("list"), "the zone Gone is missing");
    expect_text(ctl("get", "a"), "the zone Gone is missing");
    expect_text(ctl("status"), "missing for 1 timer");
}

TEST(status_has_the_daemons_figures)
{
    struct client *client = serve_fake(NULL);
    call(client, "timer.set", "{'name':'a','after':1,'queue':'q\\\"x'}");
    advance_time(client, "1m");
    expect_json(ctl_json("status"), "{'timers':1,'fired':1,'store':'ok','version':'%s'}",
                TIMERD_VERSION);
    expect_text(ctl("status"), "Store        ok\n");
    expect_text(ctl("status"), "q\"x has 1 job and no worker\n");
    expect_text(ctl("queue", "list"), " 59s\n");
    const char *metrics = samples();
    for (const char *const *line =
             ARGS("timerd_timers{} 1", "timerd_fired_total{} 1", "timerd_store_ok{} 1",
                  "# TYPE timerd_lateness_seconds histogram",
                  "timerd_lateness_seconds_bucket{le=\"+Inf\"} 1",
                  "timerd_lateness_seconds_count{} 1", "timerd_queue_waiting{queue=\"q\\\"x\"} 1");
         *line; line++)
        expect_text(metrics, test_format("\n%s\n", *line));
    ck_assert_uint_gt(count_of(metrics, "_bucket{le="), 3);
    ck_assert_uint_eq(count_of(metrics, "# HELP timerd_"), count_of(metrics, "# TYPE timerd_"));
    ck_assert_uint_eq(count_of(metrics, " \n"), 0);
    ck_assert_uint_eq(count_of(metrics, "timerd_timer_"), 0);
}

TEST(every_sample_names_its_namespace)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    const char *own = ctl("status", "--prometheus");
    ck_assert_uint_eq(count_of(own, "{namespace=\"user:"), count_of(own, "\ntimerd_"));
    const char *shared =
        ctl("status", "--prometheus", "--namespace", test_format("group:%u", getegid()));
    ck_assert_uint_eq(count_of(shared, "{namespace=\"group:"), count_of(shared, "\ntimerd_"));
    ck_assert_uint_gt(count_of(shared, "\ntimerd_"), 10);
}

TEST(the_metrics_say_that_the_daemon_is_down)
{
    struct daemon *daemon;
    serve_fake(&daemon);
    expect_text(samples(), "\ntimerd_up{} 1\n");
    daemon_stop(daemon);
    expect_text(samples(), "\ntimerd_up{} 0\n");
    ck_assert_uint_eq(count_of(samples(), "\ntimerd_"), 1);
    ctl_fails(5, "status", "--prometheus");
}

static void expect_counts(int ok, int failed, int declined, int paused)
{
    const char *all = samples();
    const char *format = "\ntimerd_timer_%s_total{name=\"backup\",outcome=\"%s\"} %d\n";
    expect_text(all, test_format(format, "runs", "ok", ok));
    expect_text(all, test_format(format, "runs", "failed", failed));
    expect_text(all, test_format(format, "skips", "declined", declined));
    expect_text(all, test_format(format, "skips", "paused", paused));
    ck_assert_uint_eq(count_of(all, "\ntimerd_timer_skips_total"), 6);
}

TEST(a_timers_counters_only_rise_until_they_start_again_from_zero)
{
    struct daemon *daemon;
    struct client *runner = scene_open(&daemon);
    const char *daily = "{'name':'backup','cron':'@daily','tz':'UTC','queue':'run','history':2,"
                        "'attempts':1}";
    call(runner, "timer.set", "%s", daily);
    expect_counts(0, 0, 0, 0);
    for (int run = 0; run < 5; run++)
        scene_run(runner, "backup", run == 0, "");
    call(runner, "job.skip", "{'job':'%s'}", scene_start(runner, "backup"));
    call(runner, "timer.pause", "{'name':'backup'}");
    advance_time(runner, "84h");
    call(runner, "timer.resume", "{'name':'backup'}");
    expect_counts(4, 1, 1, 3);
    call(runner, "timer.edit", "{'name':'backup','history':1,'cron':'@weekly'}");
    expect_counts(4, 1, 1, 3);

    const char *replaced = scene_start(runner, "backup");
    call(runner, "timer.set", "%s", daily);
    expect_counts(4, 1, 1, 3);
    scene_end(runner, replaced, 1, "");
    expect_counts(4, 2, 1, 3);

    daemon_restart(daemon);
    runner = client_connect(daemon);
    call(runner, "job.take", "{'queue':'run'}");
    expect_counts(0, 0, 0, 0);
    scene_run(runner, "backup", 0, "");
    expect_counts(1, 0, 0, 0);
}

static long long memory_of(struct client *client)
{
    return integer_at(call(client, "daemon.stats", "{}"), "memory");
}

TEST(only_a_timer_with_a_history_has_counters_and_pays_for_them)
{
    struct client *runner = scene_open(NULL);
    call(runner, "timer.set", "{'name':'backup','every':'1h','queue':'run'}");
    call(runner, "job.skip", "{'job':'%s'}", scene_start(runner, "backup"));
    scene_run(runner, "backup", 0, "");
    expect_json(call(runner, "timer.list", "{'counts':true}"),
                "{'timers':[{'counts':'<absent>'}]}");

    call(runner, "timer.edit", "{'name':'backup','history':1}");
    scene_run(runner, "backup", 0, "");
    expect_counts(1, 0, 0, 0);
    const long long with = memory_of(runner);
    call(runner, "timer.edit", "{'name':'backup','history':0}");
    ck_assert_int_le(memory_of(runner), with - 8 * (long long)sizeof(uint64_t));
    expect_json(get_timer(runner, "backup"), "{'last_skip':{'reason':'declined'}}");
}

/* A list of timers can cost the daemon a pass through all of them, so none may be made for each
 * queue. The requests are counted on their way to the daemon. */
TEST(check_asks_for_pages_and_not_about_each_queue)
{
    const size_t queues = 10000;
    struct client *client = serve_fake(NULL);
    for (size_t i = 0; i < queues; i++)
        call(client, "timer.set", "{'name':'t%zu','after':0,'queue':'q%zu','lifetime':'memory'}", i,
             i);
    const int listener = stand_in_listen();
    struct process *check = script_start("\"$0\" check | grep -c 'there is no worker'");
    struct client *peer = stand_in_accept(listener);
    size_t requests = 0;
    for (const json_t *request; (request = next_message(peer));) {
        ck_assert_uint_lt(++requests, 30);
        const json_t *params = json_object_get(request, "params");
        const json_t *result =
            call(client, string_at(request, "method"), "%s", params ? json_show(params) : "{}");
        answer(peer, integer_at(request, "id"), json_show(result));
    }
    ck_assert_str_eq(expect_exit(check, 0)->out, "10000\n");
}
