/* The form of an exported record, which every later release must still read.
 *
 * It is a JSON object with the columns of its row in the store. `record` says what it is, and
 * `lifetime` is there unless it is durable. A timer's other rows are objects inside it, and so is
 * the anchor that ties its times to the wall clock. A timer that follows another has `depth`, the
 * length of the chain above it. NULL is left out, and an integer that a double would round is a
 * string. */
#pragma once

#include "daemon/record/relation.h"

#define DEEPEST_CHAIN 1000

/* In the order in which they are imported. */
enum form_kind {
    FORM_CLOCK,
    FORM_GROUP,
    FORM_QUEUE,
    FORM_TIMER,
    FORM_RUN,
    FORM_KIND_COUNT,
};

/* The columns of a row, from `first` up to `end`, that make an object. */
struct form_part {
    const char *member; /* NULL for the record itself */
    enum relation relation;
    int first; /* those before it are the record's own columns of the same names */
    int end;
};

struct form {
    const char *word;
    const struct form_part *parts; /* the first is the record itself */
    size_t part_count;
};

extern const struct form forms[FORM_KIND_COUNT];

/* The name of the member that holds this column, or NULL if it is not exported. */
const char *form_member(const struct form_part *part, int column);
