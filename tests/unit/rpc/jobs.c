/* Jobs on a slow disk, and in full memory. */
#include "daemon/rpc/turn.h"
#include "tests/unit/rpc/rig.h"

static void serve_without_committing(void)
{
    for (int pass = 0; pass < 10; pass++)
        turn_pass(rig.service);
}

static void wait_for_the_disk(nanos time)
{
    serve_without_committing();
    rig.slept += time;
    serve_without_committing();
}

TEST(a_lease_starts_when_its_assignment_is_sent)
{
    rig_start(64 * MIB, 64 * MIB);
    struct end *worker = rig_connect(1);
    rig_call(worker, "job.take", "{'queue':'q'}");
    rig_ask(worker, "timer.set", "{'name':'t','after':0,'queue':'q','lease':2}");
    wait_for_the_disk(3 * SECOND);
    ck_assert(!rig_hear(worker));
    rig_expect(worker, "{'result':{'outcome':'created'}}");
    rig_expect(worker, "{'method':'job.assigned'}");

    wait_for_the_disk(1900 * MILLISECOND);
    ck_assert(!rig_hear(worker));
    rig.slept += 200 * MILLISECOND;
    rig_expect(worker, "{'method':'job.revoked','params':{'reason':'lease_expired'}}");
}

TEST(results_stay_within_the_limit_and_every_ack_counts)
{
    const int jobs = 400;
    const char *result = rig_filler('x', 4 * KIB);
    rig_start(MIB, 2 * MIB);
    struct end *worker = rig_connect(1);
    for (int i = 0; i < jobs; i++)
        rig_call(worker, "timer.set", "{'name':'t%d','after':0,'queue':'q','retain':60}", i);
    rig_call(worker, "job.take", "{'queue':'q'}");
    for (int i = 0; i < jobs; i++) {
        const char *job = string_at(rig_next(worker), "params.job");
        expect_json(rig_call(worker, "job.ack", "{'job':'%s','result':'%s'}", job, result),
                    "{'count':1}");
    }
    ck_assert_int_le(integer_at(rig_call(worker, "daemon.stats", "{}"), "memory"), MIB);
    expect_json(rig_call(worker, "timer.get", "{'name':'t0'}"), "{'last_run':{'result':'%s'}}",
                result);
    expect_json(rig_call(worker, "timer.get", "{'name':'t%d'}", jobs - 1),
                "{'state':'done','last_run':{'ok':true,'result':null,'result_dropped':true}}");
    struct end *neighbour = rig_connect(2);
    rig_call(neighbour, "timer.set", "{'name':'t','after':60}");
}

static struct end *start_confirming(void)
{
    rig_start(64 * MIB, 1024 * MIB);
    struct end *worker = rig_connect(1);
    rig_tell(worker, "job.take", "{'queue':'q','confirm':true}");
    rig_tell(worker, "timer.set", "{'name':'t','after':0,'queue':'q'}");
    rig_expect(worker, "{'method':'job.assigned'}");
    return worker;
}

/* Works without a commit. */
static bool is_answered_at_once(struct end *end)
{
    while (turn_pass(rig.service))
        continue;
    return rig_hear(end);
}

TEST(only_the_touch_that_confirms_waits_for_a_commit)
{
    struct end *worker = start_confirming();
    rig_ask(worker, "job.touch", "{'job':'1'}");
    ck_assert(!is_answered_at_once(worker));
    rig_expect(worker, "{'result':{'count':1}}");
    rig_ask(worker, "job.touch", "{'job':'1','progress':1}");
    ck_assert(is_answered_at_once(worker));
}

static const char *full_disk(void *context)
{
    (void)context;
    return "the disk is full";
}

TEST(a_failing_store_does_not_keep_a_worker_from_beginning)
{
    struct end *worker = start_confirming();
    rig_ask(worker, "job.touch", "{'job':'1'}");
    ck_assert(!is_answered_at_once(worker));
    rig.service->options.store_failure = full_disk;
    rig.core->unsaved.is_failing = true;
    turn_store_changed(rig.service);
    ck_assert(is_answered_at_once(worker));
    expect_json(json_parse(worker->line), "{'result':{'count':1}}");
}

TEST(a_job_that_takes_a_limited_place_is_sent_only_once_that_is_saved)
{
    rig_start(64 * MIB, 1024 * MIB);
    struct end *end = rig_connect(1);
    rig_call(end, "queue.set", "{'queue':'q','concurrency':1}");
    rig_call(end, "timer.set", "{'name':'t','after':0,'queue':'q'}");
    rig_tell(end, "job.take", "{'queue':'q'}");
    ck_assert(!is_answered_at_once(end));
    rig_expect(end, "{'method':'job.assigned'}");
}

TEST(a_lease_runs_out_after_a_sleep_but_not_after_a_stall)
{
    struct end *worker = start_confirming();
    rig_call(worker, "job.touch", "{'job':'1'}");
    rig.slept += 32 * SECOND;
    rig_settle();
    ck_assert(!rig_hear(worker));
    rig.slept += 30 * SECOND;
    rig_expect(worker, "{'method':'job.revoked','params':{'reason':'lease_expired'}}");
}

TEST(the_time_that_loading_took_is_a_stall)
{
    rig_start(64 * MIB, 1024 * MIB);
    rig.slept += 3 * SECOND;
    rig_settle();
    ck_assert_int_eq(rig.core->stalled / SECOND, 3);
}
