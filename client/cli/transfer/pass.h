/* One pass of an import over its entries: the first checks them all, and the second sets them. */
#pragma once

#include "client/cli/schedule/pipeline.h"
#include "client/cli/transfer/problems.h"

struct pass {
    struct link *link;
    bool is_check;
    const char *zone; /* what to send for "local", or NULL to leave that as it is */
    struct problems problems;
    bool has_met_live_clock; /* in a check: an own clock of the export has timers already */
    int64_t imported;        /* timers */
    int64_t skipped;
};

/* Whether the request was carried out, even if that is not saved yet. */
static inline bool pass_is_accepted(const struct timerd_event *reply)
{
    return reply->status == TIMERD_OK || reply->status == TIMERD_NOT_SAVED;
}
