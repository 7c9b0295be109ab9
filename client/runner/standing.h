/* Whether the runner's account may still run commands. It may block, so it is for a new process. */
#pragma once

#include <stdbool.h>

/* `account` is the name that this uid had when the runner started. False with a complaint. */
bool standing_is_good(const char *account);
