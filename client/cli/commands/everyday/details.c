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
        grid_add_row(grid, label, STYLE_PLAIN, "%" PRId64, field_integer(timer, key));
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

/* Quoted as a shell would need, so that the words can be told apart and pasted. */
static void add_words(struct grid *grid, const char *label, struct text words)
{
    struct buffer line = {0};
    struct buffer bare = {0};
    struct text word;
    for (struct scanner items = items_of(words); items_next(&items, &word); bare.length = 0) {
        buffer_add(&line, text_of(line.length ? " " : ""));
        add_bare(&bare, word);
        add_shell_word(&line, buffer_text(&bare));
    }
    grid_add_pair(grid, label, string_of(&line));
    buffer_free(&line);
    buffer_free(&bare);
}

static void add_program(struct grid *grid, struct text json)
{
    const struct command_payload payload = command_payload_read(json);
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++) {
        const struct command_key *key = &command_keys[id];
        const struct text value = payload.values[id];
        if (key->type == COMMAND_WORDS && value.bytes)
            add_words(grid, key->label, value);
        else if (key->type == COMMAND_DURATION)
            add_span(grid, key->label, json, key->name);
        else if (key->type != COMMAND_VARIABLES || !text_equal(value, TEXT("{}")))
            add_value(grid, key->label, value);
    }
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
        buffer_add(&output, TEXT("(for more: timerctl runs --output "));
        add_shell_word(&output, text_of(field_phrase(timer, "name").text));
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
    grid_add_row(grid, "Last run", field_is_true(run, "ok") ? STYLE_GOOD : STYLE_BAD,
                 "%s, started %s, took %s", describe_run(run).text,
                 format_moment(field_seconds(run, "started")).text, describe_run_length(run).text);
    add_output(grid, timer, run);
}

static void add_job(struct grid *grid, struct text timer, const struct listing *queues)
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
        grid_add_row(grid, "Warning", STYLE_BAD, "%s is attached, so it cannot run", lack.text);
    }
}

static void add_queue(struct grid *grid, struct text timer)
{
    if (!field_exists(timer, "queue"))
        return;
    const int64_t attempts = field_integer(timer, "attempts");
    grid_add_pair(grid, "Queue", field_phrase(timer, "queue").text);
    grid_add_row(
        grid, "Attempts", STYLE_PLAIN, "%s, lease %s%s",
        attempts ? phrase_of("at most %" PRId64, attempts).text : "no limit",
        format_span_exactly(field_seconds(timer, "lease")).text,
        attempts == 1
            ? ""
            : phrase_of(", backoff %s", format_span_exactly(field_seconds(timer, "backoff")).text)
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
        grid_add_row(grid, "Remaining", STYLE_PLAIN, "%s (%s elapsed)",
                     format_span(field_seconds(timer, "remaining")).text,
                     format_span(field_seconds(timer, "elapsed")).text);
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

void details_print(struct text timer, const struct listing *queues)
{
    struct grid grid = {.columns = 2};
    grid_add(&grid, STYLE_DIM, "Name");
    grid_add(&grid, STYLE_BOLD, field_phrase(timer, "name").text);
    grid_add_row(&grid, "State", timer_style(timer), "%s%s", describe_state(timer).text,
                 field_is_true(timer, "group_paused") ? " (its group is paused)"
                 : field_is_true(timer, "paused") && !field_is(timer, "state", "paused")
                     ? " (paused)"
                     : "");
    add_job(&grid, timer, queues);
    add_timing(&grid, timer);
    add_value(&grid, "Clock", scan_find(timer, "clock"));
    add_value(&grid, "Lifetime", scan_find(timer, "lifetime"));
    add_span(&grid, "Retain", timer, "retain");
    add_number(&grid, "Id", timer, "id");
    add_queue(&grid, timer);
    const struct text payload = scan_find(timer, "payload");
    if (timer_is_command(timer))
        add_program(&grid, payload);
    else
        add_value(&grid, "Payload", payload);
    add_last_run(&grid, timer);
    grid_print(&grid);
}
