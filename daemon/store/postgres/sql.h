/* Statements on one connection. Every wait is bounded and can be interrupted, which libpq's own
 * blocking calls are not. A fault is FAULT_DENIED if it needs an administrator, and otherwise
 * FAULT_STORE_UNAVAILABLE. */
#pragma once

#include <libpq-fe.h>
#include <stdatomic.h>

#include "proto/fault.h"
#include "proto/nanos.h"

#define SQL_FAIL(sql, ...) REFUSE(&(sql)->fault, FAULT_STORE_UNAVAILABLE, NULL, __VA_ARGS__)
#define SQL_DENY(sql, ...) REFUSE(&(sql)->fault, FAULT_DENIED, NULL, __VA_ARGS__)

/* The oids of two types, and the code of a format. */
#define BIGINT_TYPE 20
#define TEXT_TYPE 25
#define BINARY 1

/* The SQL for a timestamp as Unix time in nanoseconds. */
#define SQL_NANOS(time) "(extract(epoch FROM " time ") * 1e9)::bigint"

/* A statement's parameters, as text. */
#define SQL_VALUES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* A number as such a parameter. It lasts until the end of the enclosing block. */
#define SQL_NUMBER(number) sql_write_number((char[24]){0}, number)
const char *sql_write_number(char digits[static 24], int64_t number);

/* Copies text from the database into an array, cut to fit and safe to print. */
#define SQL_COPY(array, text) sql_copy(array, sizeof(array), text)
void sql_copy(char *copy, size_t size, const char *text);

struct sql {
    PGconn *connection;
    int interrupt;        /* once this descriptor is readable, every wait fails */
    nanos patience;       /* how long the database may stay silent */
    atomic_uint progress; /* changes all through a wait */
    struct fault fault;   /* of the latest failure */
    char state[6];        /* its SQLSTATE, or empty */
    bool is_unreplicated; /* a commit did not wait for its synchronous standby */
    char text[2048];      /* see sql_format */
};

/* A statement with numbers and safe names filled in, which lasts until the next call. */
__attribute__((format(printf, 2, 3))) const char *sql_format(struct sql *sql, const char *format,
                                                             ...);

/* Gives the last result, for PQclear, or NULL on failure. With no `values`, `text` may hold several
 * statements, which make one transaction. A NULL `text` counts as a lack of memory. */
PGresult *sql_query(struct sql *sql, const char *text, const char *const *values);
bool sql_do(struct sql *sql, const char *text, const char *const *values);

/* The same, but it fails unless there is exactly one row. */
PGresult *sql_row(struct sql *sql, const char *text, const char *const *values);
int64_t sql_integer(const PGresult *row, int column);

/* As sql_query, for a call of PQsend... that gave `was_sent`. */
PGresult *sql_finish(struct sql *sql, int was_sent);

/* Frees a result, and says whether there was one. */
bool sql_succeeded(PGresult *result);

/* False once it has been interrupted. */
bool sql_check_interrupt(struct sql *sql);

/* Sets the fault from libpq's account of the connection, on one line after `what`. Always false. */
bool sql_blame_connection(struct sql *sql, const char *what);

void sql_close(struct sql *sql);
