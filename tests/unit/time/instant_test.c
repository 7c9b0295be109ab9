#include "proto/instant.h"

#include <time.h>

#include "proto/civil.h"
#include "tests/unit/time/common.h"

#define MARCH_4 (INT64_C(1804118400) * SECOND)

TEST(instants_are_read_as_people_write_them)
{
    static const struct {
        const char *text;
        struct instant expected;
    } cases[] = {
        {"0", {0, false}},
        {"1804118400", {MARCH_4, false}},
        {"@1804118400", {MARCH_4, false}},
        {"1.8041184e9", {MARCH_4, false}},
        {"1804118400.123456789", {MARCH_4 + 123456789, false}},
        {"7289654399.999999999", {INSTANT_MAX, false}},
        {"2027-03-04", {MARCH_4, true}},
        {" 2027-3-4 9:30\n", {MARCH_4 + 570 * MINUTE, true}},
        {"2027-03-04T09:30:15", {MARCH_4 + 570 * MINUTE + 15 * SECOND, true}},
        {"2027-03-04t00:00z", {MARCH_4, false}},
        {"2027-03-04 UTC", {MARCH_4, false}},
        {"2027-03-04 00:00:00 UTC", {MARCH_4, false}},
        {"2027-03-04T01:00:00+01:00", {MARCH_4, false}},
        {"2027-03-04 05:45 +0545", {MARCH_4, false}},
        {"2027-03-03 19:00:00-05", {MARCH_4, false}},
        {"2027-03-04T00:00:00.0000000015Z", {MARCH_4 + 2, false}},
        {"2027-03-04T00:00:00,5-00:00", {MARCH_4 + SECOND / 2, false}},
        {"2027-03-03T23:59:60Z", {MARCH_4, false}},
        {"1969-12-31T23:00:00-01:00", {0, false}},
        {"2200-12-31T23:59:59.999999999Z", {INSTANT_MAX, false}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct instant instant;
        struct fault fault;
        ck_assert_msg(instant_parse(text_of(cases[i].text), &instant, &fault), "%s", fault.message);
        ck_assert_msg(instant.time == cases[i].expected.time &&
                          instant.needs_zone == cases[i].expected.needs_zone,
                      "%s", cases[i].text);
    }
}

TEST(a_refused_instant_names_its_cause)
{
    static const char *const cases[][2] = {
        {"", "empty"},
        {"-1", "before 1970"},
        {"1969-12-31T23:59:59Z", "before 1970"},
        {"1960-01-01", "before 1970"},
        {"0000-01-01", "before 1970"},
        {"7289654400", "after 2200"},
        {"1e308", "after 2200"},
        {"9999-12-31", "after 2200"},
        {"2201-01-01T00:00Z", "after 2200"},
        {"1804118400000", "milliseconds"},
        {"1804118400000000", "microseconds"},
        {"1804118400000000000", "nanoseconds"},
        {"03/04/2027", "ambiguous"},
        {"3.4.2027", "ambiguous"},
        {"03-04-27 09:00", "ambiguous"},
        {"2027-13-01", "month 13; the range is 1-12"},
        {"2027-02-29", "day 29; the range is 1-28"},
        {"2100-02-29", "1-28"},
        {"2027-03-04 24:00", "hour 24; the range is 0-23"},
        {"2027-03-04 09:60", "minute 60"},
        {"2027-03-04 09:00:60", "second 60"},
        {"2027-03-04 09:00+24:00", "offset hour"},
        {"2027-03-04 09:00+01:60", "offset minute"},
        {"2027-03-04 9:00 pm", "24-hour"},
        {"2027-03-04 09:00 CET", "tz"},
        {"2027-03-04T", "not an instant"},
        {"2027-03-04TZ", "not an instant"},
        {"2027-03-04T09", "not an instant"},
        {"2027-03-04-09:30", "not an instant"},
        {"2027-03-04 09:00:00.", "not an instant"},
        {"2027-03-04 09:00+100", "not an instant"},
        {"2027-03", "not an instant"},
        {"tomorrow", "not an instant"},
        {"14:30", "not an instant"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct fault fault;
        expect_cause(instant_parse(text_of(cases[i][0]), &(struct instant){0}, &fault), &fault,
                     cases[i][0], cases[i][1]);
    }
}

TEST(the_range_is_checked_again_once_a_zone_is_applied)
{
    struct fault fault;
    const nanos new_year = time_of("1970-01-01");
    ck_assert(instant_check(zone_resolve(system_zone("America/New_York"), new_year), &fault));
    expect_cause(instant_check(zone_resolve(system_zone("Asia/Tokyo"), new_year), &fault), &fault,
                 "Tokyo", "before 1970");
    ck_assert(instant_check(INSTANT_MAX, &fault));
    expect_cause(instant_check(INSTANT_MAX + 1, &fault), &fault, "the end", "after 2200");
}

TEST(every_date_from_1600_to_2400_agrees_with_libc)
{
    for (int64_t day = -135140; day < 157420; day++) {
        const struct tm *expected = gmtime(&(time_t){day * SECONDS_PER_DAY});
        const struct civil_date date = civil_date_of(day);
        const bool ends_month = civil_date_of(day + 1).day == 1;
        if (date.year != expected->tm_year + 1900 || date.month != expected->tm_mon + 1 ||
            date.day != expected->tm_mday || civil_weekday(day) != expected->tm_wday ||
            civil_day_number(date) != day ||
            ends_month != (date.day == civil_month_length(date.year, date.month)))
            test_fail("day %lld is not %d-%d-%d", (long long)day, date.year, date.month, date.day);
    }
}
