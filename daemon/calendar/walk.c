#include "daemon/calendar/walk.h"

#include "proto/civil.h"

#define LAST_SECOND ((int32_t)SECONDS_PER_DAY - 1)

static void load_month(struct walk *walk, struct civil_date date)
{
    const int32_t length = civil_month_length(date.year, date.month);
    const uint32_t open =
        ~exclusion_days(walk->exclusion, date.year, date.month) & (uint32_t)bits_below(length);
    walk->first_day = civil_day_number((struct civil_date){date.year, date.month, 1});
    walk->end_day = walk->first_day + length;
    blend_month(walk->blend, date.year, date.month, open, walk->kinds);
}

static void load_year(struct walk *walk, int32_t year)
{
    rule_year(walk->rule, year, walk->kinds);
    walk->first_day = civil_day_number((struct civil_date){year, 1, 1});
    int32_t days = 0;
    for (int32_t month = 1; month <= 12; month++) {
        for (uint32_t left = exclusion_days(walk->exclusion, year, month); left; left &= left - 1)
            walk->kinds[days + __builtin_ctz(left)] = 0;
        days += civil_month_length(year, month);
    }
    walk->end_day = walk->first_day + days;
}

/* Moves `day` on to the first that has a kind, and gives that; 0 if there is none by `last_day`. */
static uint32_t find_day(struct walk *walk, int64_t *day, int64_t last_day)
{
    while (*day <= last_day) {
        if (*day < walk->first_day || *day >= walk->end_day) {
            if (walk->blend)
                load_month(walk, civil_date_of(*day));
            else
                load_year(walk, civil_date_of(*day).year);
        }
        const int64_t end = nanos_min(walk->end_day, last_day + 1) - walk->first_day;
        int64_t index = *day - walk->first_day;
        while (index < end && walk->kinds[index] == 0)
            index++;
        *day = walk->first_day + index;
        if (index < end)
            return walk->kinds[index];
    }
    return 0;
}

static uint32_t count_times(const struct walk *walk, uint32_t kind, int32_t from, int32_t to,
                            uint64_t most, int32_t *last)
{
    const uint32_t limit = most < UINT32_MAX ? (uint32_t)most : UINT32_MAX;
    return walk->blend ? blend_count(walk->blend, kind, from, to, limit, last)
                       : rule_count(walk->rule, kind, from, to, limit, last);
}

static uint32_t total_of(struct walk *walk, uint32_t kind)
{
    const uint32_t slot = kind * UINT32_C(2654435761) >> 24;
    if (walk->totals[slot].kind != kind) {
        walk->totals[slot].kind = kind;
        walk->totals[slot].total =
            walk->blend ? blend_total(walk->blend, kind)
                        : count_times(walk, kind, 0, LAST_SECOND, UINT64_MAX, &(int32_t){0});
    }
    return walk->totals[slot].total;
}

/* For a day that has any. Going back by the hour spares a pass over all its times. */
static int32_t last_time(const struct walk *walk, uint32_t kind)
{
    int32_t last = 0;
    for (int32_t hour = 23; hour >= 0; hour--)
        if (count_times(walk, kind, hour * 3600, hour * 3600 + 3599, UINT64_MAX, &last) > 0)
            break;
    return last;
}

static uint64_t count_readings(struct wall_set *set, enum stretch_kind stretch, int64_t from,
                               int64_t to, uint64_t most, int64_t *last)
{
    struct walk *walk = (struct walk *)set;
    uint32_t among = UINT32_MAX;
    /* What a gap swallowed late on one day may land on the next. */
    if (stretch == STRETCH_SWALLOWED &&
        exclusion_has_day(walk->exclusion, floor_divide(to, SECONDS_PER_DAY)))
        return 0;
    if (walk->rule) {
        from = nanos_max(from, walk->rule->first);
        to = nanos_min(to, walk->rule->last);
    } else if (stretch != STRETCH_ORDINARY) {
        among = stretch == STRETCH_REPEATED ? walk->blend->following : ~walk->blend->following;
    }
    if (from > to)
        return 0;

    uint64_t count = 0;
    int64_t latest_day = 0;
    int32_t latest_second = 0;
    uint32_t whole_kind = 0; /* of the latest day, if its last time has yet to be found */
    int64_t day = floor_divide(from, SECONDS_PER_DAY);
    const int64_t last_day = floor_divide(to, SECONDS_PER_DAY);
    for (uint32_t kind; count < most && (kind = find_day(walk, &day, last_day)); day++) {
        const int32_t low = (int32_t)nanos_max(0, from - day * SECONDS_PER_DAY);
        const int32_t high = (int32_t)nanos_min(LAST_SECOND, to - day * SECONDS_PER_DAY);
        uint32_t found = total_of(walk, kind);
        /* Clocks change early in the day, so what is left of it is the total less a little. */
        const bool is_whole = among == UINT32_MAX && low < LAST_SECOND / 2 && high == LAST_SECOND &&
                              found <= most - count && most > 1;
        if (found > 0 && !is_whole)
            found = count_times(walk, kind & among, low, high, most - count, &latest_second);
        else if (found > 0 && low > 0)
            found -= count_times(walk, kind, 0, low - 1, UINT64_MAX, &(int32_t){0});
        if (found == 0)
            continue;
        count += found;
        latest_day = day;
        whole_kind = is_whole ? kind : 0;
    }
    if (whole_kind)
        latest_second = last_time(walk, whole_kind);
    if (count > 0)
        *last = latest_day * SECONDS_PER_DAY + latest_second;
    return count;
}

void walk_begin(struct walk *walk, const struct blend *blend, const struct rule *rule,
                const struct exclusion *exclusion)
{
    walk->set = (struct wall_set){
        .count = count_readings,
        .has_fixed = !blend || blend->following != blend->all,
        .has_following = blend && blend->following != 0,
    };
    walk->blend = blend;
    walk->rule = rule;
    walk->exclusion = exclusion;
    walk->first_day = walk->end_day = 0;
    memset(walk->totals, 0, sizeof walk->totals);
}
