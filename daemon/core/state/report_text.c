#include "daemon/core/state/report_text.h"

#include "daemon/core/state/job.h"
#include "proto/emit.h"
#include "proto/scan.h"

/* Enough for a report's numbers and words, and for a name in which every byte is escaped. */
#define FRAME_BYTES (512 + 2 * LIMIT_NAME_BYTES)
/* A payload is a member of the params of a notification. */
#define PAYLOAD_DEPTH 2

/* How much of the failed timer's payload a report has. */
enum portion {
    PORTION_LEAST,        /* of a command, its `on_failure` and `cwd`; otherwise nothing */
    PORTION_SURROUNDINGS, /* of a command, its `env` too */
    PORTION_ALL,
};

struct form {
    bool has_result;
    enum portion portion;
    bool is_for_commands;
};

/* The best first. An alert needs the output, and a dead letter needs the payload. */
static const struct form forms[REPORT_FORMS] = {
    {true, PORTION_ALL, false},   {true, PORTION_SURROUNDINGS, true},
    {false, PORTION_ALL, false},  {false, PORTION_SURROUNDINGS, true},
    {true, PORTION_LEAST, false}, {false, PORTION_LEAST, false},
};

static struct text string_member(struct text payload, const char *key)
{
    const struct text value =
        scan_type_of(payload) == SCAN_OBJECT ? scan_find(payload, key) : (struct text){0};
    return scan_type_of(value) == SCAN_STRING ? value : (struct text){0};
}

static size_t least_length(struct text payload)
{
    const size_t alert = string_member(payload, "on_failure").length;
    return FRAME_BYTES + (alert > 0 ? alert + string_member(payload, "cwd").length : 0);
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
                  "the payload's on_failure is too long to fit in a failure report; put it in a "
                  "script, and name that");
}

static void emit_member(struct buffer *out, struct text opening, struct text value)
{
    if (!value.bytes)
        return;
    buffer_add(out, opening);
    buffer_add(out, value);
}

static void emit_payload(struct buffer *out, struct text payload, enum portion portion)
{
    if (portion == PORTION_ALL) {
        emit_member(out, TEXT(",\"payload\":"), payload);
        return;
    }
    const struct text alert = string_member(payload, "on_failure");
    if (!alert.bytes)
        return;
    emit_member(out, TEXT(",\"payload\":{\"on_failure\":"), alert);
    emit_member(out, TEXT(",\"cwd\":"), string_member(payload, "cwd"));
    if (portion == PORTION_SURROUNDINGS)
        emit_member(out, TEXT(",\"env\":"), scan_find(payload, "env"));
    EMIT(out, "}");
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
    emit_payload(out, payload, form.portion);
    if (run.result_dropped || (payload.bytes && form.portion != PORTION_ALL))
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
    if (forms[form].is_for_commands && !string_member(timer_payload(failed), "on_failure").bytes)
        return false;
    buffer_reset(out, SIZE_MAX);
    emit_report(out, failed, *run, forms[form]);
    return !out->failed && can_be_sent(buffer_text(out));
}
