#include "tests/unit/time/common.h"

TEST(cron_spellings_of_one_schedule_are_equal)
{
    static const char *const cases[][2] = {
        {"@hourly", "0 * * * *"},
        {"@daily", "0 0 * * *"},
        {"@MIDNIGHT", "0 0 * * *"},
        {"@weekly", "0 0 * * 7"},
        {"@monthly", "0 0 1 * *"},
        {"@yearly", "0 0 1 jan *"},
        {"@annually # note", "0 0 1 1 *"},
        {"\xef\xbb\xbf 30\t2\t* *  *\r\n", "0 30 2 * * *"},
        {"30\xc2\xa0"
         "2 * * * # at night: /bin/true",
         "30 02 * * *"},
        {"0 9 * * Mon#2 #note", "0 9 * * 1#2"},
        {"0 9 * * fril", "0 9 * * 5L"},
        {"0 9 * * 7#1", "0 9 * * SUN#1"},
        {"0 9 * * sat-sun", "0 9 * * 0,6"},
        {"0 9 * * mon-sun", "0 9 * * *"},
        {"0 9 * Sept,JULY Tues,thursday", "0 9 * 7,9 2,4"},
        {"5/20 9 * * *", "5,25,45 9 * * *"},
        {"*/60 9 * * *", "*/60,0 9 * * *"},
        {"0 9 ? * 1", "0 9 * * 1"},
        {"0 0 9 1 * ?", "0 9 1 * *"},
        {"0 0 9 ? * MON-FRI", "0 9 * * 1-5"},
        {"0 0 9 * * Mon", "0 9 * * 1"},
        {"0 9 1-31 * 1", "0 9 * * *"},
        {"0 9 13 * 0-6", "0 9 * * *"},
        {"0 9 l-0 * *", "0 9 L * *"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct calendar a = cron_of(cases[i][0]);
        const struct calendar b = cron_of(cases[i][1]);
        ck_assert_msg(calendar_equal(&a, &b), "%s", cases[i][0]);
    }
}

TEST(schedules_that_differ_in_any_way_are_unequal)
{
    const struct calendar calendars[] = {
        cron_of("0 9 1 1 1"),
        cron_of("1 0 9 1 1 1"),
        cron_of("1 9 1 1 1"),
        cron_of("0 8 1 1 1"),
        cron_of("0 9 2 1 1"),
        cron_of("0 9 1,L 1 1"),
        cron_of("0 9 1 2 1"),
        cron_of("0 9 1 1 2"),
        cron_of("*/60 9 1 1 1"),
        on_calendar_of("Mon 01-01 9:00"),
        on_calendar_of("Mon 2029-01-01 9:00"),
        on_calendar_of("Mon 01-01 9:00:00.5"),
    };
    for (size_t i = 0; i < COUNT_OF(calendars); i++)
        for (size_t j = 0; j < COUNT_OF(calendars); j++)
            ck_assert(calendar_equal(&calendars[i], &calendars[j]) == (i == j));
}

TEST(cron_counts_from_the_end_and_by_week)
{
    expect_times(cron_of("0 0 L * *"), "UTC", "2028-01-01", "2028-01-31 2028-02-29 2028-03-31");
    expect_times(cron_of("0 0 L-30 * *"), "UTC", "2027-01-01", "2027-03-01 2027-05-01");
    expect_times(cron_of("0 0 * * 5L"), "UTC", "2027-01-01", "2027-01-29 2027-02-26 2027-03-26");
    expect_times(cron_of("0 0 * 2 1#5"), "UTC", "2027-01-01", "2044-02-29 2072-02-29");
}

TEST(the_day_fields_are_ored_unless_one_starts_with_a_star)
{
    expect_times(cron_of("0 0 */2 * 1"), "UTC", "2025-01-01", "2025-01-13 2025-01-27");
    expect_times(cron_of("0 0 1-31/2 * 1"), "UTC", "2025-01-01",
                 "2025-01-03 2025-01-05 2025-01-06");
    expect_times(cron_of("0 0 13 * */5"), "UTC", "2025-01-01", "2025-04-13 2025-06-13");
    expect_times(cron_of("0 0 31 4 1"), "UTC", "2025-01-01", "2025-04-07");
}

TEST(a_refused_cron_expression_says_what_to_change)
{
    static const char *const cases[][2] = {
        {"60 * * * *", "minute field \"60\" is out of range (allowed: 0-59)"},
        {"60 * * * * *", "second field \"60\" is out of range (allowed: 0-59)"},
        {"0 24 * * *", "hour field \"24\" is out of range (allowed: 0-23)"},
        {"0 0 0 * *", "day of month field \"0\" is out of range (allowed: 1-31)"},
        {"0 0 1,32 * *", "day of month field \"1,32\""},
        {"0 0 * 13 *", "month field \"13\" is out of range (allowed: 1-12"},
        {"0 0 * * 8", "day of week field \"8\" is out of range"},
        {"99999999999999999999 * * * *", "out of range"},
        {"0 0 * mon *", "month field \"mon\""},
        {"0 0 * * funday", "0-7"},
        {"*/0 * * * *", "step of 1 or more"},
        {"*/ * * * *", "step of 1 or more"},
        {"*/90 * * * *", "use every"},
        {"0 22-2 * * *", "backwards"},
        {"0 0 * * fri-mon", "backwards"},
        {"1,,2 * * * *", "lacks a value"},
        {"1- * * * *", "lacks a value"},
        {"1..5 * * * *", "1,3-5"},
        {"0 0 15W * *", "\"W\""},
        {"0 0 L-31 * *", "0 to 30"},
        {"0 0 * * 1#6", "1-5"},
        {"0 0 * * L", "one day before"},
        {"0 0 * * 1-3#2", "one day before"},
        {"0 12 * * ? *", "year field"},
        {"0 0 12 ? * 2", "Quartz"},
        {"0 0 12 * * ? 2030", "remove \"2030\""},
        {"0 0 31 4 *", "never fire"},
        {"0 0 30,31 2 *", "never fire"},
        {"0 0 */31 * 1#2", "never fire"},
        {"* * * *", "4 of its 5 fields"},
        {"Mon..Fri 09:00", "goes in calendar"},
        {"", "empty"},
        {"# 0 5 * * *", "comment"},
        {"0 5 * * * /usr/bin/backup --all", "only the schedule, \"0 5 * * *\""},
        {"17 *\t* * *\troot\tcd / && run-parts", "looks like a command"},
        {"0 5 * * * monitor", "looks like a command"},
        {"0 5 * * * wall hi", "a command"},
        {"@daily backup.sh", "only the schedule, \"@daily\""},
        {"@reboot", "give boot"},
        {"H * * * *", "in jitter"},
        {"0 H(0-7) * * *", "in jitter"},
        {"6~15 * * * *", "in jitter"},
        {"@every 5m", "in every"},
        {"@fortnightly", "@hourly"},
        {"CRON_TZ=Asia/Tokyo 0 5 * * *", "\"Asia/Tokyo\" in tz"},
        {"0 5 * * * # one\n0 6 * * *", "more than one line"},
    };
    struct calendar calendar;
    struct fault fault;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_cause(calendar_parse_cron(text_of(cases[i][0]), &calendar, &fault), &fault,
                     cases[i][0], cases[i][1]);

    cron_of(test_format("%4096s", "* * * * *"));
    expect_cause(
        calendar_parse_cron(text_of(test_format("%4097s", "* * * * *")), &calendar, &fault), &fault,
        "a long one", "4096 bytes");
}
