/* Reads proto/openrpc.json. */
#pragma once

#include "tests/support/support.h"

const json_t *openrpc(void);

/* What a "$ref", or an "allOf" around one, points to; anything else is returned as it is. */
const json_t *openrpc_resolve(const json_t *part);

/* The method, notification or param of that name in `list`, which must have it. */
const json_t *openrpc_find(const json_t *list, const char *name);
