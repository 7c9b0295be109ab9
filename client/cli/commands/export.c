/* timerctl export: what is left of each timer's schedule, as params of timer.set. */
#include <unistd.h>

#include "client/cli/link/link.h"
#include "client/cli/text/describe.h"

/* How far `remaining`, added to a later reading of the clock, may be from the true date. */
#define READING_SLACK SECOND

struct progress {
    struct buffer line;
    int64_t done;
    int64_t expected;
    int64_t left_out;
};

/* These say what is left of the schedule, and so cannot simply be copied. */
#define WORKED_OUT                                                                                 \
    (PARAM_BIT(NAME) | PARAM_BIT(AFTER) | PARAM_BIT(AT) | PARAM_BIT(TZ) | PARAM_BIT(TIMES) |       \
     PARAM_BIT(PAUSED))
/* These have no meaning once no occurrence is left. */
#define OF_SCHEDULE                                                                                \
    (PARAM_BIT(CRON) | PARAM_BIT(CALENDAR) | PARAM_BIT(EVERY) | PARAM_BIT(UNTIL) |                 \
     PARAM_BIT(JITTER) | PARAM_BIT(MISSED) | PARAM_BIT(GRACE))

static void copy_params(struct buffer *line, struct text timer, uint64_t wanted)
{
    for (int i = 0; i < TIMER_PARAM_COUNT; i++)
        if (wanted >> i & 1)
            put_json(line, timer_params[i].name.bytes,
                     scan_find(timer, timer_params[i].name.bytes));
}

/* The next date of a timer on the wall clock. Jitter would be added to a jittered date again, and a
 * paused timer shows none, so the date on its own grid is used unless it has been shifted off. */
static nanos next_date(struct text timer)
{
    const bool has_due = field_exists(timer, "due");
    const nanos jitter = field_seconds(timer, "jitter");
    const nanos seen = has_due ? field_seconds(timer, "due")
                               : moment_on(CLOCK_REALTIME) + field_seconds(timer, "remaining");
    const nanos slack = has_due ? 0 : READING_SLACK;
    const nanos every = field_seconds(timer, "every");
    nanos date = field_seconds(timer, "at");
    if (!field_exists(timer, "at") || date > seen + slack)
        return seen;
    if (every > 0 && seen > date)
        date += (seen - date) / every * every;
    const bool is_overdue = !has_due && field_seconds(timer, "remaining") == 0;
    return seen - date <= jitter + slack || is_overdue ? date : seen;
}

static void put_schedule(struct buffer *line, struct text timer)
{
    const bool is_calendar = field_exists(timer, "cron") || field_exists(timer, "calendar");
    if (is_calendar)
        copy_params(line, timer, PARAM_BIT(TZ));
    else if (field_is(timer, "clock", "realtime"))
        put_seconds(line, "at", next_date(timer));
    else
        put_seconds(line, "after", nanos_min(field_seconds(timer, "remaining"), DURATION_MAX));
    copy_params(line, timer, OF_SCHEDULE);
    if ((is_calendar || field_exists(timer, "every")) && field_exists(timer, "times"))
        put_integer(line, "times",
                    nanos_max(field_integer(timer, "times") - field_integer(timer, "seq") -
                                  field_integer(timer, "skipped"),
                              1));
}

static void export_timer(struct text timer, void *context)
{
    struct progress *progress = context;
    if (progress->expected > 0 && ++progress->done % 1024 == 0)
        progress_show("Exporting", (double)progress->done / (double)progress->expected,
                      format_count(progress->done, "timer").text);

    const bool has_schedule = field_exists(timer, "remaining");
    if ((!has_schedule && !field_is(timer, "state", "waiting")) ||
        field_is(timer, "lifetime", "connection")) {
        progress->left_out++;
        return;
    }
    struct buffer *line = &progress->line;
    line->length = 0;
    copy_params(line, timer, PARAM_BIT(NAME));
    if (has_schedule)
        put_schedule(line, timer);
    else
        put_seconds(line, "after", 0); /* all that is left is a job not yet done */
    copy_params(line, timer, ~(WORKED_OUT | OF_SCHEDULE));
    if (timer_is_paused(timer))
        put_json(line, "paused", TEXT("true"));
    print_text(text_of(object_text(line)));
}

static enum status perform_export(const struct invocation *invocation, struct link *link)
{
    struct progress progress = {0};
    enum status status = STATUS_DONE;
    if (progress_is_shown() && !isatty(STDOUT_FILENO)) {
        struct text stats;
        status = link_call(link, "daemon.stats", NULL, &stats);
        progress.expected = field_integer(stats, "timers");
    }
    if (status != STATUS_DONE)
        return status;
    struct buffer params = {0};
    put_string(&params, "match", invocation->arguments[0]);
    put_integer(&params, "limit", LIMIT_PAGE_ITEMS);
    status = link_list(link, "timer.list", &params, "timers", export_timer, &progress);
    if (progress.left_out > 0)
        complain("left out %s that had ended, had failed or belonged to a connection",
                 format_count(progress.left_out, "timer").text);
    buffer_free(&progress.line);
    return status;
}

const struct command export_command = {
    .name = "export",
    .usage = "[PATTERN]",
    .summary = "Print timers in the form that import reads",
    .details = WORDS(
        "Each line holds the params of timer.set for what is left of one timer's schedule. Ids, "
        "counts",
        "of firings and your own clocks are not carried: create those clocks before importing.",
        "Timers that are done, have failed or belong to a connection are left out."),
    .examples = WORDS("timerctl export > timers.jsonl",
                      "timerctl export 'backup/*' | ssh other timerctl import"),
    .max_arguments = 1,
    .argument_kind = VALUE_TIMER,
    .perform = perform_export,
};
