/* How one timer differs from another, by the keys of a schedule file. */
#pragma once

#include <jansson.h>

#include "client/cli/schedule/param_set.h"

/* The keys of a timer object or of its params, each with its value as people read it. A command is
 * taken apart, and defaults and the pause flag are left out, so equal timers get equal keys. */
json_t *difference_keys(struct text timer);

/* A PARAM_BIT for each param that differs. */
uint64_t difference_between(json_t *old, json_t *new);

/* Prints an indented line for each key that differs. With no `old`, it prints the keys of `new`.
 * The values of variables are hidden. */
void difference_print(json_t *old, json_t *new);

/* The same as {KEY: {from, to}}. */
json_t *difference_as_json(json_t *old, json_t *new);
