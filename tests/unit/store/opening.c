/* The folder and its files. */
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/store/sqlite/sqlite.h"
#include "tests/unit/store/rig.h"

static unsigned mode_of(const char *name)
{
    struct stat status;
    ck_assert_int_eq(stat(rig_path(name), &status), 0);
    return status.st_mode & 0777;
}

TEST(a_new_store_is_private_and_ends_as_one_file)
{
    umask(0);
    rig_prepare();
    rig.folder = rig_path("some//parents/state/");
    rig_open();
    ck_assert_uint_eq(mode_of("."), 0700);
    ck_assert_uint_eq(mode_of("timerd.db"), 0600);
    ck_assert_uint_eq(mode_of("timerd.db-wal"), 0600);
    ck_assert_uint_eq(mode_of("timerd.db-shm"), 0600);
    rig_close();
    ck_assert_str_eq(process_run(ARGS("ls", "-A", rig.folder), NULL)->out, "timerd.db\n");
}

TEST(a_folder_in_use_is_refused_under_any_name)
{
    rig_start();
    const struct store_options second = {.backend = &sqlite_backend,
                                         .folder = test_format("%s/link", test_folder())};
    struct core *core;
    ck_assert_int_eq(symlink(rig.folder, second.folder), 0);
    ck_assert_ptr_null(store_open(&second, &core, &rig.fault));
    EXPECT_WITHIN(rig.fault.message, "in use by another timerd");
    DO("set a after=1");
    rig_close();
    rig.folder = second.folder;
    rig_open();
    EXPECT("get a remaining", "1");
}

TEST(a_folder_that_cannot_be_made_is_named)
{
    rig_prepare();
    write_file(rig_path("file"), "");
    rig.folder = rig_path("file/state");
    ck_assert(!rig_try_open());
    EXPECT_WITHIN(rig.fault.message, "file/state: Not a directory; choose another");
}

TEST(a_folder_name_is_never_a_uri)
{
    rig_prepare();
    ck_assert_int_eq(chdir(rig.folder), 0);
    rig.folder = "file:a?mode=memory&%41";
    rig_open();
    DO("set a after=1");
    rig_close();
    rig_open();
    EXPECT("get a remaining", "1");
}

TEST(a_log_without_its_store_is_set_aside)
{
    rig_start();
    DO("set a after=1");
    rig_save();
    rig_crash();
    ck_assert_int_eq(unlink(rig_path("timerd.db")), 0);
    rig_open();
    EXPECT("get a", "not_found name");
    EXPECT_WITHIN(rig.log, "timerd.db-wal.orphan");
    ck_assert_uint_gt(rig_size_of("timerd.db-wal.orphan"), 0);
}

TEST(a_zone_that_is_gone_is_logged_once_and_kept_by_name)
{
    rig_start();
    DO("set a cron=0_9_*_*_* tz=Asia/Tokyo");
    DO("set b cron=0_9_*_*_* tz=Asia/Tokyo");
    rig_close();
    rig.zone_folder = test_folder();
    rig_open();
    ck_assert_str_eq(rig.log, "<4>the time zone Asia/Tokyo is not installed; its timers follow UTC "
                              "until it is\n");
    DO("pause a");
    rig_close();
    ck_assert_str_eq(rig_sql("SELECT zone FROM terms WHERE id = 1"), "Asia/Tokyo");
}

TEST(saving_needs_no_new_descriptor)
{
    rig_start();
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    ck_assert_int_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){1, limit.rlim_max}), 0);
    for (int round = 0; round < 3; round++) {
        rig_fill("t", 100, text_of(test_format("\"%60000d\"", round)));
        rig_save();
    }
    rig_close();
    setrlimit(RLIMIT_NOFILE, &limit);
    ck_assert_str_eq(rig.log, "");
    ck_assert_str_eq(rig_sql("SELECT count(*) FROM timers WHERE payload LIKE '%2_'"), "100");
}

TEST(the_files_stay_bounded_under_churn)
{
    rig_start();
    const struct text payload = text_of(test_format("\"%1000d\"", 0));
    /* 30 MB pass through, of which 0.5 MB are live; a few of each round stay for good. */
    for (int round = 0; round < 60; round++) {
        rig_fill("churn", 500, payload);
        rig_fill(test_format("stays%d-", round), 2, (struct text){0});
        rig_save();
    }
    ck_assert_uint_lt(rig_size_of("timerd.db-wal"), 6 * MIB);
    rig_close();
    ck_assert_uint_lt(rig_size_of("timerd.db"), 3 * MIB);
    ck_assert_str_eq(rig_sql("SELECT count(*) FROM timers"), "620");
}
