/* timerd --fake-time, and daemon.advance. */
#include "tests/integration/daemon/scene.h"

#define expect_now(client, seconds)                                                                \
    expect_json(call(client, "daemon.info", "{}"), "{'now':%lld}", FAKE_START + (seconds))

static struct client *fake_scene(void)
{
    return client_connect(daemon_start_fake(NULL));
}

TEST(time_stands_still_and_passes_through_each_deadline)
{
    struct client *client = fake_scene();
    call(client, "subscribe", "{}");
    call(client, "timer.set", "{'name':'beat','every':'1m','clock':'monotonic'}");
    call(client, "timer.set", "{'name':'date','at':%lld}", FAKE_START + 90);
    expect_now(client, 0);
    expect_timer(client, "beat", "{'remaining':60}");
    expect_json(call(client, "daemon.advance", "{'by':150}"), "{'now':%lld,'fired':3}",
                FAKE_START + 150);
    expect_fired(client, "{'name':'beat','count':1,'late':0,'time':%lld}", FAKE_START + 60);
    expect_fired(client, "{'name':'date','late':0,'time':%lld}", FAKE_START + 90);
    expect_fired(client, "{'name':'beat','count':1,'late':0,'time':%lld}", FAKE_START + 120);
    expect_json(call(client, "daemon.advance", "{}"), "{'now':%lld,'fired':1}", FAKE_START + 180);
    expect_json(call(client, "daemon.advance", "{'to':'2030-01-01T00:05:00Z'}"), "{'fired':2}");
    call(client, "timer.cancel", "{'name':'beat'}");
    expect_json(call(client, "daemon.advance", "{}"), "{'now':%lld,'fired':0}", FAKE_START + 300);
}

TEST(a_year_of_a_daily_job_waits_for_its_worker)
{
    struct client *client = fake_scene();
    struct client *worker = another(client);
    call(worker, "job.take", "{'queue':'q'}");
    call(client, "timer.set", "{'name':'nightly','cron':'0 3 * * *','tz':'UTC','queue':'q'}");
    send_request(client, "daemon.advance", "{'by':'365d'}");
    for (long long day = 0; day < 365; day++) {
        json_t *job = expect_event(worker, "job.assigned", "{'attempt':1,'late':0,'due':%lld}",
                                   FAKE_START + day * 86400 + 10800);
        call(worker, "job.ack", "{'job':'%s'}", string_at(job, "job"));
    }
    expect_json(next_reply(client), "{'result':{'fired':365}}");
    expect_stats(client, "{'store':'ok'}");
}

TEST(a_worker_that_never_answers_loses_its_lease_in_fake_time)
{
    struct client *client = fake_scene();
    struct client *worker = another(client);
    call(worker, "job.take", "{'queue':'q'}");
    call(client, "timer.set", "{'name':'job','after':0,'queue':'q','attempts':1}");
    expect_event(worker, "job.assigned", "{}");
    /* Five seconds for each of these deadlines would outlast the test's patience. */
    call(client, "timer.set", "{'name':'beat','every':'1s'}");
    ck_assert_int_eq(advance_time(client, "1m"), 60);
    expect_timer(client, "job", "{'last_run':{'failure':'lease_expired','ended':%lld}}",
                 FAKE_START + 30);
}

TEST(advances_of_several_connections_add_up)
{
    struct client *one = fake_scene();
    struct client *other = another(one);
    call(one, "timer.set", "{'name':'beat','every':'1s','lifetime':'memory'}");
    send_request(one, "daemon.advance", "{'by':1000}");
    ck_assert_int_eq(advance_time(other, "500s"), 500);
    expect_json(next_reply(one), "{'result':{'fired':1000}}");
    expect_now(one, 1500);
}

TEST(a_restart_goes_on_from_the_later_of_the_flag_and_the_store)
{
    struct daemon *daemon = daemon_start_fake(NULL);
    struct client *client = client_connect(daemon);
    call(client, "timer.set", "{'name':'tea','after':'3h'}");
    advance_time(client, "1h");
    daemon_kill(daemon);
    daemon_launch(daemon);
    client = client_connect(daemon);
    expect_now(client, 3600);
    expect_timer(client, "tea", "{'remaining':7200}");

    daemon->flags = ARGS("--fake-time", "2030-01-01 02:00Z");
    daemon_restart(daemon);
    expect_timer(client_connect(daemon), "tea", "{'remaining':3600}");
}

TEST(a_stop_ends_an_endless_advance_without_an_answer)
{
    struct daemon *daemon = daemon_start_fake(NULL);
    struct client *client = client_connect(daemon);
    struct client *watcher = another(client);
    call(watcher, "subscribe", "{'match':'first'}");
    call(client, "timer.set", "{'name':'first','after':1}");
    call(client, "timer.set", "{'name':'beat','every':'1ms','lifetime':'memory'}");
    send_request(client, "daemon.advance", "{'by':'3650d'}");
    expect_fired(watcher, "{}");
    daemon_stop(daemon);
    ck_assert_ptr_null(next_reply(client));
}

TEST(advancing_is_refused_where_it_makes_no_sense)
{
    expect_words(expect_refusal(bare_scene(), "denied", NULL, "daemon.advance", "{}"),
                 "--fake-time");
    struct client *client = fake_scene();
    expect_invalid(client, "to", "daemon.advance", "{'by':1,'to':%lld}", FAKE_START + 1);
    expect_invalid(client, "to", "daemon.advance", "{'to':%lld}", FAKE_START - 1);
    advance_time(client, "36500d");
    expect_invalid(client, "by", "daemon.advance", "{'by':'36500d'}");
    expect_refusal(client_connect_as(client->daemon, ALICE), "denied", NULL, "daemon.advance",
                   "{}");
}

TEST(fake_time_needs_paths_of_its_own)
{
    const struct process *run = process_run(
        ARGS(timerd_path, "--fake-time", "2030-01-01", "--socket",
             test_format("%s/s", test_folder())),
        &(struct process_options){.env = ARGS(test_format("STATE_DIRECTORY=%s", test_folder()))});
    ck_assert_int_eq(run->status, 2);
    expect_words(run->err, "--state-dir");
}
