/* Which accounts may have a runner without root's say. */
#pragma once

#include <pwd.h>
#include <stdbool.h>

/* Whether it is a person's: not root, a system account, a dynamic user, or one with no shell. */
bool account_is_for_login(const struct passwd *user);

/* Whether systemd lends the uid to a service only while that runs. */
bool account_is_dynamic(uid_t uid);

/* Why cron.allow or cron.deny in `folder` keeps the user from scheduling commands, or NULL. */
const char *account_cron_refusal(const char *folder, const char *name);
