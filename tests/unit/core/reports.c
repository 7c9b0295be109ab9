/* Failure reports. */
#include "daemon/core/state/group.h"
#include "tests/unit/core/driver/script.h"

#define REPORTED "report created; report #1 due 0 last"

static const struct timer *the_report(void)
{
    const struct group *group = table_find(&driver.space->groups, TEXT(REPORT_GROUP_NAME));
    ck_assert(group && group->count == 1);
    return group->members[0];
}

static const char *report_text(void)
{
    return test_format("%.*s", TEXT_ARGS(timer_payload(the_report())));
}

TEST(a_report_says_what_failed_and_how)
{
    DO("take q");
    DO("set a after=0 queue=q alerts=r attempts=2 backoff=0 payload=[7] lifetime=memory");
    EXPECT("retry a", "a attempt 2");
    EXPECT("retry a result=3", "a failed; " REPORTED);
    ck_assert_str_eq(
        report_text(),
        "{\"name\":\"a\",\"id\":1,\"seq\":1,\"kind\":\"failed\",\"failures\":2,\"run\":{\"id\":1,"
        "\"seq\":1,\"attempt\":2,\"due\":1798761600,\"started\":1798761600,"
        "\"ended\":1798761600,\"ok\":false,\"result\":3,\"count\":1,\"failure\":\"retry\"},"
        "\"payload\":[7]}");
    ck_assert_int_eq(the_report()->lifetime, LIFETIME_MEMORY);
    EXPECT("take r", "report attempt 1");
}

TEST_EACH(every_way_to_fail_is_reported, 5)
{
    static const char *const ways[][2] = {
        {"retry a", "retry"},     {"fail a", "failed"},         {"close 0", "worker_lost"},
        {"run", "lease_expired"}, {"reboot 1m", "worker_lost"},
    };
    DO("take q");
    DO("set a after=0 queue=q alerts=r attempts=1");
    DO(ways[_i][0]);
    DO("pass 30");
    DO("down 0");
    ck_assert_ptr_nonnull(strstr(report_text(), ways[_i][1]));
    EXPECT("take r", "report attempt 1");
}

TEST(a_crash_keeps_both_the_failure_and_its_report_or_neither)
{
    DO("take q");
    DO("set a after=0 queue=q alerts=r");
    DO("save");
    DO("fail a");
    DO("down 0 crash");
    EXPECT("get a runs", "");
    EXPECT("queue.get r", "0 waiting, 0 assigned, 0 failed, 0 workers");
    DO("fail a busy");
    DO("down 0");
    EXPECT("get a runs", "1.1:failed");
    EXPECT("queue.get r", "1 waiting, 0 assigned, 0 failed, 0 workers");
}

TEST(a_newer_report_replaces_an_older_one_under_a_name_that_never_changes)
{
    DO("take q");
    DO("set a after=0 every=10 queue=q alerts=r");
    DO("fail a");
    DO("down 0");
    DO("take q");
    DO("pass 10");
    EXPECT("fail a", "a failed; report replaced; report #1 due 10 last");
    ck_assert_str_eq(test_format("%.*s", TEXT_ARGS(timer_name(the_report()))),
                     "timerd-failure/407448d2b89b1813");
    ck_assert_ptr_nonnull(strstr(report_text(), "\"seq\":2,\"kind\":\"failed\",\"failures\":2"));
}

TEST(a_report_goes_with_the_connection_of_its_timer)
{
    DO("take q");
    DO("set a after=0 queue=q alerts=r lifetime=connection as=1");
    DO("fail a");
    EXPECT("close 1", "a cancelled; report cancelled");
}

TEST(a_replaced_timers_run_is_reported_if_only_the_new_timer_has_a_failure_queue)
{
    DO("take q");
    DO("set a after=0 queue=q");
    DO("set a after=1h queue=q alerts=r attempts=1");
    EXPECT("retry a", REPORTED);
}

TEST(a_report_is_made_beyond_the_limit_and_while_the_store_fails)
{
    DO("take q");
    DO(test_format("set a after=0 queue=q alerts=r payload=1%0900d", 0));
    driver.core->memory.limit_each = 1;
    driver.core->unsaved.is_failing = true;
    EXPECT(test_format("fail a result=1%0900d", 0), "a failed; " REPORTED);
    driver.core->unsaved.is_failing = false;
    ck_assert_ptr_nonnull(strstr(report_text(),
                                 "\"result\":null,\"result_dropped\":true,\"count\":1,"
                                 "\"failure\":\"failed\"},\"truncated\":true}"));
}
