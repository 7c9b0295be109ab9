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
