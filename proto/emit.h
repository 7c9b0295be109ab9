/* Writes JSON text straight into a buffer. */
#pragma once

#include "proto/buffer.h"
#include "proto/nanos.h"

#define EMIT(buffer, literal) buffer_add(buffer, TEXT(literal))

/* Quotes valid UTF-8. */
void emit_string(struct buffer *out, struct text text);
void emit_boolean(struct buffer *out, bool value);
void emit_integer(struct buffer *out, int64_t value);
void emit_unsigned(struct buffer *out, uint64_t value);

/* Exact decimal seconds, with no exponent and no trailing zeros. */
void emit_seconds(struct buffer *out, nanos time);

/* Copies a scanned value without its spaces and needless escapes, and with each number
 * in its shortest form. A real stays a real: 1.50 becomes 1.5, and 1e0 becomes 1.0. A number with
 * more digits or a greater exponent than a double has is left as it is.
 * Stops early once `out` is longer than `most`. */
void emit_compact(struct buffer *out, struct text value, size_t most);
