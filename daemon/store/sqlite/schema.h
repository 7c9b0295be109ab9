/* The store's format. A released format never changes: add a step to schema.c, bring
 * daemon/record/ into line, and keep a dump of the new format in tests/unit/store/. */
#pragma once

#include "daemon/store/sqlite/sql.h"

#define STORE_APPLICATION_ID 0x746d7264 /* "tmrd" */
#define STORE_FORMAT 3

/* Brings a store of format `from`, or an empty database if that is 0, up to STORE_FORMAT, inside
 * the caller's transaction. False with the error left in the connection. */
bool schema_migrate(sqlite3 *db, int from);
