/* The counts of calendars cannot be summed, since they may share times. So the seconds of a day are
 * sorted once into overlaps: all the seconds that exactly the same calendars hold. A day's total is
 * then the sum of the overlaps that have a calendar of its kind.
 *
 * For example, "0 9,12 * * Mon" and "0 12,17 1 * *" have three overlaps of one second each: 09:00
 * for the first alone, 12:00 for both, and 17:00 for the second. A Monday has two of them, and a
 * Monday the 1st all three.
 *
 * That sum is taken 64 overlaps at a time. An overlap has a bit in one word for each power of two
 * in its number of seconds, and all the bits of a word weigh the same. Each calendar has its own
 * copy of the words, with only its overlaps set, so a kind's are the OR of its calendars'. */
#include "daemon/calendar/blend.h"

#include <stdlib.h>

#include "daemon/calendar/times.h"
#include "daemon/calendar/wall.h"
#include "proto/civil.h"
#include "proto/protocol.h"

enum {
    /* Bounds the cost of a day. It is the minutes in one, so only seconds can exceed it. */
    MOST_OVERLAPS = 24 * 60,
    OVERLAP_SLOTS = 4096,
    /* Enough for the overlaps of any list that has one second in a minute. */
    MOST_WORDS = 40,
    /* A fixed number of words lets the compiler use vector instructions. */
    BLOCK = 8,
};

/* A block of words is one of these with their weights, and then one for each calendar. */
struct row {
    uint64_t words[BLOCK];
};

struct overlaps {
    uint32_t holders[MOST_OVERLAPS];
    uint32_t seconds[MOST_OVERLAPS];
    uint32_t count;
    uint16_t slots[OVERLAP_SLOTS]; /* a hash table of 1 + the index */
};

/* The values of the hour, minute or second, grouped by which calendars hold them. */
struct groups {
    uint32_t holders[60];
    uint32_t values[60];
    size_t count;
};

static uint64_t values_of(const struct calendar *calendar, size_t unit)
{
    return unit == 0 ? calendar->hours : unit == 1 ? calendar->minutes : calendar->seconds;
}

static void group_values(const struct calendar *calendars, size_t count, size_t unit,
                         struct groups *groups)
{
    uint32_t holders[60] = {0};
    for (size_t i = 0; i < count; i++)
        for (uint64_t left = values_of(&calendars[i], unit); left; left &= left - 1)
            holders[__builtin_ctzll(left)] |= UINT32_C(1) << i;
    *groups = (struct groups){0};
    for (size_t value = 0; value < COUNT_OF(holders); value++) {
        if (holders[value] == 0)
            continue;
        size_t group = 0;
        while (group < groups->count && groups->holders[group] != holders[value])
            group++;
        groups->count += group == groups->count;
        groups->holders[group] = holders[value];
        groups->values[group]++;
    }
}

static bool add_overlap(struct overlaps *overlaps, uint32_t holders, uint32_t seconds)
{
    for (uint32_t slot = holders * UINT32_C(2654435761) >> 20;; slot = (slot + 1) % OVERLAP_SLOTS) {
        if (overlaps->slots[slot] == 0) {
            if (overlaps->count == MOST_OVERLAPS)
                return false;
            overlaps->holders[overlaps->count] = holders;
            overlaps->slots[slot] = (uint16_t)++overlaps->count;
        }
        const uint32_t index = overlaps->slots[slot] - 1U;
        if (overlaps->holders[index] == holders) {
            overlaps->seconds[index] += seconds;
            return true;
        }
    }
}

static bool name_same_days(const struct calendar *a, const struct calendar *b)
{
    struct calendar other = *b;
    other.hours = a->hours;
    other.minutes = a->minutes;
    other.seconds = a->seconds;
    other.follows_wall = a->follows_wall;
    return calendar_equal(a, &other);
}

/* Calendars that name the same days are always in a kind together, so the first can stand for all.
 * Row n of `proxies` gives the stand-ins for each value of a set's nth group of four bits. */
static void find_proxies(const struct calendar *calendars, size_t count, uint32_t proxies[8][16])
{
    for (size_t i = 0; i < count; i++) {
        size_t first = 0;
        while (!name_same_days(&calendars[first], &calendars[i]))
            first++;
        for (uint32_t bits = 0; bits < 16; bits++)
            proxies[i / 4][bits] |= (bits >> i % 4 & 1) << first;
    }
}

static bool find_overlaps(const struct calendar *calendars, size_t count, struct overlaps *overlaps)
{
    uint32_t proxies[8][16] = {{0}};
    find_proxies(calendars, count, proxies);
    struct groups units[3];
    for (size_t unit = 0; unit < COUNT_OF(units); unit++)
        group_values(calendars, count, unit, &units[unit]);
    for (size_t hour = 0; hour < units[0].count; hour++) {
        for (size_t minute = 0; minute < units[1].count; minute++) {
            const uint32_t holders = units[0].holders[hour] & units[1].holders[minute];
            const uint32_t minutes = units[0].values[hour] * units[1].values[minute];
            for (size_t second = 0; holders && second < units[2].count; second++) {
                uint32_t standing = 0;
                size_t row = 0;
                for (uint32_t left = holders & units[2].holders[second]; left; left >>= 4)
                    standing |= proxies[row++][left & 15];
                if (standing && !add_overlap(overlaps, standing, minutes * units[2].values[second]))
                    return false;
            }
        }
    }
    return true;
}

/* `rows` are zeroed. */
static bool pack_overlaps(const struct overlaps *overlaps, struct blend *blend, struct row *rows)
{
    uint32_t bit = 0;
    for (uint32_t weight = 1; weight <= SECONDS_PER_DAY; weight *= 2) {
        for (uint32_t i = 0; i < overlaps->count; i++) {
            if (!(overlaps->seconds[i] & weight))
                continue;
            const uint32_t word = bit / 64;
            if (word == MOST_WORDS)
                return false;
            struct row *block = rows + (size_t)(word / BLOCK) * (blend->count + 1);
            block[0].words[word % BLOCK] = weight;
            for (uint32_t left = overlaps->holders[i]; left; left &= left - 1)
                block[1 + __builtin_ctz(left)].words[word % BLOCK] |= UINT64_C(1) << bit % 64;
            bit++;
        }
        bit = (bit + 63) / 64 * 64;
    }
    blend->overlap_blocks = (bit / 64 + BLOCK - 1) / BLOCK;
    return true;
}

static int compare_calendars(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(struct calendar));
}

bool blend_write(struct calendar *calendars, size_t count, struct buffer *out, struct fault *fault)
{
    qsort(calendars, count, sizeof *calendars, compare_calendars);
    struct blend blend = {0};
    for (size_t i = 0; i < count; i++) {
        if (calendars[i].fraction != calendars[0].fraction)
            return REFUSE_VALUE(fault, "all the seconds of a list must share one fraction");
        if (i > 0 && calendar_equal(&calendars[i], &calendars[blend.count - 1]))
            continue;
        blend.all |= UINT32_C(1) << blend.count;
        blend.following |= (uint32_t)calendars[i].follows_wall << blend.count;
        calendars[blend.count++] = calendars[i];
    }
    struct overlaps overlaps = {0};
    struct row rows[MOST_WORDS / BLOCK * (LIMIT_EXPRESSIONS + 1)] = {0};
    if (!find_overlaps(calendars, blend.count, &overlaps) ||
        !pack_overlaps(&overlaps, &blend, rows))
        return REFUSE_VALUE(fault, "the expressions name different days, and their seconds overlap "
                                   "in too many ways; simplify the seconds, or set two timers");
    buffer_add(out, (struct text){(const char *)&blend, sizeof blend});
    buffer_add(out, (struct text){(const char *)calendars, blend.count * sizeof *calendars});
    buffer_add(out, (struct text){(const char *)rows,
                                  sizeof *rows * blend.overlap_blocks * (blend.count + 1)});
    return true;
}

void blend_month(const struct blend *blend, int32_t year, int32_t month, uint32_t open,
                 uint32_t kinds[31])
{
    const int32_t length = civil_month_length(year, month);
    const int32_t weekday = civil_weekday(civil_day_number((struct civil_date){year, month, 1}));
    memset(kinds, 0, 31 * sizeof *kinds);
    for (uint32_t i = 0; i < blend->count; i++) {
        const struct calendar *calendar = &blend->calendars[i];
        if (!has_bit(calendar->months, month) || !wall_has_year(calendar, year))
            continue;
        for (uint32_t left = wall_days(calendar, weekday, length) & open; left; left &= left - 1)
            kinds[__builtin_ctz(left)] |= UINT32_C(1) << i;
    }
}

uint32_t blend_total(const struct blend *blend, uint32_t kind)
{
    const struct row *block = (const void *)(blend->calendars + blend->count);
    uint32_t total = 0;
    for (uint32_t blocks = blend->overlap_blocks; blocks > 0; blocks--, block += blend->count + 1) {
        struct row held = {0};
        for (uint32_t left = kind; left; left &= left - 1) {
            const struct row *row = &block[1 + __builtin_ctz(left)];
#pragma GCC unroll 8
            for (size_t i = 0; i < BLOCK; i++)
                held.words[i] |= row->words[i];
        }
        for (size_t i = 0; i < BLOCK && block->words[i] != 0; i++)
            total += (uint32_t)block->words[i] * (uint32_t)count_bits(held.words[i]);
    }
    return total;
}

/* Which of the 60 values from `first` on are in [from, to]. */
static uint64_t values_within(int32_t first, int32_t from, int32_t to)
{
    return bits_below(nanos_min(to - first + 1, 60)) & ~bits_below(nanos_max(from - first, 0));
}

/* The seconds that the calendars of `kind` hold in each minute of an hour, and those minutes. */
static uint64_t fill_hour(const struct blend *blend, uint32_t kind, int32_t hour, uint64_t wanted,
                          uint64_t seconds[60])
{
    /* Calendars with the same seconds, as most have, are taken together. */
    uint64_t filled = 0;
    uint64_t minutes = 0;
    memset(seconds, 0, 60 * sizeof *seconds);
    for (; kind; kind &= kind - 1) {
        const struct calendar *calendar = &blend->calendars[__builtin_ctz(kind)];
        const uint32_t rest = kind & (kind - 1);
        if (has_bit(calendar->hours, hour))
            minutes |= calendar->minutes & wanted;
        if (rest && blend->calendars[__builtin_ctz(rest)].seconds == calendar->seconds)
            continue;
        for (filled |= minutes; minutes; minutes &= minutes - 1)
            seconds[__builtin_ctzll(minutes)] |= calendar->seconds;
    }
    return filled;
}

uint32_t blend_count(const struct blend *blend, uint32_t kind, int32_t from, int32_t to,
                     uint32_t most, int32_t *last)
{
    uint32_t count = 0;
    uint32_t hours = 0;
    for (uint32_t left = kind; left; left &= left - 1)
        hours |= blend->calendars[__builtin_ctz(left)].hours;
    for (hours &= (uint32_t)values_within(0, from / 3600, to / 3600); hours; hours &= hours - 1) {
        const int32_t hour = __builtin_ctz(hours);
        uint64_t seconds[60];
        for (uint64_t minutes = fill_hour(blend, kind, hour,
                                          values_within(hour * 60, from / 60, to / 60), seconds);
             minutes; minutes &= minutes - 1) {
            const int32_t minute = __builtin_ctzll(minutes);
            const int32_t start = hour * 3600 + minute * 60;
            const uint64_t held = seconds[minute] & values_within(start, from, to);
            const uint32_t found = (uint32_t)count_bits(held);
            if (found >= most - count) {
                *last = start + nth_bit(held, most - count - 1);
                return most;
            }
            if (found > 0)
                *last = start + 63 - __builtin_clzll(held);
            count += found;
        }
    }
    return count;
}
