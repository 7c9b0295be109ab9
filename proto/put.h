/* Builds a JSON object, which starts as an empty buffer. */
#pragma once

#include "proto/buffer.h"
#include "proto/nanos.h"

/* Each adds a member. put_key() leaves the value to the caller; the others leave out one that is
 * NULL or absent. Strings must be UTF-8, and JSON must be valid. */
void put_key(struct buffer *object, const char *key);
void put_string(struct buffer *object, const char *key, const char *value);
void put_strings(struct buffer *object, const char *key, const char *const *until_null);
void put_json(struct buffer *object, const char *key, struct text value);
void put_integer(struct buffer *object, const char *key, int64_t value);
void put_seconds(struct buffer *object, const char *key, nanos value);

/* The object's text so far, valid until it changes; NULL if memory ran out. More members may still
 * be put. */
const char *put_end(struct buffer *object);
