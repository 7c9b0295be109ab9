/* What only a terminal gets: colour, and bars that redraw. */
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/integration/client/helpers.h"

static int terminal;
static char screen[1 << 16];
static size_t shown;

static void attach_terminal(void)
{
    const int fd = open(ptsname(terminal), O_RDWR | O_NOCTTY);
    dup2(fd, STDOUT_FILENO);
    dup2(fd, STDERR_FILENO);
}

static struct process *start_on_terminal(const char *setting, const char *const *arguments)
{
    terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0 || unlockpt(terminal) != 0)
        test_skip("no pseudo-terminal is to be had");
    shown = 0;
    screen[0] = '\0';
    const struct process_options options = {.env = ARGS("TERM=xterm", setting),
                                            .prepare = attach_terminal};
    return ctl_start_with(&options, arguments);
}

static void await_screen(const char *text)
{
    while (!strstr(screen, text)) {
        const bool is_ready =
            poll(&(struct pollfd){terminal, POLLIN, 0}, 1, (int)(PATIENCE / MILLISECOND)) == 1;
        const ssize_t size =
            is_ready ? read(terminal, screen + shown, sizeof screen - shown - 1) : 0;
        if (size <= 0)
            test_fail("\"%s\" never came; the screen has: %.1000s", text, screen);
        shown += (size_t)size;
        screen[shown] = '\0';
    }
}

TEST(colour_is_for_terminals_unless_declined)
{
    call(serve(NULL), "timer.set", "{'name':'tea','after':'1h'}");
    ck_assert_uint_eq(count_of(ctl("list"), "\033"), 0);
    start_on_terminal("NO_COLOR", ARGS("list"));
    await_screen("\033[32mscheduled");
    start_on_terminal("NO_COLOR=1", ARGS("list"));
    await_screen("once");
    ck_assert_uint_eq(count_of(screen, "\033"), 0);
}

TEST(wait_draws_a_countdown_and_clears_it)
{
    struct client *client = serve(NULL);
    call(client, "clock.create", "{'name':'c','manual':true}");
    call(client, "timer.set", "{'name':'tea','after':'2m','clock':'c'}");
    struct process *waiter = start_on_terminal("LC_ALL=C", ARGS("wait", "tea"));
    await_screen("tea [--------------------------] 2:00");
    call(client, "clock.tick", "{'name':'c','delta':60}");
    await_screen("tea [#############-------------] 1:00");
    call(client, "timer.pause", "{'name':'tea'}");
    await_screen("1:00 paused");
    call(client, "timer.trigger", "{'name':'tea'}");
    await_screen("\r\033[Ktea fired");
    expect_exit(waiter, 0);
}

TEST(import_shows_progress)
{
    serve(NULL);
    const char *file = test_format("%s/timers", test_folder());
    FILE *lines = fopen(file, "we");
    ck_assert_ptr_nonnull(lines);
    for (int i = 0; i < 5000; i++)
        fprintf(lines, "{\"name\":\"%d\",\"after\":600,\"lifetime\":\"memory\"}\n", i);
    ck_assert_int_eq(fclose(lines), 0);
    struct process *importer = start_on_terminal("NO_COLOR", ARGS("import", file));
    await_screen("\r\033[KImported 5000 timers");
    expect_text(screen, "Checking █");
    expect_exit(importer, 0);
}

/* In characters. */
static size_t longest_line(const char *text)
{
    size_t longest = 0;
    for (size_t length = 0; *text; text++) {
        length = *text == '\r' || *text == '\n' ? 0 : length + ((*text & 0xc0) != 0x80);
        longest = length > longest ? length : longest;
    }
    return longest;
}

TEST(tables_fit_a_terminal_and_are_whole_in_a_pipe)
{
    struct client *client = serve_fake(NULL);
    const char *name = "customers/north-east/monthly-statements/render-and-send-0042";
    call(client, "timer.set",
         "{'name':'%s','calendar':'Mon..Fri *-*-1..7 "
         "08:00,30','tz':'America/New_York','queue':'q','payload':'%0200dend'}",
         name, 0);
    call(client, "timer.trigger", "{'name':'%s'}", name);
    const char *const *const views[] = {ARGS("list"), ARGS("ps"), ARGS("log"), ARGS("get", name)};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        expect_exit(start_on_terminal("NO_COLOR=1", views[i]), 0);
        await_screen(i < 3 ? "0042" : "0end");
        expect_text(screen, "customers/");
        ck_assert_uint_le(longest_line(screen), 80);
        expect_text(expect_exit(ctl_start_with(NULL, views[i]), 0)->out, name);
    }
}
