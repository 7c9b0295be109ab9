/* The times of one day: every combination of some hours, minutes and seconds. They are numbered in
 * order from 0, so that both counting them and finding the nth are sums over the masks. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Bit n stands for the value n. No mask is empty. */
struct times {
    uint64_t hours;
    uint64_t minutes;
    uint64_t seconds;
};

static inline uint64_t bits_below(int64_t bit)
{
    return (UINT64_C(1) << bit) - 1;
}

static inline bool has_bit(uint64_t mask, int64_t bit)
{
    return (mask >> bit & 1) != 0;
}

static inline int32_t count_bits(uint64_t mask)
{
    return __builtin_popcountll(mask);
}

/* Which bit is the one with `index` set bits below it. */
static inline int32_t nth_bit(uint64_t mask, int64_t index)
{
    for (; index > 0; index--)
        mask &= mask - 1;
    return __builtin_ctzll(mask);
}

int32_t times_total(const struct times *times);

/* How many come before that second of the day, which is from 0 to 86,400. */
int32_t times_before(const struct times *times, int32_t second);

/* The second of the day that has `index` before it. */
int32_t times_nth(const struct times *times, int32_t index);
