/* Reads zone files from disk, whatever name a client gives and whatever lies there. */
#pragma once

#include "daemon/calendar/tzif.h"

#define ZONE_NAME_BYTES 64

/* Whether it is spelled like an IANA name, which leaves no way to climb out of a folder. */
bool zone_file_name_is_valid(struct text name);

/* 0 or an errno: ENOENT where there is no regular file, EBADMSG where it is no zone. */
int zone_file_read(const char *path, struct tzif *tzif);

/* The same for a valid `name`. One whose links lead out of `folder` is ENOENT. */
int zone_file_read_in(const char *folder, const char *name, struct tzif *tzif);
