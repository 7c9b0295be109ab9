/* A store that cannot be trusted stops start-up, and is left as it was. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/unit/store/rig.h"

static void expect_refused(const char *part)
{
    size_t length;
    size_t length_after;
    const char *before = read_file(rig_path("timerd.db"), &length);
    const size_t log_length = rig_size_of("timerd.db-wal");
    ck_assert(!rig_try_open());
    EXPECT_WITHIN(rig.fault.message, part);
    EXPECT_WITHIN(rig.fault.message, rig_path("timerd.db"));
    EXPECT_WITHIN(rig.fault.message, "left as it is; ");
    const char *after = read_file(rig_path("timerd.db"), &length_after);
    ck_assert(length == length_after && memcmp(before, after, length) == 0);
    ck_assert_uint_eq(rig_size_of("timerd.db-wal"), log_length);
}

static void make_store(void)
{
    rig_start();
    DO("set a cron=@daily queue=q");
    DO("trigger a");
    DO("set b after=1h");
    DO("clock.create c");
    DO("group.pause g");
}

static const struct {
    const char *sql;
    const char *message;
} edits[] = {
    {"PRAGMA user_version = 4", "format 4, from a newer timerd"},
    {"PRAGMA user_version = 0", "no format version"},
    {"PRAGMA application_id = 7", "not a timerd store"},
    {"DROP TABLE jobs", "no such table: jobs"},
    {"ALTER TABLE timers ADD COLUMN more", "timers has the wrong columns"},
    {"DELETE FROM anchor", "anchor is empty"},
    {"UPDATE anchor SET id_mark = 1", "row with id 2: its id was never handed out"},
    {"UPDATE anchor SET serial_mark = 1 << 53", "its serial_mark cannot"},
    {"UPDATE timers SET due = 'soon'", "table timers, the row with id 1: its due cannot"},
    {"UPDATE timers SET due = NULL", "its due cannot"},
    {"UPDATE timers SET name = NULL", "its name cannot"},
    {"UPDATE timers SET name = 'a'", "another timer has its name"},
    {"UPDATE timers SET name = '*' WHERE id = 2", "row with id 2"},
    {"UPDATE timers SET name = hex(zeroblob(128))", "its name cannot"},
    {"UPDATE timers SET namespace = 'user:4294967296'", "its namespace cannot"},
    {"UPDATE timers SET namespace = 'user:'", "its namespace cannot"},
    {"UPDATE timers SET start = 'whenever'", "its start cannot"},
    {"UPDATE timers SET start = ''", "its start cannot"},
    {"UPDATE timers SET start = 'cron'", "do not agree"},
    {"UPDATE timers SET flags = 'paused odd'", "its flags cannot"},
    {"UPDATE timers SET flags = 'done'", "it is done"},
    {"UPDATE timers SET priority = 128", "its priority cannot"},
    {"UPDATE timers SET clock = 'gone' WHERE id = 2", "gone"},
    {"UPDATE timers SET payload = '{\"a\":'", "its payload cannot"},
    {"UPDATE timers SET payload = '[' || char(10) || ']'", "its payload cannot"},
    {"UPDATE timers SET payload = CAST(x'22ff22' AS TEXT)", "its payload cannot"},
    {"DELETE FROM timers WHERE id = 1", "table terms, the row with id 1: there is no such"},
    {"UPDATE jobs SET id = 9", "table jobs, the row with id 9: there is no such"},
    {"UPDATE terms SET expression = '61 * * * *'", "minute"},
    {"UPDATE terms SET zone = NULL", "do not agree"},
    {"UPDATE terms SET jitter = -1", "its jitter cannot"},
    {"UPDATE jobs SET state = 'lost'", "its state cannot"},
    {"UPDATE terms SET lease = 1.5", "its lease cannot"},
    {"INSERT INTO skips VALUES (1, '1 1 1 - odd')", "table skips, the row with id 1: its skips"},
    {"INSERT INTO skips VALUES (1, '1 1 1 - late 1')", "its skips cannot"},
    {"INSERT INTO skips VALUES (1, '1 1,')", "its skips cannot"},
    {"INSERT INTO skips VALUES (1, '1 -1 1 - late')", "its skips cannot"},
    {"INSERT INTO skips VALUES (1, NULL)", "its list cannot"},
    {"INSERT INTO skips VALUES (1, replace(hex(zeroblob(1001)), '00', '1 1 1 - late,'))",
     "its skips cannot"},
    {"INSERT INTO skips VALUES (2, '1 1 1 - late')", "no queue"},
    {"INSERT INTO backlogs VALUES (1, 'x 1 - - - - -')", "its backlogs cannot"},
    {"UPDATE progress SET owed = 1", "owed more than its backlog"},
    {"UPDATE jobs SET host = ''", "its host cannot"},
    {"UPDATE jobs SET held_key = ''", "its held_key cannot"},
    {"UPDATE jobs SET marks = 'odd'", "its marks cannot"},
    {"UPDATE terms SET key = '*'", "its key cannot"},
    {"INSERT INTO queues (namespace, name, burst) VALUES ('user:1', 'q', 2)", "row with name q"},
    {"INSERT INTO accounts VALUES ('user:1', 'alice', 2)", "its held cannot"},
    {"UPDATE clocks SET scale = 0", "table clocks, the row with name c: its scale cannot"},
    {"UPDATE clocks SET name = 'realtime'", "row with name realtime"},
    {"UPDATE paused_groups SET name = ''", "table paused_groups"},
};

TEST_EACH(a_wrong_value_is_named, COUNT_OF(edits))
{
    make_store();
    rig_close();
    rig_sql(edits[_i].sql);
    expect_refused(edits[_i].message);
}

static const char *const contents[][2] = {
    {"", "it is empty"},
    {"x", "it is empty"},
    {"These are notes of mine, and not a database at all.\n", "not a database"},
};

TEST_EACH(a_file_that_is_no_database_is_refused, COUNT_OF(contents))
{
    rig_prepare();
    write_file(rig_path("timerd.db"), contents[_i][0]);
    expect_refused(contents[_i][1]);
}

TEST(the_database_of_another_program_is_refused)
{
    rig_prepare();
    rig_sql("CREATE TABLE timers (name)");
    expect_refused("not a timerd store");
}

static void spoil(size_t offset)
{
    const int file = open(rig_path("timerd.db"), O_WRONLY);
    ck_assert_int_eq(pwrite(file, "\xff\xff\xff\xff\xff\xff\xff\xff", 8, (off_t)offset), 8);
    close(file);
}

/* The file is longer than this by its reserve. */
static size_t pages_in_use(void)
{
    return strtoul(rig_sql("PRAGMA page_count"), NULL, 10);
}

TEST(damage_to_any_page_is_found)
{
    for (size_t page = 0;; page++) {
        make_store();
        rig_fill("t", 200, (struct text){0});
        rig_close();
        if (page == pages_in_use())
            return;
        spoil(page * 4096);
        expect_refused("is damaged");
    }
}

TEST(a_file_cut_short_is_refused)
{
    make_store();
    rig_fill("t", 1000, (struct text){0});
    rig_close();
    ck_assert_int_eq(truncate(rig_path("timerd.db"), (off_t)(pages_in_use() - 1) * 4096), 0);
    expect_refused("is damaged");
}

TEST(the_log_of_a_damaged_store_is_left_too)
{
    make_store();
    rig_save();
    rig_sql("UPDATE timers SET due = 'soon'");
    rig_crash();
    ck_assert_uint_gt(rig_size_of("timerd.db-wal"), 0);
    expect_refused("its due cannot");
    ck_assert_int_eq(truncate(rig_path("timerd.db"), 0), 0);
    expect_refused("it is empty");
}
