/* libtimerd in a program that blocks. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/integration/library/program.h"

TEST(a_timer_is_set_and_fires)
{
    serve(NULL);
    struct timerd *timerd = program_connect(BLOCKING, 0);
    int64_t id;
    ck_assert_int_gt(timerd_subscribe(timerd, "tea", 0), 0);
    ck_assert_int_eq(
        timerd_set(timerd,
                   &TIMERD_TIMER(.name = "tea", .after_ns = MILLISECOND, .payload = "a \"b\"\né"),
                   &id),
        TIMERD_CREATED);
    const struct timerd_event *event = program_next(timerd, TIMERD_EVENT_FIRED);
    ck_assert_str_eq(event->name, "tea");
    ck_assert_str_eq(event->payload, "a \"b\"\né");
    ck_assert_str_eq(event->payload_json, "\"a \\\"b\\\"\\né\"");
    ck_assert(event->id == id && event->seq == 1 && event->count == 1 && event->last);
    ck_assert_int_eq(event->serial, integer_at(json_parse(text_of(event->json)), "serial"));
    ck_assert_int_ge(event->time_ns, event->due_ns);
    ck_assert_int_eq(timerd_next(timerd, 1, &event), 0);
    ck_assert_ptr_null(event);
}

TEST(every_member_reaches_the_daemon)
{
    struct client *client = serve(NULL);
    struct timerd *timerd = program_connect(BLOCKING, 0);
    ck_assert_int_eq(
        timerd_set(timerd,
                   &TIMERD_TIMER(.name = "a", .at_ns = 7000000000123456789, .every_ns = MINUTE,
                                 .until_ns = 7100000000 * SECOND, .times = 4, .clock = "realtime",
                                 .missed = "skip", .grace_ns = TIMERD_ZERO, .jitter_ns = 2 * SECOND,
                                 .retain_ns = 3 * SECOND, .priority = -7, .paused = 1,
                                 .lifetime = "memory", .queue = "q", .lease_ns = 5 * SECOND,
                                 .backoff_ns = 6 * SECOND, .attempts = TIMERD_ZERO,
                                 .payload_json = "{\n\"x\": 0.1}"),
                   NULL),
        TIMERD_CREATED);
    expect_json(get_timer(client, "a"), "{'every':60,'until':7100000000,'times':4,'missed':'skip','"
                                        "grace':0,'jitter':2,'retain':3,'priority':-7,"
                                        "'paused':true,'lifetime':'memory','queue':'q','lease':5,'"
                                        "backoff':6,'attempts':0,'payload':{'x':0.1}}");
    const char *result;
    ck_assert_int_eq(timerd_call(timerd, "timer.get", "{\n\"name\": \"a\"\n}", &result), 0);
    expect_text(result, "\"at\":7000000000.123456789");

    ck_assert_int_eq(timerd_set(timerd,
                                &TIMERD_TIMER(.name = "a", .cron = "0 3 * * *", .tz = "Asia/Tokyo"),
                                NULL),
                     TIMERD_REPLACED);
    ck_assert_int_eq(
        timerd_set(timerd, &TIMERD_TIMER(.name = "a", .calendar = "daily", .if_exists = "keep"),
                   NULL),
        TIMERD_KEPT);
    ck_assert_int_eq(timerd_set(timerd,
                                &TIMERD_TIMER(.name = "a", .payload = "new", .if_exists = "update"),
                                NULL),
                     TIMERD_UPDATED);
    expect_json(get_timer(client, "a"), "{'cron':'0 3 * * *','tz':'Asia/Tokyo','payload':'new'}");
}

TEST(events_that_come_during_calls_are_kept_in_order)
{
    serve(NULL);
    struct timerd *timerd = program_connect(BLOCKING, 0);
    int64_t id;
    timerd_subscribe(timerd, NULL, TIMERD_WITH_CHANGES);
    timerd_set(timerd, &TIMERD_TIMER(.name = "g/a", .after_ns = HOUR), &id);
    ck_assert_int_eq(timerd_pause(timerd, "g/*", 0), 1);
    ck_assert_int_eq(timerd_resume(timerd, "g/a", id + 1), TIMERD_NOT_FOUND);
    ck_assert_int_eq(timerd_resume(timerd, "g/a", id), 1);
    const struct timerd_event *first = program_next(timerd, TIMERD_EVENT_CHANGED);
    ck_assert_int_eq(timerd_cancel(timerd, first->name, first->id), 1);
    ck_assert_int_eq(timerd_cancel(timerd, first->name, 0), 0);
    ck_assert_str_eq(first->change, "created");
    for (const char *const *change = ARGS("paused", "resumed", "cancelled"); *change; change++)
        ck_assert_str_eq(program_next(timerd, TIMERD_EVENT_CHANGED)->change, *change);
}

TEST(a_job_is_retried_and_acked)
{
    struct client *client = serve(NULL);
    struct timerd *timerd = program_connect(BLOCKING, 0);
    ck_assert_int_eq(timerd_take(timerd, "q", 1), 0);
    timerd_set(
        timerd,
        &TIMERD_TIMER(.name = "a", .queue = "q", .backoff_ns = TIMERD_ZERO, .retain_ns = HOUR),
        NULL);
    const struct timerd_event *job = program_next(timerd, TIMERD_EVENT_JOB);
    ck_assert(job->attempt == 1 && job->lease_ns == 30 * SECOND && strcmp(job->queue, "q") == 0);
    ck_assert_int_eq(timerd_touch(timerd, job->job), 1);
    ck_assert_int_eq(timerd_retry(timerd, job->job, NULL), 1);
    ck_assert_int_eq(timerd_ack(timerd, job->job, NULL), 0);
    job = program_next(timerd, TIMERD_EVENT_JOB);
    ck_assert_int_eq(timerd_ack(timerd, job->job, "[1]"), 1);
    expect_json(get_timer(client, "a"), "{'state':'done','last_run':{'ok':true,'result':[1]}}");
}

TEST(bad_input_is_named_and_the_connection_goes_on)
{
    struct client *client = serve(NULL);
    struct timerd *timerd = program_connect(BLOCKING, 0);
    ck_assert_int_eq(timerd_set(timerd, &TIMERD_TIMER(.name = "a", .after_ns = -1), NULL),
                     TIMERD_INVALID_PARAMS);
    ck_assert_str_eq(timerd_error_param(timerd), "after");
    ck_assert_int_eq(timerd_set(timerd, &TIMERD_TIMER(.name = "caf\xe9"), NULL),
                     TIMERD_INVALID_PARAMS);
    expect_text(timerd_error_message(timerd), "UTF-8");
    ck_assert_int_eq(
        timerd_set(timerd, &TIMERD_TIMER(.name = "a", .payload_json = "1,\"paused\":true"), NULL),
        TIMERD_PARSE_ERROR);
    ck_assert_str_eq(timerd_error_param(timerd), "payload");
    ck_assert_int_eq(timerd_call(timerd, "daemon.info", "{}}\n{", NULL), TIMERD_PARSE_ERROR);
    ck_assert_int_eq(timerd_call(timerd, "timer.sett", NULL, NULL), TIMERD_UNKNOWN_METHOD);
    ck_assert_int_eq(timerd_cancel(timerd, NULL, 0), TIMERD_INVALID_PARAMS);
    ck_assert_int_eq(
        timerd_set(timerd, &TIMERD_TIMER(.name = "a", .payload = test_format("%*s", 2 << 20, "")),
                   NULL),
        TIMERD_LIMIT);
    ck_assert_int_eq(timerd_set(timerd, &TIMERD_TIMER(.name = "b", .after_ns = HOUR), NULL),
                     TIMERD_CREATED);
    expect_json(call(client, "daemon.stats", "{}"), "{'timers':1}");
}

TEST(a_reply_that_comes_too_late_is_an_event)
{
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = program_connect(BLOCKING, 0);
    process_signal(daemon->process, SIGSTOP);
    timerd_use_timeout(timerd, 10);
    ck_assert_int_eq(timerd_call(timerd, "daemon.info", NULL, NULL), TIMERD_TIMED_OUT);
    process_signal(daemon->process, SIGCONT);
    timerd_use_timeout(timerd, -1);
    ck_assert_int_eq(timerd_cancel(timerd, "a", 0), 0);
    const struct timerd_event *late = program_next(timerd, TIMERD_EVENT_REPLY);
    ck_assert_int_eq(late->request, 1);
    expect_text(late->json, "\"pid\"");
}

TEST(a_dead_daemon_raises_no_sigpipe_and_loses_no_event)
{
    signal(SIGPIPE, SIG_DFL);
    struct daemon *daemon;
    serve(&daemon);
    struct timerd *timerd = program_connect(BLOCKING, 0);
    timerd_subscribe(timerd, NULL, TIMERD_WITH_CHANGES);
    timerd_set(timerd, &TIMERD_TIMER(.name = "a", .after_ns = HOUR), NULL);
    daemon_stop(daemon);
    ck_assert_int_eq(timerd_cancel(timerd, "a", 0), TIMERD_DISCONNECTED);
    ck_assert_str_eq(program_next(timerd, TIMERD_EVENT_CHANGED)->name, "a");
    const struct timerd_event *event;
    ck_assert_int_eq(timerd_next(timerd, -1, &event), TIMERD_DISCONNECTED);
}

TEST(a_failed_connection_is_safe_to_use)
{
    ck_assert_ptr_null(timerd_connect(test_format("%s/%0200d", test_folder(), 0)));
    ck_assert_int_eq(errno, ENAMETOOLONG);
    struct timerd *none = timerd_connect(test_format("%s/absent", test_folder()));
    ck_assert_int_eq(errno, ENOENT);
    const struct timerd_event *event;
    ck_assert_int_eq(timerd_set(none, &TIMERD_TIMER(.name = "a"), NULL), TIMERD_DISCONNECTED);
    ck_assert_int_eq(timerd_subscribe(none, NULL, 0), TIMERD_DISCONNECTED);
    ck_assert_int_eq(timerd_call(none, "daemon.info", NULL, NULL), TIMERD_DISCONNECTED);
    ck_assert_int_eq(timerd_next(none, -1, &event), TIMERD_DISCONNECTED);
    expect_text(timerd_error_message(none), "not connected");
    timerd_close(none);
}

static const char *path_of(enum timerd_scope scope)
{
    char path[256];
    ck_assert_uint_eq(timerd_socket_path(scope, path, sizeof path),
                      timerd_socket_path(scope, NULL, 0));
    return test_format("%s", path);
}

TEST(the_socket_is_found_in_the_documented_order)
{
    const char *system = "/run/timerd/timerd.sock";
    const char *folder = test_folder();
    const char *user = test_format("%s/timerd.sock", folder);
    setenv("XDG_RUNTIME_DIR", folder, 1);
    setenv("TIMERD_SOCKET", "/chosen", 1);
    ck_assert_str_eq(path_of(TIMERD_SCOPE_DEFAULT), "/chosen");
    ck_assert_str_eq(path_of(TIMERD_SCOPE_SYSTEM), system);
    ck_assert_str_eq(path_of(TIMERD_SCOPE_USER), user);
    setenv("TIMERD_SOCKET", "", 1);
    ck_assert_str_eq(path_of(TIMERD_SCOPE_DEFAULT), system);
    write_file(user, "");
    ck_assert_str_eq(path_of(TIMERD_SCOPE_DEFAULT), geteuid() == 0 ? system : user);
}
