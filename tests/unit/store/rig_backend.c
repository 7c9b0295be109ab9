/* The back end that the rig opens. Another back end's tests link a file of their own instead. */
#include <sqlite3.h>

#include "daemon/store/sqlite/sqlite.h"
#include "tests/unit/store/faulty_disk.h"
#include "tests/unit/store/rig.h"

void rig_prepare_backend(void)
{
    faulty_disk_install();
}

void rig_choose_backend(struct store_options *options)
{
    options->backend = &sqlite_backend;
    options->folder = rig.folder;
}

void rig_crash(void)
{
    const char *copy = test_folder();
    const char *const *command = ARGS("cp", rig_path("timerd.db"), rig_path("timerd.db-wal"), copy);
    ck_assert_int_eq(process_run(command, NULL)->status, 0);
    rig_try_close();
    rig.folder = copy;
}

static int keep_first(void *answer, int count, char **values, char **names)
{
    (void)count;
    (void)names;
    *(const char **)answer = test_format("%s", values[0] ? values[0] : "NULL");
    return 0;
}

const char *rig_sql(const char *sql)
{
    sqlite3 *db;
    const char *answer = "";
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
    /* After a commit, the writer holds the lock for a moment more, in the hope of another. */
    if (sqlite3_open_v2(rig_path("timerd.db"), &db, flags, "unix") != SQLITE_OK ||
        sqlite3_busy_timeout(db, PATIENCE / MILLISECOND) != SQLITE_OK ||
        sqlite3_exec(db, "PRAGMA synchronous = OFF", NULL, NULL, NULL) != SQLITE_OK ||
        sqlite3_exec(db, sql, keep_first, &answer, NULL) != SQLITE_OK)
        test_fail("%.200s: %s", sql, sqlite3_errmsg(db));
    sqlite3_close(db);
    return answer;
}
