/* Every format that was ever released still opens.
 *
 * format-N.sql is `.dump` of a store made by populate(), with its two pragmas, and format-N.txt is
 * describe() of the core that it gives. Set TIMERD_TEST_KEEP_STORE to a folder to get both. */
#include <stdlib.h>

#include "daemon/record/relation.h"
#include "daemon/store/sqlite/schema.h"
#include "tests/unit/store/describe.h"
#include "tests/unit/store/faulty_disk.h"
#include "tests/unit/store/populate.h"

static const char *kept_file(int format, const char *ending)
{
    return read_file(test_format("%s/tests/unit/store/format-%d.%s", source_root, format, ending),
                     NULL);
}

static void load_dump(int format)
{
    rig_prepare();
    rig_sql(kept_file(format, "sql"));
    machine_pass(POPULATED_AFTER);
}

static void expect_whole(int format)
{
    rig_open();
    const char *kept = getenv("TIMERD_TEST_KEEP_STORE");
    if (kept)
        write_file(test_format("%s/format-%d.txt", kept, format), describe(driver.core));
    expect_same_lines(describe(driver.core), kept_file(format, "txt"));
}

TEST(the_populated_store_uses_every_column)
{
    populate(false);
    rig_close();
    const char *kept = getenv("TIMERD_TEST_KEEP_STORE");
    if (kept) {
        rig_sql(test_format("VACUUM INTO '%s/timerd.db'", kept));
    }
    /* The anchor's mark of fake time has a test of its own. */
    for (enum relation relation = 0; relation < RELATION_ANCHOR; relation++) {
        const struct relation_shape *shape = &relation_shapes[relation];
        for (int column = 0; column < shape->columns; column++) {
            const char *name = shape->column[column].name;
            ck_assert_str_eq(
                name, rig_sql(test_format("SELECT name FROM pragma_table_info('%s') WHERE cid = %d",
                                          shape->name, column)));
            const char *count = rig_sql(test_format("SELECT count(%s) FROM %s", name, shape->name));
            ck_assert_msg(strcmp(count, "0") != 0, "%s.%s is never set", shape->name, name);
        }
    }
}

TEST_EACH(a_dump_of_each_format_opens_whole, STORE_FORMAT)
{
    load_dump(_i + 1);
    expect_whole(_i + 1);
    EXPECT("get plain remaining", "3500");
    DO("set new after=1");
    rig_close();
    ck_assert_str_eq(rig_sql("PRAGMA journal_mode"), "wal");
    ck_assert_str_eq(rig_sql("PRAGMA auto_vacuum"), "2");

    const char *shape = "SELECT group_concat(t.name || '.' || c.name || ' ' || c.type) "
                        "FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'";
    const char *migrated = rig_sql(shape);
    rig_start();
    rig_close();
    ck_assert_str_eq(migrated, rig_sql(shape));
}

static void expect_format(int format)
{
    ck_assert_str_eq(rig_sql("PRAGMA user_version"), test_format("%d", format));
    ck_assert_str_eq(rig_sql("SELECT count(*) FROM overview"), format == 1 ? "20" : "26");
}

/* What the released daemon leaves is in WAL mode, unlike a dump. */
static void load_released_store(int format)
{
    load_dump(format);
    rig_sql("PRAGMA journal_mode = WAL");
    faulty_disk_adopt(rig_path("timerd.db"));
}

/* Each sync or every third write in turn fails, and then the power is cut. */
TEST_EACH(a_migration_that_is_cut_short_loses_nothing, (STORE_FORMAT - 1) * DISK_HANG)
{
    const int format = 1 + _i / DISK_HANG;
    const enum disk_fault fault = (enum disk_fault)(_i % DISK_HANG);
    int struck = 0;
    for (int spared = 0;; spared += fault == DISK_SYNC_ERROR ? 1 : 3) {
        load_released_store(format);
        faulty_disk_break(fault, spared);
        const bool opened = rig_try_open();
        const bool has_struck = faulty_disk_strikes() > 0;
        faulty_disk_heal();
        const char *remains = faulty_disk_cut_power();
        if (opened) {
            rig_try_close();
        } else {
            EXPECT_WITHIN(rig.fault.message, test_format("from format %d to format 3", format));
            EXPECT_WITHIN(rig.fault.message, "free space");
            expect_whole(format);
            rig_close();
        }
        rig.folder = remains;
        if (!opened)
            expect_format(format);
        expect_whole(format);
        if (!has_struck)
            break;
        struck++;
    }
    ck_assert_int_gt(struck, 0);
}

TEST(a_damaged_store_is_not_migrated)
{
    load_released_store(1);
    rig_sql("UPDATE jobs SET state = 'lost'");
    ck_assert(!rig_try_open());
    EXPECT_WITHIN(rig.fault.message, "its state cannot");
    expect_format(1);
}

TEST_EACH(a_store_serves_only_its_own_kind_of_time, 2)
{
    rig_prepare();
    rig.is_fake_time = _i;
    rig_open();
    rig_close();
    rig.is_fake_time = !_i;
    ck_assert(!rig_try_open());
    EXPECT_WITHIN(rig.fault.message, _i ? "made under fake time" : "made under real time");
    rig.is_fake_time = _i;
    rig_open();
}

TEST(a_released_store_was_made_under_real_time)
{
    load_released_store(1);
    rig.is_fake_time = true;
    ck_assert(!rig_try_open());
    EXPECT_WITHIN(rig.fault.message, "made under real time");
    expect_format(1);
}

TEST(the_overview_gives_dates)
{
    populate(false);
    rig_close();
    ck_assert_str_eq(
        rig_sql("SELECT group_concat(name || ' ' || coalesce(due_utc, '-'), ', ') "
                "FROM (SELECT * FROM overview ORDER BY name) WHERE namespace = 'user:1' AND "
                "name IN ('plain', 'dated', 'frozen', 'done')"),
        "dated 2027-01-03 00:00:00, done -, frozen -, plain 2027-01-01 01:00:00");
}
