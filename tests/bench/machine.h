/* What the benchmark runs on. */
#pragma once

/* What follows `key` and its colon on the first line that starts with it; empty if none does.
 * It lasts until the next call. */
const char *file_value(const char *path, const char *key);

/* Prints the hardware, the kernel, the disk, the load and each program's version, in Markdown. */
void machine_describe(void);
