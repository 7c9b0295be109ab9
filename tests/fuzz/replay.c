/* Stands in for libFuzzer in an ordinary build, so that the targets are kept working: runs each
 * seed, and each of its beginnings. As in `run`, a .txt file has a seed a line, with \n for a
 * newline, and any other file is one seed. */
#include <stdio.h>
#include <stdlib.h>

#include "proto/reader.h"
#include "tests/fuzz/fuzz.h"

static void replay(struct text seed)
{
    for (size_t length = 1; length <= seed.length; length++) {
        char *copy = malloc(length);
        REQUIRE(copy);
        memcpy(copy, seed.bytes, length);
        fuzz_one((struct text){copy, length});
        free(copy);
    }
}

static void replay_lines(struct text rest)
{
    while (rest.bytes) {
        char seed[4096];
        size_t length = 0;
        for (struct text line = read_part(&rest, '\n'); line.length > 0; length++) {
            REQUIRE(length < sizeof seed);
            const bool newline = line.length >= 2 && memcmp(line.bytes, "\\n", 2) == 0;
            seed[length] = read_peek(read_bytes(&line, newline ? 2 : 1));
            if (newline)
                seed[length] = '\n';
        }
        replay((struct text){seed, length});
    }
}

int main(int argc, char **argv)
{
    static char bytes[64 * 1024];
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file);
        const struct text contents = {bytes, fread(bytes, 1, sizeof bytes, file)};
        REQUIRE(feof(file) && contents.length > 0);
        fclose(file);
        const char *extension = strrchr(argv[i], '.');
        if (extension && strcmp(extension, ".txt") == 0)
            replay_lines(contents);
        else
            replay(contents);
    }
    return 0;
}
