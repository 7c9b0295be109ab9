/* timerctl preview */
#include <stdlib.h>

#include "client/cli/command.h"
#include "client/cli/info.h"
#include "client/cli/text/expression.h"
#include "client/cli/text/grid.h"
#include "client/cli/text/when.h"
#include "client/common/json.h"

static void print_times(struct text times, const char *zone)
{
    /* Dates read best in the zone that the expression is in. */
    char *saved = zone_enter(zone);
    const nanos now = moment_now();
    struct grid grid = {.columns = 2};
    struct text item;
    for (struct scanner items = items_of(times); items_next(&items, &item);) {
        const nanos time = seconds_of(item);
        grid_add(&grid, STYLE_PLAIN, format_date(time).text);
        grid_add(
            &grid, STYLE_DIM,
            phrase_of(time < now ? "%s ago" : "in %s", format_span(llabs(time - now)).text).text);
    }
    grid_print(&grid);
    zone_leave(saved);
}

static enum status perform_preview(const struct invocation *invocation, struct link *link)
{
    const char *zone = flag_value(invocation, "tz");
    const char *from = flag_value(invocation, "from");
    int64_t count = 5;
    struct when start;
    if (!flag_integer(invocation, "count", INT64_MIN, INT64_MAX, &count))
        return STATUS_USAGE;
    enum status status = info_fetch(link);
    if (status != STATUS_DONE)
        return status;
    if (from &&
        !when_parse("from", from, (struct when_context){zone, moment_now(), LOOK_AHEAD}, &start))
        return STATUS_REFUSED;

    const char *expression = invocation->arguments[0];
    struct buffer params = {0};
    put_string(&params, expression_is_cron(expression) ? "cron" : "calendar", expression);
    put_string(&params, "tz", zone_name(zone));
    put_integer(&params, "count", count);
    if (from)
        put_seconds(&params, "from", start.time);
    struct text result;
    status = link_request(link, "schedule.preview", &params, &result);
    if (status == STATUS_DONE && !invocation->json)
        print_times(scan_find(result, "times"), zone);
    if (status == STATUS_REFUSED)
        expression_advise(expression);
    return status;
}

const struct command preview_command = {
    .name = "preview",
    .usage = "EXPRESSION [--tz ZONE] [--count N]",
    .summary = "Show the next dates of a cron or calendar expression",
    .examples = WORDS("timerctl preview '*/15 9-17 * * mon-fri'",
                      "timerctl preview 'Sat *-*-1..7 18:00' --tz Europe/Berlin --count 3"),
    .flags =
        FLAGS(FLAG("tz", "ZONE", "read and show it in this zone (default: $TZ, or the machine's)",
                   .kind = VALUE_ZONE),
              FLAG("count", "N", "how many dates (default: 5)"),
              FLAG("from", "TIME", "start after this time, not now")),
    ARGUMENTS(1, 1, VALUE_OTHER),
    .instead = "Quote the expression, as in: timerctl preview '0 3 * * *'",
    .perform = perform_preview,
};
