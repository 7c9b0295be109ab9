/* Fetches from memory what the next few jobs will need, and changes nothing that matters.
 *
 * Among a million timers, each pointer that is followed is a cache miss, and those are most of a
 * job's time. An address is known only once the object before it has come. So each call takes
 * several objects one pointer further: those that are nearer the front of their heap have come
 * further. */
#pragma once

#include "daemon/core/state/jobs/job.h"

/* For the job's removal, and for the next jobs of its lane's road. */
void prefetch_after_assigning(const struct lane *lane, const struct job *job);
