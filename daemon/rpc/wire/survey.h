/* Reads a request that request_read would not: a long one, or one with a flaw. It works in steps,
 * so that no line holds the loop, and reads on past every flaw that it can, in search of the id. */
#pragma once

#include "daemon/rpc/wire/request.h"
#include "proto/token.h"

enum survey_state {
    SURVEY_AT_VALUE,
    SURVEY_AT_FIRST_ELEMENT,
    SURVEY_AT_FIRST_KEY,
    SURVEY_AT_KEY,
    SURVEY_AT_COLON,
    SURVEY_AFTER_VALUE,
    SURVEY_IN_KEY,
    SURVEY_IN_STRING,
    SURVEY_HAS_ENDED,
};

struct survey {
    struct request request;
    const char *at;
    const char *end;
    bool is_in_batch;
    enum survey_state state;
    uint32_t depth; /* open containers, not counting the batch */
    uint32_t values;

    const char *string; /* the start of the latest */
    bool is_string_broken;
    struct token_oddities oddities;

    struct text *member;   /* of the request, whose value is being read; or NULL */
    struct text param_key; /* absent unless a param's value is being read */
    const char *starts[2]; /* of those two values */
    uint8_t is_object[];   /* a bit for each open container */
};

/* Begins on a whole line or, with `element` not NULL, on the one request of a batch that starts
 * there. NULL if out of memory. Free it with free(). */
struct survey *survey_new(struct text line, const char *element);

/* False once it has ended, and `request` is filled in. */
bool survey_step(struct survey *survey);

/* Whether the line has turned out to be a batch that can be carried out. */
bool survey_found_batch(const struct survey *survey);
