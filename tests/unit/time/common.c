#include "tests/unit/time/common.h"

#include <stdlib.h>
#include <time.h>

#include "proto/instant.h"
#include "proto/reader.h"

const struct zone *system_zone(const char *name)
{
    static struct zones *zones;
    if (!zones)
        zones = zones_new(SYSTEM_ZONES, SYSTEM_ZONES "/UTC");
    struct fault fault;
    const struct zone *zone = zones_get(zones, text_of(name), &fault);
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
