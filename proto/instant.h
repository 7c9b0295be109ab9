/* Instants as people write them: Unix seconds, RFC 3339, or a date alone.
 * The text of a JSON number, exponent included, is one such form and is read exactly. */
#pragma once

#include "proto/fault.h"
#include "proto/nanos.h"
#include "proto/text.h"

struct instant {
    nanos time;      /* Unix time; or, with `needs_zone`, the wall reading counted as if in UTC */
    bool needs_zone; /* the text gave no offset */
};

bool instant_parse(struct text text, struct instant *instant, struct fault *fault);

/* Refuses a Unix time before 1970 or after 2200: for use once a zone has been applied. */
bool instant_check(nanos time, struct fault *fault);
