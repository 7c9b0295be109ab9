/* A reader at a shell, in a daemon's folder, following one section of docs/recipes.md. */
#pragma once

#include "tests/support/support.h"

struct reader {
    const char *heading;
    struct daemon *daemon;
    struct client *client;
    const char *env[8];
    size_t env_count;
    const struct identity *as;
};

/* The folder comes first in the reader's $PATH, and has timerctl and a link to docs/. */
struct reader reader_follow(const char *heading, struct daemon *daemon);

/* The index'th block of that language under a heading of a page. */
const char *reader_page_block(const char *page, const char *heading, const char *language,
                              int index);

/* The index'th shell block of the reader's section. */
const char *reader_block(const struct reader *reader, int index);

/* The same, with the first `word` in it exchanged, for what only the reader's machine has. */
const char *reader_block_with(const struct reader *reader, int index, const char *word,
                              const char *replacement);

struct process *reader_start(const struct reader *reader, const char *script);

/* Runs a script that must succeed, and gives its output. */
const char *reader_run(const struct reader *reader, const char *script);

/* Puts a shell script into the folder. */
void reader_provide(const struct reader *reader, const char *name, const char *body);
