/* Prints YAML to standard output, a piece at a time so that comments can stand in between. */
#pragma once

#include <jansson.h>

#include "proto/text.h"

/* Prints `key: value`. The value is made of objects, arrays and strings. */
void yaml_print_member(int indent, const char *key, json_t *value);

/* Prints '#' and the text, which stays one comment whatever it holds. */
void yaml_print_comment(int indent, struct text text);
