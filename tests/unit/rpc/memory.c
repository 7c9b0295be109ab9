/* The memory limits bound what the service keeps, and a full namespace can still be emptied. */
#include "tests/unit/rpc/rig.h"

/* What connections may buffer beyond --max-total-memory, all together and each. */
#define UNCOUNTED_BYTES (24 * MIB)
#define BYTES_OF_ONE (128 * KIB)

static void fill_with_jobs(struct end *end)
{
    for (int i = 0; i == 0 || !rig_line_has(end, "\"limit\""); i++) {
        rig_ask(end, "timer.set", "{'name':'t%d','after':0,'queue':'q'}", i);
        rig_settle();
        rig_hear(end);
    }
}

TEST_EACH(workers_and_watchers_attach_when_memory_is_full, 2)
{
    rig_start(_i ? 256 * KIB : 64 * MIB, _i ? 64 * MIB : 256 * KIB);
    fill_with_jobs(rig_connect(1));
    for (int i = 0; i < 20; i++) {
        struct end *end = rig_connect(1);
        rig_call(end, "subscribe", "{'match':['a%d','b%d/*'],'changes':true,'runs':true}", i, i);
        rig_call(end, "job.take", "{'queue':'q'}");
        rig_expect(end, "{'method':'job.assigned'}");
    }
}

TEST(a_watcher_of_a_full_namespace_gets_only_a_few_patterns)
{
    rig_start(256 * KIB, 64 * MIB);
    struct end *end = rig_connect(1);
    fill_with_jobs(end);
    for (int i = 0; i < 100; i++)
        rig_tell(end, "subscribe", "{'match':'a%d'}", i);
    rig_ask(end, "subscribe", "{}");
    rig_expect(end, "{'error':{'data':{'kind':'limit'}}}");
}

static void set_large(struct end *end, int count)
{
    const char *payload = rig_filler('x', 60 * KIB);
    for (int i = 0; i < count; i++)
        rig_tell(end, "timer.set", "{'name':'t%d','every':'1d','payload':'%s'}", i, payload);
    rig_settle();
}

static void expect_within_the_total(size_t connections)
{
    const struct service *service = rig.service;
    const uint64_t held = rig.core->memory.used - service->buffer_quota.used + service->buffered;
    ck_assert_uint_le(held,
                      rig.core->memory.limit_total + UNCOUNTED_BYTES + connections * BYTES_OF_ONE);
}

TEST(remembered_firings_of_many_namespaces_stay_within_the_total)
{
    rig_start(64 * MIB, 4 * MIB);
    for (uint32_t uid = 1; uid <= 30; uid++)
        rig_fire(rig_connect(uid), test_format("%s%%d", rig_filler('x', 200)), 1000);
    ck_assert_uint_le(rig.core->memory.used, 4 * MIB + 64 * KIB);
}

TEST(unread_notifications_of_many_users_stay_within_the_total)
{
    rig_start(64 * MIB, 16 * MIB);
    for (uint32_t uid = 1; uid <= 4; uid++) {
        struct end *end = rig_connect(uid);
        set_large(end, 1);
        struct end *stuck = rig_connect(uid);
        rig_call(stuck, "subscribe", "{}");
        stuck->is_stuck = true;
        for (int i = 0; i < 400; i++)
            rig_tell(end, "timer.trigger", "{'name':'t0'}");
        ck_assert_int_gt(integer_at(rig_call(end, "daemon.stats", "{}"), "dropped"), 0);
    }
    expect_within_the_total(8);

    struct end *reader = rig_connect(5);
    rig_call(reader, "subscribe", "{}");
    rig_fire(reader, "t%d", 2000);
    for (int i = 0; i < 2000; i++)
        if (!rig_hear(reader) || !rig_line_has(reader, "timer.fired"))
            test_fail("a reader that keeps up lost firing %d", i);
}

TEST_EACH(unread_pages_stay_within_the_total, 2)
{
    rig_start(64 * MIB, 16 * MIB);
    set_large(rig_connect(1), 20);
    for (int i = 0; i < 100; i++) {
        struct end *stuck = rig_connect(1);
        stuck->is_stuck = true;
        rig_ask(stuck, "timer.list", "{'soonest':%s}", _i ? "true" : "false");
    }
    rig_settle();
    expect_within_the_total(100);

    struct end *reader = rig_connect(1);
    rig_ask(reader, "timer.list", "{'soonest':true}");
    rig_expect(reader, "{'error':{'data':{'kind':'limit'}}}");
    ck_assert(json_is_string(json_at(rig_call(reader, "timer.list", "{}"), "cursor")));
}

TEST(unread_batches_of_many_users_stay_within_the_total)
{
    rig_start(64 * MIB, 16 * MIB);
    for (uint32_t uid = 1; uid <= 5; uid++) {
        struct end *end = rig_connect(uid);
        set_large(end, 1);
        end->is_stuck = true;
        for (int i = 0; i < 200; i++) {
            rig_send(end, i == 0 ? TEXT("[") : TEXT(","));
            rig_send(end, TEXT("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"timer.get\","
                               "\"params\":{\"name\":\"t0\"}}"));
        }
        rig_say(end, "]");
    }
    rig_settle();
    expect_within_the_total(5);
}
