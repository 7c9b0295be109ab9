/* One spell as the active host: what timerd does from its start to its stop, under one epoch. The
 * store loads on a thread of its own, so that the loop goes on with heartbeats meanwhile. */
#pragma once

#include "daemon/fleet/election.h"
#include "daemon/fleet/tls.h"
#include "daemon/server/loop.h"

/* What every term borrows. */
struct term_surroundings {
    const struct settings *settings;
    const struct standing *standing; /* kept up to date by the caller */
    struct loop *loop;
    SSL_CTX *tls;
};

struct term;

/* Begins to load, for the standing's leader. Takes over `listener`, even if it fails with NULL. */
struct term *term_begin(const struct term_surroundings *surroundings, int listener,
                        struct fault *fault);

/* NULL while it loads. */
struct service *term_service(const struct term *term);

/* Gives it trouble, and cuts its loading short. That may take a while yet, as in a name lookup. */
void term_interrupt(struct term *term, const struct fault *trouble);
bool term_is_loading(const struct term *term);

/* Why it cannot go on, or NULL. */
const struct fault *term_trouble(struct term *term);

/* One pass of the loop, which ends by waiting for events. False if the loop fails. */
bool term_pass(struct term *term);

/* Takes no more requests. Passes then finish those that have begun, until it has wound down. */
void term_wind_down(struct term *term);
bool term_has_wound_down(const struct term *term);

/* Each of these two ends the term's use of the database. The first saves all that is unsaved, and
 * is false if it cannot. After the second, nothing more is saved or sent. */
bool term_close(struct term *term);
void term_abandon(struct term *term);

/* After either: closes all connections. */
void term_free(struct term *term);

/* Reads changed time zones again. */
void term_refresh_zones(struct term *term);
