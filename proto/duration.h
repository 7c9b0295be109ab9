/* Durations as people write them: "90", "1.5s", "1 hour 30 min", "PT5M", "01:30:00".
 * The text of a JSON number, exponent included, is one such form and is read exactly. */
#pragma once

#include "proto/fault.h"
#include "proto/nanos.h"
#include "proto/text.h"

/* From 0 to DURATION_MAX, rounded to the nearest nanosecond. */
bool duration_parse(struct text text, nanos *duration, struct fault *fault);

/* The same, with an optional leading '+' or '-'. */
bool duration_parse_signed(struct text text, nanos *duration, struct fault *fault);

/* As duration_parse, but keeps what is finer than a nanosecond. */
bool duration_parse_fine(struct text text, struct fine_nanos *duration, struct fault *fault);
