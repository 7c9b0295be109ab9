/* timerctl web: what the page may ask of the daemon, and what it is shown of the answers.
 *
 * Only the methods in the table are passed on, and none of them can set or change a command. A
 * timer reaches the page without the values of its variables, and timers and runs gain `words`,
 * so that the page says what the terminal does. Calls are made one at a time. */
#include "client/cli/command.h"
#include "client/cli/commands/web/progress.h"
#include "client/cli/problems.h"
#include "client/web/server.h"
#include "proto/emit.h"

#define PATIENCE (10 * SECOND)
#define FOLLOWED_FOR (60 * SECOND)
#define REST_WHEN_STUCK (2 * SECOND)

enum {
    MOST_PROBLEMS = 200
};

struct proxy {
    struct link *link;
    bool is_read_only;
    nanos stuck_until; /* on CLOCK_MONOTONIC: after a call timed out, others fail at once */
    struct progress progress;
};

typedef void shower(struct buffer *out, struct text value);

/* Copies an object's members, the one named `key` through `show`, and leaves the object open. */
static void show_members(struct buffer *out, struct text object, const char *key, shower *show)
{
    const char *lead = "{";
    FOR_EACH_MEMBER (name, value, object) {
        buffer_printf(out, "%s%.*s:", lead, TEXT_ARGS(name));
        (key && value_is(name, key) ? show : buffer_add)(out, value);
        lead = ",";
    }
}

static void show_items(struct buffer *out, struct text array, shower *show)
{
    buffer_add_byte(out, '[');
    const size_t start = out->length;
    FOR_EACH_ITEM (item, array) {
        buffer_add(out, text_of(out->length > start ? "," : ""));
        show(out, item);
    }
    buffer_add_byte(out, ']');
}

/* As a string, since a browser would round its long numbers. */
static void show_payload(struct buffer *out, struct text payload)
{
    AUTO(buffer) text = {0};
    if (scan_type_of(payload) == SCAN_OBJECT)
        describe_payload(&text, payload);
    else
        buffer_add(&text, payload);
    emit_string(out, text_of(string_of(&text)));
}

static void show_nothing(struct buffer *out, struct text value)
{
    (void)value;
    buffer_add(out, TEXT("null"));
}

static void show_timer(struct buffer *out, struct text timer)
{
    /* Nobody can tell where the secrets are in a command that is malformed. */
    const bool is_malformed = field_is(timer, "queue", RUN_QUEUE_NAME) && !timer_is_command(timer);
    show_members(out, timer, "payload", is_malformed ? show_nothing : show_payload);
    buffer_printf(out, ",\"words\":%s}",
                  OBJECT(STRING("state", describe_state(timer).text),
                         STRING("schedule", describe_schedule_and_clock(timer).text),
                         STRING("last_run", describe_last_run(timer).text),
                         STRING("trouble", describe_trouble(timer))));
}

static void show_run(struct buffer *out, struct text run)
{
    show_members(out, run, NULL, buffer_add);
    buffer_printf(out, ",\"words\":%s}", OBJECT(STRING("outcome", describe_run(run).text)));
}

static void show_timers(struct buffer *out, struct text timers)
{
    show_items(out, timers, show_timer);
}

static void show_runs(struct buffer *out, struct text runs)
{
    show_items(out, runs, show_run);
}

static const struct method {
    const char *name;
    bool changes;
    shower *show;    /* NULL if the result needs no change */
    const char *key; /* the member to show so; NULL for the whole result */
} methods[] = {
    {.name = "daemon.info"},
    {.name = "daemon.stats"},
    {.name = "queue.list"},
    {.name = "schedule.preview"},
    {.name = "timer.get", .show = show_timer},
    {.name = "timer.list", .show = show_timers, .key = "timers"},
    {.name = "timer.runs", .show = show_runs, .key = "runs"},
    {.name = "queue.pause", .changes = true},
    {.name = "queue.resume", .changes = true},
    {.name = "timer.abort", .changes = true},
    {.name = "timer.cancel", .changes = true},
    {.name = "timer.pause", .changes = true},
    {.name = "timer.resume", .changes = true},
    {.name = "timer.retry", .changes = true},
    {.name = "timer.trigger", .changes = true},
};

static const struct method *find_method(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(methods); i++)
        if (strcmp(methods[i].name, name) == 0)
            return &methods[i];
    return NULL;
}

static enum status pass_on(struct link *link, const struct method *method, const char *params,
                           struct buffer *reply)
{
    struct text result;
    TRY(link_call(link, method->name, params, &result));
    if (method->key) {
        show_members(reply, result, method->key, method->show);
        buffer_add_byte(reply, '}');
    } else {
        (method->show ? method->show : buffer_add)(reply, result);
    }
    return STATUS_DONE;
}

static void add_problem(const struct problem *problem, void *context)
{
    struct buffer *list = context;
    buffer_printf(list, "%s%s", list->length ? "," : "", problem_json(problem));
}

static enum status list_problems(struct link *link, struct buffer *reply)
{
    AUTO(buffer) list = {0};
    struct check check = {.link = link,
                          .max_age = NEVER,
                          .most = MOST_PROBLEMS,
                          .report = add_problem,
                          .context = &list};
    const enum status status = problems_find(&check);
    buffer_printf(reply, "{\"problems\":[%s],\"more\":%s}", string_of(&list),
                  check.found >= MOST_PROBLEMS ? "true" : "false");
    /* The refusal is then one of the problems. */
    return status == STATUS_REFUSED && check.found > 0 ? STATUS_DONE : status;
}

/* Notices a loss, comes back after one, and drops replies that came too late. */
static bool tend(void *context)
{
    struct proxy *proxy = context;
    struct link *link = proxy->link;
    const struct timerd_event *event;
    while (link_take(link, &event) == STATUS_DONE && event)
        progress_note(&proxy->progress, event);
    if (link->timerd)
        progress_forget(&proxy->progress, link, moment_on(CLOCK_MONOTONIC) - FOLLOWED_FOR);
    return link->connection != NULL;
}

static enum http_status fail(struct buffer *reply, enum http_status status, const char *why)
{
    reply->length = 0;
    buffer_add(reply, text_of(why));
    return status;
}

static enum http_status answer(void *context, const char *name, const char *params,
                               struct buffer *reply)
{
    struct proxy *proxy = context;
    struct link *link = proxy->link;
    const struct method *method = find_method(name);
    if (strcmp(name, "web.session") == 0) {
        buffer_add(reply, text_of(OBJECT(STRING("namespace", link_namespace(link).text),
                                         STRING("zone", zone_of_machine()),
                                         BOOLEAN("read_only", proxy->is_read_only))));
        return HTTP_STATUS_OK;
    }
    const bool is_progress = strcmp(name, "web.progress") == 0;
    if (!method && !is_progress && strcmp(name, "web.problems") != 0)
        return fail(reply, HTTP_STATUS_FORBIDDEN, "the page may not call this method");
    if (method && method->changes && proxy->is_read_only)
        return fail(reply, HTTP_STATUS_FORBIDDEN, "this page is read-only");
    if (moment_on(CLOCK_MONOTONIC) < proxy->stuck_until)
        return fail(reply, HTTP_STATUS_UNAVAILABLE, "the daemon does not answer");

    link->deadline = moment_on(CLOCK_MONOTONIC) + PATIENCE;
    if (!tend(proxy))
        return fail(reply, HTTP_STATUS_UNAVAILABLE, "the daemon cannot be reached");
    const enum status status = method ? pass_on(link, method, params, reply)
                               : is_progress
                                   ? progress_ask(&proxy->progress, link, text_of(params), reply)
                                   : list_problems(link, reply);
    switch (status) {
    case STATUS_DONE:
        return HTTP_STATUS_OK;
    case STATUS_TIMED_OUT:
        proxy->stuck_until = moment_on(CLOCK_MONOTONIC) + REST_WHEN_STUCK;
        return fail(reply, HTTP_STATUS_UNAVAILABLE, "the daemon does not answer");
    case STATUS_NO_DAEMON:
        return fail(reply, HTTP_STATUS_UNAVAILABLE, "the daemon cannot be reached");
    case STATUS_NO_TIMER:
        return fail(reply, HTTP_STATUS_NOT_FOUND, timerd_error_message(link->connection));
    default:
        return fail(reply, HTTP_STATUS_CONFLICT, timerd_error_message(link->connection));
    }
}

static enum status perform_web(const struct invocation *invocation, struct link *link)
{
    const char *address = flag_value(invocation, "listen");
    static struct proxy proxy;
    proxy = (struct proxy){.link = link, .is_read_only = flag_value(invocation, "read-only")};
    AUTO(listener) listener = {.fd = -1};
    TRY(listener_open(&listener, address ? address : "127.0.0.1:0"));
    TRY(link_connect(link));
    link->reconnects = link->resumes = link->quiet = true;
    return server_run(&listener, (struct web_api){answer, tend, &proxy}, link->json);
}

const struct command web_command = {
    .name = "web",
    .usage = "[--listen 127.0.0.1:PORT | SOCKET] [--read-only]",
    .summary = "Serve a page with the problems, a timeline, runs and queues",
    .details = WORDS(
        "It prints the page's URL, whose token lets a browser act with your rights, and serves",
        "until Ctrl-C. From another machine, reach it through 'ssh -L 8400:127.0.0.1:8400 HOST'."),
    .examples = WORDS("timerctl web", "timerctl web --listen 127.0.0.1:8400 --read-only"),
    .flags = FLAGS(FLAG("listen", "ADDRESS",
                        "a loopback address and port, or a socket's path; by default a free port"),
                   FLAG("read-only", NULL, "refuse every change")),
    .perform = perform_web,
};
