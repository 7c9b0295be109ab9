#include "daemon/rpc/wire/flaw.h"

#include <jansson.h>

#include "proto/emit.h"
#include "proto/protocol.h"

#define WINDOW_BYTES (4 * KIB)

/* Adds what stands in for the line before the place returned, from which it is to be copied. */
static const char *add_lead(struct buffer *piece, const struct flaw *flaw)
{
    buffer_add(piece, text_of(flaw->lead));
    for (size_t i = 0; flaw->kind == FLAW_TOO_DEEP && i < LIMIT_NESTING; i++)
        EMIT(piece, "[");
    const char *half = flaw->half;
    const char *stop = flaw->stop;
    if (!stop || (size_t)(stop - flaw->token) < WINDOW_BYTES / 2)
        return flaw->token;
    /* Of a long string, only its flaw and its end matter. */
    EMIT(piece, "\"");
    if (half)
        buffer_add(piece,
                   (struct text){half, stop - half >= 12 && !memcmp(half + 6, "\\u", 2) ? 12 : 6});
    if (flaw->kind == FLAW_NUL_IN_KEY)
        EMIT(piece, "\\u0000");
    EMIT(piece, "too long for jansson to quote");
    return stop;
}

/* Counts the bytes that do not continue a character, eight at a time, as a line can be long. */
static int count_characters(const char *at, const char *end)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    int count = 0;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);
        count += (int)(((~word >> 7 | word >> 6) & ones) * ones >> 56);
    }
    for (; at < end; at++)
        count += ((uint8_t)*at & 0xc0) != 0x80;
    return count;
}

static const char *advice_for(const json_error_t *error, struct text line, bool is_at_end)
{
    switch (json_error_code(error)) {
    case json_error_stack_overflow:
        return "; nesting is limited to 2048 levels";
    case json_error_invalid_utf8:
        return "; text must be valid UTF-8";
    case json_error_null_byte_in_key:
        return "; a key cannot hold \\u0000";
    case json_error_end_of_input_expected:
        return "; send one request on each line";
    default: {
        const char last = line.bytes[line.length - 1];
        const bool stops_short = json_error_code(error) == json_error_premature_end_of_input ||
                                 (is_at_end && last != '}' && last != ']');
        return stops_short ? "; a request must fit on one line" : "";
    }
    }
}

static void refuse(struct fault *fault, int column, const char *what, const char *advice)
{
    fault_set(fault, FAULT_PARSE_ERROR, NULL, "invalid JSON at column %d: %s%s",
              column > 0 ? column : 1, what, advice);
}

void flaw_explain(struct text line, const struct flaw *flaw, struct fault *fault)
{
    const char *end = line.bytes + line.length;
    struct buffer piece = {0};
    const char *from = add_lead(&piece, flaw);
    const int lead = (int)piece.length;
    const int before = count_characters(line.bytes, from);
    const size_t left = (size_t)(end - from);
    buffer_add(&piece, (struct text){from, left < WINDOW_BYTES ? left : WINDOW_BYTES});

    json_error_t error;
    json_decref(json_loadb(buffer_text(&piece).bytes, piece.length,
                           JSON_DECODE_ANY | JSON_ALLOW_NUL, &error));
    const bool is_at_end = (size_t)error.position >= piece.length;
    const bool is_cut = is_at_end && left > WINDOW_BYTES;
    if (piece.failed)
        (void)REFUSE_NO_MEMORY(fault);
    else if (from == flaw->token && left > 0 && *from == '\0')
        refuse(fault, before + 1, "a NUL byte", "");
    else if (!error.text[0] || is_cut || json_error_code(&error) == json_error_numeric_overflow)
        refuse(fault, before + 1, "invalid token", "");
    else
        refuse(fault, before + error.column - lead, error.text,
               advice_for(&error, line, is_at_end));
    buffer_free(&piece);
}
