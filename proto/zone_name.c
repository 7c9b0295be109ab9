#include "proto/zone_name.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

void zone_name_mend_case(const char *folder, char *name)
{
    for (char *part = name; *part; part += strspn(part, "/")) {
        const size_t length = strcspn(part, "/");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%.*s", folder, (int)(part - name), name);
        DIR *entries = opendir(path);
        if (!entries)
            return;
        for (const struct dirent *entry; (entry = readdir(entries));)
            if (strlen(entry->d_name) == length && strncasecmp(entry->d_name, part, length) == 0)
                memcpy(part, entry->d_name, length);
        closedir(entries);
        part += length;
    }
}
