/* apply, with files that are good. */
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/schedules/rig.h"

static const char *one_timer(const char *keys)
{
    return test_format("timers: {t: {%s}}", keys);
}

TEST(the_report_names_each_change_and_a_dry_run_prints_the_same)
{
    struct client *client = rig_serve();
    ck_assert_str_eq(
        apply("group: shop\ntimers:\n  old: {every: 1h}\n  same: {after: 1d}\n"
              "  sync: {every: 5m, shell: 'true', env: {A: 1}, chdir: /}\n"),
        "+ shop/old\n    every: 1h\n+ shop/same\n    after: 1d\n"
        "+ shop/sync\n    every: 5m\n    shell: true\n    chdir: /\n    env.A: (hidden)\n"
        "3 added\n");
    call(client, "timer.set", "{'name':'shopping/x','after':9}");
    call(client, "subscribe", "{'changes':true}");
    const char *file = "group: shop\ntimers:\n  new: {cron: 0 3 * * *}\n  same: {after: 24h}\n"
                       "  sync: {every: 10m, shell: 'true', env: {B: 2}, chdir: /, missed: all}\n";
    const char *report = "+ shop/new\n    cron: 0 3 * * *\n"
                         "~ shop/sync\n    every: 5m -> 10m\n    env.A: (hidden) -> (none)\n"
                         "    missed: coalesce -> all\n    env.B: (none) -> (hidden)\n"
                         "- shop/old\n1 added, 1 changed, 1 removed, 1 unchanged\n";
    ck_assert_str_eq(feed(file, 0, "apply", "-", "--prune", "--dry-run")->out, report);
    ck_assert_str_eq(feed(file, 1, "apply", "-", "--prune", "--check")->out, report);
    expect_no_event(client);
    expect_json(json_lines(feed(file, 0, "apply", "-", "--dry-run", "--json")->out),
                "[{'name':'shop/new','outcome':'added'},{'outcome':'unchanged'},"
                "{'outcome':'changed','changes':{'every':{'from':'5m','to':'10m'},'env.B':{'to':'("
                "hidden)'}}}]");
    ck_assert_str_eq(feed(file, 0, "apply", "-", "--prune")->out, report);
    feed(file, 0, "apply", "-", "--prune", "--check");
    expect_absent(client, "shop/old");
    get_timer(client, "shopping/x");
}

/* Between them, these have every key, and values in more than their shortest spelling. */
static const char *const definitions[] = {
    "after: 90, times: 1, retain: 1h, priority: -3, lifetime: memory",
    "every: 01:30:00, payload: no",
    "every: 90m, after: 1s, times: 5, jitter: 1m, missed: skip",
    "every: 2h, until: 2031-01-01, missed: skip, grace: 1m",
    "every: 2h, clock: monotonic, payload-json: '{\"a\": [1.50, 1e2, 123456789012345678.12]}'",
    "every: 2h, clock: game",
    "at: '2030-06-01 9am', tz: europe/berlin",
    "at: '2030-06-01T09:00:00.25Z', every: 1d",
    "cron: ' 0  3 * * * ', tz: Asia/Tokyo, until: 2031-01-01",
    "cron: '@daily', tz: local",
    "calendar: 'Mon 09:00 Asia/Tokyo'",
    "rest: 5m, queue: q, lease: 1m, attempts: 0, backoff: 2, retry_jitter: 3, history: 4",
    "boot: 1m, queue: q, failure-queue: f",
    "every: 1h, shell: cat, stdin: \"a\\n\", on-failure: echo, kill-after: 1m, env: [A=1, B=]",
    "every: 1h, command: [cat, -n], attempts: 25, history: 0, retain: 0, payload: x, wake: no",
    "cron: ['0 3 * * *', '@monthly'], exclude: ['*-12-25', [2030-01-02]], description: ''",
    "calendar: [daily], exclude: 2030-01-02..2030-01-04, start: 2030-01-02",
    "rrule: 'FREQ=WEEKLY;BYDAY=MO', start: 2030-01-02, tz: Asia/Tokyo",
    "follows: head, after: 1m, script: ls, lock: db, description: It lists, overlap: 2",
    "every: 1h, start: 2030-02-01, jitter: 1m, fixed-jitter: true, missed: skip, shell: ls",
    "boot: 1m, every: 1h, shell: ls, on-recovery: ls, alert-after: 3, alert-every: 1h, max-age: 1d",
    "after: 1h, max-wait: 2h, shell: ls, ok-exit: [24, 1], nice: 5, io-idle: true, memory-max: 1G",
    "every: 1h, shell: ls, only-if: ls, env-file: [/dev/null]",
};

TEST_EACH(any_timer_becomes_any_other_and_then_stays, COUNT_OF(definitions))
{
    struct client *client = rig_serve();
    call(client, "clock.create", "{'name':'game','manual':true,'lifetime':'memory'}");
    struct buffer from = {0};
    struct buffer to = {0};
    buffer_printf(&from, "timers:\n");
    buffer_printf(&to, "timers:\n  fresh: {%s}\n", definitions[_i]);
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        buffer_printf(&from, "  t%zu: {%s}\n", i, definitions[i]);
        buffer_printf(&to, "  t%zu: {%s}\n", i, definitions[_i]);
    }
    apply(test_keep((void *)buffer_string(&from)));
    apply(test_keep((void *)buffer_string(&to)));
    call(client, "subscribe", "{'changes':true}");
    ck_assert_str_eq(apply(to.bytes), test_format("%zu unchanged\n", COUNT_OF(definitions) + 1));
    expect_no_event(client);

    json_t *fresh = get_timer(client, "fresh");
    for (size_t i = 0; i < COUNT_OF(definitions); i++) {
        json_t *timer = get_timer(client, test_format("t%zu", i));
        for (const char *const *key = ARGS("name", "id", "due", "remaining", "elapsed", "delay");
             *key; key++) {
            json_object_del(fresh, *key);
            json_object_del(timer, *key);
        }
        ck_assert_msg(json_equal(timer, fresh), "%s\nis not\n%s", json_show(timer),
                      json_show(fresh));
    }
}

TEST(a_changed_timer_keeps_its_countdown_pause_and_runs)
{
    struct client *client = rig_serve();
    apply(one_timer("every: 1h, shell: echo one"));
    rig_start_runner(client);
    const long long id = integer_at(rig_run(client, "t"), "id");
    advance_time(client, "10m");
    call(client, "timer.pause", "{'name':'t'}");
    apply(one_timer("every: 1h, shell: echo two, priority: 1"));
    expect_json(get_timer(client, "t"),
                "{'id':%lld,'remaining':3000,'paused':true,'last_run':{'ok':true}}", id);
    apply(one_timer("every: 2h, shell: echo two"));
    expect_json(get_timer(client, "t"), "{'id':%lld,'remaining':6600}", id);
    apply(one_timer("cron: '@daily', shell: echo two"));
    expect_json(get_timer(client, "t"), "{'id':%lld,'clock':'realtime'}", id);
    apply(one_timer("every: 2h, shell: echo two"));
    expect_json(get_timer(client, "t"), "{'id':%lld,'clock':'boottime'}", id);

    apply(one_timer("every: 2h, start: 2030-01-01, until: 2031-01-01, shell: ls"));
    expect_json(get_timer(client, "t"), "{'id':%lld,'last_run':{'ok':true}}", id);
}

TEST_EACH(a_new_clock_or_lifetime_keeps_the_runs_and_waits_for_an_open_job, 3)
{
    const char *const changes[] = {"lifetime: memory", "clock: monotonic", "until: 2031-01-01"};
    const char *changed = one_timer(test_format("every: 1h, shell: ls, %s", changes[_i]));
    struct client *client = rig_serve();
    apply(one_timer("every: 1h, shell: ls"));
    advance_time(client, "1h");
    expect_text(feed(changed, 1, "apply", "-")->err, "has a job in progress");
    rig_start_runner(client);
    await_timer(client, "t", "{'last_run':{'ok':true},'job':'<absent>'}");
    expect_text(apply(changed), "replaced for its new");
    expect_json(call(client, "timer.runs", "{'name':'t'}"), "{'runs':[{'ok':true}]}");
    expect_text(apply(changed), "1 unchanged");
}

TEST_EACH(a_new_lifetime_never_repeats_finished_work, 2)
{
    const char *schedule = _i ? "after: 1h" : "every: 1h, times: 2";
    struct client *client = rig_serve();
    apply(one_timer(schedule));
    advance_time(client, "1h");
    expect_text(
        feed(one_timer(test_format("%s, lifetime: memory", schedule)), 1, "apply", "-")->err,
        "do its work again");
}

TEST(a_timer_with_nothing_to_lose_is_replaced_for_a_new_lifetime)
{
    struct client *client = rig_serve();
    apply(one_timer("every: 2h, paused: true"));
    expect_text(apply(one_timer("every: 2h, lifetime: memory")), "replaced for its new lifetime");
    expect_json(get_timer(client, "t"), "{'paused':true,'lifetime':'memory'}");
}

TEST(a_changed_file_keeps_the_runs_that_are_due)
{
    struct client *client = rig_serve();
    apply(one_timer("cron: '@hourly', missed: all, shell: echo old >> out"));
    advance_time(client, "3h");
    apply(one_timer("cron: '@daily', missed: all, shell: echo new >> out"));
    rig_start_runner(client);
    WAIT_UNTIL(json_array_size(json_at(call(client, "timer.runs", "{'name':'t'}"), "runs")) == 3);
    ck_assert_str_eq(read_file(test_format("%s/out", rig_home()), NULL), "new\nnew\nnew\n");
}

TEST(a_given_pause_is_enforced_and_any_other_is_kept)
{
    struct client *client = rig_serve();
    apply(one_timer("every: 1h"));
    expect_text(apply(one_timer("every: 1h, paused: yes")), "paused: false -> true");
    ck_assert_str_eq(apply(one_timer("every: 1h")), "1 unchanged\n");
    expect_json(get_timer(client, "t"), "{'paused':true}");
    expect_text(apply("defaults: {paused: false}\ntimers: {t: {every: 2h}}"),
                "paused: true -> false");
    expect_json(get_timer(client, "t"), "{'paused':false,'every':7200}");
}

TEST(the_callers_zone_moves_nothing)
{
    struct client *client = rig_serve();
    const char *file = "timers: {a: {cron: 0 3 * * *}, b: {at: '2031-01-01 12:00'}}";
    setenv("TZ", "Asia/Tokyo", 1);
    apply(file);
    setenv("TZ", "America/New_York", 1);
    ck_assert_str_eq(apply(file), "2 unchanged\n");
    expect_json(get_timer(client, "a"), "{'tz':'local'}");
}

TEST(applying_again_repeats_no_finished_work)
{
    struct client *client = rig_serve();
    const char *file = "timers: {t: {every: 1h, times: 2}, once: {after: 1h, retain: 1h}}";
    apply(file);
    ck_assert_int_eq(advance_time(client, "10d"), 3);
    ck_assert_str_eq(apply(file), "2 unchanged\n");
    expect_text(apply(one_timer("every: 1h, times: 2, payload: new")), "1 changed");
    ck_assert_int_eq(advance_time(client, "10d"), 0);
    apply("timers: {once: {after: 2h}}");
    ck_assert_int_eq(advance_time(client, "10d"), 1);
}

TEST(a_rule_goes_on_counting_from_the_day_on_which_it_was_set)
{
    struct client *client = rig_serve();
    apply(one_timer("rrule: 'FREQ=DAILY;INTERVAL=3;BYHOUR=9'"));
    advance_time(client, "1d");
    ck_assert_str_eq(apply(one_timer("rrule: 'FREQ=DAILY;INTERVAL=3;BYHOUR=9'")), "1 unchanged\n");
    const long long due = integer_at(get_timer(client, "t"), "due");
    apply(one_timer("rrule: 'FREQ=DAILY;INTERVAL=3;BYHOUR=10'"));
    expect_json(get_timer(client, "t"), "{'due':%lld}", due + 3600);
}

TEST(null_leaves_a_key_out_and_declines_its_default)
{
    struct client *client = rig_serve();
    apply("group: null\nqueues: null\ndefaults: {on-failure: echo, jitter: 1m}\ntimers:\n"
          "  a: {every: 1h, shell: ls, on-failure: null, jitter: ~, env: null, command: null}\n"
          "  b: {every: 1h, shell: ls, on-failure: 'null'}\n");
    expect_json(get_timer(client, "a"), "{'failure_queue':'<absent>','jitter':'<absent>'}");
    expect_json(get_timer(client, "b"), "{'payload':{'on_failure':'null'}}");
}

TEST(a_chain_may_be_turned_round_and_a_new_follower_is_in_time)
{
    struct client *client = rig_serve();
    rig_start_runner(client);
    apply("defaults: {shell: 'true'}\ntimers: {a: {after: 0}, b: {follows: a}, c: {follows: b}}");
    await_timer(client, "c", "{'last_run':{'ok':true}}");
    apply("defaults: {shell: 'true'}\ntimers: {a: {follows: b}, b: {follows: c}, c: {every: 1h}}");
    expect_json(get_timer(client, "a"), "{'follows':'b'}");
    expect_text(feed("timers: {c: {follows: d}, d: {follows: a}}", 1, "apply", "-")->err, "cycle");
    expect_absent(client, "d");
}

TEST(a_head_in_the_same_file_needs_no_group)
{
    struct client *client = rig_serve();
    const char *file =
        "group: g\ndefaults: {queue: q}\ntimers: {short: {follows: a}, a: {every: 1h},"
        " whole: {follows: g/a}, far: {follows: b}, twin: {follows: twin}}";
    apply(file);
    expect_json(get_timer(client, "g/short"), "{'follows':'g/a'}");
    expect_json(get_timer(client, "g/whole"), "{'follows':'g/a'}");
    expect_json(get_timer(client, "g/far"), "{'follows':'b'}");
    expect_json(get_timer(client, "g/twin"), "{'follows':'twin'}");
    ck_assert_str_eq(apply(file), "5 unchanged\n");
    expect_text(feed("group: h\ntimers: {a: {follows: b}, b: {follows: a}}", 1, "apply", "-")->err,
                "cycle");
}

TEST(a_file_sets_queues)
{
    struct client *client = rig_serve();
    const char *file =
        "queues:\n  mail: {rate: 100/m, burst: 5, paused: true}\n  run: {concurrency: 4}";
    ck_assert_str_eq(
        apply(file),
        "~ queue mail\n    paused: false -> true\n    rate: (none) -> 100\n    per: (none) -> 1m\n"
        "    burst: (none) -> 5\n"
        "~ queue run\n    concurrency: (none) -> 4\n2 changed\n");
    ck_assert_str_eq(feed(file, 0, "apply", "-", "--check")->out, "2 unchanged\n");
    apply("queues: {mail: {key_concurrency: 2}, run: }");
    expect_json(call(client, "queue.list", "{}"),
                "{'queues':[{'name':'mail','rate':'<absent>','key_concurrency':2,'paused':true}]}");
}

TEST(each_timer_takes_the_defaults_that_can_apply_to_it)
{
    struct client *client = rig_serve();
    apply("defaults:\n  tz: Asia/Tokyo\n  on-failure: echo\n  env: {A: 1, B: 1}\n  attempts: 3\n"
          "  grace: 1m\n  times: 4\n  queue: q\n  paused: true\n  clock: monotonic\n  every: 1d\n"
          "timers:\n  once: {after: 1h, paused: false}\n  bare:\n"
          "  dated: {cron: '@daily', missed: skip, shell: 'true', env: {B: 2}}\n"
          "  quiet: {every: 1h, shell: 'true', on-failure: ''}\n"
          "  own: {every: 1h, shell: 'true', failure_queue: mine}\n");
    expect_json(get_timer(client, "once"), "{'queue':'q','attempts':3,'paused':false,"
                                           "'clock':'monotonic','every':'<absent>'}");
    expect_json(get_timer(client, "bare"), "{'every':86400,'times':4,'paused':true}");
    expect_json(get_timer(client, "dated"),
                "{'tz':'Asia/Tokyo','grace':60,'queue':'run','failure_queue':'run-failures',"
                "'payload':{'env':{'A':'1','B':'2'},'on_failure':'echo'}}");
    expect_json(get_timer(client, "quiet"), "{'failure_queue':'<absent>'}");
    expect_json(get_timer(client, "own"),
                "{'failure_queue':'mine','payload':{'on_failure':'<absent>'}}");
}

TEST(commands_start_in_the_folder_of_the_file)
{
    struct client *client = rig_serve();
    const char *home = rig_home();
    ck_assert_int_eq(mkdir(test_format("%s/app", home), 0755), 0);
    ck_assert_int_eq(mkdir(test_format("%s/app/sub", home), 0755), 0);
    rig_file("app/s.yaml", "defaults: {every: 1h, shell: pwd}\n"
                           "timers: {a: {}, b: {chdir: sub}, c: {chdir: ~}}");
    command(0, "apply", "app/s.yaml");
    expect_json(get_timer(client, "a"), "{'payload':{'cwd':'%s/app'}}", home);
    expect_json(get_timer(client, "b"), "{'payload':{'cwd':'%s/app/sub'}}", home);
    expect_json(get_timer(client, "c"), "{'payload':{'cwd':'%s'}}", home);
    apply(one_timer("every: 1h, shell: pwd"));
    expect_json(get_timer(client, "t"), "{'payload':{'cwd':'%s'}}", home);
    const char *said = feed("timers:\n  t: {every: 1h, command: ./nope}", 0, "apply", "-")->err;
    expect_text(said, "line 2: warning: the runner will not be able to start './nope'");
}

TEST(a_timer_whose_last_date_has_passed_is_left_alone)
{
    struct client *client = rig_serve();
    const char *file = "group: g\ntimers:\n"
                       "  at: {at: '2030-01-01 12:00', retain: 1w}\n"
                       "  thrice: {at: '2030-01-01 12:00', every: 1h, times: 3}\n"
                       "  until: {every: 1h, until: 2030-01-02}\n"
                       "  near: {cron: '0 6 * * *', until: '2030-01-03 05:00'}\n"
                       "  year: {calendar: '2030-01-02'}\n"
                       "  again: {after: 1h}\n"
                       "  kept: {after: 1h, retain: 1w}\n";
    apply(file);
    advance_time(client, "2d");
    const char *report = feed(file, 0, "apply", "-", "--prune")->out;
    ck_assert_uint_eq(count_of(report, "is left alone"), 3);
    expect_text(report, "\n7 unchanged\n");
    expect_text(command(0, "apply", rig_file("moved.yaml", file))->out, "\n7 unchanged\n");
    expect_json(get_timer(client, "g/near"), "{'source':'%s/moved.yaml'}", rig_home());
    expect_json(get_timer(client, "g/at"), "{'state':'done'}");
    expect_json(get_timer(client, "g/kept"), "{'state':'done'}");
    expect_text(apply("timers: {g/kept: {after: 1h, retain: 2w}}"), "1 changed");
    expect_json(get_timer(client, "g/kept"), "{'state':'done'}");
}

TEST(a_past_date_does_not_pass_for_the_end_of_a_timer_that_goes_on)
{
    rig_serve();
    apply(one_timer("cron: '@daily'"));
    expect_text(feed(one_timer("cron: '@daily', until: 2029-01-01"), 1, "apply", "-")->err,
                "dates to come");
}

TEST(pruning_needs_a_group_and_the_key_timers)
{
    struct client *client = rig_serve();
    apply("group: g\ntimers: {a: {every: 1h}}");
    expect_text(feed("timers: {}", 1, "apply", "-", "--prune")->err, "group");
    expect_text(feed("group: g", 1, "apply", "-", "--prune")->err, "timers: {}");
    apply("group: g\ntimers: {}");
    get_timer(client, "g/a");
    ck_assert_str_eq(feed("group: g\ntimers:", 0, "apply", "-", "--prune")->out,
                     "- g/a\n1 removed\n");
}

TEST(files_are_read_as_people_save_them)
{
    struct client *client = rig_serve();
    apply(
        "\xef\xbb\xbf---\r\ntimers:\r\n  a: &base\r\n    every: 1h   # hourly\r\n"
        "    shell: |\r\n      one\r\n      two\r\n  b:\r\n    <<: *base\r\n    every: 2h\r\n---");
    expect_json(get_timer(client, "b"),
                "{'every':7200,'payload':{'argv':['/bin/sh','-c','one\\ntwo\\n']}}");
    apply("{\"timers\": {\"c\": {\"every\": 60}}}");
    expect_json(get_timer(client, "c"), "{'every':60}");
    apply("{\n\t\"timers\": {\"d\": {\"after\": 9, \"payload\": "
          "\"\\ud83c\\udf75\\\\ud83c\\n\\\"\"}}}");
    ck_assert_str_eq(string_at(get_timer(client, "d"), "payload"), "\U0001F375\\ud83c\n\"");
    apply("x-base: &base {every: 1h}\ntimers: {e: *base}");
    expect_json(get_timer(client, "e"), "{'every':3600}");
}

TEST(only_root_may_name_another_user)
{
    require_root();
    const struct passwd *nobody = getpwnam("nobody");
    if (!nobody)
        test_skip("there is no user nobody");
    const struct identity other = {.uid = nobody->pw_uid, .gid = nobody->pw_gid};
    struct client *client = rig_serve();
    const char *file = "user: nobody\ntimers: {t: {every: 1h, shell: pwd}}";
    expect_text(feed(file, 0, "apply", "-")->err, "as nobody");
    expect_absent(client, "t");
    get_timer(client_connect_as(client->daemon, other), "t");
    expect_text(feed(file, 1, "apply", "-", "--namespace", "user:root")->err, "--namespace");

    const struct process_options options = {.as = &other, .input = "user: root\ntimers: {}"};
    expect_text(expect_exit(ctl_start_with(&options, ARGS("apply", "-")), 1)->err, "only root");
}

TEST(a_file_longer_than_the_pipeline_is_applied_whole)
{
    enum {
        TIMERS = 4500
    };
    struct client *client = rig_serve();
    struct buffer file = {0};
    buffer_printf(&file, "timers:\n");
    for (int i = 1; i <= TIMERS; i++)
        buffer_printf(&file, "  t%d: {every: %d}\n", i, i);
    const char *good = test_keep((void *)buffer_string(&file));
    expect_text(feed(test_format("%s  bad: {every: 1M}\n", good), 1, "apply", "-")->err,
                "line 4502: ");
    expect_text(apply(good), "\n4500 added\n");
    expect_json(get_timer(client, "t4500"), "{'every':4500}");
}
