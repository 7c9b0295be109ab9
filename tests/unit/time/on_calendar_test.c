#include "tests/unit/time/common.h"

TEST(on_calendar_spellings_of_one_schedule_are_equal)
{
    static const char *const cases[][2] = {
        {"minutely", "*-*-* *:*:00"},
        {"hourly", "*-*-* *:00:00"},
        {"Daily", "*-*-* 00:00:00"},
        {"weekly", "Mon *-*-* 00:00:00"},
        {"monthly", "*-*-01 00:00:00"},
        {"quarterly", "*-01,04,07,10-01 00:00:00"},
        {"semi-annually", "*-01,07-01 00:00:00"},
        {"annually", "*-01-01 00:00:00"},
        {"OnCalendar=daily\r\n", "00:00"},
        {"\tOnCalendar = Mon\t9:00 # note=1", "Mon 09:00"},
        {"daily ; note", "00:00"},
        {"Sat,Thu,Mon..Wed,Sat..Sun", "Mon..Thu,Sat,Sun"},
        {"Wed, 17:48", "Wed 17:48"},
        {"monday, tue-WED 1:2", "Mon..Wed 01:02"},
        {"Mon..Sun 12:00", "12:00"},
        {"03-05", "*-03-05"},
        {"27-3-5", "2027-03-05"},
        {"99-3-5", "1999-03-05"},
        {"12..14:10,20", "12,13,14:10..25/10"},
        {"*:*/15", "*:0/15"},
        {"*-*~7/2", "*-*~1,3,5,7"},
        {"*-*~1..6/2", "*-*~1,3,5"},
        {"*-*~*", "*-*-*"},
        {"*:*:00.000000", "*:*"},
        {"*:*:0.5/20.0", "*:*:0.5,20.5,40.5"},
        {"*:*:1.5..3", "*:*:1.5,2.5"},
        {"0:0:23.4200004", "0:0:23.42"},
        {"@1804118461", "2027-03-04 00:01:01"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct calendar a = on_calendar_of(cases[i][0]);
        const struct calendar b = on_calendar_of(cases[i][1]);
        ck_assert_msg(calendar_equal(&a, &b), "%s", cases[i][0]);
    }
}

TEST(a_zone_may_end_the_expression)
{
    static const char *const cases[][2] = {
        {"daily", NULL},
        {"Mon", NULL},
        {"daily utc", "UTC"},
        {"Mon Asia/Tokyo", "Asia/Tokyo"},
        {"12-25 Etc/GMT-1", "Etc/GMT-1"},
        {"OnCalendar=9:00 CET # note", "CET"},
        {"@5", "UTC"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text zone;
        struct fault fault;
        ck_assert(
            calendar_parse_systemd(text_of(cases[i][0]), &(struct calendar){0}, &zone, &fault));
        ck_assert_msg(text_equal(zone, text_of(cases[i][1])) && !zone.bytes == !cases[i][1], "%s",
                      cases[i][0]);
    }
}

TEST(a_fraction_of_a_second_is_kept)
{
    expect_times(on_calendar_of("*:*:0.25/30"), "UTC", "2027-01-01T00:00:00.2",
                 "2027-01-01T00:00:00.25 2027-01-01T00:00:30.25 2027-01-01T00:01:00.25");
}

TEST(a_refused_on_calendar_expression_says_what_to_change)
{
    static const char *const cases[][2] = {
        {"25:00", "hour field \"25\" is out of range (allowed: 0-23)"},
        {"9:60", "minute field \"60\" is out of range (allowed: 0-59)"},
        {"9:00:60", "second field \"60\" is out of range (allowed: 0-59)"},
        {"*-13-01", "month field \"13\""},
        {"*-*-32", "day of month field \"32\""},
        {"*-*~0", "from the end"},
        {"2201-01-01", "year field \"2201\" is out of range"},
        {"1969-01-01", "1970-2200"},
        {"9:", "lacks a value"},
        {"9:00:00:00", "second field"},
        {"9-17:00", "3..5"},
        {"17..9:00", "backwards"},
        {"Fri..Mon", "backwards"},
        {"*:0/0", "step of 1 or more"},
        {"*:0/90", "use every"},
        {"*:*:0/0.5", "use every"},
        {"*:*:0/1.5", "use every"},
        {"*:*:0.5,30", "one fraction"},
        {"*:0.5", "minute field"},
        {"Funday", "day of week field"},
        {"fortnightly", "shorthand"},
        {"Mon9:00", "space"},
        {"Mon Tue 9:00", "goes on with \"Tue 9:00\""},
        {"9:00 Mon", "goes on with \"Mon\""},
        {"daily 09:00", "only a zone"},
        {"9:00 UTC /bin/true", "only a zone"},
        {"9:00 pm", "24-hour"},
        {"2027-03-04T09:00", "in place of its \"T\""},
        {"9", "neither a date nor a time"},
        {"*-02-30", "never fire"},
        {"Mon 2027-03-04", "never fire"},
        {"2027-02-29", "never fire"},
        {"*/5 * * * *", "give it in cron"},
        {"@daily", "cron's"},
        {"OnBootSec=5min", "after"},
        {"OnCalendar=", "empty"},
        {"", "empty"},
        {"OnCalendar=9:00\nOnCalendar=17:00", "more than one line"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct calendar calendar;
        struct text zone;
        struct fault fault;
        expect_cause(calendar_parse_systemd(text_of(cases[i][0]), &calendar, &zone, &fault), &fault,
                     cases[i][0], cases[i][1]);
    }
}
