/* How `top` looks. */
#include <inttypes.h>
#include <stdlib.h>

#include "client/cli/commands/top/pen.h"
#include "client/cli/commands/top/top.h"
#include "client/common/describe.h"

#define SILENCE_SHOWN (2 * SECOND)

enum {
    STATE_WIDTH = 9,
    LEFT_WIDTH = 8,
    ESCAPE_DELAY_MS = 50,
    /* Below this, all of the room goes to the timers. */
    LEAST_LINES_FOR_PANELS = 12,
};

static SCREEN *screen;

bool screen_open(void)
{
    screen = newterm(NULL, stdout, stdin);
    if (!screen || !tigetstr("cup")) {
        screen_close();
        complain("top cannot draw on this terminal: $TERM is '%s'",
                 getenv("TERM") ? getenv("TERM") : "");
        return false;
    }
    atexit(screen_close);
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    if (output_has_colour() && start_color() == OK && use_default_colors() == OK) {
        init_pair(STYLE_GOOD, COLOR_GREEN, -1);
        init_pair(STYLE_WARNING, COLOR_YELLOW, -1);
        init_pair(STYLE_BAD, COLOR_RED, -1);
    }
    return true;
}

void screen_close(void)
{
    if (!screen)
        return;
    endwin();
    delscreen(screen);
    screen = NULL;
}

static void draw_summary(const struct source *source, nanos now)
{
    const struct text stats = source_result(source, ASK_STATS);
    const struct text lateness = scan_find(stats, "lateness");
    const struct probe *probe = &source->probes[ASK_STATS];
    struct pen pen = {0};
    pen_put(&pen, 0, STYLE_BOLD, "timerd");
    if (!source->is_connected)
        pen_put(&pen, 0, STYLE_BAD, "is away; waiting for it to come back");
    else if (probe->request && now - probe->asked_at > SILENCE_SHOWN)
        pen_put(&pen, 0, STYLE_BAD, "is not answering");
    if (stats.length == 0 || !source->is_connected)
        return;
    if (!field_is(stats, "store", "ok"))
        pen_say(&pen, STYLE_BAD, "store: %s", field_phrase(stats, "store").text);
    pen_put(&pen, 0, STYLE_PLAIN, describe_count(stats, "timers", "timer").text);
    if (source->failed_count > 0)
        pen_say(&pen, STYLE_BAD, "%" PRId64 " failing", source->failed_count);
    const struct text run_queue = listing_find(&source->queues, RUN_QUEUE_NAME);
    if (run_queue.bytes && field_integer(run_queue, "workers") == 0)
        pen_put(&pen, 0, STYLE_BAD, "no runner");
    pen_say(&pen, STYLE_PLAIN, "%" PRId64 " fired", field_integer(stats, "fired"));
    if (field_integer(lateness, "count") > 0)
        pen_say(&pen, STYLE_PLAIN, "late: median %s, p99 %s",
                format_span(field_seconds(lateness, "p50")).text,
                format_span(field_seconds(lateness, "p99")).text);
}

struct columns {
    int name;
    int bar;
};

static struct columns plan_columns(void)
{
    const int spare = COLS - STATE_WIDTH - LEFT_WIDTH - 3 * GAP;
    return (struct columns){
        .name = MAX(MIN(spare * (COLS < 60 ? 7 : 4) / 10, 48), 6),
        .bar = MAX(MIN(spare * 3 / 10, 30), 1),
    };
}

/* `age` is how long ago the daemon described the timer. */
static void draw_timer(struct pen pen, const struct listing *queues, struct text timer, nanos age)
{
    const struct columns columns = plan_columns();
    const bool is_pending = field_exists(timer, "remaining");
    const bool is_counting = !timer_is_paused(timer) && !timer_is_on_own_clock(timer);
    const nanos passed = is_counting ? age : 0;
    const nanos left = nanos_max(field_seconds(timer, "remaining") - passed, 0);
    const struct phrase countdown =
        left < DAY ? format_stopwatch(seconds_left(left)) : format_span(left);
    AUTO(buffer) bar = {0};
    if (is_pending)
        add_bar(&bar, timer_progress(timer, passed), (size_t)columns.bar);

    pen_put(&pen, columns.name, timer_has_failure(timer) ? STYLE_BAD : STYLE_PLAIN,
            field_phrase(timer, "name").text);
    pen_put(&pen, STATE_WIDTH, timer_style(timer), describe_state(timer).text);
    pen_put(&pen, LEFT_WIDTH, STYLE_PLAIN,
            phrase_of("%*s", LEFT_WIDTH, is_pending ? countdown.text : "-").text);
    if (*describe_trouble(timer)) {
        pen_put(&pen, columns.bar, STYLE_BAD, describe_trouble(timer));
    } else if (timer_has_failure(timer)) {
        /* In the bar's place, a failure shows on a narrow screen too, and without colour. */
        pen_put(&pen, columns.bar, STYLE_BAD, describe_last_run(timer).text);
    } else {
        /* Reversed, a full bar would look empty. */
        struct pen plain = {pen.line, pen.column, A_NORMAL};
        pen_put(is_pending ? &plain : &pen, columns.bar, timer_style(timer), string_of(&bar));
        pen.column = MAX(pen.column, plain.column);
    }
    pen_put(&pen, 0, STYLE_BAD, queues_describe_lack(queues, timer).text);
    pen_put(&pen, 0, STYLE_WARNING,
            queues_describe_hold(queues, timer, scan_find(timer, "job")).text);
    if (timer_skipped_last(timer))
        pen_put(&pen, 0, STYLE_WARNING, describe_skip(scan_find(timer, "last_skip")).text);
    pen_put(&pen, 0, field_is_true(timer, "zone_missing") ? STYLE_BAD : STYLE_DIM,
            describe_schedule_and_clock(timer).text);
}

static void draw_timers(const struct top *top, nanos now)
{
    const struct source *source = &top->source;
    const struct columns columns = plan_columns();
    struct pen pen = {.line = 1};
    pen_put(&pen, columns.name, STYLE_BOLD, "NAME");
    pen_put(&pen, STATE_WIDTH, STYLE_BOLD, "STATE");
    pen_put(&pen, LEFT_WIDTH + GAP + columns.bar, STYLE_BOLD,
            phrase_of("%*s", LEFT_WIDTH, "LEFT").text);
    pen_put(&pen, 0, STYLE_BOLD, "SCHEDULE");

    if (source->timer_count == 0)
        pen_put(&(struct pen){.line = 2}, 0, STYLE_DIM,
                source_result(source, ASK_TIMERS).length == 0 ? "Looking..."
                : source->only_failed                         ? "No timer is failing."
                : strcmp(source->pattern.text, "*") != 0      ? "No timer matches."
                                                         : "No timers. Try: timerctl set tea 3m");
    for (size_t i = 0; i < top->page_rows && top->first_row + i < source->timer_count; i++) {
        const int line = 2 + (int)i;
        const size_t row = top->first_row + i;
        draw_timer(row == top->chosen_row ? pen_band(line, A_REVERSE) : (struct pen){.line = line},
                   &source->queues, source->timers[row],
                   source->time_stands_still ? 0 : now - source->timers_as_of);
    }
}

/* Each panel stands on the line `below`, takes at most `room` rows, and returns its first line. */
static int draw_firings(const struct source *source, int below, int room)
{
    int count = 0;
    while (count < room && source_firing(source, (size_t)count).bytes)
        count++;
    if (count == 0)
        return below;
    pen_put(&(struct pen){.line = below - count - 1}, 0, STYLE_BOLD, "RECENT FIRINGS");
    for (int age = 0; age < count; age++) {
        const struct text firing = source_firing(source, (size_t)age);
        struct pen pen = {.line = below - count + age};
        pen_put(&pen, plan_columns().name, STYLE_PLAIN, field_phrase(firing, "name").text);
        pen_put(&pen, 0, STYLE_PLAIN, format_moment(field_seconds(firing, "time")).text);
        pen_say(&pen, STYLE_DIM, "%s late", format_span(field_seconds(firing, "late")).text);
        if (field_integer(firing, "count") > 1)
            pen_put(&pen, 0, STYLE_WARNING, describe_count(firing, "count", "period").text);
    }
    return below - count - 2;
}

static int draw_failed(const struct source *source, int below, int room)
{
    struct scanner items = items_of(scan_find(source_result(source, ASK_FAILED), "timers"));
    struct text timer;
    int count = 0;
    for (struct scanner counted = items; count < room && items_next(&counted, &timer);)
        count++;
    if (count == 0)
        return below;
    pen_put(&(struct pen){.line = below - count - 1}, 0, STYLE_BOLD, "FAILING");
    for (int line = below - count; line < below && items_next(&items, &timer); line++) {
        struct pen pen = {.line = line};
        pen_put(&pen, plan_columns().name, STYLE_PLAIN, field_phrase(timer, "name").text);
        pen_put(&pen, 0, STYLE_BAD, describe_trouble(timer));
        if (field_is_true(timer, "zone_missing"))
            pen_put(&pen, 0, STYLE_BAD, "its zone is missing");
        if (!timer_has_failure(timer))
            continue;
        pen_say(&pen, STYLE_BAD, "%-17s", describe_last_run(timer).text);
        pen_put(&pen, 0, STYLE_PLAIN,
                format_moment(field_seconds(scan_find(timer, "last_run"), "ended")).text);
        if (field_integer(timer, "failures") > 1)
            pen_say(&pen, STYLE_WARNING, "%" PRId64 " in a row", field_integer(timer, "failures"));
        pen_say(&pen, STYLE_DIM, "queue %s", field_phrase(timer, "queue").text);
    }
    return below - count - 2;
}

static void draw_help(void)
{
    static const char *const keys[][2] = {
        {"Up Down k j", "choose a timer (also PgUp, PgDn, Home, End)"},
        {"Enter", "open its runs and their output"},
        {"/", "filter by part of a name, or by a pattern with *"},
        {"f", "show only timers that are failing or overdue"},
        {"Esc", "show all again"},
        {"Space p", "pause or resume"},
        {"+ -", "shift by a minute"},
        {"s", "shift by a duration that you type"},
        {"t", "trigger now"},
        {"c", "cancel"},
        {"q", "quit"},
    };
    for (int i = 0; i < (int)COUNT_OF(keys) && 2 + i < LINES - 1; i++) {
        struct pen pen = {.line = 2 + i, .column = GAP};
        pen_put(&pen, (int)strlen(keys[0][0]), STYLE_BOLD, keys[i][0]);
        pen_put(&pen, 0, STYLE_PLAIN, keys[i][1]);
    }
}

/* Keeps the end of what is typed in view, and leaves the cursor after it. */
static void draw_prompt(struct pen pen, const char *question, struct buffer *typed)
{
    pen_put(&pen, MIN((int)text_width(text_of(question)), COLS * 2 / 3), STYLE_BOLD, question);
    pen.column--;
    const char *shown = string_of(typed);
    while (*shown && (int)text_width(text_of(shown)) >= COLS - pen.column)
        shown += utf8_length(shown, strlen(shown));
    move(pen.line, pen.column);
    pen_put(&pen, 0, STYLE_PLAIN, shown);
}

static void draw_bottom_line(struct top *top)
{
    const struct source *source = &top->source;
    const char *name = top->target.name.text;
    struct pen pen = {.line = LINES - 1};
    if (top->mode == MODE_FILTER) {
        draw_prompt(pen, "Filter:", &top->typed);
    } else if (top->mode == MODE_SHIFT) {
        draw_prompt(pen, phrase_of("Shift %s by (10m, -30s):", name).text, &top->typed);
    } else if (top->mode == MODE_CANCEL || top->mode == MODE_TRIGGER) {
        const char *verb = top->mode == MODE_CANCEL ? "Cancel" : "Trigger";
        draw_prompt(pen, phrase_of("%s %s? (y/n)", verb, name).text, &top->typed);
    } else if (top->mode == MODE_HELP) {
        pen_put(&pen, 0, STYLE_DIM, "Press any key to go back");
    } else if (top->mode == MODE_RUNS && !source->notice.text[0]) {
        pen_put(&pen, 0, STYLE_DIM,
                COLS < NARROW_COLUMNS
                    ? "Up/Down run  PgUp/PgDn output  Esc back"
                    : "Up/Down choose a run  PgUp/PgDn scroll its output  Esc back  q quit");
    } else if (source->notice.text[0]) {
        pen_put(&pen, 0, source->notice_is_bad ? STYLE_BAD : STYLE_GOOD, source->notice.text);
    } else {
        if (source->only_failed || strcmp(source->pattern.text, "*") != 0)
            pen_say(&pen, STYLE_WARNING, "Only %s%s (Esc: all)",
                    source->only_failed ? "failing " : "", source->pattern.text);
        pen_put(&pen, 0, STYLE_DIM,
                COLS < NARROW_COLUMNS
                    ? "Enter runs  ? keys  q quit"
                    : "/ filter  Enter runs  Space pause  +/- shift  c cancel  ? keys  q quit");
    }
}

void screen_draw(struct top *top)
{
    const nanos now = moment_on(CLOCK_MONOTONIC);
    attrset(A_NORMAL);
    erase();
    draw_summary(&top->source, now);
    if (top->mode == MODE_HELP) {
        draw_help();
    } else if (top->mode == MODE_RUNS) {
        history_draw(&top->history, &top->source);
    } else {
        int below = LINES - 1;
        if (LINES >= LEAST_LINES_FOR_PANELS) {
            below = draw_firings(&top->source, below, LINES / 6);
            below = draw_failed(&top->source, below, LINES / 8);
        }
        top->page_rows = (size_t)MAX(below - 2, 0);
        choice_follow(top);
        draw_timers(top, now);
    }
    draw_bottom_line(top);
    curs_set(top->mode >= MODE_FILTER);
    refresh();
}
