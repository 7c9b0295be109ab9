/* The entries that 'export --full' wrote, which go to namespace.import many at a time. */
#pragma once

#include <jansson.h>

#include "client/cli/transfer/pass.h"

/* Whether a JSON object is a record, and not the params of timer.set. */
bool records_is_one(struct text entry);

/* Where a record goes among the others. Clocks, queues and pauses of groups come first. A follower
 * comes before its head, which might otherwise succeed without it. Otherwise timers keep the order
 * of their ids, which breaks ties between firings. */
struct record_place {
    int32_t part;  /* from 1 */
    int64_t depth; /* in its chain */
    int64_t id;
};

/* `place` must hold the previous record's, since runs follow their timer. `clocks` is as in
 * own_clocks.h. */
void records_place(uint64_t line, struct text record, json_t *clocks, struct record_place *place);

struct records;

struct records *records_begin(struct pass *pass, const json_t *clocks);
void records_add(struct records *records, uint64_t line, struct text record);

/* Waits for the replies, and frees it. */
void records_end(struct records *records);
