/* Keeps the daemon matching a folder, with nobody there to read a complaint.
 *
 * So each file stands alone: one with a fault changes none of its timers, and the others go ahead.
 * The faults are left as a notice for `check`, and the pass is tried again until it has none, since
 * the cause may lie elsewhere, as with a user who is still to be made. */
#pragma once

#include "client/common/link.h"

/* Never returns. The link must not be connected. */
_Noreturn void unattended_apply(const char *folder, bool prunes, struct link *link);
