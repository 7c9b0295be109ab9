#include "daemon/store/postgres/sql.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "proto/buffer.h"

#define POLL_INTERVAL (100 * MILLISECOND)

const char *sql_write_number(char digits[static 24], int64_t number)
{
    snprintf(digits, 24, "%" PRId64, number);
    return digits;
}

void sql_copy(char *copy, size_t size, const char *text)
{
    snprintf(copy, size, "%s", text);
    text_make_printable(copy);
}

const char *sql_format(struct sql *sql, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(sql->text, sizeof sql->text, format, arguments);
    va_end(arguments);
    assert(length > 0 && (size_t)length < sizeof sql->text);
    (void)length;
    return sql->text;
}

/* libpq gives a line for each server that it tried. Its indented guesses are left out. */
bool sql_blame_connection(struct sql *sql, const char *what)
{
    struct buffer line = {0};
    for (const char *at = PQerrorMessage(sql->connection); *at;) {
        const size_t length = strcspn(at, "\n");
        if (*at != '\t')
            buffer_printf(&line, "%s%.*s", line.length > 0 ? "; " : "", (int)length, at);
        at += length + (at[length] != '\0');
    }
    const struct text text = buffer_text(&line);
    (void)SQL_FAIL(sql, "%s: %.*s", what, (int)text.length, text.bytes);
    buffer_free(&line);
    return false;
}

static bool blame_loss(struct sql *sql)
{
    return sql_blame_connection(sql, "lost the database");
}

bool sql_check_interrupt(struct sql *sql)
{
    return poll(&(struct pollfd){sql->interrupt, POLLIN, 0}, 1, 0) <= 0 ||
           SQL_FAIL(sql, "this host has stepped down");
}

/* Silence is counted in polls, so that a process that stood still does not blame the database. */
static bool await_socket(struct sql *sql, short events)
{
    struct pollfd watched[] = {{PQsocket(sql->connection), events, 0}, {sql->interrupt, POLLIN, 0}};
    if (watched[0].fd < 0)
        return blame_loss(sql);
    for (nanos silence = 0; silence < sql->patience; silence += POLL_INTERVAL) {
        atomic_fetch_add_explicit(&sql->progress, 1, memory_order_relaxed);
        if (poll(watched, 2, (int)(POLL_INTERVAL / MILLISECOND)) < 0 && errno != EINTR)
            return SQL_FAIL(sql, "cannot wait for the database: %s", strerror(errno));
        if (watched[1].revents)
            return sql_check_interrupt(sql);
        if (watched[0].revents)
            return PQconsumeInput(sql->connection) || blame_loss(sql);
    }
    return SQL_FAIL(sql,
                    "the database has not answered for %d s; check the network, its locks and its "
                    "synchronous standby",
                    (int)(sql->patience / SECOND));
}

static bool flush(struct sql *sql)
{
    int unsent;
    while ((unsent = PQflush(sql->connection)) > 0)
        if (!await_socket(sql, POLLIN | POLLOUT))
            return false;
    return unsent == 0 || blame_loss(sql);
}

static void blame_result(struct sql *sql, const PGresult *result)
{
    const char *state = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!state || !message) {
        blame_loss(sql);
        return;
    }
    snprintf(sql->state, sizeof sql->state, "%s", state);
    if (strcmp(state, "42501") == 0)
        (void)SQL_DENY(sql,
                       "the database says: %s; use on every host the role that owns the fleet's "
                       "schema, and for the first start GRANT CREATE ON DATABASE %s TO %s",
                       message, PQdb(sql->connection), PQuser(sql->connection));
    else
        (void)SQL_FAIL(sql, "the database says: %s%s", message,
                       strcmp(state, "53100") == 0 ? "; its disk is full" : "");
}

PGresult *sql_finish(struct sql *sql, int was_sent)
{
    sql->state[0] = '\0';
    if (!(was_sent ? flush(sql) : blame_loss(sql)))
        return NULL;
    PGresult *last = NULL;
    bool has_failed = false;
    for (;;) {
        while (PQisBusy(sql->connection)) {
            if (!await_socket(sql, POLLIN)) {
                PQclear(last);
                return NULL;
            }
        }
        PGresult *next = PQgetResult(sql->connection);
        if (!next)
            break;
        PQclear(last);
        last = next;
        const ExecStatusType status = PQresultStatus(last);
        if (status != PGRES_COMMAND_OK && status != PGRES_TUPLES_OK && !has_failed) {
            has_failed = true;
            blame_result(sql, last);
        }
    }
    if (!has_failed)
        return last;
    PQclear(last);
    return NULL;
}

PGresult *sql_query(struct sql *sql, const char *text, const char *const *values)
{
    if (!text) {
        (void)SQL_FAIL(sql, "out of memory");
        return NULL;
    }
    int count = 0;
    while (values && values[count])
        count++;
    return sql_finish(
        sql, values ? PQsendQueryParams(sql->connection, text, count, NULL, values, NULL, NULL, 0)
                    : PQsendQuery(sql->connection, text));
}

bool sql_succeeded(PGresult *result)
{
    const bool is_done = result != NULL;
    PQclear(result);
    return is_done;
}

bool sql_do(struct sql *sql, const char *text, const char *const *values)
{
    return sql_succeeded(sql_query(sql, text, values));
}

PGresult *sql_row(struct sql *sql, const char *text, const char *const *values)
{
    PGresult *result = sql_query(sql, text, values);
    if (!result || PQntuples(result) == 1)
        return result;
    PQclear(result);
    (void)SQL_DENY(sql, "a table of the fleet's schema that must have one row has none or several; "
                        "restore the schema from a backup");
    return NULL;
}

int64_t sql_integer(const PGresult *row, int column)
{
    return strtoll(PQgetvalue(row, 0, column), NULL, 10);
}

void sql_close(struct sql *sql)
{
    PQfinish(sql->connection);
    sql->connection = NULL;
}
