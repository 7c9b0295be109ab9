/* Clients that no host can serve. Each of their requests gets the error under its own id. They are
 * closed once it may no longer hold, which prompts them to begin again as after a restart. */
#pragma once

#include "daemon/base/list.h"
#include "proto/fault.h"

struct event_base;

/* Set `base`, and make `all` an empty list. */
struct refusals {
    struct event_base *base;
    struct fault fault;
    bool is_lasting; /* if not, each client is closed after its first answer */
    struct list all;
    size_t count;
};

/* Takes over the descriptor. */
void refusal_start(struct refusals *refusals, int client);

/* Answers what has arrived, and closes them. */
void refusal_finish_all(struct refusals *refusals);
