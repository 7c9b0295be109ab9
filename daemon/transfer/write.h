/* Writes a record as JSON, in the form of form.h. */
#pragma once

#include "daemon/core/requests/core.h"
#include "daemon/core/requests/record.h"
#include "proto/buffer.h"

/* `room` is for its own use between calls. Running out of memory fails `out`. */
void write_record(struct buffer *out, struct buffer *room, const struct core *core,
                  const struct record *record, enum lifetime lifetime, int depth);
