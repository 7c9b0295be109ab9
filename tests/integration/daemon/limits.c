/* The limits on one request, each on both sides of its edge. */
#include "tests/integration/daemon/scene.h"

TEST(a_line_may_have_one_mebibyte)
{
    struct client *client = bare_scene();
    const char *request = "{'jsonrpc':'2.0','id':1,'method':'daemon.info'}";
    const char *padding = repeat(" ", MIB - strlen(request));
    send_line(client, "%s%s\n%s%s\r\n%s %s", request, padding, request, padding, request, padding);
    expect_json(next_reply(client), "{'id':1,'result':{}}");
    expect_json(next_reply(client), "{'id':1,'result':{}}");
    expect_words(expect_error(next_reply(client), "limit", NULL), "line");
    expect_no_event(client);
}

TEST(the_rest_of_a_long_line_is_discarded_unbuffered)
{
    struct client *client = bare_scene();
    const struct text block = text_of(repeat("x", MIB));
    send_bytes(client, block);
    send_bytes(client, block);
    expect_error(next_reply(client), "limit", NULL);
    const long long before = status_field(client->daemon, "VmRSS");
    for (int i = 0; i < 48; i++)
        send_bytes(client, block);
    if (!SANITIZED)
        ck_assert_int_lt(status_field(client->daemon, "VmRSS") - before, 8192);
    send_line(client, "{'jsonrpc':'2.0','id':'tail','method':'daemon.info'}");
    expect_no_event(client);
}

TEST_EACH(a_line_may_have_65536_values, 2)
{
    /* Seven values are the request's own. */
    const char *last = _i ? "'\\u0000'" : "0";
    struct client *client = bare_scene();
    expect_invalid(client, "x", "daemon.info", "{'x':[%s%s]}", repeat("0,", 65536 - 7), last);
    expect_words(expect_refusal(client, "limit", NULL, "daemon.info", "{'x':[%s%s]}",
                                repeat("0,", 65536 - 6), last),
                 "values");
}

TEST(a_payload_may_have_64_kibibytes_once_compact)
{
    struct client *client = scene();
    const char *text = repeat("x", 64 * KIB - 4);
    set(client, "t", "'after':1,'payload':[  '%s'  ]", text);
    set(client, "t", "'after':1,'payload':['%s']", repeat("\\u0078", 64 * KIB - 4));
    expect_refusal(client, "limit", "payload", "timer.set",
                   "{'name':'t','after':1,'payload':['x%s']}", text);
    tick(client, 1);
    ck_assert(strcmp(string_at(expect_fired(client, "{}"), "payload.0"), text) == 0);
}

TEST(nesting_may_be_2048_deep)
{
    struct client *client = scene();
    const char *deep = test_format("%s%s", repeat("[", 2046), repeat("]", 2046));
    set(client, "t", "'after':1,'payload':%s", deep);
    get(client, "t");
    ck_assert(line_has(client, deep));
    const char *message = expect_refusal(client, "parse_error", NULL, "timer.set",
                                         "{'name':'t','after':1,'payload':[%s]}", deep);
    ck_assert_msg(strstr(message, "depth") || strstr(message, "nest"), "%s", message);
}

TEST(numbers_of_any_size_keep_their_digits_through_a_restart)
{
    struct daemon *daemon = daemon_start(NULL);
    const char *numbers =
        "[9223372036854775808,-100000000000000000000,123456789012345678.12,1e400]";
    call(client_connect(daemon), "timer.set", "{'name':'t','after':999,'payload':%s}", numbers);
    daemon_restart(daemon);
    struct client *client = client_connect(daemon);
    send_request(client, "timer.get", "{'name':'t'}");
    ck_assert(next_line(client) && line_has(client, numbers));
}

TEST(a_batch_may_have_a_thousand_requests)
{
    struct client *client = scene();
    set(client, "t", "'every':1");
    const char *request =
        "{'jsonrpc':'2.0','id':1,'method':'timer.shift','params':{'name':'t','by':1}}";
    send_line(client, "[%s%s]", repeat(test_format("%s,", request), 1001), request);
    json_t *replies = next_reply(client);
    ck_assert_uint_eq(json_array_size(replies), 1002);
    expect_json(json_at(replies, "999"), "{'result':{'due':1001}}");
    expect_error(expect_json(json_at(replies, "1000"), "{'id':1}"), "limit", NULL);
    expect_error(json_at(replies, "1001"), "limit", NULL);
    expect_timer(client, "t", "{'due':1001}");
}

TEST(a_batch_may_have_16_mebibytes_of_replies)
{
    struct client *client = scene();
    set(client, "t", "'after':1,'payload':'%s'", repeat("x", 64 * KIB - 2));
    send_line(client, "[%s{'jsonrpc':'2.0','id':2,'method':'timer.cancel','params':{'name':'t'}}]",
              repeat("{'jsonrpc':'2.0','id':1,'method':'timer.get','params':{'name':'t'}},", 300));
    const json_t *replies = next_reply(client);
    ck_assert_uint_eq(json_array_size(replies), 301);
    ck_assert_ptr_nonnull(json_object_get(json_at(replies, "253"), "result"));
    expect_error(json_at(replies, "256"), "limit", NULL);
    expect_error(json_at(replies, "300"), "limit", NULL);
    get(client, "t");
}

static const char *patterns(const char *suffix, int from, int to)
{
    struct buffer list = {0};
    for (int i = from; i < to; i++)
        buffer_printf(&list, "%s'p%d%s'", i > from ? "," : "", i, suffix);
    buffer_add_byte(&list, '\0');
    return test_keep(list.bytes);
}

TEST(a_connection_may_have_a_thousand_wildcard_patterns)
{
    struct client *client = bare_scene();
    call(client, "subscribe", "{'match':[%s]}", patterns("*", 0, 600));
    expect_refusal(client, "limit", NULL, "subscribe", "{'match':[%s]}", patterns("*", 600, 1001));
    const json_t *rest = call(client, "subscribe", "{'match':[%s]}", patterns("*", 600, 1000));
    expect_refusal(client, "limit", NULL, "subscribe", "{'match':'one*more'}");
    call(client, "subscribe", "{'match':[%s]}", patterns("", 0, 3000));
    call(another(client), "subscribe", "{'match':'one*more'}");
    call(client, "unsubscribe", "{'subscription':%lld}", integer_at(rest, "subscription"));
    call(client, "subscribe", "{'match':'one*more'}");
}
