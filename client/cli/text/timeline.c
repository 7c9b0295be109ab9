#include "client/cli/text/timeline.h"

#include <inttypes.h>

#include "client/cli/info.h"
#include "client/common/describe.h"

static struct phrase describe_finished(struct text run)
{
    struct phrase outcome = describe_run(run);
    if (field_integer(run, "count") > 1)
        outcome = phrase_of("%s, for %s", outcome.text,
                            format_count(field_integer(run, "count"), "date").text);
    if (info_is_fleet() && field_exists(run, "host"))
        outcome = phrase_of("%s, on %s", outcome.text, field_phrase(run, "host").text);
    return outcome;
}

struct row timeline_row(struct text json, struct text timer)
{
    struct row row = {.json = json, .took = {"-"}, .attempt = {"-"}, .style = STYLE_WARNING};
    const int64_t attempt = field_integer(json, "attempt");
    if (field_exists(json, "reason")) {
        row.kind = ROW_SKIP;
        row.time = field_seconds(json, "due");
        row.outcome = describe_skip(json);
    } else if (field_exists(json, "ok")) {
        row.kind = ROW_RUN;
        row.time = field_seconds(json, "started");
        row.took = describe_run_length(json);
        row.outcome = describe_finished(json);
        row.style = field_is_true(json, "ok") ? STYLE_GOOD : STYLE_BAD;
    } else {
        row.kind = ROW_JOB;
        row.time = field_seconds(json, field_exists(json, "since") ? "since" : "time");
        row.outcome = phrase_of("executing%s", field_is_true(timer, "overdue") ? " (overdue)" : "");
    }
    if (attempt > 0)
        row.attempt = phrase_of("%" PRId64, attempt);
    /* An own clock's reading is no date. */
    row.when = row.kind == ROW_SKIP && field_exists(timer, "clock") && timer_is_on_own_clock(timer)
                   ? phrase_of("at %s", format_span(row.time).text)
                   : phrase_of("%.19s", format_timestamp(row.time).text);
    return row;
}

void timeline_add(struct listing *rows, struct text json, struct text timer)
{
    const char *kept =
        OBJECT(JSON("name", scan_find(timer, "name")), JSON("clock", scan_find(timer, "clock")),

               JSON("overdue", scan_find(timer, "overdue")), JSON("row", json));
    struct listing_item *item = listing_keep(rows, text_of(kept));
    item->time = -timeline_row(json, timer).time;
    /* Of those at one moment, the later occurrence comes first, and then the daemon's order. */
    item->id = (int64_t)rows->count - (field_integer(json, "seq") % (INT64_C(1) << 30) << 32);
}

struct row timeline_row_of(const struct listing_item *item)
{
    return timeline_row(scan_find(item->json, "row"), item->json);
}

void timeline_add_jobs(struct listing *rows, struct text timer)
{
    FOR_EACH_ITEM (job, scan_find(timer, "jobs"))
        if (field_is(job, "state", "assigned"))
            timeline_add(rows, job, timer);
    if (!field_exists(timer, "jobs") && timer_job_is(timer, "assigned"))
        timeline_add(rows, scan_find(timer, "job"), timer);
}

void timeline_add_past(struct listing *rows, struct text result, struct text timer)
{
    FOR_EACH_ITEM (item, scan_find(result, "runs"))
        timeline_add(rows, item, timer);
    FOR_EACH_ITEM (item, scan_find(result, "skips"))
        timeline_add(rows, item, timer);
}
