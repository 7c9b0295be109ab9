/* A recurrence or a list, with what follows a "|" as its `exclude`, is refused clearly or gives
 * dates that count as they are listed, and that read the same once stored. */
#include <stdlib.h>

#include "daemon/calendar/dates.h"
#include "proto/reader.h"
#include "tests/fuzz/fuzz.h"

#define NOW (INT64_C(1798761600) * SECOND)

static void require_countable(const struct dates *dates, const struct zone *zone, uint64_t random)
{
    const nanos start =
        NOW + (nanos)fuzz_random(&random, (uint64_t)DAY << fuzz_random(&random, 12));
    nanos time = start;
    nanos last = 0;
    for (uint64_t step = 1; step <= 3; step++) {
        const nanos next = dates_next(dates, zone, time);
        if (next == NEVER)
            break;
        REQUIRE(next > time && next <= INSTANT_MAX && dates_next(dates, zone, next - 1) == next);
        REQUIRE(dates_count(dates, zone, start, next - 1, UINT64_MAX, &last) == step - 1);
        REQUIRE(dates_count(dates, zone, start, NEVER, step, &last) == step && last == next);
        time = next;
    }
    const nanos end = start + (nanos)fuzz_random(&random, YEAR);
    const nanos middle = start + (nanos)fuzz_random(&random, (uint64_t)(end - start) + 1);
    const uint64_t early = dates_count(dates, zone, start, middle, UINT64_MAX, &last);
    REQUIRE(early == 0 || dates_next(dates, zone, last - 1) == last);
    REQUIRE(early + dates_count(dates, zone, middle, end, UINT64_MAX, &last) ==
            dates_count(dates, zone, start, end, UINT64_MAX, &last));
}

static void try_syntax(enum dates_syntax syntax, struct text input)
{
    static struct zones *zones;
    struct fault fault;
    if (!zones)
        zones = zones_new("/usr/share/zoneinfo", "/usr/share/zoneinfo/Europe/Berlin");
    REQUIRE(zones);
    struct dates_source source = {.syntax = syntax, .exclude = input, .zones = zones};
    source.expression = read_part(&source.exclude, '|');
    source.zone = zones_get(zones, TEXT("local"), &fault);
    source.start = -1;
    source.now = NOW;
    struct dates *dates = dates_parse(&source, &fault);
    if (!dates) {
        require_clear_refusal(&fault);
        return;
    }
    require_countable(dates, source.zone, fuzz_seed(input));

    source.is_stored = true;
    source.now = 0;
    source.expression = dates_expression(dates);
    source.exclude = dates_exclude(dates);
    struct dates *stored = dates_parse(&source, &fault);
    REQUIRE(stored && dates_size(stored) == dates_size(dates));
    REQUIRE(dates_equal_but_for_exclusion(dates, stored) && dates_exclude_same_days(dates, stored));
    free(stored);
    free(dates);
}

void fuzz_one(struct text input)
{
    try_syntax(DATES_RRULE, input);
    try_syntax(DATES_CRON, input);
    try_syntax(DATES_CALENDAR, input);
}
