/* The first few faults of a file, by line, in whatever order they are found. */
#pragma once

#include <stdint.h>

#include "client/common/output.h"
#include "proto/fault.h"

enum {
    PROBLEMS_SHOWN = 10
};

/* Start zeroed. */
struct problems {
    struct problem {
        uint64_t line;
        struct fault fault;
    } first[PROBLEMS_SHOWN + 1];
    size_t count;
    bool has_more;
    enum status status; /* of the one found first */
};

void problems_note(struct problems *problems, uint64_t line, enum status status,
                   const char *message);
void problems_print(const struct problems *problems);
