/* The tokens of JSON: where each ends, and what a string's escapes mean. */
#pragma once

#include <stdint.h>

#include "proto/text.h"

/* What is good syntax in a string, but cannot be passed on. Starts zeroed. */
struct token_oddities {
    const char *half; /* the first \u escape that lacks its other half */
    bool has_nul;
};

/* Sixteen bytes, which the compiler works on at once where the processor can. */
typedef signed char token_block __attribute__((vector_size(16)));

/* Skips ASCII that needs no attention inside a string. */
static inline const char *token_skip_ordinary(const char *at, const char *end)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    for (token_block bytes; end - at >= (ptrdiff_t)sizeof bytes; at += sizeof bytes) {
        memcpy(&bytes, at, sizeof bytes);
        const token_block marks = (bytes < ' ') | (bytes == '"') | (bytes == '\\');
        uint64_t halves[2];
        memcpy(halves, &marks, sizeof halves);
        if (halves[0])
            return at + (unsigned)__builtin_ctzll(halves[0]) / 8;
        if (halves[1])
            return at + 8 + (unsigned)__builtin_ctzll(halves[1]) / 8;
    }
#endif
    while (at < end && (int8_t)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    return at;
}

/* Reads on in a string from `at`, and gives where it stops: at its closing quote, at what breaks
 * it, or just after `pause`, which must not lie beyond `end`. */
const char *token_string_stop(const char *at, const char *pause, const char *end,
                              struct token_oddities *oddities);

/* The end of the number, true, false or null at `at`; NULL if none is there. */
const char *token_literal_end(const char *at, const char *end);

const char *token_skip_spaces(const char *at, const char *end);

/* What lies between a sound string's quotes, written to `room` without its escapes. */
struct text token_unescape(const char *at, const char *end, char *room);
