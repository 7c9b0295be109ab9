/* What may leave a host before a commit, after one that fails, and after one that is in doubt. */
#include <poll.h>
#include <signal.h>

#include "tests/fleet/hosts.h"

static bool has_input(const struct client *client)
{
    return poll(&(struct pollfd){client->fd, POLLIN, 0}, 1, 0) > 0;
}

TEST(a_firing_and_a_job_leave_only_after_their_commit)
{
    const struct daemon *host = host_start(NULL);
    struct client *listener = client_connect(host);
    struct client *worker = client_connect(host);
    struct client *ticker = client_connect(host);
    call(listener, "subscribe", "{}");
    call(worker, "job.take", "{'queue':'q'}");
    call(ticker, "clock.create", "{'name':'m','manual':true}");
    call(ticker, "timer.set", "{'name':'a','clock':'m','after':1,'queue':'q'}");

    PGconn *blocker = admin_connect();
    sql_on(blocker, "BEGIN; LOCK TABLE anchor");
    send_request(ticker, "clock.tick", "{'name':'m','delta':1}");
    WAIT_UNTIL(backend_waits_for("relation"));
    expect_json(call(client_connect(host), "daemon.stats", "{}"), "{'fired':1}");
    ck_assert(!has_input(listener) && !has_input(worker));
    sql_on(blocker, "COMMIT");
    expect_event(listener, "timer.fired", "{'name':'a'}");
    expect_event(worker, "job.assigned", "{'name':'a'}");
    ck_assert_str_eq(sql("SELECT job FROM overview"), "assigned");
}

/* A host that has been replaced without hearing of it must not prolong a lease. */
TEST(a_lease_is_renewed_only_through_the_fence)
{
    struct client *worker = client_connect(host_start(NULL));
    call(worker, "job.take", "{'queue':'q'}");
    call(worker, "timer.set", "{'name':'a','after':0,'queue':'q','lease':'1h'}");
    const char *job = string_at(expect_event(worker, "job.assigned", "{}"), "job");
    PGconn *rival = admin_connect();
    sql_on(rival, "BEGIN; UPDATE fence SET epoch = epoch + 1");
    send_request(worker, "job.touch", "{'job':'%s'}", job);
    WAIT_UNTIL(backend_waits_for("transactionid") || has_input(worker));
    sql_on(rival, "COMMIT");
    ck_assert_ptr_null(next_reply(worker));
}

static const char *const fencings[] = {"epoch = epoch + 1", "token = gen_random_uuid()"};

/* The change is committed while the host's own commit waits for it, so only the fence can tell. */
TEST_EACH(a_fenced_commit_stores_nothing_and_is_never_answered, COUNT_OF(fencings))
{
    const struct daemon *host = host_start(NULL);
    struct client *client = client_connect(host);
    PGconn *rival = admin_connect();
    sql_on(rival, "BEGIN; UPDATE fence SET %s", fencings[_i]);
    send_request(client, "timer.set", "{'name':'a','after':60}");
    WAIT_UNTIL(backend_waits_for("transactionid"));
    sql_on(rival, "COMMIT");
    ck_assert_ptr_null(next_reply(client));
    process_await(host->process, "steps down");
    active_pid(host);
    expect_json(call(client_connect(host), "timer.list", "{}"), "{'timers':[]}");
}

TEST(a_host_that_freezes_in_a_commit_holds_up_no_takeover)
{
    const char *const *flags = ARGS("--takeover-after", "2s");
    struct daemon *active = host_start(flags);
    const struct daemon *standby = host_start(flags);
    PGconn *blocker = admin_connect();
    sql_on(blocker, "BEGIN; LOCK TABLE timers IN SHARE MODE");
    send_request(client_connect(active), "timer.set", "{'name':'a','after':60}");
    WAIT_UNTIL(backend_waits_for("relation"));
    process_signal(active->process, SIGSTOP);
    expect_json(call(client_connect(standby), "timer.list", "{}"), "{'timers':[]}");
    ck_assert(!backend_waits_for("relation"));
    daemon_kill(active);
}

static void name_standby(void *name)
{
    sql("ALTER SYSTEM SET synchronous_standby_names = '%s'", (const char *)name);
    sql("SELECT pg_reload_conf()");
}

/* The checkpointer is the last to learn of the setting. */
static bool commits_wait_for_standby(void)
{
    PGconn *probe = admin_connect();
    sql_on(probe, "SET synchronous_commit = on");
    PQsendQuery(probe, "UPDATE version SET version = version");
    WAIT_UNTIL(backend_waits_for("SyncRep") || (PQconsumeInput(probe) && !PQisBusy(probe)));
    const bool waits = PQisBusy(probe);
    sql("SELECT pg_terminate_backend(%d, 60000)", PQbackendPID(probe));
    return waits;
}

TEST(what_no_synchronous_standby_has_is_neither_confirmed_nor_shown)
{
    const struct daemon *host = host_start(NULL);
    struct client *client = client_connect(host);
    admin();
    test_defer(name_standby, "");
    name_standby("absent");
    WAIT_UNTIL(commits_wait_for_standby());

    send_request(client, "timer.set", "{'name':'a','after':60}");
    WAIT_UNTIL(backend_waits_for("SyncRep"));
    sql("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
    ck_assert_ptr_null(next_reply(client));
    ck_assert_str_eq(sql("SELECT name FROM overview"), "a");

    client = client_connect(host);
    send_request(client, "timer.get", "{'name':'a'}");
    WAIT_UNTIL(backend_waits_for("SyncRep"));
    ck_assert(!has_input(client));
    name_standby("");
    expect_json(next_reply(client), "{'result':{'name':'a'}}");
}

static const struct {
    const char *of_role;
    const char *of_commit;
} synchronous_commits[] = {
    {"off", "on"}, {"local", "on"}, {"remote_write", "on"}, {"remote_apply", "remote_apply"}};

/* The test above shows that `on` waits for the standby. */
TEST_EACH(a_role_cannot_weaken_a_commit, COUNT_OF(synchronous_commits))
{
    const char *const *flags = ARGS("--database", new_role());
    sql("GRANT CREATE ON DATABASE postgres TO %s; ALTER ROLE %s SET synchronous_commit = %s",
        fleet_name(), fleet_name(), synchronous_commits[_i].of_role);
    struct client *client = client_connect(host_start(flags));
    sql("CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN"
        " NEW.name = current_setting('synchronous_commit'); RETURN NEW; END $$;"
        "CREATE TRIGGER note BEFORE INSERT ON timers FOR EACH ROW EXECUTE FUNCTION note()");
    call(client, "timer.set", "{'name':'a','after':60}");
    ck_assert_str_eq(sql("SELECT name FROM timers"), synchronous_commits[_i].of_commit);
}
