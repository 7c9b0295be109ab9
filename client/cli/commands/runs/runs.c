/* timerctl runs */
#include <inttypes.h>

#include "client/cli/command.h"
#include "client/cli/commands/runs/live.h"
#include "client/cli/info.h"
#include "client/common/describe.h"

/* Rows have output between them, and some come later, so the columns have fixed widths. */
#define ROW "%-19.19s  %-8s  %-7s  "

enum {
    MOST_RUNS = 1000
};

struct view {
    struct link *link;
    const char *name;
    int64_t count;
    bool has_queue;
    bool with_output;
    struct live_output output;
    int64_t job_request; /* 0 unless its reply is awaited */
};

static void print_row(nanos started, const char *took, int64_t attempt, enum style style,
                      const char *outcome)
{
    struct buffer line = {0};
    buffer_printf(&line, ROW, format_timestamp(started).text, took,
                  attempt ? phrase_of("%" PRId64, attempt).text : "-");
    add_styled(&line, style, text_of(outcome));
    print_line(&line);
    buffer_free(&line);
}

static void print_run(const struct view *view, struct text run)
{
    if (view->link->json)
        print_text(run);
    else
        print_row(field_seconds(run, "started"), describe_run_length(run).text,
                  field_integer(run, "attempt"), field_is_true(run, "ok") ? STYLE_GOOD : STYLE_BAD,
                  describe_run(run).text);
}

/* Returns how many there were. */
static size_t print_runs(struct view *view, struct text result, bool oldest_first)
{
    struct text runs[MOST_RUNS];
    size_t count = 0;
    for (struct scanner items = items_of(scan_find(result, "runs"));
         count < MOST_RUNS && items_next(&items, &runs[count]);)
        count++;
    if (!view->link->json && (count > 0 || oldest_first)) {
        struct buffer line = {0};
        add_styled(&line, STYLE_BOLD,
                   text_of(phrase_of(ROW "OUTCOME", "STARTED", "TOOK", "ATTEMPT").text));
        print_line(&line);
        buffer_free(&line);
    }
    for (size_t i = 0; i < count; i++) {
        const struct text run = runs[oldest_first ? count - 1 - i : i];
        print_run(view, run);
        if (view->with_output && !view->link->json)
            live_print_end(&view->output, run);
    }
    return count;
}

static const char *runs_params(struct buffer *params, const struct view *view)
{
    put_string(params, "name", view->name);
    put_integer(params, "limit", view->count);
    return object_text(params);
}

static enum status list_runs(struct view *view)
{
    struct buffer params = {0};
    struct text result;
    const enum status status =
        link_call(view->link, "timer.runs", runs_params(&params, view), &result);
    buffer_free(&params);
    if (status == STATUS_DONE && print_runs(view, result, false) == 0 && view->has_queue &&
        !view->link->json)
        complain("%s has no finished run", view->name);
    return status;
}

static void start_run(struct view *view, nanos started, int64_t attempt)
{
    if (view->link->json)
        return;
    live_print_end(&view->output, (struct text){0});
    print_row(started, "-", attempt, STYLE_WARNING, "executing");
}

/* The reply shows a run that started before anybody listened. */
static void ask_for_job(struct view *view)
{
    struct buffer params = link_target(view->name, 0);
    view->job_request = timerd_send(view->link->timerd, "timer.get", object_text(&params));
    buffer_free(&params);
}

static void take_job(struct view *view, struct text timer)
{
    const struct text job = scan_find(timer, "job");
    view->job_request = 0;
    if (!timer_job_is(timer, "assigned") || view->link->json)
        return;
    start_run(view, field_seconds(job, "since"), field_integer(timer, "attempt"));
    live_print_progress(&view->output, scan_find(job, "progress"));
}

static void take_news(struct view *view, const struct timerd_event *event)
{
    const struct text news = text_of(event->json);
    const enum live_news kind = live_news_of(event);
    const bool shows_output = !view->link->json;
    /* What comes before the reply about the job is told by that reply. */
    if (kind == LIVE_STARTED && !view->job_request)
        start_run(view, field_seconds(news, "time"), field_integer(news, "attempt"));
    if (kind == LIVE_PROGRESS && !view->job_request && shows_output)
        live_print_progress(&view->output, scan_find(news, "progress"));
    if (kind == LIVE_ENDED && shows_output)
        live_print_end(&view->output, news);
    if (kind == LIVE_ENDED)
        print_run(view, news);
    if (event->type == TIMERD_EVENT_DROPPED)
        complain("warning: runs came faster than they were read, and some are not shown");
    if (text_equal(text_of(event->change), TEXT("cancelled")))
        complain("%s was cancelled; waiting for it to be set again", view->name);
    if (event->type == TIMERD_EVENT_RECONNECTED) {
        complain("warning: a run that ended while the daemon was out of reach is not shown");
        ask_for_job(view);
    }
}

/* The replies are read in their place among the notifications, so each run is shown just once. */
static enum status follow_runs(struct view *view)
{
    struct link *link = view->link;
    enum status status = live_subscribe(link, view->name);
    if (status != STATUS_DONE)
        return status;
    struct buffer params = {0};
    int64_t runs_request = timerd_send(link->timerd, "timer.runs", runs_params(&params, view));
    buffer_free(&params);
    ask_for_job(view);
    while (status == STATUS_DONE || (status == STATUS_NO_DAEMON && link->reconnects)) {
        const struct timerd_event *event;
        status = link_next(link, NEVER, &event);
        if (!event)
            continue;
        const bool is_reply = event->type == TIMERD_EVENT_REPLY;
        if (is_reply && event->request == runs_request) {
            if (event->status < 0)
                return FAIL(status_for(event->status), "%s", event->message);
            print_runs(view, text_of(event->json), true);
            runs_request = 0;
            link->reconnects = true;
        } else if (is_reply && event->request == view->job_request) {
            take_job(view, text_of(event->json));
        } else if (!runs_request) {
            take_news(view, event);
        }
    }
    return status;
}

static enum status perform_runs(const struct invocation *invocation, struct link *link)
{
    struct view view = {
        .link = link,
        .name = invocation->arguments[0],
        .count = MOST_RUNS,
        .with_output = flag_value(invocation, "output"),
        .output.indent = "    ",
    };
    if (!flag_integer(invocation, "count", 1, INT64_MAX, &view.count))
        return STATUS_USAGE;
    view.count = view.count < MOST_RUNS ? view.count : MOST_RUNS;
    struct text timer;
    enum status status = info_fetch(link);
    if (status == STATUS_DONE)
        status = link_get(link, view.name, 0, &timer);
    if (status != STATUS_DONE)
        return status;
    if (!timer.bytes)
        return complain_of_no_timer(view.name, 0);
    view.has_queue = field_exists(timer, "queue");
    if (!view.has_queue)
        complain("%s has no command and no queue; 'timerctl log' shows its firings", view.name);
    return flag_value(invocation, "follow") ? follow_runs(&view) : list_runs(&view);
}

const struct command runs_command = {
    .name = "runs",
    .usage = "NAME [-n N] [--output] [--follow]",
    .summary = "Show a timer's past runs, and what they printed",
    .details = WORDS(
        "The newest comes first, or last with --follow. 'set --history' says how many are kept."),
    .examples = WORDS("timerctl runs backup", "timerctl runs backup -n 1 --output",
                      "timerctl runs backup --follow"),
    .flags =
        FLAGS(FLAG("count", "N", "only the newest N (also -n)"),
              FLAG("output", NULL, "also show the end of what each printed"),
              FLAG("follow", NULL, "go on with new runs, and their output as it comes (also -f)")),
    ARGUMENTS(1, 1, VALUE_TIMER),
    .perform = perform_runs,
};
