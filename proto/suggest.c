#include "proto/suggest.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/param.h>

enum {
    LONGEST_WORD = 40
};

static bool same_letter(char a, char b)
{
    return a == b || ((a | 0x20) == (b | 0x20) && (a | 0x20) >= 'a' && (a | 0x20) <= 'z');
}

/* Edits between two words, where swapping neighbours is one edit and case is none. */
static size_t edit_distance(struct text a, struct text b)
{
    uint8_t edits[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a.length; i++) {
        for (size_t j = 0; j <= b.length; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                const size_t change = same_letter(a.bytes[i - 1], b.bytes[j - 1]) ? 0 : 1;
                best = MIN(edits[i - 1][j - 1] + change,
                           (size_t)MIN(edits[i - 1][j], edits[i][j - 1]) + 1);
            }
            if (i > 1 && j > 1 && same_letter(a.bytes[i - 1], b.bytes[j - 2]) &&
                same_letter(a.bytes[i - 2], b.bytes[j - 1]))
                best = MIN(best, (size_t)edits[i - 2][j - 2] + 1);
            edits[i][j] = (uint8_t)best;
        }
    }
    return edits[a.length][b.length];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    const struct text typed = suggestion->typed;
    const struct text word = text_of(candidate);
    if (typed.length == 0 || typed.length > LONGEST_WORD || word.length > LONGEST_WORD)
        return;

    const size_t distance = edit_distance(typed, word);
    const size_t shared = MIN(typed.length, word.length);
    const bool is_prefix = shared >= 3 && memcmp(typed.bytes, word.bytes, shared) == 0;
    const bool is_close = distance <= MIN((shared + 1) / 3, 3) || is_prefix;
    if (is_close && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
        snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean \"%s\"?", candidate);
    }
}
