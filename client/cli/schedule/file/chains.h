/* Chains of `follows` as they will be. The daemon checks one link at a time against the links that
 * it has, so it cannot see a cycle that several steps would make, or one that they would open. */
#pragma once

#include "client/cli/schedule/file/step.h"

/* Sets each step's `depth` and `turns`, and refuses those on a cycle. `by_name` has the index of
 * each timer's step. */
enum status chains_check(struct step *steps, size_t count, const json_t *by_name,
                         struct link *link);

/* For qsort() on pointers to steps: an order in which no step closes a cycle on the way, and a new
 * follower is there before its new head can succeed. */
int chains_compare(const void *one, const void *other);
