/* A param of a method, described as data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "proto/text.h"

enum param_type {
    PARAM_NAME,
    PARAM_GROUP, /* a name with no '/' */
    PARAM_PATTERN,
    PARAM_PATTERNS, /* one or an array, left as JSON text for param_decode_pattern */
    PARAM_ARRAY,    /* left as JSON text */
    PARAM_STRING,
    PARAM_LINES, /* a string, or an array of them that is joined into one with line breaks */
    PARAM_WORD,  /* one of `words`, as its index */
    PARAM_BOOLEAN,
    PARAM_INTEGER,  /* from `least` to `most` */
    PARAM_SCALE,    /* in billionths, from `least` to `most` */
    PARAM_DURATION, /* from `least` */
    PARAM_SIGNED_DURATION,
    PARAM_FINE_DURATION,
    PARAM_INSTANT,
    PARAM_JSON, /* made compact, and then at most `most` bytes. A method has at most two */
};

struct param {
    struct text name; /* also ends in a NUL */
    enum param_type type;
    bool is_required;
    bool may_be_too_long; /* of JSON: then it is cut, to over `most` bytes, and not refused */
    /* Only a timer's params have these four, and the last two. */
    bool needs_queue;
    bool is_always_shown; /* in the timer object, even at its default */
    bool is_request_only; /* says how to set the timer, and is no part of it */
    uint8_t traits;       /* of enum param_trait */
    int64_t least;
    int64_t most;
    int64_t fallback; /* its value when it is absent */
    const char *const *words;
    const char *placeholder; /* what help calls the value of its flag; NULL for a boolean */
    const char *help;
};

/* For a static table: PARAM("limit", PARAM_INTEGER, .least = 1, .most = 10). */
#define PARAM(key, ...)                                                                            \
    {                                                                                              \
        .name = {key, sizeof(key) - 1}, .type = __VA_ARGS__                                        \
    }
