/* What the runner is to run, from a job's payload. Anyone in the namespace can put any payload in
 * its queues, so none of it is taken for granted. */
#pragma once

#include "client/common/format.h"
#include "client/runner/child.h"

/* Starts zeroed. It owns what the plan points to, apart from the payload itself. */
struct payload {
    char **argv;
    char *folder;
    struct phrase failure;
};

/* Each completes `plan` from `plan->payload`, which is a command or a failure report. It returns
 * what is wrong with that, or NULL. */
const char *payload_read_command(struct payload *payload, struct child_plan *plan);
const char *payload_read_report(struct payload *payload, struct child_plan *plan);

void payload_free(struct payload *payload);
