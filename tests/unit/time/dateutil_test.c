/* Generated recurrences against python3-dateutil. TIMERD_TEST_RULES says how many. */
#include <stdlib.h>

#include "proto/reader.h"
#include "tests/unit/time/common.h"

/* Debian's, which is the one that has its packages. */
#define PYTHON "/usr/bin/python3"

enum {
    USUAL_RULES = 400,
    RULES_AT_ONCE = 400,
};

static int rule_count(void)
{
    const char *wanted = getenv("TIMERD_TEST_RULES");
    return wanted ? (int)strtol(wanted, NULL, 10) : USUAL_RULES;
}

static nanos next_time(struct text *row)
{
    return strtoll(read_part(row, '\t').bytes, NULL, 10) * SECOND;
}

/* Gives the number of its dates. */
static uint64_t check_row(struct text row)
{
    const struct text zone = read_part(&row, '\t');
    const struct text rule = read_part(&row, '\t');
    const nanos horizon = next_time(&row);
    const struct zoned zoned =
        dates_of(DATES_RRULE, test_format("%.*s", TEXT_ARGS(rule)), NULL, "Asia/Tokyo");
    ck_assert(text_equal(text_of(zone_name(zoned.zone)), zone));
    uint64_t count = 0;
    nanos time = 0;
    nanos last = 0;
    while (row.bytes) {
        const nanos expected = next_time(&row);
        time = dates_next(zoned.dates, zoned.zone, time);
        if (time != expected)
            test_fail("%.*s: dateutil has %s, not %s", TEXT_ARGS(rule), show_time(expected),
                      show_time(time));
        if (++count % 7 == 0 &&
            (dates_count(zoned.dates, zoned.zone, 0, NEVER, count, &last) != count || last != time))
            test_fail("%.*s: counting stops at %s", TEXT_ARGS(rule), show_time(last));
    }
    if (dates_count(zoned.dates, zoned.zone, 0, horizon, UINT64_MAX, &last) != count ||
        last != time)
        test_fail("%.*s: dateutil lacks %s", TEXT_ARGS(rule), show_time(last));
    return count;
}

TEST_EACH(generated_rules_agree_with_dateutil, (rule_count() + RULES_AT_ONCE - 1) / RULES_AT_ONCE)
{
    if (process_run(ARGS(PYTHON, "-c", "import dateutil"), NULL)->status != 0)
        test_skip("python3-dateutil is not installed");
    const struct process *process = process_run(
        ARGS(PYTHON, test_format("%s/tests/unit/time/rules.py", source_root),
             test_format("%llu", (unsigned long long)test_seed(5545) + (unsigned long long)_i),
             test_format("%d", RULES_AT_ONCE)),
        NULL);
    ck_assert_msg(process->status == 0, "%.900s", process->err);
    int rows = 0;
    int with_dates = 0;
    for (struct text rest = text_trimmed(text_of(process->out)); rest.bytes; rows++)
        with_dates += check_row(read_part(&rest, '\n')) > 0;
    ck_assert_int_eq(rows, RULES_AT_ONCE);
    ck_assert_int_gt(with_dates, RULES_AT_ONCE / 2);
}
