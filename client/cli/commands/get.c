/* timerctl get */
#include <inttypes.h>

#include "client/cli/link/feed.h"
#include "client/cli/text/describe.h"
#include "client/cli/text/grid.h"
#include "client/cli/text/template.h"
#include "proto/name.h"

/* Ticks, and the pause or scaling of a clock, send no event. */
#define OWN_CLOCK_INTERVAL (100 * MILLISECOND)
/* However fast a timer fires, its text is fetched no more often than this. */
#define SHORTEST_INTERVAL (20 * MILLISECOND)

static void add_number(struct grid *grid, const char *label, struct text timer, const char *key)
{
    if (field_exists(timer, key))
        grid_add_pair(grid, label, phrase_of("%" PRId64, field_integer(timer, key)).text);
}

static void add_span(struct grid *grid, const char *label, struct text object, const char *key)
{
    if (field_exists(object, key))
        grid_add_pair(grid, label, format_span_exactly(field_seconds(object, key)).text);
}

/* A row for each line of a string; any other value is shown as JSON. */
static void add_value(struct grid *grid, const char *label, struct text value)
{
    struct buffer bare = {0};
    add_bare(&bare, value);
    for (struct text rest = buffer_text(&bare); rest.length > 0; label = "") {
        const char *newline = memchr(rest.bytes, '\n', rest.length);
        const size_t length = newline ? (size_t)(newline - rest.bytes) : rest.length;
        grid_add(grid, STYLE_DIM, label);
        grid_add_text(grid, STYLE_PLAIN, (struct text){rest.bytes, length});
        rest = (struct text){rest.bytes + length + !!newline, rest.length - length - !!newline};
    }
    buffer_free(&bare);
}

/* Quotes as a shell would need, so that the words can be told apart and pasted. */
static void add_word(struct buffer *line, struct text value)
{
    struct buffer word = {0};
    add_bare(&word, value);
    const char *text = string_of(&word);
    const bool is_plain = *text && !strpbrk(text, " \t\n'\"\\$`*?[]{}()<>|&;#~!");
    buffer_add(line, text_of(is_plain ? "" : "'"));
    for (; *text; text++)
        buffer_add(line, *text == '\'' ? TEXT("'\\''") : (struct text){text, 1});
    buffer_add(line, text_of(is_plain ? "" : "'"));
    buffer_free(&word);
}

static void add_program(struct grid *grid, struct text job)
{
    struct buffer line = {0};
    struct text word;
    for (struct scanner words = items_of(scan_find(job, "argv")); items_next(&words, &word);) {
        buffer_add(&line, text_of(line.length ? " " : ""));
        add_word(&line, word);
    }
    grid_add_pair(grid, "Command", string_of(&line));
    buffer_free(&line);
    add_value(grid, "Folder", scan_find(job, "cwd"));
    if (!text_equal(scan_find(job, "env"), TEXT("{}")))
        add_value(grid, "Environment", scan_find(job, "env"));
    add_span(grid, "Kill after", job, "kill_after");
    add_value(grid, "Payload", scan_find(job, "payload"));
}

static void add_last_run(struct grid *grid, struct text timer)
{
    const struct text run = scan_find(timer, "last_run");
    if (scan_type_of(run) != SCAN_OBJECT)
        return;
    const nanos started = field_seconds(run, "started");
    const nanos took = nanos_max(field_seconds(run, "ended") - started, 0);
    grid_add(grid, STYLE_DIM, "Last run");
    grid_add(grid, field_is_true(run, "ok") ? STYLE_GOOD : STYLE_BAD,
             phrase_of("%s, started %s, took %s", describe_last_run(timer).text,
                       format_moment(started).text, format_span(took).text)
                 .text);
    const struct text result = scan_find(run, "result");
    if (describe_exit(result).text[0])
        add_value(grid, "Output", scan_find(result, "output"));
    else if (field_exists(run, "result"))
        add_value(grid, "Result", result);
}

static void add_queue(struct grid *grid, struct text timer)
{
    if (!field_exists(timer, "queue"))
        return;
    const int64_t attempts = field_integer(timer, "attempts");
    grid_add_pair(grid, "Queue", field_phrase(timer, "queue").text);
    grid_add_pair(
        grid, "Attempts",
        phrase_of(
            "%s, lease %s%s", attempts ? phrase_of("at most %" PRId64, attempts).text : "no limit",
            format_span_exactly(field_seconds(timer, "lease")).text,
            attempts == 1 ? ""
                          : phrase_of(", backoff %s",
                                      format_span_exactly(field_seconds(timer, "backoff")).text)
                                .text)
            .text);
    add_number(grid, "Attempt", timer, "attempt");
}

static void add_timing(struct grid *grid, struct text timer)
{
    if (field_exists(timer, "remaining"))
        grid_add_pair(grid, "Remaining",
                      phrase_of("%s (%s elapsed)",
                                format_span(field_seconds(timer, "remaining")).text,
                                format_span(field_seconds(timer, "elapsed")).text)
                          .text);
    const nanos due = field_seconds(timer, "due");
    if (field_exists(timer, "due"))
        grid_add_pair(grid, "Due",
                      timer_is_on_own_clock(timer)
                          ? phrase_of("when its clock reads %s", format_span_exactly(due).text).text
                          : format_date(due).text);
    grid_add_pair(grid, "Schedule", describe_schedule(timer).text);
    if (field_exists(timer, "until"))
        grid_add_pair(grid, "Until", format_date(field_seconds(timer, "until")).text);
    const int64_t times = field_integer(timer, "times");
    const int64_t seq = field_integer(timer, "seq");
    if (seq > 0 || times > 1)
        grid_add_pair(grid, "Occurred",
                      times > 1 ? phrase_of("%" PRId64 " of %" PRId64 " times", seq, times).text
                                : format_count(seq, "time").text);
    add_span(grid, "Jitter", timer, "jitter");
    if (!field_is(timer, "missed", "coalesce"))
        add_value(grid, "Missed", scan_find(timer, "missed"));
    add_span(grid, "Grace", timer, "grace");
    add_number(grid, "Priority", timer, "priority");
}

static void print_timer(struct text timer)
{
    struct grid grid = {.columns = 2};
    grid_add(&grid, STYLE_DIM, "Name");
    grid_add(&grid, STYLE_BOLD, field_phrase(timer, "name").text);
    grid_add(&grid, STYLE_DIM, "State");
    grid_add(&grid, timer_style(timer),
             phrase_of("%s%s", field_phrase(timer, "state").text,
                       field_is_true(timer, "group_paused") ? " (its group is paused)"
                       : field_is_true(timer, "paused") && !field_is(timer, "state", "paused")
                           ? " (paused)"
                           : "")
                 .text);
    add_timing(&grid, timer);
    add_value(&grid, "Clock", scan_find(timer, "clock"));
    add_value(&grid, "Lifetime", scan_find(timer, "lifetime"));
    add_span(&grid, "Retain", timer, "retain");
    add_number(&grid, "Id", timer, "id");
    add_queue(&grid, timer);
    const struct text payload = scan_find(timer, "payload");
    if (field_is(timer, "queue", RUN_QUEUE) && field_exists(payload, "argv"))
        add_program(&grid, payload);
    else
        add_value(&grid, "Payload", payload);
    add_last_run(&grid, timer);
    grid_print(&grid);
}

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
    struct buffer line = {0};
    render(&line, query, timer);
    if (!shown->bytes || !text_equal(buffer_text(&line), buffer_text(shown))) {
        shown->length = 0;
        buffer_add(shown, buffer_text(&line));
        print_line(&line);
        output_flush();
    }
    buffer_free(&line);
    return STATUS_DONE;
}

static enum status follow(struct link *link, const struct query *query)
{
    struct fault fault;
    if (!name_check(text_of(query->name), &fault))
        return FAIL(STATUS_REFUSED, "%s", fault.message);
    struct feed feed;
    struct buffer shown = {0};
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
    buffer_free(&shown);
    feed_close(&feed);
    return status;
}

static enum status perform_get(const struct invocation *invocation, struct link *link)
{
    struct query query = {
        .name = invocation->arguments[0],
        .template = flag_value(invocation, "format"),
        .absent = flag_value(invocation, "absent"),
    };
    if (query.template && invocation->json)
        return MISUSED(invocation, "give --format or --json, not both");
    if (!flag_id(invocation, &query.id) || (query.template && !template_check(query.template)))
        return STATUS_USAGE;
    if (flag_value(invocation, "follow")) {
        if (!query.template && !invocation->json)
            query.template = "{remaining}";
        if (!query.absent && invocation->json)
            query.absent = "null";
        return follow(link, &query);
    }

    struct text timer;
    const enum status status = link_get(link, query.name, query.id, &timer);
    if (status != STATUS_DONE)
        return status;
    if (!timer.bytes && !query.absent)
        return complain_of_no_timer(query.name, query.id);
    if (timer.bytes && !query.template && !invocation->json) {
        print_timer(timer);
        return STATUS_DONE;
    }
    struct buffer line = {0};
    render(&line, &query, timer);
    print_line(&line);
    buffer_free(&line);
    return STATUS_DONE;
}

const struct command get_command = {
    .name = "get",
    .usage = "NAME [--format TEMPLATE] [--follow] [--absent TEXT]",
    .summary = "Show a timer, and how its last run went",
    .details =
        WORDS("In a template, {remaining} and {elapsed} are M:SS or H:MM:SS, and {remaining:s} and",
              "{elapsed:s} are whole seconds. Any other field that --json shows works too, such as "
              "{name},",
              "{state} and {payload}."),
    .examples =
        WORDS("timerctl get backup", "timerctl get tea --format '{remaining:s}'",
              "timerctl get pomodoro --follow --format '{remaining} {state}' --absent idle"),
    .flags = FLAGS(FLAG("format", "TEMPLATE", "print one line, from this template"),
                   FLAG("follow", NULL, "print a line whenever the text changes, for a status bar"),
                   FLAG("absent", "TEXT", "print this, and succeed, while there is no such timer"),
                   FLAG_ID),
    .min_arguments = 1,
    .max_arguments = 1,
    .argument_kind = VALUE_TIMER,
    .perform = perform_get,
};
