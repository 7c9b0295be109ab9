/* Appends YAML to a buffer, a piece at a time so that comments can stand in between. */
#pragma once

#include <jansson.h>

#include "proto/buffer.h"

/* Appends `key: value`. The value is made of objects, arrays and strings. */
void yaml_print_member(struct buffer *out, int indent, const char *key, json_t *value);

/* Appends each line after a '#'. It stays one comment whatever it holds. */
void yaml_print_comments(struct buffer *out, int indent, const char *lines);
