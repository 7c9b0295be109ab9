/* Puts the scanner's finding into words. jansson does that well but slowly, so it is given only a
 * small piece of JSON that has the same flaw as the line. */
#pragma once

#include "proto/fault.h"
#include "proto/scan.h"

/* Sets a parse error that gives the flaw's column in `line`. */
void flaw_explain(struct text line, const struct scan_flaw *flaw, struct fault *fault);
