/* timerctl list. The daemon sorts only one page, so all are fetched and sorted here. */
#include "client/cli/namespaces.h"
#include "client/cli/queues.h"
#include "client/cli/text/grid.h"
#include "client/cli/text/template.h"

enum rank {
    RANK_COUNTING,
    RANK_HELD, /* paused, or on a clock that is paused or manual */
    RANK_ENDED,
};

struct view {
    struct listing timers; /* by when they are due in Unix time or, if held, by what remains */
    struct listing clocks;
    struct listing queues;
    bool has_runs;
    bool has_queues;
};

static void view_free(struct view *view)
{
    listing_free(&view->timers);
    listing_free(&view->clocks);
    listing_free(&view->queues);
}

/* 0 while its own clock stands still. */
static double rate_of(const struct view *view, struct text timer)
{
    const struct text clock = listing_find(&view->clocks, field_phrase(timer, "clock").text);
    const bool stands_still = field_is_true(clock, "manual") || field_is_true(clock, "paused");
    return stands_still || !field_exists(clock, "scale") ? 0 : scan_real(scan_find(clock, "scale"));
}

static void add_timer(struct view *view, struct text timer)
{
    struct listing_item *entry = listing_keep(&view->timers, timer);
    entry->id = field_integer(timer, "id");
    const bool has_due = field_exists(timer, "due");
    if (has_due && !timer_is_on_own_clock(timer)) {
        entry->time = field_seconds(timer, "due");
    } else if (has_due && rate_of(view, timer) > 0) {
        const double real = (double)field_seconds(timer, "remaining") / rate_of(view, timer);
        entry->time = real < (double)NEVER ? nanos_add(moment_now(), (nanos)real) : NEVER;
    } else {
        entry->rank = field_exists(timer, "remaining") ? RANK_HELD : RANK_ENDED;
        entry->time = field_seconds(timer, "remaining");
    }
    view->has_runs =
        view->has_runs || field_exists(timer, "last_run") || field_exists(timer, "last_skip");
    view->has_queues = view->has_queues || field_exists(timer, "queue");
}

static void add_row(struct grid *grid, const struct view *view, const struct listing_item *entry)
{
    const struct text timer = entry->json;
    const struct phrase lack = queues_describe_lack(&view->queues, timer);
    const bool hides_pause = timer_is_paused(timer) && field_is(timer, "state", "waiting");
    const bool is_held =
        field_exists(timer, "queue") &&
        field_is_true(listing_find(&view->queues, field_phrase(timer, "queue").text), "paused") &&
        entry->rank != RANK_HELD && !field_is(timer, "state", "done") &&
        !field_is(timer, "state", "failed") && !timer_job_is(timer, "assigned");
    const char *mark = *describe_trouble(timer) ? describe_trouble(timer)
                       : hides_pause            ? "paused"
                       : is_held                ? "queue paused"
                                                : lack.text;
    grid_add(grid, STYLE_PLAIN, field_phrase(timer, "name").text);
    grid_add_format(grid, lack.text[0] ? STYLE_BAD : timer_style(timer), *mark ? "%s (%s)" : "%s%s",
                    describe_state(timer).text, mark);
    grid_add(grid, STYLE_PLAIN,
             entry->rank == RANK_ENDED ? "-" : format_span(field_seconds(timer, "remaining")).text);
    grid_add(grid, STYLE_PLAIN,
             entry->rank == RANK_COUNTING ? format_moment(entry->time).text
             : timer_awaits_boot(timer)   ? "next boot"
                                          : "-");
    grid_add(grid, field_is_true(timer, "zone_missing") ? STYLE_BAD : STYLE_PLAIN,
             describe_schedule_and_clock(timer).text);
    if (view->has_runs && timer_skipped_last(timer) && !timer_has_failure(timer))
        grid_add(grid, STYLE_WARNING, describe_skip(scan_find(timer, "last_skip")).text);
    else if (view->has_runs)
        grid_add(grid, timer_has_failure(timer) ? STYLE_BAD : STYLE_GOOD,
                 describe_last_run(timer).text);
}

static const char *describe_emptiness(const struct invocation *invocation)
{
    const bool is_filtered = invocation->arguments[0] || flag_value(invocation, "state") ||
                             flag_value(invocation, "queue") || flag_value(invocation, "key");
    return is_filtered                         ? "No timers match."
           : flag_value(invocation, "failing") ? "No timers are failing."
           : flag_value(invocation, "overdue") ? "No timers are overdue."
                                               : "No timers.";
}

static void print_listing(struct view *view, const struct invocation *invocation,
                          const struct link *link)
{
    const bool json = invocation->json;
    const char *template = flag_value(invocation, "format");
    listing_sort(&view->timers);

    AUTO(buffer) line = {0};
    struct grid grid = grid_with_headings(
        WORDS("NAME", "STATE", "LEFT", "NEXT", "SCHEDULE", view->has_runs ? "LAST RUN" : NULL));
    grid.spare = 1U << 3;
    grid.previews = 1U << 4;
    for (size_t i = 0; i < view->timers.count; i++) {
        const struct text timer = view->timers.items[i].json;
        if (template) {
            template_render(&line, template, timer);
            print_line(&line);
        } else if (json) {
            namespaces_print_json(link, timer);
        } else {
            add_row(&grid, view, &view->timers.items[i]);
        }
    }
    if (!json && !template && view->timers.count > 0)
        namespaces_print_heading(link);
    grid_finish(&grid,
                json || template || link->label.text[0] ? NULL : describe_emptiness(invocation));
}

/* The protocol's "failed" is only for a timer that has ended, which a repeating one never does. */
static void mention_failing(const struct listing *queues)
{
    const int64_t count = queues_total(queues, "failing") - queues_total(queues, "failed");
    if (count > 0)
        complain("%s whose last run failed can still run again; --failing shows those too",
                 format_count(count, "timer").text);
}

static enum status list_timers(const struct invocation *invocation, struct link *link, void *unused)
{
    (void)unused;
    AUTO(view) view = {0};
    const char *state = flag_value(invocation, "state");
    const bool failing = flag_value(invocation, "failing");
    const bool wants_failed = !failing && text_equal(text_of(state), TEXT("failed"));
    TRY(info_fetch(link));
    TRY(listing_fetch(&view.clocks, link, "clock.list", "{}"));
    FOR_EACH_TIMER (timer, link, STRING("match", invocation->arguments[0]), STRING("state", state),
                    STRING("queue", flag_value(invocation, "queue")),
                    STRING("key", flag_value(invocation, "key")), BOOLEAN("failing", failing),
                    BOOLEAN("overdue", flag_value(invocation, "overdue")))
        add_timer(&view, timer);
    TRY(link->listed);
    if (!flag_value(invocation, "format") && !link->json && (view.has_queues || wants_failed))
        TRY(queues_fetch(&view.queues, link));
    print_listing(&view, invocation, link);
    if (wants_failed)
        mention_failing(&view.queues);
    return STATUS_DONE;
}

static enum status perform_list(const struct invocation *invocation, struct link *link)
{
    const char *template = flag_value(invocation, "format");
    TRY(flag_exclude(invocation, "format", "json"));
    return template && !template_check(template)
               ? STATUS_USAGE
               : namespaces_visit(invocation, link, list_timers, NULL);
}

const struct command list_command = {
    .name = "list",
    .usage = "[PATTERN] [OPTION]...",
    .summary = "List timers, soonest first",
    .details = WORDS(
        "--state takes the protocol's words: running is shown as scheduled, and waiting as queued,",
        "executing or retrying. 'timerctl get --help' describes templates."),
    .examples = WORDS("timerctl list", "timerctl list 'backup/*' --failing",
                      "timerctl list --format '{name} {percent}% {last_run.ok}'",
                      "timerctl list --json | jq -r .name"),
    .flags =
        FLAGS(FLAG("failing", NULL, "only those whose last run failed"),
              FLAG("overdue", NULL, "only those that are overdue"),
              FLAG("format", "TEMPLATE", "print a line for each, from this template"), FLAG_STATE,
              FLAG_QUEUE, FLAG("key", "NAME", "only those with this key or lock"), FLAG_ALL_USERS),
    ARGUMENTS(0, 1, VALUE_TIMER),
    .perform = perform_list,
};
