/* Runs the commands of docs/applications.md, as they are written there. Its Python and
 * JavaScript are run in tests/packages/. */
#include "tests/integration/recipes/reader.h"

static struct reader follow(const char *heading, struct daemon *daemon)
{
    return reader_follow("docs/applications.md", heading, daemon);
}

static void expect_queue(const struct reader *reader, const char *members)
{
    WAIT_UNTIL(json_matches(call(reader->client, "queue.list", "{}"),
                            json_parse(text_of(test_format("{\"queues\":[{%s}]}", members)))));
}

static void set_hooks(const struct reader *reader, const char *customer, int count)
{
    for (int i = 0; i < count; i++)
        call(reader->client, "timer.set",
             "{'name':'hook/%s%d','after':0,'queue':'hooks','key':'%s','attempts':1}", customer, i,
             customer);
}

TEST(failed_events_are_sent_again)
{
    const struct reader reader = follow("A webhook with retries", daemon_start(NULL));
    set_hooks(&reader, "acme", 2);
    reader_start(&reader, "timerctl work hooks -- test -e up");
    expect_queue(&reader, "\"failed\":2");
    reader_run(&reader, "touch up");
    ck_assert_ptr_nonnull(strstr(reader_run(&reader, reader_block(&reader, 0)), "hook/acme1"));
    expect_queue(&reader, "\"failed\":0,\"succeeded\":2");
}

TEST(rate)
{
    const struct reader reader = follow("Limits and fairness", daemon_start_fake(NULL));
    reader_run(&reader, reader_block(&reader, 0));
    set_hooks(&reader, "acme", 9);
    reader_start(&reader, "timerctl work hooks --jobs 8 -- true");
    expect_queue(&reader, "\"succeeded\":1,\"waiting\":8");
    advance_time(reader.client, "2.5s");
    expect_queue(&reader, "\"succeeded\":3,\"waiting\":6");
}

TEST(fairness)
{
    const struct reader reader = follow("Limits and fairness", daemon_start(NULL));
    reader_provide(&reader, "deliver",
                   "case $TIMERD_NAME in */large*) exec sleep 600;; esac; echo small is done");
    reader_run(&reader, reader_block(&reader, 1));
    set_hooks(&reader, "large", 12);
    set_hooks(&reader, "small", 1);
    process_await(reader_start(&reader, "timerctl work hooks --jobs 8 -- ./deliver"),
                  "small is done");
    expect_queue(&reader, "\"assigned\":2,\"waiting\":10");
    reader_run(&reader, "timerctl cancel --kill 'hook/*'");
}

/* The machine has no group called shop, and a number does as well. */
static const char *shop_block(const struct reader *reader, int index)
{
    return reader_block_with(reader, index, "shop", "61000");
}

TEST(order_expiry)
{
    require_root();
    const gid_t shop = 61000;
    const struct identity web = {61001, 61001, &shop, 1};
    const struct identity worker = {61002, 61002, &shop, 1};
    struct reader reader = follow("In any other language", daemon_start(NULL));
    reader_provide(&reader, "expire-order", "echo \"$(id -u) expired $TIMERD_PAYLOAD\"");
    struct client *client = client_connect_as(reader.daemon, web);
    call(client, "namespace.use", "{'gid':%u}", shop);

    reader.as = &web;
    reader_run(&reader, test_format("for ORDER in 41 42; do %s done", shop_block(&reader, 0)));
    reader_run(&reader, test_format("ORDER=41; %s", shop_block(&reader, 1)));
    expect_refusal(client, "not_found", NULL, "timer.get", "{'name':'order/41'}");
    call(client, "timer.shift", "{'name':'order/42','by':'-30m'}");
    reader.as = &worker;
    process_await(reader_start(&reader, shop_block(&reader, 2)), "61002 expired 42\n");
    WAIT_UNTIL(json_object_get(try_call(client, "timer.get", "{'name':'order/42'}"), "error"));
}
