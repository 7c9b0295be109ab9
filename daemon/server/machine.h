/* What the kernel says of the container or service that the daemon runs in. */
#pragma once

#include <stdint.h>

#define NO_ID UINT32_MAX

/* The machine's RAM, or the least limit of the process's cgroup and those above it. `root` is put
 * before the paths under /proc and /sys, and is "" except in tests. */
uint64_t machine_memory(const char *root);

/* The "uid" or "gid" that stands for everyone whom the daemon's user namespace does not map, or
 * NO_ID if it maps everyone. */
uint32_t machine_unmapped_id(const char *root, const char *kind);

/* Tells time namespaces with different offsets apart; 0 for one that has none. */
uint32_t machine_time_namespace(const char *root);
