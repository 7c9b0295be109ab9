/* timerd_use_reconnect() through restarts of the real daemon. `./dev compat` runs this on the
 * released daemon too, so it uses nothing newer. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/integration/library/program.h"

static void fire(struct client *client, const char *name)
{
    call(client, "timer.set", "{'name':'%s','after':'1h'}", name);
    call(client, "timer.trigger", "{'name':'%s'}", name);
}

static struct client *crash(struct daemon *daemon)
{
    daemon_kill(daemon);
    daemon_launch(daemon);
    return client_connect(daemon);
}

static void expect_firing(struct timerd *timerd, const char *name)
{
    ck_assert_str_eq(program_next(timerd, TIMERD_EVENT_FIRED)->name, name);
}

/* Gives the event's `complete`. */
static bool expect_return(struct timerd *timerd)
{
    program_next(timerd, TIMERD_EVENT_AWAY);
    return program_next(timerd, TIMERD_EVENT_RECONNECTED)->complete;
}

TEST_EACH(a_subscription_resumes_after_each_crash, STYLE_COUNT)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct timerd *timerd = program_connect(_i, TIMERD_RECONNECT);
    timerd_subscribe(timerd, "a/*", 0);
    for (int round = 0; round < 3; round++) {
        fire(client, "a/before");
        expect_firing(timerd, "a/before");
        client = crash(daemon);
        fire(client, "a/meanwhile");
        fire(client, "other");
        ck_assert(!expect_return(timerd));
        expect_firing(timerd, "a/meanwhile");
        program_expect_no_event(timerd);
    }
}

TEST_EACH(a_firing_that_two_subscriptions_match_comes_once, STYLE_COUNT)
{
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = program_connect(_i, TIMERD_RECONNECT);
    timerd_subscribe(timerd, "a/*", 0);
    timerd_subscribe(timerd, "*/tea", 0);
    fire(crash(daemon), "a/tea");
    program_next(timerd, TIMERD_EVENT_AWAY);
    expect_firing(timerd, "a/tea");
    program_next(timerd, TIMERD_EVENT_RECONNECTED);
    program_expect_no_event(timerd);
}

TEST(subscriptions_keep_their_numbers)
{
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = program_connect(BLOCKING, TIMERD_RECONNECT);
    const int64_t a = timerd_subscribe(timerd, "a", 0);
    const int64_t b = timerd_subscribe(timerd, "b", 0);
    const int64_t c = timerd_subscribe(timerd, "c", 0);
    const char *const format = "{\"subscription\":%lld}";
    ck_assert_int_eq(timerd_call(timerd, "unsubscribe", test_format(format, (long long)a), NULL),
                     0);
    struct client *client = crash(daemon);
    expect_return(timerd);
    ck_assert_int_gt(timerd_subscribe(timerd, "d", 0), c);
    ck_assert_int_eq(timerd_call(timerd, "unsubscribe", test_format(format, (long long)b), NULL),
                     0);
    for (const char *const *name = ARGS("a", "b", "c", "d"); *name; name++)
        fire(client, *name);
    expect_firing(timerd, "c");
    expect_firing(timerd, "d");
    program_expect_no_event(timerd);
}

TEST_EACH(queues_are_taken_again_and_a_job_in_hand_can_be_acked, STYLE_COUNT)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    struct timerd *timerd = program_connect(_i, TIMERD_RECONNECT);
    timerd_take(timerd, "kept", 1);
    timerd_take(timerd, "left", 1);
    timerd_take(timerd, "left", 0);
    call(client, "timer.set", "{'name':'a','after':0,'queue':'kept','lease':'1h'}");
    const char *job = test_format("%s", program_next(timerd, TIMERD_EVENT_JOB)->job);
    call(client, "timer.set", "{'name':'saves the assignment','after':'1h'}");
    client = crash(daemon);
    ck_assert(expect_return(timerd));
    ck_assert_int_eq(timerd_ack(timerd, job, NULL), 1);
    call(client, "timer.set", "{'name':'b','after':0,'queue':'left'}");
    call(client, "timer.set", "{'name':'c','after':0,'queue':'kept'}");
    ck_assert_str_eq(program_next(timerd, TIMERD_EVENT_JOB)->name, "c");
    program_expect_no_event(timerd);
}

TEST_EACH(the_namespace_is_restored_whatever_else_is, 2)
{
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd =
        program_connect(BLOCKING, _i ? TIMERD_RECONNECT_NAMESPACE_ONLY : TIMERD_RECONNECT);
    const char *group = test_format("{\"gid\":%u}", (unsigned)getegid());
    ck_assert_int_eq(timerd_call(timerd, "namespace.use", group, NULL), 0);
    timerd_subscribe(timerd, NULL, TIMERD_WITH_CHANGES);
    struct client *client = crash(daemon);
    /* This is the first that the library hears of the crash, and nothing of it was written. */
    ck_assert_int_eq(timerd_set(timerd, &TIMERD_TIMER(.name = "a", .after_ns = HOUR), NULL),
                     TIMERD_CREATED);
    call(client, "namespace.use", "%s", group);
    get_timer(client, "a");
    expect_return(timerd);
    if (!_i)
        program_next(timerd, TIMERD_EVENT_CHANGED);
    program_expect_no_event(timerd);
}

TEST(a_namespace_that_was_refused_is_not_exchanged_for_the_users_own)
{
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = program_connect(BLOCKING, TIMERD_RECONNECT);
    ck_assert_int_eq(timerd_call(timerd, "namespace.use", "{}", NULL), TIMERD_INVALID_PARAMS);
    crash(daemon);
    ck_assert_int_eq(timerd_set(timerd, &TIMERD_TIMER(.name = "a"), NULL), TIMERD_DISCONNECTED);
}

TEST_EACH(a_request_in_doubt_fails_and_is_not_sent_again, STYLE_COUNT)
{
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = program_connect(_i, TIMERD_RECONNECT);
    process_signal(daemon->process, SIGSTOP);
    const int64_t request = timerd_send(timerd, "timer.set", "{\"name\":\"a\",\"after\":\"1h\"}");
    struct client *client = crash(daemon);
    const struct timerd_event *reply = program_next(timerd, TIMERD_EVENT_REPLY);
    ck_assert(reply->request == request && reply->status == TIMERD_AWAY && reply->message);
    expect_return(timerd);
    program_expect_no_event(timerd);
    expect_json(call(client, "daemon.stats", "{}"), "{'timers':0}");
}

TEST_EACH(a_request_waits_for_the_daemon_unless_it_times_out, STYLE_COUNT)
{
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = program_connect(_i, TIMERD_RECONNECT);
    daemon_stop(daemon);
    program_next(timerd, TIMERD_EVENT_AWAY);
    const int64_t request = timerd_send(timerd, "timer.set", "{\"name\":\"a\",\"after\":\"1h\"}");
    timerd_use_timeout(timerd, 30);
    ck_assert_int_eq(timerd_set(timerd, &TIMERD_TIMER(.name = "b", .after_ns = HOUR), NULL),
                     TIMERD_TIMED_OUT);
    daemon_launch(daemon);
    program_next(timerd, TIMERD_EVENT_RECONNECTED);
    const struct timerd_event *reply = program_next(timerd, TIMERD_EVENT_REPLY);
    ck_assert(reply->request == request && reply->status == TIMERD_OK);
    program_expect_no_event(timerd);
    expect_json(call(client_connect(daemon), "timer.list", "{}"), "{'timers':[{'name':'a'}]}");
}

TEST(a_request_need_not_wait)
{
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = program_connect(BLOCKING, TIMERD_RECONNECT_NO_WAIT);
    daemon_stop(daemon);
    for (int i = 0; i < 2; i++)
        ck_assert_int_eq(timerd_cancel(timerd, "a", 0), TIMERD_AWAY);
    daemon_launch(daemon);
    ck_assert_int_eq(timerd_cancel(timerd, "a", 0), 0);
    expect_return(timerd);
}

TEST(a_poll_loop_sleeps_while_the_daemon_is_away)
{
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = program_connect(POLLED, TIMERD_RECONNECT);
    daemon_stop(daemon);
    const nanos start = monotonic_now();
    program_next(timerd, TIMERD_EVENT_AWAY);
    timerd_send(timerd, "daemon.info", NULL);
    for (int wake = 0; wake < 4; wake++) {
        const struct timerd_event *event;
        poll(&(struct pollfd){timerd_fd(timerd), timerd_poll_events(timerd), 0}, 1, -1);
        ck_assert_int_eq(timerd_next(timerd, 0, &event), 0);
    }
    ck_assert_int_ge(monotonic_now() - start, 40 * MILLISECOND);
}

TEST_EACH(a_new_store_is_heard_from_its_first_firing, STYLE_COUNT)
{
    struct daemon *daemon;
    struct client *client = serve(&daemon);
    for (int i = 0; i < 3; i++)
        fire(client, "old");
    struct timerd *timerd = program_connect(_i, TIMERD_RECONNECT);
    timerd_subscribe(timerd, NULL, 0);
    daemon->state_dir = test_format("%s/another", daemon->folder);
    fire(crash(daemon), "new");
    ck_assert(!expect_return(timerd));
    expect_firing(timerd, "new");
    program_expect_no_event(timerd);
}

TEST_EACH(a_daemon_of_another_uid_is_refused, STYLE_COUNT)
{
    require_root();
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = program_connect(_i, TIMERD_RECONNECT);
    timerd_take(timerd, "q", 1);
    daemon_stop(daemon);
    struct daemon *stranger = daemon_new();
    stranger->as = &(struct identity){.uid = 61001, .gid = 61001};
    daemon_launch(stranger);
    unlink(daemon->socket);
    ck_assert_int_eq(symlink(stranger->socket, daemon->socket), 0);
    program_next(timerd, TIMERD_EVENT_AWAY);
    const struct timerd_event *event;
    ck_assert_int_eq(program_try_next(timerd, &event), TIMERD_DISCONNECTED);
    expect_text(timerd_error_message(timerd), "uid 61001");
    expect_json(call(client_connect(stranger), "queue.list", "{}"), "{'queues':[]}");
}

TEST(a_relative_path_outlasts_a_change_of_folder)
{
    struct daemon *daemon;
    serve(&daemon);
    ck_assert_int_eq(chdir(daemon->folder), 0);
    setenv("TIMERD_SOCKET", "timerd.sock", 1);
    struct timerd *timerd = program_connect(BLOCKING, TIMERD_RECONNECT);
    ck_assert_int_eq(chdir("/"), 0);
    crash(daemon);
    expect_return(timerd);
}

TEST(reconnecting_can_be_turned_off)
{
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = program_connect(BLOCKING, TIMERD_RECONNECT);
    ck_assert_int_eq(timerd_use_reconnect(timerd, 8), TIMERD_INVALID_PARAMS);
    daemon_stop(daemon);
    program_next(timerd, TIMERD_EVENT_AWAY);
    ck_assert_int_eq(timerd_use_reconnect(timerd, 0), TIMERD_OK);
    ck_assert_int_eq(timerd_cancel(timerd, "a", 0), TIMERD_DISCONNECTED);
}
