#include "daemon/server/zone_watch.h"

#include <event2/event.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/time/common.h"
#include "tests/unit/time/zone_folder.h"

static struct zone_folder folder;
static struct event_base *base;
static int changes;

static void on_change(void *context)
{
    ++*(int *)context;
}

static void stop_watching(void *watch)
{
    zone_watch_free(watch);
    event_base_free(base);
}

static void set_up(void)
{
    folder = zone_folder_new();
    base = event_base_new();
    struct zone_watch *watch =
        zone_watch_new(base, folder.tzdata, folder.local_file, on_change, &changes);
    ck_assert_ptr_nonnull(watch);
    test_defer(stop_watching, watch);
}

/* inotify queues an event before the call that caused it returns. So one pass of the loop shows,
 * with no waiting, whether a timer was armed. */
static bool is_settling(void)
{
    const int before = changes;
    event_base_loop(base, EVLOOP_NONBLOCK);
    return changes > before || event_base_get_num_events(base, EVENT_BASE_COUNT_ADDED) > 1;
}

static void expect_one_change(void)
{
    const int before = changes;
    ck_assert(is_settling());
    while (changes == before)
        event_base_loop(base, EVLOOP_ONCE);
    ck_assert(!is_settling());
    ck_assert_int_eq(changes, before + 1);
}

static const char *path(const char *name)
{
    return zone_folder_path(&folder, name);
}

TEST(other_files_and_reading_wake_nothing)
{
    set_up();
    write_file(path("etc/hostname"), "box\n");
    write_file(path("other"), "\n");
    read_file(folder.local_file, NULL);
    ck_assert(!is_settling());
}

TEST(the_machine_zone_is_followed_through_replacement_and_removal)
{
    set_up();
    zone_folder_link(&folder, "etc/localtime", "../zoneinfo/Asia/Kolkata");
    expect_one_change();
    ck_assert_int_eq(unlink(folder.local_file), 0);
    expect_one_change();
    zone_folder_install(&folder, "etc/localtime", "Asia/Tokyo");
    expect_one_change();
    write_file(folder.local_file, "written in place");
    expect_one_change();
}

TEST(each_link_on_the_way_to_the_machine_zone_is_watched)
{
    set_up();
    zone_folder_link(&folder, "between", path("zoneinfo/Asia/Tokyo"));
    zone_folder_link(&folder, "etc/localtime", "../between");
    expect_one_change();
    zone_folder_link(&folder, "between", "between");
    expect_one_change();
}

TEST(an_upgrade_of_tzdata_is_one_change)
{
    set_up();
    zone_folder_install(&folder, "zoneinfo/Asia/Kolkata", "Asia/Tokyo");
    ck_assert(is_settling());
    ck_assert_int_eq(mkdir(path("zoneinfo/Europe"), 0755), 0);
    expect_one_change();
    zone_folder_install(&folder, "zoneinfo/Europe/Berlin", "Europe/Berlin");
    expect_one_change();
}

TEST(tzdata_may_go_and_come_back)
{
    set_up();
    ck_assert_int_eq(rename(folder.tzdata, path("aside")), 0);
    expect_one_change();
    ck_assert_int_eq(rename(path("aside"), folder.tzdata), 0);
    expect_one_change();
    zone_folder_install(&folder, "zoneinfo/Asia/Kolkata", "Asia/Tokyo");
    expect_one_change();
}

TEST(changes_that_never_settle_are_still_reported)
{
    set_up();
    while (changes == 0) {
        zone_folder_install(&folder, "zoneinfo/Asia/Kolkata", "Asia/Tokyo");
        ck_assert(is_settling());
        if (changes == 0)
            event_base_loop(base, EVLOOP_ONCE);
    }
}
