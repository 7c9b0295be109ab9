/* Short forms of SQLite's calls. Each is false with the error left in the connection. */
#pragma once

#include <sqlite3.h>
#include <stdbool.h>
#include <stdint.h>

/* Runs statements that are not worth keeping. The format is SQLite's, here and in the next. */
bool sql_execute(sqlite3 *db, const char *format, ...);

/* Prepares a statement to be kept. */
bool sql_prepare(sqlite3 *db, sqlite3_stmt **statement, const char *format, ...);

/* Runs a statement that gives no rows. */
bool sql_run(sqlite3_stmt *statement);

/* The first value that a query gives. */
bool sql_ask_number(sqlite3 *db, const char *sql, int64_t *number);

/* Ends the transaction, if one is open. */
void sql_roll_back(sqlite3 *db);
