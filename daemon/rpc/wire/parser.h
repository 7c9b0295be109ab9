/* Reads a request that request_read would not: a long one, or one whose JSON is at fault.
 *
 * It is a state machine with a bit for each open container in place of a call stack, so it can stop
 * after any few kilobytes, and no line holds the loop. It notes the first error and reads on past
 * every one that it can, because the reply should carry the request's id. */
#pragma once

#include "daemon/rpc/wire/request.h"
#include "proto/token.h"

enum parser_state {
    PARSER_AT_VALUE,
    PARSER_AT_FIRST_ELEMENT,
    PARSER_AT_FIRST_KEY,
    PARSER_AT_KEY,
    PARSER_AT_COLON,
    PARSER_AFTER_VALUE,
    PARSER_IN_KEY,
    PARSER_IN_STRING,
    PARSER_HAS_ENDED,
};

struct parser {
    struct request request;
    const char *at;
    const char *end;
    bool is_in_batch;
    enum parser_state state;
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
struct parser *parser_new(struct text line, const char *element);

/* False once it has ended, and `request` is filled in. */
bool parser_step(struct parser *parser);

/* Whether the line has turned out to be a batch that can be carried out. */
bool parser_found_batch(const struct parser *parser);
