#include "client/cli/commands/monitor/metrics.h"

#include <inttypes.h>

#include "client/cli/flag.h"
#include "client/common/describe.h"
#include "proto/emit.h"

struct metric {
    const char *name;
    const char *type;
    const char *help;
    const char *key;     /* the member that gives its value; 0 where that is absent */
    const char *outcome; /* a further label, or NULL */
};

#define GAUGE(name, key, help) (&(const struct metric){name, "gauge", help, key, NULL})
#define COUNTER(name, key, help) (&(const struct metric){name, "counter", help, key, NULL})
#define OUTCOME(name, key, help) (&(const struct metric){name, "counter", help, key, key})

static const struct metric *const of_daemon[] = {
    GAUGE("uptime_seconds", "uptime", "Time since the daemon started."),
    GAUGE("timers", "timers", "Timers in the namespace."),
    COUNTER("fired_total", "fired", "Firings sent."),
    COUNTER("unheard_total", "unheard", "Firings that nobody was subscribed to."),
    COUNTER("dropped_total", "dropped", "Notifications that did not fit a connection's buffer."),
    GAUGE("memory_bytes", "memory", "Memory that the namespace holds."),
    GAUGE("connections", "connections", "Open connections in the namespace."),
};

static const struct metric *const of_queue[] = {
    GAUGE("queue_waiting", "waiting", "Jobs that no worker has."),
    GAUGE("queue_assigned", "assigned", "Jobs that a worker has."),
    GAUGE("queue_failed", "failed", "Timers that have run out of attempts."),
    GAUGE("queue_workers", "workers", "Connections that take jobs."),
    GAUGE("queue_failing", "failing", "Timers whose last run failed."),
    GAUGE("queue_oldest_seconds", "oldest", "How long the next job has been ready."),
    GAUGE("queue_paused", "paused", "Whether it is paused."),
    OUTCOME("queue_jobs_total", "succeeded", "Jobs and skipped occurrences, by how they ended."),
    OUTCOME("queue_jobs_total", "given_up", NULL),
    OUTCOME("queue_jobs_total", "skipped", NULL),
    COUNTER("queue_attempts_failed_total", "attempts_failed", "Attempts that failed."),
    COUNTER("queue_wait_seconds_total", "wait_sum", "Time that jobs waited for a worker."),
    COUNTER("queue_run_seconds_total", "run_sum", "Time that attempts took."),
};

/* One that has never succeeded gets the time 0, so that an alert on its age goes off. */
static const struct metric *const of_timer[] = {
    GAUGE("timer_failures", "failures", "Failed attempts since the last success."),
    GAUGE("timer_last_success_timestamp_seconds", "last_ok",
          "When the last success ended, or 0 if there was none."),
    GAUGE("timer_overdue", "overdue", "Whether it is overdue."),
    GAUGE("timer_not_started", "not_started",
          "Whether its last job was skipped because no worker began it."),
};

/* A name has no controls, and JSON escapes '"' and '\' as a label does. */
static void add_label(struct buffer *line, const char *key, const char *value)
{
    if (!value)
        return;
    buffer_printf(line, "%s%s=", line->bytes[line->length - 1] == '{' ? "" : ",", key);
    emit_string(line, text_of(value));
}

struct sample {
    const char *suffix; /* of a histogram's parts */
    const char *key;    /* of a label besides the namespace */
    const char *label;
};

static void add(struct metrics *metrics, const struct metric *metric, struct sample sample,
                struct text value)
{
    if (!metrics->families)
        metrics->families = allocated(json_object());
    json_t *lines = json_object_get(metrics->families, metric->name);
    if (!lines) {
        lines = allocated(
            json_pack("[oo]", json_sprintf("# HELP timerd_%s %s", metric->name, metric->help),
                      json_sprintf("# TYPE timerd_%s %s", metric->name, metric->type)));
        json_object_set_new(metrics->families, metric->name, lines);
    }
    AUTO(buffer) line = {0};
    buffer_printf(&line, "timerd_%s%s{", metric->name, sample.suffix ? sample.suffix : "");
    string_of(&line);
    add_label(&line, "namespace", metrics->namespace.text);
    add_label(&line, sample.key, sample.label);
    add_label(&line, "outcome", metric->outcome);
    buffer_add(&line, TEXT("} "));
    buffer_add(&line, scan_type_of(value) == SCAN_NUMBER ? value
                      : text_equal(value, TEXT("true"))  ? TEXT("1")
                                                         : TEXT("0"));
    json_array_append_new(lines, allocated(json_string_nocheck(string_of(&line))));
}

static void add_number(struct metrics *metrics, const struct metric *metric, int64_t number)
{
    add(metrics, metric, (struct sample){0}, text_of(phrase_of("%" PRId64, number).text));
}

static void add_members(struct metrics *metrics, const struct metric *const *table, size_t count,
                        const char *key, struct text object)
{
    const struct phrase name = field_phrase(object, "name");
    for (size_t i = 0; i < count; i++)
        add(metrics, table[i], (struct sample){.key = key, .label = key ? name.text : NULL},
            scan_find(object, table[i]->key));
}

static void add_histogram(struct metrics *metrics, struct text lateness)
{
    const struct metric metric = {"lateness_seconds", "histogram",
                                  .help = "How long after their due time firings were sent."};
    FOR_EACH_ITEM (bucket, scan_find(lateness, "buckets")) {
        const struct text bound = scan_find(bucket, "le");
        if (scan_type_of(bound) == SCAN_NUMBER)
            add(metrics, &metric,
                (struct sample){"_bucket", "le", phrase_of("%.*s", TEXT_ARGS(bound)).text},
                scan_find(bucket, "count"));
    }
    add(metrics, &metric, (struct sample){"_bucket", "le", "+Inf"}, scan_find(lateness, "count"));
    add(metrics, &metric, (struct sample){.suffix = "_sum"}, scan_find(lateness, "sum"));
    add(metrics, &metric, (struct sample){.suffix = "_count"}, scan_find(lateness, "count"));
}

static void add_fleet(struct metrics *metrics, struct text fleet)
{
    int64_t count = 0;
    int64_t ready = 0;
    FOR_EACH_ITEM (member, scan_find(fleet, "members")) {
        count++;
        ready += field_is_true(member, "ready");
    }
    add_number(metrics, GAUGE("fleet_members", NULL, "Hosts in the fleet."), count);
    add_number(metrics, GAUGE("fleet_members_ready", NULL, "Hosts that could take over."), ready);
}

static void add_timer(struct metrics *metrics, struct text timer)
{
    const struct phrase name = field_phrase(timer, "name");
    const struct sample sample = {.key = "name", .label = name.text};
    const struct text run = scan_find(timer, "last_run");
    const struct text counts = scan_find(timer, "counts");
    add_members(metrics, of_timer, COUNT_OF(of_timer), "name", timer);
    for (const char *const *outcome = WORDS("ok", "failed"); *outcome; outcome++)
        add(metrics, OUTCOME("timer_runs_total", *outcome, "Runs, by how they ended."), sample,
            scan_find(counts, *outcome));
    FOR_EACH_MEMBER (key, count, scan_find(counts, "skipped")) {
        AUTO(buffer) reason = bare_of(key);
        add(metrics,
            OUTCOME("timer_skips_total", string_of(&reason),
                    "Occurrences that were skipped, by the reason."),
            sample, count);
    }
    if (field_exists(timer, "last_skip") && !timer_is_on_own_clock(timer))
        add(metrics,
            GAUGE("timer_last_skip_timestamp_seconds", NULL, "When its last skip was due."), sample,
            scan_find(scan_find(timer, "last_skip"), "due"));
    AUTO(buffer) length = {0};
    emit_seconds(&length,
                 nanos_max(field_seconds(run, "ended") - field_seconds(run, "started"), 0));
    if (field_exists(run, "started"))
        add(metrics, GAUGE("timer_last_run_duration_seconds", NULL, "How long the last run took."),
            sample, text_of(string_of(&length)));
}

static void add_up(struct metrics *metrics, bool is_up)
{
    add_number(metrics, GAUGE("up", NULL, "Whether the daemon answered."), is_up);
}

enum status metrics_gather(struct metrics *metrics, struct link *link, struct text status,
                           const struct listing *queues, int64_t overdue)
{
    const struct text fleet = scan_find(status, "fleet");
    metrics->namespace = fleet.bytes ? phrase_of("fleet:%s", field_phrase(fleet, "name").text)
                                     : link_namespace(link);
    add_up(metrics, true);
    add(metrics, GAUGE("build_info", NULL, "The daemon's version."),
        (struct sample){.key = "version", .label = field_phrase(status, "version").text},
        TEXT("1"));
    add_number(metrics, GAUGE("store_ok", NULL, "Whether the daemon can save to disk."),
               field_is(status, "store", "ok"));
    add_members(metrics, of_daemon, COUNT_OF(of_daemon), NULL, status);
    add_number(metrics, GAUGE("timers_overdue", NULL, "Timers that are overdue."), overdue);
    add_histogram(metrics, scan_find(status, "lateness"));
    if (fleet.bytes)
        add_fleet(metrics, fleet);
    for (size_t i = 0; i < queues->count; i++)
        add_members(metrics, of_queue, COUNT_OF(of_queue), "queue", queues->items[i].json);
    if (queues->count == 0)
        return STATUS_DONE;
    FOR_EACH_TIMER (timer, link, BOOLEAN("history", true), BOOLEAN("counts", true))
        add_timer(metrics, timer);
    return link->listed;
}

void metrics_print(struct metrics *metrics, const struct link *link, bool is_whole)
{
    if (!is_whole) {
        json_object_clear(metrics->families);
        metrics->namespace = link_namespace(link);
        add_up(metrics, false);
    }
    /* A label has no escape for the characters that are kept from a terminal. */
    const bool is_raw = output_columns() == 0;
    AUTO(buffer) out = {0};
    const char *name;
    json_t *lines;
    json_object_foreach (metrics->families, name, lines) {
        for (size_t i = 0; i < json_array_size(lines); i++) {
            (is_raw ? add_repaired
                    : add_visible)(&out, text_of(json_string_value(json_array_get(lines, i))));
            print_line(&out);
        }
    }
    json_decref(metrics->families);
}
