/* What timerctl learns from daemon.info: the daemon's clock, and whether it is a fleet. */
#pragma once

#include "client/common/link.h"

/* Asks the daemon, unless that has been done. From then on moment_now() is the daemon's clock and,
 * on a fleet, zone_name() always names a zone. As a call, it ends the life of earlier results. */
enum status info_fetch(struct link *link);

/* Takes in a result of daemon.info that was asked for at `asked_at`, by this machine's clock. */
void info_adopt(struct text info, nanos asked_at);

/* False until the daemon has been asked. */
bool info_is_fleet(void);
