#include "tests/fuzz/schedule.h"

#include <time.h>

#include "daemon/calendar/tzif.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/calendar.h"

enum {
    STEPS = 3
};

/* Half of the times lie just before a change of the clocks. */
static nanos random_time(const struct zone *zone, uint64_t *random)
{
    const nanos time = (nanos)fuzz_random(random, INSTANT_MAX);
    const int64_t change = zone_span_at(zone, time / SECOND).end;
    if (change > INSTANT_MAX / SECOND || fuzz_random(random, 2) == 0)
        return time;
    return change * SECOND - (nanos)fuzz_random(random, 2 * HOUR);
}

void require_consistent(const struct calendar *calendar, const struct zone *zone, uint64_t random)
{
    const nanos start = random_time(zone, &random);
    nanos time = start;
    nanos last = 0;
    for (uint64_t step = 1; step <= STEPS; step++) {
        const nanos next = calendar_next(calendar, zone, time);
        REQUIRE(calendar_count(calendar, zone, start, next - 1, UINT64_MAX, &last) == step - 1);
        if (next == NEVER)
            break;
        REQUIRE(next > time && next <= INSTANT_MAX);
        REQUIRE(calendar_next(calendar, zone, next - 1) == next);
        REQUIRE(calendar_count(calendar, zone, start, NEVER, step, &last) == step && last == next);
        time = next;
    }

    const nanos end = start + (nanos)fuzz_random(&random, (uint64_t)DAY << fuzz_random(&random, 9));
    const nanos middle = start + (nanos)fuzz_random(&random, (uint64_t)(end - start) + 1);
    REQUIRE(calendar_count(calendar, zone, start, end, UINT64_MAX, &last) ==
            calendar_count(calendar, zone, start, middle, UINT64_MAX, &last) +
                calendar_count(calendar, zone, middle, end, UINT64_MAX, &last));
}

static bool has(uint64_t mask, int bit)
{
    return (mask >> bit & 1) != 0;
}

static void require_fits(const struct calendar *calendar, nanos time)
{
    const time_t seconds = time / SECOND;
    struct tm date;
    REQUIRE(gmtime_r(&seconds, &date) && time % SECOND == calendar->fraction);
    struct tm month_end = {.tm_year = date.tm_year, .tm_mon = date.tm_mon + 1};
    timegm(&month_end);
    const int days_left = month_end.tm_mday - date.tm_mday;
    const int year = date.tm_year + 1900 - CALENDAR_FIRST_YEAR;

    const bool by_date =
        has(calendar->days, date.tm_mday) || has(calendar->days_from_end, 31 - days_left);
    const bool by_weekday =
        has(calendar->weekdays, (date.tm_mday - 1) / 7 * 7 + date.tm_wday) ||
        (days_left < 7 && has(calendar->weekdays, CALENDAR_LAST_WEEK * 7 + date.tm_wday));
    REQUIRE(calendar->either_day ? by_date || by_weekday : by_date && by_weekday);
    REQUIRE(has(calendar->years[year / 64], year % 64) && has(calendar->months, date.tm_mon + 1));
    REQUIRE(has(calendar->hours, date.tm_hour) && has(calendar->minutes, date.tm_min) &&
            has(calendar->seconds, date.tm_sec));
}

void require_sound(const struct calendar *calendar, uint64_t random)
{
    static const char *const rules[] = {
        "CET-1CEST,M3.5.0,M10.5.0/3",
        "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0",
        "<-04>4<-03>,M9.1.6/24,M4.1.6/24",
        "<-11>11<+13>-13,J60/0,300/0",
    };
    struct zone zone = {0};
    const nanos first = calendar_next(calendar, &zone, -1);
    REQUIRE(first != NEVER);
    require_fits(calendar, first);
    const nanos later = calendar_next(calendar, &zone, random_time(&zone, &random));
    if (later != NEVER)
        require_fits(calendar, later);

    REQUIRE(
        zone_rule_parse(text_of(rules[fuzz_random(&random, COUNT_OF(rules))]), &zone.tzif.rule));
    require_consistent(calendar, &zone, random);
}
