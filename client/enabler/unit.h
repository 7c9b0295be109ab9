/* Runners' units, and having systemd start them. */
#pragma once

#include <pwd.h>
#include <stdbool.h>

#define ENABLER_SOCKET_PATH "/run/timerd/enabler.sock"
/* The enabler's answer on success. Any other is the reason for a refusal. */
#define ENABLER_SUCCESS "enabled"

struct unit_name {
    char text[128];
};

/* The system's unit for that user's runner, always in the same spelling. */
struct unit_name unit_for(const struct passwd *user);

/* Enables and starts a unit. `scope` is "--system" or "--user". systemctl says on standard error
 * why it failed. */
bool unit_enable(const char *scope, const char *unit);
bool unit_is_enabled(const char *scope, const char *unit);
