#include "proto/reader.h"
#include "tests/support/calendar.h"
#include "tests/unit/time/common.h"

TEST(what_a_gap_swallows_fires_once_at_its_end)
{
    expect_times(cron_of("0 2 * * *"), "America/New_York", "2017-03-11T12:00-05:00",
                 "2017-03-12T03:00-04:00 2017-03-13T02:00-04:00");
    expect_times(cron_of("0,30 2,3 * * *"), "America/New_York", "2017-03-11T12:00-05:00",
                 "2017-03-12T03:00-04:00 2017-03-12T03:30-04:00");
    expect_times(on_calendar_of("02:15"), "Australia/Lord_Howe", "2026-10-04T00:00+10:30",
                 "2026-10-04T02:30+11:00 2026-10-05T02:15+11:00");
    expect_times(on_calendar_of("daily"), "America/Santiago", "2026-09-05T12:00-04:00",
                 "2026-09-06T01:00-03:00 2026-09-07T00:00-03:00");
    /* Samoa left out a whole day. */
    expect_times(cron_of("0 12 * * *"), "Pacific/Apia", "2011-12-29T13:00-10:00",
                 "2011-12-31T00:00+14:00 2011-12-31T12:00+14:00");
}

TEST(a_fixed_time_fires_only_in_the_first_pass)
{
    expect_times(cron_of("30 1 * * *"), "America/New_York", "2025-11-02T00:00-04:00",
                 "2025-11-02T01:30-04:00 2025-11-03T01:30-05:00");
    expect_times(cron_of("30 1 * * *"), "America/New_York", "2025-11-02T01:10-05:00",
                 "2025-11-03T01:30-05:00");
}

TEST(a_star_follows_the_wall_clock)
{
    expect_times(on_calendar_of("*:*:00"), "Europe/Berlin", "2023-10-29T00:59Z",
                 "2023-10-29T01:00Z");
    expect_times(cron_of("@hourly"), "Europe/Berlin", "2023-10-29T01:30+02:00",
                 "2023-10-29T02:00+02:00 2023-10-29T02:00+01:00 2023-10-29T03:00+01:00");
    expect_times(cron_of("*/30 2 * * *"), "Europe/Berlin", "2023-03-26T00:00+01:00",
                 "2023-03-27T02:00+02:00");
}

TEST(a_weekend_with_a_change_loses_no_day)
{
    expect_times(cron_of("0 0 * * 1-5"), "America/Chicago", "2021-03-12T00:01-06:00",
                 "2021-03-15T00:00-05:00");
}

TEST(rare_dates_are_found_and_the_last_is_followed_by_none)
{
    expect_times(cron_of("0 0 29 2 *"), "UTC", "2096-03-01", "2104-02-29");
    expect_times(cron_of("0 0 29 2 *"), "Europe/Berlin", "2196-03-01", "never");
    expect_times(on_calendar_of("2200-12-31 23:59:59"), "UTC", "0", "2200-12-31T23:59:59 never");
    expect_times(on_calendar_of("2200-12-31 23:59:59"), "America/New_York", "0", "never");
    expect_times(on_calendar_of("2020-01-01"), "UTC", "2027-01-01", "never");
    /* Always in the gap. */
    expect_times(on_calendar_of("Sun *-03~7/1 2:*"), "Europe/Berlin", "2027-01-01", "never");
}

TEST(times_beyond_either_end_are_safe)
{
    const struct calendar hourly = cron_of("@hourly");
    const struct zone *west = system_zone("America/New_York");
    ck_assert_int_eq(calendar_next(&hourly, west, INT64_MIN), 0);
    ck_assert_int_eq(calendar_next(&hourly, west, NEVER), NEVER);
    ck_assert_int_eq(calendar_next(&hourly, system_zone("Asia/Tokyo"), INSTANT_MAX - HOUR),
                     INSTANT_MAX + 1 - HOUR);
    nanos last = -1;
    ck_assert_uint_eq(calendar_count(&hourly, west, DAY, 0, UINT64_MAX, &last), 0);
    ck_assert_uint_eq(calendar_count(&hourly, west, 0, DAY, 0, &last), 0);
    ck_assert_int_eq(last, -1);
}

TEST(centuries_are_counted_exactly)
{
    const struct zone *zone = system_zone("Europe/Berlin");
    const struct calendar each_second = cron_of("* * * * * *");
    const struct calendar nightly = cron_of("30 2 * * *");
    nanos last;
    ck_assert_uint_eq(calendar_count(&each_second, zone, INT64_MIN, NEVER, UINT64_MAX, &last),
                      INSTANT_MAX / SECOND + 1);
    ck_assert_uint_eq(calendar_count(&each_second, zone, 0, NEVER, 5000000000, &last), 5000000000);
    ck_assert_int_eq(last, 5000000000 * SECOND);
    ck_assert_uint_eq(calendar_count(&nightly, zone, time_of("2000-01-01"), time_of("2100-01-01"),
                                     UINT64_MAX, &last),
                      36525);
    ck_assert_int_eq(last, time_of("2099-12-31T02:30+01:00"));
}

static const char *next_column(struct text *row, char separator)
{
    const struct text column = read_part(row, separator);
    return test_format("%.*s", TEXT_ARGS(column));
}

static void check_row(struct text row)
{
    const bool is_cron = strcmp(next_column(&row, '\t'), "cron") == 0;
    const char *expression = next_column(&row, '\t');
    const char *zone = next_column(&row, '\t');
    nanos time = time_of(next_column(&row, '\t'));

    struct calendar calendar;
    struct text own_zone = {0};
    struct fault fault;
    ck_assert_msg(is_cron
                      ? calendar_parse_cron(text_of(expression), &calendar, &fault)
                      : calendar_parse_systemd(text_of(expression), &calendar, &own_zone, &fault),
                  "%s: %s", expression, fault.message);
    if (own_zone.bytes)
        zone = test_format("%.*s", TEXT_ARGS(own_zone));
    do {
        const nanos expected = time_of(next_column(&row, ','));
        time = calendar_next(&calendar, system_zone(zone), time);
        ck_assert_msg(time == expected, "%s in %s: expected %s, got %s", expression, zone,
                      show_time(expected), show_time(time));
    } while (row.bytes);
}

TEST(every_row_of_the_reference_table_holds)
{
    struct text table = text_trimmed(text_of(read_file(shared_data("calendar.tsv"), NULL)));
    read_part(&table, '\n');
    ck_assert(table.length > 0);
    while (table.bytes)
        check_row(read_part(&table, '\n'));
}
