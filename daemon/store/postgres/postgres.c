#include "daemon/store/postgres/postgres.h"

#include <stdio.h>
#include <stdlib.h>

#include "daemon/store/postgres/arrays.h"
#include "daemon/store/postgres/pages.h"

/* How long one statement may take. A commit waits this long for a synchronous standby. */
#define STATEMENT_PATIENCE (10 * SECOND)
#define VALUES (SAVE_TEXTS + SAVE_ARRAYS)

struct postgres {
    struct backend backend;
    struct sql sql;
    char schema[LONGEST_FLEET_NAME + 8];
    struct login login;
    int64_t epoch;
    char token[TOKEN_BYTES];
    struct pages pages;
    struct arrays arrays;
    atomic_bool is_retrying;
    struct receipts receipts;
    struct buffer applied; /* these two are of the receipts in the batch */
    struct buffer reasons;
};

static struct postgres *postgres_of(struct backend *backend)
{
    return (struct postgres *)backend;
}

static bool pass_on(const struct postgres *postgres, struct fault *fault)
{
    *fault = postgres->sql.fault;
    return false;
}

static bool log_in(struct postgres *postgres, bool is_again)
{
    return login_open(&postgres->sql, &postgres->login) &&
           seat_become_writer(&postgres->sql, postgres->epoch, is_again);
}

static struct backend *open_database(const struct store_options *options, struct fault *fault)
{
    struct postgres_options *given = options->context;
    struct postgres *postgres = calloc(1, sizeof *postgres);
    if (!postgres) {
        (void)REFUSE_NO_MEMORY(fault);
        return NULL;
    }
    snprintf(postgres->schema, sizeof postgres->schema, "timerd_%s", given->login.fleet);
    postgres->login = given->login;
    postgres->epoch = given->leader->epoch;
    pthread_mutex_init(&postgres->receipts.mutex, NULL);
    given->receipts = &postgres->receipts;
    given->is_retrying = &postgres->is_retrying;
    memcpy(postgres->token, given->leader->token, TOKEN_BYTES);
    postgres->backend = (struct backend){
        .calls = &postgres_backend, .name = postgres->schema, .progress = &postgres->sql.progress};
    postgres->sql.interrupt = given->interrupt;
    postgres->sql.patience = STATEMENT_PATIENCE;
    if (log_in(postgres, false))
        return &postgres->backend;
    pass_on(postgres, fault);
    sql_close(&postgres->sql);
    free(postgres);
    return NULL;
}

static bool read_row(struct backend *backend, enum relation relation, struct row *row,
                     struct fault *fault)
{
    struct postgres *postgres = postgres_of(backend);
    if (!pages_read(&postgres->pages, &postgres->sql, relation, row))
        return pass_on(postgres, fault);
    if (row->exists)
        postgres->arrays.highest_ids[relation] = row->cells[0].integer;
    return true;
}

static void end_reading(struct backend *backend)
{
    pages_free(&postgres_of(backend)->pages);
}

static void blame_damage(const struct backend *backend, const char *detail, struct fault *fault)
{
    fault_set(fault, FAULT_STORE_UNAVAILABLE, NULL,
              "the schema %s is damaged: %s. It was left as it is; mend or delete that with psql, "
              "or restore a backup",
              backend->name, detail);
}

static bool find_row_types(struct postgres *postgres)
{
    struct buffer text = {0};
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        buffer_printf(&text, "%s '%s'::regtype::oid", relation == 0 ? "SELECT" : ",",
                      relation_shapes[relation].name);
    PGresult *row = sql_row(&postgres->sql, buffer_string(&text), NULL);
    buffer_free(&text);
    if (!row)
        return false;
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        postgres->arrays.row_types[relation] = (uint32_t)sql_integer(row, (int)relation);
    PQclear(row);
    return true;
}

static bool prepare_saving(struct sql *sql)
{
    char text[32 + 6 * VALUES];
    int length = 0;
    for (int value = 1; value <= VALUES; value++)
        length += snprintf(text + length, sizeof text - (size_t)length, "%s$%d%s",
                           value == 1 ? "SELECT save(" : "", value, value == VALUES ? ")" : ", ");
    return sql_succeeded(sql_finish(sql, PQsendPrepare(sql->connection, "save", text, 0, NULL)));
}

static bool accept_load(struct backend *backend, struct fault *fault)
{
    struct postgres *postgres = postgres_of(backend);
    return (find_row_types(postgres) && prepare_saving(&postgres->sql)) || pass_on(postgres, fault);
}

static const char *text_or_null(struct buffer *text)
{
    return text->length > 0 ? buffer_string(text) : NULL;
}

static bool send_arrays(struct postgres *postgres)
{
    const char *values[VALUES] = {SQL_NUMBER(postgres->epoch), postgres->token,
                                  text_or_null(&postgres->applied),
                                  text_or_null(&postgres->reasons)};
    if (postgres->applied.failed || postgres->reasons.failed)
        return SQL_FAIL(&postgres->sql, "out of memory");
    int lengths[VALUES] = {0};
    int formats[VALUES] = {0};
    for (int value = SAVE_TEXTS; value < VALUES; value++) {
        const struct buffer *array = &postgres->arrays.of[value - SAVE_TEXTS];
        values[value] = array->length > 0 ? array->bytes : NULL;
        lengths[value] = (int)array->length;
        formats[value] = BINARY;
    }
    struct sql *sql = &postgres->sql;
    return sql_succeeded(sql_finish(
        sql, PQsendQueryPrepared(sql->connection, "save", VALUES, values, lengths, formats, 0)));
}

/* Only a very large batch takes more than one statement. If this host
 * freezes between those, the next one ends its backend. */
static bool save(struct postgres *postgres, const struct buffer *batch)
{
    struct sql *sql = &postgres->sql;
    bool is_in_transaction = false;
    size_t offset = 0;
    buffer_reset(&postgres->applied, SIZE_MAX);
    buffer_reset(&postgres->reasons, SIZE_MAX);
    const size_t due = receipts_list(&postgres->receipts, postgres->backend.ticket,
                                     &postgres->applied, &postgres->reasons);
    if (PQtransactionStatus(sql->connection) == PQTRANS_INERROR && !sql_do(sql, "ROLLBACK", NULL))
        return false;
    do {
        if (!arrays_fill(&postgres->arrays, batch, &offset))
            return SQL_FAIL(sql, "out of memory");
        if (!is_in_transaction && offset < batch->length) {
            is_in_transaction = true;
            if (!sql_do(sql, "BEGIN", NULL))
                return false;
        }
        if (!send_arrays(postgres))
            return false;
    } while (offset < batch->length);
    if (is_in_transaction && !sql_do(sql, "COMMIT", NULL))
        return false;
    if (sql->is_unreplicated)
        return SQL_FAIL(sql,
                        "a commit's wait for the database's synchronous standby was cancelled");
    receipts_settle(&postgres->receipts, due);
    return true;
}

/* Applying a batch twice does no harm. The row types stay as they were, so a schema that was
 * restored meanwhile refuses it. */
static bool save_over_new_connection(struct postgres *postgres, const struct buffer *batch)
{
    struct sql *sql = &postgres->sql;
    if (PQstatus(sql->connection) != CONNECTION_BAD || !sql_check_interrupt(sql))
        return false;
    if (log_in(postgres, true) && prepare_saving(sql))
        return save(postgres, batch);
    sql_close(sql);
    return false;
}

/* The classes are a lack of resources, an object that is locked or busy, and a failure of I/O. */
static bool may_pass(const struct sql *sql)
{
    return PQstatus(sql->connection) == CONNECTION_OK && sql->state[0] == '5' &&
           strchr("358", sql->state[1]);
}

static bool commit(struct backend *backend, const struct buffer *batch, bool is_in_doubt,
                   struct cause *cause)
{
    (void)is_in_doubt;
    struct postgres *postgres = postgres_of(backend);
    struct sql *sql = &postgres->sql;
    sql->state[0] = '\0';
    if (!backend->is_lost && sql_check_interrupt(sql) &&
        (save(postgres, batch) || save_over_new_connection(postgres, batch)))
        return true;
    backend->is_lost = !may_pass(sql);
    postgres->is_retrying = !backend->is_lost;
    if (backend->is_lost)
        sql_close(sql);
    snprintf(cause->text, sizeof cause->text, "%.*s", (int)sizeof cause->text - 1,
             postgres->sql.fault.message);
    return false;
}

/* The database vacuums and checkpoints by itself. */
static void tidy(struct backend *backend)
{
    (void)backend;
}

static void close_database(struct backend *backend, bool is_sound)
{
    (void)is_sound;
    sql_close(&postgres_of(backend)->sql);
    arrays_free(&postgres_of(backend)->arrays);
    buffer_free(&postgres_of(backend)->applied);
    buffer_free(&postgres_of(backend)->reasons);
}

const struct backend_calls postgres_backend = {
    .open = open_database,
    .read_row = read_row,
    .end_reading = end_reading,
    .blame_damage = blame_damage,
    .accept = accept_load,
    .commit = commit,
    .tidy = tidy,
    .close = close_database,
};
