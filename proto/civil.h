/* Arithmetic on Gregorian dates, with no time zone. A day number counts from 1970-01-01. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define SECONDS_PER_DAY INT64_C(86400)

struct civil_date {
    int32_t year;
    int32_t month; /* 1 to 12 */
    int32_t day;   /* from 1 */
};

/* Division that rounds down, for times before 1970. `divisor` is positive. */
static inline int64_t floor_divide(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

bool civil_is_leap_year(int32_t year);
int32_t civil_month_length(int32_t year, int32_t month);

int64_t civil_day_number(struct civil_date date);

/* `day_number` is within a million years of 1970. */
struct civil_date civil_date_of(int64_t day_number);

/* 0 for Sunday to 6 for Saturday. */
int32_t civil_weekday(int64_t day_number);
