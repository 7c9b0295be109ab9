#include "client/cli/commands/everyday/details.h"

#include <ctype.h>
#include <inttypes.h>

#include "client/cli/schedule/params.h"
#include "client/cli/text/grid.h"
#include "client/cli/text/printed.h"

/* The params that the lines before add_settings() have told. */
#define TOLD                                                                                       \
    (SCHEDULE_PARAMS | PARAM_BIT(NAME) | PARAM_BIT(TZ) | PARAM_BIT(TIMES) | PARAM_BIT(PAUSED) |    \
     PARAM_BIT(PAYLOAD))

enum {
    FOLLOWERS_SHOWN = 10,
    OUTPUT_LINES = 5,
    OUTPUT_COLUMNS = 200,
};

/* Adds a row for each line, and frees `lines`. */
static void add_lines(struct grid *grid, const char *label, struct buffer *lines)
{
    struct text line;
    for (struct text rest = buffer_text(lines); printed_next_line(&rest, &line); label = "") {
        grid_add(grid, STYLE_DIM, label);
        grid_add_text(grid, STYLE_PLAIN, line);
    }
    buffer_free(lines);
}

static void add_value(struct grid *grid, const char *label, struct text value)
{
    struct buffer bare = {0};
    describe_payload(&bare, value);
    add_lines(grid, label, &bare);
}

/* Quoted as a shell would need, so that the words can be told apart and pasted. */
static void add_words(struct grid *grid, const char *label, struct text words)
{
    AUTO(buffer) line = {0};
    FOR_EACH_ITEM (word, words) {
        AUTO(buffer) bare = bare_of(word);
        buffer_add(&line, text_of(line.length ? " " : ""));
        add_shell_word(&line, buffer_text(&bare));
    }
    grid_add_pair(grid, label, string_of(&line));
}

/* Only their names, since the values may be secrets. */
static void add_variables(struct grid *grid, const char *label, struct text variables)
{
    struct buffer names = {0};
    FOR_EACH_MEMBER (name, value, variables) {
        buffer_add(&names, text_of(names.length ? ", " : ""));
        add_bare(&names, name);
    }
    add_lines(grid, label, &names);
}

static void add_program(struct grid *grid, struct text json)
{
    const struct command_payload payload = command_payload_read(json);
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++) {
        const struct command_key *key = &command_keys[id];
        const struct text value = payload.values[id];
        nanos span;
        int64_t size;
        if (key->type == COMMAND_VARIABLES)
            add_variables(grid, key->label, value);
        else if (key->type != COMMAND_ANY && scan_type_of(value) == SCAN_ARRAY)
            add_words(grid, key->label, value);
        else if (key->type == COMMAND_DURATION && value.bytes &&
                 command_payload_duration(value, &span))
            grid_add_pair(grid, key->label, format_span_exactly(span).text);
        else if (key->type == COMMAND_SIZE && value.bytes && command_payload_size(value, &size))
            grid_add_pair(grid, key->label, format_bytes(size).text);
        else
            add_value(grid, key->label, value);
    }
}

static void add_output(struct grid *grid, struct text timer, struct text run)
{
    AUTO(buffer) output = {0};
    printed_by_run(&output, run);
    struct text rest = printed_last_lines(buffer_text(&output), OUTPUT_LINES);
    bool is_cut = rest.length < output.length;
    const char *label = describe_exit(scan_find(run, "result")).text[0] ? "Output" : "Result";
    for (struct text line; printed_next_line(&rest, &line); label = "") {
        AUTO(buffer) cell = {0};
        printed_add_line(&cell, line);
        /* A long line loses its start, since what went wrong is usually printed last. */
        const size_t width = text_width(buffer_text(&cell));
        const size_t cut = width > OUTPUT_COLUMNS
                               ? text_fitting(buffer_text(&cell), width - OUTPUT_COLUMNS).length
                               : 0;
        is_cut = is_cut || cut > 0;
        grid_add(grid, STYLE_DIM, label);
        grid_add(grid, STYLE_PLAIN, string_of(&cell) + cut);
    }
    if (is_cut) {
        output.length = 0;
        buffer_add(&output, TEXT("(for more: timerctl output "));
        add_shell_word(&output, text_of(field_phrase(timer, "name").text));
        buffer_add_byte(&output, ')');
        grid_add(grid, STYLE_DIM, "");
        grid_add(grid, STYLE_DIM, string_of(&output));
    }
}

static void add_last_run(struct grid *grid, struct text timer)
{
    const struct text run = scan_find(timer, "last_run");
    if (scan_type_of(run) != SCAN_OBJECT)
        return;
    if (field_exists(timer, "failures"))
        grid_add_row(grid, "Failures", STYLE_PLAIN, "%" PRId64 " in a row; last success %s",
                     field_integer(timer, "failures"),
                     field_exists(timer, "last_ok")
                         ? format_moment(field_seconds(timer, "last_ok")).text
                         : "never");
    grid_add_row(grid, "Last run", field_is_true(run, "ok") ? STYLE_GOOD : STYLE_BAD,
                 "%s, started %s, took %s", describe_run(run).text,
                 format_moment(field_seconds(run, "started")).text, describe_run_length(run).text);
    add_output(grid, timer, run);
}

static void add_state(struct grid *grid, struct text timer, const struct listing *queues)
{
    const struct text job = scan_find(timer, "job");
    const struct phrase lack = queues_describe_lack(queues, timer);
    grid_add_row(grid, "State", timer_style(timer), "%s%s", describe_state(timer).text,
                 field_is_true(timer, "group_paused") ? " (its group is paused)"
                 : field_is_true(timer, "paused") && !field_is(timer, "state", "paused")
                     ? " (paused)"
                     : "");
    if (field_is_true(timer, "overdue"))
        grid_add_row(grid, "Overdue", STYLE_BAD, "%s", describe_overdue(timer).text);
    if (field_is_true(timer, "not_started"))
        grid_add_row(grid, "Warning", STYLE_BAD,
                     "its last job was skipped, since no %s began it in time",
                     queues_describe_worker(timer).text);
    if (field_is_true(timer, "head_missing"))
        grid_add_row(grid, "Warning", STYLE_BAD, "there is no timer '%s' for it to follow",
                     field_phrase(timer, "follows").text);
    if (field_exists(job, "held_by"))
        grid_add_row(grid, "Held by", STYLE_WARNING, "%s",
                     queues_describe_hold(queues, timer, job).text);
    else if (field_is_true(listing_find(queues, field_phrase(timer, "queue").text), "paused"))
        grid_add_row(grid, "Warning", STYLE_WARNING, "its queue is paused");
    if (lack.text[0])
        grid_add_row(grid, "Warning", STYLE_BAD, "%s is attached, so it cannot run", lack.text);
    if (field_is_true(timer, "zone_missing"))
        grid_add_row(grid, "Warning", STYLE_BAD,
                     "install its zone (on Debian, tzdata-legacy), or edit --tz");
    if (field_exists(timer, "job"))
        grid_add_pair(grid, "Since", format_moment(field_seconds(job, "since")).text);
    if (field_exists(timer, "jobs"))
        grid_add_pair(grid, "Jobs", "several are open; 'timerctl ps' lists them");
    if (field_integer(timer, "attempt") > 1)
        add_value(grid, "Attempt", scan_find(timer, "attempt"));
    if (describe_place(job).text[0])
        grid_add_pair(grid, "Process", describe_place(job).text);
    else if (field_exists(job, "progress"))
        add_value(grid, "Progress", scan_find(job, "progress"));
    if (field_exists(job, "next_attempt"))
        grid_add_pair(grid, "Next attempt", format_moment(field_seconds(job, "next_attempt")).text);
}

static void add_timing(struct grid *grid, struct text timer)
{
    const nanos due = field_seconds(timer, "due");
    if (field_exists(timer, "due") && timer_is_on_own_clock(timer))
        grid_add_row(grid, "Due", STYLE_PLAIN, "when its clock reads %s",
                     format_span_exactly(due).text);
    else if (field_exists(timer, "due"))
        grid_add_pair(grid, "Due", format_date(due).text);
    if (field_exists(timer, "remaining"))
        grid_add_row(grid, "Remaining", STYLE_PLAIN, "%s (%s elapsed)",
                     format_span(field_seconds(timer, "remaining")).text,
                     format_span(field_seconds(timer, "elapsed")).text);
    grid_add_pair(grid, "Schedule", describe_schedule(timer).text);
    if (strchr(field_phrase(timer, "rrule").text, '\n'))
        add_value(grid, "Rule", scan_find(timer, "rrule"));
    const int64_t times = field_integer(timer, "times");
    const int64_t seq = field_integer(timer, "seq");
    if (times > 1)
        grid_add_row(grid, "Came due", STYLE_PLAIN, "%" PRId64 " of %" PRId64 " times", seq, times);
    else if (seq > 0)
        grid_add_pair(grid, "Came due", format_count(seq, "time").text);
}

static void add_followers(struct grid *grid, const struct listing *followers)
{
    for (size_t i = 0; i < followers->count && i < FOLLOWERS_SHOWN; i++)
        grid_add_pair(grid, i == 0 ? "Followed by" : "", followers->items[i].name);
    if (followers->count > FOLLOWERS_SHOWN)
        grid_add_row(grid, "", STYLE_DIM, "and %zu more", followers->count - FOLLOWERS_SHOWN);
}

/* Whether a param has what it would have had if nobody had given it. */
static bool is_usual(struct text timer, enum timer_param id, struct text value)
{
    const struct param *param = &timer_params[id];
    const char *implied =
        timer_is_command(timer) ? params_implied_by_command(param->name.bytes) : NULL;
    if (implied)
        return text_equal(value, text_of(implied));
    if (id == TIMER_PARAM_ALERT_RECOVERY)
        return field_exists(scan_find(timer, "payload"), "on_recovery");
    if (id == TIMER_PARAM_FAILURE_QUEUE)
        return value_is(value, RUN_FAILURES_QUEUE_NAME);
    return (param->type != PARAM_DURATION || param->is_always_shown) &&
           params_is_default(id, value, param_set_of(timer));
}

static void add_settings(struct grid *grid, struct text timer)
{
    const uint64_t untold = param_set_of(timer) & ~TOLD;
    for (enum timer_param id = 0; id < TIMER_PARAM_COUNT; id++) {
        const struct param *param = &timer_params[id];
        const struct text value = scan_find(timer, param->name.bytes);
        if (!(untold >> id & 1) || is_usual(timer, id, value) || id == TIMER_PARAM_DESCRIPTION)
            continue;
        struct phrase label = phrase_respelled(param->name.bytes, '_', ' ');
        label.text[0] = (char)toupper(label.text[0]);
        if (id == TIMER_PARAM_KEY && timer_is_command(timer))
            add_value(grid, "Lock", value);
        else if (param->type == PARAM_DURATION)
            grid_add_pair(grid, label.text, format_span_exactly(seconds_of(value)).text);
        else if (param->type == PARAM_INSTANT)
            grid_add_pair(grid, label.text, format_date(seconds_of(value)).text);
        else if (param->type == PARAM_BOOLEAN)
            grid_add_pair(grid, label.text, field_is_true(timer, param->name.bytes) ? "yes" : "no");
        else if (id == TIMER_PARAM_ATTEMPTS && field_integer(timer, "attempts") == 0)
            grid_add_pair(grid, label.text, "no limit");
        else if (scan_type_of(value) == SCAN_ARRAY)
            add_words(grid, label.text, value);
        else
            add_value(grid, label.text, value);
    }
}

void details_print(struct text timer, const struct listing *queues, const struct listing *followers)
{
    struct grid grid = {.columns = 2};
    grid_add_row(&grid, "Name", STYLE_BOLD, "%s", field_phrase(timer, "name").text);
    add_value(&grid, "Description", scan_find(timer, "description"));
    add_state(&grid, timer, queues);
    add_timing(&grid, timer);
    add_followers(&grid, followers);
    add_last_run(&grid, timer);
    const struct text skip = scan_find(timer, "last_skip");
    if (field_exists(timer, "last_skip"))
        grid_add_row(&grid, "Last skip", STYLE_WARNING, "%s%s%s", describe_skip(skip).text,
                     timer_is_on_own_clock(timer) ? "" : ", due ",
                     timer_is_on_own_clock(timer) ? ""
                                                  : format_moment(field_seconds(skip, "due")).text);
    if (timer_is_command(timer))
        add_program(&grid, scan_find(timer, "payload"));
    else
        add_value(&grid, "Payload", scan_find(timer, "payload"));
    add_settings(&grid, timer);
    add_value(&grid, "Id", scan_find(timer, "id"));
    grid_print(&grid);
}
