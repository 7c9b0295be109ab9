/* How skips, overdue timers and confirmed attempts look on the wire. */
#include <signal.h>
#include <time.h>

#include "tests/integration/daemon/scene.h"

static struct client *start(void)
{
    return client_connect(daemon_start_fake(NULL));
}

static const char *next_job(struct client *worker)
{
    return string_at(expect_event(worker, "job.assigned", "{}"), "job");
}

TEST(a_pause_leaves_a_skip_in_every_view)
{
    struct client *client = start();
    struct client *watcher = another(client);
    call(watcher, "subscribe", "{'runs':true}");
    call(client, "timer.set",
         "{'name':'g/t','cron':'0 * * * *','tz':'UTC','queue':'q','history':5}");
    call(client, "timer.pause", "{'name':'g/t'}");
    advance_time(client, "150m");
    const char *skip =
        test_format("'seq':2,'count':2,'due':%lld,'reason':'paused'", FAKE_START + 7200);
    expect_timer(client, "g/t", "{'last_skip':{%s}}", skip);
    expect_json(call(client, "timer.resume", "{'name':'g/t'}"), "{'count':1,'skipped':2}");
    expect_event(watcher, "job.skipped", "{'name':'g/t',%s}", skip);
    expect_json(call(client, "timer.runs", "{'name':'g/t'}"), "{'runs':[],'skips':[{%s}]}", skip);
    expect_json(call(client, "queue.list", "{}"), "{'queues':[{'skipped':2}]}");
}

TEST_EACH(each_way_to_resume_can_drop_what_missed_all_would_fire, 3)
{
    const char *const ways[][3] = {
        {"timer.pause", "timer.resume", "'name':'g/t'"},
        {"timer.pause", "timer.resume", "'match':'g/*'"},
        {"group.pause", "group.resume", "'group':'g'"},
    };
    struct client *client = start();
    call(client, "timer.set", "{'name':'g/t','cron':'0 * * * *','tz':'UTC','missed':'all'}");
    for (int skips = 0; skips < 2; skips++) {
        expect_json(call(client, ways[_i][0], "{%s}", ways[_i][2]), "{'skipped':'<absent>'}");
        advance_time(client, "130m");
        expect_json(
            call(client, ways[_i][1], "{%s,'skip':%s}", ways[_i][2], skips ? "true" : "false"),
            "{'count':1,'skipped':%d}", 2 * skips);
        advance_time(client, "1s");
        expect_stats(client, "{'fired':2}");
    }
}

TEST(troubled_finds_each_kind_of_trouble)
{
    struct client *client = start();
    call(client, "timer.set", "{'name':'well','every':'1d','queue':'q'}");
    call(client, "timer.set", "{'name':'old','every':'1d','queue':'q','max_age':'1h'}");
    call(client, "timer.set",
         "{'name':'unstarted','every':'1d','after':1,'queue':'q','missed':'skip'}");
    call(client, "timer.set", "{'name':'headless','follows':'nothing'}");
    advance_time(client, "2h");
    expect_timer(client, "old", "{'overdue':true}");
    expect_timer(client, "unstarted",
                 "{'not_started':true,'grace':300,'last_skip':{'reason':'not_started'}}");
    expect_timer(client, "headless", "{'head_missing':true,'due':null}");
    expect_json(call(client, "timer.list", "{'overdue':true}"), "{'timers':[{'name':'old'}]}");
    expect_json(call(client, "timer.list", "{'troubled':true}"), "{'timers':[{},{},{}]}");
    expect_json(call(client, "timer.list", "{'troubled':true,'match':'well'}"), "{'timers':[]}");
}

TEST(a_run_has_its_host_and_its_own_length_and_a_declined_job_is_a_skip)
{
    struct client *client = start();
    struct client *worker = another(client);
    call(client, "timer.set", "{'name':'t','after':0,'every':99,'queue':'q','history':5}");
    call(worker, "job.take", "{'queue':'q','host':'db1','confirm':true}");
    const char *job = next_job(worker);
    call(worker, "job.touch", "{'job':'%s'}", job);
    expect_timer(client, "t", "{'job':{'seq':1,'attempt':1,'host':'db1'}}");
    advance_time(worker, "10s");
    call(worker, "job.ack", "{'job':'%s','ran_for':4}", job);
    call(client, "timer.trigger", "{'name':'t'}");
    expect_count(1, worker, "job.skip", "{'job':'%s','result':'no disk'}", next_job(worker));
    expect_json(call(client, "timer.runs", "{'name':'t'}"),
                "{'runs':[{'host':'db1','count':1,'ended':%lld}],'skips':[{'reason':'declined'}]}",
                FAKE_START + 4);
}

TEST(a_run_that_outlives_its_timer_is_listed)
{
    struct client *client = start();
    struct client *worker = another(client);
    call(worker, "job.take", "{'queue':'q','prefetch':9}");
    for (int i = 0; i < 3; i++) {
        call(client, "timer.set", "{'name':'t%d','after':0,'queue':'q','payload':%d}", i, i);
        next_job(worker);
    }
    expect_json(call(client, "timer.cancel", "{'name':'t0'}"), "{'count':1,'running':1}");
    call(client, "timer.set", "{'name':'t1','after':99}");
    expect_json(call(client, "timer.list", "{'withdrawn':true,'match':'t0'}"),
                "{'timers':[{'withdrawn':'cancelled','payload':0,'job':{'state':'assigned'}}]}");
    expect_json(call(client, "timer.list", "{'withdrawn':true,'match':'t1'}"),
                "{'timers':[{'withdrawn':'replaced','payload':1}]}");
    json_t *page =
        expect_json(call(client, "timer.list", "{'withdrawn':true,'limit':1}"), "{'timers':[{}]}");
    expect_json(
        call(client, "timer.list", "{'withdrawn':true,'cursor':'%s'}", string_at(page, "cursor")),
        "{'timers':[{}],'cursor':null}");
    expect_json(call(client, "timer.cancel", "{'match':'*'}"), "{'count':2,'running':1}");
}

TEST(cancel_and_retry_take_a_queue_and_a_state)
{
    struct client *client = start();
    struct client *worker = another(client);
    call(client, "timer.set", "{'name':'failed','after':0,'queue':'q'}");
    call(worker, "job.take", "{'queue':'q'}");
    const char *job = next_job(worker);
    call(worker, "job.take", "{'queue':'q','prefetch':0}");
    call(worker, "job.fail", "{'job':'%s'}", job);
    call(client, "timer.set", "{'name':'later','after':99,'queue':'q'}");
    call(client, "timer.set", "{'name':'other','after':99,'queue':'r'}");
    expect_count(0, client, "timer.retry", "{'queue':'r'}");
    expect_count(1, client, "timer.retry", "{'queue':'q','state':'failed'}");
    expect_count(0, client, "timer.cancel", "{'name':'other','queue':'q'}");
    expect_count(0, client, "timer.cancel", "{'name':'other','state':'failed'}");
    expect_invalid(client, "name", "timer.cancel", "{'queue':'q','id':1}");
    expect_invalid(client, "name", "timer.cancel", "{}");
    expect_count(1, client, "timer.cancel", "{'state':'waiting'}");
    expect_count(1, client, "timer.cancel", "{'queue':'q'}");
    expect_timer(client, "other", "{}");
}

TEST(a_daemon_that_was_stopped_past_a_lease_takes_the_answer_that_waited)
{
    struct client *worker = bare_scene();
    const pid_t pid = worker->daemon->process->pid;
    call(worker, "job.take", "{'queue':'q'}");
    call(worker, "timer.set", "{'name':'t','after':0,'queue':'q','lease':2,'lifetime':'memory'}");
    const char *job = next_job(worker);
    ck_assert_int_eq(kill(pid, SIGSTOP), 0);
    nanosleep(&(struct timespec){.tv_sec = 2, .tv_nsec = 500 * MILLISECOND}, NULL);
    ck_assert_int_eq(kill(pid, SIGCONT), 0);
    expect_count(1, worker, "job.ack", "{'job':'%s'}", job);
}
