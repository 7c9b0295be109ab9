/* A time zone, parsed. Nothing here does I/O. */
#pragma once

#include "proto/nanos.h"

struct zone;

/* The name it was asked for by, such as "Europe/Berlin" or "local". */
const char *zone_name(const struct zone *zone);

/* The Unix time of a wall reading counted as if in UTC. A reading in a gap gives the end of the
 * gap, and a repeated one its first pass. */
nanos zone_resolve(const struct zone *zone, nanos wall);
