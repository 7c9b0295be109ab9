/* Queues, workers and attempts. */
#include "tests/integration/daemon/scene.h"

#define expect_job(worker, ...) string_at(expect_event(worker, "job.assigned", __VA_ARGS__), "job")
#define expect_queue(client, queue)                                                                \
    expect_json(call(client, "queue.list", "{}"), "{'queues':[%s]}", queue)
#define finish(worker, method, job) expect_count(1, worker, method, "{'job':'%s'}", job)

static struct client *worker_of(const struct client *client, int prefetch)
{
    struct client *worker = another(client);
    call(worker, "job.take", "{'queue':'q','prefetch':%d}", prefetch);
    return worker;
}

/* A scene in which the timer "t", with these params, has just become a job in "q". */
static struct client *scene_with_job(const char *params)
{
    struct client *client = scene();
    set(client, "t", "'queue':'q',%s", params);
    ck_assert_int_eq(tick(client, 1), 1);
    expect_fired(client, "{'name':'t'}");
    return client;
}

TEST(a_job_waits_for_a_worker_and_the_timer_for_its_ack)
{
    struct client *client = scene_with_job("'after':1,'payload':[7]");
    expect_timer(client, "t",
                 "{'state':'waiting','due':null,'remaining':null,'lease':30,'attempts':25,"
                 "'backoff':1,'last_run':'<absent>'}");
    expect_queue(client, "{'name':'q','waiting':1,'assigned':0,'failed':0,'workers':0}");

    struct client *worker = another(client);
    send_request(worker, "job.take", "{'queue':'q'}");
    expect_json(next_message(worker), "{'result':{'waiting':1}}");
    const char *job = expect_job(
        worker, "{'name':'t','id':'<any>','seq':1,'count':1,'due':1,'late':'<any>','time':'<any>',"
                "'serial':'<any>','last':true,'payload':[7],'clock':'m','frame':0,'queue':'q',"
                "'attempt':1,'lease':30}");
    expect_queue(client, "{'waiting':0,'assigned':1,'workers':1}");
    expect_timer(client, "t", "{'state':'waiting','attempt':1}");
    finish(worker, "job.ack", job);
    expect_absent(client, "t");
    expect_no_event(client);
}

TEST(a_job_that_is_no_longer_assigned_counts_zero)
{
    const char *const methods[] = {"job.ack", "job.retry", "job.release", "job.touch"};
    struct client *client = scene_with_job("'after':1");
    struct client *worker = worker_of(client, 1);
    const char *old = expect_job(worker, "{}");
    finish(worker, "job.release", old);
    const char *job = expect_job(worker, "{'attempt':1}");
    ck_assert_str_ne(job, old);
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        expect_count(0, worker, methods[i], "{'job':'%s'}", old);
        expect_count(0, worker, methods[i], "{'job':'no such job'}");
    }
    finish(client, "job.touch", job);
    finish(client, "job.ack", job);
    expect_count(0, worker, "job.ack", "{'job':'%s'}", job);
}

TEST(jobs_go_oldest_first_up_to_the_prefetch)
{
    struct client *client = scene();
    for (int i = 5; i >= 1; i--)
        set(client, test_format("t%d", i), "'after':%d,'queue':'q'", i);
    set(client, "elsewhere", "'after':0,'queue':'other'");
    tick(client, 5);
    struct client *worker = worker_of(client, 2);
    const char *first = expect_job(worker, "{'name':'t1'}");
    const char *second = expect_job(worker, "{'name':'t2'}");
    expect_no_event(worker);
    finish(worker, "job.ack", first);
    expect_job(worker, "{'name':'t3'}");
    expect_json(call(worker, "job.take", "{'queue':'q','prefetch':0}"), "{'waiting':2}");
    finish(worker, "job.ack", second);
    expect_no_event(worker);
    call(worker, "job.take", "{'queue':'q','prefetch':2}");
    expect_job(worker, "{'name':'t4'}");
    expect_no_event(worker);
}

TEST(each_job_goes_to_one_worker)
{
    struct client *client = scene();
    struct client *workers[] = {worker_of(client, 3), worker_of(client, 3)};
    fill(client, "t", 6, "'after':1,'clock':'m','queue':'q'");
    tick(client, 1);
    unsigned seen = 0;
    for (int i = 0; i < 6; i++)
        seen |= 1U << (string_at(next_event(workers[i % 2]), "params.name")[1] - '0');
    ck_assert_uint_eq(seen, 077);
}

TEST(the_timer_shows_its_last_run)
{
    struct client *client = scene_with_job("'after':1,'retain':'1h'");
    const double before = wall_reached(client);
    struct client *worker = worker_of(client, 1);
    call(worker, "job.retry", "{'job':'%s','after':0,'result':'oops'}", expect_job(worker, "{}"));
    expect_timer(client, "t", "{'last_run':{'ok':false,'result':'oops','failure':'retry'}}");
    call(worker, "job.ack", "{'job':'%s','result':{'n':0.1}}", expect_job(worker, "{'attempt':2}"));
    const json_t *timer = expect_timer(
        client, "t",
        "{'state':'done','attempt':'<absent>','last_run':{'ok':true,'result':{'n':0.1}}}");
    ck_assert_double_ge(number_at(timer, "last_run.started"), before - 1e-6);
    ck_assert_double_ge(number_at(timer, "last_run.ended"), number_at(timer, "last_run.started"));
}

TEST_EACH(an_answer_counts_even_if_its_result_is_too_long_to_keep, 4)
{
    const size_t lengths[] = {8 * KIB - 2, 8 * KIB - 1, 9000, 900 * KIB};
    const char *dropped = _i == 0 ? "'<absent>'" : "true";
    struct client *client = scene_with_job("'every':1");
    struct client *worker = worker_of(client, 1);
    const char *job = expect_job(worker, "{}");
    const char *text = repeat("x", lengths[_i]);
    expect_json(call(worker, "job.touch", "{'job':'%s','progress':'%s'}", job, text),
                "{'count':1,'progress_dropped':%s}", dropped);
    expect_json(call(worker, "job.ack", "{'job':'%s','result':'%s'}", job, text),
                "{'count':1,'result_dropped':%s}", dropped);
    expect_timer(client, "t", "{'last_run':{'ok':true,'result_dropped':%s}}", dropped);
}

TEST(an_attempt_fails_when_its_lease_runs_out)
{
    struct client *client = scene_with_job("'after':1,'lease':'5ms','backoff':0,'attempts':2");
    struct client *watcher = watcher_of(client);
    const nanos start = monotonic_now();
    struct client *worker = worker_of(client, 1);
    const char *job = expect_job(worker, "{'attempt':1,'lease':0.005}");
    expect_event(worker, "job.revoked", "{'job':'%s','reason':'lease_expired'}", job);
    expect_job(worker, "{'attempt':2}");
    expect_change(watcher, "t", "failed");
    ck_assert_int_ge(monotonic_now() - start, 10 * MILLISECOND);
    expect_count(0, worker, "job.ack", "{'job':'%s'}", job);
    expect_timer(client, "t", "{'last_run':{'ok':false,'failure':'lease_expired'}}");
}

TEST(an_attempt_fails_when_its_worker_leaves)
{
    struct client *client = scene_with_job("'after':1,'backoff':0");
    struct client *first = worker_of(client, 1);
    expect_job(first, "{'attempt':1}");
    struct client *second = worker_of(client, 1);
    client_close(first);
    expect_job(second, "{'attempt':2}");
    expect_timer(client, "t", "{'last_run':{'ok':false,'failure':'worker_lost'}}");
    expect_queue(client, "{'workers':1,'assigned':1}");
}

TEST(a_failed_timer_stays_until_it_is_triggered)
{
    struct client *client = scene_with_job("'after':1,'attempts':1");
    struct client *worker = worker_of(client, 1);
    struct client *watcher = watcher_of(client);
    finish(worker, "job.retry", expect_job(worker, "{}"));
    expect_change(watcher, "t", "failed");
    call(client, "timer.pause", "{'name':'t'}");
    expect_timer(client, "t", "{'state':'failed','due':null,'remaining':null}");
    call(client, "timer.resume", "{'name':'t'}");
    expect_queue(client, "{'waiting':0,'assigned':0,'failed':1}");
    expect_invalid(client, NULL, "timer.restart", "{'name':'t'}");
    expect_invalid(client, NULL, "timer.shift", "{'name':'t','by':1}");
    call(client, "timer.trigger", "{'name':'t'}");
    finish(worker, "job.ack", expect_job(worker, "{'attempt':1,'last':true}"));
    expect_absent(client, "t");
    expect_queue(client, "{'failed':0}");
}

TEST_EACH(an_assigned_job_holds_the_name_and_is_never_retried, 6)
{
    const char *const endings[] = {"job.ack", "job.retry", "job.release"};
    struct client *client = scene_with_job("'after':1,'backoff':0,'payload':'old'");
    struct client *worker = worker_of(client, 10);
    const char *old = expect_job(worker, "{}");
    if (_i % 2) {
        call(client, "timer.cancel", "{'name':'t'}");
        expect_absent(client, "t");
    }
    const long long id = integer_at(set(client, "t", "'after':1,'queue':'q'"), "id");
    tick(client, 1);
    expect_event(worker, "job.revoked", "{'reason':'%s'}", _i % 2 ? "cancelled" : "replaced");
    expect_no_event(worker);
    finish(worker, endings[_i / 2], old);
    tick(client, 0);
    expect_job(worker, "{'id':%lld,'attempt':1,'payload':'<absent>'}", id);
    expect_no_event(worker);
    expect_timer(client, "t", "{'id':%lld,'state':'waiting','last_run':'<absent>'}", id);
}
