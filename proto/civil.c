#include "proto/civil.h"

enum {
    DAYS_IN_400_YEARS = 146097,
    LEAP_YEARS_BEFORE_1970 = 477,
    WEEKDAY_OF_DAY_0 = 4,
};

bool civil_is_leap_year(int32_t year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

/* Month 13 gives the length of the year. */
static int32_t days_before_month(int32_t year, int32_t month)
{
    static const int16_t days[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365};
    return days[month - 1] + (month > 2 && civil_is_leap_year(year));
}

static int64_t first_day_of(int64_t year)
{
    const int64_t leap_years =
        floor_divide(year - 1, 4) - floor_divide(year - 1, 100) + floor_divide(year - 1, 400);
    return (year - 1970) * 365 + leap_years - LEAP_YEARS_BEFORE_1970;
}

int32_t civil_month_length(int32_t year, int32_t month)
{
    return days_before_month(year, month + 1) - days_before_month(year, month);
}

int64_t civil_day_number(struct civil_date date)
{
    return first_day_of(date.year) + days_before_month(date.year, date.month) + date.day - 1;
}

struct civil_date civil_date_of(int64_t day_number)
{
    /* The mean length of a year gives the year to within one. */
    int32_t year = (int32_t)(1970 + floor_divide(day_number * 400, DAYS_IN_400_YEARS));
    if (first_day_of(year) > day_number)
        year--;
    else if (first_day_of(year + 1) <= day_number)
        year++;

    const int32_t day_of_year = (int32_t)(day_number - first_day_of(year));
    int32_t month = day_of_year / 31 + 1;
    if (days_before_month(year, month + 1) <= day_of_year)
        month++;
    return (struct civil_date){year, month, day_of_year - days_before_month(year, month) + 1};
}

int32_t civil_weekday(int64_t day_number)
{
    return (int32_t)((day_number % 7 + 7 + WEEKDAY_OF_DAY_0) % 7);
}
