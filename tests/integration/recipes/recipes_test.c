/* Runs the blocks of docs/recipes.md and the README, as they are written there. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/support.h"

/* The index'th block of that language under a heading of a page. */
static const char *page_block(const char *page, const char *heading, const char *language,
                              int index)
{
    const char *text = read_file(test_format("%s/%s", source_root, page), NULL);
    const char *at = strstr(text, test_format("\n## %s\n", heading));
    if (!at)
        test_fail("%s has no heading '%s'", page, heading);
    const char *next_heading = strstr(at + 1, "\n## ");
    const char *fence = test_format("\n```%s\n", language);
    for (int i = 0; i <= index; i++) {
        at = strstr(at + 1, fence);
        if (!at || (next_heading && at > next_heading))
            test_fail("'%s' has no %s block %d", heading, language, index);
    }
    at += strlen(fence);
    return test_format("%.*s", (int)(strstr(at, "\n```\n") + 1 - at), at);
}

/* A reader at a shell, in the daemon's folder, following one recipe. */
struct reader {
    const char *heading;
    struct daemon *daemon;
    struct client *client;
    const char *env[8];
    size_t env_count;
    const struct identity *as;
};

static const char *block(const struct reader *reader, int index)
{
    return page_block("docs/recipes.md", reader->heading, "sh", index);
}

static struct process *start(const struct reader *reader, const char *script)
{
    /* Unlike dash, bash hands its process to a lone command, which then ends with the test. */
    return process_start(ARGS("bash", "-ec", script),
                         &(struct process_options){.env = reader->env,
                                                   .folder = reader->daemon->folder,
                                                   .as = reader->as});
}

static const char *run(const struct reader *reader, const char *script)
{
    struct process *process = start(reader, script);
    if (process_wait(process) != 0)
        test_fail("exit %d from: %s%s%s", process->status, script, process->out, process->err);
    return process->out;
}

static struct reader follow(const char *heading)
{
    struct daemon *daemon = daemon_start(NULL);
    const struct reader reader = {
        .heading = heading,
        .daemon = daemon,
        .client = client_connect(daemon),
        .env = {test_format("TIMERD_SOCKET=%s", daemon->socket),
                test_format("PATH=%s:%s", daemon->folder, getenv("PATH"))},
        .env_count = 2,
    };
    /* A copy, since other users may be unable to reach the build folder. */
    ck_assert_int_eq(process_run(ARGS("cp", timerctl_path, daemon->folder), NULL)->status, 0);
    ck_assert_int_eq(
        symlink(test_format("%s/docs", source_root), test_format("%s/docs", daemon->folder)), 0);
    return reader;
}

static void provide(const struct reader *reader, const char *name, const char *body)
{
    const char *path = test_format("%s/%s", reader->daemon->folder, name);
    write_file(path, test_format("#!/bin/sh\n%s\n", body));
    ck_assert_int_eq(chmod(path, 0755), 0);
}

static void expect_shown_output(const struct reader *reader)
{
    ck_assert_str_eq(run(reader, block(reader, 0)),
                     page_block("docs/recipes.md", reader->heading, "text", 0));
}

static bool has_run(const struct reader *reader, const char *name)
{
    return json_object_get(call(reader->client, "timer.get", "{'name':'%s'}", name), "last_run");
}

TEST(replace_a_cron_job)
{
    const struct reader reader = follow("Replace a cron job");
    provide(&reader, "backup.sh", "echo 12 files saved");
    start(&reader, "timerctl runner");
    run(&reader, block(&reader, 0));
    WAIT_UNTIL(has_run(&reader, "backup"));
    const char *shown = run(&reader, block(&reader, 1));
    ck_assert_ptr_nonnull(strstr(shown, "03:00:00"));
    ck_assert_ptr_nonnull(strstr(shown, "12 files saved"));
}

TEST(dead_mans_switch)
{
    const struct reader reader = follow("A dead man's switch");
    provide(&reader, "backup.sh", "true");
    provide(&reader, "page-me", "echo \"paged: $1\"");
    struct process *runner = start(&reader, "timerctl runner");
    for (int day = 0; day < 2; day++) {
        run(&reader, block(&reader, 0));
        json_t *timer = call(reader.client, "timer.shift", "{'name':'backup-overdue','by':'-24h'}");
        ck_assert_double_gt(json_number_value(json_object_get(timer, "remaining")), 3600);
    }
    ck_assert(!has_run(&reader, "backup-overdue"));
    call(reader.client, "timer.shift", "{'name':'backup-overdue','by':'-24h'}");
    process_await(runner, "paged: No backup for 26 hours");
}

TEST(debounce)
{
    const struct reader reader = follow("Debounce");
    provide(&reader, "reindex", "echo ran >>runs");
    for (int change = 0; change < 3; change++)
        run(&reader, block(&reader, 0));
    start(&reader, "timerctl runner");
    WAIT_UNTIL(has_run(&reader, "reindex"));
    expect_json(call(reader.client, "timer.get", "{'name':'reindex'}"), "{'state':'done'}");
    ck_assert_str_eq(run(&reader, "cat runs"), "ran\n");
}

TEST(pomodoro)
{
    const struct reader reader = follow("A pomodoro in a status bar");
    struct process *bar = start(&reader, block(&reader, 0));
    process_await(bar, "idle\n");
    run(&reader, block(&reader, 1));
    process_await(bar, " running\n24:");
    run(&reader, block(&reader, 2));
    process_await(bar, " paused\n");
}

/* The machine has no group called shop, and a number does as well. */
static const char *shop_block(const struct reader *reader, int index)
{
    const char *text = block(reader, index);
    const char *name = strstr(text, "shop");
    ck_assert_ptr_nonnull(name);
    return test_format("%.*s61000%s", (int)(name - text), text, name + strlen("shop"));
}

TEST(order_expiry)
{
    require_root();
    const gid_t shop = 61000;
    const struct identity web = {61001, 61001, &shop, 1};
    const struct identity worker = {61002, 61002, &shop, 1};
    struct reader reader = follow("Expire orders, with a worker under another user");
    provide(&reader, "expire-order", "echo \"$(id -u) expired $TIMERD_PAYLOAD\"");
    struct client *client = client_connect_as(reader.daemon, web);
    call(client, "namespace.use", "{'gid':%u}", shop);

    reader.as = &web;
    run(&reader, test_format("for ORDER in 41 42; do %s done", shop_block(&reader, 0)));
    run(&reader, test_format("ORDER=41; %s", shop_block(&reader, 1)));
    expect_refusal(client, "not_found", NULL, "timer.get", "{'name':'order/41'}");
    call(client, "timer.shift", "{'name':'order/42','by':'-30m'}");
    reader.as = &worker;
    process_await(start(&reader, shop_block(&reader, 2)), "61002 expired 42\n");
    WAIT_UNTIL(json_object_get(try_call(client, "timer.get", "{'name':'order/42'}"), "error"));
}

TEST_EACH(python, 2)
{
    require_program("python3");
    const struct reader reader = follow(_i == 0 ? "A client in Python" : "A game loop");
    expect_shown_output(&reader);
}

/* Installs the build under a folder of its own, and points pkg-config and the loader there. */
static struct reader follow_with_library(const char *heading)
{
    if (SANITIZED)
        test_skip("a plain program cannot load a library that was built with a sanitizer");
    require_program("cc");
    require_program("pkg-config");
    struct reader reader = follow(heading);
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
    struct process *idle = start(&reader, test_format("exec <keyboard\n%s", block(&reader, 0)));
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
    const struct reader reader = follow(NULL);
    struct process *socat = start(&reader, page_block("README.md", "From any language", "sh", 0));
    process_await(socat, "\"method\":\"timer.fired\",\"params\":{\"name\":\"egg\"");
    ck_assert_int_eq(process_wait(socat), 0);
}
