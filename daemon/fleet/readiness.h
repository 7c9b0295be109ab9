/* Finds out, before it matters, what would stop this host or another from taking over: whether a
 * new login to the database works, and whether each other member answers at its address. A thread
 * of its own does that, since both block, and neither may hold up a heartbeat or a takeover. */
#pragma once

#include "daemon/fleet/settings.h"
#include "daemon/fleet/tls.h"

struct readiness;

/* Borrows all three. It ends once the eventfd `stop` is readable. NULL, with errno set, on failure.
 */
struct readiness *readiness_start(const struct settings *settings, const struct tls_self *tls,
                                  int stop);

/* Waits for that end. Takes NULL. */
void readiness_free(struct readiness *readiness);

/* A login has just succeeded, so any earlier trouble with that is over. */
void readiness_note_login(struct readiness *readiness);

/* Gives it the members to try, and puts its latest findings in `self`. */
void readiness_exchange(struct readiness *readiness, const struct roster *roster,
                        struct registration *self);
