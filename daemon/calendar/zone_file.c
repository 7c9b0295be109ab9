#include "daemon/calendar/zone_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/reader.h"

enum {
    /* "posix/America/Argentina/Salta". Where posix is a link to ".", more would never end. */
    MOST_NAME_PARTS = 4,
    /* The largest real one has under 4 KiB. */
    MOST_FILE_BYTES = 64 * 1024,
};

static bool is_name_part(struct text part)
{
    for (size_t i = 0; i < part.length; i++) {
        const char byte = part.bytes[i];
        if (!ascii_is_letter(byte) && !ascii_is_digit(byte) && !text_has_byte(TEXT("_+-"), byte))
            return false;
    }
    return ascii_is_letter(read_peek(part));
}

bool zone_file_name_is_valid(struct text name)
{
    if (name.length > ZONE_NAME_BYTES)
        return false;
    for (int parts = 1; parts <= MOST_NAME_PARTS && is_name_part(read_part(&name, '/')); parts++)
        if (!name.bytes)
            return true;
    return false;
}

static int last_error(void)
{
    return errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG ? ENOENT : errno;
}

static int parse_descriptor(int descriptor, struct tzif *tzif)
{
    char *bytes = malloc(MOST_FILE_BYTES);
    if (!bytes)
        return ENOMEM;
    size_t length = 0;
    ssize_t got;
    while ((got = read(descriptor, bytes + length, MOST_FILE_BYTES - length)) > 0)
        length += (size_t)got;
    const int error = got < 0 ? errno : tzif_parse((struct text){bytes, length}, tzif);
    free(bytes);
    return error;
}

int zone_file_read(const char *path, struct tzif *tzif)
{
    /* Merely opening a device or a FIFO has effects. O_NONBLOCK covers one swapped in meanwhile. */
    struct stat status;
    if (stat(path, &status) < 0)
        return last_error();
    if (!S_ISREG(status.st_mode))
        return ENOENT;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return last_error();
    const int error = parse_descriptor(descriptor, tzif);
    close(descriptor);
    return error;
}

int zone_file_read_in(const char *folder, const char *name, struct tzif *tzif)
{
    char real_folder[PATH_MAX];
    char path[PATH_MAX + 1 + ZONE_NAME_BYTES];
    char real_path[PATH_MAX];
    if (!realpath(folder, real_folder))
        return last_error();
    snprintf(path, sizeof path, "%s/%s", real_folder, name);
    if (!realpath(path, real_path))
        return last_error();
    if (strncmp(real_path, path, strlen(real_folder) + 1) != 0)
        return ENOENT;
    return zone_file_read(real_path, tzif);
}
