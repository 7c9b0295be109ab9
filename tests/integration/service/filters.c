/* The filters of timer.list that find a few timers among many, and what queue.list says of them. */
#include "tests/integration/daemon/scene.h"

#define expect_only(client, name, filter)                                                          \
    expect_json(call(client, "timer.list", filter), "{'timers':[{'name':'%s'}]}", name)

static void end_job(struct client *client, const char *method)
{
    call(client, method, "{'job':'%s'}",
         string_at(expect_event(client, "job.assigned", "{}"), "job"));
}

TEST(a_timer_is_failing_from_a_failed_run_until_a_good_one_whatever_its_state)
{
    struct client *client = client_connect(daemon_start_fake(NULL));
    call(client, "job.take", "{'queue':'q'}");
    call(client, "timer.set", "{'name':'idle','after':'9d','queue':'q'}");
    call(client, "timer.set", "{'name':'nightly','after':0,'every':'1d','queue':'q','attempts':1}");
    end_job(client, "job.retry");
    expect_only(client, "nightly", "{'failing':true,'state':'running'}");
    expect_only(client, "nightly", "{'failing':true,'soonest':true}");
    expect_json(call(client, "timer.list", "{'failing':false}"), "{'timers':[{},{}]}");

    call(client, "job.take", "{'queue':'q','prefetch':0}");
    advance_time(client, "25h");
    expect_json(call(client, "queue.list", "{}"), "{'queues':[{'failing':1,'oldest':3600}]}");
    call(client, "job.take", "{'queue':'q'}");
    end_job(client, "job.ack");
    expect_json(call(client, "timer.list", "{'failing':true}"), "{'timers':[]}");
    expect_json(call(client, "queue.list", "{}"), "{'queues':[{'failing':0,'oldest':0}]}");
}

TEST(timers_are_found_by_clock_and_by_history)
{
    struct client *client = scene();
    set(client, "own", "'after':1,'queue':'q'");
    call(client, "timer.set", "{'name':'date','cron':'0 0 29 2 *','queue':'q','history':3}");
    call(client, "timer.set", "{'name':'plain','after':'1d'}");
    expect_only(client, "own", "{'clock':'m'}");
    expect_only(client, "date", "{'clock':'realtime'}");
    expect_only(client, "plain", "{'clock':'boottime'}");
    expect_only(client, "date", "{'history':true}");
    expect_json(call(client, "timer.list", "{'clock':'none'}"), "{'timers':[]}");
}

TEST(a_stored_timer_whose_zone_has_gone_is_found)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    call(client, "timer.set", "{'name':'tokyo','cron':'0 0 29 2 *','tz':'Asia/Tokyo'}");
    call(client, "timer.set", "{'name':'utc','cron':'0 0 29 2 *','tz':'UTC'}");
    expect_json(call(client, "timer.list", "{'zone_missing':true}"), "{'timers':[]}");
    daemon->env = ARGS(test_format("TZDIR=%s", test_folder()));
    daemon_restart(daemon);
    expect_only(client_connect(daemon), "tokyo", "{'zone_missing':true}");
}

TEST(unserved_finds_the_jobs_of_all_queues_that_have_no_worker)
{
    struct client *client = scene();
    set(client, "alone", "'after':1,'queue':'a'");
    set(client, "early", "'after':9,'queue':'a'");
    set(client, "served", "'after':1,'queue':'b'");
    set(client, "plain", "'after':9");
    call(another(client), "job.take", "{'queue':'b'}");
    tick(client, 1);
    expect_json(call(client, "timer.list", "{'unserved':true}"), "{'timers':[{'name':'alone'}]}");
}
