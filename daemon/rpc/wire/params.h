/* Decodes a request's params by a table, which also words the errors. */
#pragma once

#include "daemon/rpc/wire/request.h"
#include "proto/buffer.h"
#include "proto/instant.h"

enum param_type {
    PARAM_NAME,
    PARAM_GROUP, /* a name with no '/' */
    PARAM_PATTERN,
    PARAM_PATTERNS, /* one or an array, left as JSON text for param_decode_pattern */
    PARAM_STRING,
    PARAM_WORD, /* one of `words`, as its index */
    PARAM_BOOLEAN,
    PARAM_INTEGER,  /* from `least` to `most` */
    PARAM_SCALE,    /* in billionths, from `least` to `most` */
    PARAM_DURATION, /* from `least` */
    PARAM_SIGNED_DURATION,
    PARAM_FINE_DURATION,
    PARAM_INSTANT,
    PARAM_JSON, /* made compact, and then at most `most` bytes. A method has at most one */
};

struct param {
    struct text name; /* also ends in a NUL */
    enum param_type type;
    bool is_required;
    int64_t least;
    int64_t most;
    int64_t fallback; /* what argument_number gives when it is absent */
    const char *const *words;
};

/* For a static table: PARAM("limit", PARAM_INTEGER, .least = 1, .most = 10). */
#define PARAM(key, ...)                                                                            \
    {                                                                                              \
        .name = {key, sizeof(key) - 1}, .type = __VA_ARGS__                                        \
    }

#define MOST_PARAMS 24

union argument {
    int64_t number;
    struct text text;
    struct instant instant;
    struct fine_nanos fine;
};

/* By each param's index in its table. Text lasts until the next decoding. */
struct arguments {
    const struct param *params;
    uint32_t given; /* a bit for each */
    uint32_t required;
    union argument values[MOST_PARAMS];
    struct buffer unescaped;
    struct buffer compacted;
};

struct method;

bool arguments_decode(struct arguments *arguments, const struct method *method,
                      const struct request *request, struct fault *fault);
void arguments_free(struct arguments *arguments);

/* One pattern of a PARAM_PATTERNS. `room` must be empty. */
bool param_decode_pattern(struct text value, struct buffer *room, struct text *pattern,
                          struct fault *fault);

static inline bool argument_given(const struct arguments *arguments, int index)
{
    return arguments->given >> index & 1;
}

static inline int64_t argument_number(const struct arguments *arguments, int index)
{
    return argument_given(arguments, index) ? arguments->values[index].number
                                            : arguments->params[index].fallback;
}

static inline struct text argument_text(const struct arguments *arguments, int index)
{
    return argument_given(arguments, index) ? arguments->values[index].text : (struct text){0};
}

static inline const char *argument_name(const struct arguments *arguments, int index)
{
    return arguments->params[index].name.bytes;
}

/* Refuses the second if both are given. */
bool arguments_exclude(const struct arguments *arguments, int first, int second,
                       struct fault *fault);
