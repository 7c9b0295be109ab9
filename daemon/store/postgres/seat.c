#include "daemon/store/postgres/seat.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "daemon/store/postgres/schema.h"
#include "proto/buffer.h"

/* The second half of each lock's key. */
#define SEAT "0"
#define PRESENCE "1"
#define EPOCH_LOCK(epoch) "(2 + " epoch " % 1000000000)::int"

#define IN_THIS_DATABASE                                                                           \
    "database = (SELECT oid FROM pg_database WHERE datname = current_database())"
/* $1 is the schema. */
#define HOLDERS_OF(lock)                                                                           \
    "pg_locks WHERE locktype = 'advisory' AND granted AND classid = $1::oid AND objid = " lock     \
    " AND objsubid = 2 AND " IN_THIS_DATABASE
#define NANOS_OF(time) "(extract(epoch FROM " time ") * 1e9)::bigint"

#define LOCK_TIMED_OUT "55P03"
#define CLAIM_TRIES 5
#define MIGRATION_PATIENCE (30 * MINUTE)

static bool check_version(struct seat *seat)
{
    PGresult *row = sql_row(&seat->sql, "SELECT version, current_schema() FROM version", NULL);
    if (!row)
        return false;
    seat->version = sql_integer(row, 0);
    if (seat->version > SCHEMA_VERSION)
        (void)SQL_DENY(&seat->sql,
                       "the schema %s has version %" PRId64 ", and this timerd-fleet knows only %d."
                       " It was left as it is; install a newer timerd-fleet on this host",
                       PQgetvalue(row, 0, 1), seat->version, SCHEMA_VERSION);
    PQclear(row);
    return seat->version <= SCHEMA_VERSION;
}

bool seat_join(struct seat *seat, const struct login *login)
{
    struct sql *sql = &seat->sql;
    if (!login_open(sql, login) || !schema_prepare(sql, login->fleet) || !check_version(seat))
        return false;
    /* Nothing here needs to outlast a crash, and a heartbeat must not wait for a replica. The
     * winner's first commit, on the store's connection, waits for all that came before it. */
    PGresult *row =
        sql_row(sql,
                "SET synchronous_commit = off; SET lock_timeout = '200ms';"
                "SELECT oid, pg_backend_pid(), pg_advisory_lock_shared(oid::int, " PRESENCE ")"
                " FROM pg_namespace WHERE nspname = current_schema()",
                NULL);
    if (!row)
        return false;
    snprintf(seat->schema, sizeof seat->schema, "%s", PQgetvalue(row, 0, 0));
    seat->backend = sql_integer(row, 1);
    PQclear(row);
    return true;
}

#define LEADER_COLUMNS "epoch, token, host, active.pid, address, takeover_after, encode(key, 'hex')"
enum {
    LEADER_COLUMN_COUNT = 7
};

static void read_leader(const PGresult *row, struct leader *leader)
{
    *leader = (struct leader){.epoch = sql_integer(row, 0),
                              .pid = sql_integer(row, 3),
                              .takeover_after = sql_integer(row, 5)};
    snprintf(leader->token, sizeof leader->token, "%s", PQgetvalue(row, 0, 1));
    snprintf(leader->host, sizeof leader->host, "%s", PQgetvalue(row, 0, 2));
    snprintf(leader->address, sizeof leader->address, "%s", PQgetvalue(row, 0, 4));
    const char *digits = PQgetvalue(row, 0, 6);
    for (size_t i = 0; i < KEY_BYTES && digits[0]; i++, digits += 2)
        leader->key[i] = (unsigned char)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
}

bool seat_look(struct seat *seat, struct sighting *sighting)
{
    PGresult *row =
        sql_row(&seat->sql,
                "SELECT " LEADER_COLUMNS ", pg_backend_pid(),"
                " pg_try_advisory_lock($1::oid::int, " SEAT ")::int, (SELECT pid FROM " HOLDERS_OF(
                    SEAT) "),"
                          " backend, " NANOS_OF("heartbeat") ", " NANOS_OF(
                              "clock_timestamp()") ", version FROM fence, active, secret, version",
                SQL_VALUES(seat->schema));
    if (!row)
        return false;
    read_leader(row, &sighting->leader);
    int column = LEADER_COLUMN_COUNT;
    const int64_t backend = sql_integer(row, column++);
    sighting->is_ours = sql_integer(row, column++) != 0;
    sighting->holder = sql_integer(row, column++);
    sighting->has_claimed = sighting->holder == sql_integer(row, column++);
    sighting->heartbeat = sql_integer(row, column++);
    sighting->now = sql_integer(row, column++);
    const bool has_migrated = sql_integer(row, column) != seat->version;
    PQclear(row);
    /* The lock was taken after the statement's snapshot, so its holder asks again. */
    if ((has_migrated || sighting->is_ours) && !check_version(seat))
        return false;
    return backend == seat->backend || login_refuse_pooler(&seat->sql);
}

/* The timeout is caught there, or it would fill the database's log. */
bool seat_wait(struct seat *seat, int64_t epoch, nanos longest)
{
    char text[320];
    snprintf(text, sizeof text,
             "DO $$ DECLARE epoch bigint = %" PRId64 "; BEGIN SET LOCAL lock_timeout = %" PRId64 ";"
             " PERFORM pg_advisory_xact_lock_shared(%s::oid::int, %s);"
             " EXCEPTION WHEN lock_not_available OR query_canceled THEN END $$",
             epoch, longest / MILLISECOND + 1, seat->schema, EPOCH_LOCK("epoch"));
    return sql_do(&seat->sql, text, NULL) || strcmp(seat->sql.state, LOCK_TIMED_OUT) == 0;
}

bool seat_evict(struct seat *seat, const struct sighting *sighting)
{
    char holder[24];
    char heartbeat[24];
    snprintf(holder, sizeof holder, "%" PRId64, sighting->holder);
    snprintf(heartbeat, sizeof heartbeat, "%" PRId64, sighting->heartbeat);
    return sql_do(&seat->sql,
                  "SELECT pg_terminate_backend(pid) FROM " HOLDERS_OF(
                      SEAT) " AND pid = $2"
                            " AND (SELECT " NANOS_OF("heartbeat") " FROM active) = $3",
                  SQL_VALUES(seat->schema, holder, heartbeat));
}

/* A commit holds the fence's row until it ends, which for a frozen host is never. */
static const char fence_off[] =
    "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE relation = 'fence'::regclass"
    " AND mode = 'RowShareLock' AND pid <> pg_backend_pid() AND " IN_THIS_DATABASE ";"
    "SELECT FROM fence FOR UPDATE;";

/* The anchor is as old as the last commit, but its host was active until its last heartbeat. */
static const char bring_anchor_forward[] =
    "UPDATE anchor SET boottime = boottime + beat - realtime,"
    " monotonic = monotonic + beat - realtime, realtime = beat"
    " FROM fence, (SELECT " NANOS_OF(
        "heartbeat") " AS beat FROM active) AS last"
                     " WHERE boot_id = token::text AND wall_was_set = 1 AND beat > realtime;";

/* A replica that was promoted may lack the last tenure's commits, and so the numbers that it
 * reserved. No tenure uses more than one of each in a microsecond. The bound is for a clock that
 * has jumped. */
static const char move_numbers_on[] =
    "UPDATE anchor SET id_mark = id_mark + gap, serial_mark = serial_mark + gap"
    " FROM (SELECT least(greatest(extract(epoch FROM clock_timestamp() - since), 0), 1e7) * 1e6"
    " AS gap FROM fence) AS last WHERE serial_mark > 0;";

/* The key is drawn in the database, so that no log of statements can hold it. */
static const char draw[] =
    "UPDATE fence SET epoch = epoch + 1, token = gen_random_uuid(), since = clock_timestamp();"
    "UPDATE secret SET key = sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())"
    " || uuid_send(gen_random_uuid()));";

static void add_literal(struct buffer *text, const struct sql *sql, const char *value)
{
    char *literal = PQescapeLiteral(sql->connection, value, strlen(value));
    buffer_add(text, text_of(literal));
    text->failed |= !literal;
    PQfreemem(literal);
}

/* It is all one message, so a host that freezes cannot leave it half done. */
bool seat_claim(struct seat *seat, struct leader *leader)
{
    struct sql *sql = &seat->sql;
    struct buffer text = {0};
    const nanos patience = sql->patience;
    buffer_add(&text, text_of(fence_off));
    if (seat->version < SCHEMA_VERSION) {
        /* With these locked, no standby can judge this host silent, however long it takes. */
        buffer_add(&text, TEXT("SET LOCAL lock_timeout = '2s'; LOCK fence, active;"));
        schema_add_steps(&text, seat->version);
        sql->patience = MIGRATION_PATIENCE;
    }
    buffer_printf(&text, "%s%s%sUPDATE active SET host = ", bring_anchor_forward, move_numbers_on,
                  draw);
    add_literal(&text, sql, leader->host);
    buffer_add(&text, TEXT(", address = "));
    add_literal(&text, sql, leader->address);
    buffer_printf(&text,
                  ", pid = %" PRId64 ", takeover_after = %" PRId64 ","
                  " backend = pg_backend_pid(), heartbeat = clock_timestamp();"
                  "SELECT " LEADER_COLUMNS ", pg_advisory_lock(%s::oid::int, %s)"
                  " FROM fence, active, secret",
                  leader->pid, leader->takeover_after, seat->schema, EPOCH_LOCK("epoch"));
    PGresult *row;
    int tries = 0;
    do
        row = sql_row(sql, buffer_string(&text), NULL);
    while (!row && strcmp(sql->state, LOCK_TIMED_OUT) == 0 && ++tries < CLAIM_TRIES);
    buffer_free(&text);
    sql->patience = patience;
    if (!row)
        return false;
    seat->version = SCHEMA_VERSION;
    read_leader(row, leader);
    PQclear(row);
    return true;
}

bool seat_beat(struct seat *seat, const struct leader *leader, struct heartbeat *heartbeat)
{
    PGresult *result = sql_query(&seat->sql,
                                 "UPDATE active SET heartbeat = clock_timestamp() FROM fence"
                                 " WHERE token = $2 AND backend = pg_backend_pid()"
                                 " RETURNING (SELECT count(*) FROM " HOLDERS_OF(
                                     PRESENCE) "), " NANOS_OF("clock_timestamp()"),
                                 SQL_VALUES(seat->schema, leader->token));
    if (!result)
        return false;
    const bool is_ours = PQntuples(result) == 1;
    if (is_ours)
        *heartbeat = (struct heartbeat){sql_integer(result, 1), (uint32_t)sql_integer(result, 0)};
    PQclear(result);
    return is_ours || SQL_FAIL(&seat->sql, "another host has taken over");
}
