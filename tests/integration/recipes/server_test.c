/* Runs the commands of docs/server.md, as they are written there. */
#include "tests/integration/recipes/reader.h"

static struct reader follow(const char *heading, struct daemon *daemon)
{
    return reader_follow("docs/server.md", heading, daemon);
}

/* Sets the guide's backup, which says "saved". */
static struct reader follow_after_first_job(const char *heading)
{
    struct reader reader = follow("A first job", daemon_start_fake(NULL));
    reader_provide(&reader, "backup.sh", "echo saved");
    reader_run(&reader, test_format("head -n1 <<'END' | sh\n%sEND", reader_block(&reader, 0)));
    reader.heading = heading;
    return reader;
}

static void await_state(const struct reader *reader, const char *state)
{
    WAIT_UNTIL(
        strstr(reader_run(reader, "timerctl get backup --format '{state} {job.state}'"), state));
}

static void pass_a_day(const struct reader *reader)
{
    advance_time(reader->client, "1d");
    await_state(reader, "running");
}

TEST(first_job)
{
    const struct reader reader = follow("A first job", daemon_start_fake(NULL));
    reader_provide(&reader, "backup.sh", "echo saved");
    reader_start_runner(&reader);
    ck_assert_ptr_nonnull(strstr(reader_run(&reader, reader_block(&reader, 0)), "\nsaved\n"));
}

TEST(every_night_is_shown)
{
    const struct reader reader = follow_after_first_job("See what happened");
    reader_start_runner(&reader);
    pass_a_day(&reader);
    reader_run(&reader, "timerctl pause backup; timerctl advance 2d; timerctl resume backup");
    reader_provide(&reader, "backup.sh", "echo no space left; exit 3");
    pass_a_day(&reader);
    ck_assert_str_eq(reader_run(&reader, reader_block(&reader, 0)),
                     reader_block_in(&reader, "text", 0));
    ck_assert_ptr_nonnull(strstr(reader_run(&reader, reader_block(&reader, 1)), "no space left"));

    reader_provide(&reader, "backup.sh", "true");
    reader_run(&reader, "timerctl retry backup");
    await_state(&reader, "running");
    reader_run(&reader, "timerctl check");
}

TEST(a_failed_step_is_retried_with_its_secret)
{
    require_program("gzip");
    const struct reader reader = follow_after_first_job("Drop the wrapper script");
    reader_provide(&reader, "dump", "test -e tried && echo \"$1 $PASSWORD\" || ! touch tried");
    reader_run(&reader, "echo PASSWORD=secret >backup.env");
    reader_start_runner(&reader);
    reader_run(&reader, reader_block(&reader, 0));
    advance_time(reader.client, "3h");
    await_state(&reader, "backoff");
    advance_time(reader.client, "10m");
    await_state(&reader, "running");
    ck_assert_str_eq(reader_run(&reader, "gzip -d <shop.gz"), "shop secret\n");
}

TEST(a_failure_and_a_forgotten_pause_are_mailed)
{
    const struct reader reader = follow_after_first_job("Hear about trouble");
    reader_provide(&reader, "backup.sh", "echo the disk is full >&2; exit 3");
    reader_provide(&reader, "mail", "echo \"to $3: $2: $(cat)\"");
    struct process *runner = reader_start_runner(&reader);
    for (int block = 0; block < 3; block++)
        reader_run(&reader, reader_block(&reader, block));
    call(reader.client, "daemon.advance", "{}");
    process_await(runner, "to root: backup: exit 3: the disk is full");
    ck_assert_int_eq(process_wait(reader_start(&reader, reader_block(&reader, 2))), 1);

    call(reader.client, "timer.pause", "{'name':'backup'}");
    advance_time(reader.client, "1d");
    process_await(runner, "to root: backup: overdue");
}

TEST(chain)
{
    const struct reader reader = follow("Run one job after another", daemon_start(NULL));
    reader_provide(&reader, "dump", "test ! -e broken && echo dump >>steps");
    for (const char *const *step = ARGS("copy", "prune", "reindex"); *step; step++)
        reader_provide(&reader, *step, test_format("echo %s >>steps", *step));
    reader_start_runner(&reader);
    reader_run(&reader, reader_block(&reader, 0));
    reader_run(&reader, reader_block(&reader, 1));
    WAIT_UNTIL(reader_has_run(&reader, "db/prune"));
    reader_run(&reader, test_format("touch broken; ! %s", reader_block(&reader, 1)));
    WAIT_UNTIL(strstr(reader_run(&reader, "timerctl runs db/prune"), "skipped (upstream)"));
    ck_assert_str_eq(reader_run(&reader, "cat steps"), "dump\ncopy\nprune\n");
}

TEST(maintenance_window)
{
    struct reader reader = follow("Stop jobs for a while", daemon_start_fake(NULL));
    reader_start_runner(&reader);
    reader_run(&reader, "timerctl set backup --cron '0 3 * * *' -- true");
    reader_run(&reader, reader_block(&reader, 0));
    advance_time(reader.client, "5h59m");
    ck_assert(!reader_has_run(&reader, "backup"));
    reader_run(&reader, "timerctl check");
    advance_time(reader.client, "1m");
    WAIT_UNTIL(reader_has_run(&reader, "backup"));
}

TEST(jobs_in_a_file)
{
    require_program("gzip");
    const struct reader reader = follow_after_first_job("Keep the jobs in a file");
    write_file(test_format("%s/shop.yaml", reader.daemon->folder),
               reader_block_in(&reader, "yaml", 0));
    reader_provide(&reader, "dump", "echo rows of $1");
    reader_provide(&reader, "copy", "echo \"copied $(gzip -d <$1)\"");
    struct process *runner = reader_start_runner(&reader);
    reader_run(&reader, reader_block(&reader, 0));
    expect_refusal(reader.client, "not_found", NULL, "timer.get", "{'name':'backup'}");
    call(reader.client, "daemon.advance", "{}");
    process_await(runner, "copied rows of shop");
}
