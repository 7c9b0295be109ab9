/* The state folder. */
#pragma once

#include "proto/fault.h"

/* Makes it if need be, and locks it until the descriptor given is closed. -1 on failure. */
int folder_claim(const char *path, struct fault *fault);

/* Puts the names in a folder on disk. False, with errno set, on failure. */
bool folder_sync(int folder);
