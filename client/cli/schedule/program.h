/* The payload that tells the runner what to run. */
#pragma once

#include "client/cli/schedule/settings.h"

/* Whether the flag is that of a command's key, and so has no meaning without a command. */
bool program_has_flag(const char *flag);

/* Whether the settings name a command. */
bool program_is_given(const struct settings *settings);

/* Whether --on-failure or --on-recovery is given. An empty one is none, which is how a timer
 * declines a default. */
bool program_has_alert(const struct settings *settings);

/* Complains of a command that is given for another namespace. */
enum status program_check_namespace(const struct settings *settings, const struct link *link);

/* Puts the param `payload` of a command. What the settings leave out is taken from `timer`, which
 * may be absent; if they change nothing of its command, nothing is put. */
enum status program_put(struct buffer *params, const struct settings *settings, struct text timer);

/* Puts what --payload or --payload-json gives as the member `payload`. */
enum status program_put_payload(struct buffer *object, const struct settings *settings);
