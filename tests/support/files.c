#include "tests/support/files.h"

#include <stdio.h>
#include <unistd.h>

#include "proto/buffer.h"
#include "tests/support/harness.h"

const char timerd_path[] = TIMERD_PATH;
const char timerctl_path[] = TIMERCTL_PATH;
const char source_root[] = SOURCE_ROOT;
const char build_root[] = BUILD_ROOT;

const char *shared_data(const char *name)
{
    const char *path = test_format("%s/../shared/data/%s", source_root, name);
    if (access(path, R_OK) != 0)
        test_skip(test_format("../shared/data/%s is absent", name));
    return path;
}

char *read_file(const char *path, size_t *length)
{
    FILE *file = fopen(path, "re");
    if (!file)
        test_fail("cannot read %s: %m", path);
    struct buffer contents = {0};
    char block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file)) > 0;)
        buffer_add(&contents, (struct text){block, size});
    fclose(file);
    if (length)
        *length = contents.length;
    buffer_add_byte(&contents, '\0');
    return test_keep(contents.bytes);
}

void write_file(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    if (!file || fputs(text, file) < 0 || fclose(file) != 0)
        test_fail("cannot write %s: %m", path);
}
