/* The tokens of JSON: where each ends, and what a string's escapes mean. */
#pragma once

#include <stdint.h>

#include "proto/text.h"

/* What is good syntax in a string, but cannot be passed on. Starts zeroed. */
struct token_oddities {
    const char *half; /* the first \u escape that lacks its other half */
    bool has_nul;
};

/* Skips, a word at a time, ASCII that needs no attention inside a string. */
static inline const char *token_skip_ordinary(const char *at, const char *end)
{
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
    const uint64_t ones = UINT64_MAX / 0xff;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);
        /* A byte's top bit ends up set if it is a quote, a backslash, a control or not ASCII. */
        const uint64_t marks = (((word ^ (ones * '"')) - ones) | ((word ^ (ones * '\\')) - ones) |
                                (word - ones * ' ') | word) &
                               (ones * 0x80);
        if (marks)
            return at + __builtin_ctzll(marks) / 8;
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
