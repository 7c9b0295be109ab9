/* timerctl preview */
#include <stdlib.h>

#include "client/cli/schedule/params.h"
#include "client/cli/schedule/words.h"
#include "client/cli/text/expression.h"
#include "client/cli/text/grid.h"
#include "proto/name.h"
#include "proto/reader.h"

static void print_times(struct text times, const char *zone)
{
    /* Dates read best in the zone that the expression is in. */
    char *saved = zone_enter(zone);
    const nanos now = moment_now();
    struct grid grid = {.columns = 2};
    FOR_EACH_ITEM (item, times) {
        const nanos time = seconds_of(item);
        grid_add(&grid, STYLE_PLAIN, format_date(time).text);
        grid_add_format(&grid, STYLE_DIM, time < now ? "%s ago" : "in %s",
                        format_span(llabs(time - now)).text);
    }
    grid_print(&grid);
    zone_leave(saved);
}

static const char *syntax_of(const char *expression)
{
    for (const char *const *word = WORDS("FREQ=", "RRULE:", "DTSTART"); *word; word++)
        if (strcasestr(expression, *word))
            return "rrule";
    return expression_is_cron(expression) ? "cron" : "calendar";
}

/* The flags that describe a timer, as `set` would have them. */
static struct settings settings_for(const struct invocation *invocation)
{
    struct settings settings = {.given.command = invocation->command};
    for (size_t i = 0; i < invocation->flag_count; i++) {
        const struct flag *flag = timer_flags_find(invocation->flags[i].flag->name);
        if (flag)
            settings_add(&settings, flag, invocation->flags[i].value, 0);
    }
    return settings;
}

static enum status ask(const struct invocation *invocation, const struct settings *settings,
                       struct link *link, struct text *result)
{
    int64_t count = flag_value(invocation, "until") ? LIMIT_PREVIEW_COUNT : 5;
    nanos from = NEVER;
    AUTO(buffer) timer = {0};
    AUTO(buffer) params = {0};
    TRY(flag_integer(invocation, "count", INT64_MIN, INT64_MAX, &count));
    TRY(flag_time(invocation, link, "from", LOOK_AHEAD, &from));
    TRY(params_put(&timer, settings, (struct text){0}, NULL));
    param_set_copy(&params, text_of(object_text(&timer)), ~PARAM_BIT(CLOCK));
    put_integer(&params, "count", count);
    if (from != NEVER)
        put_seconds(&params, "from", from);
    return link_request(link, "schedule.preview", object_text(&params), result);
}

static void explain(struct text timer, const char *name, bool has_dates)
{
    if (words_have(WORDS("minutely", "hourly", "daily", "weekly", "monthly", "quarterly", "yearly",
                         "annually"),
                   text_of(name)))
        hint("This is the timer '%s'. For the expression, type --calendar %s.", name, name);
    if (timer_is_paused(timer))
        hint("It is paused, and %s.", has_dates
                                          ? "fires on these dates only if it is resumed in time"
                                          : "has no date until it is resumed");
    else if (!has_dates)
        hint("It has no date to show: it %s.",
             describe_next(timer, field_seconds(timer, "remaining")).text);
}

static enum status perform_preview(const struct invocation *invocation, struct link *link)
{
    AUTO(settings) settings = settings_for(invocation);
    const char *argument = invocation->arguments[0];
    const bool has_schedule = params_have_schedule(&settings);
    if (!argument && !has_schedule)
        return MISUSED(invocation, "preview needs an expression, a schedule or a timer's name");
    TRY(info_fetch(link));
    struct text timer = {0};
    const bool may_be_name = !has_schedule && name_check(text_of(argument), &(struct fault){0});
    if (may_be_name)
        TRY(link_get(link, argument, 0, &timer));
    if (timer.bytes || has_schedule)
        settings.name = argument;
    else
        settings_add(&settings, timer_flags_find(syntax_of(argument)), argument, 0);

    struct text result;
    const enum status status = ask(invocation, &settings, link, &result);
    if (status == STATUS_REFUSED && may_be_name && !timer.bytes && ascii_is_letter(argument[0]) &&
        !strpbrk(argument, " =:"))
        hint("Nor is there a timer named '%s'.", argument);
    if (status == STATUS_REFUSED)
        params_advise(&settings);
    if (status != STATUS_DONE || invocation->json)
        return status;

    const struct text times = scan_find(result, "times");
    const struct phrase own_zone = field_phrase(timer, "tz");
    const char *zone = flag_value(invocation, "tz");
    print_times(times, zone || !own_zone.text[0] ? zone : own_zone.text);
    if (timer.bytes)
        explain(timer, argument, !text_equal(times, TEXT("[]")));
    else if (text_equal(times, TEXT("[]")))
        hint("It has no date in that time.");
    else if (settings_have(&settings, "jitter") && !settings_have(&settings, "fixed-jitter"))
        hint("Each will be later by a random part of the jitter.");
    return status;
}

const struct command preview_command = {
    .name = "preview",
    .usage = "[EXPRESSION | NAME] [OPTIONS]",
    .summary = "Show the next dates of an expression, a schedule or a timer",
    .details = WORDS("An EXPRESSION is cron, calendar or rrule. The flags of a schedule mean what "
                     "they do in 'timerctl set', and beside them NAME is only what "
                     "--fixed-jitter is drawn from."),
    .examples = WORDS("timerctl preview '*/15 9-17 * * mon-fri'",
                      "timerctl preview 'Sat *-*-1..7 18:00' --tz Europe/Berlin --count 3",
                      "timerctl preview 'FREQ=WEEKLY;INTERVAL=2;BYDAY=TU' --exclude '*-12-25'",
                      "timerctl preview backup"),
    .flags =
        FLAGS(FLAG("tz", "ZONE", "read and show it in this zone (default: $TZ, or the machine's)",
                   .kind = VALUE_ZONE),
              FLAG("count", "N", "how many dates (default: 5; with --until, up to 1000)"),
              FLAG("from", "TIME", "start after this time, not now"),
              FLAG("until", "TIME", "show no date after this"),
              FLAG("cron", "EXPRESSION", "a crontab schedule; may be repeated", .is_list = true),
              FLAG("calendar", "EXPRESSION", "an OnCalendar=; may be repeated", .is_list = true),
              FLAG("rrule", "RULE", "an RFC 5545 recurrence", .is_list = true),
              FLAG("exclude", "DAYS", "leave these days out; may be repeated", .is_list = true),
              FLAG("start", "TIME", "fire no earlier than this"),
              FLAG("times", "N", "stop after this many occurrences"),
              FLAG("every", "DURATION", "repeat with this period"),
              FLAG("after", "DURATION", "first fire after this long"),
              FLAG("at", "TIME", "first fire at this time"),
              FLAG("boot", "DURATION", "first fire this long after the boot"),
              FLAG("jitter", "DURATION", "put each firing off by a part of this"),
              FLAG("fixed-jitter", NULL, "always by the same part, drawn from NAME")),
    ARGUMENTS(0, 1, VALUE_TIMER),
    .instead = "Quote the expression, as in: timerctl preview '0 3 * * *'",
    .perform = perform_preview,
};
