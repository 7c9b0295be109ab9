/* Sees to it that a command which has just been set has a runner. */
#pragma once

#include "client/common/link.h"

/* Does nothing if the link's namespace has a runner. Otherwise it gets that user's enabled, if the
 * daemon is the system's or the user's own, or else warns and says what to type. It writes only to
 * standard error. */
void ensure_runner(struct link *link);

/* Whether the caller has a runner that is attached and starts at boot. It gets one enabled if need
 * be, and otherwise complains. A dry run changes nothing, and is true unless that cannot work. */
bool ensure_runner_at_boot(struct link *link, bool is_dry);
