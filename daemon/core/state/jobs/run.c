#include "daemon/core/state/jobs/run.h"

#include "proto/emit.h"

const char *const run_outcome_words[] = {
    "", "ok", "retry", "lease_expired", "worker_lost", "failed", "aborted", "interrupted", NULL};

void run_emit_outcome(struct buffer *out, const struct run *run)
{
    EMIT(out, "\"started\":");
    emit_seconds(out, run->started);
    EMIT(out, ",\"ended\":");
    emit_seconds(out, run->ended);
    EMIT(out, ",\"ok\":");
    emit_boolean(out, run->outcome == RUN_OK);
    EMIT(out, ",\"result\":");
    buffer_add(out, run->result.bytes ? run->result : TEXT("null"));
    if (run->result_dropped)
        EMIT(out, ",\"result_dropped\":true");
    if (run->count > 0) {
        EMIT(out, ",\"count\":");
        emit_unsigned(out, run->count);
    }
    if (run->host) {
        EMIT(out, ",\"host\":");
        emit_string(out, text_of(run->host));
    }
    if (run->outcome == RUN_OK)
        return;
    EMIT(out, ",\"failure\":");
    emit_string(out, text_of(run_outcome_words[run->outcome]));
}

void run_emit_members(struct buffer *out, const struct run *run)
{
    EMIT(out, "\"id\":");
    emit_unsigned(out, run->id);
    EMIT(out, ",\"seq\":");
    emit_unsigned(out, run->seq);
    EMIT(out, ",\"attempt\":");
    emit_unsigned(out, run->attempt);
    EMIT(out, ",\"due\":");
    emit_seconds(out, run->due);
    EMIT(out, ",");
    run_emit_outcome(out, run);
}
