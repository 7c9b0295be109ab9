/* What timerctl learns from daemon.info: the daemon's clock, its release and its fleet. */
#pragma once

#include "client/cli/link/link.h"

/* Asks the daemon, unless that has been done. From then on moment_now() is the daemon's clock and,
 * on a fleet, zone_name() always names a zone. As a call, it ends the life of earlier results. */
enum status info_fetch(struct link *link);

/* Takes in a result of daemon.info that was asked for at `asked_at`, by this machine's clock. */
void info_adopt(struct text info, nanos asked_at);

/* After info_fetch(): whether the daemon is newer than 1.0.0. */
bool info_is_recent(void);

/* Calls info_fetch(), and refuses a daemon that is too old for `feature`, such as "'ps'". */
enum status info_require(struct link *link, const char *feature);
