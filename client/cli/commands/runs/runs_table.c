#include "client/cli/commands/runs/runs_table.h"

#include "client/cli/text/grid.h"

/* Beside names, a narrow terminal has no room for the attempt. */
static struct phrase cells_of(const struct runs_table *table, const char *when, const char *took,
                              const char *attempt)
{
    const bool is_narrow = output_columns() > 0 && output_columns() < 72 + table->name_width;
    return phrase_of("%-19s  %-8s  %s", when, took,
                     is_narrow ? "" : phrase_of("%-7s  ", attempt).text);
}

enum status runs_table_find_timers(struct runs_table *table)
{
    struct listing *timers = &table->timers;
    listing_free(timers);
    if (!strchr(table->target, '*')) {
        struct text timer;
        const enum status status = link_get(table->link, table->target, 0, &timer);
        if (timer.bytes)
            listing_add(timer, timers);
        return status;
    }
    FOR_EACH_TIMER (timer, table->link, STRING("match", table->target))
        if (field_exists(timer, "queue"))
            listing_keep(timers, timer);
    listing_sort(timers);
    const size_t most = output_columns() ? output_columns() / 3 : SIZE_MAX;
    table->name_width = table->name_width ? table->name_width : strlen("NAME");
    for (size_t i = 0; i < timers->count; i++) {
        const size_t width = text_width(text_of(timers->items[i].name));
        if (width > table->name_width)
            table->name_width = width < most ? width : most;
    }
    return table->link->listed;
}

enum status runs_table_fetch(const struct runs_table *table, const char *name, struct text *result)
{
    const int64_t limit = table->count < LIMIT_HISTORY ? table->count : LIMIT_HISTORY;
    return link_find(table->link, "timer.runs",
                     OBJECT(STRING("name", name), INTEGER("limit", limit)), result);
}

static void add_name(struct buffer *line, const struct runs_table *table, enum style style,
                     const char *name)
{
    if (table->name_width == 0)
        return;
    AUTO(buffer) cell = {0};
    grid_add_cut(&cell, text_of(name), output_columns() ? table->name_width : SIZE_MAX, true);
    const size_t width = text_width(text_of(string_of(&cell)));
    add_styled(line, style, buffer_text(&cell));
    buffer_printf(line, "%*s  ", width < table->name_width ? (int)(table->name_width - width) : 0,
                  "");
}

void runs_table_print_headings(const struct runs_table *table)
{
    if (table->link->json)
        return;
    AUTO(buffer) line = {0};
    add_name(&line, table, STYLE_BOLD, "NAME");
    add_styled(
        &line, STYLE_BOLD,
        text_of(phrase_of("%sOUTCOME", cells_of(table, "STARTED", "TOOK", "ATTEMPT").text).text));
    print_line(&line);
}

void runs_table_print_row(const struct runs_table *table, const char *name, const struct row *row)
{
    if (table->link->json) {
        if (row->kind == ROW_RUN || (row->kind == ROW_SKIP && table->with_skips))
            print_object_with("name",
                              table->name_width && !field_exists(row->json, "name") ? name : NULL,
                              row->json);
        return;
    }
    AUTO(buffer) line = {0};
    AUTO(buffer) outcome = {0};
    const struct phrase cells = cells_of(table, row->when.text, row->took.text, row->attempt.text);
    const size_t used = strlen(cells.text) + (table->name_width ? table->name_width + 2 : 0);
    const size_t room = output_columns() > used + 1 ? output_columns() - used : SIZE_MAX;
    grid_add_cut(&outcome, text_of(row->outcome.text), room, true);
    add_name(&line, table, STYLE_PLAIN, name);
    buffer_add(&line, text_of(cells.text));
    add_styled(&line, row->style, buffer_text(&outcome));
    print_line(&line);
}

void runs_table_print_output(const struct runs_table *table, const struct row *row)
{
    struct live_output output = {.indent = LIVE_INDENT};
    if (table->link->json)
        return;
    if (row->kind == ROW_JOB)
        live_print_progress(&output, scan_find(row->json, "progress"));
    live_print_end(&output, row->json);
}

size_t runs_table_choose(const struct runs_table *table, struct listing *rows)
{
    listing_sort(rows);
    size_t chosen = 0;
    for (int64_t runs = 0; chosen < rows->count && runs < table->count; chosen++)
        runs += timeline_row_of(&rows->items[chosen]).kind == ROW_RUN;
    return chosen;
}
