#include "daemon/store/postgres/schema.h"

#include "daemon/store/postgres/save.h"

/* The build makes these from the .sql files. */
extern const unsigned char schema_1[], schema_2_control[], schema_2_data[];

/* Each step leads to its version. */
static const struct {
    int version;
    const unsigned char *sql;
} steps[] = {{1, schema_1}, {2, schema_2_data}, {2, schema_2_control}};

void schema_add_steps(struct buffer *text, int64_t from)
{
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (steps[i].version > from)
            buffer_add(text, text_of((const char *)steps[i].sql));
    buffer_printf(text, "UPDATE version SET version = %d; DROP FUNCTION IF EXISTS save;",
                  SCHEMA_VERSION);
    save_define(text);
}

/* It is one transaction, so a failure leaves nothing behind. */
static bool create(struct sql *sql, const char *fleet, bool has_schema)
{
    struct buffer text = {0};
    if (!has_schema)
        buffer_printf(&text, "CREATE SCHEMA \"timerd_%s\";", fleet);
    schema_add_steps(&text, 0);
    const bool is_made = sql_do(sql, buffer_string(&text), NULL);
    buffer_free(&text);
    return is_made;
}

enum finding {
    FOUND_FAULT,
    FOUND_NOTHING,
    FOUND_EMPTY_SCHEMA,
    FOUND_FLEET,
};

static enum finding look(struct sql *sql, const char *fleet)
{
    PGresult *result =
        sql_query(sql,
                  "SELECT pg_has_role(nspowner, 'USAGE')::int, (SELECT count(*) FROM pg_class"
                  " WHERE relnamespace = n.oid AND relname = 'fence'), nspowner::regrole"
                  " FROM pg_namespace AS n WHERE nspname = ('timerd_' || $1)::name",
                  SQL_VALUES(fleet));
    enum finding finding = FOUND_FAULT;
    if (result && PQntuples(result) == 0)
        finding = FOUND_NOTHING;
    else if (result && sql_integer(result, 0))
        finding = sql_integer(result, 1) ? FOUND_FLEET : FOUND_EMPTY_SCHEMA;
    else if (result)
        (void)SQL_DENY(sql,
                       "permission denied: the schema timerd_%s belongs to the role %s, and this "
                       "host is %s; use the owner's role on every host",
                       fleet, PQgetvalue(result, 0, 2), PQuser(sql->connection));
    PQclear(result);
    return finding;
}

bool schema_prepare(struct sql *sql, const char *fleet)
{
    enum finding finding = look(sql, fleet);
    if (finding == FOUND_NOTHING || finding == FOUND_EMPTY_SCHEMA) {
        if (create(sql, fleet, finding == FOUND_EMPTY_SCHEMA))
            return true;
        /* Of hosts that start together, all but one fail there. */
        const struct fault cause = sql->fault;
        finding = look(sql, fleet);
        sql->fault = cause;
    }
    return finding == FOUND_FLEET;
}
