#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/unit/time/common.h"
#include "tests/unit/time/zone_folder.h"

enum {
    TOKYO = 9 * 3600,
    KOLKATA = 5 * 3600 + 1800,
};

static struct zone_folder folder;
static struct zones *zones;

static void free_zones(void *argument)
{
    zones_free(argument);
}

static void open_zones(void)
{
    zones = zones_new(folder.tzdata, folder.local_file);
    ck_assert_ptr_nonnull(zones);
    test_defer(free_zones, zones);
}

static void set_up(void)
{
    folder = zone_folder_new();
    open_zones();
}

static const struct zone *get(const char *name)
{
    struct fault fault;
    const struct zone *zone = zones_get(zones, text_of(name), &fault);
    if (!zone)
        test_fail("%s", fault.message);
    return zone;
}

static int32_t offset_of(const struct zone *zone)
{
    return zone_span_at(zone, time_of("2027-01-01") / SECOND).offset;
}

static void expect_refused(const char *name, const char *cause)
{
    struct fault fault;
    expect_cause(zones_get(zones, text_of(name), &fault) != NULL, &fault, name, cause);
}

TEST(one_name_gives_one_zone)
{
    set_up();
    zone_folder_link(&folder, "zoneinfo/Japan", "Asia/Tokyo");
    const struct zone *japan = get("Japan");
    ck_assert_int_eq(offset_of(get("Asia/Kolkata")), KOLKATA);
    ck_assert_int_eq(offset_of(get("local")), TOKYO);
    ck_assert_int_eq(offset_of(get("UTC")), 0);
    ck_assert_ptr_eq(get("utc"), get("UTC"));
    ck_assert_ptr_eq(get("Japan"), japan);
    ck_assert_int_eq(offset_of(japan), TOKYO);
    ck_assert_str_eq(zone_name(japan), "Japan");
    ck_assert(!zones_refresh(zones));
}

TEST(a_name_that_is_unknown_or_leaves_the_folder_is_refused)
{
    set_up();
    ck_assert_int_eq(mkdir(zone_folder_path(&folder, "zoneinfo2"), 0755), 0);
    zone_folder_install(&folder, "zoneinfo2/Outside", "Asia/Tokyo");
    zone_folder_link(&folder, "zoneinfo/Out", "../zoneinfo2");
    zone_folder_link(&folder, "zoneinfo/Loop", "Loop");
    zone_folder_link(&folder, "zoneinfo/posix", ".");
    zone_folder_link(&folder, "zoneinfo/right", ".");
    ck_assert_int_eq(mkfifo(zone_folder_path(&folder, "zoneinfo/Pipe"), 0644), 0);
    const char *const names[] = {
        "",
        "Mars/Olympus",
        "asia/tokyo",
        "Asia",
        "Asia/",
        "Asia//Tokyo",
        "./Asia/Tokyo",
        "Asia/../Asia/Tokyo",
        "Asia/Tokyo/x",
        "../zoneinfo2/Outside",
        "Out/Outside",
        "Loop",
        "Pipe",
        "posix/posix/posix/Asia/Tokyo",
        "+09:00",
        "Asia/Tokyo ",
        zone_folder_path(&folder, "zoneinfo/Asia/Tokyo"),
        test_format("A%09999d", 0),
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_refused(names[i], "unknown time zone");
    ck_assert_ptr_null(zones_get(zones, TEXT("Asia/Tokyo\0"), &(struct fault){0}));

    write_file(zone_folder_path(&folder, "zoneinfo/leapseconds"), "# not a zone\n");
    expect_refused("leapseconds", "no zone file");
}

TEST(the_cache_is_bounded_and_refused_names_take_no_room)
{
    set_up();
    struct fault fault;
    for (int i = 0; i < 4200; i++)
        if (zones_get(zones, text_of(test_format("No/Where%d", i)), &fault) ||
            fault.kind != FAULT_INVALID_PARAMS)
            test_fail("name %d: %s", i, fault.message);

    for (int i = 0; i < 65; i++)
        zone_folder_link(&folder, test_format("zoneinfo/L%d", i), ".");
    int kept = 0;
    while (
        zones_get(zones, text_of(test_format("L%d/L%d/Asia/Tokyo", kept / 65, kept % 65)), &fault))
        kept++;
    ck_assert_int_eq(kept, 4095);
    ck_assert_int_eq(fault.kind, FAULT_LIMIT);
    ck_assert_int_eq(offset_of(get("local")), TOKYO);
}

TEST(a_refresh_changes_zones_in_place)
{
    set_up();
    const struct zone *local = get("local");
    const struct zone *tokyo = get("Asia/Tokyo");
    zone_folder_install(&folder, "zoneinfo/Asia/Tokyo", "Asia/Tokyo");
    ck_assert(!zones_refresh(zones));
    zone_folder_install(&folder, "zoneinfo/Asia/Tokyo", "Asia/Kolkata");
    ck_assert(zones_refresh(zones));
    ck_assert_int_eq(offset_of(tokyo), KOLKATA);
    ck_assert_int_eq(offset_of(local), KOLKATA);

    write_file(zone_folder_path(&folder, "zoneinfo/Asia/Tokyo"), "TZif2, half written");
    ck_assert(!zones_refresh(zones));
    ck_assert_int_eq(unlink(zone_folder_path(&folder, "zoneinfo/Asia/Tokyo")), 0);
    ck_assert(zones_refresh(zones));
    ck_assert_int_eq(offset_of(tokyo), KOLKATA);
    ck_assert_int_eq(offset_of(local), 0);
}

TEST(a_stored_zone_that_is_gone_reads_as_utc_until_it_is_back)
{
    set_up();
    bool missing;
    const struct zone *zone = zones_get_or_utc(zones, TEXT("Japan"), &missing);
    ck_assert(missing);
    ck_assert_str_eq(zone_name(zone), "Japan");
    ck_assert_int_eq(offset_of(zone), 0);
    expect_refused("Japan", "unknown time zone");

    /* A request may find it back first; the timers already in it must still be told. */
    zone_folder_install(&folder, "zoneinfo/Japan", "Asia/Tokyo");
    ck_assert_ptr_eq(get("Japan"), zone);
    ck_assert(zones_refresh(zones));
    ck_assert_int_eq(offset_of(zones_get_or_utc(zones, TEXT("Japan"), &missing)), TOKYO);
    ck_assert(!missing);
}

TEST(with_no_descriptor_left_known_zones_still_work)
{
    set_up();
    struct rlimit usual;
    struct fault fault;
    ck_assert_int_eq(getrlimit(RLIMIT_NOFILE, &usual), 0);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, usual.rlim_max});
    const bool changed = zones_refresh(zones);
    const struct zone *local = zones_get(zones, TEXT("local"), &fault);
    const struct zone *other = zones_get(zones, TEXT("Asia/Kolkata"), &fault);
    setrlimit(RLIMIT_NOFILE, &usual);
    ck_assert(!changed && local && !other);
    ck_assert_int_eq(offset_of(local), TOKYO);
    ck_assert_int_eq(fault.kind, FAULT_LIMIT);
    ck_assert_int_eq(offset_of(get("Asia/Kolkata")), KOLKATA);
}

TEST(a_zone_with_leap_seconds_is_only_for_timers_that_have_it)
{
    if (access(SYSTEM_ZONES "/right/Europe/Berlin", R_OK) != 0)
        test_skip("tzdata has no right/ folder");
    folder = zone_folder_new();
    zone_folder_install(&folder, "etc/localtime", "right/Europe/Berlin");
    open_zones();
    zone_folder_install(&folder, "zoneinfo/Leaping", "right/Europe/Berlin");
    struct fault fault;
    expect_cause(zones_get(zones, TEXT("local"), &fault), &fault, "local", "leap seconds");
    expect_cause(zones_get(zones, TEXT("Leaping"), &fault), &fault, "Leaping", "leap seconds");
    const struct zone *stored = zones_get_or_utc(zones, TEXT("local"), &(bool){false});
    ck_assert_int_eq(zone_span_at(stored, time_of("2020-01-01") / SECOND).end,
                     time_of("2020-03-29T01:00Z") / SECOND);
}
