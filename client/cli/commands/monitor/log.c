/* timerctl log */
#include "client/cli/feed.h"
#include "client/cli/listing.h"
#include "client/cli/text/grid.h"

static void add_row(struct grid *grid, const struct listing_item *item)
{
    const bool is_skip = field_exists(item->json, "reason");
    const nanos late = field_seconds(item->json, "late");
    AUTO(buffer) payload = {0};
    describe_payload(&payload, scan_find(item->json, "payload"));
    grid_add(grid, STYLE_PLAIN, format_timestamp(item->time).text);
    grid_add(grid, STYLE_PLAIN, item->name);
    grid_add(grid, is_skip ? STYLE_WARNING : STYLE_PLAIN,
             (is_skip ? describe_skip : describe_occurrence)(item->json).text);
    grid_add(grid, late >= SECOND ? STYLE_WARNING : STYLE_PLAIN,
             is_skip ? "-" : format_span(late).text);
    grid_add_text(grid, STYLE_PLAIN, buffer_text(&payload));
}

static void add_entry(struct listing *entries, struct text object, nanos time)
{
    struct listing_item *entry = listing_keep(entries, object);
    entry->time = time;
    entry->id = (int64_t)entries->count;
}

/* The daemon remembers firings for the namespace, but skips with each timer that has a history. */
static enum status add_skips(struct listing *entries, struct link *link, const char *pattern,
                             nanos since)
{
    AUTO(listing) timers = {0};
    FOR_EACH_TIMER (timer, link, STRING("match", pattern), BOOLEAN("history", true))
        if (field_exists(timer, "last_skip") && !timer_is_on_own_clock(timer))
            listing_keep(&timers, timer);
    TRY(link->listed);
    for (size_t i = 0; i < timers.count; i++) {
        const char *name = timers.items[i].name;
        struct text result;
        TRY(link_find(link, "timer.runs", OBJECT(STRING("name", name)), &result));
        FOR_EACH_ITEM (skip, scan_find(result, "skips")) {
            if (field_seconds(skip, "due") < since)
                break;
            const char *entry =
                OBJECT(STRING("name", name), JSON("count", scan_find(skip, "count")),
                       JSON("reason", scan_find(skip, "reason")));
            add_entry(entries, text_of(entry), field_seconds(skip, "due"));
        }
    }
    return STATUS_DONE;
}

static enum status perform_log(const struct invocation *invocation, struct link *link)
{
    AUTO(feed) feed = {0};
    AUTO(listing) entries = {0};
    TRY(feed_open_since(&feed, invocation, link, false, 0));
    /* Remembered firings come before the reply to any later request. */
    TRY(link_call(link, "daemon.info", NULL, NULL));
    const struct timerd_event *event;
    while (timerd_next(link->timerd, 0, &event) > 0 && event->serial <= feed.history_end) {
        if (event->type == TIMERD_EVENT_FIRED && invocation->json)
            print_text(text_of(event->json));
        else if (event->type == TIMERD_EVENT_FIRED)
            add_entry(&entries, text_of(event->json), event->time_ns);
        else if (event->type == TIMERD_EVENT_DROPPED)
            complain("the daemon dropped %s from this log",
                     format_count(event->count, "firing").text);
    }
    if (!invocation->json)
        TRY(add_skips(&entries, link, invocation->arguments[0], feed.since));

    struct grid grid = grid_with_headings(WORDS("TIME", "NAME", "FIRING", "LATE", "PAYLOAD"));
    grid.name_column = 1;
    grid.spare = 1U << 3;
    grid.previews = 1U << 4;
    listing_sort(&entries);
    for (size_t i = 0; i < entries.count; i++)
        add_row(&grid, &entries.items[i]);
    grid_finish(&grid, invocation->json ? NULL : "No firings are remembered.");
    return STATUS_DONE;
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
