#include "client/cli/commands/top/history.h"

#include <inttypes.h>

#include "client/cli/commands/top/pen.h"
#include "client/cli/text/printed.h"
#include "client/cli/text/timeline.h"
#include "client/common/describe.h"

enum {
    FIRST_ROW_LINE = 3,
    STARTED_WIDTH = 19,
    TOOK_WIDTH = 8,
    ATTEMPT_WIDTH = 7,
};

/* Newest first. */
struct rows {
    struct listing all;
    int count;
    int chosen;
};

static struct row row_at(const struct rows *rows, int index)
{
    return timeline_row_of(&rows->all.items[index]);
}

static struct phrase mark_of(struct row row)
{
    return phrase_of("%" PRId64 " %s %" PRId64, field_integer(row.json, "seq"), row.attempt.text,
                     row.time);
}

/* Free `all` afterwards. */
static void find_rows(struct rows *rows, const struct history *history, const struct source *source)
{
    const struct text timer = source_result(source, ASK_OPENED);
    *rows = (struct rows){0};
    timeline_add_jobs(&rows->all, timer);
    timeline_add_past(&rows->all, source_result(source, ASK_RUNS), timer);
    for (size_t i = 0; i < rows->all.count; i++)
        rows->all.items[i].rank = row_at(rows, (int)i).kind != ROW_JOB;
    listing_sort(&rows->all);
    for (; rows->count < (int)rows->all.count; rows->count++)
        if (strcmp(mark_of(row_at(rows, rows->count)).text, history->chosen.text) == 0)
            rows->chosen = rows->count;
}

static void draw_row(struct pen pen, struct row row)
{
    const nanos so_far = nanos_max(moment_now() - row.time, 0) / SECOND * SECOND;
    pen_put(&pen, STARTED_WIDTH, STYLE_PLAIN, row.when.text);
    pen_put(&pen, TOOK_WIDTH, STYLE_PLAIN,
            row.kind == ROW_JOB ? format_span(so_far).text : row.took.text);
    if (COLS >= NARROW_COLUMNS)
        pen_put(&pen, ATTEMPT_WIDTH, STYLE_PLAIN, row.attempt.text);
    pen_say(&pen, row.style, "%s %s", row.outcome.text, describe_place(row.json).text);
}

/* The row's output, made visible and folded to the screen's width. */
static void fold_output(struct buffer *folded, struct text row)
{
    AUTO(buffer) output = {0};
    AUTO(buffer) visible = {0};
    const struct text progress = scan_find(row, "progress");
    if (field_exists(row, "since"))
        add_bare(&output,
                 field_exists(progress, "output") ? scan_find(progress, "output") : progress);
    else
        printed_by_run(&output, row);
    struct text line;
    for (struct text rest = buffer_text(&output); printed_next_line(&rest, &line);) {
        visible.length = 0;
        printed_add_line(&visible, line);
        line = buffer_text(&visible);
        do {
            const struct text part = text_fitting(line, (size_t)MAX(COLS, 2));
            buffer_printf(folded, "%.*s\n", TEXT_ARGS(part));
            line = (struct text){line.bytes + part.length, line.length - part.length};
        } while (line.length > 0);
    }
}

static void draw_output(struct history *history, struct text row, int line)
{
    AUTO(buffer) folded = {0};
    fold_output(&folded, row);
    const size_t count = printed_line_count(buffer_text(&folded));
    const size_t page = history->page_lines = (size_t)MAX(LINES - 2 - line, 0);
    const size_t hidden = count > page ? count - page : 0;
    if (history->lines_back > hidden)
        history->lines_back = hidden;

    struct pen pen = {.line = line};
    pen_put(&pen, 0, STYLE_BOLD, "OUTPUT");
    if (count == 0)
        pen_put(&pen, 0, STYLE_DIM, "none");
    else if (hidden > 0)
        pen_say(&pen, STYLE_DIM, "lines %zu to %zu of the last %zu",
                hidden - history->lines_back + 1, count - history->lines_back, count);
    struct text rest = printed_last_lines(buffer_text(&folded), page + history->lines_back);
    AUTO(buffer) cell = {0};
    for (struct text text; ++line < LINES - 1 && printed_next_line(&rest, &text); cell.length = 0) {
        buffer_add(&cell, text);
        pen_put(&(struct pen){.line = line}, 0, STYLE_PLAIN, string_of(&cell));
    }
}

static void draw_title(const struct source *source, struct text timer)
{
    struct pen pen = {.line = 1};
    pen_put(&pen, 0, STYLE_BOLD, source->opened.text);
    if (timer.length == 0)
        return;
    pen_put(&pen, 0, timer_style(timer), describe_state(timer).text);
    pen_put(&pen, 0, STYLE_BAD, describe_trouble(timer));
    pen_put(&pen, 0, STYLE_WARNING,
            queues_describe_hold(&source->queues, timer, scan_find(timer, "job")).text);
    pen_put(&pen, 0, STYLE_BAD, queues_describe_lack(&source->queues, timer).text);
    pen_put(&pen, 0, STYLE_DIM, describe_schedule_and_clock(timer).text);
}

void history_draw(struct history *history, const struct source *source)
{
    const struct text timer = source_result(source, ASK_OPENED);
    struct rows rows;
    find_rows(&rows, history, source);
    draw_title(source, timer);
    struct pen pen = {.line = FIRST_ROW_LINE - 1};
    if (rows.count == 0) {
        if (timer.length > 0)
            pen_put(&pen, 0, STYLE_DIM,
                    field_exists(timer, "queue") ? "No runs yet."
                                                 : "No runs: it has no command and no queue.");
        return;
    }
    pen_put(&pen, STARTED_WIDTH, STYLE_BOLD, "STARTED");
    pen_put(&pen, TOOK_WIDTH, STYLE_BOLD, "TOOK");
    if (COLS >= NARROW_COLUMNS)
        pen_put(&pen, ATTEMPT_WIDTH, STYLE_BOLD, "ATTEMPT");
    pen_put(&pen, 0, STYLE_BOLD, "OUTCOME");
    const int shown = MIN(rows.count, MAX(LINES / 4, 1));
    const int first = MAX(rows.chosen + 1 - shown, 0);
    for (int i = 0; i < shown; i++) {
        const int line = FIRST_ROW_LINE + i;
        draw_row(first + i == rows.chosen ? pen_band(line, A_REVERSE) : (struct pen){.line = line},
                 row_at(&rows, first + i));
    }
    draw_output(history, row_at(&rows, rows.chosen).json, FIRST_ROW_LINE + shown + 1);
    listing_free(&rows.all);
}

void history_take_key(struct history *history, const struct source *source, int key)
{
    const int step = key == KEY_UP || key == 'k' ? -1 : key == KEY_DOWN || key == 'j' ? 1 : 0;
    const size_t page = history->page_lines;
    if (step != 0) {
        struct rows rows;
        find_rows(&rows, history, source);
        const int chosen = MIN(rows.chosen + step, rows.count - 1);
        history->chosen = chosen > 0 ? mark_of(row_at(&rows, chosen)) : (struct phrase){""};
        listing_free(&rows.all);
        history->lines_back = 0;
    } else if (key == KEY_PPAGE || key == KEY_HOME) {
        history->lines_back = key == KEY_HOME ? LIMIT_RESULT_BYTES : history->lines_back + page;
    } else if (key == KEY_NPAGE || key == KEY_END) {
        history->lines_back =
            key == KEY_END || history->lines_back < page ? 0 : history->lines_back - page;
    }
}
