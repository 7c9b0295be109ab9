#include "daemon/core/state/jobs/report_text.h"

#include "daemon/core/state/jobs/job.h"
#include "proto/command_payload.h"
#include "proto/emit.h"
#include "proto/scan.h"

/* Enough for a report's numbers and words, and for a name in which every byte is escaped. */
#define FRAME_BYTES (512 + 2 * LIMIT_NAME_BYTES)
/* A payload is a member of the params of a notification. */
#define PAYLOAD_DEPTH 2

const char *const report_kind_words[] = {"failed", "overdue", "recovered"};

struct form {
    bool has_result;
    bool has_whole_payload;
    enum command_alert least; /* otherwise, which keys of a command it has */
    bool is_for_alerts;
};

/* The best first. An alert needs the output, and a dead letter needs the payload. */
static const struct form forms[REPORT_FORMS] = {
    {.has_result = true, .has_whole_payload = true},
    {.has_result = true, .least = COMMAND_ALERT_WANTS, .is_for_alerts = true},
    {.has_whole_payload = true},
    {.least = COMMAND_ALERT_WANTS, .is_for_alerts = true},
    {.has_result = true, .least = COMMAND_ALERT_NEEDS},
    {.least = COMMAND_ALERT_NEEDS},
};

/* False if the payload has no alert. What an alert needs is only ever strings, so that the smallest
 * report cannot nest too deeply. */
static bool read_alert(struct text payload, enum command_alert least, struct command_payload *alert)
{
    const struct command_payload whole = command_payload_read(payload);
    bool has_alert = false;
    *alert = command_payload_for_alert(&whole, least);
    for (size_t id = 0; id < COMMAND_KEY_COUNT; id++) {
        if (command_keys[id].alert != COMMAND_ALERT_NEEDS)
            continue;
        if (scan_type_of(alert->values[id]) != SCAN_STRING)
            alert->values[id] = (struct text){0};
        has_alert |= command_keys[id].type == COMMAND_SHELL && alert->values[id].bytes;
    }
    return has_alert;
}

static size_t least_length(struct text payload)
{
    struct command_payload alert;
    size_t length = FRAME_BYTES;
    if (read_alert(payload, COMMAND_ALERT_NEEDS, &alert))
        for (size_t id = 0; id < COMMAND_KEY_COUNT; id++)
            length += alert.values[id].length;
    return length;
}

size_t report_text_kinds(const struct timer *timer)
{
    const struct policy_key *key = &timer_policy(timer)->key;
    const bool is_watched =
        key->terms.max_age != NO_PERIOD || text_equal(queue_name(key->queue), TEXT(RUN_QUEUE_NAME));
    return (size_t)1 + is_watched + (key->terms.alert_recovery != 0);
}

size_t report_text_room(const struct timer *timer)
{
    return sizeof(struct timer) + sizeof REPORT_GROUP_NAME "/0123456789abcdef" +
           sizeof(struct details) + sizeof(struct job) + least_length(timer_payload(timer)) +
           (size_t)4 * QUOTA_OVERHEAD;
}

bool report_text_check(const struct timer_spec *spec, struct fault *fault)
{
    if (!spec->failure_queue.bytes || least_length(spec->payload) <= LIMIT_PAYLOAD_BYTES)
        return true;
    return REFUSE(fault, FAULT_LIMIT, "payload",
                  "the command's alert is too long to fit in a failure report; put it in a "
                  "script, and name that");
}

static void emit_payload(struct buffer *out, struct text payload, struct form form)
{
    struct command_payload alert;
    if (form.has_whole_payload ? !payload.bytes : !read_alert(payload, form.least, &alert))
        return;
    EMIT(out, ",\"payload\":");
    if (form.has_whole_payload)
        buffer_add(out, payload);
    else
        command_payload_write(&alert, out);
}

/* True if it has left the result out. */
static bool emit_run(struct buffer *out, struct run run, struct form form)
{
    if (!form.has_result) {
        run.result_dropped |= run.result.bytes != NULL;
        run.result = (struct text){0};
    }
    if (!form.has_result && !form.has_whole_payload && !form.is_for_alerts)
        run.host = NULL;
    EMIT(out, ",\"run\":{");
    run_emit_members(out, &run);
    EMIT(out, "}");
    return run.result_dropped;
}

static void emit_report(struct buffer *out, const struct report *report, struct form form)
{
    const struct timer *timer = report->timer;
    const struct job *job = timer_job(timer);
    const struct text payload = timer_payload(timer);
    EMIT(out, "{\"name\":");
    emit_string(out, timer_name(timer));
    EMIT(out, ",\"id\":");
    emit_unsigned(out, report->run ? report->run->id : timer_id(timer));
    EMIT(out, ",\"seq\":");
    emit_unsigned(out, report->run               ? report->run->seq
                       : job && job_is_open(job) ? job->firing.seq
                                                 : timer_details(timer)->seq);
    EMIT(out, ",\"kind\":");
    emit_string(out, text_of(report_kind_words[report->kind]));
    EMIT(out, ",\"failures\":");
    emit_unsigned(out, report->failures);
    const bool lacks_result = report->run && emit_run(out, *report->run, form);
    emit_payload(out, payload, form);
    if (lacks_result || (payload.bytes && !form.has_whole_payload))
        EMIT(out, ",\"truncated\":true");
    EMIT(out, "}");
}

/* A report nests the payload and the result more deeply than the requests that brought them. */
static bool can_be_sent(struct text report)
{
    if (report.length > LIMIT_PAYLOAD_BYTES)
        return false;
    struct scanner scanner = scanner_of(report);
    scanner.depth = PAYLOAD_DEPTH;
    return scan_value(&scanner).bytes && !scanner.has_flaw;
}

bool report_text_write(struct buffer *out, const struct report *report, size_t form)
{
    struct command_payload alert;
    if (forms[form].is_for_alerts &&
        !read_alert(timer_payload(report->timer), COMMAND_ALERT_NEEDS, &alert))
        return false;
    buffer_reset(out, SIZE_MAX);
    emit_report(out, report, forms[form]);
    return !out->failed && can_be_sent(buffer_text(out));
}
