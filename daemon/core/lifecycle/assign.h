/* Pairs a ready job with a worker that has room, which begins an attempt. */
#pragma once

#include "daemon/core/state/space.h"

/* Looks at the first of the ready queues, of which there must be one. */
void assign_one(struct space *space);
