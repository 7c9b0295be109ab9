/* The one way from a timer's settings to its params, for set, edit and schedule files. */
#pragma once

#include "client/cli/schedule/param_set.h"
#include "client/cli/schedule/settings.h"

/* Whether the settings say when the timer fires. */
bool params_have_schedule(const struct settings *settings);

/* Puts the params of timer.set or, given the `timer` as it is, those of timer.edit except `id` and
 * `unset`. With no `link`, times are read by this machine's clock. Complains of what is
 * wrong. */
enum status params_put(struct buffer *params, const struct settings *settings, struct text timer,
                       struct link *link);

/* For settings that the daemon has refused: advises on an expression from another scheduler. */
void params_advise(const struct settings *settings);

/* The JSON value that a param has by default in a timer with a command, or NULL. */
const char *params_implied_by_command(const char *key);

/* Whether a param has the value that the daemon gives it, in a timer with the params `given`. */
bool params_is_default(enum timer_param id, struct text value, uint64_t given);
