/* Lists of words that end in NULL, as WORDS() makes them. */
#pragma once

#include "proto/text.h"

static inline bool words_have(const char *const *words, struct text word)
{
    while (*words && !text_equal(text_of(*words), word))
        words++;
    return *words != NULL;
}
