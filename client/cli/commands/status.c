/* timerctl status */
#include <inttypes.h>

#include "client/cli/link/json.h"
#include "client/cli/link/link.h"
#include "client/cli/text/grid.h"

static void print_status(const struct link *link, struct text status)
{
    const struct text lateness = scan_find(status, "lateness");
    struct grid grid = {.columns = 2};
    grid_add_pair(&grid, "Daemon",
                  phrase_of("timerd %s, pid %" PRId64 ", up %s",
                            field_phrase(status, "version").text, field_integer(status, "pid"),
                            format_span(field_seconds(status, "uptime")).text)
                      .text);
    grid_add_pair(&grid, "Socket", link->path);
    grid_add(&grid, STYLE_DIM, "Store");
    grid_add(&grid, field_is(status, "store", "ok") ? STYLE_GOOD : STYLE_BAD,
             field_phrase(status, "store").text);
    grid_add_pair(&grid, "Timers", phrase_of("%" PRId64, field_integer(status, "timers")).text);
    grid_add_pair(&grid, "Fired",
                  phrase_of("%" PRId64 " (%" PRId64 " with no subscriber)",
                            field_integer(status, "fired"), field_integer(status, "unheard"))
                      .text);
    grid_add_pair(&grid, "Dropped",
                  format_count(field_integer(status, "dropped"), "notification").text);
    if (field_integer(lateness, "count") > 0)
        grid_add_pair(&grid, "Lateness",
                      phrase_of("median %s, p99 %s, worst %s",
                                format_span(field_seconds(lateness, "p50")).text,
                                format_span(field_seconds(lateness, "p99")).text,
                                format_span(field_seconds(lateness, "max")).text)
                          .text);
    grid_add_pair(&grid, "Memory", format_bytes(field_integer(status, "memory")).text);
    grid_add_pair(&grid, "Connections",
                  phrase_of("%" PRId64, field_integer(status, "connections")).text);
    grid_print(&grid);
}

struct metric {
    const char *key;
    const char *name;
    const char *type;
    const char *help;
};

static const struct metric totals[] = {
    {"uptime", "uptime_seconds", "gauge", "Time since the daemon started."},
    {"timers", "timers", "gauge", "Timers in the namespace."},
    {"fired", "fired_total", "counter", "Firings sent."},
    {"unheard", "unheard_total", "counter", "Firings that nobody was subscribed to."},
    {"dropped", "dropped_total", "counter",
     "Notifications that did not fit a connection's buffer."},
    {"memory", "memory_bytes", "gauge", "Memory that the namespace holds."},
    {"connections", "connections", "gauge", "Open connections in the namespace."},
};

static const struct metric by_queue[] = {
    {"waiting", "queue_waiting", "gauge", "Jobs that no worker has."},
    {"assigned", "queue_assigned", "gauge", "Jobs that a worker has."},
    {"failed", "queue_failed", "gauge", "Timers that have run out of attempts."},
    {"workers", "queue_workers", "gauge", "Connections that take jobs."},
};

static void print_header(const char *name, const char *type, const char *help)
{
    say("# HELP timerd_%s %s", name, help);
    say("# TYPE timerd_%s %s", name, type);
}

static void print_sample(const char *name, struct text value)
{
    say("timerd_%s %.*s", name, TEXT_ARGS(value));
}

static void print_histogram(struct text lateness)
{
    print_header("lateness_seconds", "histogram",
                 "How long after their due time firings were sent.");
    struct text bucket;
    for (struct scanner buckets = items_of(scan_find(lateness, "buckets"));
         items_next(&buckets, &bucket);) {
        const struct text bound = scan_find(bucket, "le");
        if (scan_type_of(bound) == SCAN_NUMBER)
            print_sample(phrase_of("lateness_seconds_bucket{le=\"%.*s\"}", TEXT_ARGS(bound)).text,
                         scan_find(bucket, "count"));
    }
    print_sample("lateness_seconds_bucket{le=\"+Inf\"}", scan_find(lateness, "count"));
    print_sample("lateness_seconds_sum", scan_find(lateness, "sum"));
    print_sample("lateness_seconds_count", scan_find(lateness, "count"));
}

/* Gathers a JSON array, but for its closing bracket. */
static void keep_queue(struct text queue, void *context)
{
    struct buffer *queues = context;
    buffer_add_byte(queues, queues->length ? ',' : '[');
    buffer_add(queues, queue);
}

static void print_queues(struct text queues)
{
    for (size_t i = 0; i < COUNT_OF(by_queue); i++) {
        print_header(by_queue[i].name, by_queue[i].type, by_queue[i].help);
        struct text queue;
        for (struct scanner items = items_of(queues); items_next(&items, &queue);) {
            /* A name has no controls, and JSON escapes '"' and '\' as a label does. */
            const struct text label = scan_find(queue, "name");
            say("timerd_%s{queue=%.*s} %" PRId64, by_queue[i].name, TEXT_ARGS(label),
                field_integer(queue, by_queue[i].key));
        }
    }
}

static enum status print_metrics(struct link *link, struct text status)
{
    struct buffer queues = {0};
    const enum status listed =
        link_list(link, "queue.list", &(struct buffer){0}, "queues", keep_queue, &queues);
    if (listed == STATUS_DONE) {
        const struct text version = scan_find(status, "version");
        print_header("build_info", "gauge", "The daemon's version.");
        say("timerd_build_info{version=%.*s} 1", TEXT_ARGS(version));
        print_header("store_ok", "gauge", "Whether the daemon can save to disk.");
        say("timerd_store_ok %d", field_is(status, "store", "ok"));
        for (size_t i = 0; i < COUNT_OF(totals); i++) {
            print_header(totals[i].name, totals[i].type, totals[i].help);
            print_sample(totals[i].name, scan_find(status, totals[i].key));
        }
        print_histogram(scan_find(status, "lateness"));
    }
    if (listed == STATUS_DONE && queues.length > 0) {
        buffer_add_byte(&queues, ']');
        print_queues(text_of(string_of(&queues)));
    }
    buffer_free(&queues);
    return listed;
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
    struct buffer both = {0};
    enum status status = fetch(link, &both);
    const struct text object = text_of(object_text(&both));
    if (status == STATUS_DONE && prometheus)
        status = print_metrics(link, object);
    else if (status == STATUS_DONE && invocation->json)
        print_text(object);
    else if (status == STATUS_DONE)
        print_status(link, object);
    buffer_free(&both);
    return status;
}

const struct command status_command = {
    .name = "status",
    .usage = "[--prometheus]",
    .summary = "Show the daemon's health and figures",
    .examples = WORDS("timerctl status", "timerctl status --prometheus > timerd.prom"),
    .flags = FLAGS(FLAG("prometheus", NULL, "print metrics in Prometheus's text format")),
    .perform = perform_status,
};
