#include "client/common/format.h"

#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

#include "proto/civil.h"
#include "proto/text.h"

static const struct {
    nanos size;
    const char *name;
} units[] = {{DAY, "d"},    {HOUR, "h"},         {MINUTE, "m"},
             {SECOND, "s"}, {MILLISECOND, "ms"}, {MICROSECOND, "us"}};

static nanos adopted_now = NEVER;

struct phrase phrase_of(const char *format, ...)
{
    struct phrase phrase;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(phrase.text, sizeof phrase.text, format, arguments);
    va_end(arguments);
    return phrase;
}

struct phrase phrase_respelled(const char *text, char from, char to)
{
    struct phrase phrase = phrase_of("%s", text);
    for (char *at = phrase.text; (at = strchr(at, from));)
        *at = to;
    return phrase;
}

const char *last_part_of(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

struct phrase format_span_exactly(nanos span)
{
    struct phrase phrase = {""};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const nanos size = units[i].size;
        const char *space = phrase.text[0] ? " " : "";
        if (span < size && (size > MICROSECOND || span <= 0))
            continue;
        if (size <= SECOND)
            return phrase_of("%s%s%.11g%s", phrase.text, space, (double)span / (double)size,
                             units[i].name);
        phrase = phrase_of("%s%s%" PRId64 "%s", phrase.text, space, span / size, units[i].name);
        span %= size;
    }
    return phrase.text[0] ? phrase : phrase_of("0s");
}

struct phrase format_span(nanos span)
{
    const nanos step = span >= DAY                ? HOUR
                       : span >= HOUR             ? MINUTE
                       : span >= 10 * SECOND      ? SECOND
                       : span >= SECOND           ? 100 * MILLISECOND
                       : span >= 10 * MILLISECOND ? MILLISECOND
                       : span >= MILLISECOND      ? 100 * MICROSECOND
                                                  : MICROSECOND;
    return format_span_exactly(nanos_add(span, step / 2) / step * step);
}

struct phrase format_age(nanos time)
{
    return format_span(nanos_max(moment_now() - time, 0));
}

struct phrase format_stopwatch(int64_t seconds)
{
    if (seconds < 3600)
        return phrase_of("%" PRId64 ":%02" PRId64, seconds / 60, seconds % 60);
    return phrase_of("%" PRId64 ":%02" PRId64 ":%02" PRId64, seconds / 3600, seconds / 60 % 60,
                     seconds % 60);
}

struct tm local_time(nanos time)
{
    struct tm fields = {0};
    localtime_r(&(time_t){(time_t)(time / SECOND)}, &fields);
    return fields;
}

static struct phrase format_local(nanos time, const char *layout)
{
    struct phrase phrase = {""};
    const struct tm fields = local_time(time);
    strftime(phrase.text, sizeof phrase.text, layout, &fields);
    return phrase;
}

int64_t local_day(nanos time)
{
    return floor_divide(time / SECOND + local_time(time).tm_gmtoff, SECONDS_PER_DAY);
}

struct phrase format_date(nanos time)
{
    return format_local(time, "%a %F %T %Z");
}

struct phrase format_moment(nanos time)
{
    return format_moment_from(time, moment_now());
}

struct phrase format_moment_from(nanos time, nanos now)
{
    const int64_t days = local_day(time) - local_day(now);
    return format_local(time, days == 0    ? "%T"
                              : days == 1  ? "tomorrow %T"
                              : days == -1 ? "yesterday %T"
                                           : "%a %F %T");
}

struct phrase format_timestamp(nanos time)
{
    return phrase_of("%s.%03" PRId64, format_local(time, "%F %T").text,
                     time % SECOND / MILLISECOND);
}

struct phrase format_count(int64_t count, const char *noun)
{
    return phrase_of("%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

struct phrase format_bytes(int64_t bytes)
{
    if (bytes < 1024)
        return phrase_of("%" PRId64 " B", bytes);
    const char *prefix = "KMGT";
    double size = (double)bytes / 1024;
    for (; size >= 1024 && prefix[1]; prefix++)
        size /= 1024;
    return phrase_of("%.1f %ciB", size, *prefix);
}

int64_t seconds_left(nanos remaining)
{
    return nanos_add(remaining, SECOND - 1) / SECOND;
}

nanos moment_now(void)
{
    return adopted_now == NEVER ? moment_on(CLOCK_REALTIME) : adopted_now;
}

void moment_adopt(nanos now)
{
    adopted_now = now;
}

int milliseconds_until(nanos deadline)
{
    if (deadline == NEVER)
        return -1;
    const nanos left = nanos_max(deadline - moment_on(CLOCK_MONOTONIC), 0);
    return (int)nanos_min(nanos_add(left, MILLISECOND - 1) / MILLISECOND, INT_MAX);
}
