/* The daemon on a private tzdata and machine zone, which change under it. */
#include <unistd.h>

#include "tests/support/support.h"
#include "tests/unit/time/zone_folder.h"

#define NEW_YEAR "'calendar':'2100-01-01'"
#define IN_UTC 4102444800LL
#define IN_TOKYO (IN_UTC - 9LL * 3600)
#define IN_KOLKATA (IN_UTC - 11LL * 1800)

static struct zone_folder folder;

static struct daemon *start_daemon(void)
{
    static const char *env[3];
    folder = zone_folder_new();
    env[0] = test_format("TZDIR=%s", folder.tzdata);
    env[1] = test_format("TIMERD_LOCALTIME=%s", folder.local_file);
    struct daemon *daemon = daemon_new();
    daemon->env = env;
    daemon_launch(daemon);
    return daemon;
}

static long long due_of(struct client *client, const char *name)
{
    return integer_at(call(client, "timer.get", "{'name':'%s'}", name), "due");
}

TEST(local_timers_follow_the_machine_zone)
{
    struct daemon *daemon = start_daemon();
    struct client *client = client_connect(daemon);
    call(client, "timer.set", "{'name':'local'," NEW_YEAR "}");
    call(client, "timer.set", "{'name':'paused'," NEW_YEAR ",'paused':true}");
    call(client, "timer.set", "{'name':'named'," NEW_YEAR ",'tz':'Asia/Tokyo'}");
    call(client, "timer.set", "{'name':'instant','at':'2100-01-01'}");
    ck_assert_int_eq(due_of(client, "local"), IN_TOKYO);

    zone_folder_link(&folder, "etc/localtime", "../zoneinfo/Asia/Kolkata");
    WAIT_UNTIL(due_of(client, "local") == IN_KOLKATA);
    call(client, "timer.resume", "{'name':'paused'}");
    WAIT_UNTIL(due_of(client, "paused") == IN_KOLKATA);
    ck_assert_int_eq(due_of(client, "named"), IN_TOKYO);
    ck_assert_int_eq(due_of(client, "instant"), IN_TOKYO);
    expect_json(call(client, "schedule.preview", "{" NEW_YEAR "}"), "{'times':[%lld]}", IN_KOLKATA);

    ck_assert_int_eq(unlink(folder.local_file), 0);
    WAIT_UNTIL(due_of(client, "local") == IN_UTC);

    daemon_stop(daemon);
    zone_folder_link(&folder, "etc/localtime", "../zoneinfo/Asia/Tokyo");
    daemon_launch(daemon);
    ck_assert_int_eq(due_of(client_connect(daemon), "local"), IN_TOKYO);
}

TEST(named_zones_follow_tzdata)
{
    struct client *client = client_connect(start_daemon());
    call(client, "timer.set", "{'name':'a'," NEW_YEAR ",'tz':'Asia/Kolkata'}");
    expect_refusal(client, "invalid_params", "tz", "schedule.preview",
                   "{" NEW_YEAR ",'tz':'Japan'}");

    zone_folder_install(&folder, "zoneinfo/Asia/Kolkata", "Asia/Tokyo");
    zone_folder_install(&folder, "zoneinfo/Japan", "Asia/Tokyo");
    WAIT_UNTIL(due_of(client, "a") == IN_TOKYO);
    expect_json(call(client, "schedule.preview", "{" NEW_YEAR ",'tz':'Japan'}"), "{'times':[%lld]}",
                IN_TOKYO);
}

TEST(a_stored_timer_outlives_its_zone)
{
    struct daemon *daemon = start_daemon();
    call(client_connect(daemon), "timer.set", "{'name':'a'," NEW_YEAR ",'tz':'Asia/Kolkata'}");
    daemon_stop(daemon);
    ck_assert_int_eq(unlink(zone_folder_path(&folder, "zoneinfo/Asia/Kolkata")), 0);
    daemon_launch(daemon);

    struct client *client = client_connect(daemon);
    expect_json(call(client, "timer.get", "{'name':'a'}"), "{'tz':'Asia/Kolkata','due':%lld}",
                IN_UTC);
    ck_assert_ptr_nonnull(strstr(daemon_log(daemon), "Asia/Kolkata"));
    zone_folder_install(&folder, "zoneinfo/Asia/Kolkata", "Asia/Kolkata");
    WAIT_UNTIL(due_of(client, "a") == IN_KOLKATA);
}
