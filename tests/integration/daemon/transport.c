/* Framing and order on a connection. */
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "tests/integration/daemon/scene.h"

#define INFO "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"daemon.info\"}"

static void expect_info(struct client *client)
{
    expect_json(next_reply(client), "{'jsonrpc':'2.0','id':1,'result':{'protocol':1}}");
}

TEST(lines_may_have_a_byte_order_mark_crlf_and_blanks_between)
{
    struct client *client = bare_scene();
    send_bytes(client, TEXT("\xef\xbb\xbf" INFO "\r\n\r\n\n \t \n  " INFO "\t \r\n"));
    expect_info(client);
    expect_info(client);
    expect_no_event(client);
}

TEST(a_request_may_arrive_a_byte_at_a_time)
{
    struct client *client = bare_scene();
    struct client *other = another(client);
    const struct text request = TEXT("\xef\xbb\xbf" INFO "\r\n");
    for (size_t i = 0; i < request.length; i++) {
        send_bytes(client, (struct text){request.bytes + i, 1});
        call(other, "daemon.info", "{}");
    }
    expect_info(client);
}

TEST(members_may_come_in_any_order_spaced_and_escaped)
{
    struct client *client = bare_scene();
    send_line(client, " { 'params' : { 'aft\\u0065r' : '1\\u0068' , 'name' : 'a\\/\\u00e9' } , "
                      "'m\\u0065thod' : 'timer\\u002eset' , 'id' : 7 , 'jsonrpc' : '2\\u002e0' } ");
    expect_json(next_reply(client), "{'id':7,'result':{'outcome':'created'}}");
    expect_timer(client, "a/é", "{'after':3600}");
}

TEST(pipelined_requests_take_effect_and_are_answered_in_order)
{
    struct client *client = bare_scene();
    for (int i = 0; i < 200; i++) {
        send_request(client, "timer.set", "{'name':'t','after':'1h','payload':%d,'lifetime':'%s'}",
                     i, i % 3 ? "memory" : "durable");
        send_request(client, "timer.get", "{'name':'t'}");
        send_request(client, "timer.cancel", "{'match':'*'}");
    }
    for (int i = 0; i < 200; i++) {
        expect_json(next_reply(client), "{'id':%d,'result':{'outcome':'created'}}", 3 * i + 1);
        expect_json(next_reply(client), "{'id':%d,'result':{'payload':%d}}", 3 * i + 2, i);
        expect_json(next_reply(client), "{'id':%d,'result':{'count':1}}", 3 * i + 3);
    }
}

TEST_EACH(no_firing_follows_the_reply_to_a_cancel_or_pause, 4)
{
    struct client *client = scene();
    call(client, "timer.set", "{'name':'t','every':'100us','missed':'all','lifetime':'%s'}",
         _i / 2 ? "memory" : "durable");
    expect_fired(client, "{'name':'t'}");
    call(client, _i % 2 ? "timer.cancel" : "timer.pause", "{'name':'t'}");
    const size_t before_the_reply = json_array_size(client->events);
    let_pass(client, "5ms");
    pending_events(client);
    ck_assert_uint_eq(json_array_size(client->events), before_the_reply);
}

TEST(a_timers_firing_follows_the_reply_that_gives_its_id)
{
    struct client *client = scene();
    send_request(client, "timer.set", "{'name':'t','after':0}");
    const long long id = integer_at(next_message(client), "result.id");
    expect_fired(client, "{'id':%lld}", id);
}

TEST(notifications_raised_in_a_batch_precede_its_reply)
{
    struct client *client = scene();
    send_line(client,
              "[{'jsonrpc':'2.0','id':1,'method':'timer.set','params':{'name':'t','after':9}},"
              "{'jsonrpc':'2.0','id':2,'method':'timer.trigger','params':{'name':'t'}},"
              "{'jsonrpc':'2.0','id':3,'method':'daemon.info'}]");
    expect_fired(client, "{'name':'t'}");
    expect_json(next_message(client), "[{'id':1},{'id':2,'result':{'count':1}},{'id':3}]");
}

TEST(a_bad_line_gets_an_error_and_the_connection_goes_on)
{
    const struct text lines[] = {
        TEXT("hello"),        TEXT("{\"a\":}"),       TEXT("{} {}"),      TEXT(INFO " x"),
        TEXT(INFO INFO),      TEXT("{\"a\":1,}"),     TEXT("[1,]"),       TEXT("\"\xff\""),
        TEXT("\"\xc0\xaf\""), TEXT("\"\\ud800\""),    TEXT("\"\\x\""),    TEXT("\"a\tb\""),
        TEXT("\0"),           TEXT("{\"a\":\"\0\"}"), TEXT("{\"a\":01}"), TEXT("{\"a\":NaN}"),
        TEXT("{'a':1}"),      TEXT("[1e]"),           TEXT("\x1b[2J"),    TEXT("\"\xed\xa0\x80\""),
        TEXT(INFO "\0"),      TEXT("[" INFO ",]"),
    };
    struct client *client = bare_scene();
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        send_bytes(client, lines[i]);
        send_bytes(client, TEXT("\n" INFO "\n"));
        json_t *reply = expect_json(next_reply(client), "{'id':%s,'error':{'code':-32700}}",
                                    strncmp(lines[i].bytes, INFO, strlen(INFO)) ? "null" : "1");
        expect_words(expect_error(reply, "parse_error", NULL), "column");
        expect_info(client);
    }
}

TEST(a_parse_error_gives_the_column_and_says_when_the_line_stops_short)
{
    struct client *client = bare_scene();
    send_line(client, "{'jsonrpc':'2.0',?}");
    const char *message = expect_error(next_reply(client), "parse_error", NULL);
    expect_words(message, "column 18");
    ck_assert_ptr_null(strstr(message, "one line"));

    const char *const short_lines[] = {"{", "[", "{'jsonrpc':'2.0',", "{'jsonrpc':'2", "{'a':"};
    for (size_t i = 0; i < COUNT_OF(short_lines); i++) {
        send_line(client, "%s", short_lines[i]);
        expect_words(expect_error(next_reply(client), "parse_error", NULL), "one line");
    }
}

TEST(a_request_that_is_broken_at_its_end_does_nothing)
{
    struct client *client = bare_scene();
    const char *good = "{'jsonrpc':'2.0','method':'timer.set','params':{'name':'t','after':9}}";
    send_line(client, "%s}\n[%s,?]", good, good);
    expect_error(next_reply(client), "parse_error", NULL);
    expect_error(next_reply(client), "parse_error", NULL);
    expect_absent(client, "t");
}

TEST(at_end_of_input_all_is_answered_and_then_the_connection_closes)
{
    struct client *client = bare_scene();
    fill(client, "t", 5000, "'after':'1h','lifetime':'memory'");
    send_request(client, "timer.set", "{'name':'kept','after':'1h'}");
    send_request(client, "timer.list", "{'limit':3000}");
    send_request(client, "timer.cancel", "{'match':'t*'}");
    send_bytes(client, TEXT(INFO));
    shutdown(client->fd, SHUT_WR);
    expect_json(next_reply(client), "{'result':{'outcome':'created'}}");
    expect_json(next_reply(client), "{'result':{'timers':'<any>'}}");
    expect_json(next_reply(client), "{'result':{'count':5000}}");
    expect_info(client);
    ck_assert(!next_line(client));
}

TEST(requests_take_effect_though_the_client_leaves_without_reading)
{
    struct client *client = bare_scene();
    struct client *watcher = watcher_of(client);
    call(client, "daemon.info", "{}");
    process_signal(client->daemon->process, SIGSTOP);
    for (int i = 0; i < 100; i++)
        send_request(client, "timer.set", "{'name':'t%d','after':'1h'}", i);
    client_close(client);
    process_signal(client->daemon->process, SIGCONT);
    for (int i = 0; i < 100; i++)
        expect_change(watcher, test_format("t%d", i), "created");
}

TEST_EACH(an_end_of_input_that_comes_with_a_request_is_noticed, 3)
{
    struct client *observer = bare_scene();
    struct client *client = another(observer);
    call(client, "daemon.info", "{}");
    /* Closing with a reply unread is an error to the kernel, which reports it in another way. */
    if (_i == 2) {
        send_request(client, "daemon.info", "{}");
        poll(&(struct pollfd){.fd = client->fd, .events = POLLIN}, 1, -1);
    }
    process_signal(observer->daemon->process, SIGSTOP);
    send_request(client, "daemon.info", "{}");
    if (_i == 0)
        shutdown(client->fd, SHUT_WR);
    else
        client_close(client);
    process_signal(observer->daemon->process, SIGCONT);
    WAIT_UNTIL(stat_of(observer, "connections") == 1);
}

TEST(a_descriptor_sent_with_a_request_does_not_hide_the_next_one)
{
    struct client *client = bare_scene();
    call(client, "daemon.info", "{}");
    union {
        struct cmsghdr header;
        char bytes[CMSG_SPACE(sizeof(int))];
    } control = {.header = {.cmsg_len = CMSG_LEN(sizeof(int)),
                            .cmsg_level = SOL_SOCKET,
                            .cmsg_type = SCM_RIGHTS}};
    const int descriptor = STDERR_FILENO;
    memcpy(CMSG_DATA(&control.header), &descriptor, sizeof descriptor);
    const struct msghdr message = {.msg_iov = &(struct iovec){INFO "\n", strlen(INFO) + 1},
                                   .msg_iovlen = 1,
                                   .msg_control = &control,
                                   .msg_controllen = sizeof control};
    process_signal(client->daemon->process, SIGSTOP);
    ck_assert_int_gt(sendmsg(client->fd, &message, 0), 0);
    send_bytes(client, TEXT(INFO "\n"));
    process_signal(client->daemon->process, SIGCONT);
    expect_info(client);
    expect_info(client);
}

TEST(a_client_that_dies_in_mid_line_harms_nobody)
{
    struct client *client = bare_scene();
    struct client *dying = another(client);
    call(dying, "subscribe", "{}");
    send_bytes(dying, TEXT("{\"jsonrpc\":\"2.0\",\"method\":\"timer.set\",\"params\":{\"name\":"));
    client_close(dying);
    WAIT_UNTIL(stat_of(client, "connections") == 1);
    expect_stats(client, "{'timers':0}");
}

TEST(an_unknown_param_is_an_error_that_suggests_the_right_one)
{
    struct client *client = bare_scene();
    expect_words(expect_invalid(client, "evrey", "timer.set", "{'name':'t','after':9,'evrey':1}"),
                 "every");
    expect_invalid(client, "x", "daemon.info", "{'x':1}");
    expect_invalid(client, "x", "timer.set", "{'name':'t','after':9,'x':null}");
    expect_invalid(client, NULL, "timer.set", "{'name':'t','after':9,'%s':1}", repeat("é", 500));
    expect_words(expect_refusal(client, "unknown_method", NULL, "timer.cancle", "{}"),
                 "timer.cancel");
    expect_absent(client, "t");
}

TEST(null_for_an_optional_param_means_absent)
{
    struct client *client = bare_scene();
    call(client, "timer.set",
         "{'name':'t','after':9,'at':null,'every':null,'cron':null,'calendar':null,'tz':null,"
         "'times':null,'until':null,'clock':null,'missed':null,'grace':null,'jitter':null,"
         "'priority':null,'paused':null,'payload':null,'if_exists':null,'lifetime':null,"
         "'retain':null,'queue':null,'lease':null,'attempts':null,'backoff':null}");
    expect_timer(client, "t", "{'clock':'boottime','payload':'<absent>','queue':'<absent>'}");
    expect_count(1, client, "timer.cancel", "{'name':'t','match':null,'id':null}");
    expect_invalid(client, "name", "timer.set", "{'name':null,'after':9}");
}
