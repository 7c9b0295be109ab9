/* Counts the readings of a blend or a rule day by day, passing over excluded days. A day costs the
 * same however many times it has. */
#pragma once

#include "daemon/calendar/blend.h"
#include "daemon/calendar/exclusion.h"
#include "daemon/calendar/overlay.h"
#include "daemon/calendar/rule.h"

/* A walk remembers what it has worked out, so one serves for all the stretches of a question. */
struct walk {
    struct wall_set set; /* first, so that each pointer is also one to the other */
    const struct blend *blend;
    const struct rule *rule;
    const struct exclusion *exclusion;
    /* The kinds of the days [first_day, end_day): a month of a blend, or a year of a rule. */
    int64_t first_day;
    int64_t end_day;
    uint32_t kinds[366];
    struct {
        uint32_t kind;
        uint32_t total;
    } totals[256];
};

/* Takes either a blend or a rule. `exclusion` may be NULL. */
void walk_begin(struct walk *walk, const struct blend *blend, const struct rule *rule,
                const struct exclusion *exclusion);
