/* timerctl agenda */
#include <stdlib.h>

#include "client/cli/command.h"
#include "client/cli/queues.h"
#include "client/cli/schedule/param_set.h"
#include "client/cli/text/grid.h"
#include "proto/duration.h"

#define USUAL_COUNT 100

/* What a pause, if it lasts as it is set, does to a date. */
enum fate {
    FATE_NONE,
    FATE_SKIPPED,
    FATE_HELD,
    FATE_SKIPPED_IN_QUEUE,
    FATE_HELD_IN_QUEUE,
};

static const struct {
    const char *word;
    const char *note;
} fates[] = {
    [FATE_NONE] = {NULL, ""},
    [FATE_SKIPPED] = {"skipped", "skipped: paused"},
    [FATE_HELD] = {"held", "held until it is resumed"},
    [FATE_SKIPPED_IN_QUEUE] = {"skipped", "skipped: queue paused"},
    [FATE_HELD_IN_QUEUE] = {"held", "held: queue paused"},
};

struct entry {
    nanos due;
    size_t timer; /* its place in the listing */
    enum fate fate;
    bool is_cut; /* its timer has more dates, which are left out */
};

struct agenda {
    nanos now;
    nanos until;
    int64_t count; /* the most dates of one timer */
    struct listing timers;
    struct listing queues;
    struct entry *entries;
    size_t entry_count;
    int64_t jobs; /* that the timer at hand will have opened, if none ends */
    int64_t on_own_clocks;
};

static enum fate fate_of(const struct agenda *agenda, struct text timer, nanos due,
                         bool is_behind_job)
{
    const bool skips = field_is(timer, "missed", "skip");
    if (timer_is_paused(timer)) {
        const bool repeats = param_set_of(timer) & REPEATING_PARAMS;
        const bool catches_up =
            field_is(timer, "missed", "all") && field_is(timer, "clock", "realtime");
        return skips || (repeats && !catches_up) ? FATE_SKIPPED : FATE_HELD;
    }
    const struct text queue = listing_find(&agenda->queues, field_phrase(timer, "queue").text);
    const nanos end = field_exists(queue, "until") ? field_seconds(queue, "until") : NEVER;
    if (!field_is_true(queue, "paused") || due >= end)
        return FATE_NONE;
    /* The grace of a job that is held does not run, but that of the dates behind it does. */
    return skips && is_behind_job && end - due > field_seconds(timer, "grace")
               ? FATE_SKIPPED_IN_QUEUE
               : FATE_HELD_IN_QUEUE;
}

static void add_entry(struct agenda *agenda, size_t index, nanos due, bool is_cut)
{
    const struct text timer = agenda->timers.items[index].json;
    const int64_t overlap = nanos_max(1, field_integer(timer, "overlap"));
    agenda->entries = grown(agenda->entries, agenda->entry_count, sizeof *agenda->entries);
    agenda->entries[agenda->entry_count++] =
        (struct entry){due, index, fate_of(agenda, timer, due, agenda->jobs++ >= overlap), is_cut};
}

static enum status add_dates(struct agenda *agenda, size_t index, struct link *link)
{
    const struct listing_item *item = &agenda->timers.items[index];
    const bool repeats = param_set_of(item->json) & REPEATING_PARAMS;
    const nanos due = field_seconds(item->json, "due");
    struct scanner jobs = items_of(scan_find(item->json, "jobs"));
    for (agenda->jobs = 0; items_next(&jobs, &(struct text){0});)
        agenda->jobs++;
    agenda->jobs = nanos_max(agenda->jobs, field_is(item->json, "state", "waiting"));
    /* What is due already, and waits for an earlier job, is no longer ahead of its timer. */
    if (field_exists(item->json, "due") && (!repeats || due <= agenda->now)) {
        if (due <= agenda->until)
            add_entry(agenda, index, due, false);
        if (!repeats)
            return STATUS_DONE;
    }
    struct text result;
    TRY(link_find(link, "schedule.preview",
                  OBJECT(STRING("name", item->name), SECONDS("from", agenda->now),
                         SECONDS("until", agenda->until), INTEGER("count", agenda->count + 1)),
                  &result));

    struct scanner times = items_of(scan_find(result, "times"));
    struct text time;
    for (int64_t left = agenda->count; left > 0 && items_next(&times, &time); left--)
        add_entry(agenda, index, seconds_of(time),
                  left == 1 && items_next(&times, &(struct text){0}));
    return STATUS_DONE;
}

static int compare_entries(const void *one, const void *other)
{
    const struct entry *a = one;
    const struct entry *b = other;
    if (a->due != b->due)
        return a->due < b->due ? -1 : 1;
    return (a->timer > b->timer) - (a->timer < b->timer);
}

static void add_row(struct grid *grid, const struct agenda *agenda, const struct entry *entry)
{
    const struct listing_item *item = &agenda->timers.items[entry->timer];
    const bool is_behind = entry->fate == FATE_NONE && entry->due <= agenda->now &&
                           field_is(item->json, "state", "waiting");
    const char *note = is_behind ? "waits for an earlier job" : fates[entry->fate].note;
    grid_add(grid, STYLE_PLAIN, format_date(entry->due).text);
    grid_add(grid, STYLE_DIM,
             entry->due <= agenda->now ? "now" : format_span(entry->due - agenda->now).text);
    grid_add(grid, STYLE_PLAIN, item->name);
    grid_add(grid, entry->fate == FATE_NONE ? STYLE_DIM : STYLE_WARNING,
             phrase_of("%s%s%s", note, *note && entry->is_cut ? "; " : "",
                       entry->is_cut ? "cut short: its later dates are not shown" : "")
                 .text);
}

static void print_agenda(struct agenda *agenda, bool json)
{
    struct entry *entries = agenda->entries;
    const size_t count = agenda->entry_count;
    if (count > 0)
        qsort(entries, count, sizeof *entries, compare_entries);
    struct grid grid = grid_with_headings(WORDS("DUE", "IN", "NAME", "NOTE"));
    grid.name_column = 2;
    grid.spare = 1U << 1;
    int64_t cut = 0;
    for (const struct entry *entry = entries; entry < entries + count; entry++) {
        const struct listing_item *item = &agenda->timers.items[entry->timer];
        cut += entry->is_cut;
        if (json)
            say("%s",
                OBJECT(TARGET(item->name, item->id), SECONDS("due", entry->due),
                       STRING("pause", fates[entry->fate].word), BOOLEAN("cut", entry->is_cut)));
        else
            add_row(&grid, agenda, entry);
    }
    const struct phrase nothing =
        phrase_of("Nothing is due by %s.", format_date(agenda->until).text);
    grid_finish(&grid, json ? NULL : nothing.text);
    if (cut > 0 && !json)
        hint("%s cut short after %s; --count shows more.",
             phrase_of("%s %s", format_count(cut, "timer").text, cut == 1 ? "was" : "were").text,
             format_count(agenda->count, "date").text);
    if (agenda->on_own_clocks > 0 && !json)
        hint("Left out: %s on own clocks, which have no dates.",
             format_count(agenda->on_own_clocks, "timer").text);
}

/* A time, or how long from now. */
static bool read_until(const char *text, struct agenda *agenda)
{
    nanos span = DAY;
    struct when when;
    const bool is_span = !text || (strpbrk(text, "smhdwy") && !when_is_casual(text) &&
                                   duration_parse(text_of(text), &span, &(struct fault){0}));
    if (is_span)
        when.time = agenda->now + span;
    else if (!when_parse("until", text, (struct when_context){NULL, agenda->now, LOOK_AHEAD},
                         &when))
        return false;
    agenda->until = nanos_min(when.time, INSTANT_MAX);
    return agenda->until >= agenda->now || FAIL(false, "--until %s is in the past", text);
}

static enum status perform_agenda(const struct invocation *invocation, struct link *link)
{
    static struct agenda agenda = {.count = USUAL_COUNT};
    TRY(flag_integer(invocation, "count", 1, LIMIT_PREVIEW_COUNT - 1, &agenda.count));
    TRY(info_fetch(link));
    agenda.now = moment_now();
    if (!read_until(flag_value(invocation, "until"), &agenda))
        return STATUS_REFUSED;
    /* Only the timers that may have a date in time, in the order in which they would fire together.
     */
    FOR_EACH_TIMER (timer, link, STRING("match", invocation->arguments[0])) {
        if (!field_exists(timer, "remaining"))
            continue;
        if (timer_is_on_own_clock(timer)) {
            agenda.on_own_clocks++;
        } else if (field_seconds(timer, "remaining") <= agenda.until - agenda.now) {
            struct listing_item *item = listing_keep(&agenda.timers, timer);
            item->rank = (int)field_integer(timer, "priority");
            item->id = field_integer(timer, "id");
        }
    }
    TRY(link->listed);
    TRY(queues_fetch(&agenda.queues, link));
    listing_sort(&agenda.timers);
    for (size_t i = 0; i < agenda.timers.count; i++)
        TRY(add_dates(&agenda, i, link));
    print_agenda(&agenda, invocation->json);
    return STATUS_DONE;
}

const struct command agenda_command = {
    .name = "agenda",
    .usage = "[PATTERN] [--until TIME]",
    .summary = "List all that is due in the next 24 hours, in order",
    .details = WORDS("Dates include their jitter, and say what a pause will do to them. A firing "
                     "that waits for a job to end, as with --rest or --follows, has no date yet."),
    .examples = WORDS("timerctl agenda", "timerctl agenda 'shop/*' --until 'mon 9:00'"),
    .flags = FLAGS(FLAG("until", "TIME", "up to this time, or for this long (default: 24h)"),
                   FLAG("count", "N", "at most this many dates of one timer (default: 100)")),
    ARGUMENTS(0, 1, VALUE_TIMER),
    .instead = "Quote the pattern, as in: timerctl agenda 'shop/*'",
    .perform = perform_agenda,
};
