/* The workers to copy, in docs/examples/. Each test runs both. */
#include <signal.h>
#include <stdlib.h>

#include "tests/integration/client/helpers.h"

static const struct {
    const char *interpreter;
    const char *file;
} workers[] = {{"python3", "worker.py"}, {"node", "worker.js"}};

#define TEST_WORKERS(name) TEST_EACH(name, COUNT_OF(workers))

static struct process *start_worker(int index)
{
    require_program(workers[index].interpreter);
    const char *path = test_format("%s/docs/examples/%s", source_root, workers[index].file);
    const char *socket = getenv("TIMERD_SOCKET");
    ck_assert_ptr_nonnull(socket);
    const struct process_options options = {.env = ARGS(test_format("TIMERD_SOCKET=%s", socket))};
    return process_start(ARGS(workers[index].interpreter, path, "q"), &options);
}

static void set_job(struct client *client, const char *name, const char *lease, const char *payload)
{
    call(client, "timer.set",
         "{'name':'%s','after':0,'queue':'q','lease':'%s','backoff':'1h','retain':'1h','payload':%"
         "s}",
         name, lease, payload);
}

TEST_WORKERS(it_reads_long_lines_gives_up_on_bad_jobs_and_keeps_its_lease)
{
    struct client *client = serve(NULL);
    start_worker(_i);
    enum {
        CHARACTERS = 21840 /* of three bytes each, which fills a payload */
    };
    char *text = test_format("%*s", 3 * CHARACTERS, "");
    for (size_t i = 0; i < CHARACTERS; i++)
        mempcpy(text + 3 * i, "€", 3);
    set_job(client, "long", "1h", test_format("{'text':'%s'}", text));
    set_job(client, "bad", "1h", "'no object'");
    await_timer(client, "long",
                test_format("{'last_run':{'result':{'characters':%d}}}", CHARACTERS));
    await_timer(client, "bad", "{'state':'failed','last_run':{'failure':'failed'}}");

    set_job(client, "slow", "3s", "{'seconds':4.5}");
    expect_json(await_timer(client, "slow", "{'last_run':{}}"), "{'last_run':{'ok':true}}");
}

TEST_WORKERS(it_outlasts_a_sigkill_of_the_daemon)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *worker = start_worker(_i);
    set_job(client, "endless", "1h", "{'seconds':3600}");
    set_job(client, "brief", "1h", "{'seconds':0.3}");
    process_await(worker, "started brief");
    call(client, "timer.set", "{'name':'saves the assignments','after':'1h'}");
    daemon_kill(daemon);
    process_await(worker, "ended brief: job.ack");

    daemon_launch(daemon);
    client = client_connect(daemon);
    await_timer(client, "brief", "{'state':'done','last_run':{'ok':true}}");
    set_job(client, "later", "1h", "{}");
    await_timer(client, "later", "{'state':'done'}");
    process_await(worker, "ended later");
    ck_assert_uint_eq(count_of(worker->err, "started "), 3);
    ck_assert_uint_eq(count_of(worker->err, "ended endless"), 0);
}

TEST_WORKERS(it_stops_work_that_is_aborted_but_not_work_that_is_cancelled)
{
    struct client *client = serve(NULL);
    struct process *worker = start_worker(_i);
    set_job(client, "cancelled", "1h", "{'seconds':3600}");
    set_job(client, "aborted", "1h", "{'seconds':3600}");
    process_await(worker, "started aborted");
    call(client, "timer.cancel", "{'name':'cancelled'}");
    call(client, "timer.abort", "{'name':'aborted'}");
    await_timer(client, "aborted", "{'job':'<absent>','last_run':{'failure':'aborted'}}");
    process_await(worker, "ended aborted");
    ck_assert_uint_eq(count_of(worker->err, "ended cancelled"), 0);
}

TEST_WORKERS(it_stops_work_whose_lease_ran_out_and_goes_on)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct process *worker = start_worker(_i);
    set_job(client, "frozen", "1s", "{'seconds':3600}");
    process_await(worker, "started frozen");
    process_signal(worker, SIGSTOP);
    await_timer(client, "frozen", "{'last_run':{'ok':false}}");
    process_signal(worker, SIGCONT);
    process_await(worker, "ended frozen: job.retry");

    /* No word can come from a daemon that hangs. */
    set_job(client, "unheard", "1s", "{'seconds':3600}");
    process_await(worker, "started unheard");
    process_signal(daemon->process, SIGSTOP);
    process_await(worker, "ended unheard: job.retry");
    process_signal(daemon->process, SIGCONT);
}

TEST_WORKERS(it_takes_the_daemons_word_for_a_lost_job)
{
    const int listener = stand_in_listen();
    start_worker(_i);
    struct client *peer = stand_in_accept(listener);
    expect_json(next_message(peer), "{'method':'job.take'}");
    notify(peer, "job.assigned", "{'job':'1','name':'a','lease':3600,'payload':{'seconds':3600}}");
    notify(peer, "job.assigned", "{'job':'2','name':'b','lease':3600,'payload':{'seconds':3600}}");
    notify(peer, "job.revoked", "{'job':'1','reason':'lease_expired'}");
    json_t *report = expect_json(next_message(peer), "{'method':'job.retry','params':{'job':'1'}}");
    send_line(peer, "{'id':'%s','error':{'message':'no','data':{'kind':'store_unavailable'}}}",
              string_at(report, "id"));

    stand_in_hang_up(peer);
    peer = stand_in_accept(listener);
    expect_json(next_message(peer), "{'method':'job.retry','params':{'job':'1'}}");
    json_t *touch = expect_json(next_message(peer), "{'method':'job.touch','params':{'job':'2'}}");
    expect_json(next_message(peer), "{'method':'job.take','params':{'prefetch':3}}");
    send_line(peer, "{'id':'%s','result':{'count':0}}", string_at(touch, "id"));
    expect_json(next_message(peer), "{'method':'job.retry','params':{'job':'2'}}");
    expect_json(next_message(peer), "{'method':'job.take','params':{'prefetch':4}}");
}
