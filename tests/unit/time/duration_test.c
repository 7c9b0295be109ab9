#include "proto/duration.h"

#include "tests/unit/time/common.h"

static nanos duration_of(const char *text)
{
    nanos duration;
    struct fault fault;
    if (!duration_parse(text_of(text), &duration, &fault))
        test_fail("%s", fault.message);
    return duration;
}

TEST(durations_are_read_as_people_write_them)
{
    static const struct {
        const char *text;
        nanos expected;
    } cases[] = {
        {"0", 0},
        {"-0", 0},
        {"-0.0", 0},
        {"90", 90 * SECOND},
        {" 90\t\r\n", 90 * SECOND},
        {"1.5s", 1500 * MILLISECOND},
        {"250ms", 250 * MILLISECOND},
        {"250 MS", 250 * MILLISECOND},
        {"100us", 100 * MICROSECOND},
        {"100µs", 100 * MICROSECOND},
        {"100 μs", 100 * MICROSECOND},
        {"1h30m", 90 * MINUTE},
        {"1 hour 30 min", 90 * MINUTE},
        {"30m1H", 90 * MINUTE},
        {"1 hour, 30 minutes and 5 Seconds", 90 * MINUTE + 5 * SECOND},
        {"5\xc2\xa0Min", 5 * MINUTE},
        {"2 Days", 2 * DAY},
        {"1w", 7 * DAY},
        {".5h", 30 * MINUTE},
        {"+5m", 5 * MINUTE},
        {"PT5M", 5 * MINUTE},
        {"pt0.5s", 500 * MILLISECOND},
        {"P1W2DT3H4M5S", 9 * DAY + 3 * HOUR + 4 * MINUTE + 5 * SECOND},
        {"P0Y0M1D", DAY},
        {"01:30:00", 90 * MINUTE},
        {"100:00:00.25", 100 * HOUR + 250 * MILLISECOND},
        {"3155760000", DURATION_MAX},
        {"36525d", DURATION_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(duration_of(cases[i].text) == cases[i].expected, "%s", cases[i].text);
}

TEST(durations_are_exact_and_round_to_the_nearest_nanosecond)
{
    ck_assert_int_eq(duration_of("0.1"), 100000000);
    ck_assert_int_eq(duration_of("0.30000000000000004"), 300000000);
    ck_assert_int_eq(duration_of("3155759999.999999999"), DURATION_MAX - 1);
    ck_assert_int_eq(duration_of("1.5E3"), 1500 * SECOND);
    ck_assert_int_eq(duration_of("1e-9"), 1);
    ck_assert_int_eq(duration_of("5e-10"), 1);
    ck_assert_int_eq(duration_of("0.00000000049999999999999999999999"), 0);
    ck_assert_int_eq(duration_of("0.000000000000001w"), 1);
    ck_assert_int_eq(duration_of("0.0004us 0.0004us"), 1);
    ck_assert_int_eq(duration_of("1e-99999999999999999999"), 0);
    ck_assert_int_eq(duration_of("0e99999999999999999999"), 0);
    ck_assert_int_eq(duration_of(test_format("0.%0400d1e401", 0)), SECOND);
    ck_assert_int_eq(duration_of(test_format("1%0400de-400", 0)), SECOND);
}

TEST(a_refused_duration_names_its_cause)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"  ", "empty"},
        {"-1", "negative"},
        {"-5m", "negative"},
        {"-PT1S", "negative"},
        {"3155760001", "100 years"},
        {"3155760000.000000001", "100 years"},
        {"18446744073709561", "100 years"},
        {"1e308", "100 years"},
        {"1e99999999999999999999", "100 years"},
        {"36525d1s", "100 years"},
        {"99999999999999999999:00:00", "100 years"},
        {"9e18w9e18w", "100 years"},
        {"1 month", "months or years"},
        {"2y", "months or years"},
        {"P1M", "months or years"},
        {"P1Y", "months or years"},
        {"1M", "ambiguous"},
        {"1h 5M", "ambiguous"},
        {"5:00", "ambiguous"},
        {"1,5h", "ambiguous"},
        {"1,000", "ambiguous"},
        {"1h30", "no unit"},
        {"1 2", "no unit"},
        {"5 parsecs", "unknown unit \"parsecs\""},
        {"1:60:00", "0-59"},
        {"1:00:00:00", "not a duration"},
        {"soon", "not a duration"},
        {"NaN", "not a duration"},
        {"inf", "not a duration"},
        {".", "not a duration"},
        {"1.2.3", "not a duration"},
        {"1h-5m", "not a duration"},
        {"1h and", "not a duration"},
        {"P", "not a duration"},
        {"PT", "not a duration"},
        {"P1H", "ISO 8601"},
        {"PT1S1M", "ISO 8601"},
        {"0x10", "unknown unit"},
        {"\x1b[2J", "\"?[2J\""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fault fault;
        expect_cause(duration_parse(text_of(cases[i][0]), &(nanos){0}, &fault), &fault, cases[i][0],
                     cases[i][1]);
    }
    ck_assert(!duration_parse(TEXT("5\0"), &(nanos){0}, &(struct fault){0}));
}

TEST(a_signed_duration_takes_one_sign_for_the_whole)
{
    nanos duration;
    struct fault fault;
    ck_assert(duration_parse_signed(TEXT("-1h30m"), &duration, &fault));
    ck_assert_int_eq(duration, -90 * MINUTE);
    ck_assert(duration_parse_signed(TEXT("+ 0:00:05"), &duration, &fault));
    ck_assert_int_eq(duration, 5 * SECOND);
    expect_cause(duration_parse_signed(TEXT("--5"), &duration, &fault), &fault, "--5", "not a");
    expect_cause(duration_parse_signed(TEXT("-1e10"), &duration, &fault), &fault, "-1e10", "100");
}

TEST(a_fine_duration_keeps_parts_of_a_nanosecond)
{
    struct fine_nanos frame;
    ck_assert(duration_parse_fine(TEXT("0.03333333333333333"), &frame, &(struct fault){0}));
    ck_assert_int_eq(frame.whole, 33333333);
    ck_assert_uint_eq(frame.billionths, 333333330);
}
