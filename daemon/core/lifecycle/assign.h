/* Pairs a ready job with a worker that has room, which begins an attempt. */
#pragma once

#include "daemon/core/state/space.h"

/* False if there was nothing to look at. */
bool assign_one(struct space *space);
