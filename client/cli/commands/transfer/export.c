/* timerctl export */
#include <stdlib.h>
#include <unistd.h>

#include "client/cli/command.h"
#include "client/cli/info.h"
#include "client/cli/schedule/pipeline.h"
#include "client/cli/transfer/remainder.h"
#include "client/cli/transfer/sorter.h"

/* How far a paused timer's date, worked out from `remaining`, may be from the true one. */
#define READING_SLACK SECOND

/* A calendar timer's next firing, to compare with the date that an import would give it. */
struct firing {
    struct phrase name;
    nanos earliest;
    nanos latest;
};

struct export
{
    struct link *link;
    int64_t done;
    int64_t expected; /* 0 unless progress is shown */
    struct buffer line;
    struct sorter lines;     /* by name */
    struct sorter calendars; /* their timer objects */
    struct firing firings[PIPELINE_WINDOW + 1];
    int64_t dropped_id; /* of a timer whose runs are to be left out too */
    struct {
        int64_t count;
        struct phrase example;
    } losses[REMAINDER_LOSS_COUNT];
};

static void note_loss(struct export *export, enum remainder_loss loss, const struct phrase *name)
{
    if (export->losses[loss].count++ == 0 ||
        strcmp(name->text, export->losses[loss].example.text) < 0)
        export->losses[loss].example = *name;
}

static void count_timer(struct export *export)
{
    if (export->expected > 0 && ++export->done % 1024 == 0)
        progress_show("Exporting", (double)export->done / (double)export->expected,
                      format_count(export->done, "timer").text);
}

static void take_timer(struct text timer, void *context)
{
    struct export *export = context;
    const struct phrase name = field_phrase(timer, "name");
    count_timer(export);
    export->line.length = 0;
    const unsigned losses = remainder_put(&export->line, timer);
    for (enum remainder_loss loss = 0; loss < REMAINDER_LOSS_COUNT; loss++)
        if (losses >> loss & 1)
            note_loss(export, loss, &name);
    if (export->line.length == 0)
        return;
    const struct text line = text_of(object_text(&export->line));
    sorter_add(&export->lines, (struct sorter_item){text_of(name.text), 0, line});
    if (!(members_of(line).given & CALENDAR_PARAMS) || field_seconds(timer, "remaining") == 0)
        return;
    const nanos remaining = field_seconds(timer, "remaining");
    const nanos now =
        field_exists(timer, "due") ? field_seconds(timer, "due") - remaining : moment_now();
    sorter_add(&export->calendars, (struct sorter_item){TEXT(""), (uint64_t)now, timer});
}

static void take_date(void *context, uint64_t place, const struct timerd_event *reply)
{
    struct export *export = context;
    const struct firing *firing = &export->firings[place];
    struct scanner dates = items_of(scan_find(text_of(reply->json), "times"));
    struct text date;
    if (!items_next(&dates, &date) || seconds_of(date) < firing->earliest ||
        seconds_of(date) > firing->latest)
        note_loss(export, REMAINDER_DATE, &firing->name);
}

/* An import gives a calendar its next date, whether or not it was shifted or is still to fire for
 * an earlier one. */
static enum status compare_dates(struct export *export)
{
    struct pipeline pipeline = {export->link, take_date, export, .sent = 0};
    struct sorter_item item;
    sorter_rewind(&export->calendars);
    for (size_t place = 0; export->link->timerd && sorter_next(&export->calendars, &item);
         place = (place + 1) % COUNT_OF(export->firings)) {
        const struct members members = members_of(item.value);
        const nanos due = nanos_add((nanos)item.number, field_seconds(item.value, "remaining"));
        const nanos slack = field_exists(item.value, "due") ? 0 : READING_SLACK;
        export->firings[place] =
            (struct firing){field_phrase(item.value, "name"),
                            due - seconds_of(MEMBER(&members, JITTER)) - slack, due + slack};
        export->line.length = 0;
        members_put(&export->line, &members, CALENDAR_PARAMS | PARAM_BIT(TZ));
        put_seconds(&export->line, "from", (nanos)item.number);
        put_integer(&export->line, "count", 1);
        pipeline_send(&pipeline, "schedule.preview", object_text(&export->line), place);
    }
    return pipeline_drain(&pipeline) ? STATUS_DONE : STATUS_NO_DAEMON;
}

static void warn_of_losses(const struct export *export)
{
    static const char *const wordings[REMAINDER_LOSS_COUNT][2] = {
        [REMAINDER_TIMER] = {"left out", "that had ended, had failed or belonged to a connection"},
        [REMAINDER_JOB] = {"warning: the waiting job of",
                           "is lost, or starts anew if it is the last"},
        [REMAINDER_RUNS] = {"warning: the past runs of", "are not carried"},
        [REMAINDER_GROUP_PAUSE] = {"warning: the group's pause of", "becomes the timer's own"},
        [REMAINDER_OWN_CLOCK] = {"warning: the own clock of", "must be created before an import"},
        [REMAINDER_DATE] = {"warning: the shifted or jittered next firing of", "is not kept"},
    };
    bool has_warned = false;
    for (enum remainder_loss loss = 0; loss < REMAINDER_LOSS_COUNT; loss++) {
        const int64_t count = export->losses[loss].count;
        if (count > 0)
            complain("%s %s (%s%s) %s", wordings[loss][0], format_count(count, "timer").text,
                     count > 1 ? "such as " : "", export->losses[loss].example.text,
                     wordings[loss][1]);
        has_warned |= count > 0 && loss != REMAINDER_TIMER;
    }
    if (has_warned)
        hint("'timerctl export --full' carries everything.");
}

static enum status export_plain(struct export *export, struct buffer *params)
{
    put_integer(params, "limit", LIMIT_PAGE_ITEMS);
    enum status status =
        link_list(export->link, "timer.list", params, "timers", take_timer, export);
    if (status == STATUS_DONE)
        status = compare_dates(export);
    if (status != STATUS_DONE || export->calendars.has_failed)
        return status == STATUS_DONE ? STATUS_REFUSED : status;
    sorter_rewind(&export->lines);
    for (struct sorter_item item; sorter_next(&export->lines, &item);)
        print_text(item.value);
    warn_of_losses(export);
    return export->lines.has_failed ? STATUS_REFUSED : STATUS_DONE;
}

/* What belongs to a connection would end with the one that imports it. */
static void take_record(struct text record, void *context)
{
    struct export *export = context;
    const struct text kind = scan_find(record, "record");
    const bool is_timer = members_value_is(kind, "timer");
    if (is_timer)
        count_timer(export);
    if (!members_value_is(scan_find(record, "lifetime"), "connection")) {
        if (!members_value_is(kind, "run") || field_integer(record, "id") != export->dropped_id)
            print_text(record);
    } else {
        export->dropped_id = field_integer(record, "id");
        export->losses[REMAINDER_TIMER].count++;
    }
}

static enum status export_full(struct export *export, struct buffer *params)
{
    const enum status status =
        link_list(export->link, "namespace.export", params, "records", take_record, export);
    if (export->losses[REMAINDER_TIMER].count > 0)
        complain("left out %s of timers, clocks or pauses that belonged to a connection",
                 format_count(export->losses[REMAINDER_TIMER].count, "record").text);
    return status;
}

static enum status perform_export(const struct invocation *invocation, struct link *link)
{
    const bool is_full = flag_value(invocation, "full");
    enum status status = is_full ? link_require(link, "export --full") : info_fetch(link);
    struct text stats = TEXT("{}");
    if (status == STATUS_DONE && progress_is_shown() && !(is_full && isatty(STDOUT_FILENO)))
        status = link_call(link, "daemon.stats", NULL, &stats);
    if (status != STATUS_DONE)
        return status;
    struct export *export = allocated(calloc(1, sizeof *export));
    export->link = link;
    export->expected = field_integer(stats, "timers");
    struct buffer params = {0};
    put_string(&params, "match", invocation->arguments[0]);
    status = is_full ? export_full(export, &params) : export_plain(export, &params);
    buffer_free(&export->line);
    sorter_free(&export->lines);
    sorter_free(&export->calendars);
    free(export);
    return status;
}

const struct command export_command = {
    .name = "export",
    .usage = "[PATTERN] [--full]",
    .summary = "Print timers in a form that import reads",
    .details = WORDS(
        "Each line holds the params of timer.set for what is left of one timer's schedule, in the",
        "order of their names. A warning says what that form cannot carry. --full is exact, with",
        "jobs, runs, clocks and the pauses of groups; pause what must not move while it is read."),
    .examples = WORDS("timerctl export > timers.jsonl", "timerctl export --full > backup.jsonl",
                      "timerctl export 'backup/*' | ssh other timerctl import"),
    .flags = FLAGS(FLAG("full", NULL, "print exact records, for a backup or a move")),
    .max_arguments = 1,
    .argument_kind = VALUE_TIMER,
    .perform = perform_export,
};
