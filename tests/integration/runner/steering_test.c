/* What the runner does on each word from the daemon, which a stand-in chooses. */
#include <signal.h>

#include "tests/integration/runner/helpers.h"

static struct client *accept_runner(int listener, const char *shared)
{
    struct client *peer = stand_in_accept(listener);
    for (const char *const *queue = ARGS("run", "run-failures"); *queue; queue++)
        answer(peer,
               expect_request(peer, "job.take",
                              test_format("{'queue':'%s','shared':%s}", *queue, shared)),
               "{'waiting':0}");
    return peer;
}

static void assign(struct client *peer, const struct tether *tether, const char *script)
{
    notify(peer, "job.assigned",
           test_format("{'name':'a','id':1,'seq':1,'count':1,'attempt':1,'job':'j','lease':3600,"
                       "'queue':'run','payload':{'argv':['sh','-c','%s%s']}}",
                       tether->prelude, script));
}

static void confirm(struct client *peer, int count)
{
    answer(peer, expect_request(peer, "job.touch", "{'job':'j'}"),
           test_format("{'count':%d}", count));
}

/* Answers touches, and then the request that follows them, which it returns. */
static json_t *answer_until_result(struct client *peer)
{
    for (;;) {
        json_t *request = next_message(peer);
        answer(peer, integer_at(request, "id"), "{'count':1}");
        if (strcmp(string_at(request, "method"), "job.touch") != 0)
            return request;
    }
}

/* The runner reads in order, so its answer to a bad job shows that it has had all before that. */
static void await_reading(struct client *peer)
{
    notify(
        peer, "job.assigned",
        "{'name':'b','id':2,'seq':1,'count':1,'attempt':1,'job':'k','lease':3600,'queue':'run'}");
    expect_json(answer_until_result(peer), "{'method':'job.retry','params':{'job':'k'}}");
}

static void refuse(struct client *peer, long long id, int code, const char *data)
{
    send_line(peer, "{'jsonrpc':'2.0','id':%lld,'error':{'code':%d,'message':'no','data':%s}}", id,
              code, data);
}

TEST_EACH(a_cancel_or_a_replace_does_not_interrupt_a_command, 2)
{
    const int listener = stand_in_listen();
    struct process *runner = ctl_start("runner");
    struct client *peer = accept_runner(listener, "'<absent>'");
    struct tether *tether = tether_new();
    assign(peer, tether, "arrive; linger");
    confirm(peer, 1);
    tether_await_arrival(tether);
    notify(peer, "job.revoked",
           test_format("{'job':'j','reason':'%s'}", _i ? "cancelled" : "replaced"));
    await_reading(peer);
    tether_release(tether);
    expect_json(answer_until_result(peer), "{'method':'job.ack'}");
    stop_runner(runner);
}

TEST_EACH(an_abort_or_a_lost_lease_ends_a_command, 2)
{
    const int listener = stand_in_listen();
    struct process *runner = ctl_start("runner");
    struct client *peer = accept_runner(listener, "'<absent>'");
    const struct tether *tether = tether_new();
    assign(peer, tether, "trap exit TERM; arrive; linger");
    confirm(peer, 1);
    tether_await_arrival(tether);
    notify(peer, "job.revoked",
           test_format("{'job':'j','reason':'%s'}", _i ? "aborted" : "lease_expired"));
    WAIT_UNTIL(!tether_is_held(tether));
    if (_i)
        expect_json(answer_until_result(peer), "{'method':'job.retry'}");
    expect_text(stop_runner(runner)->err, "a: the command was ended");
}

TEST_EACH(a_queue_that_is_refused_for_now_is_asked_for_again, 2)
{
    const int listener = stand_in_listen();
    struct process *runner = ctl_start("runner");
    struct client *peer = stand_in_accept(listener);
    answer(peer, expect_request(peer, "job.take", "{'queue':'run'}"), "{'waiting':0}");
    refuse(peer, expect_request(peer, "job.take", "{'queue':'run-failures'}"), _i ? -32602 : 3,
           _i ? "{'kind':'invalid_params'}" : "{'kind':'limit'}");
    answer(peer, expect_request(peer, "job.take", "{'queue':'run-failures'}"), "{'waiting':0}");
    expect_text(stop_runner(runner)->err, "cannot take the queue 'run-failures' yet");
}

TEST_EACH(nothing_starts_on_a_lease_that_is_not_confirmed, 2)
{
    const int listener = stand_in_listen();
    struct process *runner = _i ? ctl_start("runner", "--shared") : ctl_start("runner");
    struct client *peer = accept_runner(listener, _i ? "true" : "'<absent>'");
    const struct tether *tether = tether_new();
    assign(peer, tether, "echo stale");
    confirm(peer, 0);
    assign(peer, tether, "echo fresh");
    expect_json(answer_until_result(peer), "{'method':'job.ack'}");
    ck_assert_str_eq(stop_runner(runner)->out, "a: fresh\n");
}

TEST(a_job_whose_touch_went_unanswered_is_touched_again_and_begun)
{
    const int listener = stand_in_listen();
    struct process *runner = ctl_start("runner");
    struct client *peer = accept_runner(listener, "'<absent>'");
    assign(peer, tether_new(), "echo once");
    expect_request(peer, "job.touch", "{'job':'j'}");
    stand_in_hang_up(peer);
    peer = accept_runner(listener, "'<absent>'");
    refuse(peer, expect_request(peer, "job.touch", "{'job':'j'}"), 5,
           "{'kind':'store_unavailable'}");
    confirm(peer, 1);
    json_t *request;
    while (strcmp(string_at(request = answer_until_result(peer), "method"), "job.take") == 0)
        continue;
    expect_json(request, "{'method':'job.ack'}");
    ck_assert_str_eq(stop_runner(runner)->out, "a: once\n");
}

TEST(a_stopping_runner_gives_back_what_it_has_not_begun)
{
    const int listener = stand_in_listen();
    struct process *runner = ctl_start("runner");
    struct client *peer = accept_runner(listener, "'<absent>'");
    assign(peer, tether_new(), "echo begun");
    const long long touch = expect_request(peer, "job.touch", "{'job':'j'}");
    process_signal(runner, SIGTERM);
    const long long take = expect_request(peer, "job.take", "{'prefetch':0}");
    answer(peer, touch, "{'count':1}");
    answer(peer, take, "{'waiting':0}");
    answer(peer, expect_request(peer, "job.take", "{'prefetch':0}"), "{'waiting':0}");
    answer(peer, expect_request(peer, "job.release", "{'job':'j'}"), "{'count':1}");
    ck_assert_str_eq(expect_exit(runner, 0)->out, "");
    ck_assert_str_eq(runner->err, "");
}
