#include "daemon/store/sqlite/spill.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/base/hash.h"

#define FILE_NAME "timerd.db.spill"

/* The file is never synced, so only the hash shows if the kernel failed to keep a piece. */
struct header {
    uint64_t length;
    uint64_t hash;
};

static uint64_t hash_of(struct text piece)
{
    return hash_bytes(&(struct hash_seed){{0}}, piece);
}

void spill_open(struct spill *spill, int folder)
{
    unlinkat(folder, FILE_NAME, 0);
    const int file =
        openat(folder, FILE_NAME, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    *spill = (struct spill){.on_disk = file, .file = file};
    unlinkat(folder, FILE_NAME, 0);
}

void spill_close(struct spill *spill)
{
    spill_clear(spill);
    if (spill->on_disk >= 0)
        close(spill->on_disk);
}

/* Failing to give room back loses nothing. */
static void cut_to_length(const struct spill *spill)
{
    (void)!ftruncate(spill->file, spill->length);
}

bool spill_add(struct spill *spill, const struct buffer *piece)
{
    const struct header header = {piece->length, hash_of(buffer_text(piece))};
    const off_t start = spill->length + (off_t)sizeof header;
    if (pwrite(spill->file, &header, sizeof header, spill->length) != sizeof header ||
        pwrite(spill->file, piece->bytes, piece->length, start) != (ssize_t)piece->length) {
        cut_to_length(spill);
        return false;
    }
    spill->length = start + (off_t)piece->length;
    return true;
}

bool spill_read(const struct spill *spill, off_t *offset, struct buffer *piece)
{
    struct header header;
    const off_t start = *offset + (off_t)sizeof header;
    piece->length = 0;
    if (pread(spill->file, &header, sizeof header, *offset) != sizeof header ||
        header.length > (uint64_t)(spill->length - start))
        return false;
    const size_t length = (size_t)header.length;
    char *room = buffer_room(piece, length);
    if (!room || pread(spill->file, room, length, start) != (ssize_t)length)
        return false;
    piece->length = length;
    *offset = start + (off_t)length;
    return hash_of(buffer_text(piece)) == header.hash;
}

bool spill_move_to_memory(struct spill *spill)
{
    const bool is_on_disk = spill->length > 0 && spill->file == spill->on_disk;
    const int memory = is_on_disk ? memfd_create("spill", MFD_CLOEXEC) : -1;
    if (memory < 0)
        return false;
    for (off_t copied = 0; copied < spill->length;)
        if (sendfile(memory, spill->on_disk, &copied, (size_t)(spill->length - copied)) <= 0) {
            close(memory);
            return false;
        }
    spill->file = memory;
    return ftruncate(spill->on_disk, 0) == 0;
}

void spill_clear(struct spill *spill)
{
    if (spill->length == 0)
        return;
    if (spill->file != spill->on_disk)
        close(spill->file);
    spill->file = spill->on_disk;
    spill->length = 0;
    cut_to_length(spill);
}
