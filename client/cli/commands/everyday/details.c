#include "client/cli/commands/everyday/details.h"

#include <inttypes.h>

#include "client/cli/text/grid.h"
#include "client/cli/text/printed.h"
#include "client/common/describe.h"

enum {
    OUTPUT_LINES = 5,
    OUTPUT_COLUMNS = 200,
};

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
    struct text line;
    for (struct text rest = buffer_text(&bare); printed_next_line(&rest, &line); label = "") {
        grid_add(grid, STYLE_DIM, label);
        grid_add_text(grid, STYLE_PLAIN, line);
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
    add_value(grid, "Input", scan_find(job, "stdin"));
    add_value(grid, "On failure", scan_find(job, "on_failure"));
    add_value(grid, "Payload", scan_find(job, "payload"));
}

static void add_output(struct grid *grid, struct text timer, struct text run)
{
    struct buffer output = {0};
    printed_by_run(&output, run);
    struct text rest = printed_last_lines(buffer_text(&output), OUTPUT_LINES);
    bool is_cut = rest.length < output.length;
    const char *label = describe_exit(scan_find(run, "result")).text[0] ? "Output" : "Result";
    for (struct text line; printed_next_line(&rest, &line); label = "") {
        struct buffer cell = {0};
        printed_add_line(&cell, line);
        /* A long line loses its start, since what went wrong is usually printed last. */
        const size_t width = text_width(buffer_text(&cell));
        const size_t cut = width > OUTPUT_COLUMNS
                               ? text_fitting(buffer_text(&cell), width - OUTPUT_COLUMNS).length
                               : 0;
        is_cut = is_cut || cut > 0;
        grid_add(grid, STYLE_DIM, label);
        grid_add(grid, STYLE_PLAIN, string_of(&cell) + cut);
        buffer_free(&cell);
    }
    if (is_cut) {
        output.length = 0;
        buffer_printf(&output, "(for more: timerctl %s ",
                      field_exists(timer, "failures") || field_exists(timer, "last_ok")
                          ? "runs --output"
                          : "get --json");
        add_word(&output, scan_find(timer, "name"));
        buffer_add_byte(&output, ')');
        grid_add(grid, STYLE_DIM, "");
        grid_add(grid, STYLE_DIM, string_of(&output));
    }
    buffer_free(&output);
}

static void add_last_run(struct grid *grid, struct text timer)
{
    const struct text run = scan_find(timer, "last_run");
    if (scan_type_of(run) != SCAN_OBJECT)
        return;
    if (field_exists(timer, "failures"))
        grid_add_pair(grid, "Failures",
                      phrase_of("%" PRId64 " in a row; last success %s",
                                field_integer(timer, "failures"),
                                field_exists(timer, "last_ok")
                                    ? format_moment(field_seconds(timer, "last_ok")).text
                                    : "never")
                          .text);
    grid_add(grid, STYLE_DIM, "Last run");
    grid_add(grid, field_is_true(run, "ok") ? STYLE_GOOD : STYLE_BAD,
             phrase_of("%s, started %s, took %s", describe_run(run).text,
                       format_moment(field_seconds(run, "started")).text,
                       describe_run_length(run).text)
                 .text);
    add_output(grid, timer, run);
}

static void add_job(struct grid *grid, struct text timer, const struct queues *queues)
{
    const struct text job = scan_find(timer, "job");
    const struct phrase lack = queues_describe_lack(queues, timer);
    if (field_exists(timer, "job"))
        grid_add_pair(grid, "Since", format_moment(field_seconds(job, "since")).text);
    if (describe_place(job).text[0])
        grid_add_pair(grid, "Process", describe_place(job).text);
    else if (field_exists(job, "progress"))
        add_value(grid, "Progress", scan_find(job, "progress"));
    if (field_exists(job, "next_attempt"))
        grid_add_pair(grid, "Next attempt", format_moment(field_seconds(job, "next_attempt")).text);
    if (lack.text[0]) {
        grid_add(grid, STYLE_DIM, "Warning");
        grid_add(grid, STYLE_BAD, phrase_of("%s is attached, so it cannot run", lack.text).text);
    }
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
    add_span(grid, "Retry jitter", timer, "retry_jitter");
    add_value(grid, "Failure queue", scan_find(timer, "failure_queue"));
    if (field_integer(timer, "history") > 0)
        grid_add_pair(grid, "History", format_count(field_integer(timer, "history"), "run").text);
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
    if (field_is_true(timer, "zone_missing")) {
        grid_add(grid, STYLE_DIM, "Warning");
        grid_add(grid, STYLE_BAD, "install its zone (on Debian, tzdata-legacy), or edit --tz");
    }
    if (field_is_true(timer, "wake"))
        grid_add_pair(grid, "Wake", "wakes the machine from suspend");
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

void details_print(struct text timer, const struct queues *queues)
{
    struct grid grid = {.columns = 2};
    grid_add(&grid, STYLE_DIM, "Name");
    grid_add(&grid, STYLE_BOLD, field_phrase(timer, "name").text);
    grid_add(&grid, STYLE_DIM, "State");
    grid_add(&grid, timer_style(timer),
             phrase_of("%s%s", describe_state(timer).text,
                       field_is_true(timer, "group_paused") ? " (its group is paused)"
                       : field_is_true(timer, "paused") && !field_is(timer, "state", "paused")
                           ? " (paused)"
                           : "")
                 .text);
    add_job(&grid, timer, queues);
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
