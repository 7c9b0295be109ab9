/* A time zone, parsed. Nothing here does I/O. */
#pragma once

#include <stdbool.h>

#include "proto/nanos.h"

/* No zone is further from UTC than this many seconds. */
#define ZONE_OFFSET_MAX (INT64_C(26) * 3600)

struct zone;

/* A stretch of Unix seconds during which a zone's clocks are not changed. */
struct zone_span {
    int64_t end;    /* the first second after it; INT64_MAX if there is none */
    int32_t offset; /* seconds ahead of UTC */
};

/* The name it was asked for by, such as "Europe/Berlin" or "local". */
const char *zone_name(const struct zone *zone);

/* Whether its file could not be read, so that it stands in as UTC. */
bool zone_is_missing(const struct zone *zone);

/* The span that the Unix second `time` lies in. The one after it may have the same offset. */
struct zone_span zone_span_at(const struct zone *zone, int64_t time);

/* The Unix time of a wall reading counted as if in UTC. A reading in a gap gives the end of the
 * gap, and a repeated one its first pass. */
nanos zone_resolve(const struct zone *zone, nanos wall);
