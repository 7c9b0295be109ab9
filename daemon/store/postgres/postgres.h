/* The store's back end for a fleet. It serves one tenure, and a commit that fails goes one of three
 * ways:
 *
 * - The connection was lost, as when a proxy drops an idle one. If this host still holds the
 *   seat on the same server, the batch goes again over a new connection, and nobody notices.
 * - The database refused it for a reason that any other host would meet too, such as a full disk.
 *   The writer keeps trying, and `is_retrying` says so.
 * - Otherwise the back end is lost, since only a new load can tell what the database holds. */
#pragma once

#include "daemon/store/backend.h"
#include "daemon/store/postgres/requests.h"
#include "daemon/store/postgres/seat.h"

/* The `context` of the store's options points at one of these. */
struct postgres_options {
    struct login login;
    const struct leader *leader; /* every commit checks its epoch and token */
    int interrupt;               /* once this descriptor is readable, nothing more is saved */
    /* The back end sets these, and they are good until the store is closed. */
    const atomic_bool *is_retrying;
    struct receipts *receipts;
};

extern const struct backend_calls postgres_backend;
