/* The store's back end for a fleet. It serves one tenure: it never reconnects, and after one failed
 * commit all fail, since only a new load can tell what the database holds. */
#pragma once

#include "daemon/store/backend.h"
#include "daemon/store/postgres/seat.h"

/* The `context` of the store's options points at one of these. */
struct postgres_options {
    struct login login;
    const struct leader *leader; /* every commit checks its epoch and token */
    int interrupt;               /* once this descriptor is readable, nothing more is saved */
};

extern const struct backend_calls postgres_backend;
