/* timerctl list. The daemon sorts only one page, so all are fetched and sorted here. */
#include <stdlib.h>

#include "client/cli/command.h"
#include "client/cli/commands/queues/queues.h"
#include "client/cli/info.h"
#include "client/cli/text/grid.h"
#include "client/cli/text/template.h"
#include "client/common/describe.h"

enum rank {
    RANK_COUNTING,
    RANK_HELD, /* paused, or on a clock that is paused or manual */
    RANK_ENDED,
};

struct entry {
    enum rank rank;
    nanos time; /* when it is due in Unix time, or if held how much remains */
    int64_t id;
    size_t start; /* of its JSON in `texts` */
    size_t length;
};

struct own_clock {
    struct phrase name;
    double rate; /* 0 while it stands still */
};

struct listing {
    struct buffer clocks;  /* of struct own_clock, sorted by name */
    struct buffer entries; /* of struct entry */
    struct buffer texts;
    struct queues queues;
    bool has_runs;
    bool has_queues;
};

static int compare_clocks(const void *a, const void *b)
{
    return strcmp(((const struct own_clock *)a)->name.text,
                  ((const struct own_clock *)b)->name.text);
}

static int compare_entries(const void *one, const void *other)
{
    const struct entry *a = one;
    const struct entry *b = other;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a->time != b->time)
        return a->time < b->time ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static void add_clock(struct text clock, void *context)
{
    const bool stands_still = field_is_true(clock, "manual") || field_is_true(clock, "paused");
    const struct own_clock own = {
        field_phrase(clock, "name"),
        stands_still || !field_exists(clock, "scale") ? 0 : scan_real(scan_find(clock, "scale")),
    };
    buffer_add(&((struct listing *)context)->clocks, (struct text){(const char *)&own, sizeof own});
}

static double rate_of(struct listing *listing, struct text timer)
{
    const struct own_clock key = {.name = field_phrase(timer, "clock")};
    const struct own_clock *clock =
        bsearch(&key, string_of(&listing->clocks), listing->clocks.length / sizeof key, sizeof key,
                compare_clocks);
    return clock ? clock->rate : 0;
}

static void add_timer(struct text timer, void *context)
{
    struct listing *listing = context;
    struct entry entry = {
        .rank = RANK_COUNTING,
        .id = field_integer(timer, "id"),
        .start = listing->texts.length,
        .length = timer.length,
    };
    const bool has_due = field_exists(timer, "due");
    if (has_due && !timer_is_on_own_clock(timer)) {
        entry.time = field_seconds(timer, "due");
    } else if (has_due && rate_of(listing, timer) > 0) {
        const double real = (double)field_seconds(timer, "remaining") / rate_of(listing, timer);
        entry.time = real < (double)NEVER ? nanos_add(moment_now(), (nanos)real) : NEVER;
    } else {
        entry.rank = field_exists(timer, "remaining") ? RANK_HELD : RANK_ENDED;
        entry.time = field_seconds(timer, "remaining");
    }
    listing->has_runs = listing->has_runs || field_exists(timer, "last_run");
    listing->has_queues = listing->has_queues || field_exists(timer, "queue");
    buffer_add(&listing->texts, timer);
    buffer_add(&listing->entries, (struct text){(const char *)&entry, sizeof entry});
}

static void add_row(struct grid *grid, const struct listing *listing, const struct entry *entry,
                    struct text timer)
{
    const struct phrase lack = queues_describe_lack(&listing->queues, timer);
    const bool hides_pause = timer_is_paused(timer) && field_is(timer, "state", "waiting");
    const char *mark = hides_pause ? "paused" : lack.text;
    grid_add(grid, STYLE_PLAIN, field_phrase(timer, "name").text);
    grid_add(grid, lack.text[0] ? STYLE_BAD : timer_style(timer),
             phrase_of(*mark ? "%s (%s)" : "%s%s", describe_state(timer).text, mark).text);
    grid_add(grid, STYLE_PLAIN,
             entry->rank == RANK_ENDED ? "-" : format_span(field_seconds(timer, "remaining")).text);
    grid_add(grid, STYLE_PLAIN,
             entry->rank == RANK_COUNTING ? format_moment(entry->time).text
             : timer_awaits_boot(timer)   ? "next boot"
                                          : "-");
    grid_add(grid, field_is_true(timer, "zone_missing") ? STYLE_BAD : STYLE_PLAIN,
             describe_schedule_and_clock(timer).text);
    if (listing->has_runs)
        grid_add(grid, timer_has_failure(timer) ? STYLE_BAD : STYLE_GOOD,
                 describe_last_run(timer).text);
}

static const char *describe_emptiness(const struct invocation *invocation)
{
    const bool is_filtered = invocation->arguments[0] || flag_value(invocation, "state") ||
                             flag_value(invocation, "queue");
    return is_filtered                         ? "No timers match."
           : flag_value(invocation, "failing") ? "No timers are failing."
                                               : "No timers.";
}

static void print_listing(struct listing *listing, const struct invocation *invocation)
{
    const bool json = invocation->json;
    const char *template = flag_value(invocation, "format");
    const size_t count = listing->entries.length / sizeof(struct entry);
    struct entry *entries = (void *)string_of(&listing->entries);
    const char *texts = string_of(&listing->texts);
    qsort(entries, count, sizeof *entries, compare_entries);

    struct buffer line = {0};
    struct grid grid = grid_with_headings(
        WORDS("NAME", "STATE", "LEFT", "NEXT", "SCHEDULE", listing->has_runs ? "LAST RUN" : NULL));
    for (size_t i = 0; i < count; i++) {
        const struct text timer = {texts + entries[i].start, entries[i].length};
        if (template) {
            template_render(&line, template, timer);
            print_line(&line);
        } else if (json) {
            print_text(timer);
        } else {
            add_row(&grid, listing, &entries[i], timer);
        }
    }
    buffer_free(&line);
    grid_finish(&grid, json || template ? NULL : describe_emptiness(invocation));
}

/* The protocol's "failed" is only for a timer that has ended, which a repeating one never does. */
static void mention_failing(const struct queues *queues)
{
    int64_t count = 0;
    for (size_t i = 0; i < queues->count; i++)
        count += queues->items[i].failing - queues->items[i].failed;
    if (count > 0)
        complain("%s whose last run failed can still run again; --failing shows those too",
                 format_count(count, "timer").text);
}

static enum status perform_list(const struct invocation *invocation, struct link *link)
{
    struct listing listing = {0};
    const char *template = flag_value(invocation, "format");
    const bool failing = flag_value(invocation, "failing");
    if (template && invocation->json)
        return MISUSED(invocation, "give --format or --json, not both");
    if (template && !template_check(template))
        return STATUS_USAGE;
    enum status status = failing ? link_require(link, "--failing") : STATUS_DONE;
    if (status == STATUS_DONE)
        status = info_fetch(link);
    if (status == STATUS_DONE)
        status = link_list(link, "clock.list", &(struct buffer){0}, "clocks", add_clock, &listing);
    if (status == STATUS_DONE) {
        qsort((void *)string_of(&listing.clocks), listing.clocks.length / sizeof(struct own_clock),
              sizeof(struct own_clock), compare_clocks);
        struct buffer params = {0};
        put_string(&params, "match", invocation->arguments[0]);
        put_string(&params, "state", flag_value(invocation, "state"));
        put_string(&params, "queue", flag_value(invocation, "queue"));
        if (failing)
            put_json(&params, "failing", TEXT("true"));
        put_integer(&params, "limit", LIMIT_PAGE_ITEMS);
        status = link_list(link, "timer.list", &params, "timers", add_timer, &listing);
    }
    const bool wants_failed =
        !failing && text_equal(text_of(flag_value(invocation, "state")), TEXT("failed"));
    if (status == STATUS_DONE && !template && !invocation->json &&
        (listing.has_queues || wants_failed))
        status = queues_fetch(&listing.queues, link);
    if (status == STATUS_DONE)
        print_listing(&listing, invocation);
    if (status == STATUS_DONE && wants_failed)
        mention_failing(&listing.queues);
    queues_free(&listing.queues);
    buffer_free(&listing.clocks);
    buffer_free(&listing.entries);
    buffer_free(&listing.texts);
    return status;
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
    .flags = FLAGS(
        FLAG("failing", NULL, "only those whose last run failed"),
        FLAG("format", "TEMPLATE", "print a line for each, from this template"),
        FLAG("state", "STATE", "only these",
             .choices = WORDS("running", "paused", "waiting", "failed", "done")),
        FLAG("queue", "QUEUE", "only those whose jobs go to this queue", .kind = VALUE_QUEUE)),
    .max_arguments = 1,
    .argument_kind = VALUE_TIMER,
    .perform = perform_list,
};
