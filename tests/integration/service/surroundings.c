/* What the daemon makes of its cgroup, its user namespace, its zone files and SIGHUP. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/server/machine.h"
#include "tests/integration/daemon/scene.h"

static void put(const char *root, const char *path, const char *text)
{
    const char *whole = test_format("%s/%s", root, path);
    const char *folder = test_format("%.*s", (int)(strrchr(whole, '/') - whole), whole);
    ck_assert_int_eq(process_run(ARGS("mkdir", "-p", folder), NULL)->status, 0);
    write_file(whole, text);
}

TEST(memory_is_the_least_limit_of_the_cgroup_and_those_above_it)
{
    const char *root = test_folder();
    const uint64_t ram = machine_memory(root);
    put(root, "proc/self/cgroup", "0::/a.slice/b.service\n");
    put(root, "sys/fs/cgroup/a.slice/b.service/memory.max", "max\n");
    ck_assert_uint_eq(machine_memory(root), ram);
    put(root, "sys/fs/cgroup/a.slice/memory.max", "5000000\n");
    ck_assert_uint_eq(machine_memory(root), 5000000);

    /* A container sees its own cgroup at the top, whatever path the first version gives it. */
    put(root, "proc/self/cgroup", "5:cpu:/docker/1\n4:memory:/docker/1\n");
    put(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "4000000\n");
    ck_assert_uint_eq(machine_memory(root), 4000000);
    put(root, "proc/self/cgroup", "0::/\n");
    put(root, "sys/fs/cgroup/memory.max", "3000000\n");
    ck_assert_uint_eq(machine_memory(root), 3000000);
}

TEST(the_default_total_is_half_of_that_memory)
{
    expect_json(call(bare_scene(), "daemon.info", "{}"), "{'limits':{'max_total_memory':%llu}}",
                (unsigned long long)machine_memory("") / 2);
}

TEST(time_namespaces_differ_by_their_offsets)
{
    const char *root = test_folder();
    put(root, "proc/self/timens_offsets", "monotonic   0   0\nboottime   0   0\n");
    ck_assert_uint_eq(machine_time_namespace(root), 0);
    put(root, "proc/self/timens_offsets", "monotonic   0   0\nboottime   60   0\n");
    const uint32_t first = machine_time_namespace(root);
    put(root, "proc/self/timens_offsets", "monotonic   0   0\nboottime   61   0\n");
    ck_assert(first != 0 && first != machine_time_namespace(root));
}

/* What `unshare -U -r` does for root. */
static void enter_user_namespace(void)
{
    static const char map[] = "0 0 1";
    const int file = unshare(CLONE_NEWUSER) == 0 ? open("/proc/self/uid_map", O_WRONLY) : -1;
    if (file < 0 || write(file, map, strlen(map)) < 0)
        _exit(77);
    close(file);
}

TEST(users_whom_its_user_namespace_does_not_map_are_refused)
{
    require_root();
    struct daemon *daemon = daemon_new();
    daemon->prepare = enter_user_namespace;
    if (!daemon_try_launch(daemon) && daemon->process->status == 77)
        test_skip("this process may not make a user namespace");
    const struct identity strangers[] = {ALICE, BOB};
    for (size_t i = 0; i < COUNT_OF(strangers); i++) {
        struct client *client = client_connect_as(daemon, strangers[i]);
        expect_words(expect_error(next_reply(client), "denied", NULL), "user namespace");
        ck_assert_ptr_null(next_reply(client));
    }
    expect_stats(client_connect(daemon), "{'connections':1}");
}

TEST(after_sighup_it_goes_on_with_its_clients_and_timers)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    call(client, "timer.set", "{'name':'t','after':'1h','lifetime':'connection'}");
    process_signal(daemon->process, SIGHUP);
    process_await(daemon->process, "SIGHUP");
    get(client, "t");
}

TEST(a_machine_zone_with_leap_seconds_is_refused_with_the_way_out)
{
    const char *leaping = "/usr/share/zoneinfo/right/Europe/Berlin";
    if (access(leaping, R_OK) != 0)
        test_skip("tzdata has no right/ folder");
    struct daemon *daemon = daemon_new();
    daemon->env = ARGS(test_format("TIMERD_LOCALTIME=%s", leaping));
    daemon_launch(daemon);
    expect_words(daemon_log(daemon), "leap seconds");
    struct client *client = client_connect(daemon);
    expect_words(expect_invalid(client, "tz", "timer.set", "{'name':'t','cron':'@daily'}"),
                 "right/");
    expect_invalid(client, "at", "timer.set", "{'name':'t','at':'2100-01-01'}");
    call(client, "timer.set", "{'name':'t','cron':'@daily','tz':'Europe/Berlin'}");
    call(client, "timer.set", "{'name':'t','after':'3m'}");
}
