/* Names for the jobs of a crontab. */
#pragma once

#include "client/cli/schedule/cron/crontab.h"
#include "client/common/format.h"

/* The job's main program and a digest of its line, as in "backup-3fa2c1". Nothing else goes into
 * it, so it stays the same whatever other lines come and go. */
struct phrase naming_of_job(const struct crontab_job *job);

/* Whether the program is a well-known one that only runs another, as nice and php do. */
bool naming_is_wrapper(struct text program);
