/* A full export is a backup: timerctl restores all of it, whatever time and workers do meanwhile.
 */
#include <stdlib.h>

#include "proto/protocol.h"
#include "tests/support/support.h"

enum {
    COMMANDS = 60,
    RUNS = 20,
};

static struct process *timerctl(const struct daemon *daemon, const char *const *command)
{
    const char *const *env = ARGS(test_format("TIMERD_SOCKET=%s", daemon->socket));
    return process_start(command, &(struct process_options){.env = env});
}

static json_t *runs_of(struct client *client, int timer)
{
    return json_at(call(client, "timer.runs", "{'name':'t%d','limit':1000}", timer), "runs");
}

/* Answers the jobs that have come, and gives their number. */
static int work(struct client *worker)
{
    int count = 0;
    for (; pending_events(worker) > 0; count++) {
        const json_t *event = next_event(worker);
        if (strcmp(string_at(event, "method"), "job.assigned") == 0)
            call(worker, "job.ack", "{'job':'%s','result':'%s %1000lld'}",
                 string_at(event, "params.job"), string_at(event, "params.name"),
                 integer_at(event, "params.seq"));
    }
    return count;
}

static struct client *new_worker(const struct daemon *daemon)
{
    struct client *worker = client_connect(daemon);
    call(worker, "job.take", "{'queue':'q','prefetch':%d}", COMMANDS);
    return worker;
}

/* Every other one has all the runs that it keeps. */
static struct client *populate(const struct daemon *daemon)
{
    struct client *worker = new_worker(daemon);
    for (int i = 0; i < COMMANDS; i++)
        call(worker, "timer.set", "{'name':'t%d','every':'1h','queue':'q','history':%d}", i,
             i % 2 ? RUNS : 2 * RUNS);
    for (int run = 0; run < RUNS; run++) {
        for (int i = 0; i < COMMANDS; i++)
            call(worker, "timer.trigger", "{'name':'t%d'}", i);
        work(worker);
        json_release_all();
    }
    return worker;
}

static bool has_all_run_again(struct client *worker)
{
    work(worker);
    return json_array_size(json_at(call(worker, "timer.list", "{'state':'waiting'}"), "timers")) ==
           0;
}

static void expect_same(const json_t *found, const json_t *wanted)
{
    if (!json_equal(found, wanted))
        test_fail("got:      %.1500s\nexpected: %.1500s", json_show(found), json_show(wanted));
}

/* The original goes through the same two days, and so says what the copy must come to. */
static void expect_same_namespace(struct client *copy, struct client *original)
{
    for (int i = 0; i < COMMANDS; i++) {
        json_t *views[2];
        for (int side = 0; side < 2; side++) {
            struct client *client = side ? original : copy;
            json_t *timer = call(client, "timer.get", "{'name':'t%d'}", i);
            json_t *runs = runs_of(client, i);
            /* An import gives new ids. */
            json_object_del(timer, "id");
            json_object_del(json_array_get(runs, 0), "id");
            json_object_set(timer, "runs", runs);
            ck_assert_uint_eq(json_array_size(runs), i % 2 ? RUNS : RUNS + 1);
            views[side] = timer;
        }
        expect_same(views[0], views[1]);
    }
}

/* Starts it, or starts it again, two days on. Gives a worker, which has caught up. */
static struct client *launch_later(struct daemon *daemon)
{
    if (daemon->process)
        daemon_stop(daemon);
    const char *const flags[] = {"--fake-time", test_format("%lld", FAKE_START + 2LL * 86400),
                                 NULL};
    daemon->flags = memcpy(test_keep(malloc(sizeof flags)), flags, sizeof flags);
    daemon_launch(daemon);
    struct client *worker = new_worker(daemon);
    WAIT_UNTIL(has_all_run_again(worker));
    return worker;
}

TEST(a_backup_is_restored_whole_two_days_later_beside_a_worker)
{
    struct daemon *source = daemon_start_fake(NULL);
    populate(source);
    const char *backup = test_format("%s/backup", source->folder);
    struct process *process = timerctl(source, ARGS(timerctl_path, "export", "--full"));
    ck_assert_int_eq(process_wait(process), 0);
    write_file(backup, process->out);
    struct client *original = launch_later(source);

    struct daemon *target = daemon_new();
    struct client *copy = launch_later(target);
    process = timerctl(target, ARGS(timerctl_path, "import", backup));
    int done = 0;
    WAIT_UNTIL((done += work(copy)) >= COMMANDS || process_ended(process));
    ck_assert_msg(process_wait(process) == 0, "%s", process->err);
    WAIT_UNTIL(has_all_run_again(copy));
    expect_same_namespace(copy, original);
    daemon_kill(target);
    daemon_launch(target);
    copy = client_connect(target);
    for (int i = 0; i < COMMANDS; i++)
        ck_assert_uint_eq(json_array_size(runs_of(copy, i)), i % 2 ? RUNS : RUNS + 1);
}

/* The worst order: each record is a request, and the worker gets in after every one. */
TEST(a_timer_may_run_between_any_two_of_its_records)
{
    struct daemon *source = daemon_start_fake(NULL);
    struct client *original = populate(source);
    json_t *records = json_array();
    for (const char *cursor = ""; cursor;) {
        const json_t *page = call(original, "namespace.export", "{%s}", cursor);
        const char *next = json_string_value(json_at(page, "cursor"));
        json_array_extend(records, json_at(page, "records"));
        cursor = next ? test_format("'cursor':'%s'", next) : NULL;
    }
    original = launch_later(source);

    struct client *copy = launch_later(daemon_new());
    for (size_t i = 0; i < json_array_size(records); i++) {
        call(copy, "namespace.import", "{'records':[%s]}", json_show(json_array_get(records, i)));
        work(copy);
    }
    json_decref(records);
    expect_same_namespace(copy, original);
}

TEST(the_largest_record_goes_through_timerctl)
{
    struct daemon *source = daemon_start_fake(NULL);
    struct client *client = client_connect(source);
    call(client, "timer.set",
         "{'name':'t','cron':'* * * * *','tz':'UTC','missed':'all','queue':'idle','payload':'%*d'}",
         (int)LIMIT_PAYLOAD_BYTES - 2, 0);
    advance_time(client, test_format("%dm", LIMIT_BACKLOG + 1));
    call(client, "timer.edit", "{'name':'t','cron':'@yearly'}");
    struct process *process = timerctl(source, ARGS(timerctl_path, "export", "--full"));
    ck_assert_int_eq(process_wait(process), 0);
    const char *backup = test_format("%s/backup", source->folder);
    write_file(backup, process->out);

    struct daemon *target = daemon_start_fake(NULL);
    process = timerctl(target, ARGS(timerctl_path, "import", backup));
    ck_assert_msg(process_wait(process) == 0, "%s", process->err);
    daemon_restart(target);
    expect_json(call(client_connect(target), "namespace.export", "{}"),
                "{'records':[{'progress':{'owed':%d}}]}", LIMIT_BACKLOG);
}

TEST(the_runs_of_a_timer_that_has_finished_since_are_no_fault)
{
    struct client *original = new_worker(daemon_start_fake(NULL));
    call(original, "timer.set", "{'name':'t','every':'1h','times':3,'queue':'q','history':9}");
    for (int run = 0; run < 2; run++) {
        advance_time(original, "1h");
        work(original);
    }
    const json_t *records = json_at(call(original, "namespace.export", "{}"), "records");
    struct client *copy = launch_later(daemon_new());
    ck_assert_uint_eq(json_array_size(records), 2);
    for (size_t i = 0; i < 2; i++) {
        call(copy, "namespace.import", "{'records':[%s]}", json_show(json_array_get(records, i)));
        ck_assert_int_eq(work(copy), i == 0);
    }
}

TEST(a_timer_that_runs_between_two_pages_has_no_run_exported_twice)
{
    struct client *client = new_worker(daemon_start_fake(NULL));
    call(client, "timer.set", "{'name':'t','every':'1h','queue':'q','history':1000}");
    for (int run = 0; run < 400; run++, json_release_all()) {
        advance_time(client, "1h");
        work(client);
    }
    const json_t *page = call(client, "namespace.export", "{}");
    const size_t first = json_array_size(json_at(page, "records"));
    advance_time(client, "1h");
    work(client);
    page = call(client, "namespace.export", "{'cursor':'%s'}", string_at(page, "cursor"));
    ck_assert_uint_eq(first + json_array_size(json_at(page, "records")), 400);
}
