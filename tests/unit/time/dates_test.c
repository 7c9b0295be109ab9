/* Lists of expressions, and excluded days. */
#include <stdlib.h>

#include "proto/buffer.h"
#include "proto/civil.h"
#include "tests/support/calendar.h"
#include "tests/unit/time/common.h"

static struct zoned crons_of(const char *expressions, const char *exclude)
{
    return dates_of(DATES_CRON, expressions, exclude, "UTC");
}

TEST(one_expression_takes_eight_bytes_beside_itself)
{
    ck_assert_uint_eq(dates_size(crons_of("@daily", NULL).dates), 8 + 80 + strlen("@daily"));
}

TEST(a_moment_that_several_expressions_hold_fires_once)
{
    expect_dates(crons_of("0 9,12 * * Mon\n\n# a note\n0 12,17 1 * *\r\n", NULL), "2027-01-31",
                 "2027-02-01T09:00 2027-02-01T12:00 2027-02-01T17:00 2027-02-08T09:00");
    expect_dates(dates_of(DATES_CRON, "30 2 * * *\n*/30 3 * * *\n*/45 2 * * *", NULL, "CET"),
                 "2027-03-27T12:00", "2027-03-28T03:00+02:00 2027-03-28T03:30+02:00");
    expect_dates(dates_of(DATES_CRON, "30 2 * * *\n*/45 2 * * *", NULL, "CET"), "2027-10-30T12:00",
                 "2027-10-31T02:00+02:00 2027-10-31T02:30+02:00 2027-10-31T02:45+02:00 "
                 "2027-10-31T02:00+01:00 2027-10-31T02:45+01:00");
}

TEST(a_list_may_name_its_zone)
{
    const char *next = "2027-01-01T00:00Z 2027-01-01T08:00Z";
    expect_dates(dates_of(DATES_CALENDAR, "9:00 Asia/Tokyo\n17:00 Asia/Tokyo", NULL, "UTC"),
                 "2026-12-31T12:00", next);
    expect_dates(dates_of(DATES_CALENDAR, "9:00\n17:00 Asia/Tokyo", NULL, "Asia/Tokyo"),
                 "2026-12-31T12:00", next);
}

TEST(equal_dates_are_equal_however_they_are_written)
{
    const struct dates *dates = crons_of("0 9 * * 1-5\n@daily", "2027-12-24..2027-12-25").dates;
    const struct dates *same =
        crons_of("0 0 * * *\n0 9 * * Mon-Fri\n@daily", "2027-12-25\n2027-12-24 # eve").dates;
    const struct dates *other = crons_of("@daily\n@daily", "*-12-24,25").dates;
    ck_assert(dates_equal_but_for_exclusion(dates, same) && dates_exclude_same_days(dates, same));
    ck_assert(!dates_equal_but_for_exclusion(dates, other));
    ck_assert(!dates_exclude_same_days(dates, other));
    ck_assert(dates_equal_but_for_exclusion(other, crons_of("@daily", NULL).dates));
}

TEST(excluded_days_are_whole_days_in_the_zone)
{
    expect_dates(dates_of(DATES_CRON, "30 0,23 * * *",
                          "2027-12-24 .. 2027-12-26\n*-12-28\nWed,Thu\n*-12~01", "Asia/Tokyo"),
                 "2027-12-22",
                 "2027-12-27T00:30+09:00 2027-12-27T23:30+09:00 2028-01-01T00:30+09:00");
    expect_dates(crons_of("@daily", "1900-01-01..2030-02-27\n2030-03-01..9999-12-31"), "0",
                 "2030-02-28 never");
    expect_dates(dates_of(DATES_RRULE, "FREQ=DAILY;COUNT=3\nRDATE:20270103T120000", "Sun", "UTC"),
                 "0", "2027-01-01 2027-01-02 never");
    /* In Nuuk, 23:00 on that Saturday becomes midnight. */
    for (const char *const *day = ARGS("Sat", "Sun"); *day; day++)
        expect_dates(dates_of(DATES_CRON, "30 23 * * Mon,Sat", *day, "America/Nuuk"), "2027-03-25",
                     "2027-03-29T23:30-01:00");
}

TEST(commas_separate_whole_dates_or_the_values_of_a_field)
{
    expect_dates(crons_of("@daily", "2027-01-02,2027-01-04..2027-01-05 , 2027-01-07 # off"),
                 "2027-01-01", "2027-01-03 2027-01-06 2027-01-08");
    expect_dates(crons_of("@daily", "2027-01-02,04"), "2027-01-01", "2027-01-03 2027-01-05");
}

TEST(a_pattern_is_excluded_in_every_year)
{
    nanos last;
    const struct zoned zoned = crons_of("0 0 * 2,3 Mon\n0 0 * 2 *", "Mon\n*-02-01..28");
    ck_assert_uint_eq(dates_count(zoned.dates, zoned.zone, 0, NEVER, UINT64_MAX, &last), 56 - 8);
    ck_assert_int_eq(last, time_of("2192-02-29"));
}

static const struct {
    enum dates_syntax syntax;
    const char *expression;
    const char *exclude;
    const char *cause;
} refused[] = {
    {DATES_CRON, "@daily\n61 * * * *", NULL, "cron: in \"61 * * * *\", the minute"},
    {DATES_CRON, "0 0 30 2 *\n@daily", NULL, "in \"0 0 30 2 *\", the expression can never"},
    {DATES_CRON, "\n# none", NULL, "empty"},
    {DATES_CRON, "5 0 * * * America/Chicago", NULL, "--tz"},
    {DATES_CALENDAR, "9:00 UTC\n9:00 CET", NULL, "one zone"},
    {DATES_CALENDAR, "9:00\n9:00 CET", NULL, "one zone"},
    {DATES_CALENDAR, "9:00:00.5\n10:00", NULL, "one fraction"},
    {DATES_CRON, "@daily", "2027-02-30", "exclude: in \"2027-02-30\", there is no such date"},
    {DATES_CRON, "@daily", "2027-02-03..2027-02-01", "backwards"},
    {DATES_CRON, "@daily", "2027-02-03, 2027-02-30", "no such date"},
    {DATES_CRON, "@daily", "2027-02-03 00:00", "whole days"},
    {DATES_CRON, "@daily", "hourly", "whole days"},
    {DATES_CRON, "@daily", "Mon UTC", "those of tz"},
    {DATES_CRON, "@daily", "25.12.2027", "write 2027-12-25"},
    {DATES_CRON, "@daily", "christmas", "christmas"},
};

TEST_EACH(a_bad_item_is_refused_by_name, COUNT_OF(refused))
{
    const struct zoned zoned =
        try_dates(refused[_i].syntax, refused[_i].expression, refused[_i].exclude, "UTC");
    expect_cause(zoned.dates, &zoned.fault, refused[_i].expression, refused[_i].cause);
}

static const char *repeated(const char *line, int count)
{
    struct buffer text = {0};
    while (count-- > 0)
        buffer_printf(&text, "%s\n", line);
    return test_keep((char *)buffer_string(&text));
}

TEST(lists_have_limits)
{
    crons_of(repeated("@daily", 32), repeated("2027-12-24..2027-12-26", 1000));
    struct zoned zoned = try_dates(DATES_CRON, repeated("@daily", 33), NULL, "UTC");
    expect_cause(zoned.dates, &zoned.fault, "33 expressions", "more than 32");
    zoned = try_dates(DATES_CRON, "@daily", repeated("Mon", 1001), "UTC");
    expect_cause(zoned.dates, &zoned.fault, "1,001 days", "more than 1000");
}

/* About half of a field's values. */
static const char *random_values(uint64_t *random, int low, int high)
{
    const char *values = test_format("%d", pick(random, low, high));
    for (int value = low; value <= high; value++)
        if (pick(random, 0, 1))
            values = test_format("%s,%d", values, value);
    return values;
}

/* Checks a week's count, second by second. */
static void check_week(const char *list)
{
    struct calendar calendars[32];
    size_t count = 0;
    for (struct text rest = text_of(list), line; dates_next_line(&rest, &line);)
        calendars[count++] = cron_of(test_format("%.*s", TEXT_ARGS(line)));
    uint64_t expected = 0;
    for (int minute = 0; minute < 7 * 1440; minute++) {
        uint64_t seconds = 0;
        for (const struct calendar *each = calendars; each < calendars + count; each++)
            if (each->days >> (1 + minute / 1440) & each->hours >> minute / 60 % 24 &
                each->minutes >> minute % 60 & 1)
                seconds |= each->seconds;
        expected += (uint64_t)__builtin_popcountll(seconds);
    }
    const struct zoned zoned = crons_of(list, NULL);
    ck_assert_uint_eq(
        dates_count(zoned.dates, zoned.zone, -1, 7 * DAY - 1, UINT64_MAX, &(nanos){0}), expected);
}

TEST(only_seconds_can_make_a_list_too_tangled)
{
    uint64_t random = test_seed(1440);
    const char *plain = "";
    const char *tangled = "";
    const char *every_day = "";
    for (int i = 0; i < 32; i++) {
        const char *seconds = random_values(&random, 0, 59);
        const char *times =
            test_format("%s %s", random_values(&random, 0, 59), random_values(&random, 0, 23));
        const char *days = random_values(&random, 1, 31);
        plain = test_format("%s%s %s * *\n", plain, times, days);
        tangled = test_format("%s%s %s %s * *\n", tangled, seconds, times, days);
        every_day = test_format("%s%s %s * * *\n", every_day, seconds, times);
    }
    check_week(plain);
    check_week(every_day);
    const struct zoned zoned = try_dates(DATES_CRON, tangled, NULL, "UTC");
    expect_cause(zoned.dates, &zoned.fault, "a tangled list", "too many ways");
}

static const char *random_cron(uint64_t *random)
{
    static const char *const fields[][6] = {
        {"0", "0", "0", "0,30", "59", "15"},       {"0", "30", "*/30", "0,45", "*/20", "59"},
        {"2", "0-3", "*/6", "1,2,23", "*", "0"},   {"*", "*", "*/2", "L", "1-7", "25-31"},
        {"*", "*", "*", "3,4,9-11", "*/2", "*/3"}, {"*", "*", "Sun", "1-5", "0,6", "SunL"},
    };
    const char *cron = "";
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        cron = test_format("%s %s", cron, fields[i][test_random(random, 6)]);
    return cron;
}

/* The earliest that any expression gives alone, on a day that is not excluded. */
static nanos slow_next(const struct calendar *calendars, int count, const struct calendar *excluded,
                       const struct zone *zone, nanos time)
{
    for (;;) {
        nanos next = NEVER;
        for (int i = 0; i < count; i++)
            next = nanos_min(next, calendar_next(&calendars[i], zone, time));
        const nanos day = (next + zone_span_at(zone, next / SECOND).offset * SECOND) / DAY * DAY;
        if (!excluded || calendar_next(excluded, system_zone("UTC"), day - 1) != day)
            return next;
        time = next;
    }
}

TEST_EACH(a_list_is_the_union_of_its_expressions, 60)
{
    static const char *const zones[] = {"Europe/Berlin", "America/New_York", "Australia/Lord_Howe",
                                        "America/Havana"};
    static const char *const excludes[] = {NULL, NULL, "Tue,Sat", "*-*~01..03", "Sun *-*-8..14"};
    uint64_t random = test_seed(32) + (uint64_t)_i;
    struct calendar calendars[32];
    const int count = pick(&random, 0, 5) ? pick(&random, 2, 5) : 32;
    const char *list = "";
    for (int i = 0; i < count; i++) {
        const char *cron = random_cron(&random);
        calendars[i] = cron_of(cron);
        list = test_format("%s%s\n", list, cron);
    }
    const char *exclude = excludes[test_random(&random, COUNT_OF(excludes))];
    const struct calendar excluded = on_calendar_of(exclude ? exclude : "daily");
    const struct zoned zoned = dates_of(DATES_CRON, list, exclude, zones[_i % 4]);

    /* From some days before a change of the clocks. */
    const nanos change = zone_span_at(zoned.zone, pick(&random, 1700000000, 2100000000)).end;
    const nanos from = (change - pick(&random, 0, 5 * 86400)) * SECOND;
    nanos time = from;
    for (uint64_t n = 1; n <= 1500 && time < from + 2 * YEAR; n++) {
        const nanos expected =
            slow_next(calendars, count, exclude ? &excluded : NULL, zoned.zone, time);
        if (dates_next(zoned.dates, zoned.zone, time) != expected)
            test_fail("%s after %s: expected %s", list, show_time(time), show_time(expected));
        nanos last = time;
        if (n % 13 == 0 &&
            (dates_count(zoned.dates, zoned.zone, from, expected - 1, UINT64_MAX, &last) != n - 1 ||
             last != time || dates_count(zoned.dates, zoned.zone, from, NEVER, n, &last) != n ||
             last != expected))
            test_fail("%s from %s: a wrong count by %s", list, show_time(from),
                      show_time(expected));
        time = expected;
    }
}

TEST(ten_years_of_seconds_are_counted_exactly)
{
    const struct zoned zoned = dates_of(DATES_CRON, "*/2 * * * * *\n*/3 * * * * *\n* * * * * Mon",
                                        "*-12-25", "Europe/Berlin");
    uint64_t expected = 0;
    for (nanos day = time_of("2027-01-01"); day < time_of("2037-01-01"); day += DAY) {
        const struct civil_date date = civil_date_of(day / DAY);
        if (date.month != 12 || date.day != 25)
            expected += civil_weekday(day / DAY) == 1 ? 86400 : 86400 * 2 / 3;
    }
    nanos last;
    ck_assert_uint_eq(dates_count(zoned.dates, zoned.zone, time_of("2027-01-01T00:00+01:00") - 1,
                                  time_of("2037-01-01T00:00+01:00") - 1, UINT64_MAX, &last),
                      expected);
    ck_assert_int_eq(last, time_of("2036-12-31T23:59:58+01:00"));
}

TEST_EACH(a_period_is_counted_without_its_excluded_days, 20)
{
    uint64_t random = test_seed(90) + (uint64_t)_i;
    const struct zoned zoned = dates_of(DATES_PERIOD, NULL, "Sun\n*-*-13", "America/Havana");
    const nanos every = (nanos)pick(&random, 600, 7200 << _i % 8) * SECOND + pick(&random, 0, 1);
    const nanos origin = time_of("2027-01-01") + pick(&random, 0, 24) * HOUR;
    use_libc_zone("America/Havana");
    uint64_t count = 0;
    nanos latest = origin;
    nanos last = origin;
    for (nanos time = origin + every; time < origin + YEAR; time += every) {
        const int64_t day = (time / SECOND + libc_offset(time / SECOND)) / SECONDS_PER_DAY;
        if (civil_weekday(day) != 0 && civil_date_of(day).day != 13) {
            count++;
            latest = time;
        }
        if (pick(&random, 0, 50) > 0)
            continue;
        ck_assert_uint_eq(
            dates_count_periods(zoned.dates, zoned.zone, origin, every, time, UINT64_MAX, &last),
            count);
        ck_assert_int_eq(last, latest);
    }
    ck_assert_uint_eq(
        dates_count_periods(zoned.dates, zoned.zone, origin, every, NEVER, count, &last), count);
    ck_assert_int_eq(last, latest);
}
