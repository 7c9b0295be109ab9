/* A refusal, as the protocol reports it. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <string.h>

enum fault_kind {
    FAULT_PARSE_ERROR,
    FAULT_INVALID_REQUEST,
    FAULT_UNKNOWN_METHOD,
    FAULT_INVALID_PARAMS,
    FAULT_INTERNAL,
    FAULT_NOT_FOUND,
    FAULT_EXISTS,
    FAULT_LIMIT,
    FAULT_DENIED,
    FAULT_STORE_UNAVAILABLE,
    FAULT_NOT_SAVED,
    FAULT_BUSY,
    FAULT_KIND_COUNT,
};

struct fault {
    enum fault_kind kind;
    char param[96];    /* empty if no one param is at fault */
    char message[512]; /* what was wrong, and what would be right */
    bool has_index;    /* fault_set clears this */
    size_t index;      /* of the element at fault, if the param is an array */
};

const char *fault_kind_name(enum fault_kind kind);
int fault_kind_code(enum fault_kind kind);

/* `param` may be NULL. Control characters and broken UTF-8 in the message become '?'. */
__attribute__((cold, format(printf, 4, 5))) void
fault_set(struct fault *fault, enum fault_kind kind, const char *param, const char *format, ...);

/* Names the param, in the message too, for a parser that does not know where its input is from. */
void fault_blame(struct fault *fault, const char *param);

/* Sets the fault and is false, for `return REFUSE(...)`. */
#define REFUSE(...) (fault_set(__VA_ARGS__), false)
#define REFUSE_VALUE(fault, ...) REFUSE(fault, FAULT_INVALID_PARAMS, NULL, __VA_ARGS__)
#define REFUSE_PARAM(fault, param, ...) REFUSE(fault, FAULT_INVALID_PARAMS, param, __VA_ARGS__)
#define REFUSE_ERRNO(fault, action)                                                                \
    REFUSE(fault, FAULT_INTERNAL, NULL, "cannot %s: %s", action, strerror(errno))
#define REFUSE_NO_MEMORY(fault)                                                                    \
    REFUSE(fault, FAULT_LIMIT, NULL, "out of memory; free some and try again")
