/* Runs, reports and the methods that steer a job, on fake time. */
#include "tests/integration/daemon/scene.h"

#define expect_job(worker, ...) string_at(expect_event(worker, "job.assigned", __VA_ARGS__), "job")

/* A worker on "q", and the timer "t" in that queue with these params. */
static struct client *worker_with(const char *params)
{
    struct client *worker = client_connect(daemon_start_fake(NULL));
    call(worker, "job.take", "{'queue':'q'}");
    call(worker, "timer.set", "{'name':'t','queue':'q',%s}", params);
    return worker;
}

static json_t *next_report(const struct client *client)
{
    struct client *reader = another(client);
    call(reader, "job.take", "{'queue':'alerts'}");
    return json_at(expect_event(reader, "job.assigned", "{'attempt':1}"), "payload");
}

TEST(a_subscriber_follows_a_job_and_the_timer_shows_it)
{
    struct client *worker = worker_with("'after':10,'history':5,'backoff':4");
    struct client *watcher = another(worker);
    call(watcher, "subscribe", "{'runs':true}");
    advance_time(worker, "10s");
    const char *job = expect_job(worker, "{}");
    expect_fired(watcher, "{}");
    expect_event(watcher, "job.started", "{'name':'t','id':1,'seq':1,'attempt':1,'time':%lld}",
                 FAKE_START + 10);
    expect_count(1, worker, "job.touch", "{'job':'%s','progress':{'done':0.5}}", job);
    expect_event(watcher, "job.progress", "{'name':'t','attempt':1,'progress':{'done':0.5}}");
    expect_timer(worker, "t", "{'job':{'state':'assigned','since':%lld,'progress':{'done':0.5}}}",
                 FAKE_START + 10);

    expect_count(1, worker, "job.retry", "{'job':'%s','result':7}", job);
    expect_event(watcher, "job.ended",
                 "{'name':'t','id':1,'seq':1,'attempt':1,'due':%lld,'ok':false,'result':7,"
                 "'failure':'retry','final':false}",
                 FAKE_START + 10);
    expect_timer(worker, "t",
                 "{'failures':1,'last_ok':'<absent>','job':{'state':'backoff','next_attempt':%lld,"
                 "'progress':'<absent>'}}",
                 FAKE_START + 14);
    expect_json(call(worker, "queue.list", "{}"), "{'queues':[{'failing':1,'oldest':0}]}");
    expect_count(1, worker, "timer.retry", "{'match':'*'}");
    expect_count(1, worker, "job.ack", "{'job':'%s'}", expect_job(worker, "{'attempt':2}"));
    expect_event(watcher, "job.started", "{'attempt':2}");
    expect_event(watcher, "job.ended", "{'ok':true,'final':true}");
}

TEST(backoff_doubles_and_a_touch_starts_the_lease_again)
{
    struct client *worker = worker_with("'after':0,'backoff':4,'lease':10");
    const char *job = expect_job(worker, "{}");
    for (int failures = 0; failures < 3; failures++) {
        call(worker, "job.retry", "{'job':'%s'}", job);
        advance_time(worker, test_format("%d", (4 << failures) - 1));
        expect_no_event(worker);
        advance_time(worker, "1s");
        job = expect_job(worker, "{'attempt':%d}", failures + 2);
    }
    advance_time(worker, "9s");
    call(worker, "job.touch", "{'job':'%s'}", job);
    advance_time(worker, "9s");
    expect_no_event(worker);
    advance_time(worker, "1s");
    expect_event(worker, "job.revoked", "{'job':'%s','reason':'lease_expired'}", job);
}

TEST(a_long_history_is_listed_newest_first_and_outlasts_a_crash)
{
    struct client *worker = worker_with("'after':0,'rest':0,'history':20");
    const char *filler = repeat("x", 8000);
    for (int seq = 1; seq <= 25; seq++)
        call(worker, "job.ack", "{'job':'%s','result':'%s'}", expect_job(worker, "{}"), filler);
    struct daemon *daemon = (struct daemon *)worker->daemon;
    daemon_kill(daemon);
    daemon_launch(daemon);
    struct client *client = client_connect(daemon);
    const json_t *runs = json_at(call(client, "timer.runs", "{'name':'t'}"), "runs");
    ck_assert_uint_eq(json_array_size(runs), 20);
    for (size_t i = 0; i < 20; i++)
        expect_json(json_array_get(runs, i), "{'seq':%zu,'ok':true,'result':'%s'}", 25 - i, filler);
    expect_json(call(client, "timer.runs", "{'name':'t','limit':2}"),
                "{'runs':[{'seq':25},{'seq':24}]}");
    expect_refusal(client, "not_found", "name", "timer.runs", "{'name':'none'}");
}

TEST(an_abort_tells_the_worker_and_rest_waits_for_its_answer)
{
    struct client *worker = worker_with("'after':0,'rest':60,'failure_queue':'alerts'");
    const char *job = expect_job(worker, "{}");
    expect_count(1, another(worker), "timer.abort", "{'name':'t'}");
    expect_event(worker, "job.revoked", "{'job':'%s','reason':'aborted'}", job);
    expect_timer(worker, "t", "{'state':'waiting','rest':60,'due':null,'remaining':null}");
    expect_count(1, worker, "job.ack", "{'job':'%s','result':143}", job);
    expect_timer(worker, "t", "{'remaining':60,'last_run':{'failure':'aborted','result':143}}");
    expect_stats(worker, "{'timers':1}");
    expect_count(0, worker, "timer.abort", "{'name':'t'}");
}

TEST(a_job_can_be_put_off_or_given_up)
{
    struct client *worker = worker_with("'after':0,'failure_queue':'alerts','payload':{'a':1}");
    expect_count(1, worker, "job.release", "{'job':'%s','after':'1m'}", expect_job(worker, "{}"));
    expect_no_event(worker);
    advance_time(worker, "1m");
    expect_count(1, worker, "job.fail", "{'job':'%s','result':'no'}",
                 expect_job(worker, "{'attempt':1}"));
    expect_json(next_report(worker),
                "{'name':'t','id':1,'seq':1,'failures':1,'payload':{'a':1},'truncated':'<absent>',"
                "'run':{'failure':'failed','result':'no'}}");
}

TEST_EACH(a_report_that_is_too_large_keeps_what_its_reader_needs, 3)
{
    const char *const filler = repeat("x", 60000);
    const char *const cases[][2] = {
        {test_format("{'argv':['%s'],'on_failure':'mail','cwd':'/','env':{}}", filler),
         "'payload':{'argv':'<absent>','on_failure':'mail','cwd':'/','env':{}},"
         "'run':{'result_dropped':'<absent>'}"},
        {test_format("['%s']", filler), "'payload':'<any>','run':{'result_dropped':true}"},
        /* As deep as a request can bring it. */
        {test_format("%s%s", repeat("[", LIMIT_NESTING - 2), repeat("]", LIMIT_NESTING - 2)),
         "'payload':'<absent>','run':{'result_dropped':'<absent>'}"},
    };
    struct client *worker =
        worker_with(test_format("'after':0,'failure_queue':'alerts','payload':%s", cases[_i][0]));
    call(worker, "job.fail", "{'job':'%s','result':'%s'}", expect_job(worker, "{}"),
         repeat("x", 8000));
    expect_json(next_report(worker), "{'truncated':true,%s}", cases[_i][1]);
}

TEST(an_alert_that_could_not_be_reported_is_refused_at_once)
{
    expect_refusal(bare_scene(), "limit", "payload", "timer.set",
                   "{'name':'t','after':9,'queue':'q','failure_queue':'alerts',"
                   "'payload':{'on_failure':'%s'}}",
                   repeat("x", 65000));
}

TEST(a_worker_that_hangs_beside_a_healthy_one_fails_no_job)
{
    struct client *healthy = client_connect(daemon_start_fake(NULL));
    struct client *hung = another(healthy);
    call(hung, "job.take", "{'queue':'q'}");
    const char *const terms = "'after':0,'queue':'q','attempts':2,'backoff':0,'lease':10";
    fill(healthy, "first", 1, terms);
    expect_job(hung, "{}");
    call(healthy, "job.take", "{'queue':'q'}");
    /* Fake time waits for other connections' jobs, so this is the hung worker's last request. */
    advance_time(hung, "10s");
    fill(another(healthy), "t", 39, terms);
    for (int job = 0; job < 40; job++)
        expect_count(1, healthy, "job.ack", "{'job':'%s'}", expect_job(healthy, "{}"));
    expect_stats(healthy, "{'timers':0}");
}
