/* Reads a record in the form of form.h, with the checks that a row of the store gets. */
#pragma once

#include "daemon/record/assemble.h"
#include "daemon/transfer/form.h"
#include "proto/buffer.h"

/* Starts zeroed but for `assembly.zones`. Free the assembly and `unescaped` at the end. */
struct reader {
    struct assembly assembly; /* its `record` is the outcome, until the next reading */
    enum form_kind kind;
    enum lifetime lifetime;
    int64_t depth;
    struct row rows[RELATION_COUNT];
    struct buffer unescaped;
};

/* The record's times are moved onto the clocks of `core`, as if the daemon that exported it had
 * been stopped until now. */
bool read_record(struct reader *reader, struct text json, const struct core *core,
                 struct fault *fault);
