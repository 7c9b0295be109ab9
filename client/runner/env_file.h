/* Files of variables, in the form of systemd's EnvironmentFile=. They hold secrets, so no complaint
 * quotes any part of one. */
#pragma once

#include <stdbool.h>

/* Sets the file's variables in this process. If the file cannot be read or is malformed, it
 * complains with the path and the line, and is false. */
bool env_file_load(const char *path);
