/* The start and the end of a run's output, as valid UTF-8. Offsets count its bytes from the run's
 * start, so that a reader can join the pieces that progress and the result carry. */
#pragma once

#include <stdint.h>

#include "proto/buffer.h"
#include "proto/protocol.h"

#define TRANSCRIPT_HEAD_BYTES KIB
#define TRANSCRIPT_TAIL_BYTES (4 * KIB)

/* May be all zeros, which is empty and takes nothing. */
struct transcript {
    char *ring;
    size_t capacity;
    int64_t length;                       /* of all the output */
    int64_t unlogged;                     /* how many of the command's bytes the log dropped */
    int64_t lines;                        /* that the log was given, or dropped */
    char head[TRANSCRIPT_HEAD_BYTES + 1]; /* one more, to tell whether the cut splits a character */
    char unfinished[3];                   /* the start of a character whose rest has not come */
    size_t unfinished_length;
};

/* False, with errno set, on failure. A forked process does not inherit the memory, which each
 * keeper would otherwise keep a copy of, except after transcript_bequeath(). */
bool transcript_open(struct transcript *transcript, size_t capacity);
void transcript_bequeath(const struct transcript *transcript);
void transcript_close(struct transcript *transcript);

void transcript_add(struct transcript *transcript, struct text output);

/* For when no more will come. */
void transcript_end(struct transcript *transcript);

/* Each puts `output`, and its `offset`, as the last members of an object of at most 8 KiB.
 *
 * The tail is as much as fits of the last 4 KiB. It leaves out an offset of 0, and returns the
 * offset. With any other, `output_head` has as much as fits of the first 1 KiB before it. A piece
 * starts at `from` if that is still kept, or earlier if the tail does, and returns where it ends.
 */
int64_t transcript_put_tail(const struct transcript *transcript, struct buffer *object);
int64_t transcript_put_piece(const struct transcript *transcript, struct buffer *object,
                             int64_t from);
