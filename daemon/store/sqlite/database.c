/* A store is never changed until all of it has loaded. Opening begins a transaction and migrates
 * inside it, loading reads from it, and only database_accept commits it. Meanwhile a second
 * connection checks its pages, unless a migration needed that done first. A new store is written
 * under another name, and renamed when it is whole. */
#include "daemon/store/sqlite/database.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <syslog.h>
#include <unistd.h>

#include "daemon/store/sqlite/folder.h"
#include "daemon/store/sqlite/schema.h"
#include "daemon/store/thread.h"

#define FILE_NAME "timerd.db"
#define DRAFT_NAME FILE_NAME ".new"
#define LOG_NAME FILE_NAME "-wal"
#define ORPHAN_NAME LOG_NAME ".orphan"
#define CHECK_PAGES "PRAGMA quick_check(1)"

/* With temporary data in memory, no descriptor is needed after start-up. */
static const char settings[] = "PRAGMA synchronous = FULL;"
                               "PRAGMA temp_store = MEMORY;"
                               "PRAGMA secure_delete = OFF;"
                               "PRAGMA foreign_keys = OFF;"
                               "PRAGMA trusted_schema = OFF;"
                               "PRAGMA cache_size = -2048;"
                               "PRAGMA journal_size_limit = %d";

static int primary_code(sqlite3 *db)
{
    return sqlite3_errcode(db) & 0xff;
}

static int system_error(const struct database *database)
{
    const int code = sqlite3_extended_errcode(database->db);
    if (code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_FSYNC)
        return database->disk.error;
    const int primary = primary_code(database->db);
    return primary == SQLITE_IOERR || primary == SQLITE_CANTOPEN
               ? sqlite3_system_errno(database->db)
               : 0;
}

bool database_is_full(const struct database *database)
{
    const int error = system_error(database);
    return primary_code(database->db) == SQLITE_FULL || error == ENOSPC || error == EDQUOT ||
           error == EFBIG;
}

struct cause database_cause(const struct database *database)
{
    struct cause cause;
    const char *message = sqlite3_errmsg(database->db);
    const int error = system_error(database);
    if (error)
        snprintf(cause.text, sizeof cause.text, "%s (%s)", message, strerror(error));
    else
        snprintf(cause.text, sizeof cause.text, "%s", message);
    return cause;
}

bool database_refuse_damage(const struct database *database, struct fault *fault,
                            const char *format, ...)
{
    char detail[240];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "the store %s is damaged: %s. It was left as it is; restore a backup, repair it "
                  "with sqlite3, or move it away to start with no timers",
                  database->path, detail);
}

static bool refuse_migration(const struct database *database, const char *cause,
                             struct fault *fault)
{
    return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "cannot bring the store %s from format %d to format %d: %s. Nothing is lost; "
                  "check the disk, and leave free space of twice the store's size",
                  database->path, database->found_format, STORE_FORMAT, cause);
}

bool database_refuse(const struct database *database, struct fault *fault)
{
    const int code = primary_code(database->db);
    const struct cause cause = database_cause(database);
    /* A plain error from fixed SQL means that a relation or column is missing. */
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR)
        return database_refuse_damage(database, fault, "%s", cause.text);
    if (database->found_format > 0 && database->found_format < STORE_FORMAT && code != SQLITE_BUSY)
        return refuse_migration(database, cause.text, fault);
    return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL, "cannot open the store %s: %s; %s",
                  database->path, cause.text,
                  code == SQLITE_BUSY ? "close the program that is using it"
                                      : "check its permissions, the disk and its free space");
}

static bool refuse_errno(const struct database *database, const char *verb, struct fault *fault)
{
    return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL,
                  "cannot %s the store %s: %s; check the folder's permissions and free space, or "
                  "choose another with --state-dir",
                  verb, database->path, strerror(errno));
}

/* The first value that a query gives. */
static bool ask(sqlite3 *db, const char *sql, struct cause *answer)
{
    sqlite3_stmt *query = NULL;
    const bool answered = sqlite3_prepare_v2(db, sql, -1, &query, NULL) == SQLITE_OK &&
                          sqlite3_step(query) == SQLITE_ROW;
    if (answered)
        sqlite3_snprintf(sizeof answer->text, answer->text, "%s", sqlite3_column_text(query, 0));
    sqlite3_finalize(query);
    return answered;
}

static bool connect_to(struct database *database, const char *path)
{
    sqlite3_close(database->db);
    const int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(path, &database->db, flags, database->disk.name) != SQLITE_OK)
        return false;
    sqlite3_db_config(database->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_busy_timeout(database->db, (int)(STORE_PATIENCE / MILLISECOND));
    return true;
}

static bool write_draft(struct database *database, struct fault *fault)
{
    char *path = sqlite3_mprintf("%s.new", database->path);
    if (!path)
        return REFUSE_NO_MEMORY(fault);
    const bool written =
        (connect_to(database, path) &&
         sql_execute(database->db, "PRAGMA page_size = 4096; PRAGMA journal_mode = MEMORY;"
                                   "PRAGMA auto_vacuum = INCREMENTAL;"
                                   "PRAGMA synchronous = FULL; BEGIN") &&
         schema_migrate(database->db, 0) &&
         sql_execute(database->db,
                     "INSERT INTO anchor VALUES (1, NULL, 0, 0, 0, 0, 0, NULL, 0, 0, NULL);"
                     "COMMIT")) ||
        database_refuse(database, fault);
    sqlite3_close(database->db);
    database->db = NULL;
    sqlite3_free(path);
    return written;
}

/* It gets its name only when it is whole, so an empty timerd.db is always a sign of loss. */
static bool create(struct database *database, const struct store_options *options,
                   struct fault *fault)
{
    const int folder = database->folder;
    /* SQLite would apply a log left by an earlier store to the new one. */
    if (renameat(folder, LOG_NAME, folder, ORPHAN_NAME) == 0)
        options->log(LOG_WARNING, "found " LOG_NAME " without its store; kept it as " ORPHAN_NAME);
    else if (errno != ENOENT)
        return refuse_errno(database, "create", fault);

    unlinkat(folder, DRAFT_NAME, 0);
    const int draft =
        openat(folder, DRAFT_NAME, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (draft < 0)
        return refuse_errno(database, "create", fault);
    close(draft);
    if (!write_draft(database, fault))
        return false;
    database->is_new = true;
    return renameat(folder, DRAFT_NAME, folder, FILE_NAME) == 0 ||
           refuse_errno(database, "create", fault);
}

static bool find_or_create(struct database *database, const struct store_options *options,
                           struct fault *fault)
{
    struct stat status;
    if (fstatat(database->folder, FILE_NAME, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno == ENOENT ? create(database, options, fault)
                               : refuse_errno(database, "open", fault);
    if (fstatat(database->folder, FILE_NAME, &status, 0) != 0 ||
        faccessat(database->folder, FILE_NAME, R_OK | W_OK, AT_EACCESS) != 0)
        return refuse_errno(database, "open", fault);
    if (!S_ISREG(status.st_mode))
        return database_refuse_damage(database, fault, "it is not a file");
    /* Before SQLite sees it, which deletes the log of a file that it takes to be empty. */
    return status.st_size > 1 || database_refuse_damage(database, fault, "it is empty");
}

static bool connect_and_configure(struct database *database)
{
    if (connect_to(database, database->path) &&
        sql_execute(database->db, settings, ROOM_USUAL_LOG_BYTES))
        return true;
    /* A full disk has no room for the index that lets other programs read the store meanwhile. */
    const int code = sqlite3_extended_errcode(database->db);
    return (code == SQLITE_IOERR_SHMSIZE || code == SQLITE_IOERR_SHMOPEN) &&
           connect_to(database, database->path) &&
           sql_execute(database->db, "PRAGMA locking_mode = EXCLUSIVE") &&
           sql_execute(database->db, settings, ROOM_USUAL_LOG_BYTES);
}

static bool check_format(struct database *database, int *format, struct fault *fault)
{
    int64_t application;
    int64_t version;
    if (!sql_ask_number(database->db, "PRAGMA application_id", &application) ||
        !sql_ask_number(database->db, "PRAGMA user_version", &version))
        return database_refuse(database, fault);
    if (application != STORE_APPLICATION_ID)
        return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL,
                      "%s is not a timerd store. It was left as it is; move it away, or choose "
                      "another folder with --state-dir",
                      database->path);
    *format = (int)version;
    if (*format > STORE_FORMAT)
        return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL,
                      "the store %s has format %d, from a newer timerd; this one reads up to "
                      "format %d. It was left as it is; upgrade timerd, or restore an older backup",
                      database->path, *format, STORE_FORMAT);
    return *format >= 1 || database_refuse_damage(database, fault, "it has no format version");
}

static bool check_pages(const struct database *database, struct fault *fault)
{
    struct cause answer;
    if (!ask(database->db, CHECK_PAGES, &answer))
        return database_refuse(database, fault);
    const char *last_line = strrchr(answer.text, '\n');
    return strcmp(answer.text, "ok") == 0 ||
           database_refuse_damage(database, fault, "%s", last_line ? last_line + 1 : answer.text);
}

/* Gives NULL unless they are sound. */
static void *check_pages_aside(void *path)
{
    sqlite3 *db = NULL;
    struct cause answer;
    const bool is_sound = sqlite3_open_v2(path, &db, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX,
                                          "unix") == SQLITE_OK &&
                          sql_execute(db, "PRAGMA cache_size = 64; PRAGMA trusted_schema = OFF") &&
                          ask(db, CHECK_PAGES, &answer) && strcmp(answer.text, "ok") == 0;
    sqlite3_close(db);
    return is_sound ? path : NULL;
}

/* True if it found the pages sound. */
static bool end_checker(struct database *database)
{
    void *verdict = NULL;
    if (database->has_checker)
        pthread_join(database->checker, &verdict);
    database->has_checker = false;
    return verdict != NULL;
}

bool database_open(struct database *database, const struct store_options *options,
                   struct fault *fault)
{
    *database = (struct database){.folder = folder_claim(options->folder, fault)};
    if (database->folder < 0)
        return false;
    disk_begin(&database->disk);
    /* SQLite would read a relative path that starts with "file:" as a URI. */
    database->path =
        sqlite3_mprintf("%s%s/" FILE_NAME, options->folder[0] == '/' ? "" : "./", options->folder);
    if (!database->path)
        return REFUSE_NO_MEMORY(fault);
    if (!find_or_create(database, options, fault))
        return false;
    /* Fake time is for tests, which need to outlast a kill but not a power cut, and to be quick. */
    if (!connect_and_configure(database) ||
        (options->is_fake_time && !sql_execute(database->db, "PRAGMA synchronous = NORMAL")) ||
        !sql_execute(database->db, "BEGIN"))
        return database_refuse(database, fault);
    if (!check_format(database, &database->found_format, fault))
        return false;
    if (database->found_format < STORE_FORMAT)
        return check_pages(database, fault) &&
               (schema_migrate(database->db, database->found_format) ||
                database_refuse(database, fault));
    database->has_checker =
        thread_start(&database->checker, "timerd-check", check_pages_aside, database->path);
    return true;
}

/* Once a file's times have been asked for, Linux updates them at its next write, which makes the
 * sync after that half as slow again. */
static uint64_t log_inode(const struct database *database)
{
#ifdef STATX_INO
    struct statx status;
    return statx(database->folder, LOG_NAME, 0, STATX_INO, &status) == 0 ? status.stx_ino : 0;
#else
    struct stat status;
    return fstatat(database->folder, LOG_NAME, &status, 0) == 0 ? status.st_ino : 0;
#endif
}

/* If the checker could not open the store, or found it damaged, the check is made again here. */
static bool end_opening(struct database *database, struct fault *fault)
{
    if (database->found_format == STORE_FORMAT && !end_checker(database) &&
        !check_pages(database, fault))
        return false;
    database->room = (struct room){.db = database->db, .disk = &database->disk};
    const enum room_outcome room =
        database->found_format == STORE_FORMAT ? ROOM_FOUND : room_find(&database->room, true);
    if (room == ROOM_LACKING)
        return refuse_migration(database, sqlite3_errstr(SQLITE_FULL), fault);
    return (room == ROOM_FOUND && sql_execute(database->db, "COMMIT")) ||
           database_refuse(database, fault);
}

/* A store from before format 3 cannot give pages back to a full disk until it has been rewritten.
 * It works without that, so a failure only leaves it for the next start. */
static void allow_shrinking(const struct database *database)
{
    int64_t mode;
    struct stat file;
    struct statvfs disk;
    if (!sql_ask_number(database->db, "PRAGMA auto_vacuum", &mode) || mode != 0 ||
        fstatat(database->folder, FILE_NAME, &file, 0) != 0 ||
        fstatvfs(database->folder, &disk) != 0 ||
        (uint64_t)disk.f_bavail * disk.f_frsize < 2 * (uint64_t)file.st_size)
        return;
    sql_execute(database->db, "PRAGMA temp_store = FILE; PRAGMA auto_vacuum = INCREMENTAL; VACUUM;"
                              "PRAGMA wal_checkpoint(TRUNCATE)");
    sql_execute(database->db, "PRAGMA temp_store = MEMORY");
}

bool database_accept(struct database *database, struct fault *fault)
{
    if (!end_opening(database, fault))
        return false;
    database->found_format = STORE_FORMAT;
    struct cause mode;
    /* The last of these opens the log, if it is only now in use. */
    if (!ask(database->db, "PRAGMA journal_mode = WAL", &mode) ||
        !sql_execute(database->db, "PRAGMA user_version"))
        return database_refuse(database, fault);
    if (strcmp(mode.text, "wal") != 0)
        return REFUSE(fault, FAULT_STORE_UNAVAILABLE, NULL,
                      "the store %s cannot have a write-ahead log; choose a folder on a local "
                      "disk with --state-dir",
                      database->path);
    allow_shrinking(database);
    sqlite3_db_release_memory(database->db);
    database->log_inode = log_inode(database);
    database->disk.least_size = DISK_KEEPS_SIZE;
    return folder_sync(database->folder) || refuse_errno(database, "sync", fault);
}

bool database_check_files(const struct database *database, struct cause *cause)
{
    int has_moved = 0;
    sqlite3_file_control(database->db, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
    if (has_moved)
        *cause = (struct cause){"its file has been removed or replaced"};
    else if (log_inode(database) != database->log_inode)
        *cause =
            (struct cause){"its log " LOG_NAME " has been removed or replaced; restart timerd"};
    else
        return true;
    return false;
}

void database_close(struct database *database, bool is_sound)
{
    end_checker(database);
    if (database->db && is_sound)
        sqlite3_db_config(database->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    sqlite3_close(database->db);
    disk_end(&database->disk);
    sqlite3_free(database->path);
    if (database->folder >= 0)
        close(database->folder);
}
