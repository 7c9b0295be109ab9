/* The entries that 'export --full' wrote, which go to namespace.import many at a time. */
#pragma once

#include "client/cli/transfer/pass.h"

/* Whether a JSON object is a record, and not the params of timer.set. */
bool records_is_one(struct text entry);

/* Makes `key` that by which the records are to be sorted; it must hold the previous record's.
 * Pauses of groups come first, and each own clock just before its timers. Timers keep the order of
 * their ids, which breaks ties between firings, and runs follow their timer. */
void records_make_key(struct text record, struct buffer *key);

struct records;

struct records *records_begin(struct pass *pass);
void records_add(struct records *records, uint64_t line, struct text record);

/* Waits for the replies, and frees it. */
void records_end(struct records *records);
