/* From a line to JSON-RPC requests. */
#pragma once

#include "proto/fault.h"
#include "proto/scan.h"

/* More than any method has, so that one past this is unknown or repeated. */
#define MOST_MEMBERS 40

struct member {
    struct text key; /* quoted */
    struct text value;
};

/* Spans of the line, each absent if the request has no such member. */
struct request {
    bool is_object;
    struct text version;
    struct text id;
    struct text method;
    struct text params;
    struct text stray_key; /* quoted */
    size_t member_count;   /* of params; only the first MOST_MEMBERS are kept */
    struct member members[MOST_MEMBERS];
};

enum line_kind {
    LINE_IS_BAD,
    LINE_IS_REQUEST,
    LINE_IS_BATCH,
};

/* Fills in `request`, or for a batch readies `batch` for request_next_in_batch. */
enum line_kind request_read_line(struct text line, struct request *request, struct scanner *batch,
                                 struct fault *fault);

/* False after the last. */
bool request_next_in_batch(struct scanner *batch, struct request *request);

/* Refuses what is not a JSON-RPC 2.0 request, and clears an id that cannot be echoed. */
bool request_check(struct request *request, struct fault *fault);
