/* Sizes in bytes as people write them: 65536, 512K, 1.5 GiB. The units are binary. */
#pragma once

#include <stdint.h>

#include "proto/fault.h"
#include "proto/text.h"

/* From 1 byte to LIMIT_EXACT_INTEGER. */
bool size_parse(struct text text, int64_t *bytes, struct fault *fault);
