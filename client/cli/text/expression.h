/* Cron and calendar expressions, as far as timerctl looks into them. The daemon parses them. */
#pragma once

#include <stdbool.h>

/* A guess that also holds for a broken expression, so that its error comes from the right parser.
 */
bool expression_is_cron(const char *expression);

/* For one that was refused: if it uses another scheduler's syntax, names the flag for that. */
void expression_advise(const char *expression);
