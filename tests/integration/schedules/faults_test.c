/* apply, with files that are wrong. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/integration/schedules/rig.h"

/* Each follows four good lines, so it starts on line 5. */
static const struct {
    const char *text;
    int line;
    const char *said;
} faults[] = {
    {"    evry: 5m", 5, "did you mean 'every'?"},
    {"    after: 1\n    comand: [x]", 6, "did you mean 'command'?"},
    {"    after: 1\ntimer: {}", 6, "did you mean 'timers'?"},
    {"    after: 1\n  good: {after: 2}", 6, "'good' is on line 3 already"},
    {"    after: 1\n    after: 2", 6, "on line 5 already"},
    {"    kill-after: 1\n    kill_after: 2", 6, "twice"},
    {"    cron: */5 * * * *", 5, "cron: \"*/5 * * * *\""},
    {"    cron: * * * * *", 5, "cron: \"* * * * *\""},
    {"    cron: @daily", 5, "cron: \"@daily\""},
    {"    calendar: *-*-01", 5, "calendar: \"*-*-01\""},
    {"    after: 1\n    shell: echo a: b", 6, "in double quotes"},
    {"    after: 1\n    shell: \"$A\" it's", 6, "in single quotes"},
    {"    after: 1\n    shell: ! grep x", 6, "in double quotes"},
    {"    after: 1\n    shell: [ -f x ] && y", 6, "in double quotes"},
    {"    payload: 'open\n    after: 1", 5, "quote"},
    {"\tafter: 1", 5, "spaces"},
    {"    after:\u00a0 1\n    every: 1", 6, "Line 5 has a no-break space"},
    {"    payload: caf\xe9 au lait", 5, "UTF-8"},
    {"    payload: \"\\0\"", 5, "NUL"},
    {"    after: 1\n---\ntimers: {}", 7, "second document"},
    {"    payload: x", 4, "say when t fires"},
    {"    every:", 5, "no value"},
    {"    after: 1\n    every: 1M", 6, "every"},
    {"    after: 5pm", 5, "is a time"},
    {"    after: 1\n    times: many", 6, "whole number"},
    {"    after: 1\n    times: 2", 6, "times"},
    {"    after: 1\n    missed: skp", 6, "skip"},
    {"    after: 1\n    wake: maybe", 6, "true or false"},
    {"    after: 1\n    clock: none", 6, "none"},
    {"    after: 1\n    lifetime: connection", 6, "would end"},
    {"    after: 1\n    if-exists: keep", 6, "no key 'if-exists'"},
    {"    after: 1\n    tz: Asia/Tokyo", 6, "tz"},
    {"    cron: '@daily'\n    tz: Mars/Olympus", 6, "Mars/Olympus"},
    {"    at: 2031-01-01\n    tz: Mars/Olympus", 6, "Mars/Olympus"},
    {"    cron: 61 * * * *", 5, "minute"},
    {"    cron: 0 0 31 4 *", 5, "never"},
    {"    cron: H * * * *", 5, "jitter"},
    {"    at: [2031-01-01, 2032-01-01]", 5, "one timer for each"},
    {"    schedule: '@daily'", 5, "write 'cron'"},
    {"    timezone: UTC", 5, "write 'tz'"},
    {"    timeout: 1m", 5, "write 'kill-after'"},
    {"    retries: 1", 5, "write 'attempts'"},
    {"    interval: 1m", 5, "write 'every'"},
    {"    payload: \"\\ud83c\\udf75\"", 5, "surrogates"},
    {"```", 5, "Markdown"},
    {"    cwd: /", 5, "write 'chdir'"},
    {"    enabled: false", 5, "write 'paused'"},
    {"    after: 1\n    source: /a", 6, "no key 'source'"},
    {"    after: 1\n    shell: ls\n    env:\n      A: 1\n      kill-after: 1m", 9,
     "indented under env"},
    {"    after: 1\n    shell: ls\n    env: {A: null}", 7, "null"},
    {"    follows: u\n  u: {follows: t}", 5, "cycle"},
    {"    after: 1\nqueues:\n  q: {concurency: 1}", 7, "did you mean 'concurrency'?"},
    {"    after: 1\nqueues:\n  q:\n    rate: many", 8, "whole number"},
    {"    after: 1\nqueues:\n  q: {burst: 2}", 7, "rate"},
    {"    at: 9:00", 5, "needs a date"},
    {"    at: 1730", 5, "needs a date"},
    {"    every: 1h\n    until: tomorrow", 6, "needs a date"},
    {"    after: 1\n    command: ls -l", 6, "shell instead"},
    {"    after: 1\n    command: [ls]\n    shell: ls", 7, "not both"},
    {"    after: 1\n    env: {A: 1}", 6, "for a command"},
    {"    after: 1\n    shell: ls\n    env: {A: [1]}", 7, "names and text"},
    {"    after: 1\n    shell: ls\n    chdir: nowhere", 7, "nowhere"},
    {"    after: 1\n    payload: {a: 1}", 6, "payload-json"},
    {"    after: 1\n    payload-json: '{'", 6, "not JSON"},
    {"    after: 1\n  'a*': {after: 1}", 6, "*"},
    {"    after: 1\nuser: no-such-user", 6, "no-such-user"},
    {"    after: 1\ngroup: a/b", 6, "'/'"},
    {"    after: 1\ndefaults:\n  jitter: soon", 7, "jitter"},
};

TEST(a_fault_gives_its_line_and_cause_and_changes_nothing)
{
    struct client *client = rig_serve();
    call(client, "subscribe", "{'changes':true}");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *file = test_format("timers:\n\n  good: {after: 0}\n  t:\n%s\n", faults[i].text);
        const struct process *process = feed(file, 1, "apply", "-");
        expect_text(process->err, test_format("standard input, line %d: ", faults[i].line));
        expect_text(process->err, faults[i].said);
        ck_assert_str_eq(process->out, "");
    }
    expect_no_event(client);
}

TEST(validate_finds_the_same_with_no_daemon)
{
    for (size_t i = 0; i < COUNT_OF(faults); i += 3) {
        if (strstr(faults[i].text, "clock: none") || strstr(faults[i].text, "user:"))
            continue;
        const char *file = test_format("timers:\n\n  good: {after: 0}\n  t:\n%s\n", faults[i].text);
        const char *said = feed(file, 1, "validate", "-")->err;
        expect_text(said, test_format("standard input, line %d: ", faults[i].line));
        expect_text(said, faults[i].said);
    }
}

TEST(validate_needs_nothing_of_the_machine_and_runs_nothing)
{
    rig_file("a.yaml",
             "user: no-such-user\ntimers:\n  t: {after: 0, shell: touch ran, runs-on: big}\n"
             "  u: {every: 1h, wake: true}\n  v: {every: 1h, clock: game}\n");
    rig_file("b.yml", "timers: {t: {cron: '@daily', command: /no/such}}");
    ck_assert_str_eq(command(0, "validate", ".")->out, "No faults in 2 files, with 4 timers\n");
    ck_assert_int_ne(access(test_format("%s/ran", rig_home()), F_OK), 0);
    rig_file("c.yml", "timers: {t: {every: 1h}}");
    expect_text(command(1, "validate", ".")->err, "c.yml, line 1: t: it is in ./b.yml too");
}

TEST(a_change_that_the_daemon_would_refuse_stops_the_whole_file)
{
    struct client *client = rig_serve();
    apply("timers: {t: {every: 1h, queue: one}}");
    call(client, "timer.trigger", "{'name':'t'}");
    const char *file = "timers:\n  new: {after: 1h}\n  t: {every: 1h, queue: two}";
    expect_text(feed(file, 1, "apply", "-")->err, "line 3: t: ");
    expect_absent(client, "new");
}

TEST(a_quota_that_fills_on_the_way_is_reported_and_nothing_is_pruned)
{
    struct client *client = client_connect(daemon_start(ARGS("--max-memory", "1M")));
    call(client, "timer.set", "{'name':'g/old','after':3600}");
    const char *file =
        test_format("group: g\ndefaults: {after: 1h, payload: %0*d}\ntimers:\n", 60000, 0);
    for (int i = 0; i < 20; i++)
        file = test_format("%s  t%d:\n", file, i);
    const struct process *process =
        feed(file, 1, "apply", "-", "--prune", "--socket", client->daemon->socket);
    expect_text(process->err, "g/t19: ");
    expect_text(process->err, "only in part");
    expect_text(process->out, "+ g/t0\n");
    expect_json(call(client, "daemon.stats", "{}"), "{'timers':%zu}",
                count_of(process->out, "+ g/") + 1);
    get_timer(client, "g/old");
}

TEST(other_kinds_of_file_point_to_their_commands)
{
    const char *crontab = "# note\nMAILTO=root\n*/5 * * * * job\n";
    const char *export = "{\"name\":\"t\",\"after\":1}\n";
    expect_text(feed(crontab, 1, "apply", "-")->err, "timerctl convert");
    expect_text(feed(crontab, 1, "import")->err, "timerctl convert");
    expect_text(feed(export, 1, "apply", "-")->err, "timerctl import");
    expect_text(feed("timers: {}\n", 1, "import")->err, "timerctl apply");
    expect_text(feed("timers: {}\n", 1, "convert")->err, "timerctl apply");
    expect_text(feed("", 1, "apply", "-")->err, "empty");
    expect_text(feed("timers:\n  - a: {after: 1}", 1, "apply", "-")->err, "no '-'");
    expect_text(command(1, "apply", "absent.yaml")->err, "absent.yaml");
}

static const char *repeated(char byte, size_t count)
{
    char *text = test_keep(calloc(count + 1, 1));
    return memset(text, byte, count);
}

TEST(a_file_past_a_limit_is_refused)
{
    expect_text(command(1, "apply", "/dev/zero")->err, "16.0 MiB");
    expect_text(feed(repeated('[', 100000), 1, "apply", "-")->err, "16 levels");
    expect_text(feed("timers: &a {t: *a}", 1, "apply", "-")->err, "alias");

    const char *bomb = "a0: &a0 [x]\n";
    for (int i = 1; i < 40; i++)
        bomb = test_format("%sa%d: &a%d [*a%d, *a%d]\n", bomb, i, i, i - 1, i - 1);
    expect_text(feed(bomb, 1, "apply", "-")->err, "aliases");

    const char *wide = test_format("defaults: {payload: %s}\ntimers:\n", repeated('x', 1 << 20));
    const char *timers = "";
    for (int i = 0; i < 70; i++)
        timers = test_format("%s  t%d:\n", timers, i);
    expect_text(feed(test_format("%s%s", wide, timers), 1, "apply", "-")->err, "defaults");
}

TEST(no_fault_quotes_a_variables_value)
{
    rig_serve();
    for (const char *const *line =
             ARGS("KEY: @hunter2", "KEY: *hunter2", "KEY: !hunter2 x", "KEY: hunter2: x",
                  "KEY: \"hunter2", "KEY: 'a'hunter2", "- KEY=hunter2: @x", "- KEY hunter2",
                  "- =hunter2", "KEY:hunter2", "KEY: [hunter2]");
         *line; line++) {
        const char *file =
            test_format("timers:\n  t:\n    every: 1h\n    shell: ls\n    env:\n      %s\n", *line);
        const char *said = feed(file, 1, "apply", "-")->err;
        expect_text(said, ", line ");
        ck_assert_msg(!strstr(said, "hunter2"), "%s", said);
    }
}
