/* At the start, and after each gap in the notifications, this catches up: it fetches the timers'
 * histories, and prints what is newer than the last run and skip that it has shown of each name.
 * Notifications from before those replies are read afterwards, so the runs of that history are
 * remembered, and their news is passed over. One run at a time has its output shown live. */
#include "client/cli/commands/runs/runs_follow.h"

#include <inttypes.h>
#include <jansson.h>

#include "client/common/describe.h"

/* Marks are kept for each name: these two, and for each run of the history, when it ended. */
#define LAST_RUN "run"
#define LAST_SKIP "skip"

enum {
    MOST_NEWCOMERS = 10000
};

struct follow {
    struct runs_table *table;
    json_t *marks;
    struct phrase live_name; /* "" unless a run's output is being shown */
    struct phrase live_mark;
    struct live_output output;
};

static json_t *marks_of(struct follow *follow, const char *name)
{
    if (!json_object_get(follow->marks, name))
        json_object_set_new_nocheck(follow->marks, name, allocated(json_object()));
    return json_object_get(follow->marks, name);
}

/* The same in all news of one attempt, but also for a later one after a retry or a replacement. */
static struct phrase mark_of(const struct row *row)
{
    return phrase_of("%" PRId64 " %s", field_integer(row->json, "seq"), row->attempt.text);
}

static int64_t end_of(const struct row *run)
{
    return field_seconds(run->json, "ended") / MILLISECOND;
}

static void note_shown(json_t *marks, const struct row *row)
{
    if (row->kind == ROW_RUN)
        json_object_set_new(marks, LAST_RUN,
                            json_sprintf("%s %" PRId64, mark_of(row).text, end_of(row)));
    else if (row->kind == ROW_SKIP)
        json_object_set_new(marks, LAST_SKIP, json_integer(field_integer(row->json, "seq")));
}

static bool is_old_news(json_t *marks, const struct row *row)
{
    if (row->kind == ROW_SKIP)
        return field_integer(row->json, "seq") <=
               json_integer_value(json_object_get(marks, LAST_SKIP));
    const json_t *ended = json_object_get(marks, mark_of(row).text);
    return ended && (row->kind == ROW_RUN ? end_of(row) : row->time / MILLISECOND) <=
                        json_integer_value(ended);
}

static bool is_live(const struct follow *follow, const char *name, const struct row *row)
{
    return row->kind != ROW_SKIP && strcmp(follow->live_name.text, name) == 0 &&
           strcmp(follow->live_mark.text, mark_of(row).text) == 0;
}

static void show_job(struct follow *follow, const char *name, const struct row *row)
{
    if (follow->table->link->json)
        return;
    if (!is_live(follow, name, row)) {
        live_end_line(&follow->output);
        runs_table_print_row(follow->table, name, row);
    }
    if (!follow->live_name.text[0]) {
        follow->live_name = phrase_of("%s", name);
        follow->live_mark = mark_of(row);
    }
    if (is_live(follow, name, row))
        live_print_progress(&follow->output, scan_find(row->json, "progress"));
}

static void show(struct follow *follow, const char *name, const struct row *row, bool with_output)
{
    if (row->kind == ROW_JOB) {
        show_job(follow, name, row);
        return;
    }
    const bool was_live = is_live(follow, name, row);
    /* A skip of that occurrence is its command's "no". */
    if (was_live ||
        (strcmp(follow->live_name.text, name) == 0 && field_is(row->json, "reason", "declined"))) {
        live_print_end(&follow->output, row->json);
        follow->live_name.text[0] = '\0';
    }
    live_end_line(&follow->output);
    runs_table_print_row(follow->table, name, row);
    if (!was_live && with_output)
        runs_table_print_output(follow->table, row);
}

/* Adds the rows that have not been shown, and remembers the history. */
static void take_history(struct follow *follow, struct listing *rows,
                         const struct listing_item *timer, struct text result)
{
    json_auto_t *old = json_incref(marks_of(follow, timer->name));
    json_object_del(follow->marks, timer->name);
    json_t *marks = marks_of(follow, timer->name);
    json_auto_t *one = allocated(json_object());
    AUTO(listing) past = {0};
    timeline_add_past(&past, result, timer->json);
    bool has_met = false;
    bool has_new_run = false;
    for (size_t i = 0; i < past.count; i++) {
        const struct row row = timeline_row_of(&past.items[i]);
        note_shown(one, &row);
        json_object_update_missing(marks, one);
        has_met |= row.kind == ROW_RUN &&
                   json_equal(json_object_get(one, LAST_RUN), json_object_get(old, LAST_RUN));
        if (row.kind == ROW_RUN && !json_object_get(marks, mark_of(&row).text))
            json_object_set_new(marks, mark_of(&row).text, json_integer(end_of(&row)));
        has_new_run |= row.kind == ROW_RUN && !has_met;
        if (row.kind == ROW_RUN ? !has_met : !is_old_news(old, &row))
            timeline_add(rows, row.json, timer->json);
    }
    if (has_new_run && !has_met && json_object_get(old, LAST_RUN))
        complain("warning: runs of %s may be missing here: its history does not reach back so far",
                 timer->name);
}

static enum status catch_up(struct follow *follow, bool is_first)
{
    struct runs_table *table = follow->table;
    AUTO(listing) rows = {0};
    enum status status = runs_table_find_timers(table);
    for (size_t i = 0; status == STATUS_DONE && i < table->timers.count; i++) {
        struct text result;
        status = runs_table_fetch(table, table->timers.items[i].name, &result);
        if (status == STATUS_DONE)
            take_history(follow, &rows, &table->timers.items[i], result);
    }
    if (is_first)
        runs_table_print_headings(table);
    for (size_t i = runs_table_choose(table, &rows); i-- > 0;) {
        const struct row row = timeline_row_of(&rows.items[i]);
        show(follow, rows.items[i].name, &row, table->with_output || !is_first);
    }
    listing_free(&rows);
    for (size_t i = 0; i < table->timers.count; i++)
        timeline_add_jobs(&rows, table->timers.items[i].json);
    /* The run that was live may have gone back to its queue, and left no trace. */
    bool is_still_live = false;
    for (size_t i = 0; i < rows.count; i++) {
        const struct row row = timeline_row_of(&rows.items[i]);
        is_still_live |= is_live(follow, rows.items[i].name, &row);
    }
    if (status == STATUS_DONE && !is_still_live) {
        live_print_end(&follow->output, (struct text){0});
        follow->live_name.text[0] = '\0';
    }
    for (size_t i = 0; i < rows.count; i++) {
        const struct row row = timeline_row_of(&rows.items[i]);
        if (!is_old_news(marks_of(follow, rows.items[i].name), &row))
            show_job(follow, rows.items[i].name, &row);
    }
    table->count = INT64_MAX;
    return status;
}

static void take_news(struct follow *follow, const struct timerd_event *event)
{
    const struct text news = text_of(event->json);
    const enum live_news kind = live_news_of(event);
    const struct text change = text_of(event->change);
    if (text_equal(change, TEXT("cancelled")) && !follow->table->name_width)
        complain("%s was cancelled; waiting for it to be set again", event->name);
    /* A new timer counts its occurrences anew. */
    if (text_equal(change, TEXT("created")) || text_equal(change, TEXT("replaced")))
        json_object_del(json_object_get(follow->marks, event->name), LAST_SKIP);
    if (kind == LIVE_OTHER)
        return;
    const struct row row = timeline_row(news, listing_find(&follow->table->timers, event->name));
    json_t *marks = marks_of(follow, event->name);
    if (kind == LIVE_PROGRESS ? !is_live(follow, event->name, &row) : is_old_news(marks, &row))
        return;
    show(follow, event->name, &row, true);
    note_shown(marks, &row);
    /* A pattern may match an endless run of one-shots. */
    if (follow->table->name_width && row.kind == ROW_RUN &&
        !listing_find(&follow->table->timers, event->name).bytes &&
        json_object_size(follow->marks) > follow->table->timers.count + MOST_NEWCOMERS)
        json_object_del(follow->marks, event->name);
}

enum status runs_follow(struct runs_table *table)
{
    struct link *link = table->link;
    struct follow follow = {table, allocated(json_object()), .output.indent = LIVE_INDENT};
    enum status status = live_subscribe(link, table->target);
    if (status == STATUS_DONE)
        status = catch_up(&follow, true);
    link->reconnects = status == STATUS_DONE;
    while (status == STATUS_DONE || (status == STATUS_NO_DAEMON && link->reconnects)) {
        const struct timerd_event *event;
        status = link_next(link, NEVER, &event);
        if (event &&
            (event->type == TIMERD_EVENT_RECONNECTED || event->type == TIMERD_EVENT_DROPPED))
            status = catch_up(&follow, false);
        else if (event && event->name)
            take_news(&follow, event);
    }
    json_decref(follow.marks);
    return status;
}
