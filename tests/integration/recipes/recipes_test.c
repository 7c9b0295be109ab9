/* Runs the shell recipes of docs/recipes.md, as they are written there. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/integration/recipes/reader.h"

static bool has_run(const struct reader *reader, const char *name)
{
    return json_object_get(call(reader->client, "timer.get", "{'name':'%s'}", name), "last_run");
}

/* Time moved on before the worker is there would join its jobs into one. */
static struct process *start_worker(const struct reader *reader, const char *script,
                                    const char *queue)
{
    struct process *worker = reader_start(reader, script);
    const char *attached = test_format("\"name\":\"%s\"", queue);
    WAIT_UNTIL(strstr(json_show(call(reader->client, "queue.list", "{}")), attached));
    return worker;
}

/* The runner's log then shows each mail. */
static struct process *start_runner_with_mail(const struct reader *reader)
{
    reader_provide(reader, "mail", "echo \"to $3: $2: $(cat)\"");
    return start_worker(reader, "timerctl runner", "run");
}

TEST(mail_on_failure)
{
    const struct reader reader = reader_follow("Mail on failure", daemon_start_fake(NULL));
    reader_provide(&reader, "backup.sh", "echo the disk is full >&2; exit 3");
    struct process *runner = start_runner_with_mail(&reader);
    reader_run(&reader, reader_block(&reader, 0));
    call(reader.client, "daemon.advance", "{}");
    process_await(runner, "to root: backup: exit 3: the disk is full");
}

TEST(missed_run_alert)
{
    const struct reader reader =
        reader_follow("An alert for a missed run", daemon_start_fake(NULL));
    struct process *runner = start_runner_with_mail(&reader);
    reader_run(&reader, reader_block(&reader, 0));
    call(reader.client, "timer.pause", "{'name':'backup'}");
    advance_time(reader.client, "27h");
    process_await(runner, "to root: backup: overdue");
}

TEST(prometheus_takes_the_metrics_and_its_rules_fire)
{
    require_program("promtool");
    const struct reader reader = reader_follow("Alerts in Prometheus", daemon_start_fake(NULL));
    start_worker(&reader, "timerctl runner", "run");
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

TEST(chain)
{
    const struct reader reader = reader_follow("Dump, then copy, then prune", daemon_start(NULL));
    reader_provide(&reader, "dump", "test ! -e broken && echo dump >>steps");
    for (const char *const *step = ARGS("copy", "prune", "reindex"); *step; step++)
        reader_provide(&reader, *step, test_format("echo %s >>steps", *step));
    start_worker(&reader, "timerctl runner", "run");
    reader_run(&reader, reader_block(&reader, 0));
    reader_run(&reader, reader_block(&reader, 1));
    WAIT_UNTIL(has_run(&reader, "db/prune"));
    reader_run(&reader, test_format("touch broken; ! %s", reader_block(&reader, 1)));
    WAIT_UNTIL(strstr(reader_run(&reader, "timerctl runs db/prune"), "skipped (upstream)"));
    ck_assert_str_eq(reader_run(&reader, "cat steps"), "dump\ncopy\nprune\n");
}

TEST(maintenance_window)
{
    struct reader reader = reader_follow("A maintenance window", daemon_start_fake(NULL));
    reader.env[reader.env_count++] = "TZ=UTC";
    start_worker(&reader, "timerctl runner", "run");
    reader_run(&reader, "timerctl set backup --cron '0 3 * * *' -- true");
    reader_run(&reader, reader_block(&reader, 0));
    advance_time(reader.client, "5h59m");
    ck_assert(!has_run(&reader, "backup"));
    reader_run(&reader, "timerctl check");
    advance_time(reader.client, "1m");
    WAIT_UNTIL(has_run(&reader, "backup"));
}

TEST(partner_rate)
{
    const struct reader reader = reader_follow("Keep to a partner's rate", daemon_start_fake(NULL));
    reader_provide(&reader, "call-partner", "echo \"$TIMERD_NAME\" >>calls");
    for (int i = 0; i < 9; i++)
        call(reader.client, "timer.set", "{'name':'call/%d','after':0,'queue':'partner'}", i);
    reader_run(&reader, test_format("ORDER=urgent; %s", reader_block(&reader, 1)));
    reader_start(&reader, reader_block(&reader, 0));
    WAIT_UNTIL(integer_at(call(reader.client, "daemon.stats", "{}"), "timers") == 9);
    advance_time(reader.client, "2.5s");
    WAIT_UNTIL(integer_at(call(reader.client, "daemon.stats", "{}"), "timers") == 7);
    ck_assert_str_eq(reader_run(&reader, "cat calls"), "call/urgent\ncall/0\ncall/1\n");
}

TEST(fairness)
{
    const struct reader reader = reader_follow("Fairness among customers", daemon_start(NULL));
    reader_provide(&reader, "export",
                   "case $TIMERD_NAME in */large/*) exec sleep 600;; esac; echo small is done");
    reader_run(&reader, test_format("CUSTOMER=large; for REPORT in $(seq 12); do %s done",
                                    reader_block(&reader, 0)));
    reader_run(&reader, test_format("CUSTOMER=small REPORT=1; %s", reader_block(&reader, 0)));
    process_await(reader_start(&reader, reader_block(&reader, 1)), "small is done");
    WAIT_UNTIL(json_matches(call(reader.client, "queue.list", "{}"),
                            json_parse(TEXT("{\"queues\":[{\"assigned\":2,\"waiting\":10}]}"))));
    reader_run(&reader, "timerctl cancel --kill 'export/*'");
}

TEST(dead_mans_switch)
{
    const struct reader reader = reader_follow("An alert for a missed run", daemon_start(NULL));
    reader_provide(&reader, "backup.sh", "true");
    reader_provide(&reader, "page-me", "echo \"paged: $1\"");
    struct process *runner = reader_start(&reader, "timerctl runner");
    for (int day = 0; day < 2; day++) {
        reader_run(&reader, reader_block(&reader, 1));
        json_t *timer = call(reader.client, "timer.shift", "{'name':'backup-overdue','by':'-24h'}");
        ck_assert_double_gt(json_number_value(json_object_get(timer, "remaining")), 3600);
    }
    ck_assert(!has_run(&reader, "backup-overdue"));
    call(reader.client, "timer.shift", "{'name':'backup-overdue','by':'-24h'}");
    process_await(runner, "paged: No backup for 26 hours");
}

TEST(desktop_reminder)
{
    const struct reader reader = reader_follow("A desktop reminder", daemon_start_fake(NULL));
    reader_provide(&reader, "notify-send", "echo \"shown: $1\"");
    struct process *runner = start_worker(&reader, "timerctl runner", "run");
    reader_run(&reader, reader_block(&reader, 0));
    advance_time(reader.client, "1d");
    process_await(runner, "shown: Tea is ready");
    process_await(runner, "shown: Stand up");
}

TEST(debounce)
{
    const struct reader reader = reader_follow("Debounce", daemon_start(NULL));
    reader_provide(&reader, "reindex", "echo ran >>runs");
    for (int change = 0; change < 3; change++)
        reader_run(&reader, reader_block(&reader, 0));
    reader_start(&reader, "timerctl runner");
    WAIT_UNTIL(has_run(&reader, "reindex"));
    expect_json(call(reader.client, "timer.get", "{'name':'reindex'}"), "{'state':'done'}");
    ck_assert_str_eq(reader_run(&reader, "cat runs"), "ran\n");
}

TEST(throttle)
{
    const struct reader reader = reader_follow("Debounce", daemon_start_fake(NULL));
    reader_provide(&reader, "reindex", "echo ran >>runs");
    start_worker(&reader, "timerctl runner", "run");
    for (int round = 0; round < 3; round++) {
        for (int change = 0; change < 2; change++) {
            reader_run(&reader, reader_block(&reader, 1));
            advance_time(reader.client, "1s");
        }
        WAIT_UNTIL(strstr(reader_run(&reader, "timerctl get reindex --format {state}"), "done"));
    }
    ck_assert_str_eq(reader_run(&reader, "cat runs"), "ran\nran\nran\n");
}

TEST(pomodoro)
{
    const struct reader reader = reader_follow("A pomodoro in a status bar", daemon_start(NULL));
    struct process *bar = reader_start(&reader, reader_block(&reader, 0));
    process_await(bar, "idle\n");
    reader_run(&reader, reader_block(&reader, 1));
    process_await(bar, " running\n24:");
    reader_run(&reader, reader_block(&reader, 2));
    process_await(bar, " paused\n");
}

/* The machine has no group called shop, and a number does as well. */
static const char *shop_block(const struct reader *reader, int index)
{
    return reader_block_with(reader, index, "shop", "61000");
}

TEST(order_expiry)
{
    require_root();
    const gid_t shop = 61000;
    const struct identity web = {61001, 61001, &shop, 1};
    const struct identity worker = {61002, 61002, &shop, 1};
    struct reader reader =
        reader_follow("Expire orders, with a worker under another user", daemon_start(NULL));
    reader_provide(&reader, "expire-order", "echo \"$(id -u) expired $TIMERD_PAYLOAD\"");
    struct client *client = client_connect_as(reader.daemon, web);
    call(client, "namespace.use", "{'gid':%u}", shop);

    reader.as = &web;
    reader_run(&reader, test_format("for ORDER in 41 42; do %s done", shop_block(&reader, 0)));
    reader_run(&reader, test_format("ORDER=41; %s", shop_block(&reader, 1)));
    expect_refusal(client, "not_found", NULL, "timer.get", "{'name':'order/41'}");
    call(client, "timer.shift", "{'name':'order/42','by':'-30m'}");
    reader.as = &worker;
    process_await(reader_start(&reader, shop_block(&reader, 2)), "61002 expired 42\n");
    WAIT_UNTIL(json_object_get(try_call(client, "timer.get", "{'name':'order/42'}"), "error"));
}

TEST(webhook_retries)
{
    struct reader reader =
        reader_follow("Webhook retries, with a dead-letter queue", daemon_start_fake(NULL));
    reader.env[reader.env_count++] = "URL=receiver";
    reader_provide(&reader, "curl", "echo \"$3 to $4\"; test -e up || { echo 503; exit 22; }");
    struct process *sender = start_worker(&reader, reader_block(&reader, 1), "hooks");
    start_worker(&reader, reader_block(&reader, 2), "hooks-dead");
    reader_run(&reader, test_format("EVENT=7 BODY='@paid'; %s", reader_block(&reader, 0)));
    const char *letters = test_format("%s/dead-letters.jsonl", reader.daemon->folder);
    WAIT_UNTIL(advance_time(reader.client, "10m") >= 0 && access(letters, F_OK) == 0 &&
               strchr(read_file(letters, NULL), '\n'));
    expect_json(json_parse(text_of(read_file(letters, NULL))),
                "{'name':'hook/7','failures':8,'payload':'@paid',"
                "'run':{'result':{'exit':22,'output':'@paid to receiver\\n503\\n'}}}");

    reader_run(&reader, "touch up");
    reader_run(&reader, reader_block(&reader, 3));
    WAIT_UNTIL(json_object_get(try_call(reader.client, "timer.get", "{'name':'hook/7'}"), "error"));
    process_await(sender, "503\n@paid to receiver\n");
}

TEST(fake_time)
{
    struct reader reader = reader_follow("Test a schedule on fake time", daemon_start(NULL));
    ck_assert_int_eq(symlink(timerd_path, test_format("%s/timerd", reader.daemon->folder)), 0);
    reader_run(&reader, reader_block(&reader, 0));
    const char *wrong = reader_block_with(&reader, 0, "1-5", "1-6");
    ck_assert_int_eq(process_wait(reader_start(&reader, wrong)), 1);
}

TEST(container)
{
    require_program("bwrap");
    if (process_run(ARGS("bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"), NULL)->status)
        test_skip("this user may not make namespaces");
    if (SANITIZED)
        test_skip("a sanitizer needs a /proc of the container's own");
    struct reader reader = reader_follow("Reach the socket from a container", daemon_start(NULL));
    struct process *inside =
        reader_start(&reader, reader_block_with(&reader, 0, "/run/timerd", reader.daemon->folder));
    call(reader.client, "timer.set", "{'name':'pulse','every':'20ms','lifetime':'memory'}");
    process_await(inside, "pulse");
    daemon_restart(reader.daemon);
    call(client_connect(reader.daemon), "timer.set", "{'name':'after','after':0}");
    process_await(inside, " after ");
}
