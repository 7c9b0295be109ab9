/* Any file that passes for a zone has ordered spans, resolves readings and carries schedules. */
#include <errno.h>

#include "daemon/calendar/tzif.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/schedule.h"

static int64_t reading_at(const struct zone *zone, int64_t time)
{
    const struct zone_span span = zone_span_at(zone, time);
    REQUIRE(span.end > time && span.offset >= -ZONE_OFFSET_MAX && span.offset <= ZONE_OFFSET_MAX);
    REQUIRE(span.end > INSTANT_MAX / SECOND ||
            zone_span_at(zone, span.end - 1).offset == span.offset);
    return time + span.offset;
}

static void check_near(const struct zone *zone, int64_t time)
{
    const int64_t reading = reading_at(zone, time);
    const int64_t first_pass = zone_resolve(zone, reading * SECOND) / SECOND;
    REQUIRE(first_pass <= time);
    REQUIRE(reading_at(zone, first_pass) >= reading && reading_at(zone, first_pass - 1) < reading);
}

void fuzz_one(struct text input)
{
    struct zone zone = {0};
    const int error = tzif_parse(input, &zone.tzif);
    if (error != 0) {
        REQUIRE(error == EBADMSG && !zone.tzif.spans);
        return;
    }
    uint64_t random = fuzz_seed(input);
    int64_t time = (int64_t)fuzz_random(&random, INSTANT_MAX / SECOND >> fuzz_random(&random, 3));
    for (int i = 0; i < 4 && time <= INSTANT_MAX / SECOND; i++) {
        check_near(&zone, time - 1);
        check_near(&zone, time);
        time = zone_span_at(&zone, time).end;
    }

    static const char *const expressions[] = {"0,30 0-23 * * *", "*/20 * * * *", "30 2 * * *"};
    struct calendar calendar;
    struct fault fault;
    const char *expression = expressions[fuzz_random(&random, COUNT_OF(expressions))];
    REQUIRE(calendar_parse_cron(text_of(expression), &calendar, &fault));
    require_consistent(&calendar, &zone, random);
    tzif_free(&zone.tzif);
}
