/* The database's clock, followed as a lead over this host's CLOCK_BOOTTIME. */
#pragma once

#include "proto/nanos.h"

#define WALL_UNKNOWN INT64_MIN

nanos wall_boottime(void);

/* The lead, after a query that was sent and answered at these boottimes found the database's clock
 * at `reading`. */
nanos wall_correct(nanos lead, nanos sent, nanos reading, nanos answered);
