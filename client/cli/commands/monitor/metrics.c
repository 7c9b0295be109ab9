#include "client/cli/commands/monitor/metrics.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include "client/cli/text/printed.h"
#include "client/common/json.h"
#include "proto/emit.h"

static const struct {
    const char *key;
    const char *name;
    const char *type;
    const char *help;
} totals[] = {
    {"uptime", "uptime_seconds", "gauge", "Time since the daemon started."},
    {"timers", "timers", "gauge", "Timers in the namespace."},
    {"fired", "fired_total", "counter", "Firings sent."},
    {"unheard", "unheard_total", "counter", "Firings that nobody was subscribed to."},
    {"dropped", "dropped_total", "counter",
     "Notifications that did not fit a connection's buffer."},
    {"memory", "memory_bytes", "gauge", "Memory that the namespace holds."},
    {"connections", "connections", "gauge", "Open connections in the namespace."},
};

static const struct {
    const char *key;
    const char *name;
    const char *help;
} by_queue[] = {
    {"waiting", "queue_waiting", "Jobs that no worker has."},
    {"assigned", "queue_assigned", "Jobs that a worker has."},
    {"failed", "queue_failed", "Timers that have run out of attempts."},
    {"workers", "queue_workers", "Connections that take jobs."},
    {"failing", "queue_failing", "Timers whose last run failed."},
};

/* The samples of one metric must stand together, so those of timers are gathered first. */
struct metrics {
    struct phrase namespace;
    struct buffer out;
    struct buffer failures;
    struct buffer successes;
};

/* As --namespace takes it. A user's own daemon has the same one as that user has on the system's.
 */
static struct phrase name_namespace(const struct link *link, struct text status)
{
    const struct text fleet = scan_find(status, "fleet");
    if (scan_type_of(fleet) == SCAN_OBJECT)
        return phrase_of("fleet:%s", field_phrase(fleet, "name").text);
    const uint32_t id = link->namespace_key ? (uint32_t)link->namespace_id : geteuid();
    if (text_equal(text_of(link->namespace_key), TEXT("gid"))) {
        const struct group *group = getgrgid(id);
        return group ? phrase_of("group:%s", group->gr_name) : phrase_of("group:%u", id);
    }
    const struct passwd *user = getpwuid(id);
    return user ? phrase_of("user:%s", user->pw_name) : phrase_of("user:%u", id);
}

static void add_header(struct metrics *metrics, const char *name, const char *type,
                       const char *help)
{
    buffer_printf(&metrics->out, "# HELP timerd_%s %s\n# TYPE timerd_%s %s\n", name, help, name,
                  type);
}

struct label {
    const char *key; /* NULL for no label but the namespace */
    const char *value;
};

/* A name has no controls, and JSON escapes '"' and '\' as a label does. */
static void add_sample(const struct metrics *metrics, struct buffer *out, const char *name,
                       struct label label, struct text value)
{
    buffer_printf(out, "timerd_%s{namespace=", name);
    emit_string(out, text_of(metrics->namespace.text));
    if (label.key) {
        buffer_printf(out, ",%s=", label.key);
        emit_string(out, text_of(label.value));
    }
    buffer_printf(out, "} %.*s\n", TEXT_ARGS(value));
}

static void add_plain(struct metrics *metrics, const char *name, struct text value)
{
    add_sample(metrics, &metrics->out, name, (struct label){0}, value);
}

static void add_histogram(struct metrics *metrics, struct text lateness)
{
    add_header(metrics, "lateness_seconds", "histogram",
               "How long after their due time firings were sent.");
    struct text bucket;
    for (struct scanner buckets = items_of(scan_find(lateness, "buckets"));
         items_next(&buckets, &bucket);) {
        const struct text bound = scan_find(bucket, "le");
        if (scan_type_of(bound) == SCAN_NUMBER)
            add_sample(metrics, &metrics->out, "lateness_seconds_bucket",
                       (struct label){"le", phrase_of("%.*s", TEXT_ARGS(bound)).text},
                       scan_find(bucket, "count"));
    }
    add_sample(metrics, &metrics->out, "lateness_seconds_bucket", (struct label){"le", "+Inf"},
               scan_find(lateness, "count"));
    add_plain(metrics, "lateness_seconds_sum", scan_find(lateness, "sum"));
    add_plain(metrics, "lateness_seconds_count", scan_find(lateness, "count"));
}

static void add_daemon(struct metrics *metrics, struct text status)
{
    add_header(metrics, "build_info", "gauge", "The daemon's version.");
    add_sample(metrics, &metrics->out, "build_info",
               (struct label){"version", field_phrase(status, "version").text}, TEXT("1"));
    add_header(metrics, "store_ok", "gauge", "Whether the daemon can save to disk.");
    add_plain(metrics, "store_ok", field_is(status, "store", "ok") ? TEXT("1") : TEXT("0"));
    for (size_t i = 0; i < COUNT_OF(totals); i++) {
        add_header(metrics, totals[i].name, totals[i].type, totals[i].help);
        add_plain(metrics, totals[i].name, scan_find(status, totals[i].key));
    }
    add_histogram(metrics, scan_find(status, "lateness"));
}

static void add_queues(struct metrics *metrics, const struct listing *queues)
{
    for (size_t i = 0; i < COUNT_OF(by_queue) && queues->count > 0; i++) {
        add_header(metrics, by_queue[i].name, "gauge", by_queue[i].help);
        for (size_t k = 0; k < queues->count; k++)
            add_sample(metrics, &metrics->out, by_queue[i].name,
                       (struct label){"queue", queues->items[k].name},
                       scan_find(queues->items[k].json, by_queue[i].key));
    }
}

/* One that has never succeeded gets the time 0, so that an alert on its age goes off. */
static void gather_timer(struct text timer, void *context)
{
    struct metrics *metrics = context;
    const struct phrase name = field_phrase(timer, "name");
    const struct label label = {"name", name.text};
    add_sample(metrics, &metrics->failures, "timer_failures", label,
               field_exists(timer, "failures") ? scan_find(timer, "failures") : TEXT("0"));
    add_sample(metrics, &metrics->successes, "timer_last_success_timestamp_seconds", label,
               field_exists(timer, "last_ok") ? scan_find(timer, "last_ok") : TEXT("0"));
}

static enum status add_timers(struct metrics *metrics, struct link *link)
{
    struct buffer params = {0};
    put_json(&params, "history", TEXT("true"));
    const enum status status =
        link_list(link, "timer.list", &params, "timers", gather_timer, metrics);
    if (metrics->failures.length > 0) {
        add_header(metrics, "timer_failures", "gauge", "Failed attempts since the last success.");
        buffer_add(&metrics->out, text_of(string_of(&metrics->failures)));
        add_header(metrics, "timer_last_success_timestamp_seconds", "gauge",
                   "When the last success ended, or 0 if there was none.");
        buffer_add(&metrics->out, text_of(string_of(&metrics->successes)));
    }
    buffer_free(&metrics->failures);
    buffer_free(&metrics->successes);
    return status;
}

enum status metrics_print(struct link *link, struct text status, const struct listing *queues)
{
    struct metrics metrics = {.namespace = name_namespace(link, status)};
    add_daemon(&metrics, status);
    add_queues(&metrics, queues);
    const enum status listed = queues->count > 0 ? add_timers(&metrics, link) : STATUS_DONE;
    struct text line;
    for (struct text rest = text_of(string_of(&metrics.out));
         listed == STATUS_DONE && printed_next_line(&rest, &line);)
        print_text(line);
    buffer_free(&metrics.out);
    return listed;
}
