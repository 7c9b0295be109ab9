/* A uid that passes to another account. The daemon has a password file of the test's own, in a
 * mount namespace. */
#include <sched.h>
#include <stdio.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/daemon/scene.h"

static const char *passwd_path;

static void use_own_passwd(void)
{
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount(passwd_path, "/etc/passwd", NULL, MS_BIND, NULL) != 0)
        _exit(77);
}

static void launch(struct daemon *daemon)
{
    if (!daemon_try_launch(daemon) && daemon->process->status == 77)
        test_skip("this process may not make a mount namespace");
}

/* NULL leaves the uid with no account. The file keeps its inode, which is what is mounted. */
static void name_the_uid(const char *name)
{
    FILE *file = fopen(passwd_path, "we");
    ck_assert_ptr_nonnull(file);
    if (name)
        fprintf(file, "%s:x:%u:%u::/:/bin/false\n", name, (unsigned)BOB.uid, (unsigned)BOB.gid);
    ck_assert_int_eq(fclose(file), 0);
}

static struct daemon *new_daemon(void)
{
    require_root();
    struct daemon *daemon = daemon_new();
    passwd_path = test_format("%s/passwd", daemon->folder);
    daemon->prepare = use_own_passwd;
    static const char *const flags[] = {"--fake-time", "2030-01-01T00:00:00Z", NULL};
    daemon->flags = flags;
    return daemon;
}

static struct daemon *start_with_bobs_timer(void)
{
    struct daemon *daemon = new_daemon();
    name_the_uid("bob");
    launch(daemon);
    struct client *bob = client_connect_as(daemon, BOB);
    call(bob, "timer.set", "{'name':'past','after':0,'payload':'secret'}");
    call(bob, "timer.set", "{'name':'t','after':'1h','payload':'secret'}");
    client_close(bob);
    return daemon;
}

static struct client *root_in_bobs(const struct daemon *daemon)
{
    struct client *root = client_connect(daemon);
    call(root, "namespace.use", "{'uid':%u}", (unsigned)BOB.uid);
    return root;
}

static void expect_held(const struct daemon *daemon)
{
    struct client *carol = client_connect_as(daemon, BOB);
    expect_words(expect_refusal(carol, "denied", NULL, "timer.list", "{}"), "release");
    expect_refusal(carol, "denied", NULL, "namespace.release", "{}");
    expect_json(call(carol, "daemon.info", "{}"), "{'held':true}");
    expect_json(call(client_connect(daemon), "namespace.list", "{}"),
                "{'namespaces':[{'uid':60002,'timers':1,'account':'bob','held':true}]}");
}

TEST(the_next_owner_of_a_uid_gets_nothing)
{
    struct daemon *daemon = start_with_bobs_timer();
    name_the_uid("carol");
    expect_held(daemon);
    expect_words(daemon_log(daemon), "was bob and is now carol");
    expect_count(1, root_in_bobs(daemon), "namespace.release", "{'discard':true}");
    struct client *carol = client_connect_as(daemon, BOB);
    expect_json(call(carol, "timer.list", "{}"), "{'timers':[]}");
    call(carol, "subscribe", "{'since':0}");
    expect_no_event(carol);
}

TEST(held_timers_wait_through_a_restart_and_fire_once_released)
{
    struct daemon *daemon = start_with_bobs_timer();
    daemon_stop(daemon);
    name_the_uid("robert");
    launch(daemon);
    expect_held(daemon);
    ck_assert_int_eq(advance_time(client_connect(daemon), "2h"), 0);
    name_the_uid(NULL);
    daemon_restart(daemon);
    expect_held(daemon);

    name_the_uid("robert");
    struct client *root = root_in_bobs(daemon);
    call(root, "subscribe", "{}");
    expect_count(1, root, "namespace.release", "{}");
    expect_fired(root, "{'name':'t','late':3600}");
    call(client_connect_as(daemon, BOB), "timer.set", "{'name':'u','after':1}");
    expect_json(call(root, "namespace.list", "{}"),
                "{'namespaces':[{'account':'robert','held':'<absent>'}]}");
}

TEST(listing_notices_a_new_name_and_a_failed_lookup_changes_nothing)
{
    struct daemon *daemon = start_with_bobs_timer();
    name_the_uid(NULL);
    expect_timer(client_connect_as(daemon, BOB), "t", "{}");
    name_the_uid("carol");
    expect_json(call(client_connect(daemon), "namespace.list", "{}"),
                "{'namespaces':[{'held':true}]}");
    expect_refusal(client_connect_as(daemon, ALICE), "denied", NULL, "namespace.list", "{}");
}

TEST(a_name_service_that_hangs_holds_up_neither_the_loop_nor_a_user_for_long)
{
    struct daemon *daemon = new_daemon();
    ck_assert_int_eq(mkfifo(passwd_path, 0644), 0);
    launch(daemon);
    struct client *bob = client_connect_as(daemon, BOB);
    send_request(bob, "timer.set", "{'name':'t','after':1}");
    call(client_connect(daemon), "daemon.info", "{}");
    expect_json(next_reply(bob), "{'result':{'outcome':'created'}}");
    expect_words(daemon_log(daemon), "does not answer");
}

TEST(discarding_also_ends_the_runs_that_were_in_progress)
{
    struct daemon *daemon = start_with_bobs_timer();
    struct client *bob = client_connect_as(daemon, BOB);
    call(bob, "job.take", "{'queue':'q'}");
    call(bob, "timer.set",
         "{'name':'job','after':0,'queue':'q','failure_queue':'f','payload':'secret'}");
    expect_event(bob, "job.assigned", "{}");
    name_the_uid("carol");
    expect_count(2, root_in_bobs(daemon), "namespace.release", "{'discard':true}");
    struct client *carol = client_connect_as(daemon, BOB);
    expect_json(call(carol, "timer.list", "{'withdrawn':true}"), "{'timers':[]}");
    advance_time(client_connect(daemon), "1m");
    expect_json(call(carol, "timer.list", "{}"), "{'timers':[]}");
}
