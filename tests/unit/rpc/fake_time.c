/* Who may advance fake time, and how long it waits for a worker. */
#include "tests/unit/rpc/rig.h"

static void start(void)
{
    rig.fake_time = 60 * YEAR;
    rig_start(64 * MIB, 1024 * MIB);
}

TEST(only_root_and_the_daemons_user_may_advance)
{
    start();
    struct end *root = rig_connect(0);
    struct end *own = rig_connect(RIG_DAEMON_UID);
    struct end *other = rig_connect(1);
    rig_call(root, "daemon.advance", "{'by':1}");
    rig_call(own, "daemon.advance", "{'by':1}");
    rig_ask(other, "daemon.advance", "{'by':1}");
    rig_expect(other, "{'error':{'data':{'kind':'denied'}}}");
}

static bool is_answered_after(struct end *end, nanos real_time)
{
    rig.slept += real_time;
    rig_settle();
    return rig_hear(end);
}

TEST(each_attempt_of_another_connection_gets_five_real_seconds_once)
{
    start();
    struct end *caller = rig_connect(0);
    struct end *worker = rig_connect(1);
    rig_call(worker, "job.take", "{'queue':'q'}");
    rig_call(worker, "timer.set", "{'name':'t','after':0,'queue':'q','lease':60,'backoff':1}");
    rig_ask(caller, "daemon.advance", "{'by':10}");
    ck_assert(!is_answered_after(caller, 0));
    ck_assert(!is_answered_after(caller, 4900 * MILLISECOND));
    ck_assert(is_answered_after(caller, 100 * MILLISECOND));

    rig_ask(caller, "daemon.advance", "{'by':10}");
    ck_assert(is_answered_after(caller, 0));

    /* The lease runs out on the way, and the second attempt is waited for in its turn. */
    rig_ask(caller, "daemon.advance", "{'by':50}");
    ck_assert(!is_answered_after(caller, 0));
    ck_assert(!is_answered_after(caller, 4900 * MILLISECOND));
    rig_tell(worker, "job.ack", "{'job':'2'}");
    ck_assert(is_answered_after(caller, 0));
}

TEST(the_callers_own_attempt_is_not_waited_for)
{
    start();
    struct end *end = rig_connect(0);
    rig_tell(end, "job.take", "{'queue':'q'}");
    rig_tell(end, "timer.set", "{'name':'t','after':1,'queue':'q'}");
    rig_ask(end, "daemon.advance", "{'by':10}");
    rig_expect(end, "{'method':'job.assigned'}");
    rig_expect(end, "{'result':{'fired':1}}");
}

TEST(an_advance_stops_rather_than_fail_a_job_that_its_caller_could_not_answer)
{
    start();
    struct end *end = rig_connect(0);
    rig_tell(end, "job.take", "{'queue':'q'}");
    rig_tell(end, "timer.set", "{'name':'t','after':1,'queue':'q'}");
    rig_ask(end, "daemon.advance", "{'by':'1d'}");
    rig_expect(end, "{'method':'job.assigned'}");
    rig_expect(end, "{'error':{'data':{'kind':'busy'}}}");
    ck_assert(rig_line_has(end, "another connection"));
    expect_json(rig_call(end, "job.ack", "{'job':'1'}"), "{'count':1}");
    rig_call(end, "daemon.advance", "{'by':'1d'}");
}
