/* timerctl before a fleet or a failing daemon, played by a stand-in. */
#include "tests/integration/client/helpers.h"

static const char stats[] =
    "{'timers':0,'fired':0,'unheard':0,'dropped':0,'memory':0,'connections':1,"
    "'store':'ok','lateness':{'count':0,'sum':0,'buckets':[]}}";
static const char fleet_info[] =
    "{'version':'1.1.0','pid':1,'uptime':5,'now':1893456000,"
    "'fleet':{'name':'shop','active':{'host':'db2','pid':77},'epoch':4,'hosts':3,'members':["
    "{'host':'db2','pid':77,'version':'1.2.0','address':'a:1','active':true,'ready':true},"
    "{'host':'db3','pid':8,'version':'1.2.0','address':'b:1','ready':false,'problem':'no "
    "route'}]}}";

/* Answers each request by its method until timerctl hangs up. `answers` has pairs of a method and
 * its result. */
static struct process *play(int listener, const char *const *arguments, const char *const *answers)
{
    struct process *process = ctl_start_with(NULL, arguments);
    struct client *peer = stand_in_accept(listener);
    for (const json_t *request; (request = next_message(peer));) {
        const char *const *pair = answers;
        while (*pair && strcmp(*pair, string_at(request, "method")) != 0)
            pair += 2;
        if (!*pair)
            test_fail("unexpected request: %s", json_show(request));
        answer(peer, integer_at(request, "id"), pair[1]);
    }
    stand_in_hang_up(peer);
    return process;
}

TEST(status_and_the_metrics_name_the_fleet)
{
    const int listener = stand_in_listen();
    const char *const *answers = ARGS("daemon.stats", stats, "daemon.info", fleet_info,
                                      "queue.list", "{'queues':[]}", "timer.list", "{'timers':[]}");
    const char *shown = expect_exit(play(listener, ARGS("status"), answers), 0)->out;
    expect_text(shown, "shop, 3 hosts, epoch 4\n");
    expect_text(shown, "Active host  db2, pid 77\n");
    expect_text(shown, "db2, pid 77, 1.2.0 at a:1: active\n");
    expect_text(shown, "db3, pid 8, 1.2.0 at b:1: not ready: no route\n");
    ck_assert_str_eq(expect_exit(play(listener, ARGS("check"), answers), 1)->out,
                     "timerd: host db3 (pid 8) is not ready: no route\n");
    expect_text(expect_exit(play(listener, ARGS("status", "--prometheus"), answers), 0)->out,
                "_members_ready{namespace=\"fleet:shop\"} 1\n");
    expect_text(expect_exit(play(listener, ARGS("status", "--prometheus"), answers), 0)->out,
                "\ntimerd_timers{namespace=\"fleet:shop\"} 0\n");
}

TEST(check_fails_while_no_host_of_a_fleet_is_active)
{
    const int listener = stand_in_listen();
    struct process *process = ctl_start("check");
    struct client *peer = stand_in_accept(listener);
    send_line(peer, "{'id':%lld,'error':{'code':9,'message':'no host is active'}}",
              expect_request(peer, "daemon.info", "'<absent>'"));
    ck_assert_str_eq(expect_exit(process, 1)->out, "timerd: no host is active\n");
}

TEST(check_fails_while_the_store_does)
{
    const char *const *answers =
        ARGS("daemon.stats", "{'store':'disk full'}", "daemon.info", "{'version':'1.1.0'}",
             "queue.list", "{'queues':[]}", "timer.list", "{'timers':[]}");
    ck_assert_str_eq(expect_exit(play(stand_in_listen(), ARGS("check"), answers), 1)->out,
                     "timerd: the store is failing: disk full\n");
}

TEST(held_timers_fail_the_check_until_root_settles_them)
{
    const int listener = stand_in_listen();
    expect_text(
        expect_exit(play(listener, ARGS("check"), ARGS("daemon.info", "{'held':true}")), 1)->out,
        "timerctl release");
    ctl_fails(2, "release");
    struct process *process = ctl_start("release", "--namespace", "user:61001", "--discard");
    struct client *peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "namespace.use", "{'uid':61001}"), "{}");
    answer(peer, expect_request(peer, "namespace.release", "{'discard':true}"), "{'count':2}");
    ck_assert_str_eq(expect_exit(process, 0)->out, "Discarded 2 timers of user:61001\n");
}
