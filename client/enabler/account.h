/* Which accounts may have a runner without root's say. */
#pragma once

#include <pwd.h>
#include <stdbool.h>

/* Whether it is a person's: not root, a system account, a dynamic user, or one with no shell. */
bool account_is_for_login(const struct passwd *user);

/* Why cron.allow or cron.deny in `folder` keeps the user from scheduling commands, or NULL. */
const char *account_cron_refusal(const char *folder, const char *name);
