/* How queues' limits, keys, labels and chains look on the wire. */
#include "tests/integration/daemon/scene.h"

static struct client *start(void)
{
    return client_connect(daemon_start_fake(NULL));
}

#define set_queue(client, params) call(client, "queue.set", "{'queue':'q'," params "}")

TEST(a_queue_keeps_what_is_not_given_through_a_restart)
{
    struct daemon *daemon = daemon_start_fake(NULL);
    struct client *client = client_connect(daemon);
    expect_json(set_queue(client, "'rate':5,'dry_run':true"),
                "{'name':'q','rate':5,'per':1,'burst':1}");
    expect_json(call(client, "queue.list", "{}"), "{'queues':[]}");
    set_queue(client, "'concurrency':2,'rate':5,'per':'1m'");
    set_queue(client, "'burst':3");
    call(client, "queue.pause", "{'queue':'q','until':%lld}", FAKE_START + 60);
    daemon_kill(daemon);
    daemon_launch(daemon);
    client = client_connect(daemon);
    expect_json(
        call(client, "queue.list", "{}"),
        "{'queues':[{'concurrency':2,'rate':5,'per':60,'burst':3,'paused':true,'until':%lld}]}",
        FAKE_START + 60);
    expect_json(set_queue(client, "'unset':['rate']"),
                "{'concurrency':2,'rate':'<absent>','per':'<absent>'}");
    expect_json(call(client, "queue.resume", "{'queue':'q'}"),
                "{'paused':false,'until':'<absent>'}");
    set_queue(client, "'unset':['concurrency']");
    expect_json(call(client, "queue.list", "{}"), "{'queues':[]}");
}

TEST(a_setting_that_makes_no_sense_is_named_and_changes_nothing)
{
    const char *const cases[][3] = {
        {"queue.set", "rate", "'rate':0"},
        {"queue.set", "rate", "'rate':0.5"},
        {"queue.set", "concurrency", "'concurrency':0"},
        {"queue.set", "per", "'rate':1,'per':0"},
        {"queue.set", "burst", "'concurrency':1,'burst':2"},
        {"queue.set", "burst", "'burst':2,'dry_run':true"},
        {"queue.set", "unset", "'unset':['rat']"},
        {"queue.set", "unset", "'unset':['queue']"},
        {"queue.set", "unset", "'rate':1,'unset':['rate']"},
        {"queue.pause", "until", "'until':1"},
        {"queue.pause", "resume_after", "'until':4102444800,'resume_after':1"},
        {"job.take", "labels", "'labels':['a*']"},
        {"job.take", "labels", "'labels':[1]"},
        {"job.take", "labels", test_format("'labels':[%s'a']", repeat("'a',", 16))},
    };
    struct client *client = start();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_invalid(client, cases[i][1], cases[i][0], "{'queue':'q',%s}", cases[i][2]);
    expect_json(call(client, "queue.list", "{}"), "{'queues':[]}");
}

TEST(a_job_says_what_holds_it)
{
    struct client *client = start();
    struct client *worker = another(client);
    set_queue(client, "'key_concurrency':1");
    call(worker, "job.take", "{'queue':'q','prefetch':9}");
    call(client, "timer.set", "{'name':'first','after':0,'queue':'q','key':'disk'}");
    expect_event(worker, "job.assigned", "{'name':'first','key':'disk'}");
    call(client, "timer.set", "{'name':'second','after':0,'queue':'q','key':'disk'}");
    call(client, "timer.set", "{'name':'keyless','after':99,'queue':'q'}");
    advance_time(worker, "1s");
    expect_timer(client, "second", "{'job':{'held_by':'key','holder':'first'}}");
    expect_json(call(client, "timer.list", "{'key':'disk'}"), "{'timers':[{},{}]}");
    set_queue(client, "'concurrency':1");
    expect_timer(client, "second", "{'job':{'held_by':'concurrency','holder':'<absent>'}}");
    call(client, "queue.pause", "{'queue':'q'}");
    expect_timer(client, "second", "{'job':{'held_by':'paused'}}");
}

TEST(a_job_is_unserved_until_a_worker_has_its_label)
{
    struct client *client = start();
    call(another(client), "job.take", "{'queue':'q','labels':['web']}");
    call(client, "timer.set", "{'name':'t','after':1,'queue':'q','runs_on':'dé'}");
    advance_time(client, "1s");
    expect_json(call(client, "timer.list", "{'unserved':true}"),
                "{'timers':[{'job':{'unserved':true}}]}");
    call(client, "job.take", "{'queue':'q','labels':['web','d\\u00e9']}");
    expect_event(client, "job.assigned", "{'name':'t'}");
    expect_json(call(client, "timer.list", "{'unserved':true}"), "{'timers':[]}");
}

TEST(overlapping_jobs_are_all_shown_the_oldest_first)
{
    struct client *client = start();
    call(client, "timer.set", "{'name':'t','every':1,'queue':'q','overlap':3}");
    call(client, "job.take", "{'queue':'q','prefetch':9}");
    advance_time(client, "1s");
    expect_timer(client, "t", "{'job':{'seq':1},'jobs':'<absent>'}");
    advance_time(client, "4s");
    expect_timer(client, "t", "{'job':{'seq':1},'jobs':[{'seq':1},{'seq':2},{'seq':3}]}");
    expect_json(call(client, "timer.list", "{'withdrawn':true}"), "{'timers':[]}");
}

TEST(a_followers_firing_names_its_cause_in_a_replay_too)
{
    struct client *client = start();
    call(client, "timer.set", "{'name':'dump','after':0,'queue':'q'}");
    call(client, "timer.set", "{'name':'copy','follows':'dump','payload':7}");
    expect_json(call(client, "timer.list", "{'follows':'dump'}"), "{'timers':[{'name':'copy'}]}");
    struct client *watcher = another(client);
    call(watcher, "subscribe", "{'match':'copy'}");
    call(client, "job.take", "{'queue':'q'}");
    call(client, "job.ack", "{'job':'%s'}", string_at(next_event(client), "params.job"));
    expect_fired(watcher, "{'cause':{'name':'dump','seq':1},'payload':7}");
    call(client, "subscribe", "{'match':'copy','since':0}");
    expect_fired(client, "{'cause':{'name':'dump','seq':1},'payload':7}");
}

TEST(a_memory_timers_command_holds_its_lock_through_a_kill)
{
    struct daemon *daemon = daemon_start_fake(NULL);
    struct client *client = client_connect(daemon);
    set_queue(client, "'key_concurrency':1");
    call(client, "timer.set",
         "{'name':'first','after':0,'queue':'q','key':'disk','lifetime':'memory','payload':7}");
    call(client, "timer.set", "{'name':'second','after':0,'queue':'q','key':'disk'}");
    call(client, "job.take", "{'queue':'q','confirm':true}");
    const json_t *first = expect_event(client, "job.assigned", "{'name':'first'}");
    const char *job = string_at(first, "job");
    call(client, "job.touch", "{'job':'%s'}", job);
    daemon_kill(daemon);
    daemon_launch(daemon);

    client = client_connect(daemon);
    call(client, "job.take", "{'queue':'q','confirm':true,'prefetch':9}");
    expect_json(call(client, "timer.list", "{}"),
                "{'timers':[{'name':'second','job':{'held_by':'key','holder':'first'}}]}");
    expect_json(call(client, "job.touch", "{'job':'%s'}", job), "{'count':1}");
    expect_json(call(client, "job.ack", "{'job':'%s'}", job), "{'count':1}");
    expect_event(client, "job.assigned", "{'name':'second'}");
}
