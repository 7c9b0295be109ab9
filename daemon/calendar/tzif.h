/* What a zone is made of, and the TZif files (RFC 8536) that it is read from. */
#pragma once

#include "daemon/calendar/zone_rule.h"

/* Zeroed, this is UTC. */
struct tzif {
    struct zone_span *spans; /* in order; the first has no beginning */
    size_t span_count;
    struct zone_rule rule; /* from the end of the last span on */
    bool counts_leap_seconds;
};

struct zone {
    char *name;
    struct tzif tzif;
    bool is_missing;
};

/* 0; or EBADMSG or ENOMEM, with nothing to free. */
int tzif_parse(struct text file, struct tzif *tzif);
void tzif_free(struct tzif *tzif);
bool tzif_equal(const struct tzif *a, const struct tzif *b);
