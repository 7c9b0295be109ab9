/* Fills a new core from stored records. */
#pragma once

#include "daemon/core/requests/record.h"

/* Puts a stored record back into a new core, whatever the memory limits.
 * Clocks, queues and groups must come before timers, and a timer before its runs, the oldest first.
 * A record that contradicts itself or the others is refused as `invalid_params`, `exists` or
 * `not_found`; `limit` means out of memory. */
bool restore_record(struct core *core, const struct record *record, struct fault *fault);

/* Call after the last one. */
void restore_end(struct core *core);

/* The stages of putting a record back, which an import shares with a start. restore_prepare is as
 * install_prepare. */
bool restore_check_timer(const struct timer_record *record, const struct clock *clock,
                         struct fault *fault);
struct timer *restore_prepare(struct clock *clock, struct table_key key,
                              const struct timer_record *record, struct fault *fault);
bool restore_check_clock(const struct clock_record *record, struct fault *fault);
void restore_position(struct clock *clock, const struct clock_record *record);
void restore_job(struct job *job, const struct job_record *record);
void restore_place(struct timer *timer, const struct progress *progress);
