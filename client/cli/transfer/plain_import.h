/* The entries that are params of timer.set, as a plain export writes them. */
#pragma once

#include <jansson.h>

#include "client/cli/transfer/pass.h"

/* Checks what needs no daemon. If the entry's outcome depends on whether its timer exists, this
 * adds the name to the object `dependent`. */
bool plain_check(struct text entry, json_t *dependent, struct fault *fault);

struct plain;

struct plain *plain_begin(struct pass *pass, json_t *dependent);
void plain_add(struct plain *plain, uint64_t line, struct text entry);

/* Waits for the replies, and frees it. */
void plain_end(struct plain *plain);
