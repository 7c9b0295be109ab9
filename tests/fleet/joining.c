/* What a host says when it cannot join, and that it then changes nothing. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/fleet/hosts.h"

static void expect_no_schema(void)
{
    ck_assert_str_eq(sql("SELECT current_schema()"), "");
}

static const struct {
    const char *const *flags;
    const char *advice;
} wrong_usages[] = {
    {ARGS("--database", "postgres:/me:hunter2@db"), "write it as postgresql://"},
    {ARGS("--database", "postgresql://me:x@hunter2@127.0.0.1/db"), "%40 for @"},
    {ARGS("--database", "postgresql://me:hunter2/x@127.0.0.1/db"), "%2F for /"},
    {ARGS("--database", "postgresql://me:hunter2%zz@127.0.0.1/db"), "%25 for %"},
    {ARGS("postgresql://me:hunter2@127.0.0.1/db"), "the URI goes after --database"},
    {ARGS("--databse=postgresql://me:hunter2@127.0.0.1/db"), "did you mean --database?"},
    {ARGS("--listen", "7400"), "give HOST:PORT"},
    {ARGS("--advertise", "127.0.0.1:7400"), "needs --listen"},
    {ARGS("--takeover-after", "1ms"), "from 200ms to 1h"},
    {ARGS("--max-memory", "lots"), "--max-memory: give a size"},
};

TEST_EACH(wrong_usage_gets_advice_and_never_shows_a_password, COUNT_OF(wrong_usages))
{
    const char *log = host_refusal(wrong_usages[_i].flags);
    expect_within(log, wrong_usages[_i].advice);
    ck_assert_ptr_null(strstr(log, "hunter2"));
}

TEST(a_name_that_sql_would_misread_is_refused)
{
    const struct process *host = process_run(ARGS(FLEET_PATH, "a\"b"), NULL);
    ck_assert_int_eq(host->status, 2);
    expect_within(host->err, "letters, digits, - and _");
}

TEST(a_wrong_password_is_refused)
{
    const char *uri =
        test_format("postgresql://timerd:hunter2@127.0.0.1:%s/postgres", PQport(admin()));
    const char *log = host_refusal(ARGS("--database", uri));
    expect_within(log, "password authentication failed");
    expect_within(log, "check the URI's role, password and database");
    ck_assert_ptr_null(strstr(log, "hunter2"));
    expect_no_schema();
}

TEST(a_host_waits_for_a_database_that_is_not_there)
{
    const char *folder = test_folder();
    const struct daemon *host = host_start(ARGS("--database", test_format("host=%s", folder)));
    expect_within(daemon_log(host), "check the URI's host and port");
    struct client *client = client_connect(host);
    expect_within(
        expect_refusal(client, "store_unavailable", NULL, "timer.set", "{'name':'a','after':1}"),
        folder);
    expect_refusal(client, "store_unavailable", NULL, "timer.set", "{'payload':'%60000d'}", 0);
    send_line(client, "{'jsonrpc':'2.0','method':'daemon.info'}");
    send_line(client, "[{'jsonrpc':'2.0','id':'x','method':'daemon.info'}]");
    expect_json(next_reply(client), "[{'id':'x','error':{'data':{'kind':'store_unavailable'}}}]");
    const struct process *check =
        process_run(ARGS(timerctl_path, "--socket", host->socket, "check"), NULL);
    ck_assert_int_eq(check->status, 1);
}

TEST(a_missing_privilege_is_named_and_an_empty_schema_will_do_instead)
{
    const char *const *flags = ARGS("--database", new_role());
    expect_within(host_refusal(flags),
                  test_format("GRANT CREATE ON DATABASE postgres TO %s", fleet_name()));
    expect_no_schema();

    sql("CREATE SCHEMA timerd_%s AUTHORIZATION %s", fleet_name(), fleet_name());
    const struct daemon *host = host_start(flags);
    call(client_connect(host), "timer.set", "{'name':'a','after':60}");
    size_t length;
    const char *command = read_file(test_format("/proc/%d/cmdline", host->process->pid), &length);
    ck_assert_ptr_nonnull(memmem(command, length, "--database", 10));
    ck_assert_ptr_null(memmem(command, length, "sesame", 6));
}

TEST(another_role_cannot_join)
{
    host_start(NULL);
    const char *uri = new_role();
    sql("GRANT pg_read_all_data TO %s", fleet_name());
    expect_within(host_refusal(ARGS("--database", uri)), "belongs to the role timerd");
    ck_assert_str_eq(sql("SELECT epoch FROM fence"), "1");
}

TEST(a_newer_schema_is_left_alone)
{
    daemon_stop(host_start(NULL));
    sql("UPDATE version SET version = version + 1");
    expect_within(host_refusal(NULL), "install a newer timerd-fleet");
    ck_assert_str_eq(sql("SELECT epoch FROM fence"), "1");
}

TEST(a_running_host_stops_once_the_schema_is_too_new)
{
    const struct daemon *active = host_start(NULL);
    struct daemon *standby = host_start(NULL);
    sql("UPDATE version SET version = version + 1");
    process_signal(active->process, SIGKILL);
    ck_assert_int_eq(process_wait(standby->process), 1);
    expect_within(daemon_log(standby), "install a newer timerd-fleet");
    ck_assert_str_eq(sql("SELECT epoch FROM fence"), "1");
    process_wait(active->process);
}

TEST(a_migration_waits_for_the_seat_and_is_whole_or_nothing)
{
    restore_dump(1);
    PGconn *older_host = admin_connect();
    sql_on(older_host, "SELECT pg_advisory_lock(current_schema()::regnamespace::oid::int, 0);"
                       "UPDATE active SET backend = pg_backend_pid(), heartbeat = now()");
    const struct daemon *host = host_start(NULL);
    ck_assert_str_eq(sql("SELECT version FROM version"), "1");

    sql("ALTER TABLE active ADD COLUMN only_row text");
    sql_on(older_host, "SELECT pg_advisory_unlock_all()");
    process_await(host->process, "already exists");
    ck_assert_str_eq(sql("SELECT concat(version, ' ', to_jsonb(fence) - 'token' - 'since')"
                         " FROM version, fence"),
                     "1 {\"epoch\": 1}");

    sql("ALTER TABLE active DROP COLUMN only_row");
    active_pid(host);
    ck_assert_str_eq(sql("SELECT version FROM version"), "2");
}

TEST(the_control_tables_cannot_hold_two_rows)
{
    host_start(NULL);
    for (const char *const *table = ARGS("version", "fence", "active"); *table; table++) {
        PGresult *result = PQexec(admin(), test_format("INSERT INTO %s TABLE %s", *table, *table));
        expect_within(PQresultErrorMessage(result), "duplicate key");
        PQclear(result);
    }
}

TEST(a_standby_that_could_never_listen_is_refused_at_its_start)
{
    host_start(NULL);
    expect_within(host_refusal(ARGS("--listen", sql("SELECT address FROM active"))),
                  "give --listen a free port");
}

TEST(hosts_that_start_together_make_one_schema_and_elect_one)
{
    struct daemon *hosts[3];
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        hosts[i] = host_new(NULL);
        hosts[i]->process = process_start(
            ARGS(FLEET_PATH, fleet_name(), "--socket", hosts[i]->socket, "--takeover-after", "1m"),
            NULL);
    }
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        process_await(hosts[i]->process, "in epoch 1");
    ck_assert_int_eq(active_pid(hosts[0]), active_pid(hosts[1]));
    ck_assert_int_eq(active_pid(hosts[0]), active_pid(hosts[2]));
}

/* Gives the URI that leads through it. */
static const char *start_pooler(const char *mode)
{
    setenv("PATH", test_format("%s:/usr/sbin", getenv("PATH")), true);
    require_program("pgbouncer");
    const char *folder = test_folder();
    ck_assert_int_eq(chmod(folder, 0777), 0);
    const char *settings = test_format("%s/pgbouncer.ini", folder);
    write_file(settings, test_format("[databases]\n"
                                     "postgres = host=127.0.0.1 port=%s user=timerd password=%s\n"
                                     "[pgbouncer]\n"
                                     "unix_socket_dir = %s\nauth_type = any\npool_mode = %s\n",
                                     PQport(admin()), PQpass(admin()), folder, mode));
    ck_assert_int_eq(chmod(settings, 0644), 0);
    const struct identity nobody = {.uid = 65534, .gid = 65534};
    process_await(process_start(ARGS("pgbouncer", settings),
                                &(struct process_options){.as = geteuid() == 0 ? &nobody : NULL}),
                  "process up");
    return test_format("host=%s port=6432 dbname=postgres user=timerd", folder);
}

TEST_EACH(a_pooler_that_shares_backends_is_refused, 2)
{
    const char *uri = start_pooler(_i == 0 ? "transaction" : "statement");
    expect_within(host_refusal(ARGS("--database", uri)), "connect directly, or in session mode");
    expect_no_schema();
}

TEST(a_pooler_in_session_mode_works)
{
    const char *const *flags = ARGS("--database", start_pooler("session"));
    struct daemon *active = host_start(flags);
    const struct daemon *standby = host_start(flags);
    call(client_connect(standby), "timer.set", "{'name':'a','after':600}");
    daemon_kill(active);
    call(client_connect(standby), "timer.get", "{'name':'a'}");
}
