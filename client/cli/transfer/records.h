/* The entries that 'export --full' wrote, which go to namespace.import many at a time. */
#pragma once

#include <jansson.h>

#include "client/cli/transfer/pass.h"

/* Whether a JSON object is a record, and not the params of timer.set. */
bool records_is_one(struct text entry);

/* Where a record goes among the others. Queues and pauses of groups come first, and each own clock
 * just before its timers. A follower comes before its head, which might otherwise succeed without
 * it. Otherwise timers keep the order of their ids, which breaks ties between firings. */
struct record_place {
    size_t part;   /* from 1 */
    int64_t depth; /* in its chain; a clock's is above all */
    int64_t id;
};

/* `place` must hold the previous record's, since runs follow their timer. `clocks` is an object in
 * which it numbers the own clocks. */
void records_place(struct text record, json_t *clocks, struct record_place *place);

struct records;

struct records *records_begin(struct pass *pass);
void records_add(struct records *records, uint64_t line, struct text record);

/* Waits for the replies, and frees it. */
void records_end(struct records *records);
