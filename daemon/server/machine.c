#include "daemon/server/machine.h"

#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "daemon/base/hash.h"

#define USUAL_OVERFLOW_ID 65534

__attribute__((format(printf, 1, 2))) static FILE *open_path(const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    return fopen(path, "re");
}

/* The number that a file starts with, or `otherwise`. Closes the file, which may be NULL. */
static uint64_t number_in(FILE *file, uint64_t otherwise)
{
    char line[32];
    if (!file)
        return otherwise;
    char *end = line;
    const uint64_t number = fgets(line, sizeof line, file) ? strtoull(line, &end, 10) : 0;
    fclose(file);
    return end > line ? number : otherwise;
}

/* `line` is one of /proc/self/cgroup, such as "0::/system.slice/timerd.service". */
static uint64_t limit_of_cgroup(const char *root, char *line)
{
    const bool is_unified = strncmp(line, "0::", 3) == 0;
    char *path = strchr(line, '/');
    if (!path || (!is_unified && !strstr(line, ":memory:")))
        return UINT64_MAX;
    path[strcspn(path, "\n")] = '\0';
    uint64_t least = UINT64_MAX;
    for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
        *end = '\0';
        const uint64_t limit = number_in(
            is_unified ? open_path("%s/sys/fs/cgroup%s/memory.max", root, path)
                       : open_path("%s/sys/fs/cgroup/memory%s/memory.limit_in_bytes", root, path),
            UINT64_MAX);
        least = limit < least ? limit : least;
    }
    return least;
}

uint64_t machine_memory(const char *root)
{
    uint64_t least = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    FILE *cgroups = open_path("%s/proc/self/cgroup", root);
    if (!cgroups)
        return least;
    for (char line[PATH_MAX]; fgets(line, sizeof line, cgroups);) {
        const uint64_t limit = limit_of_cgroup(root, line);
        least = limit < least ? limit : least;
    }
    fclose(cgroups);
    return least;
}

uint32_t machine_unmapped_id(const char *root, const char *kind)
{
    /* A kernel with no user namespaces has no map. */
    FILE *map = open_path("%s/proc/self/%s_map", root, kind);
    if (!map)
        return NO_ID;
    uint64_t mapped = 0;
    for (char line[64]; fgets(line, sizeof line, map);) {
        const char *count = strrchr(line, ' ');
        mapped += count ? strtoull(count, NULL, 10) : 0;
    }
    fclose(map);
    if (mapped == UINT32_MAX)
        return NO_ID;
    return (uint32_t)number_in(open_path("%s/proc/sys/kernel/overflow%s", root, kind),
                               USUAL_OVERFLOW_ID);
}

uint32_t machine_time_namespace(const char *root)
{
    FILE *file = open_path("%s/proc/self/timens_offsets", root);
    if (!file)
        return 0;
    char offsets[256] = "";
    const size_t length = fread(offsets, 1, sizeof offsets - 1, file);
    fclose(file);
    if (!strpbrk(offsets, "123456789"))
        return 0;
    return (uint32_t)hash_bytes(&(struct hash_seed){0}, (struct text){offsets, length}) | 1;
}
