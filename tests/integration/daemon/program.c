/* timerd as a program: its flags, paths and signals, and what it says of itself. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/daemon/scene.h"

static unsigned mode_of(const char *path)
{
    struct stat status;
    ck_assert_msg(stat(path, &status) == 0, "there is no %s", path);
    return status.st_mode & 07777;
}

static void expect_refused_start(struct daemon *daemon, const char *words)
{
    ck_assert_msg(!daemon_try_launch(daemon), "it started, and was to complain of %s", words);
    ck_assert(daemon->process->status == 1 || daemon->process->status == 2);
    expect_words(daemon->process->err, words);
}

static void clear_umask(void)
{
    umask(0);
}

TEST(a_named_socket_and_the_state_are_private_unless_asked)
{
    struct daemon *daemon = daemon_new();
    daemon->prepare = clear_umask;
    daemon_launch(daemon);
    ck_assert_uint_eq(mode_of(daemon->socket), 0600);
    ck_assert_uint_eq(mode_of(daemon->state_dir), 0700);
    daemon->flags = ARGS("--socket-mode", "0660");
    daemon_restart(daemon);
    ck_assert_uint_eq(mode_of(daemon->socket), 0660);
}

TEST_EACH(a_user_needs_no_flags, 3)
{
    /* Never as root, whose default paths are the machine's own. */
    const struct identity alice = ALICE;
    struct daemon *daemon = daemon_new();
    daemon->as = geteuid() == 0 ? &alice : NULL;
    daemon->default_paths = true;
    const char *home = daemon->folder;
    const char *const cases[][2] = {
        {test_format("XDG_STATE_HOME=%s/xdg", home), "xdg/timerd"},
        {test_format("STATE_DIRECTORY=%s/given", home), "given"},
        {"XDG_STATE_HOME", ".local/state/timerd"},
    };
    daemon->env = ARGS(test_format("HOME=%s", home), test_format("XDG_RUNTIME_DIR=%s", home),
                       "XDG_STATE_HOME", cases[_i][0]);
    daemon_launch(daemon);
    ck_assert_uint_eq(mode_of(test_format("%s/timerd.sock", home)), 0600);
    ck_assert_uint_eq(mode_of(test_format("%s/%s", home, cases[_i][1])), 0700);
    call(client_connect(daemon), "timer.set", "{'name':'t','after':9}");
}

TEST(a_stale_socket_is_replaced)
{
    struct daemon *daemon = daemon_start(NULL);
    daemon_kill(daemon);
    ck_assert_int_eq(access(daemon->socket, F_OK), 0);
    daemon_launch(daemon);
    call(client_connect(daemon), "daemon.info", "{}");
}

TEST(a_live_socket_or_a_state_folder_in_use_is_refused_and_left_alone)
{
    struct daemon *first = daemon_start(NULL);
    struct daemon *second = daemon_new();
    second->socket = first->socket;
    expect_refused_start(second, first->socket);
    second = daemon_new();
    second->state_dir = first->state_dir;
    expect_refused_start(second, first->state_dir);
    ck_assert_int_ne(access(second->socket, F_OK), 0);
    struct client *client = client_connect(first);
    expect_json(call(client, "daemon.info", "{}"), "{'pid':%d}", first->process->pid);
    call(client, "timer.set", "{'name':'t','after':9}");
}

TEST(paths_that_cannot_serve_are_refused_and_left_alone)
{
    struct daemon *daemon = daemon_new();
    write_file(daemon->socket, "precious");
    expect_refused_start(daemon, daemon->socket);
    ck_assert_str_eq(read_file(daemon->socket, NULL), "precious");

    daemon = daemon_new();
    write_file(daemon->state_dir, "precious");
    expect_refused_start(daemon, daemon->state_dir);

    daemon = daemon_new();
    daemon->socket = test_format("%s/%s", daemon->folder, repeat("s", 120));
    expect_refused_start(daemon, "long");
}

TEST(bad_flags_are_refused_by_name)
{
    static const char *const cases[][2] = {
        {"--socket-mode", "rw"},    {"--socket-mode", "0999"},
        {"--socket-mode", "10000"}, {"--spin", "-1"},
        {"--spin", "soon"},         {"--max-memory", "lots"},
        {"--max-memory", "-1"},     {"--max-memory", "99999999999999G"},
        {"--max-memory", ""},       {"--max-total-memory", "1X"},
        {"--max-connections", "0"}, {"--max-connections", "1.5"},
        {"--log-level", "loud"},    {"--log-level", NULL},
        {"--sokcet", "x"},          {"stray", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct daemon *daemon = daemon_new();
        daemon->flags = ARGS(cases[i][0], cases[i][1]);
        expect_refused_start(daemon, cases[i][0]);
        ck_assert_int_eq(daemon->process->status, 2);
        ck_assert_int_ne(access(daemon->state_dir, F_OK), 0);
    }
}

TEST(help_names_every_flag_and_version_matches_the_daemon)
{
    const char *const flags[] = {
        "--socket ",    "--socket-mode",      "--state-dir",       "--spin",
        "--max-memory", "--max-total-memory", "--max-connections", "--log-level"};
    struct daemon *daemon = daemon_new();
    daemon->flags = ARGS("--help");
    ck_assert(!daemon_try_launch(daemon) && daemon->process->status == 0);
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        expect_words(daemon->process->out, flags[i]);
    daemon->flags = ARGS("--version");
    ck_assert(!daemon_try_launch(daemon) && daemon->process->status == 0);
    expect_words(daemon->process->out, TIMERD_VERSION);
}

TEST(it_logs_to_standard_error_at_the_chosen_level)
{
    struct daemon *daemon = daemon_start(NULL);
    daemon_stop(daemon);
    expect_words(daemon->process->err, daemon->socket);
    ck_assert_str_eq(daemon->process->out, "");
    daemon = daemon_start(ARGS("--log-level", "error"));
    daemon_stop(daemon);
    ck_assert_str_eq(daemon->process->err, "");
}

TEST(with_spin_a_timer_fires_and_is_not_early)
{
    struct client *client = client_connect(daemon_start(ARGS("--spin", "5ms")));
    call(client, "subscribe", "{}");
    const nanos start = monotonic_now();
    call(client, "timer.set", "{'name':'t','after':'15ms','lifetime':'memory'}");
    expect_fired(client, "{'name':'t'}");
    ck_assert_int_ge(monotonic_now() - start, 15 * MILLISECOND);
}

TEST(an_idle_daemon_does_not_wake)
{
    struct client *client = bare_scene();
    call(client, "timer.set", "{'name':'t','after':'1h','lifetime':'memory'}");
    /* The start may still be settling, so one quiet stretch is what must come. */
    long long before;
    const nanos start = monotonic_now();
    do {
        ck_assert_int_lt(monotonic_now() - start, PATIENCE);
        before = status_field(client->daemon, "voluntary_ctxt_switches");
        usleep(150 * 1000);
    } while (status_field(client->daemon, "voluntary_ctxt_switches") != before);
}

TEST_EACH(a_signal_to_stop_saves_flushes_and_exits_zero, 2)
{
    struct daemon *daemon = daemon_start(NULL);
    struct client *client = client_connect(daemon);
    call(client, "clock.create", "{'name':'m','manual':true}");
    struct client *subscriber = another(client);
    call(subscriber, "subscribe", "{}");
    set(client, "t", "'every':1,'missed':'all'");
    tick(client, 5000);
    process_signal(daemon->process, _i ? SIGINT : SIGTERM);
    int flushed = 0;
    while (next_line(subscriber))
        flushed++;
    ck_assert_int_eq(flushed, 5000);
    ck_assert_int_eq(process_wait(daemon->process), 0);
    ck_assert_int_ne(access(daemon->socket, F_OK), 0);
    daemon_launch(daemon);
    expect_timer(client_connect(daemon), "t", "{'seq':5000}");
}

TEST(info_describes_the_daemon_and_its_limits)
{
    const struct daemon *daemon = daemon_start(NULL);
    const json_t *info =
        expect_json(call(client_connect(daemon), "daemon.info", "{}"),
                    "{'version':'" TIMERD_VERSION "','protocol':1,'pid':%d}", daemon->process->pid);
    ck_assert(number_at(info, "uptime") >= 0 && number_at(info, "uptime") < 120);
    expect_json(json_at(info, "limits"),
                "{'max_memory':2147483648,'max_connections':4096,'max_total_memory':%lld}",
                (long long)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2);

    daemon = daemon_start(
        ARGS("--max-memory", "640K", "--max-total-memory=3G", "--max-connections", "7"));
    expect_json(call(client_connect(daemon), "daemon.info", "{}"),
                "{'limits':{'max_memory':655360,'max_total_memory':3221225472,"
                "'max_connections':7}}");
}

TEST(stats_count_timers_firings_and_lateness)
{
    struct client *client = bare_scene();
    expect_stats(client, "{'timers':0,'fired':0,'dropped':0,'unheard':0,'connections':1,"
                         "'store':'ok','lateness':{'p50':0,'p99':0,'max':0,'count':0}}");
    call(client, "subscribe", "{'match':'heard'}");
    call(client, "timer.set", "{'name':'far','after':'1h'}");
    call(client, "timer.set", "{'name':'unheard','after':0}");
    call(client, "timer.set", "{'name':'heard','after':0}");
    const double late = number_at(expect_fired(client, "{}"), "late");
    const json_t *stats = expect_stats(
        client, "{'timers':1,'fired':2,'unheard':1,'dropped':0,'lateness':{'count':2}}");
    ck_assert_double_ge(number_at(stats, "lateness.max"), late);
    ck_assert_double_ge(number_at(stats, "lateness.max"), number_at(stats, "lateness.p99"));
    ck_assert_double_ge(number_at(stats, "lateness.p99"), number_at(stats, "lateness.p50"));
    ck_assert_double_gt(number_at(stats, "lateness.p50"), 0);
}
