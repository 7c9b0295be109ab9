/* timerctl get */
#include "client/cli/commands/everyday/details.h"
#include "client/cli/feed.h"
#include "client/cli/text/template.h"
#include "proto/name.h"

/* Ticks, and the pause or scaling of a clock, send no event. */
#define OWN_CLOCK_INTERVAL (100 * MILLISECOND)
/* However fast a timer fires, its text is fetched no more often than this. */
#define SHORTEST_INTERVAL (20 * MILLISECOND)

struct query {
    const char *name;
    int64_t id;
    const char *template; /* NULL for JSON */
    const char *absent;
};

static void render(struct buffer *line, const struct query *query, struct text timer)
{
    if (!timer.bytes)
        buffer_add(line, text_of(query->absent));
    else if (query->template)
        template_render(line, query->template, timer);
    else
        add_visible(line, timer);
}

/* How long the text can be trusted if no event comes. Acks and the end of `retain` send none. */
static nanos time_to_change(const struct query *query, struct text timer)
{
    if (!timer.bytes)
        return NEVER;
    if (!field_exists(timer, "due") || !query->template)
        return SECOND;
    if (timer_is_on_own_clock(timer))
        return OWN_CLOCK_INTERVAL;
    const nanos remaining = field_seconds(timer, "remaining");
    return nanos_min(remaining ? (remaining - 1) % SECOND + 1 : SECOND,
                     SECOND - field_seconds(timer, "elapsed") % SECOND);
}

/* Prints the text if it differs from `shown`, and says when to look again. */
static enum status refresh(struct link *link, const struct query *query, struct buffer *shown,
                           nanos *next)
{
    struct text timer;
    const enum status status = link_get(link, query->name, query->id, &timer);
    if (status != STATUS_DONE)
        return status == STATUS_NO_DAEMON ? STATUS_DONE : status;
    *next = nanos_add(moment_on(CLOCK_MONOTONIC), time_to_change(query, timer));
    AUTO(buffer) line = {0};
    render(&line, query, timer);
    if (!shown->bytes || !text_equal(buffer_text(&line), buffer_text(shown))) {
        shown->length = 0;
        buffer_add(shown, buffer_text(&line));
        print_line(&line);
        output_flush();
    }
    return STATUS_DONE;
}

static enum status follow(struct link *link, const struct query *query)
{
    struct fault fault;
    if (!name_check(text_of(query->name), &fault))
        return FAIL(STATUS_REFUSED, "%s", fault.message);
    AUTO(feed) feed = {0};
    AUTO(buffer) shown = {0};
    nanos next = 0;
    nanos last = 0;
    enum status status = feed_open(&feed, link, WORDS(query->name), true, NEVER);
    link->reconnects = true;
    while (status == STATUS_DONE) {
        const nanos now = moment_on(CLOCK_MONOTONIC);
        if (link->timerd && now >= next) {
            last = now;
            status = refresh(link, query, &shown, &next);
            continue;
        }
        const struct timerd_event *event;
        status = feed_next(&feed, link->timerd ? next : NEVER, &event);
        if (event || !link->timerd)
            next = nanos_min(next, last + SHORTEST_INTERVAL);
    }
    return status;
}

static enum status show_details(struct link *link, struct text timer)
{
    AUTO(listing) queues = {0};
    AUTO(listing) followers = {0};
    if (field_exists(timer, "queue")) {
        TRY(info_fetch(link));
        TRY(queues_fetch(&queues, link));
        TRY(listing_fetch(&followers, link, "timer.list",
                          OBJECT(JSON("follows", scan_find(timer, "name")))));
    }
    details_print(timer, &queues, &followers);
    return STATUS_DONE;
}

static enum status perform_get(const struct invocation *invocation, struct link *link)
{
    struct query query = {
        .name = invocation->arguments[0],
        .id = invocation->id,
        .template = flag_value(invocation, "format"),
        .absent = flag_value(invocation, "absent"),
    };
    TRY(flag_exclude(invocation, "format", "json"));
    if (query.template && !template_check(query.template))
        return STATUS_USAGE;
    if (flag_value(invocation, "follow")) {
        if (!query.template && !invocation->json)
            query.template = "{remaining}";
        if (!query.absent && invocation->json)
            query.absent = "null";
        return follow(link, &query);
    }

    const bool is_for_people = !query.template && !invocation->json;
    struct text timer;
    TRY(link_get(link, query.name, query.id, &timer));
    if (!timer.bytes && !query.absent)
        return complain_of_no_timer(query.name, query.id);
    if (timer.bytes && is_for_people)
        return show_details(link, timer);
    AUTO(buffer) line = {0};
    render(&line, &query, timer);
    print_line(&line);
    return STATUS_DONE;
}

const struct command get_command = {
    .name = "get",
    .usage = "NAME [--format TEMPLATE] [--follow] [--absent TEXT]",
    .summary = "Show a timer, and how its last run went",
    .details = WORDS(
        "In a template, {remaining} and {elapsed} are M:SS or H:MM:SS, and {remaining:s} and",
        "{elapsed:s} are whole seconds. {percent} is how much of the wait is over. Any other field",
        "that --json shows works too, such as {name}, {state}, {payload} and {last_run.ok}."),
    .examples =
        WORDS("timerctl get backup", "timerctl get tea --format '{remaining:s}'",
              "timerctl get pomodoro --follow --format '{remaining} {state}' --absent idle"),
    .flags = FLAGS(FLAG("format", "TEMPLATE", "print one line, from this template"),
                   FLAG("follow", NULL, "print a line whenever the text changes, for a status bar"),
                   FLAG("absent", "TEXT", "print this, and succeed, while there is no such timer"),
                   FLAG_ID),
    ARGUMENTS(1, 1, VALUE_TIMER),
    .perform = perform_get,
};
