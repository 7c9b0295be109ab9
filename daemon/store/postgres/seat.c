#include "daemon/store/postgres/seat.h"

#include <inttypes.h>

#include "daemon/store/postgres/schema.h"

/* The second half of each lock's key. The view `membership` knows PRESENCE too. */
#define SEAT "0"
#define PRESENCE "1"
#define EPOCH_LOCK(epoch) "(2 + " epoch " %% 1000000000)::int"
#define WRITER_LOCK(epoch) "(1000000002 + " epoch " %% 1000000000)::int"

/* clang-format off */
#define IN_THIS_DATABASE "database = (SELECT oid FROM pg_database WHERE datname = current_database())"
#define HOLDERS_OF(schema, lock) \
    "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted AND classid = " schema \
    " AND objid = " lock " AND objsubid = 2 AND " IN_THIS_DATABASE
#define OUR_SCHEMA "(SELECT oid FROM pg_namespace WHERE nspname = current_schema())"

/* Backends belong to the role that logged in, so one that has `SET role` steps out of it to end
 * those whose pids the query gives. */
#define TERMINATE(query) \
    "DO $$ DECLARE pids int[] = ARRAY(" query "); acting text = current_setting('role'); BEGIN" \
    " SET LOCAL ROLE NONE; PERFORM pg_terminate_backend(pid) FROM unnest(pids) AS pid;" \
    " PERFORM set_config('role', acting, true); END $$;"

/* It holds for every version of the schema, since a host that waits to migrate one looks too. */
static const char look[] =
    "SELECT epoch, token, host, address, takeover_after, to_jsonb(active) ->> 'key',"
    " to_jsonb(active) ->> 'is_serving', to_jsonb(active) ->> 'trouble',"
    " CASE WHEN %s THEN pg_try_advisory_lock(%" PRId64 "::oid::int, " SEAT ")::int END,"
    " (" HOLDERS_OF("%" PRId64, SEAT) "), backend, " SQL_NANOS("heartbeat") ","
    " " SQL_NANOS("clock_timestamp()") ", pg_backend_pid(), fence.tableoid, version"
    " FROM fence, active, version";

enum look_column {
    LOOK_EPOCH, LOOK_TOKEN, LOOK_HOST, LOOK_ADDRESS, LOOK_TAKEOVER_AFTER, LOOK_KEY,
    LOOK_IS_SERVING, LOOK_TROUBLE, LOOK_IS_OURS, LOOK_HOLDER, LOOK_LEADERS_BACKEND, LOOK_HEARTBEAT,
    LOOK_NOW, LOOK_OUR_BACKEND, LOOK_FENCE, LOOK_VERSION,
};

/* The timeout is caught there, or it would fill the database's log. */
static const char await_epoch[] =
    "DO $$ BEGIN SET LOCAL lock_timeout = %" PRId64 ";"
    " PERFORM pg_advisory_xact_lock_shared(%" PRId64 "::oid::int, " EPOCH_LOCK("%" PRId64) ");"
    " EXCEPTION WHEN lock_not_available OR query_canceled THEN END $$";

static const char evict[] =
    TERMINATE(HOLDERS_OF("%" PRId64, SEAT) " AND pid = %" PRId64
              " AND (SELECT " SQL_NANOS("heartbeat") " FROM active) = %" PRId64);

/* A commit holds the fence's row until it ends, which for a frozen host is never. */
static const char fence_off[] =
    TERMINATE("SELECT pid FROM pg_locks WHERE relation = 'fence'::regclass"
              " AND mode = 'RowShareLock' AND pid <> pg_backend_pid() AND " IN_THIS_DATABASE)
    "SELECT FROM fence FOR UPDATE;";

/* The anchor is as old as the last commit, but its host was active until its last heartbeat. */
static const char bring_anchor_forward[] =
    "UPDATE anchor SET boottime = boottime + beat - realtime,"
    " monotonic = monotonic + beat - realtime, realtime = beat"
    " FROM fence, (SELECT " SQL_NANOS("heartbeat") " AS beat FROM active) AS last"
    " WHERE boot_id = token::text AND wall_was_set = 1 AND beat > realtime;";

/* A promoted replica or a restored dump may lack the last tenure's commits, and so the numbers that
 * it reserved. No tenure uses more than one of each in a microsecond. The bound is for a clock that
 * has jumped. */
static const char move_numbers_on[] =
    "UPDATE anchor SET id_mark = id_mark + gap, serial_mark = serial_mark + gap"
    " FROM (SELECT least(greatest(extract(epoch FROM clock_timestamp() - since), 0), 1e7) * 1e6"
    " AS gap FROM fence) AS last WHERE serial_mark > 0;";

static const char take_office[] =
    ", pid = %" PRId64 ", takeover_after = %" PRId64 ", backend = pg_backend_pid(),"
    " heartbeat = clock_timestamp(), is_serving = false, trouble = '';"
    "UPDATE fence SET epoch = epoch + 1, token = gen_random_uuid(), since = clock_timestamp();"
    "SELECT epoch, token, pg_advisory_lock(%" PRId64 "::oid::int, " EPOCH_LOCK("epoch") ")"
    " FROM fence";

/* A dump that was taken in this very tenure has its token, but not its fence's oid. */
static const char beat[] =
    "UPDATE active SET heartbeat = clock_timestamp(), is_serving = $12, trouble = $13,"
    " memory = coalesce(nullif($14::bigint, 0), memory) FROM fence"
    " WHERE token = $11 AND backend = pg_backend_pid()"
    " RETURNING fence.tableoid, EXISTS (SELECT FROM requests)::int,"
    " (SELECT count(*) FROM (SELECT FROM refusals LIMIT 1000) AS first)";

static const char become_writer[] =
    "SELECT pg_advisory_lock(" OUR_SCHEMA "::int, " WRITER_LOCK("%" PRId64) ")";

static const char replace_writer[] =
    TERMINATE(HOLDERS_OF(OUR_SCHEMA, WRITER_LOCK("%" PRId64)))
    "SELECT pg_advisory_lock(" OUR_SCHEMA "::int, " WRITER_LOCK("%" PRId64) "),"
    " (SELECT count(*) FROM active WHERE backend IN ("
    HOLDERS_OF(OUR_SCHEMA, EPOCH_LOCK("%" PRId64)) " AND mode = 'ExclusiveLock'))";
/* clang-format on */

#define LOCK_TIMED_OUT "55P03"
#define CLAIM_TRIES 5
#define MIGRATION_PATIENCE (30 * MINUTE)

static bool check_version(struct seat *seat)
{
    PGresult *row = sql_row(
        &seat->sql, "SELECT version, to_jsonb(v) ->> 'origin', current_schema() FROM version AS v",
        NULL);
    if (!row)
        return false;
    seat->version = sql_integer(row, 0);
    const char *origin = PQgetvalue(row, 0, 1);
    const char *schema = PQgetvalue(row, 0, 2);
    bool is_sound = true;
    if (seat->version > SCHEMA_VERSION)
        is_sound = SQL_DENY(&seat->sql,
                            "the schema %s has version %" PRId64 ", and this timerd-fleet knows "
                            "only %d. It was left as it is; install a newer timerd-fleet on this "
                            "host",
                            schema, seat->version, SCHEMA_VERSION);
    else if (!seat->has_joined)
        SQL_COPY(seat->origin, origin);
    else if (origin[0] && strcmp(origin, seat->origin) != 0)
        is_sound = SQL_FAIL(&seat->sql,
                            "the schema %s was made anew, and is not the one that this host "
                            "joined; drop it and restore a backup, or restart this host to join it",
                            schema);
    PQclear(row);
    return is_sound;
}

bool seat_join(struct seat *seat, const struct login *login)
{
    struct sql *sql = &seat->sql;
    if (!login_open(sql, login) || !schema_prepare(sql, login->fleet, !seat->has_joined) ||
        !check_version(seat))
        return false;
    /* Nothing here needs to outlast a crash, and a heartbeat must not wait for a replica. The
     * winner's first commit, on the store's connection, waits for all that came before it. */
    PGresult *row = sql_row(sql,
                            "SET synchronous_commit = off; SET lock_timeout = '200ms';"
                            "SELECT oid, 'fence'::regclass::oid, pg_backend_pid(),"
                            " pg_advisory_lock_shared(oid::int, " PRESENCE ")"
                            " FROM pg_namespace WHERE nspname = current_schema()",
                            NULL);
    if (!row)
        return false;
    seat->schema = sql_integer(row, 0);
    seat->fence = sql_integer(row, 1);
    seat->backend = sql_integer(row, 2);
    PQclear(row);
    return true;
}

static bool blame_restore(struct seat *seat)
{
    return SQL_FAIL(&seat->sql, "the fleet's tables have been emptied or replaced");
}

static void read_sighting(const PGresult *row, struct sighting *sighting)
{
    *sighting = (struct sighting){
        .is_ours = sql_integer(row, LOOK_IS_OURS) != 0,
        .holder = sql_integer(row, LOOK_HOLDER),
        .heartbeat = sql_integer(row, LOOK_HEARTBEAT),
        .now = sql_integer(row, LOOK_NOW),
        .leader = {.epoch = sql_integer(row, LOOK_EPOCH),
                   .takeover_after = sql_integer(row, LOOK_TAKEOVER_AFTER),
                   .condition.is_serving = PQgetvalue(row, 0, LOOK_IS_SERVING)[0] == 't'},
    };
    sighting->has_claimed =
        sighting->holder != 0 && sighting->holder == sql_integer(row, LOOK_LEADERS_BACKEND);
    struct leader *leader = &sighting->leader;
    SQL_COPY(leader->token, PQgetvalue(row, 0, LOOK_TOKEN));
    SQL_COPY(leader->host, PQgetvalue(row, 0, LOOK_HOST));
    SQL_COPY(leader->address, PQgetvalue(row, 0, LOOK_ADDRESS));
    SQL_COPY(leader->key, PQgetvalue(row, 0, LOOK_KEY));
    if (sighting->has_claimed)
        SQL_COPY(leader->condition.trouble, PQgetvalue(row, 0, LOOK_TROUBLE));
}

bool seat_look(struct seat *seat, bool may_take, struct sighting *sighting)
{
    struct sql *sql = &seat->sql;
    const char *text =
        sql_format(sql, look, may_take ? "true" : "false", seat->schema, seat->schema);
    PGresult *row = seat->version == SCHEMA_VERSION
                        ? members_check_in(sql, seat->self, text, SQL_VALUES(NULL), &seat->roster)
                        : sql_query(sql, text, NULL);
    if (!row)
        return false;
    bool is_sound =
        (PQntuples(row) > 0 && sql_integer(row, LOOK_FENCE) == seat->fence) || blame_restore(seat);
    if (is_sound && sql_integer(row, LOOK_OUR_BACKEND) != seat->backend)
        is_sound = login_refuse_pooler(sql);
    if (is_sound)
        read_sighting(row, sighting);
    /* The lock was taken after the statement's snapshot, so its holder asks again. */
    if (is_sound && (sighting->is_ours || sql_integer(row, LOOK_VERSION) != seat->version))
        is_sound = check_version(seat);
    PQclear(row);
    return is_sound;
}

bool seat_wait(struct seat *seat, int64_t epoch, nanos longest)
{
    struct sql *sql = &seat->sql;
    const char *text = sql_format(sql, await_epoch, longest / MILLISECOND + 1, seat->schema, epoch);
    return sql_do(sql, text, NULL) || strcmp(sql->state, LOCK_TIMED_OUT) == 0;
}

bool seat_evict(struct seat *seat, const struct sighting *sighting)
{
    struct sql *sql = &seat->sql;
    return sql_do(sql, sql_format(sql, evict, seat->schema, sighting->holder, sighting->heartbeat),
                  NULL);
}

static void add_setting(struct buffer *text, const struct sql *sql, const char *before,
                        const char *value)
{
    char *literal = PQescapeLiteral(sql->connection, value, strlen(value));
    buffer_printf(text, "%s = %s", before, literal ? literal : "");
    text->failed |= !literal;
    PQfreemem(literal);
}

/* It is all one message, so a host that freezes cannot leave it half done. */
bool seat_claim(struct seat *seat, struct leader *leader)
{
    struct sql *sql = &seat->sql;
    const struct registration *self = seat->self;
    const nanos patience = sql->patience;
    struct buffer text = {0};
    buffer_add(&text, text_of(fence_off));
    if (seat->version < SCHEMA_VERSION) {
        /* With these locked, no standby can judge this host silent, however long it takes. */
        buffer_add(&text, TEXT("SET LOCAL lock_timeout = '2s'; LOCK fence, active;"));
        schema_add_steps(&text, seat->version);
        sql->patience = MIGRATION_PATIENCE;
    }
    buffer_printf(&text, "%s%s", bring_anchor_forward, move_numbers_on);
    add_setting(&text, sql, "UPDATE active SET host", self->host);
    add_setting(&text, sql, ", address", self->address);
    add_setting(&text, sql, ", key", self->key);
    buffer_printf(&text, take_office, self->pid, self->takeover_after, seat->schema);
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
    *leader = (struct leader){.epoch = sql_integer(row, 0), .takeover_after = self->takeover_after};
    SQL_COPY(leader->token, PQgetvalue(row, 0, 1));
    SQL_COPY(leader->host, self->host);
    SQL_COPY(leader->address, self->address);
    PQclear(row);
    return true;
}

bool seat_beat(struct seat *seat, const struct leader *leader, struct request_counts *requests)
{
    const struct condition *condition = &leader->condition;
    PGresult *result =
        members_check_in(&seat->sql, seat->self, beat,
                         SQL_VALUES(leader->token, condition->is_serving ? "true" : "false",
                                    condition->trouble, SQL_NUMBER((int64_t)condition->memory)),
                         &seat->roster);
    if (!result)
        return false;
    const bool is_ours =
        (PQntuples(result) > 0 || SQL_FAIL(&seat->sql, "another host has taken over")) &&
        (sql_integer(result, 0) == seat->fence || blame_restore(seat));
    if (is_ours)
        *requests = (struct request_counts){sql_integer(result, 1) != 0, sql_integer(result, 2)};
    PQclear(result);
    return is_ours;
}

bool seat_become_writer(struct sql *sql, int64_t epoch, bool replaces)
{
    if (!replaces)
        return sql_do(sql, sql_format(sql, become_writer, epoch), NULL);
    PGresult *row = sql_row(sql, sql_format(sql, replace_writer, epoch, epoch, epoch), NULL);
    const bool is_writer = row && (sql_integer(row, 1) > 0 || SQL_FAIL(sql, "lost the database"));
    PQclear(row);
    return is_writer;
}
