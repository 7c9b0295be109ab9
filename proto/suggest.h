/* Finds the word that a mistyped one was most likely meant to be. */
#pragma once

#include "proto/text.h"

/* Start with {.typed = ...}, offer every candidate, then read `best`. */
struct suggestion {
    struct text typed;
    const char *best; /* NULL if nothing was close */
    size_t distance;
    char hint[64]; /* for the end of a message: empty, or ; did you mean "best"? */
};

void suggestion_offer(struct suggestion *suggestion, const char *candidate);
