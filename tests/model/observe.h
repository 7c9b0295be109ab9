/* Reads the real core as facts. */
#pragma once

#include "tests/model/naive/naive.h"
#include "tests/unit/core/driver/driver.h"

extern const char *const timer_names[NAMES];
extern const char *const clock_names[CLOCKS];
extern const char *const group_names[GROUPS];
extern const char *const queue_names[QUEUES];

/* Starts the driver, with its events coming here. */
void observe_start(void);

/* Takes the events since the last call, with the rest of the facts. */
void observe(struct facts *facts);

/* Tells the model what the core has just picked freely: an id, a job's number, a retry's wait. */
void observe_choices(struct naive *naive);

struct machine observe_machine(void);

/* One of the latest few job numbers; `back` is 0 for the very latest. */
int64_t observed_job(uint64_t back);

/* Payloads and results are one digit, or NONE. */
struct text digit_text(int64_t digit);
