/* What each key does in `top`. */
#include <curses.h>
#include <limits.h>
#include <wchar.h>

#include "client/cli/commands/top/top.h"
#include "client/common/describe.h"
#include "proto/name.h"

enum {
    KEY_ESCAPE = 0x1b,
    KEY_DELETE = 0x7f,
    KEY_ERASE_LINE = 'U' & 0x1f,
    KEY_REDRAW = 'L' & 0x1f,
    /* Leaves room for the stars that turn part of a name into a pattern. */
    TYPED_BYTES = LIMIT_NAME_BYTES - 2,
};

/* Chooses the nearest row that exists, and scrolls to it. */
static void choose(struct top *top, int64_t row)
{
    const size_t count = top->source.timer_count;
    const size_t page = top->page_rows ? top->page_rows : 1;
    if (count == 0) {
        top->chosen_row = top->first_row = 0;
        top->chosen.id = 0;
        return;
    }
    top->chosen_row = row < 0 ? 0 : (size_t)row < count ? (size_t)row : count - 1;
    if (top->first_row + page > count)
        top->first_row = count > page ? count - page : 0;
    if (top->first_row > top->chosen_row)
        top->first_row = top->chosen_row;
    if (top->first_row + page <= top->chosen_row)
        top->first_row = top->chosen_row + 1 - page;
    const struct text timer = top->source.timers[top->chosen_row];
    top->chosen = (struct choice){field_phrase(timer, "name"), field_integer(timer, "id")};
}

void choice_follow(struct top *top)
{
    size_t found = top->chosen_row;
    for (size_t row = top->first_row;
         row < top->first_row + top->page_rows && row < top->source.timer_count; row++)
        if (field_is(top->source.timers[row], "name", top->chosen.name.text))
            found = row;
    choose(top, (int64_t)found);
}

/* `by` is NULL but for a shift. */
static void change(struct top *top, const char *method, const char *by, const char *done)
{
    const char *params = OBJECT(TARGET(top->target.name.text, top->target.id), STRING("by", by));
    source_act(
        &top->source, method, params,
        phrase_of("%s %s%s%s", done, top->target.name.text, by ? " by " : "", by ? by : "").text);
}

static void toggle(struct top *top)
{
    const struct text timer = top->source.timers[top->chosen_row];
    if (field_is_true(timer, "paused"))
        change(top, "timer.resume", NULL, "Resumed");
    else if (timer_is_paused(timer))
        source_notify(&top->source, true, "Its group is paused: use 'timerctl group resume'");
    else
        change(top, "timer.pause", NULL, "Paused");
}

static void apply_filter(struct top *top, const char *typed)
{
    const struct phrase pattern = !*typed || strchr(typed, '*')
                                      ? phrase_of("%s", *typed ? typed : "*")
                                      : phrase_of("*%s*", typed);
    struct fault fault;
    if (pattern_check(text_of(pattern.text), &fault))
        source_filter(&top->source, pattern.text, top->source.only_failed);
    else
        source_notify(&top->source, true, fault.message);
}

static bool is_enter(int key)
{
    return key == '\n' || key == '\r' || key == KEY_ENTER;
}

static void open_runs(struct top *top)
{
    top->mode = MODE_RUNS;
    top->history = (struct history){0};
    source_open_runs(&top->source, top->target.name.text);
}

static void browse_runs(struct top *top, int key)
{
    top->source.notice.text[0] = '\0';
    if (key == KEY_ESCAPE || key == KEY_LEFT || is_enter(key)) {
        top->mode = MODE_BROWSE;
        source_open_runs(&top->source, "");
    } else {
        history_take_key(&top->history, &top->source, key);
    }
}

static void change_chosen(struct top *top, int key)
{
    if (top->source.timer_count == 0)
        return;
    top->target = top->chosen;
    if (key == ' ' || key == 'p')
        toggle(top);
    else if (key == '+' || key == '=' || key == '-')
        change(top, "timer.shift", key == '-' ? "-1m" : "+1m", "Shifted");
    else if (key == 's')
        top->mode = MODE_SHIFT;
    else if (key == 't')
        top->mode = MODE_TRIGGER;
    else if (key == 'c' || key == KEY_DC)
        top->mode = MODE_CANCEL;
    else if (is_enter(key))
        open_runs(top);
}

static void browse(struct top *top, int key)
{
    const int64_t row = (int64_t)top->chosen_row;
    const int64_t page = (int64_t)top->page_rows;
    top->typed.length = 0;
    top->source.notice.text[0] = '\0';
    if (key == KEY_UP || key == 'k')
        choose(top, row - 1);
    else if (key == KEY_DOWN || key == 'j')
        choose(top, row + 1);
    else if (key == KEY_PPAGE || key == KEY_NPAGE)
        choose(top, key == KEY_PPAGE ? row - page : row + page);
    else if (key == KEY_HOME || key == KEY_END)
        choose(top, key == KEY_HOME ? 0 : INT64_MAX);
    else if (key == '?' || key == 'h' || key == KEY_F(1))
        top->mode = MODE_HELP;
    else if (key == '/')
        top->mode = MODE_FILTER;
    else if (key == 'f')
        source_filter(&top->source, top->source.pattern.text, !top->source.only_failed);
    else if (key == KEY_ESCAPE)
        source_filter(&top->source, "*", false);
    else
        change_chosen(top, key);
}

static void erase_character(struct buffer *typed)
{
    while (typed->length > 0 && (typed->bytes[--typed->length] & 0xc0) == 0x80)
        continue;
}

static void edit(struct top *top, int key, wchar_t character)
{
    char bytes[MB_LEN_MAX];
    const size_t length = character >= L' ' ? wcrtomb(bytes, character, &(mbstate_t){0}) : 0;
    if (key == KEY_BACKSPACE || key == KEY_DELETE || key == '\b') {
        erase_character(&top->typed);
    } else if (key == KEY_ERASE_LINE) {
        top->typed.length = 0;
    } else if (key == KEY_ESCAPE) {
        top->mode = MODE_BROWSE;
    } else if (is_enter(key)) {
        if (top->mode == MODE_FILTER)
            apply_filter(top, string_of(&top->typed));
        else if (top->typed.length > 0)
            change(top, "timer.shift", string_of(&top->typed), "Shifted");
        top->mode = MODE_BROWSE;
    } else if (length <= sizeof bytes && top->typed.length + length <= TYPED_BYTES) {
        buffer_add(&top->typed, (struct text){bytes, length});
    }
}

static void answer(struct top *top, int key)
{
    if (top->mode == MODE_CANCEL && (key == 'y' || key == 'Y'))
        change(top, "timer.cancel", NULL, "Cancelled");
    else if (top->mode == MODE_TRIGGER && (key == 'y' || key == 'Y'))
        change(top, "timer.trigger", NULL, "Triggered");
    top->mode = MODE_BROWSE;
}

enum keys keys_read(struct top *top)
{
    enum keys keys = KEYS_NONE;
    wint_t code;
    for (int kind; (kind = get_wch(&code)) != ERR; keys = KEYS_HANDLED) {
        /* The codes of function keys overlap those of letters beyond ASCII. */
        const bool is_function = kind == KEY_CODE_YES;
        const int key = is_function || code <= KEY_DELETE ? (int)code : 0;
        if (key == KEY_RESIZE || key == KEY_REDRAW)
            clearok(curscr, true);
        else if (top->mode == MODE_FILTER || top->mode == MODE_SHIFT)
            edit(top, key, is_function ? L'\0' : (wchar_t)code);
        else if (top->mode != MODE_BROWSE && top->mode != MODE_RUNS)
            answer(top, key);
        else if (key == 'q')
            return KEYS_QUIT;
        else if (top->mode == MODE_RUNS)
            browse_runs(top, key);
        else
            browse(top, key);
    }
    return keys;
}
