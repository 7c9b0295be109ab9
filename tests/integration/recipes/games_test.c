/* Runs the commands of docs/games-and-scripts.md, as they are written there. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/recipes/reader.h"

static struct reader follow(const char *heading, struct daemon *daemon)
{
    return reader_follow("docs/games-and-scripts.md", heading, daemon);
}

TEST(countdown)
{
    const struct reader reader = follow("A countdown", daemon_start_fake(NULL));
    struct process *script = reader_start(&reader, reader_block(&reader, 0));
    process_await(script, "\n4:00\n");
    advance_time(reader.client, "4m");
    process_await(script, "Tea is ready");
}

TEST(desktop_reminder)
{
    const struct reader reader = follow("A reminder", daemon_start_fake(NULL));
    reader_provide(&reader, "notify-send", "echo \"shown: $1\"");
    struct process *runner = reader_start_runner(&reader);
    reader_run(&reader, reader_block(&reader, 0));
    advance_time(reader.client, "1d");
    process_await(runner, "shown: Tea is ready");
    process_await(runner, "shown: Stand up");
}

TEST(pomodoro)
{
    const struct reader reader = follow("A pomodoro in a status bar", daemon_start(NULL));
    struct process *bar = reader_start(&reader, reader_block(&reader, 0));
    process_await(bar, "idle\n");
    reader_run(&reader, reader_block(&reader, 1));
    process_await(bar, " running\n24:");
    reader_run(&reader, reader_block(&reader, 2));
    process_await(bar, " paused\n");
}

TEST(debounce)
{
    const struct reader reader = follow("Debounce and throttle", daemon_start_fake(NULL));
    reader_provide(&reader, "reindex", "echo ran >>runs");
    reader_start_runner(&reader);
    for (int change = 0; change < 3; change++) {
        reader_run(&reader, reader_block(&reader, 0));
        ck_assert_int_eq(advance_time(reader.client, "1s"), 0);
    }
    advance_time(reader.client, "1s");
    WAIT_UNTIL(reader_has_run(&reader, "reindex"));
    expect_json(call(reader.client, "timer.get", "{'name':'reindex'}"), "{'state':'done'}");
    ck_assert_str_eq(reader_run(&reader, "cat runs"), "ran\n");
}

TEST(throttle)
{
    const struct reader reader = follow("Debounce and throttle", daemon_start_fake(NULL));
    reader_provide(&reader, "reindex", "echo ran >>runs");
    reader_start_runner(&reader);
    for (int round = 0; round < 3; round++) {
        for (int change = 0; change < 2; change++) {
            reader_run(&reader, reader_block(&reader, 1));
            advance_time(reader.client, "1s");
        }
        WAIT_UNTIL(strstr(reader_run(&reader, "timerctl get reindex --format {state}"), "done"));
    }
    ck_assert_str_eq(reader_run(&reader, "cat runs"), "ran\nran\nran\n");
}

TEST(dead_mans_switch)
{
    const struct reader reader = follow("A dead man's switch", daemon_start(NULL));
    reader_provide(&reader, "backup.sh", "true");
    reader_provide(&reader, "page-me", "echo \"paged: $1\"");
    struct process *runner = reader_start(&reader, "timerctl runner");
    for (int day = 0; day < 2; day++) {
        reader_run(&reader, reader_block(&reader, 0));
        json_t *timer = call(reader.client, "timer.shift", "{'name':'backup-overdue','by':'-24h'}");
        ck_assert_double_gt(json_number_value(json_object_get(timer, "remaining")), 3600);
    }
    ck_assert(!reader_has_run(&reader, "backup-overdue"));
    call(reader.client, "timer.shift", "{'name':'backup-overdue','by':'-24h'}");
    process_await(runner, "paged: No backup for 26 hours");
}

TEST(a_level_in_slow_motion)
{
    const struct reader reader = follow("Pause a level, or slow it down", daemon_start_fake(NULL));
    reader_run(&reader, reader_block(&reader, 0));
    ck_assert_int_eq(advance_time(reader.client, "239s"), 23);
    ck_assert_int_eq(advance_time(reader.client, "1s"), 2);
    struct process *watch = reader_start(&reader, reader_block(&reader, 1));
    /* Until it has subscribed, firings pass it by. */
    WAIT_UNTIL(advance_time(reader.client, "10s") == 1 &&
               strstr(read_file(watch->out_path, NULL), "level/spawn"));
}

static void expect_shown_output(const struct reader *reader, int index)
{
    ck_assert_str_eq(reader_run(reader, reader_block(reader, index)),
                     reader_block_in(reader, "text", 0));
}

TEST(socat_alone_sets_a_timer_and_hears_it_fire)
{
    require_program("socat");
    const struct reader reader = follow("From any language", daemon_start(NULL));
    struct process *socat = reader_start(&reader, reader_block(&reader, 0));
    process_await(socat, "\"method\":\"timer.fired\",\"params\":{\"name\":\"egg\"");
    ck_assert_int_eq(process_wait(socat), 0);
}

TEST(python_client)
{
    require_program("python3");
    const struct reader reader = follow("From any language", daemon_start(NULL));
    expect_shown_output(&reader, 1);
}

TEST(game_loop)
{
    require_program("python3");
    const struct reader reader = follow("A game loop", daemon_start(NULL));
    expect_shown_output(&reader, 0);
}

/* Installs the build under a folder of its own, and points pkg-config and the loader there. */
static struct reader follow_with_library(void)
{
    if (SANITIZED)
        test_skip("a plain program cannot load a library that was built with a sanitizer");
    require_program("cc");
    require_program("pkg-config");
    struct reader reader = follow("From C", daemon_start(NULL));
    const char *root = install_copy();
    const char *libraries = test_format("%s%s", root, build_setting("LIBDIR"));
    reader.env[reader.env_count++] = test_format("PKG_CONFIG_LIBDIR=%s/pkgconfig", libraries);
    reader.env[reader.env_count++] = test_format("PKG_CONFIG_SYSROOT_DIR=%s", root);
    reader.env[reader.env_count++] = test_format("LD_LIBRARY_PATH=%s", libraries);
    return reader;
}

TEST(c_program_that_blocks)
{
    const struct reader reader = follow_with_library();
    expect_shown_output(&reader, 0);
}

TEST(c_program_that_polls)
{
    const struct reader reader = follow_with_library();
    const char *path = test_format("%s/keyboard", reader.daemon->folder);
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    struct process *idle =
        reader_start(&reader, test_format("exec <keyboard\n%s", reader_block(&reader, 1)));
    const int keyboard = open(path, O_WRONLY | O_CLOEXEC);
    for (int pause = 1; pause <= 2; pause++) {
        ck_assert_int_eq(write(keyboard, "x\n", 2), 2);
        process_await(idle, pause == 1 ? "idle\n" : "idle\nidle\n");
    }
    close(keyboard);
    ck_assert_int_eq(process_wait(idle), 0);
}
