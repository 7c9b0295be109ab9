/* A queue's limits, locks and chains, and how the views say what a job waits for. */
#include "tests/integration/runs/scene.h"

TEST(queue_set_changes_only_what_is_given)
{
    serve_fake(NULL);
    ck_assert_str_eq(ctl("queue", "set", "api", "--rate", "100/m", "--burst", "5"),
                     "Set the queue api: 100 per 1m (burst 5)\n");
    ck_assert_str_eq(ctl("queue", "set", "api", "--concurrency", "4", "--key-concurrency", "2"),
                     "Set the queue api: 4 at once, 100 per 1m (burst 5), 2 per key\n");
    expect_text(ctl_fails(1, "queue", "set", "api", "--rate", "0"), "rate");
    expect_text(ctl_fails(2, "queue", "set", "api", "--rate", "fast"), "100/m");
    ctl_fails(2, "queue", "set", "api");
    ctl("queue", "set", "api", "--unset", "rate", "--unset", "key-concurrency");
    expect_text(ctl("queue", "list"), "  4 at once\n");
    expect_text(expect_exit(ctl_start("export"), 0)->err,
                "only --full carries the settings of the queue api");
    const char *backup = ctl("export", "--full");
    serve_fake(NULL);
    expect_exit(ctl_start_with(&(struct process_options){.input = backup}, ARGS("import")), 0);
    expect_text(ctl("queue", "list"), "  4 at once\n");
}

TEST(the_end_of_a_pause_comes_back_exactly_on_the_real_clock)
{
    serve(NULL);
    for (int tries = 0; tries < 5; tries++)
        expect_text(ctl("--json", "queue", "pause", "q", "--until", "4102444800"),
                    "\"until\":4102444800,");
}

TEST(a_paused_queue_shows_and_is_no_problem)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "backup", "");
    expect_text(ctl("queue", "pause", "run", "--until", "06:00"),
                "Paused the queue run: paused until 06:00:00");
    expect_text(ctl("list"), "scheduled (queue paused)");
    expect_text(ctl("status"), "run: paused until 06:00:00");
    expect_text(ctl_fails(1, "run", "backup"), "queue is paused");
    advance_time(runner, "1h");
    expect_text(ctl("ps"), "queue paused until 06:00:00\n");
    ctl("check");
    ctl("queue", "resume", "run");
    scene_await_job(runner);
    expect_text(expect_exit(ctl_start("queue", "pause", "rnu"), 0)->err, "no jobs and no workers");
}

TEST(a_waiting_job_names_its_limit_or_the_holder_of_its_lock)
{
    struct client *runner = scene_open(NULL);
    ctl("set", "dump", "--every", "1h", "--lock", "db", "--", "true");
    ctl("set", "vacuum", "--every", "1h", "--lock", "db", "--", "true");
    scene_start(runner, "dump");
    expect_text(expect_exit(ctl_start("trigger", "vacuum"), 0)->err, "lock db, held by dump");
    expect_text(ctl("ps"), "lock db, held by dump\n");
    expect_text(ctl("get", "vacuum"), "lock db, held by dump\n");
    ck_assert_uint_eq(count_of(ctl("list", "--key", "db", "--json"), "\n"), 2);
    ctl("queue", "set", "run", "--concurrency", "1");
    ctl("set", "third", "0", "--", "true");
    expect_text(ctl("ps", "third"), "queue's limit of 1 at once\n");
    ctl("check");
}

TEST(a_job_that_no_runner_has_the_label_for_says_so)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "render", ",'runs_on':'gpu'");
    advance_time(runner, "61m");
    expect_text(ctl("ps"), "no runner on gpu\n");
    expect_text(ctl("list"), "queued (no runner on gpu)");
    expect_text(expect_exit(ctl_start("check"), 1)->out, "there is no runner on gpu\n");
}

TEST(each_overlapping_job_has_a_row)
{
    struct client *runner = scene_open(NULL);
    scene_set(runner, "poll", ",'overlap':2,'lease':'1d'");
    advance_time(runner, "2h");
    ck_assert_uint_eq(count_of(ctl("ps"), "executing"), 2);
    ck_assert_uint_eq(count_of(ctl("runs", "poll"), "executing"), 2);
}

TEST(a_memory_limit_is_shown_with_its_unit)
{
    scene_open(NULL);
    ctl("set", "index", "1h", "--memory-max", "512M", "--", "true");
    expect_text(ctl("get", "index"), "Memory max  512.0 MiB\n");
}

TEST(a_chain_shows_from_both_ends_and_is_exported)
{
    struct client *runner = scene_open(NULL);
    const struct process *setter =
        expect_exit(ctl_start("set", "copy", "5m", "--follows", "dump", "--", "true"), 0);
    ck_assert_str_eq(setter->out, "Set copy: it fires after each success of dump\n");
    expect_text(setter->err, "warning: there is no timer 'dump'");
    ck_assert_str_eq(expect_exit(ctl_start("check"), 1)->out,
                     "copy: there is no timer 'dump' for it to follow\n");
    scene_set(runner, "dump", "");
    ctl("check");
    expect_text(ctl("get", "copy"), "5m after dump\n");
    expect_text(ctl("get", "dump"), "Followed by  copy\n");
    expect_text(ctl_fails(1, "edit", "dump", "--follows", "copy"), "cycle");
    expect_json(json_lines(ctl("export")),
                "[{'name':'copy','follows':'dump','after':300},{'name':'dump'}]");
    ctl_fails(124, "wait", "copy", "--timeout", "0");
    scene_run(runner, "dump", 0, "");
    advance_time(runner, "5m");
    expect_text(ctl("log", "copy"), "#1 (after dump)");
    expect_text(ctl("get", "copy"), "executing");
}
