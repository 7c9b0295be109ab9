/* No method's request or reply takes the daemon past the bound in timerd(8). Requests are made up
 * from the method table, with each name that of the largest thing there is, so a new method is
 * covered as soon as it is listed. */
#include <malloc.h>

#include "tests/unit/rpc/rig.h"

#define TOTAL (12 * MIB)
#define CONNECTIONS 100
#define FIXED_BOUND (TOTAL + TOTAL / 10 + 48 * MIB)

/* The method at that place in the table, or NULL. */
static const struct method *method_at(int place)
{
    for (const struct method *const *family = method_families; *family; family++)
        for (const struct method *method = *family; method->handle; method++)
            if (place-- == 0)
                return method;
    return NULL;
}

static int method_count(void)
{
    int count = 0;
    while (method_at(count))
        count++;
    return count;
}

static size_t allocated_bytes(void)
{
#ifdef __GLIBC__
    const struct mallinfo2 heap = mallinfo2();
    if (heap.uordblks > 0)
        return heap.uordblks + heap.hblkhd;
#endif
    test_skip("this allocator does not say how much it has given out");
}

static void make_large_things(void)
{
    struct end *end = rig_connect(0);
    const char *payload = rig_filler('x', 63 * KIB);
    const char *result = rig_filler('y', 2 * KIB);
    for (int i = 0; i < 20; i++)
        rig_tell(end, "timer.set", "{'name':'big/%d','every':'1d','payload':'%s'}", i, payload);
    rig_tell(end, "job.take", "{'queue':'big'}");
    rig_tell(end, "timer.set",
             "{'name':'big','after':0,'queue':'big','history':1000,'attempts':0}");
    for (int i = 0; i < LIMIT_HISTORY; i++)
        rig_tell(end, "job.retry", "{'job':'%s','after':0,'result':'%s'}",
                 string_at(rig_next(end), "params.job"), result);
    rig_tell(end, "timer.edit", "{'name':'big','payload':'%s'}", payload);
    rig_settle();
    ck_assert_uint_gt(rig.core->memory.used, 3 * MIB);
}

/* One timer that is far larger than any payload, by the progress of its overlapping jobs. */
static void make_wide_timer(void)
{
    struct end *end = rig_connect(0);
    const char *progress = rig_filler('x', LIMIT_PROGRESS_BYTES - 2);
    rig_tell(end, "job.take", "{'queue':'big','prefetch':%d}", LIMIT_OVERLAP);
    rig_tell(end, "timer.set",
             "{'name':'big','every':1,'queue':'big','lease':999,'overlap':%d,'payload':'%s'}",
             LIMIT_OVERLAP, rig_filler('x', 63 * KIB));
    for (int i = 0; i < LIMIT_OVERLAP; i++) {
        rig_tell(end, "daemon.advance", "{'by':1}");
        rig_tell(end, "job.touch", "{'job':'%s','progress':'%s'}",
                 string_at(rig_next(end), "params.job"), progress);
    }
    rig_settle();
    ck_assert_uint_gt(rig.core->memory.used, LIMIT_OVERLAP * LIMIT_PROGRESS_BYTES);
}

/* The value that asks for most, or NULL to leave the param out. */
static const char *greediest(const struct param *param, bool is_soonest)
{
    if (param->type == PARAM_INTEGER && text_equal(param->name, TEXT("limit")))
        return test_format("%lld", (long long)param->most);
    if (is_soonest && text_equal(param->name, TEXT("soonest")))
        return "true";
    if (text_equal(param->name, TEXT("since")))
        return "0";
    if (!param->is_required)
        return NULL;
    switch (param->type) {
    case PARAM_NAME:
    case PARAM_GROUP:
    case PARAM_STRING:
        return "\"big\"";
    case PARAM_ARRAY:
        return "[]";
    default:
        return "1";
    }
}

/* Two requests on lines of their own, the first of which has `padding` spaces. */
static struct text requests_for(const struct method *method, size_t padding, bool is_soonest)
{
    const char *params = "";
    for (int i = 0; i < method->param_count; i++) {
        const char *value = greediest(&method->params[i], is_soonest);
        if (value)
            params = test_format("%s%s\"%s\":%s", params, params[0] ? "," : "",
                                 method->params[i].name.bytes, value);
    }
    const char *request =
        test_format("{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"%s\",\"params\":{%s}}",
                    method->name.bytes, params);
    return text_of(test_format("%s%s\n%s\n", request, rig_filler(' ', padding), request));
}

TEST_EACH(connections_that_do_not_read_stay_within_the_bound, 2 * method_count())
{
    const struct method *method = method_at(_i / 2);
    const bool is_wide = _i % 2;
    const struct text loads[] = {
        requests_for(method, 0, false),
        requests_for(method, 0, true),
        requests_for(method, MIB - KIB, false),
    };
    const size_t connections = is_wide ? 2 * CONNECTIONS : CONNECTIONS;
    const size_t before = allocated_bytes();
    rig.fake_time = 60 * YEAR;
    rig_start(TOTAL, TOTAL);
    (is_wide ? make_wide_timer : make_large_things)();
    for (size_t i = 0; i < connections; i++) {
        struct end *end = rig_connect(0);
        end->is_stuck = true;
        rig_lend(end, loads[!is_wide && i < CONNECTIONS * 3 / 5 ? 2 : i % 2]);
    }
    for (int passes = 0, is_busy = true; is_busy; passes++) {
        is_busy = rig_pass();
        if ((passes % 16 == 0 || !is_busy) &&
            allocated_bytes() - before > FIXED_BOUND + connections * 128 * KIB)
            test_fail("%s took %zu MiB", method->name.bytes, (allocated_bytes() - before) / MIB);
    }
}

TEST(a_whole_history_is_given_or_refused_but_never_cut_short)
{
    rig_start(TOTAL, TOTAL);
    make_large_things();
    struct end *reader = rig_connect(0);
    const json_t *runs = json_at(rig_call(reader, "timer.runs", "{'name':'big'}"), "runs");
    ck_assert_uint_eq(json_array_size(runs), LIMIT_HISTORY);
    for (int i = 0; i < CONNECTIONS; i++) {
        struct end *end = rig_connect(0);
        end->is_stuck = true;
        rig_ask(end, "timer.runs", "{'name':'big'}");
        rig_ask(end, "timer.get", "{'name':'big'}");
        rig_settle();
    }
    rig_ask(reader, "timer.runs", "{'name':'big'}");
    rig_expect(reader, "{'error':{'data':{'kind':'limit','param':'limit'}}}");
    rig_call(reader, "timer.runs", "{'name':'big','limit':20}");
    rig_call(reader, "timer.get", "{'name':'big'}");
    ck_assert(json_is_string(json_at(rig_call(reader, "namespace.export", "{}"), "cursor")));
    ck_assert_uint_lt(reader->line.length, 128 * KIB);
}
