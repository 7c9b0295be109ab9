/* Makes a record of its rows, and checks every value. Both loading and importing come this way. */
#pragma once

#include "daemon/calendar/zones.h"
#include "daemon/record/relation.h"

struct assembly {
    /* By relation, NULL for none. `head` must have one, and says what kind of record it is. */
    const struct row *rows[RELATION_COUNT];
    enum relation head;
    struct zones *zones;
    bool keeps_missing_zone; /* rather than refusing one that is not installed */

    struct record record; /* durable; it borrows from the rows and from the next three */
    struct dates *dates;
    struct buffer skips;
    struct buffer backlog;
    bool zone_is_missing;
    enum relation blamed; /* for a refusal */
};

/* A fault of the kind `limit` means out of memory. A run's name is left for the caller to give. */
bool assemble_record(struct assembly *assembly, struct fault *fault);

void assemble_free(struct assembly *assembly);

bool assemble_footing(const struct row *row, struct footing *footing, struct fault *fault);
