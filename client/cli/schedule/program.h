/* The payload that tells the runner what to run. */
#pragma once

#include "client/cli/schedule/settings.h"

#define PROGRAM_FAILURE_QUEUE "run-failures"
#define PROGRAM_SHELL "/bin/sh"

/* The flags that have no meaning without a command. */
#define PROGRAM_FLAGS WORDS("env", "chdir", "kill-after", "stdin", "on-failure")

/* Whether the settings name a command, and whether a timer or its params hold one. */
bool program_is_given(const struct settings *settings);
bool program_is_in(struct text timer);

/* Whether --on-failure is given. An empty one is none, which is how a timer declines a default. */
bool program_has_alert(const struct settings *settings);

/* Puts the param `payload` of a command. What the settings leave out is taken from `timer`, which
 * may be absent; if they change nothing of its command, nothing is put. */
enum status program_put(struct buffer *params, const struct settings *settings, struct text timer);

/* Puts what --payload or --payload-json gives as the member `payload`. */
enum status program_put_payload(struct buffer *object, const struct settings *settings);
