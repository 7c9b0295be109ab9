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

static const char *back_up(const struct daemon *daemon)
{
    const char *backup = test_format("%s/backup", daemon->folder);
    struct process *process = timerctl(daemon, ARGS(timerctl_path, "export", "--full"));
    ck_assert_int_eq(process_wait(process), 0);
    write_file(backup, process->out);
    return backup;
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
    const char *backup = back_up(source);
    struct client *original = launch_later(source);

    struct daemon *target = daemon_new();
    struct client *copy = launch_later(target);
    struct process *process = timerctl(target, ARGS(timerctl_path, "import", backup));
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

static void restore(const struct daemon *daemon, const char *backup)
{
    struct process *process = timerctl(daemon, ARGS(timerctl_path, "import", backup));
    ck_assert_msg(process_wait(process) == 0, "%s", process->err);
}

TEST(a_clock_with_more_timers_than_fit_in_a_request_is_restored_over_itself)
{
    enum {
        TIMERS = 2400
    };
    struct daemon *daemon = daemon_start_fake(NULL);
    struct client *client = client_connect(daemon);
    for (int i = 0; i < 2; i++)
        call(client, "clock.create", "{'name':'c%d','manual':true}", i);
    for (int i = 0; i < TIMERS; i++)
        send_request(client, "timer.set", "{'name':'t%d','every':10,'clock':'c%d'}", i, i % 2);
    for (int i = 0; i < TIMERS; i++)
        next_reply(client);
    const char *backup = back_up(daemon);
    call(client, "clock.tick", "{'name':'c0','delta':15}");

    call(client, "timer.set", "{'name':'other','after':1,'clock':'c1'}");
    struct process *process = timerctl(daemon, ARGS(timerctl_path, "import", backup));
    ck_assert_int_ne(process_wait(process), 0);
    ck_assert_msg(strstr(process->err, "clock \"c1\" exists, and other"), "%s", process->err);
    expect_json(call(client, "clock.get", "{'name':'c0'}"), "{'now':15,'timers':%d}", TIMERS / 2);

    call(client, "timer.cancel", "{'name':'other'}");
    restore(daemon, backup);
    for (int i = 0; i < 2; i++) {
        expect_json(call(client, "clock.tick", "{'name':'c%d','delta':9}", i), "{'fired':0}");
        expect_json(call(client, "clock.tick", "{'name':'c%d','delta':1}", i), "{'fired':%d}",
                    TIMERS / 2);
    }
}

TEST(a_follower_on_an_own_clock_is_there_before_its_head_can_succeed)
{
    struct daemon *source = daemon_start_fake(NULL);
    struct client *client = client_connect(source);
    call(client, "clock.create", "{'name':'c'}");
    call(client, "timer.set", "{'name':'head','after':'1h','queue':'q'}");
    call(client, "timer.set", "{'name':'next','follows':'head','after':9,'clock':'c'}");
    struct daemon *target = daemon_start_fake(NULL);
    struct client *copy = client_connect(target);
    restore(target, back_up(source));
    ck_assert_int_lt(integer_at(call(copy, "timer.get", "{'name':'next'}"), "id"),
                     integer_at(call(copy, "timer.get", "{'name':'head'}"), "id"));
}

/* Three occurrences came due. All were killed, and their worker has not answered yet. */
TEST(overlapping_jobs_that_are_being_aborted_are_restored_as_given_up)
{
    struct daemon *source = daemon_start_fake(NULL);
    struct client *worker = new_worker(source);
    call(worker, "timer.set",
         "{'name':'t0','every':'1h','queue':'q','overlap':3,'history':9,'lease':'9h'}");
    call(worker, "timer.set", "{'name':'t1','follows':'t0','queue':'next','history':9}");
    for (int i = 0; i < 3; i++) {
        advance_time(worker, "1h");
        expect_event(worker, "job.assigned", "{}");
    }
    call(worker, "timer.abort", "{'name':'t0'}");
    call(worker, "timer.pause", "{'name':'t0'}");
    struct daemon *target = daemon_start_fake(NULL);
    restore(target, back_up(source));
    daemon_restart(target);
    struct client *copy = new_worker(target);
    advance_time(copy, "10h");
    expect_no_event(copy);
    expect_json(runs_of(copy, 0), "[{'seq':3,'failure':'aborted'},{'seq':2,'failure':'aborted'},"
                                  "{'seq':1,'failure':'aborted'}]");
    expect_json(call(copy, "timer.get", "{'name':'t1'}"), "{'seq':3}");
}

static const struct {
    const char *params;
    bool has_runs;
    bool has_skips;
} crowds[] = {
    {"'after':'1d'", false, false},
    {"'every':'1h','payload':'a few words'", false, true},
    {"'every':'1h','queue':'q','history':5", true, false},
    {"'every':'1h','queue':'idle','missed':'skip','grace':1", false, true},
    {"'every':'1h','queue':'idle','missed':'all'", false, true},
};

static void fill_to_the_limit(struct client *client, int first, const char *params)
{
    for (bool is_full = false; !is_full; first += 100, json_release_all()) {
        for (int i = first; i < first + 100; i++)
            send_request(client, "timer.set", "{'name':'t%d',%s}", i, params);
        for (int i = 0; i < 100; i++)
            is_full |= json_object_get(next_reply(client), "error") != NULL;
    }
}

static long long count_lines(const char *path)
{
    long long count = 0;
    for (const char *at = read_file(path, NULL); (at = strchr(at, '\n')); at++)
        count++;
    return count;
}

/* Skips and backlogs are kept even at the limit, so the namespace may be well past it. */
TEST_EACH(a_namespace_at_its_memory_limit_is_restored_whole, COUNT_OF(crowds))
{
    struct daemon *source = daemon_start_fake(ARGS("--max-memory", "1M"));
    struct client *client = client_connect(source);
    if (crowds[_i].has_runs)
        populate(source);
    fill_to_the_limit(client, COMMANDS, crowds[_i].has_runs ? crowds[0].params : crowds[_i].params);
    if (crowds[_i].has_skips) {
        advance_time(client, "150m");
        call(client, "timer.pause", "{'match':'*'}");
        advance_time(client, "2h");
        call(client, "timer.resume", "{'match':'*'}");
    }
    ck_assert_int_gt(integer_at(call(client, "daemon.stats", "{}"), "memory"), MIB - 2 * KIB);
    const char *backup = back_up(source);
    const long long records = count_lines(backup);
    struct daemon *target = daemon_start_fake(ARGS("--max-memory", "1M"));
    new_worker(target);
    for (int round = 0; round < 2; round++) {
        restore(target, backup);
        ck_assert_int_eq(count_lines(back_up(target)), records);
    }
    restore(source, backup);
    ck_assert_int_eq(count_lines(back_up(source)), records);
}

TEST(timers_with_no_skips_or_backlogs_are_refused_at_the_memory_limit)
{
    struct daemon *source = daemon_start_fake(ARGS("--max-memory", "1200K"));
    fill_to_the_limit(client_connect(source), 0, "'after':'1d'");
    struct daemon *target = daemon_start_fake(ARGS("--max-memory", "1M"));
    struct process *process = timerctl(target, ARGS(timerctl_path, "import", back_up(source)));
    ck_assert_int_ne(process_wait(process), 0);
    ck_assert_msg(strstr(process->err, "memory limit of 1048576 bytes"), "%s", process->err);
    const json_t *stats = call(client_connect(target), "daemon.stats", "{}");
    ck_assert_int_le(integer_at(stats, "memory"), MIB + MIB / 16);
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
    struct daemon *target = daemon_start_fake(NULL);
    restore(target, back_up(source));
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
