/* timerctl clock */
#include <ctype.h>

#include "client/cli/command.h"
#include "client/cli/commands/overview.h"

#define HEADINGS WORDS("CLOCK", "KIND", "STATE", "NOW", "SCALE", "FRAME", "LIFETIME", "TIMERS")

static void add_bare_cell(struct grid *grid, struct text clock, const char *key)
{
    AUTO(buffer) cell = bare_of(field_exists(clock, key) ? scan_find(clock, key) : TEXT("-"));
    grid_add_text(grid, STYLE_PLAIN, buffer_text(&cell));
}

static void add_row(struct grid *grid, struct text clock)
{
    const bool is_kernel = clock_is_kernel(field_phrase(clock, "name").text);
    const bool manual = field_is_true(clock, "manual");
    const bool paused = field_is_true(clock, "paused");
    const nanos now = field_seconds(clock, "now");
    add_bare_cell(grid, clock, "name");
    grid_add(grid, STYLE_PLAIN, is_kernel ? "kernel" : manual ? "manual" : "scaled");
    grid_add(grid, paused ? STYLE_WARNING : STYLE_GOOD, paused ? "paused" : "running");
    grid_add(grid, STYLE_PLAIN,
             field_is(clock, "name", "realtime") ? format_date(now).text
             : manual                            ? format_span_exactly(now).text
                                                 : format_span(now).text);
    for (const char *const *key = WORDS("scale", "frame", "lifetime", "timers"); *key; key++)
        add_bare_cell(grid, clock, *key);
}

/* Takes "0.5", and also ".5" and "2x". */
static enum status read_scale(const char *typed, struct phrase *number)
{
    const size_t length = strlen(typed);
    *number =
        phrase_of("%s%.*s", typed[0] == '.' ? "0" : "",
                  (int)length - (length > 0 && tolower((uint8_t)typed[length - 1]) == 'x'), typed);
    if (scan_type_of(text_of(number->text)) != SCAN_NUMBER ||
        !scan_is_flawless(text_of(number->text)))
        return FAIL(STATUS_USAGE, "a scale is a number such as 0.5 or 2, not '%s'", typed);
    return STATUS_DONE;
}

/* For the methods that answer with the clock. `done` is NULL to show all of it. */
static enum status perform_on_clock(const struct invocation *invocation, struct link *link)
{
    const char *name = invocation->arguments[0];
    const char *done = invocation->command->done;
    const char *typed =
        invocation->arguments[1] ? invocation->arguments[1] : flag_value(invocation, "scale");
    struct phrase number = {""};
    if (typed)
        TRY(read_scale(typed, &number));
    const char *params =
        OBJECT(STRING("name", name), JSON(typed ? "scale" : NULL, text_of(number.text)),
               STRING("lifetime", flag_value(invocation, "lifetime")),
               BOOLEAN("manual", flag_value(invocation, "manual")),
               BOOLEAN("paused", flag_value(invocation, "paused")));
    struct text clock;
    TRY(link_request(link, command_method(invocation->command).text, params, &clock));
    if (done) {
        link_say(link, "%s the clock %s: it reads %s, at scale %.*s", done, name,
                 format_span(field_seconds(clock, "now")).text,
                 TEXT_ARGS(scan_find(clock, "scale")));
    } else if (!link->json) {
        struct grid grid = grid_with_headings(HEADINGS);
        add_row(&grid, clock);
        grid_print(&grid);
    }
    return STATUS_DONE;
}

static enum status perform_tick(const struct invocation *invocation, struct link *link)
{
    const char *name = invocation->arguments[0];
    int64_t frame = 0;
    TRY(flag_integer(invocation, "frame", INT64_MIN, INT64_MAX, &frame));
    const char *params = OBJECT(STRING("name", name), STRING("delta", invocation->arguments[1]),
                                INTEGER(flag_value(invocation, "frame") ? "frame" : NULL, frame));
    struct text tick;
    TRY(link_request(link, "clock.tick", params, &tick));
    if (link->json)
        return STATUS_DONE;
    const struct text reached = scan_find(tick, "frame");
    say("%s reads %s at frame %.*s: %s", name, format_span_exactly(field_seconds(tick, "now")).text,
        TEXT_ARGS(reached),
        field_is_true(tick, "duplicate") ? "that tick was a duplicate"
                                         : describe_count(tick, "fired", "firing").text);
    if (field_integer(tick, "skipped_frames") > 0)
        complain("warning: %s skipped, so the clock may be behind",
                 describe_count(tick, "skipped_frames", "frame").text);
    return STATUS_DONE;
}

static enum status perform_delete(const struct invocation *invocation, struct link *link)
{
    const char *name = invocation->arguments[0];
    struct text result;
    TRY(link_request(link, "clock.delete", OBJECT(STRING("name", name)), &result));
    link_say(link, "Deleted the clock %s: %s cancelled", name,
             describe_count(result, "count", "timer").text);
    return STATUS_DONE;
}

static enum status perform_list(const struct invocation *invocation, struct link *link)
{
    (void)invocation;
    return overview_print(link, &(struct overview){"clock.list", HEADINGS, "No clocks.", add_row});
}

const struct command clock_create_command = {
    .name = "clock create",
    .heading = "Keep your own time:",
    .usage = "NAME [--manual] [--scale FACTOR] [--paused]",
    .summary = "Make a clock of your own, for 'set --clock'",
    .examples =
        WORDS("timerctl clock create game --manual", "timerctl clock create fast --scale 60"),
    .flags = FLAGS(FLAG("manual", NULL, "it moves only when ticked"),
                   FLAG("scale", "FACTOR", "its speed, from 0.001 to 1000 (default: 1)"),
                   FLAG("paused", NULL, "start paused"), FLAG_LIFETIME),
    ARGUMENTS(1, 1, VALUE_OTHER),
    .done = "Created",
    .perform = perform_on_clock,
};

const struct command clock_pause_command = {
    .name = "clock pause",
    .usage = "NAME",
    .summary = "Stop a clock, and so all timers on it",
    .examples = WORDS("timerctl clock pause game"),
    ARGUMENTS(1, 1, VALUE_CLOCK),
    .done = "Paused",
    .perform = perform_on_clock,
};

const struct command clock_resume_command = {
    .name = "clock resume",
    .usage = "NAME",
    .summary = "Let a paused clock go on",
    .examples = WORDS("timerctl clock resume game"),
    ARGUMENTS(1, 1, VALUE_CLOCK),
    .done = "Resumed",
    .perform = perform_on_clock,
};

const struct command clock_scale_command = {
    .name = "clock scale",
    .usage = "NAME FACTOR",
    .summary = "Change a clock's speed",
    .examples = WORDS("timerctl clock scale game 0.5"),
    ARGUMENTS(2, 2, VALUE_CLOCK),
    .done = "Scaled",
    .perform = perform_on_clock,
};

const struct command clock_tick_command = {
    .name = "clock tick",
    .usage = "NAME DURATION [--frame N]",
    .summary = "Advance a manual clock, firing what comes due",
    .examples = WORDS("timerctl clock tick game 16ms", "timerctl clock tick game 0.5 --frame 120"),
    .flags = FLAGS(FLAG("frame", "N", "number this tick, so that repeating it does nothing")),
    ARGUMENTS(2, 2, VALUE_CLOCK),
    .perform = perform_tick,
};

const struct command clock_get_command = {
    .name = "clock get",
    .usage = "NAME",
    .summary = "Show a clock",
    .examples = WORDS("timerctl clock get game"),
    ARGUMENTS(1, 1, VALUE_CLOCK),
    .perform = perform_on_clock,
};

const struct command clock_list_command = {
    .name = "clock list",
    .usage = "",
    .summary = "List clocks, the kernel's too",
    .examples = WORDS("timerctl clock list"),
    .perform = perform_list,
};

const struct command clock_delete_command = {
    .name = "clock delete",
    .usage = "NAME",
    .summary = "Remove a clock and cancel its timers",
    .examples = WORDS("timerctl clock delete game"),
    ARGUMENTS(1, 1, VALUE_CLOCK),
    .perform = perform_delete,
};
