/* What is wrong with a line's JSON, put into words. jansson does that well but slowly, so it is
 * given only a small piece of JSON that has the same flaw as the line. */
#pragma once

#include "proto/fault.h"
#include "proto/text.h"

enum flaw_kind {
    FLAW_NONE,
    FLAW_BROKEN,
    FLAW_TOO_DEEP, /* a value inside LIMIT_NESTING containers */
    FLAW_HALF_SURROGATE,
    FLAW_NUL_IN_KEY,
};

struct flaw {
    enum flaw_kind kind;
    const char *token; /* the start of the token that has the flaw */
    const char *lead;  /* a short start of a JSON text, after which that token is as wrong */
    /* If the flaw lies inside a string: its closing quote or what breaks it, and its first half
     * surrogate, if any. Otherwise NULL. */
    const char *stop;
    const char *half;
};

/* Sets a parse error that gives the flaw's column in `line`. */
void flaw_explain(struct text line, const struct flaw *flaw, struct fault *fault);
