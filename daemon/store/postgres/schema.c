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
    buffer_add(&text, TEXT("UPDATE version SET origin = gen_random_uuid()"));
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

/* A restore makes all the tables, and gives each its primary key only once its rows are in. So the
 * schema is whole when no table of ours lacks its key. In version 1, the control tables had none.
 */
static const char survey[] =
    "WITH tables AS (SELECT relname, EXISTS (SELECT FROM pg_index WHERE indrelid = pg_class.oid"
    "  AND indisprimary) AS has_key FROM pg_class WHERE relkind = 'r' AND relnamespace ="
    "  (SELECT oid FROM pg_namespace WHERE nspname = ('timerd_' || $1)::name)),"
    " ours AS (SELECT * FROM tables WHERE relname = ANY (string_to_array($2, ' '))"
    "  OR relname IN ('version', 'fence', 'active', 'members', 'requests', 'refusals')"
    "  AND NOT EXISTS (SELECT FROM tables WHERE relname = 'secret'))"
    "SELECT pg_has_role(nspowner, 'USAGE')::int, nspowner::regrole, (SELECT count(*) FROM ours),"
    " (SELECT count(*) FROM ours WHERE NOT has_key)"
    " FROM pg_namespace WHERE nspname = ('timerd_' || $1)::name";

static enum finding look(struct sql *sql, const char *fleet)
{
    struct buffer names = {0};
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        buffer_printf(&names, "%s ", relation_shapes[relation].name);
    const char *list = buffer_string(&names);
    PGresult *result = sql_query(sql, list ? survey : NULL, SQL_VALUES(fleet, list));
    buffer_free(&names);
    if (!result)
        return FOUND_FAULT;
    enum finding finding = FOUND_FAULT;
    if (PQntuples(result) == 0)
        finding = FOUND_NOTHING;
    else if (!sql_integer(result, 0))
        (void)SQL_DENY(sql,
                       "permission denied: the schema timerd_%s belongs to the role %s, and this "
                       "host is %s; use the owner's role on every host",
                       fleet, PQgetvalue(result, 0, 1), PQuser(sql->connection));
    else if (sql_integer(result, 3) > 0)
        (void)SQL_FAIL(sql,
                       "the schema timerd_%s has tables with no primary key, as in the middle of a "
                       "restore; this host goes on once it is whole",
                       fleet);
    else
        finding = sql_integer(result, 2) > 0 ? FOUND_FLEET : FOUND_EMPTY_SCHEMA;
    PQclear(result);
    return finding;
}

bool schema_prepare(struct sql *sql, const char *fleet, bool may_create)
{
    const enum finding finding = look(sql, fleet);
    if (finding == FOUND_FAULT || finding == FOUND_FLEET)
        return finding == FOUND_FLEET;
    if (!may_create)
        return SQL_FAIL(sql,
                        "the schema timerd_%s, which this host had joined, is gone; restore it "
                        "from a backup, or restart every host to begin an empty fleet",
                        fleet);
    if (create(sql, fleet, finding == FOUND_EMPTY_SCHEMA))
        return true;
    /* Of hosts that start together, all but one fail there. */
    const struct fault cause = sql->fault;
    const bool is_there = look(sql, fleet) == FOUND_FLEET;
    sql->fault = cause;
    return is_there;
}
