/* What outlasts the active host, and what does not. */
#include <signal.h>

#include "tests/fleet/hosts.h"

static const int endings[] = {SIGKILL, SIGTERM, SIGSTOP};

TEST_EACH(a_takeover_looks_like_a_restart, COUNT_OF(endings))
{
    const char *const *flags = endings[_i] == SIGSTOP ? ARGS("--takeover-after", "2s") : NULL;
    struct daemon *active = host_start(flags);
    const struct daemon *standby = host_start(flags);
    struct client *client = client_connect(standby);
    const long long id = integer_at(call(client, "timer.set", "{'name':'a','after':'1h'}"), "id");
    const long long last = integer_at(
        call(client, "timer.set", "{'name':'m','after':'1h','lifetime':'memory'}"), "id");
    const long long serial = integer_at(call(client, "subscribe", "{}"), "serial");

    process_signal(active->process, endings[_i]);
    ck_assert_ptr_null(next_message(client));
    client = client_connect(standby);
    expect_json(call(client, "daemon.info", "{}"), "{'fleet':{'epoch':2,'active':{'pid':%d}}}",
                standby->process->pid);
    expect_json(call(client, "timer.list", "{}"), "{'timers':[{'name':'a','id':%lld}]}", id);
    ck_assert_int_gt(integer_at(call(client, "timer.set", "{'name':'b','after':9}"), "id"), last);
    expect_json(call(client, "subscribe", "{'resume':%lld}", serial), "{'complete':false}");

    if (endings[_i] == SIGSTOP) {
        process_signal(active->process, SIGCONT);
        process_await(active->process, "a standby");
        ck_assert_int_eq(active_pid(active), standby->process->pid);
    } else {
        ck_assert_int_eq(process_wait(active->process), endings[_i] == SIGTERM ? 0 : 128 + SIGKILL);
    }
}

TEST(a_new_connection_waits_for_the_next_active_host)
{
    const char *const *flags = ARGS("--takeover-after", "2s");
    struct daemon *active = host_start(flags);
    const struct daemon *standby = host_start(flags);
    process_signal(active->process, SIGSTOP);
    expect_json(call(client_connect(standby), "daemon.info", "{}"), "{'fleet':{'epoch':2}}");
    daemon_kill(active);
}

/* The frozen host's backends belong to the role that logged in, and not to the one that it takes.
 */
TEST(a_role_that_sets_another_role_takes_over_from_a_frozen_host)
{
    const char *const *flags = ARGS("--database", new_role(), "--takeover-after", "2s");
    sql("ALTER ROLE %s NOINHERIT; GRANT timerd TO %s; ALTER ROLE %s SET role = timerd",
        fleet_name(), fleet_name(), fleet_name());
    struct daemon *active = host_start(flags);
    const struct daemon *standby = host_start(flags);
    PGconn *blocker = admin_connect();
    sql_on(blocker, "BEGIN; LOCK TABLE timers IN SHARE MODE");
    send_request(client_connect(active), "timer.set", "{'name':'a','after':60}");
    WAIT_UNTIL(backend_waits_for("relation"));
    process_signal(active->process, SIGSTOP);
    ck_assert_int_eq(active_pid(standby), standby->process->pid);
    daemon_kill(active);
}

/* Each is shorter than a standby's wait. The last is known only to PostgreSQL 17 and later. */
TEST(the_timeouts_of_a_role_end_no_connection)
{
    const char *const *flags = ARGS("--database", new_role());
    sql("GRANT CREATE ON DATABASE postgres TO %s", fleet_name());
    for (const char *const *name = ARGS("statement", "idle_session", "transaction"); *name; name++)
        if (sql("SELECT current_setting('%s_timeout', true)", *name)[0])
            sql("ALTER ROLE %s SET %s_timeout = 400", fleet_name(), *name);
    host_start(flags);
    const struct daemon *standby = host_start(flags);
    const char *backends = "SELECT string_agg(pid::text, ' ' ORDER BY pid) FROM pg_stat_activity";
    const char *before = sql("%s WHERE usename = '%s'", backends, fleet_name());
    const char *since = sql("SELECT now()");
    WAIT_UNTIL(sql("SELECT min(seen) > '%s'::timestamptz + '1.2 s' FROM members", since)[0] == 't');
    ck_assert_str_eq(sql("%s WHERE usename = '%s'", backends, fleet_name()), before);
    call(client_connect(standby), "timer.set", "{'name':'a','after':60}");
}

TEST(a_standby_that_stops_first_passes_on_the_replies_that_are_due)
{
    struct client *direct = client_connect(host_start(NULL));
    struct daemon *standby = host_start(NULL);
    struct client *worker = client_connect(standby);
    call(worker, "job.take", "{'queue':'q'}");
    call(worker, "timer.set", "{'name':'a','after':0,'queue':'q','lease':'1h'}");
    expect_event(worker, "job.assigned", "{}");

    PGconn *blocker = admin_connect();
    sql_on(blocker, "BEGIN; LOCK TABLE timers IN SHARE MODE");
    send_request(worker, "timer.set", "{'name':'b','after':60}");
    WAIT_UNTIL(backend_waits_for("relation"));
    process_signal(standby->process, SIGTERM);
    process_await(standby->process, "stopping");
    sql_on(blocker, "COMMIT");
    expect_json(next_reply(worker), "{'result':{'outcome':'created'}}");
    ck_assert_ptr_null(next_message(worker));
    ck_assert_int_eq(process_wait(standby->process), 0);
    expect_json(call(direct, "timer.get", "{'name':'a'}"),
                "{'job':{'state':'assigned'},'last_run':'<absent>'}");
    ck_assert_str_eq(sql("SELECT count(*) FROM members"), "1");
}

TEST(a_lease_outlasts_the_active_host)
{
    struct daemon *active = host_start(NULL);
    const struct daemon *standby = host_start(NULL);
    struct client *worker = client_connect(standby);
    call(worker, "job.take", "{'queue':'q'}");
    call(worker, "timer.set", "{'name':'a','after':0,'queue':'q','lease':'1h','backoff':0}");
    const char *job = string_at(expect_event(worker, "job.assigned", "{'attempt':1}"), "job");
    daemon_kill(active);

    worker = client_connect(standby);
    call(worker, "job.take", "{'queue':'q'}");
    expect_no_event(worker);
    expect_json(call(worker, "job.ack", "{'job':'%s'}", job), "{'count':1}");
    ck_assert_str_eq(sql("SELECT count(*) FROM overview"), "0");
}

TEST(a_slow_load_does_not_count_against_a_lease)
{
    struct daemon *active = host_start(NULL);
    const struct daemon *standby = host_start(NULL);
    struct client *worker = client_connect(standby);
    call(worker, "job.take", "{'queue':'q'}");
    PGconn *blocker = admin_connect();
    call(worker, "timer.set", "{'name':'a','after':0,'queue':'q','lease':3}");
    const char *job = string_at(expect_event(worker, "job.assigned", "{}"), "job");
    sql_on(blocker, "BEGIN; LOCK TABLE clocks");
    daemon_kill(active);
    WAIT_UNTIL(backend_waits_for("relation"));

    worker = client_connect(standby);
    send_request(worker, "job.ack", "{'job':'%s'}", job);
    sql_on(blocker, "SELECT pg_sleep(3.1); COMMIT");
    expect_json(next_reply(worker), "{'result':{'count':1}}");
}

TEST(an_edit_a_run_and_its_report_outlast_the_active_host)
{
    struct daemon *active = host_start(NULL);
    const struct daemon *standby = host_start(NULL);
    struct client *client = client_connect(standby);
    call(client, "job.take", "{'queue':'q'}");
    call(client, "timer.set", "{'name':'a','every':'1h','queue':'q','history':5}");
    call(client, "timer.edit", "{'name':'a','failure_queue':'alerts'}");
    for (int run = 1; run <= 2; run++) {
        call(client, "timer.trigger", "{'name':'a'}");
        call(client, run == 1 ? "job.ack" : "job.fail", "{'job':'%s','result':%d}",
             string_at(expect_event(client, "job.assigned", "{}"), "job"), run);
    }
    daemon_kill(active);

    client = client_connect(standby);
    expect_json(call(client, "timer.runs", "{'name':'a'}"),
                "{'runs':[{'failure':'failed','result':2},{'ok':true,'result':1}]}");
    call(client, "job.take", "{'queue':'alerts'}");
    expect_event(client, "job.assigned", "{'payload':{'name':'a','failures':1}}");
}

TEST(heartbeats_go_on_through_a_long_load)
{
    struct daemon *first = host_start(NULL);
    const struct daemon *second = host_start(NULL);
    PGconn *blocker = admin_connect();
    sql_on(blocker, "BEGIN; LOCK TABLE clocks");
    daemon_kill(first);
    WAIT_UNTIL(backend_waits_for("relation"));
    const char *beat = sql("SELECT heartbeat FROM active");
    WAIT_UNTIL(strcmp(sql("SELECT heartbeat FROM active"), beat) != 0);
    sql_on(blocker, "COMMIT");
    ck_assert_int_eq(active_pid(second), second->process->pid);
}

TEST(monotonic_stands_still_while_no_host_is_active)
{
    struct daemon *host = host_start(NULL);
    struct client *client = client_connect(host);
    call(client, "timer.set", "{'name':'b','after':'10h'}");
    call(client, "timer.set", "{'name':'m','after':'10h','clock':'monotonic'}");
    daemon_stop(host);
    sql("UPDATE anchor SET realtime = realtime - 3600000000000;"
        "UPDATE active SET heartbeat = heartbeat - interval '1 hour'");
    client = client_connect(host_start(NULL));
    ck_assert_double_eq_tol(number_at(call(client, "timer.get", "{'name':'b'}"), "remaining"),
                            9 * 3600, 120);
    ck_assert_double_eq_tol(number_at(call(client, "timer.get", "{'name':'m'}"), "remaining"),
                            10 * 3600, 120);
}

TEST(with_no_database_requests_are_refused_and_missed_applies_afterwards)
{
    const char *const *flags = ARGS("--database", new_role());
    sql("GRANT CREATE ON DATABASE postgres TO %s", fleet_name());
    const struct daemon *hosts[] = {host_start(flags), host_start(flags)};
    struct client *client = client_connect(hosts[1]);
    call(client, "timer.set", "{'name':'a','every':'10ms'}");

    sql("ALTER ROLE %s NOLOGIN", fleet_name());
    sql("SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE usename = '%s'",
        fleet_name());
    ck_assert_ptr_null(next_message(client));
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        process_await(hosts[i]->process, "not permitted to log in");
        client = client_connect(hosts[i]);
        expect_within(
            expect_refusal(client, "store_unavailable", NULL, "timer.get", "{'name':'a'}"),
            "not permitted to log in");
    }

    sql("ALTER ROLE %s LOGIN", fleet_name());
    ck_assert_ptr_null(next_message(client));
    active_pid(hosts[0]);
    client = client_connect(hosts[0]);
    call(client, "subscribe", "{'since':0}");
    ck_assert_int_gt(integer_at(expect_event(client, "timer.fired", "{'name':'a'}"), "count"), 1);
}

/* As after the promotion of a replica that had not caught up. */
TEST(numbers_rise_even_if_a_whole_term_is_lost)
{
    daemon_kill(host_start(NULL));
    sql("CREATE TEMP TABLE old_anchor AS TABLE anchor; CREATE TEMP TABLE old_fence AS TABLE fence");
    long long ids[2];
    long long serials[2];
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        struct daemon *host = host_start(NULL);
        struct client *client = client_connect(host);
        call(client, "subscribe", "{}");
        ids[i] = integer_at(call(client, "timer.set", "{'name':'a','after':0}"), "id");
        serials[i] = integer_at(expect_event(client, "timer.fired", "{}"), "serial");
        expect_json(call(client, "daemon.info", "{}"), "{'fleet':{'epoch':2}}");
        daemon_kill(host);
        sql("DELETE FROM anchor; INSERT INTO anchor TABLE old_anchor;"
            "DELETE FROM fence; INSERT INTO fence TABLE old_fence");
    }
    ck_assert_int_gt(ids[1], ids[0]);
    ck_assert_int_gt(serials[1], serials[0]);
}
