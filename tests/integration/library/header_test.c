/* The example at the top of timerd.h, as C and as C++. */
#include "tests/integration/client/helpers.h"

/* The indented lines of the comment that follow `start`, each without its star. */
static const char *code_after(const char *start)
{
    const char *line =
        strstr(read_file(test_format("%s/client/lib/timerd.h", source_root), NULL), start);
    ck_assert_ptr_nonnull(line);
    const char *code = "";
    for (line = strstr(line, " *     "); strncmp(line, " *     ", 7) == 0;) {
        const char *next = strchr(line, '\n') + 1;
        code = test_format("%s%.*s", code, (int)(next - line - 2), line + 2);
        line = next;
    }
    return code;
}

TEST_EACH(the_example_compiles_and_runs, 2)
{
    if (SANITIZED)
        test_skip("a plain program cannot load a library that was built with a sanitizer");
    const bool is_c = _i == 0;
    require_program(is_c ? "cc" : "c++");
    const char *code = code_after("libtimerd:");
    const char *set = strstr(code, "timerd_set(");
    if (!is_c)
        code = test_format("%.*s%s%s", (int)(set - code), code, code_after("In C++"),
                           strchr(set, '\n'));

    const struct daemon *daemon = daemon_start_fake(NULL);
    const char *program = test_format("%s/example", daemon->folder);
    const char *libraries = test_format("%s/client/lib", build_root);
    const struct process_options source = {
        .input =
            test_format("#include <stdio.h>\n#include <timerd.h>\nint main(void) {\n%s}\n", code)};
    expect_exit(
        process_run(ARGS(is_c ? "cc" : "c++", is_c ? "-std=c99" : "-std=c++11", "-pedantic",
                         "-Wall", "-Wextra", "-Werror", is_c ? "-xc" : "-xc++", "-", "-o", program,
                         test_format("-I%s/client/lib", source_root), "-L", libraries, "-ltimerd"),
                    &source),
        0);

    const struct process_options options = {
        .env = ARGS(test_format("TIMERD_SOCKET=%s", daemon->socket),
                    test_format("LD_LIBRARY_PATH=%s", libraries))};
    struct process *example = process_start(ARGS(program), &options);
    struct client *client = client_connect(daemon);
    await_timer(client, "tea", "{'remaining':180}");
    advance_time(client, "3m");
    ck_assert_str_eq(expect_exit(example, 0)->out, "tea is ready\n");
}
