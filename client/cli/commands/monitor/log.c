/* timerctl log */
#include "client/cli/feed.h"
#include "client/cli/listing.h"
#include "client/cli/text/grid.h"
#include "client/common/describe.h"

static void add_row(struct grid *grid, const struct listing_item *item)
{
    const bool is_skip = field_exists(item->json, "reason");
    const nanos late = field_seconds(item->json, "late");
    struct buffer payload = {0};
    describe_payload(&payload, scan_find(item->json, "payload"));
    grid_add(grid, STYLE_PLAIN, format_timestamp(item->time).text);
    grid_add(grid, STYLE_PLAIN, item->name);
    grid_add(grid, is_skip ? STYLE_WARNING : STYLE_PLAIN,
             (is_skip ? describe_skip : describe_occurrence)(item->json).text);
    grid_add(grid, late >= SECOND ? STYLE_WARNING : STYLE_PLAIN,
             is_skip ? "-" : format_span(late).text);
    grid_add_text(grid, STYLE_PLAIN, buffer_text(&payload));
    buffer_free(&payload);
}

static void add_entry(struct listing *entries, struct text object, nanos time)
{
    listing_add(object, entries);
    entries->items[entries->count - 1].time = time;
    entries->items[entries->count - 1].id = (int64_t)entries->count;
}

static void add_if_skipped(struct text timer, void *timers)
{
    if (field_exists(timer, "last_skip") && !timer_is_on_own_clock(timer))
        listing_add(timer, timers);
}

/* The daemon remembers firings for the namespace, but skips with each timer that has a history. */
static enum status add_skips(struct listing *entries, struct link *link, const char *pattern,
                             nanos since)
{
    struct listing timers = {0};
    struct buffer params = {0};
    put_string(&params, "match", pattern);
    put_flag(&params, "history", true);
    enum status status = link_list(link, "timer.list", &params, "timers", add_if_skipped, &timers);
    link->expected = "name";
    for (size_t i = 0; i < timers.count && status == STATUS_DONE; i++) {
        struct text result;
        struct text skip;
        params = link_target(timers.items[i].name, 0);
        status = link_ask(link, "timer.runs", &params, &result);
        status = status == STATUS_NO_TIMER ? STATUS_DONE : status;
        for (struct scanner skips = items_of(scan_find(result, "skips"));
             items_next(&skips, &skip) && field_seconds(skip, "due") >= since;) {
            params = link_target(timers.items[i].name, 0);
            put_json(&params, "count", scan_find(skip, "count"));
            put_json(&params, "reason", scan_find(skip, "reason"));
            add_entry(entries, text_of(object_text(&params)), field_seconds(skip, "due"));
            buffer_free(&params);
        }
    }
    listing_free(&timers);
    return status;
}

static enum status perform_log(const struct invocation *invocation, struct link *link)
{
    struct feed feed;
    struct listing entries = {0};
    enum status status = feed_open_since(&feed, invocation, link, false, 0);
    /* Remembered firings come before the reply to any later request. */
    if (status == STATUS_DONE)
        status = link_call(link, "daemon.info", NULL, NULL);
    const struct timerd_event *event;
    while (status == STATUS_DONE && timerd_next(link->timerd, 0, &event) > 0 &&
           event->serial <= feed.history_end) {
        if (event->type == TIMERD_EVENT_FIRED && invocation->json)
            print_text(text_of(event->json));
        else if (event->type == TIMERD_EVENT_FIRED)
            add_entry(&entries, text_of(event->json), event->time_ns);
        else if (event->type == TIMERD_EVENT_DROPPED)
            complain("the daemon dropped %s from this log",
                     format_count(event->count, "firing").text);
    }
    if (status == STATUS_DONE && !invocation->json)
        status = add_skips(&entries, link, invocation->arguments[0], feed.since);

    struct grid grid = grid_with_headings(WORDS("TIME", "NAME", "FIRING", "LATE", "PAYLOAD"));
    grid.name_column = 1;
    grid.spare = 1U << 3;
    grid.previews = 1U << 4;
    listing_sort(&entries);
    for (size_t i = 0; i < entries.count; i++)
        add_row(&grid, &entries.items[i]);
    grid_finish(&grid,
                invocation->json || status != STATUS_DONE ? NULL : "No firings are remembered.");
    listing_free(&entries);
    feed_close(&feed);
    return status;
}

const struct command log_command = {
    .name = "log",
    .usage = "[PATTERN] [--since TIME]",
    .summary = "Show the firings that the daemon remembers",
    .details = WORDS("It remembers the latest 10,000, until it stops. The table also has the skips "
                     "that timers keep in their history, at the time when they were due."),
    .examples = WORDS("timerctl log", "timerctl log 'backup/*' --since yesterday"),
    .flags = FLAGS(FLAG_SINCE),
    ARGUMENTS(0, 1, VALUE_TIMER),
    .perform = perform_log,
};
