/* A private tzdata and machine zone for a test to change. Paths are relative to `root`. */
#pragma once

struct zone_folder {
    const char *root;
    const char *tzdata;     /* "zoneinfo", with Asia/Tokyo and Asia/Kolkata in it */
    const char *local_file; /* "etc/localtime", a relative link to Asia/Tokyo */
};

struct zone_folder zone_folder_new(void);

const char *zone_folder_path(const struct zone_folder *folder, const char *path);

/* These two replace what is there by renaming, as dpkg and timedatectl do. */
void zone_folder_install(const struct zone_folder *folder, const char *path,
                         const char *system_zone);
void zone_folder_link(const struct zone_folder *folder, const char *path, const char *target);
