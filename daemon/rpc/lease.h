/* A lease starts when its assignment is sent, which can be a slow commit after it was made. */
#pragma once

#include "daemon/rpc/tenant.h"

/* Holds the job's lease if its assignment, which has just been queued, waits for this commit. */
void lease_hold(struct tenant *tenant, struct job *job, uint64_t ticket);

/* Starts the leases whose assignments wait no longer. */
void lease_start_released(struct service *service);
