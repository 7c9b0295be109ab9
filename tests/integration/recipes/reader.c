#include "tests/integration/recipes/reader.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *reader_page_block(const char *page, const char *heading, const char *language,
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

const char *reader_block(const struct reader *reader, int index)
{
    return reader_page_block("docs/recipes.md", reader->heading, "sh", index);
}

const char *reader_block_with(const struct reader *reader, int index, const char *word,
                              const char *replacement)
{
    const char *text = reader_block(reader, index);
    const char *place = strstr(text, word);
    ck_assert_ptr_nonnull(place);
    return test_format("%.*s%s%s", (int)(place - text), text, replacement, place + strlen(word));
}

struct process *reader_start(const struct reader *reader, const char *script)
{
    /* Unlike dash, bash hands its process to a lone command, which then ends with the test. */
    return process_start(ARGS("bash", "-ec", script),
                         &(struct process_options){.env = reader->env,
                                                   .folder = reader->daemon->folder,
                                                   .as = reader->as});
}

const char *reader_run(const struct reader *reader, const char *script)
{
    struct process *process = reader_start(reader, script);
    if (process_wait(process) != 0)
        test_fail("exit %d from: %s%s%s", process->status, script, process->out, process->err);
    return process->out;
}

struct reader reader_follow(const char *heading, struct daemon *daemon)
{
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

void reader_provide(const struct reader *reader, const char *name, const char *body)
{
    const char *path = test_format("%s/%s", reader->daemon->folder, name);
    write_file(path, test_format("#!/bin/sh\n%s\n", body));
    ck_assert_int_eq(chmod(path, 0755), 0);
}
