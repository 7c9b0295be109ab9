/* Requests that an application makes in SQL, inside its own transactions. */
#include <signal.h>
#include <stdlib.h>

#include "tests/fleet/hosts.h"

/* A connection of a role that has only the grant, and no search path. */
static PGconn *application(void)
{
    const char *name = fleet_name();
    if (!sql("SELECT oid FROM pg_roles WHERE rolname = '%s'", name)[0]) {
        new_role();
        sql("GRANT USAGE ON SCHEMA timerd_%s TO %s; GRANT EXECUTE ON FUNCTION request TO %s", name,
            name, name);
    }
    PGconn *connection = admin_connect();
    sql_on(connection, "SET SESSION AUTHORIZATION %s; SET search_path = ''", name);
    return connection;
}

/* In `params`, single quotes stand for double ones. */
static const char *statement(const char *method, const char *params)
{
    return test_format("SELECT timerd_%s.request('%s', translate($$%s$$, '''', '\"')::jsonb)",
                       fleet_name(), method, params);
}

#define request(connection, method, ...)                                                           \
    AT_CALLER(sql_on(connection, "%s", statement(method, test_format(__VA_ARGS__))))

static const char *error_of(PGconn *connection, const char *text)
{
    PGresult *result = PQexec(connection, text);
    const char *message = test_format("%s", PQresultErrorMessage(result));
    PQclear(result);
    return message;
}

static void await_requests(void)
{
    WAIT_UNTIL(!sql("SELECT id FROM requests")[0]);
}

static const char *saved(void)
{
    return sql("SELECT string_agg(name || coalesce('=' || payload, ''), ' ' ORDER BY name)"
               " FROM overview");
}

TEST(a_request_takes_effect_only_if_its_transaction_commits)
{
    host_start(NULL);
    PGconn *app = application();
    sql_on(app, "BEGIN");
    request(app, "timer.set", "{'name':'rolled-back','after':600}");
    sql_on(app, "ROLLBACK; BEGIN");
    request(app, "timer.set", "{'name':'a','after':600}");
    sql_on(app, "SAVEPOINT s");
    request(app, "timer.cancel", "{'name':'a'}");
    sql_on(app, "ROLLBACK TO s");
    request(app, "timer.set", "{'name':'b','after':600}");
    sql_on(app, "COMMIT");
    await_requests();
    ck_assert_str_eq(saved(), "a b");
}

TEST(requests_keep_their_order_across_many_fetches)
{
    struct client *client = client_connect(host_start(NULL));
    PGconn *app = application();
    sql_on(app,
           "BEGIN; SELECT timerd_%s.request('timer.set', jsonb_build_object('name', 'a', 'after',"
           " 600, 'payload', n)) FROM generate_series(1, 4500) AS n",
           fleet_name());
    request(app, "timer.set", "{'name':'b','after':600,'payload':1}");
    request(app, "timer.edit", "{'name':'b','payload':2}");
    request(app, "timer.pause", "{'name':'b'}");
    request(app, "timer.pause", "{'name':'a'}");
    sql_on(app, "COMMIT");
    request(app, "timer.resume", "{'name':'a'}");
    await_requests();
    ck_assert_str_eq(saved(), "a=4500 b=2");
    expect_json(call(client, "timer.get", "{'name':'a'}"), "{'state':'running'}");
    expect_json(call(client, "timer.get", "{'name':'b'}"), "{'state':'paused'}");
    expect_json(call(client, "daemon.info", "{}"), "{'fleet':{'refused':0}}");
}

TEST(a_long_transaction_is_not_passed_over_and_its_delay_counts_from_the_call)
{
    struct client *client = client_connect(host_start(NULL));
    PGconn *slow = application();
    sql_on(slow, "BEGIN");
    const double before = atof(sql("SELECT extract(epoch FROM clock_timestamp())"));
    request(slow, "timer.set", "{'name':'early','after':600}");
    request(slow, "timer.set", "{'name':'due','after':0.1,'queue':'q'}");
    const double after = atof(sql("SELECT extract(epoch FROM clock_timestamp())"));
    request(application(), "timer.set", "{'name':'late','after':600}");
    await_requests();
    ck_assert_str_eq(saved(), "late");

    sql_on(slow, "SELECT pg_sleep(0.5); COMMIT");
    await_requests();
    const double due = number_at(call(client, "timer.get", "{'name':'early'}"), "due");
    ck_assert(due > before + 600 - 0.01 && due < after + 600 + 0.01);
    call(client, "job.take", "{'queue':'q'}");
    expect_event(client, "job.assigned", "{'name':'due'}");
}

/* A second `if_exists: error` would be refused, and so would show. */
TEST_EACH(a_takeover_around_the_effect_neither_loses_nor_repeats_a_request, 2)
{
    struct daemon *active = host_start(NULL);
    const struct daemon *standby = host_start(NULL);
    PGconn *app = application();
    PGconn *blocker = admin_connect();
    /* The commit waits either before the timer is written, or between that and the receipt. */
    sql_on(blocker, "BEGIN; LOCK TABLE %s IN SHARE MODE", _i == 0 ? "timers" : "refusals");
    request(app, "timer.set", "{'name':'a','after':600,'if_exists':'error'}");
    WAIT_UNTIL(backend_waits_for("relation"));
    daemon_kill(active);
    sql_on(blocker, "COMMIT");
    await_requests();
    active_pid(standby);
    ck_assert_str_eq(saved(), "a");
    ck_assert_str_eq(sql("SELECT count(*) FROM refused"), "0");
}

static const struct {
    const char *method;
    const char *params;
    const char *refusal;
} refusals[] = {
    {"timer.set", "{'name':'a','after':'soon'}", "invalid_params"},
    {"timer.edit", "{'name':'absent','payload':1}", "not_found"},
    {"timer.set", "{'name':'a','after':1,'lifetime':'memory'}", "invalid_params"},
    {"timer.cancel", "{'match':'*'}", "invalid_params"},
    {"timer.cancel", "{'queue':'run'}", "invalid_params"},
    {"timer.set", "{'name':'a','after':1,'queue':'run','payload':{'argv':['true']}}", "denied"},
    {"timer.set", "{'name':'a','after':1,'queue':'run-failures'}", "denied"},
    {"timer.set", "{'name':'a','after':1,'queue':'q','failure_queue':'run-failures'}", "denied"},
    {"timer.edit", "{'name':'plain','queue':'run'}", "denied"},
    {"timer.set", "{'name':'command','after':1}", "denied"},
    {"timer.set", "{'name':'command','after':1,'payload':1,'if_exists':'update'}", "denied"},
    {"timer.edit", "{'name':'command','payload':{'argv':['false']}}", "denied"},
    {"timer.edit", "{'name':'alerting','payload':{'on_failure':'false'}}", "denied"},
    {"timer.pause", "{'name':'command'}", "denied"},
    {"timer.resume", "{'name':'command'}", "denied"},
    {"timer.cancel", "{'name':'command'}", "denied"},
};

TEST(a_refused_request_changes_nothing_and_fails_check_until_it_is_deleted)
{
    const struct daemon *host = host_start(NULL);
    struct client *client = client_connect(host);
    call(client, "timer.set", "{'name':'plain','after':600}");
    call(client, "timer.set",
         "{'name':'command','after':600,'queue':'run','payload':{'argv':['true']}}");
    call(client, "timer.set",
         "{'name':'alerting','after':600,'queue':'q','failure_queue':'run-failures'}");
    const char *everything = "SELECT string_agg(o::text, ' ' ORDER BY name) FROM"
                             " (SELECT name, flags, queue, payload FROM overview) AS o";
    const char *before = sql("%s", everything);
    PGconn *app = application();
    const char *ids[COUNT_OF(refusals)];
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        ids[i] = request(app, refusals[i].method, "%s", refusals[i].params);
    /* This one nests too deeply even to be read. */
    sql_on(app,
           "SELECT timerd_%s.request('timer.set', concat('{\"payload\":', repeat('[', 3000),"
           " repeat(']', 3000), '}')::jsonb)",
           fleet_name());
    await_requests();
    for (size_t i = 0; i < COUNT_OF(refusals); i++)
        ck_assert_str_eq(sql("SELECT kind FROM refused WHERE id = %s AND caller = '%s'"
                             " AND message != ''",
                             ids[i], fleet_name()),
                         refusals[i].refusal);
    ck_assert_str_eq(sql("%s", everything), before);

    call(client, "timer.cancel", "{'match':'*'}");
    const char *const *check = ARGS(timerctl_path, "--socket", host->socket, "check");
    WAIT_UNTIL(integer_at(call(client, "daemon.info", "{}"), "fleet.refused") ==
               (long long)COUNT_OF(refusals) + 1);
    expect_within(process_run(check, NULL)->out, "made in SQL were refused");
    sql("DELETE FROM refused");
    WAIT_UNTIL(process_run(check, NULL)->status == 0);
}

TEST(a_role_needs_the_grant_and_gains_nothing_else_by_it)
{
    host_start(NULL);
    PGconn *app = application();
    const char *name = fleet_name();
    expect_within(error_of(app, statement("job.take", "{}")), "method must be timer.set");
    expect_within(error_of(app, statement("timer.set", "[]")), "params must be an object");
    for (const char *const *table = ARGS("requests", "timers", "members", "refused"); *table;
         table++)
        expect_within(error_of(app, test_format("DELETE FROM timerd_%s.%s", name, *table)),
                      "permission denied");
    sql("REVOKE EXECUTE ON FUNCTION request FROM %s", name);
    expect_within(error_of(app, statement("timer.cancel", "{'name':'a'}")), "permission denied");
}
