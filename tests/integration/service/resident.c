/* --max-total-memory bounds the process, by the kernel's count. */
#include "tests/integration/daemon/scene.h"

#define TOTAL_KIB (64LL * 1024)
#define FIXED_KIB (48LL * 1024)

TEST(a_full_daemon_with_clients_that_do_not_read_stays_within_a_tenth_and_the_fixed_part)
{
    if (SANITIZED)
        test_skip("a sanitizer has memory of its own");
    struct daemon *daemon =
        daemon_start(ARGS("--max-total-memory", test_format("%lldK", TOTAL_KIB)));
    struct client *client = client_connect(daemon);
    for (int i = 0; i < 3; i++)
        call(another(client), "subscribe", "{}");
    const char *payload = repeat("x", 60 * KIB);
    int count = 0;
    while (json_object_get(try_call(client, "timer.set",
                                    "{'name':'g/%d','every':'1d','payload':'%s'}", count, payload),
                           "result"))
        call(client, "timer.trigger", "{'name':'g/%d'}", count++);
    for (int i = 0; i < 40; i++)
        send_request(another(client), "timer.list", "{}");
    expect_count(count, client, "group.pause", "{'group':'g'}");

    ck_assert_int_gt(stat_of(client, "dropped"), 0);
    const long long peak = status_field(daemon, "VmHWM");
    ck_assert_int_gt(peak, TOTAL_KIB);
    ck_assert_int_lt(peak, TOTAL_KIB + TOTAL_KIB / 10 + FIXED_KIB);
}

TEST(unread_histories_stay_within_the_bound)
{
    if (SANITIZED)
        test_skip("a sanitizer has memory of its own");
    struct daemon *daemon =
        daemon_start(ARGS("--max-total-memory", test_format("%lldK", TOTAL_KIB)));
    struct client *worker = client_connect(daemon);
    const char *result = repeat("x", 4 * KIB);
    call(worker, "job.take", "{'queue':'q'}");
    call(worker, "timer.set",
         "{'name':'t','after':0,'queue':'q','history':1000,'attempts':0,'lifetime':'memory'}");
    for (int i = 0; i < LIMIT_HISTORY; i++)
        call(worker, "job.retry", "{'job':'%s','after':0,'result':'%s'}",
             string_at(next_event(worker), "params.job"), result);
    struct client *idlers[200];
    for (size_t i = 0; i < COUNT_OF(idlers); i++)
        send_request(idlers[i] = another(worker), "timer.runs", "{'name':'t'}");
    for (size_t i = 0; i < COUNT_OF(idlers); i++)
        ck_assert_int_eq(recv(idlers[i]->fd, &(char){0}, 1, MSG_PEEK), 1);
    ck_assert_int_lt(status_field(daemon, "VmHWM"),
                     TOTAL_KIB + TOTAL_KIB / 10 + FIXED_KIB + 128 * (long long)COUNT_OF(idlers));
}
