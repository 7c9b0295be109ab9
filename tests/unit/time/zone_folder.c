#include "tests/unit/time/zone_folder.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/support.h"

const char *zone_folder_path(const struct zone_folder *folder, const char *path)
{
    return test_format("%s/%s", folder->root, path);
}

void zone_folder_install(const struct zone_folder *folder, const char *path,
                         const char *system_zone)
{
    size_t length;
    const char *bytes = read_file(test_format("/usr/share/zoneinfo/%s", system_zone), &length);
    const char *staged = zone_folder_path(folder, "staged");
    FILE *file = fopen(staged, "wb");
    if (!file)
        test_fail("cannot create %s", staged);
    ck_assert_uint_eq(fwrite(bytes, 1, length, file), length);
    ck_assert_int_eq(fclose(file), 0);
    ck_assert_int_eq(rename(staged, zone_folder_path(folder, path)), 0);
}

void zone_folder_link(const struct zone_folder *folder, const char *path, const char *target)
{
    const char *staged = zone_folder_path(folder, "staged");
    ck_assert_int_eq(symlink(target, staged), 0);
    ck_assert_int_eq(rename(staged, zone_folder_path(folder, path)), 0);
}

struct zone_folder zone_folder_new(void)
{
    struct zone_folder folder = {.root = test_folder()};
    folder.tzdata = zone_folder_path(&folder, "zoneinfo");
    folder.local_file = zone_folder_path(&folder, "etc/localtime");
    ck_assert_int_eq(mkdir(folder.tzdata, 0755), 0);
    ck_assert_int_eq(mkdir(zone_folder_path(&folder, "zoneinfo/Asia"), 0755), 0);
    ck_assert_int_eq(mkdir(zone_folder_path(&folder, "etc"), 0755), 0);
    zone_folder_install(&folder, "zoneinfo/Asia/Tokyo", "Asia/Tokyo");
    zone_folder_install(&folder, "zoneinfo/Asia/Kolkata", "Asia/Kolkata");
    zone_folder_link(&folder, "etc/localtime", "../zoneinfo/Asia/Tokyo");
    return folder;
}
