/* timerctl status */
#include <inttypes.h>

#include "client/cli/commands/monitor/metrics.h"
#include "client/cli/namespaces.h"
#include "client/cli/queues.h"
#include "client/cli/text/grid.h"

static struct phrase describe_host(struct text host)
{
    return phrase_of("%s, pid %" PRId64, field_phrase(host, "host").text,
                     field_integer(host, "pid"));
}

static void add_fleet(struct grid *grid, struct text fleet)
{
    if (scan_type_of(fleet) != SCAN_OBJECT)
        return;
    grid_add_row(grid, "Fleet", STYLE_PLAIN, "%s, %s, epoch %" PRId64,
                 field_phrase(fleet, "name").text, describe_count(fleet, "hosts", "host").text,
                 field_integer(fleet, "epoch"));
    grid_add(grid, STYLE_DIM, "Active host");
    if (field_exists(fleet, "active"))
        grid_add(grid, STYLE_GOOD, describe_host(scan_find(fleet, "active")).text);
    else
        grid_add(grid, STYLE_BAD, "none");
    const char *label = "Members";
    FOR_EACH_ITEM (member, scan_find(fleet, "members")) {
        const bool is_ready = field_is_true(member, "ready");
        grid_add_row(grid, label, is_ready ? STYLE_GOOD : STYLE_BAD, "%s, %s at %s: %s%s",
                     describe_host(member).text, field_phrase(member, "version").text,
                     field_phrase(member, "address").text,
                     !is_ready                         ? "not ready: "
                     : field_is_true(member, "active") ? "active"
                                                       : "ready",
                     field_phrase(member, "problem").text);
        label = "";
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
        if (field_is_true(queues->items[i].json, "paused"))
            grid_add_row(grid, "Queue", STYLE_WARNING, "%s: %s", name,
                         queues_describe_limits(queues->items[i].json).text);
        if (strcmp(name, RUN_QUEUE_NAME) == 0 && workers > 0)
            grid_add_row(grid, "Runner", STYLE_GOOD, "%" PRId64 " attached", workers);
        else if (strcmp(name, RUN_QUEUE_NAME) == 0)
            grid_add_row(grid, "Runner", STYLE_BAD, "no runner is attached, so no command runs");
        else if (waiting > 0 && workers == 0)
            grid_add_row(grid, "Queue", STYLE_BAD, "%s has %s and no %s", name,
                         format_count(waiting, "job").text, queues_worker_word(name));
    }
}

struct troubles {
    int64_t overdue;
    int64_t missing_zones;
    int64_t others;
};

static void count_troubles(struct troubles *troubles, struct text timer)
{
    troubles->overdue += field_is_true(timer, "overdue");
    troubles->missing_zones += field_is_true(timer, "zone_missing");
    troubles->others += field_is_true(timer, "not_started") || field_is_true(timer, "head_missing");
}

static void add_troubles(struct grid *grid, const struct troubles *troubles)
{
    if (troubles->overdue > 0)
        grid_add_row(grid, "Overdue", STYLE_BAD, "%s; see 'timerctl list --overdue'",
                     format_count(troubles->overdue, "timer").text);
    if (troubles->others > 0)
        grid_add_row(grid, "Not running", STYLE_BAD, "%s; see 'timerctl check'",
                     format_count(troubles->others, "timer").text);
    if (troubles->missing_zones > 0)
        grid_add_row(grid, "Time zone", STYLE_BAD, "missing for %s; see 'timerctl check'",
                     format_count(troubles->missing_zones, "timer").text);
}

static void print_status(const struct link *link, struct text status, const struct listing *queues,
                         const struct troubles *troubles)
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
    add_troubles(&grid, troubles);
    grid_add_row(&grid, "Fired", STYLE_PLAIN, "%" PRId64 " (%" PRId64 " with no subscriber)",
                 field_integer(status, "fired"), field_integer(status, "unheard"));
    grid_add_pair(&grid, "Dropped", describe_count(status, "dropped", "notification").text);
    if (field_integer(lateness, "count") > 0)
        grid_add_row(&grid, "Lateness", STYLE_PLAIN, "median %s, p99 %s, worst %s",
                     format_span(field_seconds(lateness, "p50")).text,
                     format_span(field_seconds(lateness, "p99")).text,
                     format_span(field_seconds(lateness, "max")).text);
    grid_add_pair(&grid, "Memory", format_bytes(field_integer(status, "memory")).text);
    grid_add_row(&grid, "Connections", STYLE_PLAIN, "%" PRId64,
                 field_integer(status, "connections"));
    namespaces_print_heading(link);
    grid_print(&grid);
}

/* One object with the members of both daemon.stats and daemon.info. */
static enum status fetch(struct link *link, struct buffer *both)
{
    for (const char *const *method = WORDS("daemon.stats", "daemon.info"); *method; method++) {
        const nanos asked_at = moment_on(CLOCK_REALTIME);
        struct text result;
        TRY(link_call(link, *method, NULL, &result));
        if (both->length > 0)
            info_adopt(result, asked_at);
        buffer_add_byte(both, both->length ? ',' : '{');
        if (result.length > 2)
            buffer_add(both, (struct text){result.bytes + 1, result.length - 2});
    }
    return STATUS_DONE;
}

/* `metrics` is NULL without --prometheus. */
static enum status show_status(const struct invocation *invocation, struct link *link,
                               void *metrics)
{
    AUTO(buffer) both = {0};
    AUTO(listing) queues = {0};
    struct troubles troubles = {0};
    TRY(fetch(link, &both));
    const struct text object = text_of(object_text(&both));
    if (invocation->json) {
        namespaces_print_json(link, object);
        return STATUS_DONE;
    }
    TRY(queues_fetch(&queues, link));
    FOR_EACH_TIMER (timer, link, BOOLEAN("troubled", true))
        count_troubles(&troubles, timer);
    TRY(link->listed);
    if (metrics)
        return metrics_gather(metrics, link, object, &queues, troubles.overdue);
    print_status(link, object, &queues, &troubles);
    return STATUS_DONE;
}

static enum status perform_status(const struct invocation *invocation, struct link *link)
{
    if (!flag_value(invocation, "prometheus"))
        return namespaces_visit(invocation, link, show_status, NULL);
    TRY(flag_exclude(invocation, "prometheus", "json"));
    /* A monitor must hear of a daemon that is stuck, and not be stuck with it. */
    link->deadline = moment_on(CLOCK_MONOTONIC) + 30 * SECOND;
    struct metrics metrics = {0};
    const enum status status = namespaces_visit(invocation, link, show_status, &metrics);
    metrics_print(&metrics, link, status == STATUS_DONE);
    return status;
}

const struct command status_command = {
    .name = "status",
    .usage = "[--prometheus]",
    .summary = "Show the daemon's health and figures",
    .examples = WORDS("timerctl status", "timerctl status --prometheus > timerd.prom"),
    .flags = FLAGS(FLAG("prometheus", NULL, "print metrics in Prometheus's text format"),
                   FLAG_ALL_USERS),
    .instead = "'status' is about the daemon. For one timer, use 'timerctl get NAME'.",
    .perform = perform_status,
};
