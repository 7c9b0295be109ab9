/* timerctl runs */
#include "client/cli/command.h"
#include "client/cli/commands/runs/runs_follow.h"

static enum status list_runs(const struct runs_table *table)
{
    AUTO(listing) rows = {0};
    for (size_t i = 0; i < table->timers.count; i++) {
        const struct listing_item *timer = &table->timers.items[i];
        struct text result;
        TRY(runs_table_fetch(table, timer->name, &result));
        timeline_add_jobs(&rows, timer->json);
        timeline_add_past(&rows, result, timer->json);
    }
    const size_t count = runs_table_choose(table, &rows);
    if (count > 0)
        runs_table_print_headings(table);
    else if (!table->link->json)
        complain("%s has no finished run", table->target);
    for (size_t i = 0; i < count; i++) {
        const struct row row = timeline_row_of(&rows.items[i]);
        runs_table_print_row(table, rows.items[i].name, &row);
        if (table->with_output)
            runs_table_print_output(table, &row);
    }
    return STATUS_DONE;
}

static enum status perform_runs(const struct invocation *invocation, struct link *link)
{
    static struct runs_table table;
    table = (struct runs_table){
        .link = link,
        .target = invocation->arguments[0] ? invocation->arguments[0] : "*",
        .count = INT64_MAX,
        .with_output = flag_value(invocation, "output"),
        .with_skips = flag_value(invocation, "skips"),
    };
    TRY(flag_integer(invocation, "count", 1, INT64_MAX, &table.count));
    TRY(info_fetch(link));
    TRY(runs_table_find_timers(&table));
    const bool is_one = !strchr(table.target, '*');
    if (is_one && table.timers.count == 0)
        return complain_of_no_timer(table.target, 0);
    const bool lacks_queue = is_one && !field_exists(table.timers.items->json, "queue");
    if (lacks_queue)
        complain("%s has no command and no queue; 'timerctl log' shows its firings", table.target);
    if (flag_value(invocation, "follow"))
        return runs_follow(&table);
    return lacks_queue ? STATUS_DONE : list_runs(&table);
}

const struct command runs_command = {
    .name = "runs",
    .usage = "[NAME|PATTERN] [-n N] [--output] [--follow]",
    .summary = "Show what ran, what was skipped and why",
    .details = WORDS(
        "The newest comes first, or last with --follow. A skip stands at the time when it was due.",
        "'set --history' says how many are kept."),
    .examples = WORDS("timerctl runs backup", "timerctl runs backup -n 1 --output",
                      "timerctl runs 'nightly/*' --follow"),
    .flags =
        FLAGS(FLAG("count", "N", "only the newest N runs, and the skips since (also -n)"),
              FLAG("output", NULL, "also show the start and end of what each printed"),
              FLAG("follow", NULL, "go on with new runs, and their output as it comes (also -f)"),
              FLAG("skips", NULL, "with --json, also print skips, which have a reason")),
    ARGUMENTS(0, 1, VALUE_TIMER),
    .perform = perform_runs,
};
