/* A reader at a shell, in a daemon's folder, following one section of a page of the manual. */
#pragma once

#include "tests/support/support.h"

struct reader {
    const char *page;
    const char *heading; /* a test moves on by changing this */
    struct daemon *daemon;
    struct client *client;
    const char *env[8];
    size_t env_count;
    const struct identity *as;
};

/* The folder comes first in the reader's $PATH, and has timerd, timerctl and a link to docs/. */
struct reader reader_follow(const char *page, const char *heading, struct daemon *daemon);

/* The index'th block of that language in the reader's section, or with no heading before the first.
 */
const char *reader_block_in(const struct reader *reader, const char *language, int index);

/* The index'th shell block. */
const char *reader_block(const struct reader *reader, int index);

/* The same, with the first `word` in it exchanged, for what only the reader's machine has. */
const char *reader_block_with(const struct reader *reader, int index, const char *word,
                              const char *replacement);

struct process *reader_start(const struct reader *reader, const char *script);

/* Runs a script that must succeed, and gives its output. */
const char *reader_run(const struct reader *reader, const char *script);

/* Returns once the queue has a worker. Time that moved on sooner would join its jobs into one. */
struct process *reader_start_worker(const struct reader *reader, const char *script,
                                    const char *queue);

struct process *reader_start_runner(const struct reader *reader);

bool reader_has_run(const struct reader *reader, const char *name);

/* Puts a shell script into the folder. */
void reader_provide(const struct reader *reader, const char *name, const char *body);
