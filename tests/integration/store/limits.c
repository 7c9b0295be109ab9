/* The real daemon on a disk that is really full, and at its limit of memory. */
#include <fcntl.h>
#include <sched.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <unistd.h>

#include "proto/protocol.h"
#include "tests/support/support.h"

/* A small file system that only this test's processes see. */
static struct daemon *daemon_on_small_disk(int megabytes)
{
    struct daemon *daemon = daemon_new();
    daemon->state_dir = test_folder();
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", daemon->state_dir, "tmpfs", 0,
              test_format("size=%dm,mode=700", megabytes)) != 0)
        test_skip("a private file system cannot be mounted here");
    return daemon;
}

/* Adds zeros to a file in the state folder, until the disk is full. */
static const char *fill_disk(const struct daemon *daemon, const char *name)
{
    static const char block[4096];
    const char *path = test_format("%s/%s", daemon->state_dir, name);
    const int file = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);
    while (write(file, block, sizeof block) > 0)
        continue;
    close(file);
    return path;
}

/* Sets timers in bursts until one is not confirmed. */
static void fill_store(struct client *client, int burst, const char *params)
{
    bool is_full = false;
    for (int set = 0; !is_full; json_release_all()) {
        for (int i = 0; i < burst; i++)
            send_request(client, "timer.set", "{'name':'t%d','after':'1h'%s}", set++, params);
        for (int i = 0; i < burst; i++)
            is_full |= json_object_get(next_reply(client), "error") != NULL;
    }
}

/* Gives the first value of the last row, if there is one. */
static long long query_store(const struct daemon *daemon, const char *sql)
{
    sqlite3 *db;
    char **table = NULL;
    int rows = 0;
    sqlite3_open(test_format("%s/timerd.db", daemon->state_dir), &db);
    sqlite3_busy_timeout(db, 60000);
    if (sqlite3_get_table(db, sql, &table, &rows, NULL, NULL) != SQLITE_OK)
        test_fail("%s", sqlite3_errmsg(db));
    const long long value = rows > 0 ? strtoll(table[rows], NULL, 10) : 0;
    sqlite3_free_table(table);
    sqlite3_close(db);
    return value;
}

static bool is_saving(struct client *client)
{
    return strcmp(string_at(call(client, "daemon.stats", "{}"), "store"), "ok") == 0;
}

static const struct {
    int burst;
    int payload_bytes;
    bool others_take_the_rest;
    bool restarts_first;
} fillings[] = {
    {1000, 1, false, false},  {1000, 100, true, false}, {1, 3000, false, false},
    {20, 60000, true, false}, {1000, 100, true, true},
};

TEST_EACH(a_full_disk_recovers_once_timers_are_cancelled, COUNT_OF(fillings))
{
    struct daemon *daemon = daemon_on_small_disk(3);
    daemon_launch(daemon);
    struct client *client = client_connect(daemon);
    fill_store(client, fillings[_i].burst,
               test_format(",'queue':'q','payload':'%*d'", fillings[_i].payload_bytes, 0));
    if (fillings[_i].restarts_first)
        daemon_kill(daemon);
    if (fillings[_i].others_take_the_rest)
        fill_disk(daemon, "other");
    if (fillings[_i].restarts_first) {
        daemon_launch(daemon);
        client = client_connect(daemon);
    }
    try_call(client, "timer.cancel", "{'match':'*'}");
    WAIT_UNTIL(
        is_saving(client) &&
        json_object_get(try_call(client, "timer.set", "{'name':'new','after':'1h'}"), "result"));
    daemon_kill(daemon);
    daemon_launch(daemon);
    expect_json(call(client_connect(daemon), "timer.list", "{}"), "{'timers':[{'name':'new'}]}");
}

static void make_runs(struct client *client, int commands, int runs)
{
    call(client, "job.take", "{'queue':'runs','prefetch':%d}", commands);
    for (int run = 0; run < runs; run++, json_release_all()) {
        try_call(client, "daemon.advance", "{'by':1}");
        for (int i = 0; i < commands; i++)
            try_call(client, "job.ack", "{'job':'%s','result':'%8000d'}",
                     string_at(expect_event(client, "job.assigned", "{}"), "job"), run);
    }
}

static long long count_timers(struct client *client)
{
    return integer_at(call(client, "daemon.stats", "{}"), "timers");
}

/* The runs are several times what the log has room for, and in the last round more than the whole
 * disk holds. Then only the cancels can be saved, until the runs go too. */
TEST_EACH(cancels_are_saved_on_a_full_disk_whatever_else_is_unsaved, 3)
{
    enum {
        COMMANDS = 30
    };
    const bool is_too_much = _i == 2;
    const int runs = is_too_much ? 50 : 10;
    struct daemon *daemon = daemon_on_small_disk(8);
    daemon->flags = ARGS("--fake-time", "2030-01-01T00:00:00Z");
    daemon_launch(daemon);
    struct client *client = client_connect(daemon);
    for (int i = 0; i < COMMANDS; i++)
        call(client, "timer.set", "{'name':'c%d','every':1,'queue':'runs','history':50}", i);
    if (_i == 1) {
        daemon_stop(daemon);
        query_store(daemon, "PRAGMA auto_vacuum = NONE; VACUUM");
        daemon_launch(daemon);
        client = client_connect(daemon);
    }
    fill_store(client, 500, test_format(",'payload':'%200d'", 0));
    make_runs(client, COMMANDS, runs);
    try_call(client, "timer.cancel", "{'match':'t*'}");
    if (is_too_much) {
        WAIT_UNTIL(query_store(daemon, "SELECT count(*) FROM overview") == COMMANDS);
        WAIT_UNTIL(!is_saving(client));
        for (int i = 6; i < COMMANDS; i++)
            try_call(client, "timer.cancel", "{'name':'c%d'}", i);
    }
    WAIT_UNTIL(is_saving(client));
    const long long left = count_timers(client);
    call(client, "timer.set", "{'name':'new','after':'1h'}");
    daemon_kill(daemon);
    daemon_launch(daemon);
    client = client_connect(daemon);
    ck_assert_int_eq(count_timers(client), left + 1);
    const json_t *kept = call(client, "timer.runs", "{'name':'c0','limit':50}");
    ck_assert_uint_eq(json_array_size(json_at(kept, "runs")), (size_t)runs);
}

/* A commit that failed leaves either of them so, and so does a reader that keeps the file from
 * being cut. The change needs more than the other one has. */
TEST_EACH(room_that_the_file_or_its_log_holds_unused_is_given_to_the_other, 2)
{
    struct daemon *daemon = daemon_on_small_disk(3);
    daemon_launch(daemon);
    struct client *client = client_connect(daemon);
    fill_disk(daemon, _i == 0 ? "timerd.db" : "timerd.db-wal");
    for (int i = 0; i < 10; i++)
        call(client, "timer.set", "{'name':'t%d','after':'1h','payload':'%60000d'}", i, 0);
    daemon_kill(daemon);
    daemon_launch(daemon);
    ck_assert_int_eq(count_timers(client_connect(daemon)), 10);
}

/* The old timer's removal must not go ahead without the new one. */
TEST(a_replace_that_does_not_fit_leaves_the_old_timer)
{
    struct daemon *daemon = daemon_on_small_disk(3);
    daemon_launch(daemon);
    struct client *client = client_connect(daemon);
    for (int i = 0; i < 40; i++)
        call(client, "timer.set", "{'name':'t%d','after':'1h'}", i);
    fill_disk(daemon, "other");
    for (int i = 0; i < 40; i++)
        send_request(client, "timer.set", "{'name':'t%d','after':'1h','payload':'%60000d'}", i, 0);
    for (int i = 0; i < 40; i++)
        next_reply(client);
    ck_assert(!is_saving(client));
    daemon_kill(daemon);
    daemon_launch(daemon);
    ck_assert_int_eq(count_timers(client_connect(daemon)), 40);
}

TEST(an_upgrade_on_a_full_disk_says_so_and_works_once_there_is_room)
{
    struct daemon *daemon = daemon_on_small_disk(3);
    const char *dump =
        read_file(test_format("%s/tests/unit/store/format-1.sql", source_root), NULL);
    query_store(daemon, test_format("%s PRAGMA journal_mode = WAL", dump));
    const char *other = fill_disk(daemon, "other");
    ck_assert(!daemon_try_launch(daemon));
    ck_assert_msg(
        strstr(daemon->process->err, "from format 1 to format 3: database or disk is full"), "%s",
        daemon->process->err);
    ck_assert_int_eq(unlink(other), 0);
    daemon_launch(daemon);
    ck_assert_ptr_nonnull(strstr(daemon_log(daemon), "with 20 timers"));
}

static size_t peak_memory(const struct daemon *daemon)
{
    const char *status = read_file(test_format("/proc/%d/status", daemon->process->pid), NULL);
    return strtoul(strstr(status, "VmHWM:") + strlen("VmHWM:"), NULL, 10) * KIB;
}

TEST(changing_every_timer_at_once_stays_within_a_tenth_of_the_memory_limit)
{
    enum {
        TIMERS = 3800
    };
    if (SANITIZED)
        test_skip("a sanitizer's memory is not the daemon's");
    struct daemon *daemon =
        daemon_start(ARGS("--max-memory", "256M", "--max-total-memory", "256M"));
    struct client *client = client_connect(daemon);
    for (int i = 0; i < TIMERS; i++)
        send_request(client, "timer.set", "{'name':'g/%d','after':'1h','payload':'%64000d'}", i, 0);
    int fitted = 0;
    for (int i = 0; i < TIMERS; i++)
        fitted += json_object_get(next_reply(client), "result") != NULL;
    expect_json(call(client, "group.pause", "{'group':'g'}"), "{'count':%d}", fitted);
    ck_assert_uint_gt(peak_memory(daemon), 200 * MIB);
    ck_assert_uint_lt(peak_memory(daemon), 256 * MIB + 256 * MIB / 10);
}
