/* docs/examples/server.yaml through March 2030, on fake time, with stand-ins for its programs. */
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/schedules/rig.h"

#define SECRET "hunter2-and-more"

static const char *log_of(const char *name)
{
    const char *path = test_format("%s/%s.log", rig_home(), name);
    return access(path, F_OK) == 0 ? read_file(path, NULL) : "";
}

/* A file whose presence the stand-ins look for. */
static void set_switch(const char *name, bool is_on)
{
    if (is_on)
        rig_file(name, "");
    else
        unlink(test_format("%s/%s", rig_home(), name));
}

static void make_stand_ins(void)
{
    /* Whoever finds the folder taken has overlapped another. */
    const char *alone = "mkdir busy || echo $0 >> overlaps.log; sleep 0.02; rmdir busy";
    rig_program("dump-database",
                test_format("%s\n[ \"$PASSWORD\" = " SECRET " ] && [ ! -e db-down ] || exit 3\n"
                            "echo dump $TIMERD_SEQ",
                            alone));
    rig_program("squeeze", "cat");
    rig_program("copy-offsite",
                test_format("%s; cat $1 >> copy.log; [ ! -e vanishes ] || exit 24", alone));
    rig_program("prune-dumps", test_format("%s; echo $* >> prune.log", alone));
    rig_program("renew-certificates", "[ ! -e flaky ] || [ $TIMERD_ATTEMPT = 2 ] || exit 1\n"
                                      "echo $((${TIMERD_DUE%.*} % 86400)) >> certificates.log");
    rig_program("build-index", "nice >> index.log");
    rig_program("send-report", "date -u -d @$TIMERD_DUE '+%a %F %R' >> report.log");
    rig_program("is-mounted", "[ -e mounted ]");
    rig_program("sync-photos", "echo $1 >> sync.log");
    rig_program("probe-site", "[ ! -e site-down ]");
    rig_program("page-admin", "echo \"${1%% *}: $2$PASSWORD\" >> pages.log");
    ck_assert_int_eq(chmod(rig_file("database.env", "PASSWORD=" SECRET "\n"), 0600), 0);
}

/* The probe runs only here, as a month of it would be 44,640 processes. */
static void live_through_an_outage(struct client *client)
{
    const size_t before = strlen(log_of("pages"));
    call(client, "timer.resume", "{'name':'server/probe'}");
    set_switch("site-down", true);
    advance_time(client, "2m30s");
    ck_assert_str_eq(log_of("pages") + before, "");
    advance_time(client, "1m");
    ck_assert_str_eq(log_of("pages") + before, "server/probe: exit 1\n");
    advance_time(client, "7m");
    set_switch("site-down", false);
    advance_time(client, "4m30s");
    call(client, "timer.pause", "{'name':'server/probe'}");
}

TEST(a_month_with_failures_in_it)
{
    require_program("bash");
    struct client *client = rig_serve();
    make_stand_ins();
    /* To a minute before Friday the 1st, in Berlin. */
    advance_time(client, "58d22h59m");
    char *file = read_file(test_format("%s/docs/examples/server.yaml", source_root), NULL);
    command(0, "validate", rig_file("server.yaml", file));
    rig_start_runner(client);
    const char *report = command(0, "apply", "server.yaml", "--prune")->out;
    expect_text(report, "\n8 added\n");
    call(client, "timer.pause", "{'name':'server/probe'}");

    for (int day = 1; day <= 30; day++) {
        set_switch("db-down", day == 5 || (day >= 19 && day <= 21));
        set_switch("vanishes", day == 7);
        set_switch("flaky", day == 9);
        set_switch("mounted", day < 11 || day > 15);
        if (day == 13)
            live_through_an_outage(client);
        advance_time(client, day == 13 ? "23h45m" : "1d");
        if (day == 21)
            expect_text(command(1, "check")->out, "server/dump: ");
        if (day == 15)
            expect_json(get_timer(client, "server/sync"),
                        "{'last_skip':{'reason':'declined','count':5}}");
        if (day > 1)
            continue;
        /* A runner that no unit started cannot cap memory, and must not run without the cap. */
        expect_text(json_show(get_timer(client, "server/index")), "memory");
        ck_assert_str_eq(log_of("index"), "");
        *strstr(file, "memory-max:") = '#';
        expect_text(command(0, "apply", rig_file("server.yaml", file))->out,
                    "1 changed, 7 unchanged");
    }
    advance_time(client, "2d");

    ck_assert_str_eq(log_of("pages"), "server/index: exit 126\nserver/dump: exit 3\n"
                                      "server/probe: exit 1\nserver/probe: is well again\n"
                                      "server/dump: exit 3\nserver/dump: exit 3\n"
                                      "server/dump: overdue\nserver/dump: exit 3\n");
    ck_assert_uint_eq(count_of(log_of("copy"), "dump "), 32 - 4);
    expect_text(log_of("copy"), "dump 4\ndump 6\ndump 7\n");
    ck_assert_uint_eq(count_of(log_of("prune"), "--keep 30\n"), 5);
    ck_assert_str_eq(log_of("overlaps"), "");
    const char *times = log_of("certificates");
    ck_assert_uint_ge(count_of(times, test_format("%.*s", (int)strcspn(times, "\n") + 1, times)),
                      30);
    ck_assert_uint_eq(count_of(log_of("index"), "19\n"), 31);
    ck_assert_str_eq(log_of("report"), "Fri 2030-03-29 16:00\n");
    ck_assert_uint_eq(count_of(log_of("sync"), "/mnt/photos\n"), 22 - 5);
    command(0, "check");
    command(0, "apply", "server.yaml", "--prune", "--check");
    for (const char *const *text =
             ARGS(report, command(0, "export", "--full")->out, daemon_log(client->daemon));
         *text; text++)
        ck_assert_ptr_null(strstr(*text, SECRET));
}
