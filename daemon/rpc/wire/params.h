/* Decodes a request's params by a table, which also words the errors. */
#pragma once

#include "daemon/rpc/wire/request.h"
#include "proto/buffer.h"
#include "proto/instant.h"
#include "proto/timer_params.h"

union argument {
    int64_t number;
    struct text text;
    struct instant instant;
    struct fine_nanos fine;
};

/* By each param's index in its table. Text lasts until the next decoding. */
struct arguments {
    const struct param *params;
    uint64_t given; /* a bit for each */
    uint64_t required;
    union argument values[MOST_PARAMS];
    uint8_t last_indexes[MOST_MEMBERS]; /* by place in the request */
    struct buffer unescaped;
    struct buffer compacted[2];
    size_t json_count;
};

struct method;

bool arguments_decode(struct arguments *arguments, const struct method *method,
                      const struct request *request, struct fault *fault);
void arguments_free(struct arguments *arguments);

/* Reads the next pattern of a PARAM_PATTERNS. `room` must be empty. */
bool param_decode_pattern(struct scanner *patterns, struct buffer *room, struct text *pattern,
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

/* Reads the list of names at `index`, of params that come before it, as a bit for each. Refuses one
 * that is not among `allowed`, or is also given. */
bool arguments_read_unset(const struct arguments *arguments, int index, uint64_t allowed,
                          uint64_t *unset, struct fault *fault);
