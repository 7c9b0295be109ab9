/* The calls, members and events with which a program steers its jobs. */
#include <stdlib.h>

#include "tests/integration/library/program.h"

static struct client *serve_fake_time(void)
{
    const struct daemon *daemon = daemon_start_fake(NULL);
    setenv("TIMERD_SOCKET", daemon->socket, 1);
    return client_connect(daemon);
}

static const struct timerd_event *take_job(struct timerd *timerd)
{
    timerd_take(timerd, "q", 1);
    timerd_set(timerd, &TIMERD_TIMER(.name = "a", .queue = "q"), NULL);
    return program_next(timerd, TIMERD_EVENT_JOB);
}

TEST_EACH(a_job_is_released_for_later_and_then_given_up, STYLE_COUNT)
{
    struct client *client = serve_fake_time();
    struct timerd *timerd = program_connect(_i, 0);
    ck_assert_int_eq(timerd_release(timerd, take_job(timerd)->job, 0), 1);
    const struct timerd_event *job = program_next(timerd, TIMERD_EVENT_JOB);
    ck_assert_int_eq(timerd_release(timerd, job->job, MINUTE), 1);
    ck_assert_int_eq(timerd_fail(timerd, job->job, NULL), 0);
    advance_time(client, "59s");
    program_expect_no_event(timerd);
    timerd_call(timerd, "daemon.advance", "{\"by\":1}", NULL);
    job = program_next(timerd, TIMERD_EVENT_JOB);
    ck_assert_int_eq(job->attempt, 1);
    ck_assert_int_eq(timerd_fail(timerd, job->job, "\"no such order\""), 1);
    expect_json(get_timer(client, "a"),
                "{'state':'failed','last_run':{'failure':'failed','result':'no such order'}}");
}

TEST_EACH(a_revoked_job_is_an_event, STYLE_COUNT)
{
    struct client *client = serve_fake_time();
    struct timerd *timerd = program_connect(_i, 0);
    const char *job = test_format("%s", take_job(timerd)->job);
    call(client, "timer.abort", "{'name':'a'}");
    const struct timerd_event *revoked = program_next(timerd, TIMERD_EVENT_REVOKED);
    ck_assert_str_eq(revoked->job, job);
    ck_assert_str_eq(revoked->reason, "aborted");
}

TEST(the_members_of_1_1_reach_the_daemon)
{
    struct client *client = serve_fake_time();
    struct timerd *timerd = program_connect(BLOCKING, 0);
    timerd_set(timerd,
               &TIMERD_TIMER(.name = "a", .queue = "q", .rest_ns = MINUTE, .history = 7,
                             .retry_jitter_ns = 2 * SECOND, .failure_queue = "dead"),
               NULL);
    expect_json(get_timer(client, "a"),
                "{'rest':60,'remaining':60,'history':7,'retry_jitter':2,'failure_queue':'dead'}");
    timerd_set(timerd, &TIMERD_TIMER(.name = "b", .boot_ns = TIMERD_ZERO), NULL);
    expect_json(get_timer(client, "b"), "{'boot':0}");
    ck_assert_int_eq(timerd_set(timerd, &TIMERD_TIMER(.name = "a", .dry_run = 1), NULL),
                     TIMERD_REPLACED);
    expect_json(get_timer(client, "a"), "{'rest':60}");
    ck_assert_int_lt(
        timerd_set(timerd, &TIMERD_TIMER(.name = "c", .clock = "monotonic", .wake = 1), NULL), 0);
    ck_assert_str_eq(timerd_error_param(timerd), "wake");
}

TEST(no_firing_follows_a_cancel_that_counted)
{
    struct client *client = serve_fake_time();
    struct timerd *timerd = program_connect(BLOCKING, 0);
    timerd_subscribe(timerd, NULL, 0);
    for (const char *const *name = ARGS("a", "g/repeats", "other"); *name; name++)
        timerd_set(timerd, &TIMERD_TIMER(.name = *name, .every_ns = 2 * SECOND), NULL);
    timerd_set(timerd, &TIMERD_TIMER(.name = "g/once", .after_ns = SECOND), NULL);
    advance_time(client, "2s");
    ck_assert_int_eq(timerd_cancel(timerd, "g/once", 0), 0);
    ck_assert_int_eq(timerd_cancel(timerd, "a", 0), 1);
    ck_assert_int_eq(timerd_cancel(timerd, "g/*", 0), 1);
    ck_assert_str_eq(program_next(timerd, TIMERD_EVENT_FIRED)->name, "g/once");
    ck_assert_str_eq(program_next(timerd, TIMERD_EVENT_FIRED)->name, "other");
    program_expect_no_event(timerd);
}

TEST(the_members_of_1_2_reach_the_daemon)
{
    struct client *client = serve_fake_time();
    struct timerd *timerd = program_connect(BLOCKING, 0);
    ck_assert_int_eq(
        timerd_set(timerd,
                   &TIMERD_TIMER(.name = "a", .queue = "q", .follows = "head", .key = "k",
                                 .description = "d", .runs_on = "big", .max_age_ns = HOUR,
                                 .failure_queue = "dead", .alert_after = 2,
                                 .alert_every_ns = MINUTE, .alert_recovery = 1, .overlap = 3,
                                 .more_json = " {\"history\": 4}"),
                   NULL),
        TIMERD_CREATED);
    expect_json(get_timer(client, "a"),
                "{'follows':'head','key':'k','description':'d','runs_on':'big','max_age':3600,"
                "'alert_after':2,'alert_every':60,'alert_recovery':true,'overlap':3,'history':4}");
    ck_assert_int_eq(timerd_set(timerd, &TIMERD_TIMER(.name = "b", .more_json = "[]"), NULL),
                     TIMERD_INVALID_PARAMS);
    ck_assert_str_eq(timerd_error_param(timerd), "more_json");
}

TEST(a_follower_has_its_cause_and_a_declined_job_is_a_skip)
{
    serve_fake_time();
    struct timerd *timerd = program_connect(BLOCKING, 0);
    timerd_take_confirming(timerd, "q", 1);
    timerd_set(timerd, &TIMERD_TIMER(.name = "next", .queue = "q", .follows = "a", .key = "k"),
               NULL);
    timerd_set(timerd, &TIMERD_TIMER(.name = "a", .queue = "q"), NULL);
    const struct timerd_event *job = program_next(timerd, TIMERD_EVENT_JOB);
    ck_assert_int_eq(timerd_touch(timerd, job->job), 1);
    ck_assert_int_eq(timerd_ack(timerd, job->job, test_format("\"%2000000s\"", "")), 1);
    job = program_next(timerd, TIMERD_EVENT_JOB);
    ck_assert_str_eq(job->cause_name, "a");
    ck_assert_int_eq(job->cause_seq, 1);
    ck_assert_str_eq(job->key, "k");
    timerd_subscribe(timerd, NULL, TIMERD_WITH_RUNS);
    ck_assert_int_eq(timerd_skip(timerd, job->job, NULL), 1);
    ck_assert_str_eq(program_next(timerd, TIMERD_EVENT_SKIPPED)->reason, "declined");
}

TEST(a_queue_is_limited_paused_and_resumed)
{
    struct client *client = serve_fake_time();
    struct timerd *timerd = program_connect(BLOCKING, 0);
    timerd_set(timerd, &TIMERD_TIMER(.name = "a", .queue = "q"), NULL);
    advance_time(client, "1s");
    ck_assert_int_eq(timerd_queue_set(timerd, &TIMERD_QUEUE(.name = "q", .concurrency = 2,
                                                            .rate = 5, .per_ns = MINUTE)),
                     1);
    ck_assert_int_eq(
        timerd_queue_set(timerd, &TIMERD_QUEUE(.name = "q", .concurrency = TIMERD_ZERO)), 1);
    ck_assert_int_eq(timerd_queue_pause(timerd, "q", HOUR), 1);
    expect_json(
        call(client, "queue.list", "{}"),
        "{'queues':[{'rate':5,'per':60,'concurrency':'<absent>','paused':true,'until':%lld}]}",
        FAKE_START + 3601);
    ck_assert_int_eq(timerd_queue_resume(timerd, "q"), 1);
    ck_assert_int_eq(timerd_queue_set(timerd, &(struct timerd_queue){.name = "q"}),
                     TIMERD_INVALID_PARAMS);
}
