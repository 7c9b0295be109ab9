#include "daemon/store/postgres/tables.h"

#include <inttypes.h>

#include "daemon/store/postgres/save.h"

/* Each has one row. The fence is apart from the heartbeat, so that a long commit holds up none.
 * Row security with no policy hides the key even from a role that is granted every table. */
static const char election_tables[] =
    "CREATE TABLE version (version integer NOT NULL);"
    "CREATE TABLE fence (epoch bigint NOT NULL, token uuid NOT NULL, since timestamptz NOT NULL);"
    "CREATE TABLE active (host text, pid bigint, address text, takeover_after bigint,"
    " backend integer, heartbeat timestamptz);"
    "CREATE TABLE secret (key bytea);"
    "REVOKE ALL ON secret FROM PUBLIC; ALTER TABLE secret ENABLE ROW LEVEL SECURITY;"
    "INSERT INTO fence VALUES (0, gen_random_uuid(), now());"
    "INSERT INTO active DEFAULT VALUES; INSERT INTO secret DEFAULT VALUES;"
    "CREATE FUNCTION check_fence(our_epoch bigint, our_token uuid) RETURNS void"
    " LANGUAGE plpgsql AS $$\nBEGIN\n"
    "  PERFORM FROM fence WHERE epoch = our_epoch AND token = our_token FOR SHARE;\n"
    "  IF NOT FOUND THEN RAISE 'another host has taken over'; END IF;\nEND $$;";

static const char first_anchor[] =
    "INSERT INTO anchor (id, boottime, monotonic, realtime, boottime_offset, monotonic_offset,"
    " id_mark, serial_mark) VALUES (1, 0, 0, 0, 0, 0, 0, 0);";

static const char overview[] =
    "CREATE VIEW overview AS SELECT id, name, clock,"
    " CASE WHEN coalesce(flags, '') !~ 'paused|held|exhausted|withdrawn' THEN"
    "  to_timestamp((due::numeric + (SELECT CASE clock WHEN 'realtime' THEN 0"
    "   WHEN 'boottime' THEN realtime - boottime WHEN 'monotonic' THEN realtime - monotonic END"
    "   FROM anchor)) / 1e9) END AS due,"
    " every / 1000 * interval '1 microsecond' AS every, expression, zone, flags, queue,"
    " state AS job, outcome AS last_outcome, payload"
    " FROM (SELECT id, name, clock, queue, payload, coalesce(progress.due, timers.due) AS due,"
    "  CASE WHEN progress.id ISNULL THEN timers.flags ELSE progress.flags END AS flags"
    "  FROM timers LEFT JOIN progress USING (id)) AS standing"
    " LEFT JOIN terms USING (id) LEFT JOIN jobs USING (id)"
    " LEFT JOIN (SELECT id, outcome FROM last_runs) AS last USING (id);";

/* Rows that are written again and again get room in their own page, which spares the index. */
static void add_table(struct buffer *text, enum relation relation)
{
    const struct relation_shape *shape = &relation_shapes[relation];
    const bool is_rewritten = relation == RELATION_PROGRESS || relation == RELATION_JOBS;
    buffer_printf(text, "CREATE TABLE %s (", shape->name);
    for (int i = 0; i < shape->columns; i++)
        buffer_printf(text, "%s %s, ", shape->column[i].name,
                      shape->column[i].type == CELL_TEXT ? "text COLLATE \"C\"" : "bigint");
    buffer_printf(text, "PRIMARY KEY (%s", shape->column[0].name);
    if (shape->key_columns > 1)
        buffer_printf(text, ", %s", shape->column[1].name);
    /* Giving back empty pages takes a lock that would hold commits up. */
    buffer_printf(text, ")) WITH (vacuum_truncate = off%s);",
                  is_rewritten ? ", fillfactor = 45" : "");
}

/* It is one transaction, so a failure leaves nothing behind. */
static bool create(struct sql *sql, const char *fleet, bool has_schema)
{
    struct buffer text = {0};
    if (!has_schema)
        buffer_printf(&text, "CREATE SCHEMA \"timerd_%s\";", fleet);
    buffer_printf(&text, "%sINSERT INTO version VALUES (%d);", election_tables, TABLES_VERSION);
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        add_table(&text, relation);
    buffer_printf(&text, "%s%s", first_anchor, overview);
    save_define(&text);
    const bool is_made = sql_do(sql, buffer_string(&text), NULL);
    buffer_free(&text);
    return is_made;
}

static bool check_version(struct sql *sql, const char *fleet)
{
    PGresult *row = sql_row(sql, "SELECT version FROM version", NULL);
    if (!row)
        return false;
    const int64_t version = sql_integer(row, 0);
    PQclear(row);
    return version == TABLES_VERSION ||
           SQL_DENY(sql,
                    "the schema timerd_%s has version %" PRId64
                    ", and this timerd-fleet knows only "
                    "%d. It was left as it is; install a newer timerd-fleet on this host",
                    fleet, version, TABLES_VERSION);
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

bool tables_prepare(struct sql *sql, const char *fleet)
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
    return finding == FOUND_FLEET && check_version(sql, fleet);
}
