/* Turns a client away while no host can serve it: its first requests get the error, each under its
 * own id, and then its connection is closed. */
#pragma once

#include "daemon/base/list.h"
#include "proto/fault.h"

struct event_base;

/* Takes over the descriptor. The refusal stays in `refusals` until it is done. */
void refusal_start(struct list *refusals, struct event_base *base, int client,
                   const struct fault *fault);

void refusal_finish_all(struct list *refusals);
