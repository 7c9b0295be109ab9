/* A head's jobs succeed and are declined in turn. Its follower has no worker, so its occurrences
 * gather in a backlog. However the daemon dies, the follower must have come exactly as often as the
 * head's saved runs and skips say. */
#include "tests/integration/store/crash_chains.h"

#include <stdio.h>

static struct {
    struct client *worker;
    int round;
    long long sent;      /* answers in this round, each followed by a queue.set of that number */
    long long confirmed; /* replies to those two, which come in order */
    long long first_id;
    long long checked;
} world;

/* Requests go in threes: a trigger, an answer and a queue.set. */
static const json_t *read_one(void)
{
    const json_t *message = next_message(world.worker);
    if (message && !json_object_get(message, "method")) {
        ck_assert_msg(json_object_get(message, "result"), "%s", json_show(message));
        world.confirmed += (integer_at(message, "id") - world.first_id) % 3 != 0;
    }
    return message;
}

void crash_chains_work(void)
{
    send_request(world.worker, "timer.trigger", "{'name':'head/%d'}", world.round);
    const json_t *message;
    do
        message = read_one();
    while (!json_object_get(json_object_get(message, "params"), "job"));
    send_request(world.worker, ++world.sent % 2 ? "job.ack" : "job.skip", "{'job':'%s'}",
                 string_at(message, "params.job"));
    send_request(world.worker, "queue.set", "{'queue':'heads/%d','concurrency':%lld}", world.round,
                 world.sent + 1);
}

void crash_chains_hang_up(void)
{
    while (read_one())
        continue;
    client_close(world.worker);
}

static long long saved_concurrency(void)
{
    const json_t *queues = json_at(call(world.worker, "queue.list", "{}"), "queues");
    for (size_t i = 0; i < json_array_size(queues); i++)
        if (strcmp(string_at(json_array_get(queues, i), "name"),
                   test_format("heads/%d", world.round)) == 0)
            return integer_at(json_array_get(queues, i), "concurrency");
    test_fail("the queue's setting is lost");
}

static void check_round(void)
{
    const json_t *head = call(world.worker, "timer.runs", "{'name':'head/%d'}", world.round);
    const long long ended = (long long)json_array_size(json_object_get(head, "runs")) +
                            (long long)json_array_size(json_object_get(head, "skips"));
    ck_assert_int_ge(ended, (world.confirmed + 1) / 2);
    ck_assert_int_le(ended, world.sent);
    expect_json(call(world.worker, "timer.get", "{'name':'follower/%d'}", world.round),
                "{'seq':%lld}", ended);
    const long long changes = saved_concurrency() - 1;
    ck_assert_int_ge(changes, world.confirmed / 2);
    ck_assert_int_le(changes, ended);
    world.checked += ended;
    call(world.worker, "timer.cancel", "{'name':'follower/%d'}", world.round);
    call(world.worker, "timer.cancel", "{'name':'head/%d'}", world.round);
    call(world.worker, "queue.set", "{'queue':'heads/%d','unset':['concurrency']}", world.round);
}

void crash_chains_check(const struct daemon *daemon)
{
    world.worker = client_connect(daemon);
    if (world.round > 0)
        check_round();
    const int round = ++world.round;
    call(world.worker, "timer.set",
         "{'name':'head/%d','every':'1d','queue':'heads/%d','history':20,'lease':'1h'}", round,
         round);
    call(world.worker, "timer.set",
         "{'name':'follower/%d','follows':'head/%d','queue':'followers','missed':'all'}", round,
         round);
    call(world.worker, "queue.set", "{'queue':'heads/%d','concurrency':1}", round);
    call(world.worker, "job.take", "{'queue':'heads/%d'}", round);
    world.sent = world.confirmed = 0;
    world.first_id = world.worker->last_id + 1;
}

void crash_chains_sum_up(void)
{
    ck_assert_int_gt(world.checked, 0);
    printf("# %lld saved runs and skips checked, each with its follower\n", world.checked);
}
