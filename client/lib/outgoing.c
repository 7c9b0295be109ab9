/* A request as one line. */
#include "client/lib/internal.h"
#include "proto/emit.h"

/* In valid JSON, a line break can only be a space between tokens. */
static void add_on_one_line(struct buffer *out, struct text json)
{
    const size_t start = out->length;
    buffer_add(out, json);
    for (size_t i = start; i < out->length; i++)
        if (out->bytes[i] == '\n')
            out->bytes[i] = ' ';
}

void outgoing_add_line(struct buffer *out, int64_t id, const char *method, struct text params)
{
    EMIT(out, "{\"jsonrpc\":\"2.0\",\"id\":");
    emit_integer(out, id);
    EMIT(out, ",\"method\":");
    emit_string(out, text_of(method));
    if (params.bytes) {
        EMIT(out, ",\"params\":");
        add_on_one_line(out, params);
    }
    EMIT(out, "}\n");
}
