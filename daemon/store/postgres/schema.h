/* A fleet's schema, and the steps from each version to the next.
 *
 * A released version never changes. A new fleet takes every step, so it is the same as one that was
 * migrated. Only the function `save` is not frozen: it is made from the store's relations after the
 * last step. To change anything, add a step, and keep a dump of the last version in tests/fleet/.
 */
#pragma once

#include "daemon/store/postgres/sql.h"
#include "proto/buffer.h"

#define SCHEMA_VERSION 2

/* Makes the schema if there is none and `may_create` is set. One that is there is left at its
 * version. One that is only partly there, as in the middle of a restore, is refused. */
bool schema_prepare(struct sql *sql, const char *fleet, bool may_create);

/* Appends the statements that lead from the version `from`, or from an empty schema if that is 0,
 * to SCHEMA_VERSION. They must be run as one transaction. */
void schema_add_steps(struct buffer *text, int64_t from);
