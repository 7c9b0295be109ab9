/* One spell as the active host: what timerd does from its start to its stop, under one epoch. The
 * store loads on a thread of its own, so that the loop goes on with heartbeats meanwhile.
 *
 * A tenure stalls when the database refuses a commit for a reason that any host would meet, such as
 * a full disk. It closes its connections and serves no more, but keeps the seat while that commit
 * is tried again, so that the hosts do not take over from each other in turn. */
#pragma once

#include "daemon/fleet/election.h"
#include "daemon/server/loop.h"

/* What every tenure borrows. */
struct tenure_surroundings {
    const struct settings *settings;
    const struct outlook *outlook; /* kept up to date by the caller */
    struct loop *loop;
    struct election *election;
};

struct tenure;

/* Begins to load, for the outlook's leader. NULL on failure. */
struct tenure *tenure_begin(const struct tenure_surroundings *surroundings, struct fault *fault);

/* NULL while it loads, and once it has stalled. */
struct service *tenure_service(const struct tenure *tenure);

/* What the other hosts are to know of it. */
const struct condition *tenure_condition(struct tenure *tenure);

/* Looks for requests that were made in SQL. */
void tenure_look_for_requests(struct tenure *tenure);

/* Gives it trouble, and cuts its loading short. That may take a while yet, as in a name lookup. */
void tenure_interrupt(struct tenure *tenure, const struct fault *trouble);
bool tenure_is_loading(const struct tenure *tenure);

/* Why it cannot go on, or NULL. This is also where it stalls. */
const struct fault *tenure_trouble(struct tenure *tenure);

/* One pass of the loop, which ends by waiting for events. False if the loop fails. */
bool tenure_pass(struct tenure *tenure);

/* Takes no more requests. Passes then finish those that have begun, until it has wound down. */
void tenure_wind_down(struct tenure *tenure);
bool tenure_has_wound_down(const struct tenure *tenure);

/* Each of these two ends the tenure's use of the database. The first saves all that is unsaved, and
 * is false if it cannot. After the second, nothing more is saved or sent. */
bool tenure_close(struct tenure *tenure);
void tenure_abandon(struct tenure *tenure);

/* After either: closes all connections. */
void tenure_free(struct tenure *tenure);

/* Reads changed time zones again. */
void tenure_refresh_zones(struct tenure *tenure);
