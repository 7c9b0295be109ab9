/* Runs the programs of docs/recipes.md and the README, as they are written there. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/integration/recipes/reader.h"

static void expect_shown_output(const struct reader *reader)
{
    ck_assert_str_eq(reader_run(reader, reader_block(reader, 0)),
                     reader_page_block("docs/recipes.md", reader->heading, "text", 0));
}

TEST_EACH(python, 2)
{
    require_program("python3");
    const struct reader reader =
        reader_follow(_i == 0 ? "A client in Python" : "A game loop", daemon_start(NULL));
    expect_shown_output(&reader);
}

/* Installs the build under a folder of its own, and points pkg-config and the loader there. */
static struct reader follow_with_library(const char *heading)
{
    if (SANITIZED)
        test_skip("a plain program cannot load a library that was built with a sanitizer");
    require_program("cc");
    require_program("pkg-config");
    struct reader reader = reader_follow(heading, daemon_start(NULL));
    const char *root = install_copy();
    const char *libraries = test_format("%s%s", root, build_setting("LIBDIR"));
    reader.env[reader.env_count++] = test_format("PKG_CONFIG_LIBDIR=%s/pkgconfig", libraries);
    reader.env[reader.env_count++] = test_format("PKG_CONFIG_SYSROOT_DIR=%s", root);
    reader.env[reader.env_count++] = test_format("LD_LIBRARY_PATH=%s", libraries);
    return reader;
}

TEST(c_program_that_blocks)
{
    const struct reader reader = follow_with_library("A C program that blocks");
    expect_shown_output(&reader);
}

TEST(c_program_that_polls)
{
    const struct reader reader = follow_with_library("A C program with its own poll loop");
    const char *path = test_format("%s/keyboard", reader.daemon->folder);
    ck_assert_int_eq(mkfifo(path, 0600), 0);
    struct process *idle =
        reader_start(&reader, test_format("exec <keyboard\n%s", reader_block(&reader, 0)));
    const int keyboard = open(path, O_WRONLY | O_CLOEXEC);
    for (int pause = 1; pause <= 2; pause++) {
        ck_assert_int_eq(write(keyboard, "x\n", 2), 2);
        process_await(idle, pause == 1 ? "idle\n" : "idle\nidle\n");
    }
    close(keyboard);
    ck_assert_int_eq(process_wait(idle), 0);
}

TEST(socat_alone_sets_a_timer_and_hears_it_fire)
{
    require_program("socat");
    const struct reader reader = reader_follow(NULL, daemon_start(NULL));
    struct process *socat =
        reader_start(&reader, reader_page_block("README.md", "From any language", "sh", 0));
    process_await(socat, "\"method\":\"timer.fired\",\"params\":{\"name\":\"egg\"");
    ck_assert_int_eq(process_wait(socat), 0);
}
