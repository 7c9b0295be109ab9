/* libtimerd in a program with its own event loop, and against a peer that is not today's daemon. */
#include <poll.h>
#include <signal.h>
#include <timerd.h>

#include "tests/integration/client/helpers.h"

static bool is_ready(const struct timerd *timerd, nanos patience)
{
    struct pollfd watched = {timerd_fd(timerd), timerd_poll_events(timerd), 0};
    return poll(&watched, 1, (int)(patience / MILLISECOND)) == 1;
}

TEST(sending_to_a_stopped_daemon_never_blocks)
{
    enum {
        REQUESTS = 20000
    };
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = timerd_connect(NULL);
    timerd_use_async(timerd, 1);
    process_signal(daemon->process, SIGSTOP);
    int64_t request = 0;
    for (int i = 0; i < REQUESTS; i++)
        request = timerd_set(
            timerd, &TIMERD_TIMER(.name = "a", .after_ns = HOUR, .lifetime = "memory"), NULL);
    ck_assert_int_eq(request, REQUESTS);
    ck_assert_int_eq(timerd_send(timerd, "timer.get", "{\"name\":\"b\"}"), REQUESTS + 1);
    const struct timerd_event *event;
    ck_assert_int_eq(timerd_next(timerd, 0, &event), 0);
    ck_assert_int_eq(timerd_poll_events(timerd), POLLIN | POLLOUT);

    process_signal(daemon->process, SIGCONT);
    int64_t answered = 0;
    int64_t last_id = 0;
    while (answered <= REQUESTS) {
        ck_assert(is_ready(timerd, PATIENCE));
        while (timerd_next(timerd, 0, &event) > 0) {
            const bool is_right = ++answered <= REQUESTS
                                      ? event->status == TIMERD_OK && event->id > last_id
                                      : event->status == TIMERD_NOT_FOUND && event->message;
            if (event->type != TIMERD_EVENT_REPLY || event->request != answered || !is_right)
                test_fail("reply %lld is %s", (long long)answered, event->json);
            last_id = event->id;
        }
    }
    ck_assert(!is_ready(timerd, 0));
    timerd_close(timerd);
}

TEST(an_event_kept_by_a_blocking_call_wakes_the_loop)
{
    serve(NULL);
    struct timerd *timerd = timerd_connect(NULL);
    timerd_subscribe(timerd, NULL, TIMERD_WITH_CHANGES);
    timerd_set(timerd, &TIMERD_TIMER(.name = "a", .after_ns = HOUR), NULL);
    timerd_call(timerd, "daemon.info", NULL, NULL);
    const struct timerd_event *event;
    ck_assert(is_ready(timerd, 0));
    ck_assert_int_eq(timerd_next(timerd, 0, &event), 1);
    ck_assert(!is_ready(timerd, 0));
    timerd_close(timerd);
}

TEST(numbers_keep_every_digit_and_news_is_passed_on)
{
    const int listener = stand_in_listen();
    struct timerd *timerd = timerd_connect(NULL);
    struct client *peer = stand_in_accept(listener);
    const struct timerd_event *event;
    send_bytes(peer, TEXT("{\"jsonrpc\":\"2.0\",\"method\":\"timer.fired\",\"par"));
    ck_assert_int_eq(timerd_next(timerd, 0, &event), 0);
    ck_assert(!is_ready(timerd, 0));
    send_line(peer, "ams':{'new':[{}],'id':9007199254740991,'due':1798195262.123456789,'late':0."
                    "000000001,'payload':'a\\u0000b'}}");
    ck_assert_int_eq(timerd_next(timerd, -1, &event), 1);
    ck_assert(event->id == 9007199254740991 && event->due_ns == 1798195262123456789 &&
              event->late_ns == 1);
    ck_assert_ptr_null(event->payload);
    ck_assert_str_eq(event->payload_json, "\"a\\u0000b\"");

    notify(peer, "timer.sang", "{'name':'a'}");
    notify(peer, "events.dropped", "{'count':3}");
    send_line(peer, "{'jsonrpc':'2.0','id':1,'error':{'code':99,'message':'no\\u001b[2J'}}");
    ck_assert_int_eq(timerd_cancel(timerd, "a", 0), TIMERD_REFUSED);
    ck_assert_str_eq(timerd_error_message(timerd), "no?[2J");
    timerd_next(timerd, -1, &event);
    ck_assert(event->type == TIMERD_EVENT_OTHER && strcmp(event->method, "timer.sang") == 0);
    timerd_next(timerd, -1, &event);
    ck_assert(event->type == TIMERD_EVENT_DROPPED && event->count == 3);
    timerd_close(timerd);
}

TEST_EACH(a_stranger_on_the_socket_ends_the_connection, 4)
{
    char *deep = test_format("{'result':%50000s", "");
    memset(strchr(deep, ' '), '[', 50000);
    const char *const lines[] = {"-ERR unknown command", "{'id':1}", "{'result':{'count':1}", deep};
    const int listener = stand_in_listen();
    struct timerd *timerd = timerd_connect(NULL);
    send_line(stand_in_accept(listener), "%s", lines[_i]);
    ck_assert_int_eq(timerd_cancel(timerd, "a", 0), TIMERD_DISCONNECTED);
    expect_text(timerd_error_message(timerd), "protocol");
    timerd_close(timerd);
}
