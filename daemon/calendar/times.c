#include "daemon/calendar/times.h"

int32_t times_total(const struct times *times)
{
    return count_bits(times->hours) * count_bits(times->minutes) * count_bits(times->seconds);
}

int32_t times_before(const struct times *times, int32_t second)
{
    if (second == 0)
        return 0;
    const int32_t hour = second / 3600;
    const int32_t minute = second / 60 % 60;
    int32_t minutes = count_bits(times->hours & bits_below(hour)) * count_bits(times->minutes);
    int32_t seconds = 0;
    if (has_bit(times->hours, hour)) {
        minutes += count_bits(times->minutes & bits_below(minute));
        if (has_bit(times->minutes, minute))
            seconds = count_bits(times->seconds & bits_below(second % 60));
    }
    return minutes * count_bits(times->seconds) + seconds;
}

int32_t times_nth(const struct times *times, int32_t index)
{
    const int32_t per_minute = count_bits(times->seconds);
    const int32_t per_hour = count_bits(times->minutes);
    const int32_t minutes = index / per_minute;
    return nth_bit(times->hours, minutes / per_hour) * 3600 +
           nth_bit(times->minutes, minutes % per_hour) * 60 +
           nth_bit(times->seconds, index % per_minute);
}
