#include "client/cli/text/when.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <strings.h>

#include "client/common/json.h"
#include "proto/civil.h"
#include "proto/duration.h"
#include "proto/instant.h"

/* Rewrites a date at the start, such as "2027/03/04" or "Thu, 4 Mar 2027", as "2027-03-04". Any
 * other text stays as it is, and so does a date with the wrong weekday. */
static struct phrase date_make_iso(const char *text)
{
    static const char *const layouts[] = {"%Y-%m-%d",  "%Y/%m/%d", "%Y.%m.%d",  "%d %b %Y",
                                          "%d %b, %Y", "%b %d %Y", "%b %d, %Y", "%d-%b-%Y"};
    struct tm named = {0};
    const char *after_weekday = strptime(text, "%a", &named);
    const char *start = after_weekday ? after_weekday + strspn(after_weekday, ", ") : text;
    for (size_t i = 0; i < COUNT_OF(layouts); i++) {
        struct tm fields = {0};
        const char *rest = strptime(start, layouts[i], &fields);
        /* %Y also takes the 03 of "03/04/2027", whose order nobody can tell. */
        if (!rest || fields.tm_year < 0 || isdigit((uint8_t)*rest))
            continue;
        const struct civil_date date = {fields.tm_year + 1900, fields.tm_mon + 1, fields.tm_mday};
        if (!after_weekday || civil_weekday(civil_day_number(date)) == named.tm_wday)
            return phrase_of("%d-%02d-%02d%s", date.year, date.month, date.day, rest);
    }
    return phrase_of("%s", text);
}

/* Seconds east of UTC. */
static int64_t offset_at(int64_t second)
{
    return local_time(second * SECOND).tm_gmtoff;
}

/* By the protocol's rule, which mktime() does not promise: the first pass of a repeated hour, and
 * the end of a gap. */
static nanos time_of_wall(nanos wall)
{
    const int64_t second = floor_divide(wall, SECOND);
    const int64_t before = offset_at(second - SECONDS_PER_DAY);
    const int64_t after = offset_at(second + SECONDS_PER_DAY);
    if (offset_at(second - before) == before)
        return wall - before * SECOND;
    if (offset_at(second - after) == after)
        return wall - after * SECOND;
    int64_t end = second - after;
    while (end < second - before && offset_at(end) == before)
        end++;
    return end * SECOND;
}

struct casual {
    enum {
        ANY_DAY,
        DAYS_FROM_TODAY,
        WEEKDAY,
        DATE,
    } day_kind;
    int64_t day;
    nanos time_of_day;
};

/* Steps over `word`, or a start of it with at least `least` letters, and the spaces after it. */
static bool take_word(const char **at, const char *word, size_t least)
{
    size_t length = 0;
    while (isalpha((uint8_t)(*at)[length]) || (length > 0 && (*at)[length] == '.'))
        length++;
    if (length < (least ? least : strlen(word)) || strncasecmp(*at, word, length) != 0)
        return false;
    *at += length + strspn(*at + length, " \t,");
    return true;
}

/* A date, if a space follows it. */
static void take_date(const char **at, struct casual *casual)
{
    for (const char *end = *at; (end = strchr(end, ' ')); end++) {
        const struct text start = {*at, (size_t)(end - *at) - (end > *at && end[-1] == ',')};
        struct instant date;
        struct fault ignored;
        if (!memchr(start.bytes, ':', start.length) && instant_parse(start, &date, &ignored) &&
            date.needs_zone) {
            *at = end + strspn(end, " ");
            casual->day_kind = DATE;
            casual->day = floor_divide(date.time, DAY);
            return;
        }
    }
}

static bool take_day(const char **at, struct casual *casual)
{
    static const char *const near_days[] = {"yesterday", "today", "tomorrow"};
    static const char *const weekdays[] = {"sunday",   "monday", "tuesday", "wednesday",
                                           "thursday", "friday", "saturday"};
    take_date(at, casual);
    for (size_t i = 0; casual->day_kind == ANY_DAY && i < COUNT_OF(near_days); i++) {
        if (take_word(at, near_days[i], 0)) {
            casual->day_kind = DAYS_FROM_TODAY;
            casual->day = (int64_t)i - 1;
        }
    }
    for (size_t i = 0; casual->day_kind == ANY_DAY && i < COUNT_OF(weekdays); i++) {
        if (take_word(at, weekdays[i], 3)) {
            casual->day_kind = WEEKDAY;
            casual->day = (int64_t)i;
        }
    }
    return casual->day_kind != ANY_DAY;
}

/* One or two digits, at least `least`; -1 if they are not there. */
static int take_number(const char **at, size_t least)
{
    const size_t length = strspn(*at, "0123456789");
    if (length < least || length > 2)
        return -1;
    const int number = (int)strtol(*at, NULL, 10);
    *at += length;
    return number;
}

/* A bare "9" is no time of day: it is Unix seconds. */
static bool take_time(const char **at, nanos *time_of_day)
{
    const bool is_noon = take_word(at, "noon", 0);
    if (is_noon || take_word(at, "midnight", 0)) {
        *time_of_day = is_noon ? 12 * HOUR : 0;
        return true;
    }
    int parts[3] = {take_number(at, 1)};
    size_t count = 1;
    for (; count < COUNT_OF(parts) && **at == ':'; count++) {
        ++*at;
        parts[count] = take_number(at, 2);
    }
    *at += strspn(*at, " \t");
    const bool pm = take_word(at, "pm", 0) || take_word(at, "p.m.", 3);
    const bool twelve_hour = pm || take_word(at, "am", 0) || take_word(at, "a.m.", 3);
    if (twelve_hour ? parts[0] < 1 || parts[0] > 12 : count == 1 || parts[0] < 0 || parts[0] > 23)
        return false;
    const int hour = twelve_hour ? parts[0] % 12 + (pm ? 12 : 0) : parts[0];
    *time_of_day = hour * HOUR + parts[1] * MINUTE + parts[2] * SECOND;
    return parts[1] >= 0 && parts[1] < 60 && parts[2] >= 0 && parts[2] < 60;
}

static bool read_casual(const char *text, struct casual *casual)
{
    *casual = (struct casual){0};
    text += strspn(text, " \t");
    const bool day_first = take_day(&text, casual);
    if (day_first && !*text)
        return true;
    take_word(&text, "at", 0);
    if (!take_time(&text, &casual->time_of_day))
        return false;
    if (!day_first)
        take_day(&text, casual);
    return !*text;
}

bool when_is_casual(const char *text)
{
    struct casual ignored;
    return read_casual(date_make_iso(text).text, &ignored);
}

/* The wall reading that is meant, counted as if in UTC. */
static nanos wall_of_casual(const struct casual *casual, struct when_context context)
{
    if (casual->day_kind == DATE)
        return casual->day * DAY + casual->time_of_day;
    if (casual->day_kind == DAYS_FROM_TODAY)
        return (local_day(moment_now()) + casual->day) * DAY + casual->time_of_day;
    const bool ahead = context.direction == LOOK_AHEAD;
    for (int64_t day = local_day(context.from);; day += ahead ? 1 : -1) {
        const nanos wall = day * DAY + casual->time_of_day;
        if ((time_of_wall(wall) > context.from) == ahead &&
            (casual->day_kind == ANY_DAY || civil_weekday(day) == casual->day))
            return wall;
    }
}

static struct phrase wall_text(nanos wall)
{
    const int64_t day = floor_divide(wall, DAY);
    const struct civil_date date = civil_date_of(day);
    const nanos time = wall - day * DAY;
    return phrase_of("%04d-%02d-%02d %02d:%02d:%02d%s", date.year, date.month, date.day,
                     (int)(time / HOUR), (int)(time / MINUTE % 60), (int)(time / SECOND % 60),
                     time % SECOND ? phrase_of(".%09d", (int)(time % SECOND)).text : "");
}

/* "now"; looking ahead, "in 10m" and "+10m"; looking back, "10m", "-10m" and "10m ago". */
static bool read_relative(const char *typed, enum direction direction, nanos *time)
{
    struct text text = text_of(typed);
    size_t lead = 0;
    if (direction == LOOK_AHEAD)
        lead = typed[0] == '+' ? 1 : strncasecmp(typed, "in ", 3) == 0 ? 3 : 0;
    else if (typed[0] == '-')
        lead = 1;
    else if (text.length > 4 && strcasecmp(typed + text.length - 4, " ago") == 0)
        text.length -= 4;
    text = (struct text){typed + lead, text.length - lead};

    nanos span = 0;
    struct fault ignored;
    if (strcasecmp(typed, "now") != 0 &&
        ((direction == LOOK_AHEAD && lead == 0) || !duration_parse(text, &span, &ignored)))
        return false;
    *time = nanos_max(moment_now() + (direction == LOOK_AHEAD ? span : -span), 0);
    return true;
}

/* A bare number is Unix seconds, but whoever types 1730 or 20270304 hardly means 1970. */
static void warn_of_bare_number(const char *flag, const char *text, nanos time)
{
    const size_t digits = strspn(text, "0123456789");
    const bool has_point = text[digits] == '.';
    if ((text[digits] && !has_point) || time == 0 || time >= YEAR || moment_now() < 2 * YEAR)
        return;
    const int64_t number = time / SECOND;
    const int64_t hour = digits <= 2 ? number : number / 100;
    const int64_t minute = digits <= 2 ? time % SECOND / (SECOND / 100) : number % 100;
    complain("warning: --%s %s is read as Unix seconds, which is in 1970", flag, text);
    if (digits <= 4 && hour < 24 && minute < 60)
        hint("For the time of day, type --%s %" PRId64 ":%02" PRId64 ".", flag, hour, minute);
    else if (digits == 8)
        hint("For the date, type --%s %.4s-%.2s-%.2s.", flag, text, text + 4, text + 6);
    else
        hint("For a time that far from now, give a unit, as in 'in %ss' or '%ss ago'.", text, text);
}

bool when_check_duration(const char *text)
{
    nanos ignored;
    struct instant instant;
    struct fault fault;
    if (!text || duration_parse(text_of(text), &ignored, &fault))
        return true;
    const bool is_relative = read_relative(text, LOOK_AHEAD, &ignored);
    if (!is_relative && !when_is_casual(text) &&
        !instant_parse(text_of(date_make_iso(text).text), &instant, &(struct fault){0}))
        return true;
    const char *quote = strchr(text, ' ') ? "'" : "";
    /* "5:00" may be meant either way, and the duration's own fault says how to write that. */
    if (text[strspn(text, "0123456789:")] == '\0')
        complain("%s", fault.message);
    else
        complain("'%s' is a time, not a duration", text);
    hint("To fire at that time, type --at %s%s%s.", quote, text, quote);
    if (strncasecmp(text, "in ", 3) == 0)
        hint("For a countdown, leave out the 'in': '%s'.", text + 3);
    return false;
}

bool when_parse(const char *flag, const char *text, struct when_context context, struct when *when)
{
    struct instant instant;
    struct fault fault;
    struct casual casual;
    const struct phrase iso = date_make_iso(text);
    const bool is_exact = instant_parse(text_of(iso.text), &instant, &fault);
    const bool is_casual = !is_exact && read_casual(iso.text, &casual);
    *when = (struct when){0};
    if (!is_exact && !is_casual && read_relative(text, context.direction, &when->time))
        return true;
    if (!is_exact && !is_casual) {
        complain("--%s: %s", flag, fault.message);
        hint("These work too: 14:30, 9am, 'tomorrow 7:00', 'mon 9:00', '%s'.",
             context.direction == LOOK_AHEAD ? "in 10m" : "10m ago");
        return false;
    }
    if (is_exact && !instant.needs_zone) {
        warn_of_bare_number(flag, text, instant.time);
        when->time = instant.time;
        return true;
    }
    char *saved = zone_enter(context.zone);
    const nanos wall = is_exact ? instant.time : wall_of_casual(&casual, context);
    *when = (struct when){time_of_wall(wall), true, wall_text(wall)};
    zone_leave(saved);
    return true;
}

bool when_put(struct buffer *params, const char *key, const struct when *when, const char *zone)
{
    /* $TZ may hold a rule such as "IST-5:30", which libc can follow and the daemon cannot. A name
     * that is neither goes to the daemon, to be refused rather than taken for UTC. */
    const char *name = zone_name(zone);
    const bool is_rule = !zone && name && zone_is_rule(name);
    if (when->is_wall && !is_rule)
        put_string(params, key, when->wall.text);
    else
        put_seconds(params, key, when->time);
    return when->is_wall && !is_rule;
}
