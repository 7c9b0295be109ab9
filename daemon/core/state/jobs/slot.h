/* A restart forgets a timer that is not durable, but its command goes on running. If that run
 * counts toward a limit, the next daemon must count it too, or one command too many would start.
 *
 * So the run has a slot, which is saved like a timer that was cancelled during its run, with no
 * payload. Its worker answers for it after the restart as for any other. */
#pragma once

#include "daemon/core/state/jobs/job.h"

struct slot {
    struct table_link link;
    bool is_stored;
    uint64_t number; /* of its job. Once no job has that, the slot is only waiting to be removed */
    uint64_t row_id;
    struct space *space;
    struct list unsaved; /* in the core's list */
};

/* For a job whose worker has confirmed it. Does nothing if it needs no slot, or has one. */
void slot_claim(struct job *job);

/* Once the store has taken its removal. */
void slot_free(struct slot *slot);
