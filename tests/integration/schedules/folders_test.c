/* apply, with several files, with folders, and with --watch. */
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/schedules/rig.h"

static const char *path_of(const char *name)
{
    return test_format("%s/%s", rig_home(), name);
}

static struct client *serve_with_folder(void)
{
    umask(022);
    ck_assert_int_eq(mkdir(path_of("d"), 0755), 0);
    return rig_serve();
}

static bool exists(struct client *client, const char *name)
{
    return json_object_get(try_call(client, "timer.get", "{'name':'%s'}", name), "result");
}

static const char *problems(void)
{
    struct process *process = rig_start(NULL, ARGS("check"));
    process_wait(process);
    return process->out;
}

TEST(two_files_of_one_group_prune_only_their_own)
{
    struct client *client = serve_with_folder();
    call(client, "timer.set", "{'name':'g/by-hand','after':9}");
    rig_file("a.yaml", "group: g\ntimers: {a: {every: 1h}, old: {every: 1h}}");
    rig_file("b.yaml", "group: g\ntimers: {b: {every: 1h}}");
    expect_text(command(0, "apply", "a.yaml", "--prune")->out, "- g/by-hand\n");
    expect_text(command(0, "apply", "b.yaml", "--prune")->out, "\n1 added\n");

    /* As from the next release's folder. */
    rig_file("d/a.yaml", "group: g\ntimers: {a: {every: 1h}}");
    ck_assert_str_eq(command(0, "apply", "d/a.yaml", "--prune")->out,
                     "- g/old\n1 removed, 1 unchanged\n");
    expect_json(get_timer(client, "g/a"), "{'source':'%s'}", path_of("d/a.yaml"));
    get_timer(client, "g/b");
}

TEST(a_folder_prunes_what_lay_directly_in_it)
{
    struct client *client = serve_with_folder();
    ck_assert_int_eq(mkdir(path_of("d/sub"), 0755), 0);
    ck_assert_int_eq(symlink("d", path_of("link")), 0);
    call(client, "timer.set", "{'name':'by-hand','after':9}");
    rig_file("d/sub/s.yaml", "timers: {sub: {every: 1h}}");
    command(0, "apply", "link/sub");
    rig_file("d/a.yaml", "timers: {a: {every: 1h}, moved: {every: 1h}}");
    rig_file("d/b.yml", "timers: {b: {every: 1h}}");
    for (const char *const *name = ARGS("d/.a.yaml", "d/a.yaml~", "d/a.yaml.dpkg-new"); *name;
         name++)
        rig_file(*name, "[");
    expect_text(command(0, "apply", "link", "link/a.yaml", "--prune")->out, "\n3 added\n");
    expect_json(get_timer(client, "a"), "{'source':'%s'}", path_of("link/a.yaml"));
    const long long id = integer_at(get_timer(client, "moved"), "id");

    ck_assert_int_eq(unlink(path_of("d/a.yaml")), 0);
    rig_file("d/b.yml", "timers: {b: {every: 1h}, moved: {every: 1h}}");
    ck_assert_str_eq(command(0, "apply", "./d/../link//", "--prune")->out,
                     "- a\n1 removed, 2 unchanged\n");
    expect_json(get_timer(client, "moved"), "{'id':%lld,'source':'%s'}", id, path_of("link/b.yml"));
    get_timer(client, "sub");
    get_timer(client, "by-hand");
}

TEST(one_fault_in_a_folder_stops_all_of_it)
{
    struct client *client = serve_with_folder();
    rig_file("d/a.yaml", "timers: {a: {every: 1h}}");
    command(0, "apply", "d");
    rig_file("d/b.yaml", "timers: {b: {every: 1h}}");
    call(client, "subscribe", "{'changes':true}");
    static const char *const cases[][2] = {
        {"", "empty"},
        {"group: g", "no key 'timers'"},
        {"timers: {b: {every: 1h}}", "d/b.yaml, line 1: b: it is in d/a.yaml too"},
        {"timers: {a: {cron: 61 * * * *}}", "minute"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rig_file("d/a.yaml", cases[i][0]);
        expect_text(command(1, "apply", "d", "--prune")->err, cases[i][1]);
    }
    rig_file("d/a.yaml", "timers: {}");
    ck_assert_int_eq(mkfifo(path_of("d/c.yaml"), 0644), 0);
    expect_text(command(1, "apply", "d", "--prune")->err, "not a regular file");
    expect_no_event(client);
}

TEST(root_prunes_the_timers_of_a_file_that_was_another_users)
{
    require_root();
    const struct passwd *nobody = getpwnam("nobody");
    if (!nobody)
        test_skip("there is no user nobody");
    struct client *client = serve_with_folder();
    struct client *other = client_connect_as(
        client->daemon, (struct identity){.uid = nobody->pw_uid, .gid = nobody->pw_gid});
    rig_file("d/a.yaml", "timers: {t: {every: 1h}}");
    rig_file("d/b.yaml", "user: nobody\ntimers: {t: {every: 2h}}");
    expect_text(command(0, "apply", "d", "--prune")->out, "+ t (user:nobody)\n");
    expect_json(get_timer(other, "t"), "{'every':7200}");
    ck_assert_int_eq(unlink(path_of("d/b.yaml")), 0);
    command(0, "apply", "d", "--prune");
    expect_absent(other, "t");
    get_timer(client, "t");
}

static const char *const spoilt[] = {"is empty",         "not YAML",         "minute",
                                     "others may write", "open for writing", "cannot read",
                                     "must be root's"};

TEST_EACH(a_watched_file_with_a_fault_keeps_its_timers_and_stops_no_other, COUNT_OF(spoilt))
{
    if (strstr(spoilt[_i], "root"))
        require_root();
    struct client *client = serve_with_folder();
    const char *path = rig_file("d/a.yaml", "timers: {a: {every: 1h}}");
    rig_file("d/b.yaml", "timers: {old: {every: 1h}}");
    struct process *watcher = rig_start(NULL, ARGS("apply", "d", "--prune", "--watch"));
    process_await(watcher, "2 added");

    process_signal(watcher, SIGSTOP);
    static const char *const texts[] = {"", "timers: {",
                                        "timers: {x: {after: 9}, y: {cron: 61 * * * *}}"};
    rig_file("d/a.yaml", _i < 3 ? texts[_i] : "timers: {x: {after: 9}}");
    const int writer = _i == 4 ? open(path, O_WRONLY | O_CLOEXEC) : -1;
    ck_assert(_i != 3 || chmod(path, 0664) == 0);
    ck_assert(_i != 5 || (unlink(path) == 0 && symlink("nowhere", path) == 0));
    ck_assert(_i != 6 || chown(path, 12345, 0) == 0);
    rig_file("d/b.yaml", "timers: {new: {every: 1h}}");
    process_signal(watcher, SIGCONT);
    WAIT_UNTIL(strstr(problems(), spoilt[_i]));
    expect_text(command(1, "check")->out, "a.yaml: not applied: ");
    get_timer(client, "a");
    get_timer(client, "new");
    expect_absent(client, "old");
    expect_absent(client, "x");

    ck_assert(writer < 0 || close(writer) == 0);
    ck_assert_int_eq(rename(rig_file("d/next", "timers: {}"), path), 0);
    WAIT_UNTIL(!*problems());
    expect_absent(client, "a");
}

TEST(a_watch_follows_links_and_outlasts_the_daemon)
{
    struct client *client = serve_with_folder();
    struct daemon *daemon = (struct daemon *)client->daemon;
    ck_assert_int_eq(symlink(rig_file("real", "timers: {a: {every: 1h}}"), path_of("d/a.yaml")), 0);
    struct process *watcher = rig_start(NULL, ARGS("apply", "d", "--prune", "--watch"));
    process_await(watcher, "1 added");
    daemon_stop(daemon);
    rig_file("real", "timers: {b: {every: 1h}}");
    process_await(watcher, "cannot reach");
    daemon_launch(daemon);
    client = client_connect(daemon);
    WAIT_UNTIL(exists(client, "b") && !exists(client, "a"));
}
