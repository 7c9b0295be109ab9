/* From a line to JSON-RPC requests. */
#pragma once

#include "proto/fault.h"
#include "proto/protocol.h"
#include "proto/scan.h"

/* A method's params have a bit each in a word, so a member past these is unknown or repeated. */
#define MOST_PARAMS 64
#define MOST_MEMBERS (MOST_PARAMS + 1)

struct member {
    struct text key; /* quoted */
    struct text value;
};

/* The first thing that is wrong with a line's JSON. */
struct syntax_error {
    const char *at;      /* NULL if nothing is */
    const char *problem; /* a phrase for people */
    bool is_half_surrogate;
};

/* Spans of the line, each absent if the request has no such member. */
struct request {
    bool is_object;
    struct text version;
    struct text id;
    struct text method;
    struct text params;
    struct text stray_key; /* quoted */
    /* Only the parser finds these. */
    struct text line;
    struct syntax_error error;
    bool is_broken; /* so there may be more to it than was read */
    bool is_too_long;
    bool has_too_many_values;
    size_t member_count; /* of params; only the first MOST_MEMBERS are kept */
    struct member members[MOST_MEMBERS];
};

/* No line that is read at once is longer, which is too short to hold too many values. */
#define QUICK_LINE_BYTES (16 * KIB)

static inline void request_clear(struct request *request)
{
    memset(request, 0, offsetof(struct request, members));
}

/* Reads the next value at once, if it is short and flawless. If not, it is false, leaves the
 * scanner where it was, and the value needs the parser. */
bool request_read(struct request *request, struct scanner *scanner);

/* Enough for an id and the other short members that can follow the params. */
#define LINE_TAIL_BYTES 256

/* Makes the request of a line that was too long, with an id if that is among its last members. */
void request_read_tail(struct request *request, struct text tail);

/* Where the value of the member with this quoted key belongs; NULL for a stray one. */
struct text *request_member(struct request *request, struct text key);

static inline void request_add_param(struct request *request, struct member member)
{
    if (request->member_count < MOST_MEMBERS)
        request->members[request->member_count] = member;
    request->member_count++;
}

/* Refuses what is not a sound JSON-RPC 2.0 request, and clears an id that cannot be echoed.
 * `wants_reply` is false only for what is plainly a request with no id. */
bool request_check(struct request *request, bool *wants_reply, struct fault *fault);
