/* A connection as the core sees it: what goes, or is undone, when it closes. */
#pragma once

#include "daemon/core/state/space.h"

struct owner {
    struct space *space;
    void *context;    /* the driver's */
    struct list link; /* in the space's owners, and then its departed */
    struct list timers;
    struct list clocks;
    struct list pauses; /* its shares in groups' pauses */
    struct list workers;
    struct list resting; /* workers passed over while it was congested */
    struct sweep sweep;  /* for clearing up */
    /* Why it may not set timers that wake the machine, or NULL if it may. The driver sets this. */
    const char *wake_refusal;
    bool keeps_leases; /* set before closing: its jobs stay assigned until their leases run out */
    bool is_silent;    /* it has let a lease run out, and sent no request since */
    bool confirms;     /* it has asked for jobs with `confirm` */
    bool is_closed;
    bool is_congested;
};

/* NULL if out of memory. */
struct owner *owner_new(struct space *space, void *context);

/* Hands it over to step_once, which clears up after it and frees it. */
void owner_close(struct owner *owner);

/* A congested owner is assigned no jobs, since it is not reading those it has. */
void owner_set_congested(struct owner *owner, bool congested);

/* Call for each request that it sends. */
void owner_note_request(struct owner *owner);

void owner_add_timer(struct owner *owner, struct timer *timer);

/* Refuses `wake` and `boot` where they are not allowed. */
bool owner_check_rights(const struct owner *owner, const struct timer_spec *spec,
                        struct fault *fault);
