#include "daemon/core/state/jobs/skip.h"

#include <stddef.h>

const char *const skip_reason_words[] = {"",         "paused",   "late", "busy", "not_started",
                                         "declined", "upstream", NULL};

bool skip_merge(struct skip *later, const struct skip *earlier)
{
    if (later->reason != earlier->reason || later->id != earlier->id ||
        later->seq - later->count != earlier->seq)
        return false;
    later->count += earlier->count;
    return true;
}
