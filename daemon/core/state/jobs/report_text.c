#include "daemon/core/state/jobs/report_text.h"

#include "daemon/core/state/jobs/job.h"
#include "proto/command_payload.h"
#include "proto/emit.h"
#include "proto/scan.h"

/* Enough for a report's numbers and words, and for a name in which every byte is escaped. */
#define FRAME_BYTES (512 + 2 * LIMIT_NAME_BYTES)
/* A payload is a member of the params of a notification. */
#define PAYLOAD_DEPTH 2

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

size_t report_text_room(const struct timer *timer)
{
    return sizeof(struct timer) + REPORT_NAME_BYTES + sizeof(struct details) + sizeof(struct job) +
           least_length(timer_payload(timer)) + (size_t)4 * QUOTA_OVERHEAD;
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

static void emit_report(struct buffer *out, const struct timer *failed, struct run run,
                        struct form form)
{
    const struct text payload = timer_payload(failed);
    if (run.result.bytes && !form.has_result) {
        run.result = (struct text){0};
        run.result_dropped = true;
    }
    EMIT(out, "{\"name\":");
    emit_string(out, timer_name(failed));
    EMIT(out, ",\"id\":");
    emit_unsigned(out, run.id);
    EMIT(out, ",\"seq\":");
    emit_unsigned(out, run.seq);
    EMIT(out, ",\"failures\":");
    emit_unsigned(out, timer_job(failed)->history.failures + 1);
    EMIT(out, ",\"run\":{");
    run_emit_members(out, &run);
    EMIT(out, "}");
    emit_payload(out, payload, form);
    if (run.result_dropped || (payload.bytes && !form.has_whole_payload))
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

bool report_text_write(struct buffer *out, const struct timer *failed, const struct run *run,
                       size_t form)
{
    struct command_payload alert;
    if (forms[form].is_for_alerts &&
        !read_alert(timer_payload(failed), COMMAND_ALERT_NEEDS, &alert))
        return false;
    buffer_reset(out, SIZE_MAX);
    emit_report(out, failed, *run, forms[form]);
    return !out->failed && can_be_sent(buffer_text(out));
}
