/* Random schedules around real changes of the clocks, against an evaluator that looks at every
 * minute. It gets its dates from libc and its fields from the generator, so it shares nothing with
 * the parsers, the masks or the zones under test. */
#include <time.h>

#include "tests/support/calendar.h"
#include "tests/unit/time/common.h"

enum {
    WINDOWS = 8,
    SCHEDULES = 30,
    /* The naive evaluator starts this long before the first minute that is compared. */
    WARM_UP_MINUTES = 26 * 60,
    MINUTES = 4 * 24 * 60,
};

static const char *const zone_names[] = {
    "America/New_York", "Europe/Berlin",  "Europe/Dublin",     "Australia/Lord_Howe",
    "America/Santiago", "America/Havana", "America/Nuuk",      "Antarctica/Troll",
    "Pacific/Chatham",  "Pacific/Apia",   "Africa/Casablanca", "Africa/Cairo",
    "Asia/Gaza",        "Asia/Tehran",    "America/St_Johns",  "Pacific/Kwajalein",
};

struct naive_field {
    bool values[60];
    bool star;
    const char *text;
};

struct naive_schedule {
    bool is_cron;
    struct naive_field minute, hour, day, month, weekday;
};

struct minute {
    int64_t time;
    int64_t reading;
    struct tm date;
};

/* Values cluster around `near`, so that most schedules do meet the change. */
static struct naive_field random_field(uint64_t *random, bool is_cron, int low, int high, int near,
                                       int stars_in_ten)
{
    struct naive_field field = {.star = pick(random, 1, 10) <= stars_in_ten, .text = "*"};
    if (field.star) {
        const int step = pick(random, 0, 3) == 0 ? pick(random, 2, 5) : 1;
        for (int value = low; value <= high; value += step)
            field.values[value] = true;
        field.text = step > 1 ? test_format("*/%d", step) : "*";
        return field;
    }
    const int items = pick(random, 1, 3);
    for (int item = 0; item < items; item++) {
        const int size = high - low + 1;
        const int first = item > 0 ? pick(random, low, high)
                                   : low + (near - low + size + pick(random, -1, 1)) % size;
        const int last = pick(random, 0, 1) ? first : pick(random, first, high);
        const int step = pick(random, 1, 3);
        for (int value = first; value <= last; value += step)
            field.values[value] = true;
        const char *text = first == last
                               ? test_format("%d", first)
                               : test_format("%d%s%d/%d", first, is_cron ? "-" : "..", last, step);
        field.text = item > 0 ? test_format("%s,%s", field.text, text) : text;
    }
    return field;
}

static struct naive_schedule random_schedule(uint64_t *random, const struct tm *near)
{
    struct naive_schedule schedule = {.is_cron = pick(random, 0, 1)};
    const bool is_cron = schedule.is_cron;
    schedule.minute = random_field(random, is_cron, 0, 59, near->tm_min, 2);
    schedule.hour = random_field(random, is_cron, 0, 23, near->tm_hour, 2);
    schedule.day = random_field(random, is_cron, 1, 31, near->tm_mday, 7);
    schedule.month = random_field(random, is_cron, 1, 12, near->tm_mon + 1, 9);
    schedule.weekday = random_field(random, true, 0, 6, near->tm_wday, 7);
    return schedule;
}

static const char *expression_of(const struct naive_schedule *s)
{
    if (s->is_cron)
        return test_format("%s %s %s %s %s", s->minute.text, s->hour.text, s->day.text,
                           s->month.text, s->weekday.text);
    const char *weekdays = "";
    for (size_t day = 0; day < 7; day++)
        if (s->weekday.values[day])
            weekdays = test_format("%s%.3s,", weekdays, &"SunMonTueWedThuFriSat"[3 * day]);
    return test_format("%s *-%s-%s %s:%s", weekdays, s->month.text, s->day.text, s->hour.text,
                       s->minute.text);
}

static bool naive_matches(const struct naive_schedule *s, const struct tm *date)
{
    const bool day = s->day.values[date->tm_mday];
    const bool weekday = s->weekday.values[date->tm_wday];
    const bool either = s->is_cron && !s->day.star && !s->weekday.star;
    return s->minute.values[date->tm_min] && s->hour.values[date->tm_hour] &&
           s->month.values[date->tm_mon + 1] && (either ? day || weekday : day && weekday);
}

/* The daylight-saving rule, word for word. Returns how many times it wrote to `times`. */
static size_t naive_times(const struct naive_schedule *schedule, const struct minute *minutes,
                          nanos *times)
{
    const bool follows_wall = schedule->minute.star || schedule->hour.star;
    size_t count = 0;
    int64_t highest = minutes[0].reading;
    for (size_t i = 1; i < MINUTES; i++) {
        const bool second_pass = minutes[i].reading <= highest;
        bool fires = naive_matches(schedule, &minutes[i].date) && (follows_wall || !second_pass);
        for (time_t gone = highest + 60; !follows_wall && gone < minutes[i].reading; gone += 60)
            fires = fires || naive_matches(schedule, gmtime(&gone));
        if (!second_pass)
            highest = minutes[i].reading;
        if (fires && i > WARM_UP_MINUTES)
            times[count++] = minutes[i].time * SECOND;
    }
    return count;
}

/* A change of the clocks, found with libc alone, from 1980 on: before then, some offsets are not
 * whole minutes. Years past 2037 are in no zone file's list. */
static int64_t random_change(uint64_t *random)
{
    const int64_t week = 7 * DAY / SECOND;
    for (;;) {
        int64_t low = pick(random, 530, 6000) * week;
        int64_t high = low + week;
        if (libc_offset(low) == libc_offset(high))
            continue;
        while (high - low > 1) {
            const int64_t middle = (low + high) / 2;
            *(libc_offset(middle) == libc_offset(low) ? &low : &high) = middle;
        }
        return high;
    }
}

static size_t count_up_to(const nanos *times, size_t count, nanos limit)
{
    size_t index = 0;
    while (index < count && times[index] <= limit)
        index++;
    return index;
}

static void compare(const struct calendar *calendar, const struct zone *zone, const char *label,
                    nanos change, nanos start, nanos end, const nanos *times, size_t count,
                    uint64_t *random)
{
    nanos time = start;
    for (size_t i = 0; i <= count; i++) {
        time = calendar_next(calendar, zone, time);
        if (i < count ? time != times[i] : time <= end)
            test_fail("%s: expected %s, got %s", label, show_time(i < count ? times[i] : NEVER),
                      show_time(time));
    }
    for (int i = 0; i < 20; i++) {
        const nanos after = change + pick(random, -8, 8) * (15 * MINUTE) + pick(random, -1, 1);
        const nanos until = after + (nanos)test_random(random, (uint64_t)(end - after));
        const size_t first = count_up_to(times, count, after);
        const size_t available = count_up_to(times, count, until) - first;
        const uint64_t most = pick(random, 0, 1) ? UINT64_MAX : test_random(random, available + 2);
        const uint64_t expected = available < most ? available : most;
        nanos last = 0;
        if (calendar_count(calendar, zone, after, until, most, &last) != expected ||
            (expected > 0 && last != times[first + expected - 1]) ||
            (first < count && calendar_next(calendar, zone, after) != times[first]))
            test_fail("%s: wrong from %s to %s", label, show_time(after), show_time(until));
    }
}

TEST_EACH(schedules_agree_with_a_look_at_every_minute, COUNT_OF(zone_names))
{
    static struct minute minutes[MINUTES];
    static nanos times[MINUTES];
    uint64_t random = test_seed(5) + (uint64_t)_i;
    const struct zone *zone = system_zone(zone_names[_i]);
    use_libc_zone(zone_names[_i]);
    size_t total = 0;
    for (int window = 0; window < WINDOWS; window++) {
        const int64_t change = random_change(&random);
        for (int64_t i = 0; i < MINUTES; i++) {
            const time_t time = (change / 60 + i - MINUTES / 2) * 60;
            localtime_r(&time, &minutes[i].date);
            minutes[i].time = time;
            minutes[i].reading = time + minutes[i].date.tm_gmtoff;
        }
        for (int i = 0; i < SCHEDULES; i++) {
            const struct naive_schedule schedule =
                random_schedule(&random, &minutes[MINUTES / 2 - pick(&random, 0, 1)].date);
            const char *expression = expression_of(&schedule);
            const size_t count = naive_times(&schedule, minutes, times);
            struct calendar calendar;
            struct fault fault;
            if (schedule.is_cron ? calendar_parse_cron(text_of(expression), &calendar, &fault)
                                 : calendar_parse_systemd(text_of(expression), &calendar,
                                                          &(struct text){0}, &fault))
                compare(&calendar, zone, test_format("%s in %s", expression, zone_names[_i]),
                        change * SECOND, minutes[WARM_UP_MINUTES].time * SECOND,
                        minutes[MINUTES - 1].time * SECOND, times, count, &random);
            else if (count > 0 || !strstr(fault.message, "never fire"))
                test_fail("%s: %s", expression, fault.message);
            total += count;
        }
    }
    ck_assert_uint_gt(total, 1000);
}
