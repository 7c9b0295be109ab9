#include "tests/unit/time/common.h"

#include <stdlib.h>
#include <time.h>

#include "proto/instant.h"
#include "proto/reader.h"
#include "tests/support/calendar.h"

struct zones *system_zones(void)
{
    static struct zones *zones;
    if (!zones)
        zones = zones_new(SYSTEM_ZONES, SYSTEM_ZONES "/UTC");
    return zones;
}

const struct zone *system_zone(const char *name)
{
    struct fault fault;
    const struct zone *zone = zones_get(system_zones(), text_of(name), &fault);
    if (!zone)
        test_fail("%s", fault.message);
    return zone;
}

nanos time_of(const char *text)
{
    struct instant instant;
    struct fault fault;
    if (!instant_parse(text_of(text), &instant, &fault))
        test_fail("%s", fault.message);
    return instant.time;
}

const char *show_time(nanos time)
{
    if (time == NEVER)
        return "never";
    char date[32];
    strftime(date, sizeof date, "%FT%T", gmtime(&(time_t){time / SECOND}));
    return test_format("%s.%09dZ", date, (int)(time % SECOND));
}

struct calendar cron_of(const char *expression)
{
    struct calendar calendar;
    struct fault fault;
    if (!calendar_parse_cron(text_of(expression), &calendar, &fault))
        test_fail("%s: %s", expression, fault.message);
    return calendar;
}

struct calendar on_calendar_of(const char *expression)
{
    struct calendar calendar;
    struct fault fault;
    if (!calendar_parse_systemd(text_of(expression), &calendar, &(struct text){0}, &fault))
        test_fail("%s: %s", expression, fault.message);
    return calendar;
}

void expect_cause(bool parsed, const struct fault *fault, const char *input, const char *cause)
{
    ck_assert_msg(!parsed, "\"%s\" was accepted", input);
    ck_assert_int_eq(fault->kind, FAULT_INVALID_PARAMS);
    ck_assert_msg(strstr(fault->message, cause), "\"%s\": no \"%s\" in: %s", input, cause,
                  fault->message);
}

void expect_times(struct calendar calendar, const char *zone, const char *from,
                  const char *expected)
{
    nanos time = time_of(from);
    for (struct text rest = text_of(expected); rest.length > 0;) {
        const struct text span = read_word(&rest);
        const char *word = test_format("%.*s", TEXT_ARGS(span));
        time = calendar_next(&calendar, system_zone(zone), time);
        ck_assert_msg(time == (strcmp(word, "never") == 0 ? NEVER : time_of(word)),
                      "in %s from %s: expected %s, got %s", zone, from, word, show_time(time));
    }
}

struct zoned try_dates(enum dates_syntax syntax, const char *expression, const char *exclude,
                       const char *zone)
{
    struct dates_source source = {
        .syntax = syntax,
        .expression = text_of(expression),
        .exclude = text_of(exclude),
        .zones = system_zones(),
        .zone = system_zone(zone),
        .start = -1,
        .now = time_of("2027-01-01T12:00"),
    };
    struct zoned zoned = {0};
    struct dates *parsed = dates_parse(&source, &zoned.fault);
    /* A copy of exactly its size, as the core makes. */
    if (parsed)
        zoned.dates = memcpy(test_keep(malloc(dates_size(parsed))), parsed, dates_size(parsed));
    zoned.zone = source.zone;
    free(parsed);
    return zoned;
}

struct zoned dates_of(enum dates_syntax syntax, const char *expression, const char *exclude,
                      const char *zone)
{
    const struct zoned zoned = try_dates(syntax, expression, exclude, zone);
    if (!zoned.dates)
        test_fail("%.500s: %s", expression, zoned.fault.message);
    return zoned;
}

void expect_dates(struct zoned zoned, const char *from, const char *expected)
{
    nanos time = time_of(from);
    for (struct text rest = text_of(expected); rest.length > 0;) {
        const struct text span = read_word(&rest);
        const char *word = test_format("%.*s", TEXT_ARGS(span));
        time = dates_next(zoned.dates, zoned.zone, time);
        ck_assert_msg(time == (strcmp(word, "never") == 0 ? NEVER : time_of(word)),
                      "%.*s from %s: expected %s, got %s", TEXT_ARGS(dates_expression(zoned.dates)),
                      from, word, show_time(time));
    }
}

void use_libc_zone(const char *name)
{
    unsetenv("TZDIR");
    setenv("TZ", name, 1);
    tzset();
}

int64_t libc_offset(int64_t time)
{
    struct tm date;
    if (!localtime_r(&(time_t){time}, &date))
        test_fail("libc cannot convert %lld", (long long)time);
    return date.tm_gmtoff;
}

int pick(uint64_t *random, int low, int high)
{
    return low + (int)test_random(random, (uint64_t)high - (uint64_t)low + 1);
}
