/* One job of a crontab as the keys of a timer in a schedule file. */
#pragma once

#include <jansson.h>

#include "client/cli/schedule/cron/crontab.h"

/* The variables that cron gives a job before the crontab sets any. */
json_t *translate_first_variables(void);

/* Adds to `notes`, a line each, how timerd treats a variable otherwise than cron. False if the
 * variable is one that this cron does not let a crontab set. */
bool translate_variable(const char *name, const char *value, enum cron_dialect dialect,
                        struct buffer *notes);

/* The timer's keys. Adds to `notes` what was changed. */
json_t *translate_job(struct crontab_job *job, json_t *variables, enum cron_dialect dialect,
                      struct buffer *notes);

/* Moves what all these timers have in common out of them, and returns it. */
json_t *translate_take_defaults(json_t *timers);
