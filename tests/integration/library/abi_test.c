/* What programs built against a released libtimerd rely on. Nothing here may ever change. */
#include <stdlib.h>
#include <timerd.h>

#include "tests/integration/client/helpers.h"

#define TIMER(member) offsetof(struct timerd_timer, member)
#define EVENT(member) offsetof(struct timerd_event, member)

static void expect_steps(const size_t *offsets, size_t count, size_t first, size_t step)
{
    for (size_t i = 0; i < count; i++)
        ck_assert_uint_eq(offsets[i], first + i * step);
}

#define EXPECT_STEPS(first, step, ...)                                                             \
    expect_steps((size_t[]){__VA_ARGS__}, COUNT_OF(((size_t[]){__VA_ARGS__})), first, step)

TEST(struct_members_stay_where_they_are)
{
    const size_t word = sizeof(void *);
    EXPECT_STEPS(0, word, TIMER(size), TIMER(name), TIMER(cron), TIMER(calendar), TIMER(tz),
                 TIMER(clock), TIMER(missed), TIMER(if_exists), TIMER(lifetime), TIMER(queue),
                 TIMER(payload), TIMER(payload_json));
    EXPECT_STEPS(12 * word, 8, TIMER(after_ns), TIMER(at_ns), TIMER(every_ns), TIMER(until_ns),
                 TIMER(grace_ns), TIMER(jitter_ns), TIMER(retain_ns), TIMER(lease_ns),
                 TIMER(backoff_ns), TIMER(times), TIMER(attempts));
    EXPECT_STEPS(12 * word + 88, 4, TIMER(priority), TIMER(paused));
    EXPECT_STEPS(0, 4, EVENT(type), EVENT(status));
    EXPECT_STEPS(8, word, EVENT(method), EVENT(json), EVENT(name), EVENT(payload),
                 EVENT(payload_json), EVENT(clock), EVENT(change), EVENT(queue), EVENT(job),
                 EVENT(message));
    EXPECT_STEPS(8 + 10 * word, 8, EVENT(request), EVENT(id), EVENT(count), EVENT(seq),
                 EVENT(skipped), EVENT(serial), EVENT(frame), EVENT(attempt), EVENT(due_ns),
                 EVENT(late_ns), EVENT(time_ns), EVENT(lease_ns), EVENT(last));
}

TEST(numbers_keep_their_meaning)
{
    static const struct {
        int status;
        const char *name;
    } statuses[] = {
        {0, "ok"},
        {-1, "not_found"},
        {-2, "exists"},
        {-3, "limit"},
        {-4, "denied"},
        {-5, "store_unavailable"},
        {-6, "not_saved"},
        {-7, "busy"},
        {-100, "parse_error"},
        {-101, "invalid_request"},
        {-102, "unknown_method"},
        {-103, "invalid_params"},
        {-104, "internal"},
        {-199, "refused"},
        {-200, "disconnected"},
        {-201, "timed_out"},
        {-202, "no_memory"},
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        ck_assert_str_eq(timerd_status_name(statuses[i].status), statuses[i].name);
    EXPECT_STEPS(0, 1, TIMERD_CREATED, TIMERD_REPLACED, TIMERD_UPDATED, TIMERD_KEPT);
    EXPECT_STEPS(0, 1, TIMERD_SCOPE_DEFAULT, TIMERD_SCOPE_SYSTEM, TIMERD_SCOPE_USER);
    EXPECT_STEPS(0, 1, TIMERD_EVENT_OTHER, TIMERD_EVENT_FIRED, TIMERD_EVENT_CHANGED,
                 TIMERD_EVENT_JOB, TIMERD_EVENT_DROPPED, TIMERD_EVENT_REPLY);
}

TEST(exactly_the_header_is_exported)
{
    require_program("nm");
    require_program("readelf");
    const char *library = test_format("%s/client/lib/libtimerd.so", build_root);
    expect_text(process_run(ARGS("readelf", "-d", library), NULL)->out, "[libtimerd.so.1]");
    const char *symbols = process_run(ARGS("nm", "-D", "--defined-only", library), NULL)->out;
    const char *header = read_file(test_format("%s/client/lib/timerd.h", source_root), NULL);
    size_t declared = 0;
    for (const char *at = header; (at = strstr(at, "timerd_")); at++) {
        const int length = (int)strspn(at, "abcdefghijklmnopqrstuvwxyz_");
        const char *line = memrchr(header, '\n', (size_t)(at - header));
        if (at[length] == '(' && line && line[1] != ' ' && line[1] != '/') {
            expect_text(symbols, test_format(" T %.*s@", length, at));
            declared++;
        }
    }
    ck_assert_uint_ge(declared, 23);
    ck_assert_uint_eq(count_of(symbols, "\n") - count_of(symbols, " A TIMERD_"), declared);
}

TEST(a_timer_from_a_newer_header_works_unless_it_uses_what_is_new)
{
    serve(NULL);
    struct timerd *timerd = timerd_connect(NULL);
    struct {
        struct timerd_timer known;
        int64_t added;
    } newer = {{.size = sizeof newer, .name = "tea", .after_ns = HOUR}, 0};
    ck_assert_int_eq(timerd_set(timerd, &newer.known, NULL), TIMERD_CREATED);
    newer.added = 1;
    ck_assert_int_eq(timerd_set(timerd, &newer.known, NULL), TIMERD_INVALID_PARAMS);
    expect_text(timerd_error_message(timerd), "newer libtimerd");
    ck_assert_int_eq(timerd_set(timerd, &(struct timerd_timer){.name = "tea"}, NULL),
                     TIMERD_INVALID_PARAMS);
    ck_assert_str_eq(timerd_error_param(timerd), "size");
    ck_assert_int_eq(timerd_subscribe(timerd, NULL, 1U << 30), TIMERD_INVALID_PARAMS);
    timerd_close(timerd);
}
