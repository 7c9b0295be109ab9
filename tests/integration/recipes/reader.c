#include "tests/integration/recipes/reader.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *reader_block_in(const struct reader *reader, const char *language, int index)
{
    const char *at = read_file(test_format("%s/%s", source_root, reader->page), NULL);
    if (reader->heading)
        at = strstr(at, test_format("\n## %s\n", reader->heading));
    if (!at)
        test_fail("%s has no heading '%s'", reader->page, reader->heading);
    const char *next_heading = strstr(at + 1, "\n## ");
    const char *fence = test_format("\n```%s\n", language);
    for (int i = 0; i <= index; i++) {
        at = strstr(at + 1, fence);
        if (!at || (next_heading && at > next_heading))
            test_fail("that section of %s has no %s block %d", reader->page, language, index);
    }
    at += strlen(fence);
    return test_format("%.*s", (int)(strstr(at, "\n```\n") + 1 - at), at);
}

const char *reader_block(const struct reader *reader, int index)
{
    return reader_block_in(reader, "sh", index);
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

struct reader reader_follow(const char *page, const char *heading, struct daemon *daemon)
{
    const struct reader reader = {
        .page = page,
        .heading = heading,
        .daemon = daemon,
        .client = client_connect(daemon),
        .env = {test_format("TIMERD_SOCKET=%s", daemon->socket),
                test_format("PATH=%s:%s", daemon->folder, getenv("PATH")), "TZ=UTC"},
        .env_count = 3,
    };
    /* A copy, since other users may be unable to reach the build folder. */
    ck_assert_int_eq(process_run(ARGS("cp", timerctl_path, daemon->folder), NULL)->status, 0);
    ck_assert_int_eq(symlink(timerd_path, test_format("%s/timerd", daemon->folder)), 0);
    ck_assert_int_eq(
        symlink(test_format("%s/docs", source_root), test_format("%s/docs", daemon->folder)), 0);
    return reader;
}

struct process *reader_start_worker(const struct reader *reader, const char *script,
                                    const char *queue)
{
    struct process *worker = reader_start(reader, script);
    reader_run(reader, test_format("until timerctl queue list --json | grep '\"name\":\"%s\"' | "
                                   "grep -q '\"workers\":1'; do sleep 0.02; done",
                                   queue));
    return worker;
}

struct process *reader_start_runner(const struct reader *reader)
{
    return reader_start_worker(reader, "timerctl runner", "run");
}

bool reader_has_run(const struct reader *reader, const char *name)
{
    return json_object_get(call(reader->client, "timer.get", "{'name':'%s'}", name), "last_run");
}

void reader_provide(const struct reader *reader, const char *name, const char *body)
{
    const char *path = test_format("%s/%s", reader->daemon->folder, name);
    write_file(path, test_format("#!/bin/sh\n%s\n", body));
    ck_assert_int_eq(chmod(path, 0755), 0);
}
