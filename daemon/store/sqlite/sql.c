#include "daemon/store/sqlite/sql.h"

#include <stdarg.h>
#include <stddef.h>

bool sql_execute(sqlite3 *db, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    const bool is_done = sql && sqlite3_exec(db, sql, NULL, NULL, NULL) == SQLITE_OK;
    sqlite3_free(sql);
    return is_done;
}

bool sql_prepare(sqlite3 *db, sqlite3_stmt **statement, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *sql = sqlite3_vmprintf(format, arguments);
    va_end(arguments);
    const bool prepared = sql && sqlite3_prepare_v3(db, sql, -1, SQLITE_PREPARE_PERSISTENT,
                                                    statement, NULL) == SQLITE_OK;
    sqlite3_free(sql);
    return prepared;
}

bool sql_run(sqlite3_stmt *statement)
{
    const bool is_done = sqlite3_step(statement) == SQLITE_DONE;
    sqlite3_reset(statement);
    return is_done;
}

bool sql_ask_number(sqlite3 *db, const char *sql, int64_t *number)
{
    sqlite3_stmt *query = NULL;
    const bool answered = sqlite3_prepare_v2(db, sql, -1, &query, NULL) == SQLITE_OK &&
                          sqlite3_step(query) == SQLITE_ROW;
    if (answered)
        *number = sqlite3_column_int64(query, 0);
    sqlite3_finalize(query);
    return answered;
}

void sql_roll_back(sqlite3 *db)
{
    if (!sqlite3_get_autocommit(db))
        sql_execute(db, "ROLLBACK");
}
