/* Applies the requests that applications have made in SQL (see requests.h), for one tenure.
 *
 * Each fetch becomes a session that has no socket, so its requests are checked and take turns like
 * any client's. The next fetch is asked for only once all of the last is saved, so no request is
 * read twice. While requests keep coming it asks every few milliseconds, and otherwise when told.
 */
#pragma once

#include "daemon/fleet/election.h"
#include "daemon/rpc/service.h"
#include "daemon/store/postgres/requests.h"

struct inbox;

/* Borrows all four. NULL if out of memory. */
struct inbox *inbox_new(struct event_base *base, struct election *election, struct service *service,
                        struct receipts *receipts);

/* Call once the service has been freed. Takes NULL. */
void inbox_free(struct inbox *inbox);

/* Asks for requests, unless it is still busy with some. */
void inbox_look(struct inbox *inbox);

/* Call before each pass of the service. */
void inbox_pass(struct inbox *inbox);
