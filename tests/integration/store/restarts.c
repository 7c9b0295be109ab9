/* What the real daemon has after a stop or a kill. */
#include <fcntl.h>
#include <sched.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/support.h"

#ifndef CLONE_NEWTIME
#define CLONE_NEWTIME 0x80
#endif

static struct client *come_back(struct daemon *daemon, bool is_killed)
{
    (is_killed ? daemon_kill : daemon_stop)(daemon);
    daemon_launch(daemon);
    return client_connect(daemon);
}

/* Asks the store itself, as a person might while the daemon runs. */
static int64_t ask_store(const struct daemon *daemon, const char *sql)
{
    sqlite3 *db;
    sqlite3_stmt *query = NULL;
    sqlite3_open_v2(test_format("%s/timerd.db", daemon->state_dir), &db, SQLITE_OPEN_READWRITE,
                    NULL);
    sqlite3_busy_timeout(db, PATIENCE / MILLISECOND);
    if (sqlite3_prepare_v2(db, sql, -1, &query, NULL) != SQLITE_OK)
        test_fail("%s: %s", sql, sqlite3_errmsg(db));
    const int code = sqlite3_step(query);
    ck_assert_msg(code == SQLITE_ROW || code == SQLITE_DONE, "%s", sqlite3_errmsg(db));
    const int64_t answer = code == SQLITE_ROW ? sqlite3_column_int64(query, 0) : 0;
    sqlite3_finalize(query);
    sqlite3_close(db);
    return answer;
}

TEST_EACH(what_is_durable_comes_back_and_nothing_else, 2)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    const char *params = "'name':'g/a','cron':'0 9 * * 1','tz':'Europe/Berlin','times':9,"
                         "'jitter':60,'priority':-3,'payload':{'n':[1,0.1,'é']},'queue':'q'";
    call(client, "timer.set", "{'name':'memory','after':'1h','lifetime':'memory'}");
    call(client, "timer.set", "{'name':'connection','after':'1h','lifetime':'connection'}");
    call(client, "clock.create", "{'name':'game','scale':2.5,'paused':true}");
    call(client, "group.pause", "{'group':'g'}");
    const long long id = integer_at(call(client, "timer.set", "{%s}", params), "id");

    client = come_back(daemon, _i);
    expect_json(call(client, "timer.list", "{}"),
                "{'timers':[{%s,'id':%lld,'state':'paused','lifetime':'durable'}]}", params, id);
    expect_json(call(client, "clock.get", "{'name':'game'}"), "{'scale':2.5,'paused':true}");
    expect_json(call(client, "timer.set", "{%s,'if_exists':'ensure'}", params),
                "{'outcome':'kept'}");
    ck_assert_int_gt(integer_at(call(client, "timer.set", "{'name':'b','after':9}"), "id"), id);
}

enum saved_by {
    A_CLEAN_STOP,
    A_LATER_COMMIT,
    ITSELF,
};

TEST_EACH(progress_is_saved_by_a_stop_by_any_commit_and_by_itself, 3)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    call(client, "clock.create", "{'name':'game','manual':true}");
    call(client, "timer.set", "{'name':'a','every':1,'clock':'game'}");
    call(client, "clock.tick", "{'name':'game','delta':2.5,'frame':7}");
    if (_i == A_LATER_COMMIT)
        call(client, "timer.set", "{'name':'other','after':'1h'}");
    if (_i == ITSELF)
        WAIT_UNTIL(ask_store(daemon, "SELECT frame FROM clocks") == 7);

    client = come_back(daemon, _i != A_CLEAN_STOP);
    expect_json(call(client, "clock.tick", "{'name':'game','delta':1,'frame':7}"),
                "{'duplicate':true,'now':2.5}");
    expect_json(call(client, "timer.get", "{'name':'a'}"), "{'seq':2,'due':3}");
}

TEST(a_subscriber_gets_what_came_due_while_the_daemon_was_down)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    const long long serial = integer_at(call(client, "subscribe", "{}"), "serial");
    call(client, "timer.set", "{'name':'a','at':'2100-01-01T00:00Z'}");
    daemon_stop(daemon);
    /* As if its time had come. */
    ask_store(daemon, "UPDATE timers SET due = 1600000000000000000");
    daemon_launch(daemon);
    client = client_connect(daemon);
    expect_json(call(client, "subscribe", "{'resume':%lld}", serial), "{'complete':false}");
    expect_event(client, "timer.fired", "{'name':'a','due':1600000000}");
    client = client_connect(daemon);
    call(client, "subscribe", "{'since':0}");
    expect_event(client, "timer.fired", "{'name':'a','due':1600000000}");
}

/* Leaves the job of timer "a" assigned, and that saved. */
static const char *assign(struct client *client, const char *params)
{
    call(client, "timer.set", "{'name':'a','after':0,'queue':'q',%s}", params);
    call(client, "job.take", "{'queue':'q'}");
    const char *job = string_at(expect_event(client, "job.assigned", "{'attempt':1}"), "job");
    call(client, "timer.set", "{'name':'commit','after':'1h'}");
    return job;
}

TEST_EACH(an_assignment_outlives_the_daemon_and_anyone_may_ack_it, 2)
{
    struct daemon *daemon = daemon_start(NULL);
    const char *job = assign(client_connect(daemon), "'retain':'1h','lease':'1h'");
    struct client *client = come_back(daemon, _i);
    call(client, "job.take", "{'queue':'q'}");
    expect_no_event(client);
    expect_json(call(client, "job.touch", "{'job':'%s'}", job), "{'count':1}");
    expect_json(call(client, "job.ack", "{'job':'%s','result':[7]}", job), "{'count':1}");

    client = come_back(daemon, true);
    expect_json(call(client, "timer.get", "{'name':'a'}"),
                "{'state':'done','last_run':{'ok':true,'result':[7]}}");
    expect_json(call(client, "job.ack", "{'job':'%s'}", job), "{'count':0}");
    expect_json(call(client, "job.take", "{'queue':'q'}"), "{'waiting':0}");
}

TEST(an_inherited_lease_that_runs_out_costs_no_attempt)
{
    struct daemon *daemon = daemon_start(NULL);
    const char *job = assign(client_connect(daemon), "'attempts':1,'backoff':'1h','lease':'1h'");
    daemon_kill(daemon);
    ask_store(daemon, "UPDATE terms SET lease = 20000000");
    daemon_launch(daemon);
    struct client *client = client_connect(daemon);
    call(client, "job.take", "{'queue':'q'}");
    ck_assert_str_ne(string_at(expect_event(client, "job.assigned", "{'attempt':1}"), "job"), job);
}

TEST(a_replaced_job_still_holds_its_name_after_a_kill)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    const char *job = assign(client, "'lease':'1h'");
    call(client, "timer.set", "{'name':'a','after':0,'queue':'q','payload':'second'}");
    client = come_back(daemon, true);
    call(client, "job.take", "{'queue':'q'}");
    expect_no_event(client);
    expect_json(call(client, "job.ack", "{'job':'%s'}", job), "{'count':1}");
    expect_event(client, "job.assigned", "{'payload':'second'}");
}

TEST(a_failed_job_stays_failed)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    call(client, "job.retry", "{'job':'%s','result':'no'}", assign(client, "'attempts':1"));
    expect_json(call(come_back(daemon, false), "timer.get", "{'name':'a'}"),
                "{'state':'failed','last_run':{'ok':false,'result':'no'}}");
}

/* The first shell block under that heading of the manual, for this state folder. */
static const char *backup_command(const char *state_dir)
{
    const char *page = read_file(test_format("%s/docs/durability.md", source_root), NULL);
    const char *start = strstr(strstr(page, "## Backup"), "```sh\n") + strlen("```sh\n");
    const char *folder = strstr(start, "/var/lib/timerd");
    const char *rest = folder + strlen("/var/lib/timerd");
    return test_format("%.*s%s%.*s", (int)(folder - start), start, state_dir,
                       (int)(strstr(rest, "```") - rest), rest);
}

TEST(the_documented_backup_is_private_and_repeatable_and_can_be_started_from)
{
    require_program("sqlite3");
    umask(022);
    struct daemon *daemon = daemon_start(NULL);
    struct daemon *copy = daemon_new();
    copy->state_dir = test_folder();
    for (int round = 0; round < 2; round++) {
        call(client_connect(daemon), "timer.set", "{'name':'a','after':'1h','payload':%d}", round);
        const struct process *backup =
            process_run(ARGS("sh", "-ec", backup_command(daemon->state_dir)),
                        &(struct process_options){.folder = copy->state_dir});
        ck_assert_msg(backup->status == 0, "%s", backup->err);
    }
    const char *path = test_format("%s/timerd-backup.db", copy->state_dir);
    struct stat status;
    ck_assert_int_eq(stat(path, &status), 0);
    ck_assert_uint_eq(status.st_mode & 0777, 0600);
    ck_assert_int_eq(rename(path, test_format("%s/timerd.db", copy->state_dir)), 0);
    daemon_launch(copy);
    expect_json(call(client_connect(copy), "timer.get", "{'name':'a'}"), "{'payload':1}");
}

TEST_EACH(a_removed_log_is_noticed_and_what_was_confirmed_is_kept, 2)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    const char *log = test_format("%s/timerd.db-wal", daemon->state_dir);
    call(client, "timer.set", "{'name':'before','after':'1h'}");
    ck_assert_int_eq(unlink(log), 0);
    if (_i)
        write_file(log, "");
    const char *message =
        expect_refusal(client, "not_saved", NULL, "timer.set", "{'name':'after','after':'1h'}");
    ck_assert_ptr_nonnull(strstr(message, "timerd.db-wal has been removed or replaced"));
    call(come_back(daemon, true), "timer.get", "{'name':'before'}");
}

/* The daemon is the next program that this child runs. */
static void move_clocks_a_day_on(void)
{
    const char offsets[] = "boottime 86400 0\nmonotonic 86400 0\n";
    const int file = unshare(CLONE_NEWTIME) == 0 ? open("/proc/self/timens_offsets", O_WRONLY) : -1;
    const bool is_set = write(file, offsets, sizeof offsets - 1) > 0;
    if (!is_set || setns(open("/proc/self/ns/time_for_children", O_RDONLY), CLONE_NEWTIME) != 0)
        _exit(127);
}

TEST(a_restart_into_or_out_of_a_time_namespace_moves_no_deadline)
{
#ifdef __SANITIZE_THREAD__
    test_skip("a process with ThreadSanitizer's thread cannot enter a time namespace");
#endif
    if (process_run(ARGS("unshare", "--time", "--boottime", "1", "--fork", "true"), NULL)->status)
        test_skip("time namespaces cannot be made here");
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    call(client, "timer.set", "{'name':'boottime','after':'1h'}");
    call(client, "timer.set", "{'name':'monotonic','after':'1h','clock':'monotonic'}");
    for (int round = 0; round < 3; round++) {
        daemon->prepare = round < 2 ? move_clocks_a_day_on : NULL;
        client = come_back(daemon, false);
        for (const char *const *name = ARGS("boottime", "monotonic"); *name; name++)
            ck_assert_double_eq_tol(
                number_at(call(client, "timer.get", "{'name':'%s'}", *name), "remaining"), 3500,
                101);
    }
}

TEST(a_store_in_use_or_from_the_future_stops_start_up)
{
    struct daemon *daemon = daemon_start(NULL);
    struct daemon *second = daemon_new();
    second->state_dir = daemon->state_dir;
    ck_assert(!daemon_try_launch(second));
    ck_assert_ptr_nonnull(strstr(second->process->err, "in use by another timerd"));
    daemon_stop(daemon);
    ask_store(daemon, "PRAGMA user_version = 99");
    ck_assert(!daemon_try_launch(second));
    ck_assert_int_eq(second->process->status, 1);
    ck_assert_ptr_nonnull(strstr(second->process->err, "upgrade timerd"));
}
