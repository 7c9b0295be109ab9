/* Puts exported records into a namespace that is in use. Their times must already be in this
 * core's timeline. A group's pause is no record here: see sweep_begin_group_pause. */
#pragma once

#include "daemon/core/requests/record.h"

/* Whether the owner may import this timer, run, clock or queue. It changes nothing, and does not
 * judge the memory. `pending_clock` is the timer's own clock if that is imported with it, and
 * otherwise NULL. */
bool import_check(const struct owner *owner, const struct record *record,
                  const struct clock_spec *pending_clock, struct fault *fault);

/* A timer gets a new id and replaces the one with its name, runs included. A job that was assigned
 * waits again, unless it was aborted. A run follows its timer, the oldest first, and finds it by
 * name. A clock's name must be free. The namespace may pass its memory limit by a sixteenth, and by
 * `books`. */
bool import_record(struct owner *owner, const struct record *record, uint64_t books,
                   struct fault *fault);

/* The bytes of its skips and backlog that are kept even at the memory limit. By the sum of these,
 * an exported namespace may have been past that. */
size_t import_books_of(const struct timer *timer);

/* A new serial for an imported job's firing. Jobs are handed out in the order of their serials. */
uint64_t import_take_serial(struct space *space);
