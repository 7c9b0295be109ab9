#include "daemon/store/postgres/login.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "proto/text.h"

#define OLDEST_SERVER 150000
#define POOLER_PROBES 4

/* What comes before dbname is a default, which the URI overrides. Without the timeouts and
 * keepalives, a cut link goes unnoticed for many minutes. */
#define KEYWORDS                                                                                   \
    SQL_VALUES("connect_timeout", "tcp_user_timeout", "keepalives_idle", "keepalives_interval",    \
               "target_session_attrs", "fallback_application_name", "dbname", "client_encoding")
#define VALUES(login)                                                                              \
    SQL_VALUES("3", "10000", "5", "1", "read-write", "timerd-fleet", (login)->uri, "UTF8")

/* A role's or a database's own settings must not weaken a commit, or end a long wait. Plans are
 * made once, perhaps while the tables are empty, so they are held to the indexes. */
static const char settings[] =
    "SET tcp_user_timeout = '10s'; SET tcp_keepalives_idle = 5; SET tcp_keepalives_interval = 1;"
    "SET statement_timeout = 0; SET lock_timeout = '5s'; SET idle_session_timeout = 0;"
    "SET idle_in_transaction_session_timeout = '1min'; SET client_min_messages = warning;"
    "SET default_transaction_isolation = 'read committed'; SET jit = off;"
    "SET plan_cache_mode = force_generic_plan; SET enable_seqscan = off;"
    "SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_bitmapscan = off;"
    "SET enable_sort = off; SET max_parallel_workers_per_gather = 0; SET work_mem = '32MB';"
    "SELECT set_config('transaction_timeout', '0', false)"
    " WHERE current_setting('transaction_timeout', true) <> '0';"
    "SELECT set_config('synchronous_commit', 'on', false)"
    " WHERE current_setting('synchronous_commit') <> 'remote_apply'";

/* With an unescaped @ or /, a piece of the password is read as one of these, and libpq's messages
 * would show it. */
static bool may_hold_password(const PQconninfoOption *option)
{
    const char *value = option->val ? option->val : "";
    if (strcmp(option->keyword, "port") == 0)
        return value[strspn(value, "0123456789, ")] != '\0';
    if (strcmp(option->keyword, "host") == 0)
        return value[0] && value[0] != '/' && strchr(value + 1, '@');
    return strcmp(option->keyword, "dbname") == 0 && strchr(value, '@');
}

bool login_check_uri(const char *uri, struct fault *fault)
{
    PQconninfoOption *options = PQconninfoParse(uri, NULL);
    bool is_sound = options != NULL;
    for (const PQconninfoOption *option = options; is_sound && option->keyword; option++)
        is_sound = !may_hold_password(option);
    PQconninfoFree(options);
    return is_sound ||
           REFUSE_VALUE(fault, "the database's URI cannot be read; write it as "
                               "postgresql://USER:PASSWORD@HOST:PORT/DATABASE?sslmode=verify-full, "
                               "with %%40 for @, %%2F for / and %%25 for %% in the password");
}

/* "" if it is not set. */
static const char *value_in(const PQconninfoOption *options, const char *keyword)
{
    for (const PQconninfoOption *option = options; option && option->keyword; option++)
        if (strcmp(option->keyword, keyword) == 0 && option->val)
            return option->val;
    return "";
}

/* Whether each of a list of hosts is a Unix socket or loopback. An empty one is the first. */
static bool are_all_local(const char *hosts)
{
    for (size_t length; *hosts; hosts += length + (hosts[length] == ',')) {
        length = strcspn(hosts, ",");
        char host[INET6_ADDRSTRLEN];
        snprintf(host, sizeof host, "%.*s", (int)length, hosts);
        struct in_addr four;
        struct in6_addr six;
        if (length > 0 && !strchr("/@", host[0]) && strcmp(host, "localhost") != 0 &&
            !(inet_pton(AF_INET, host, &four) == 1 && ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET) &&
            !(inet_pton(AF_INET6, host, &six) == 1 && IN6_IS_ADDR_LOOPBACK(&six)))
            return false;
    }
    return true;
}

/* libpq takes each setting from the URI, or else its service file, or else the environment. So a
 * default that is put in the environment yields to every explicit choice. */
void login_choose_sslmode(const char *uri)
{
    PQconninfoOption *given = PQconninfoParse(uri, NULL);
    if (value_in(given, "service")[0])
        setenv("PGSERVICE", value_in(given, "service"), true);
    PQconninfoOption *usual = PQconndefaults();
    const char *names = value_in(value_in(given, "host")[0] ? given : usual, "host");
    const char *addresses = value_in(value_in(given, "hostaddr")[0] ? given : usual, "hostaddr");
    const bool needs_no_name = addresses[0] && !strchr(addresses, ',');
    if (!given || !usual || !are_all_local(addresses) || !(needs_no_name || are_all_local(names)))
        setenv("PGSSLMODE", "verify-full", false);
    PQconninfoFree(given);
    PQconninfoFree(usual);
}

/* A commit whose wait is cancelled succeeds, with a warning that has no code of its own. */
static void note_warning(void *sql, const PGresult *notice)
{
    const char *source = PQresultErrorField(notice, PG_DIAG_SOURCE_FILE);
    if (source && strstr(source, "syncrep"))
        ((struct sql *)sql)->is_unreplicated = true;
}

static bool try_connecting(struct sql *sql, const struct login *login)
{
    sql_close(sql);
    sql->is_unreplicated = false;
    sql->connection = PQconnectdbParams(KEYWORDS, VALUES(login), true);
    if (PQstatus(sql->connection) != CONNECTION_OK || PQsetnonblocking(sql->connection, true) < 0)
        return sql_blame_connection(sql, "cannot connect to the database");
    PQsetNoticeReceiver(sql->connection, note_warning, sql);
    return true;
}

/* libpq gives no code for a failed connection, and the server's words may be in any language. But
 * a verbose message has the code, so a failed connection is tried once more in that mode. */
static bool is_turned_away(PGconn *connection)
{
    /* A wrong password, role or pg_hba.conf; no such database; no right to connect to it. */
    static const char *const codes[] = {" 28P01: ", " 28000: ", " 3D000: ", " 42501: "};
    PQsetErrorVerbosity(connection, PQERRORS_VERBOSE);
    PQreset(connection);
    for (size_t i = 0; i < COUNT_OF(codes); i++)
        if (strstr(PQerrorMessage(connection), codes[i]))
            return true;
    return PQconnectionNeedsPassword(connection);
}

/* Only what waiting cannot mend is denied. A lack of a primary, or of a free connection, is not. */
static bool connect_or_advise(struct sql *sql, const struct login *login)
{
    if (try_connecting(sql, login))
        return true;
    const struct fault cause = sql->fault;
    const PGPing ping = PQpingParams(KEYWORDS, VALUES(login), true);
    if (ping == PQPING_NO_ATTEMPT)
        return SQL_DENY(sql, "%s; check the URI", cause.message);
    if (ping == PQPING_OK && is_turned_away(sql->connection))
        return SQL_DENY(sql, "%s; check the URI's role, password and database, and pg_hba.conf",
                        cause.message);
    if (strstr(cause.message, "SSL") || strstr(cause.message, "certificate"))
        return SQL_FAIL(sql, "%s; give the URI an sslrootcert, or choose another sslmode there",
                        cause.message);
    return SQL_FAIL(sql, "%s; %s", cause.message,
                    ping == PQPING_OK
                        ? "waiting for a primary that has a free connection"
                        : "check the URI's host and port, and that the primary is up");
}

bool login_refuse_pooler(struct sql *sql)
{
    return SQL_DENY(sql, "the database is behind a pooler in transaction or statement mode, where "
                         "two hosts could both be elected; connect directly, or in session mode");
}

/* 0 on failure. */
static int64_t backend_after(struct sql *sql, const char *text)
{
    PGresult *row = sql_row(sql, text, NULL);
    const int64_t backend = row ? sql_integer(row, 0) : 0;
    PQclear(row);
    return backend;
}

/* A pooler makes up the process id that it gives libpq. One in session mode is harmless, so a
 * second connection then tries to take the first one's backend from it. */
static bool check_no_pooling(struct sql *sql, const struct login *login)
{
    const int64_t ours = backend_after(sql, "SELECT pg_backend_pid()");
    if (ours == 0 || ours == PQbackendPID(sql->connection))
        return ours != 0;
    struct sql rival = {.interrupt = sql->interrupt, .patience = sql->patience};
    bool is_sound = try_connecting(&rival, login);
    bool is_pooled = false;
    for (int i = 0; i < POOLER_PROBES && is_sound && !is_pooled; i++) {
        const int64_t theirs = backend_after(&rival, "SELECT pg_backend_pid()");
        const int64_t again = theirs ? backend_after(sql, "SELECT pg_backend_pid()") : 0;
        is_sound = again != 0;
        is_pooled = is_sound && (theirs == ours || again != ours);
    }
    if (rival.fault.message[0])
        sql->fault = rival.fault;
    sql_close(&rival);
    return is_pooled ? login_refuse_pooler(sql) : is_sound;
}

static bool check_server(struct sql *sql)
{
    if (PQserverVersion(sql->connection) < OLDEST_SERVER)
        return SQL_DENY(sql, "the database is PostgreSQL %d; a fleet needs 15 or later",
                        PQserverVersion(sql->connection) / 10000);
    const char *encoding = PQparameterStatus(sql->connection, "server_encoding");
    if (encoding && strcmp(encoding, "UTF8") != 0 && strcmp(encoding, "SQL_ASCII") != 0)
        return SQL_DENY(sql,
                        "the database's encoding is %s, which cannot hold every name; use one made "
                        "with createdb --encoding UTF8 --template template0",
                        encoding);
    return true;
}

bool login_open(struct sql *sql, const struct login *login)
{
    return connect_or_advise(sql, login) && check_server(sql) && check_no_pooling(sql, login) &&
           sql_do(sql,
                  sql_format(sql, "%s; SET search_path = \"timerd_%s\", pg_temp", settings,
                             login->fleet),
                  NULL);
}
