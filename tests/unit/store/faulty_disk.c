#include "tests/unit/store/faulty_disk.h"

#include <pthread.h>
#include <sqlite3.h>
#include <stdio.h>

#include "proto/buffer.h"
#include "tests/support/files.h"
#include "tests/support/harness.h"

struct unsynced {
    size_t offset;
    size_t length; /* of the bytes that follow */
};

/* The database and its log. */
static struct image {
    const char *name;
    const sqlite3_file *file;
    const sqlite3_io_methods *real;
    sqlite3_io_methods methods;
    struct buffer unsynced;
    struct buffer synced;
} images[] = {{.name = "timerd.db"}, {.name = "timerd.db-wal"}};

static sqlite3_vfs vfs;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct plan {
    bool is_broken;
    enum disk_fault fault;
    int spared;
    int strikes;
    int nudges;
    int syncs;
} plan;

static struct image *image_of(const sqlite3_file *file)
{
    return &images[file == images[1].file];
}

static bool strikes(enum disk_fault fault)
{
    if (!plan.is_broken || plan.fault != fault || plan.spared-- > 0)
        return false;
    plan.strikes++;
    return true;
}

static int on_write(sqlite3_file *file, const void *bytes, int count, sqlite3_int64 offset)
{
    pthread_mutex_lock(&mutex);
    struct image *image = image_of(file);
    const int code = strikes(DISK_FULL)          ? SQLITE_FULL
                     : strikes(DISK_WRITE_ERROR) ? SQLITE_IOERR_WRITE
                                                 : SQLITE_OK;
    count = code == SQLITE_OK ? count : code == SQLITE_FULL ? 0 : count / 2;
    const struct unsynced write = {(size_t)offset, (size_t)count};
    buffer_add(&image->unsynced, (struct text){(const char *)&write, sizeof write});
    buffer_add(&image->unsynced, (struct text){bytes, write.length});
    const int real_code = count ? image->real->xWrite(file, bytes, count, offset) : SQLITE_OK;
    pthread_mutex_unlock(&mutex);
    return code == SQLITE_OK ? real_code : code;
}

static void settle(struct image *image)
{
    struct buffer *synced = &image->synced;
    struct unsynced write;
    for (size_t at = 0; at < image->unsynced.length; at += sizeof write + write.length) {
        memcpy(&write, image->unsynced.bytes + at, sizeof write);
        if (write.offset + write.length > synced->length) {
            const size_t more = write.offset + write.length - synced->length;
            memset(buffer_room(synced, more), 0, more);
            synced->length += more;
        }
        if (write.length > 0)
            memcpy(synced->bytes + write.offset, image->unsynced.bytes + at + sizeof write,
                   write.length);
    }
}

static int on_sync(sqlite3_file *file, int flags)
{
    (void)flags;
    pthread_mutex_lock(&mutex);
    if (strikes(DISK_HANG))
        for (const int nudges = plan.nudges; plan.is_broken && plan.nudges == nudges;)
            pthread_cond_wait(&changed, &mutex);
    const bool fails = strikes(DISK_SYNC_ERROR);
    if (!fails)
        settle(image_of(file));
    image_of(file)->unsynced.length = 0;
    plan.syncs++;
    pthread_mutex_unlock(&mutex);
    return fails ? SQLITE_IOERR_FSYNC : SQLITE_OK;
}

static int on_open(sqlite3_vfs *self, const char *path, sqlite3_file *file, int flags, int *granted)
{
    (void)self;
    sqlite3_vfs *real = sqlite3_vfs_find("unix");
    const int code = real->xOpen(real, path, file, flags, granted);
    if (code != SQLITE_OK || !(flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL)))
        return code;
    pthread_mutex_lock(&mutex);
    struct image *image = &images[(flags & SQLITE_OPEN_WAL) != 0];
    images[1].file = NULL;
    image->file = file;
    image->real = file->pMethods;
    image->methods = *file->pMethods;
    image->methods.xWrite = on_write;
    image->methods.xSync = on_sync;
    file->pMethods = &image->methods;
    pthread_mutex_unlock(&mutex);
    return code;
}

void faulty_disk_install(void)
{
    plan = (struct plan){0};
    for (size_t i = 0; i < COUNT_OF(images); i++)
        images[i].synced.length = images[i].unsynced.length = 0;
    if (vfs.zName)
        return;
    vfs = *sqlite3_vfs_find("unix");
    vfs.zName = "faulty";
    vfs.xOpen = on_open;
    sqlite3_vfs_register(&vfs, 1);
}

void faulty_disk_adopt(const char *path)
{
    struct text file;
    file.bytes = read_file(path, &file.length);
    buffer_add(&images[0].synced, file);
}

static void unlock_and_tell(void)
{
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&mutex);
}

void faulty_disk_break(enum disk_fault fault, int spared)
{
    pthread_mutex_lock(&mutex);
    plan = (struct plan){.is_broken = true, .fault = fault, .spared = spared};
    unlock_and_tell();
}

void faulty_disk_heal(void)
{
    pthread_mutex_lock(&mutex);
    plan.is_broken = false;
    unlock_and_tell();
}

void faulty_disk_nudge(void)
{
    pthread_mutex_lock(&mutex);
    plan.nudges++;
    unlock_and_tell();
}

static int read_locked(const int *number)
{
    pthread_mutex_lock(&mutex);
    const int value = *number;
    pthread_mutex_unlock(&mutex);
    return value;
}

int faulty_disk_strikes(void)
{
    return read_locked(&plan.strikes);
}

int faulty_disk_syncs(void)
{
    return read_locked(&plan.syncs);
}

const char *faulty_disk_cut_power(void)
{
    const char *folder = test_folder();
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < COUNT_OF(images); i++) {
        const struct text bytes = buffer_text(&images[i].synced);
        FILE *file = fopen(test_format("%s/%s", folder, images[i].name), "w");
        if (!file || fwrite(bytes.bytes, 1, bytes.length, file) != bytes.length || fclose(file))
            test_fail("cannot copy the store: %m");
    }
    pthread_mutex_unlock(&mutex);
    return folder;
}
