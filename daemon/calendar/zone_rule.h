/* The POSIX TZ string that ends a zone file and covers all time after its listed transitions,
 * such as "CET-1CEST,M3.5.0,M10.5.0/3". */
#pragma once

#include "daemon/calendar/zone.h"
#include "proto/text.h"

/* When in each year the clocks change. */
struct zone_change {
    enum {
        CHANGE_ON_WEEKDAY,     /* Mm.w.d */
        CHANGE_ON_JULIAN_DAY,  /* Jn: from 1, never counting February 29 */
        CHANGE_ON_DAY_OF_YEAR, /* n: from 0 */
    } kind;
    int32_t month;
    int32_t week; /* 1 to 4, or 5 for the last */
    int32_t day;
    int32_t time; /* seconds after that day's midnight, on the clock before the change */
};

struct zone_rule {
    int32_t standard_offset;
    int32_t daylight_offset;
    bool has_daylight;
    struct zone_change to_daylight;
    struct zone_change to_standard;
};

bool zone_rule_parse(struct text text, struct zone_rule *rule);
bool zone_rule_equal(const struct zone_rule *a, const struct zone_rule *b);
struct zone_span zone_rule_span_at(const struct zone_rule *rule, int64_t time);
