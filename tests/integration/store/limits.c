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
static struct daemon *daemon_on_small_disk(void)
{
    struct daemon *daemon = daemon_new();
    daemon->state_dir = test_folder();
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", daemon->state_dir, "tmpfs", 0, "size=3m,mode=700") != 0)
        test_skip("a private file system cannot be mounted here");
    return daemon;
}

static const char *fill_disk(const struct daemon *daemon)
{
    static const char block[4096];
    const char *path = test_format("%s/other", daemon->state_dir);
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
    struct daemon *daemon = daemon_on_small_disk();
    daemon_launch(daemon);
    struct client *client = client_connect(daemon);
    fill_store(client, fillings[_i].burst,
               test_format(",'queue':'q','payload':'%*d'", fillings[_i].payload_bytes, 0));
    if (fillings[_i].restarts_first)
        daemon_kill(daemon);
    if (fillings[_i].others_take_the_rest)
        fill_disk(daemon);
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

TEST(an_upgrade_on_a_full_disk_says_so_and_works_once_there_is_room)
{
    struct daemon *daemon = daemon_on_small_disk();
    const char *dump =
        read_file(test_format("%s/tests/unit/store/format-1.sql", source_root), NULL);
    sqlite3 *db;
    sqlite3_open(test_format("%s/timerd.db", daemon->state_dir), &db);
    ck_assert_int_eq(
        sqlite3_exec(db, test_format("%s PRAGMA journal_mode = WAL", dump), NULL, NULL, NULL), 0);
    sqlite3_close(db);
    const char *other = fill_disk(daemon);
    ck_assert(!daemon_try_launch(daemon));
    ck_assert_msg(
        strstr(daemon->process->err, "from format 1 to format 2: database or disk is full"), "%s",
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
