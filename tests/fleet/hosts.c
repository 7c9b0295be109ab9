#include "tests/fleet/hosts.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MOST_FLAGS 24

static const char *required(const char *variable)
{
    const char *value = getenv(variable);
    if (!value)
        test_fail("run this under tests/fleet/database run --tcp --");
    return value;
}

const char *fleet_name(void)
{
    static char name[24];
    if (!name[0])
        snprintf(name, sizeof name, "t%d", getpid());
    return name;
}

struct daemon *host_new(const char *const *flags)
{
    struct daemon *host = daemon_new();
    const char *const *usual =
        ARGS(fleet_name(), "--socket", host->socket, "--takeover-after", "1m");
    const char **all = test_keep(calloc(MOST_FLAGS, sizeof *all));
    host->flags = all;
    while (*usual)
        *all++ = *usual++;
    while (flags && *flags)
        *all++ = *flags++;
    host->default_paths = true;
    setenv("TIMERD_TEST_DAEMON", FLEET_PATH, true);
    required("TIMERD_DATABASE");
    return host;
}

struct daemon *host_start(const char *const *flags)
{
    struct daemon *host = host_new(flags);
    daemon_launch(host);
    return host;
}

const char *host_refusal(const char *const *flags)
{
    struct daemon *host = host_new(flags);
    if (daemon_try_launch(host) || host->process->status == 0)
        test_fail("it was not refused:\n%s", daemon_log(host));
    return daemon_log(host);
}

const char *new_role(void)
{
    sql("CREATE ROLE %s LOGIN PASSWORD 'open sesame'", fleet_name());
    return test_format("postgresql://%s:open%%20sesame%s", fleet_name(),
                       strchr(required("TIMERD_DATABASE"), '@'));
}

static void disconnect(void *connection)
{
    PQfinish(connection);
}

PGconn *admin_connect(void)
{
    PGconn *connection = PQconnectdb(required("TIMERD_DATABASE_ADMIN"));
    if (PQstatus(connection) != CONNECTION_OK)
        test_fail("%s", PQerrorMessage(connection));
    test_defer(disconnect, connection);
    sql_on(connection,
           "SET search_path = timerd_%s; SET synchronous_commit = local;"
           "SET client_min_messages = error; SET timezone = 'UTC'",
           fleet_name());
    return connection;
}

PGconn *admin(void)
{
    static PGconn *connection;
    if (!connection)
        connection = admin_connect();
    return connection;
}

const char *sql_on(PGconn *connection, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    PGresult *result = PQexec(connection, test_keep(length < 0 ? NULL : text));
    if (PQresultStatus(result) != PGRES_COMMAND_OK && PQresultStatus(result) != PGRES_TUPLES_OK)
        test_fail("%.200s: %s", text, PQerrorMessage(connection));
    const bool has_value = PQntuples(result) > 0 && PQnfields(result) > 0;
    const char *value = test_format("%s", has_value ? PQgetvalue(result, 0, 0) : "");
    PQclear(result);
    return value;
}

void restore_dump(int version)
{
    sql_on(admin_connect(), "SET ROLE timerd; %s; ALTER SCHEMA timerd_dump RENAME TO timerd_%s",
           read_file(test_format("%s/tests/fleet/schema-%d.sql", source_root, version), NULL),
           fleet_name());
}

bool backend_waits_for(const char *event)
{
    return sql("SELECT pid FROM pg_stat_activity WHERE wait_event = '%s'", event)[0] != '\0';
}

pid_t active_pid(const struct daemon *host)
{
    for (const nanos since = monotonic_now();; wait_a_moment(since, "an active host")) {
        struct client *client = client_connect(host);
        const json_t *result = json_object_get(try_call(client, "daemon.info", "{}"), "result");
        client_close(client);
        if (result)
            return (pid_t)integer_at(result, "fleet.active.pid");
    }
}
