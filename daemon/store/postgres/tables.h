/* A fleet's schema: a table for each of the store's relations, and those of the election. */
#pragma once

#include "daemon/store/postgres/sql.h"

#define TABLES_VERSION 1

/* Makes the schema if there is none, and refuses one of another version. */
bool tables_prepare(struct sql *sql, const char *fleet);
