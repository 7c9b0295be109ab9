/* Many requests on their way at once, so that they share round trips and commits. */
#pragma once

#include "client/common/link.h"

enum {
    PIPELINE_WINDOW = 4096
};

/* Set the first three, and zero the rest. Make no other call on the link until it is drained. */
struct pipeline {
    struct link *link;
    /* Gets each reply, with the tag that its request was sent with. */
    void (*take)(void *context, uint64_t tag, const struct timerd_event *reply);
    void *context;

    uint64_t sent;
    uint64_t answered;
    size_t bytes; /* of the requests that await replies */
    struct {
        uint64_t tag;
        size_t bytes;
    } awaited[PIPELINE_WINDOW];
};

/* These are false, after one complaint, once the daemon has gone. */
bool pipeline_send(struct pipeline *pipeline, const char *method, const char *params, uint64_t tag);
bool pipeline_drain(struct pipeline *pipeline);

/* The param that a refusal blames, or "". */
struct phrase pipeline_blamed(const struct timerd_event *reply);
