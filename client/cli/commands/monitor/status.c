/* timerctl status */
#include <inttypes.h>

#include "client/cli/command.h"
#include "client/cli/commands/monitor/metrics.h"
#include "client/cli/commands/queues/queues.h"
#include "client/cli/text/grid.h"
#include "client/common/describe.h"

static struct phrase describe_host(struct text host)
{
    return phrase_of("%s, pid %" PRId64, field_phrase(host, "host").text,
                     field_integer(host, "pid"));
}

static void add_fleet(struct grid *grid, struct text fleet)
{
    if (scan_type_of(fleet) != SCAN_OBJECT)
        return;
    grid_add_row(
        grid, "Fleet", STYLE_PLAIN, "%s, %s, epoch %" PRId64, field_phrase(fleet, "name").text,
        format_count(field_integer(fleet, "hosts"), "host").text, field_integer(fleet, "epoch"));
    grid_add(grid, STYLE_DIM, "Active host");
    if (field_exists(fleet, "active"))
        grid_add(grid, STYLE_GOOD, describe_host(scan_find(fleet, "active")).text);
    else
        grid_add(grid, STYLE_BAD, "none");
    const char *label = "Members";
    struct text member;
    for (struct scanner members = items_of(scan_find(fleet, "members"));
         items_next(&members, &member); label = "") {
        const bool is_ready = field_is_true(member, "ready");
        grid_add_row(grid, label, is_ready ? STYLE_GOOD : STYLE_BAD, "%s, %s at %s: %s%s",
                     describe_host(member).text, field_phrase(member, "version").text,
                     field_phrase(member, "address").text,
                     !is_ready                         ? "not ready: "
                     : field_is_true(member, "active") ? "active"
                                                       : "ready",
                     field_phrase(member, "problem").text);
    }
}

static void add_jobs(struct grid *grid, const struct listing *queues)
{
    const int64_t failing = queues_total(queues, "failing");
    if (queues->count > 0)
        grid_add_row(grid, "Jobs", STYLE_PLAIN, "%" PRId64 " executing, %" PRId64 " waiting",
                     queues_total(queues, "assigned"), queues_total(queues, "waiting"));
    if (failing > 0)
        grid_add_row(grid, "Failing", STYLE_BAD, "%s; see 'timerctl list --failing'",
                     format_count(failing, "timer").text);
    for (size_t i = 0; i < queues->count; i++) {
        const char *name = queues->items[i].name;
        const int64_t workers = field_integer(queues->items[i].json, "workers");
        const int64_t waiting = field_integer(queues->items[i].json, "waiting");
        if (strcmp(name, RUN_QUEUE_NAME) == 0 && workers > 0)
            grid_add_row(grid, "Runner", STYLE_GOOD, "%" PRId64 " attached", workers);
        else if (strcmp(name, RUN_QUEUE_NAME) == 0)
            grid_add_row(grid, "Runner", STYLE_BAD, "no runner is attached, so no command runs");
        else if (waiting > 0 && workers == 0)
            grid_add_row(grid, "Queue", STYLE_BAD, "%s has %s and no %s", name,
                         format_count(waiting, "job").text, queues_worker_word(name));
    }
}

static void count_timer(struct text timer, void *count)
{
    (void)timer;
    ++*(int64_t *)count;
}

static enum status count_missing_zones(struct link *link, int64_t *count)
{
    struct buffer params = {0};
    put_json(&params, "zone_missing", TEXT("true"));
    return link_list(link, "timer.list", &params, "timers", count_timer, count);
}

static void print_status(const struct link *link, struct text status, const struct listing *queues,
                         int64_t missing_zones)
{
    const struct text lateness = scan_find(status, "lateness");
    struct grid grid = {.columns = 2};
    grid_add_row(&grid, "Daemon", STYLE_PLAIN, "timerd %s, pid %" PRId64 ", up %s",
                 field_phrase(status, "version").text, field_integer(status, "pid"),
                 format_span(field_seconds(status, "uptime")).text);
    grid_add_pair(&grid, "Socket", link->path);
    add_fleet(&grid, scan_find(status, "fleet"));
    grid_add_pair(&grid, "Time", format_date(field_seconds(status, "now")).text);
    grid_add(&grid, STYLE_DIM, "Store");
    grid_add(&grid, field_is(status, "store", "ok") ? STYLE_GOOD : STYLE_BAD,
             field_phrase(status, "store").text);
    grid_add_row(&grid, "Timers", STYLE_PLAIN, "%" PRId64, field_integer(status, "timers"));
    add_jobs(&grid, queues);
    if (missing_zones > 0)
        grid_add_row(&grid, "Time zone", STYLE_BAD, "missing for %s; see 'timerctl check'",
                     format_count(missing_zones, "timer").text);
    grid_add_row(&grid, "Fired", STYLE_PLAIN, "%" PRId64 " (%" PRId64 " with no subscriber)",
                 field_integer(status, "fired"), field_integer(status, "unheard"));
    grid_add_pair(&grid, "Dropped",
                  format_count(field_integer(status, "dropped"), "notification").text);
    if (field_integer(lateness, "count") > 0)
        grid_add_row(&grid, "Lateness", STYLE_PLAIN, "median %s, p99 %s, worst %s",
                     format_span(field_seconds(lateness, "p50")).text,
                     format_span(field_seconds(lateness, "p99")).text,
                     format_span(field_seconds(lateness, "max")).text);
    grid_add_pair(&grid, "Memory", format_bytes(field_integer(status, "memory")).text);
    grid_add_row(&grid, "Connections", STYLE_PLAIN, "%" PRId64,
                 field_integer(status, "connections"));
    grid_print(&grid);
}

/* One object with the members of both daemon.stats and daemon.info. */
static enum status fetch(struct link *link, struct buffer *both)
{
    for (const char *const *method = WORDS("daemon.stats", "daemon.info"); *method; method++) {
        struct text result;
        const enum status status = link_call(link, *method, NULL, &result);
        if (status != STATUS_DONE)
            return status;
        buffer_add_byte(both, both->length ? ',' : '{');
        if (result.length > 2)
            buffer_add(both, (struct text){result.bytes + 1, result.length - 2});
    }
    return STATUS_DONE;
}

static enum status perform_status(const struct invocation *invocation, struct link *link)
{
    const bool prometheus = flag_value(invocation, "prometheus");
    if (prometheus && invocation->json)
        return MISUSED(invocation, "give --prometheus or --json, not both");
    /* A monitor must hear of a daemon that is stuck, and not be stuck with it. */
    if (prometheus)
        link->deadline = moment_on(CLOCK_MONOTONIC) + 30 * SECOND;
    struct metrics metrics = {0};
    struct buffer both = {0};
    enum status status = fetch(link, &both);
    const struct text object = text_of(object_text(&both));
    struct listing queues = {0};
    if (status == STATUS_DONE && !invocation->json)
        status = queues_fetch(&queues, link);
    int64_t missing_zones = 0;
    if (status == STATUS_DONE && !invocation->json && !prometheus)
        status = count_missing_zones(link, &missing_zones);
    if (status == STATUS_DONE && prometheus)
        status = metrics_gather(&metrics, link, object, &queues);
    else if (status == STATUS_DONE && invocation->json)
        print_text(object);
    else if (status == STATUS_DONE)
        print_status(link, object, &queues, missing_zones);
    if (prometheus)
        metrics_print(&metrics, link, status == STATUS_DONE);
    listing_free(&queues);
    buffer_free(&both);
    return status;
}

const struct command status_command = {
    .name = "status",
    .usage = "[--prometheus]",
    .summary = "Show the daemon's health and figures",
    .examples = WORDS("timerctl status", "timerctl status --prometheus > timerd.prom"),
    .flags = FLAGS(FLAG("prometheus", NULL, "print metrics in Prometheus's text format")),
    .instead = "'status' is about the daemon. For one timer, use 'timerctl get NAME'.",
    .perform = perform_status,
};
