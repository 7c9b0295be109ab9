/* timerctl output, on journal files that systemd-journal-remote writes. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/integration/runs/scene.h"

#define JOURNAL_WRITER "systemd-journal-remote"

static struct buffer entries;

static void add_entry(unsigned uid, int seq, const char *kind, const char *more)
{
    static int count;
    count++;
    buffer_printf(&entries,
                  "__REALTIME_TIMESTAMP=%lld\n__MONOTONIC_TIMESTAMP=%d\n_BOOT_ID=%032d\n_UID=%u\n"
                  "SYSLOG_IDENTIFIER=timerd-runner\nTIMERD_NAME=backup\nTIMERD_SEQ=%d\n"
                  "TIMERD_RUN=run%d\nTIMERD_ENTRY=%s\n%s\n\n",
                  (FAKE_START - 86400 + seq * 3600LL) * 1000000 + count, count, 1, uid, seq, seq,
                  kind, more);
}

static void add_run(unsigned uid, int seq, int lines)
{
    add_entry(uid, seq, "start", "MESSAGE=started");
    add_entry(uid, seq, "output", test_format("MESSAGE=first of %d", seq));
    add_entry(uid, seq, "output", "MESSAGE=second");
    add_entry(uid, seq, "end", test_format("MESSAGE=ended\nTIMERD_LINES=%d", lines));
}

TEST(output_prints_one_run_and_says_if_only_a_part_is_there)
{
    setenv("PATH", test_format("%s:/usr/lib/systemd:/lib/systemd", getenv("PATH")), 1);
    require_program(JOURNAL_WRITER);
    scene_open(NULL);
    add_run(geteuid(), 1, 2);
    add_run(geteuid(), 2, 9);
    add_run(geteuid(), 3, 2);
    add_run(geteuid() + 1, 4, 2);
    const char *folder = test_folder();
    expect_exit(process_start(ARGS(JOURNAL_WRITER, "-o", test_format("%s/a.journal", folder), "-"),
                              &(struct process_options){.input = buffer_string(&entries)}),
                0);
    const struct process *latest =
        expect_exit(ctl_start("output", "backup", "--journal", folder), 0);
    ck_assert_str_eq(latest->out, "first of 3\nsecond\n");
    ck_assert_str_eq(latest->err, "");
    expect_text(ctl("output", "backup", "--journal", folder, "--at", "yesterday 1:00"),
                "first of 1\n");
    expect_text(
        expect_exit(ctl_start("output", "backup", "--journal", folder, "--seq", "2"), 0)->err,
        "2 of the run's 9 lines");
    ctl_fails(3, "output", "backup", "--journal", folder, "--seq", "4");
}

TEST(without_the_journal_output_prints_what_the_daemon_kept)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    expect_text(ctl_fails(1, "output", "backup", "--journal", test_folder()), "neither");
    call(runner, "job.ack",
         "{'job':'%s','result':{'exit':0,'output_head':'top\\n','offset':2052,'output':'end\\n'}}",
         scene_start(runner, "backup"));
    const struct process *shown =
        expect_exit(ctl_start("output", "backup", "--journal", test_folder()), 0);
    ck_assert_str_eq(shown->out, "top\nend\n");
    expect_text(shown->err, "only the part that the daemon kept");
    expect_text(ctl("runs", "backup", "--output"),
                "    top\n    [2.0 KiB of output not shown]\n    end\n");
}
