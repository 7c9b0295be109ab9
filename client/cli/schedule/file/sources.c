#include "client/cli/schedule/file/sources.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <linux/magic.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "client/cli/text/input.h"
#include "proto/reader.h"

char *sources_absolute(const char *path)
{
    struct buffer clean = {0};
    /* Unlike getcwd(), this keeps the links through which the shell came here. */
    AUTO_STRING *folder = path[0] == '/' ? NULL : get_current_dir_name();
    AUTO_STRING *whole = string_printf("%s/%s", folder ? folder : "", path);
    for (struct text rest = text_of(whole); rest.bytes;) {
        const struct text part = read_part(&rest, '/');
        if (text_equal(part, TEXT(".."))) {
            while (clean.length > 0 && clean.bytes[--clean.length] != '/')
                continue;
        } else if (part.length > 0 && !text_equal(part, TEXT("."))) {
            buffer_add_byte(&clean, '/');
            add_repaired(&clean, part);
        }
    }
    return (char *)string_of(&clean);
}

bool sources_takes_name(const char *name)
{
    return fnmatch("*.yaml", name, FNM_PERIOD) == 0 || fnmatch("*.yml", name, FNM_PERIOD) == 0;
}

const struct schedule_file *sources_find(const struct sources *sources, const char *source)
{
    const json_t *index = json_object_get(sources->by_source, source);
    return index ? sources->files[json_integer_value(index)] : NULL;
}

/* Takes over `source`. NULL if that file is there already. */
static struct schedule_file *add_file(struct sources *sources, const char *name, char *source)
{
    if (!sources->by_source)
        sources->by_source = allocated(json_object());
    if (strcmp(source, SCHEDULE_FILE_PIPE) != 0 && sources_find(sources, source)) {
        free(source);
        return NULL;
    }
    sources->files = grown(sources->files, sources->count, sizeof(void *));
    json_object_set_new(sources->by_source, source,
                        allocated(json_integer((json_int_t)sources->count)));
    struct schedule_file *file = sources->files[sources->count++] = allocated(malloc(sizeof *file));
    *file = (struct schedule_file){allocated(strdup(name)), .source = source};
    return file;
}

static bool is_trusted(const char *path, const struct stat *status)
{
    if (status->st_uid != 0 && status->st_uid != geteuid())
        return FAIL(false, "%s belongs to uid %u, and must be %s", path, (unsigned)status->st_uid,
                    geteuid() == 0 ? "root's" : "yours or root's");
    return !(status->st_mode & (S_IWGRP | S_IWOTH)) ||
           FAIL(false, "others may write to %s; run: chmod go-w %s", path, path);
}

/* The kernel gives a lease only on a file that nobody has open for writing, and then keeps writers
 * out until it is closed. It tells the holder of a writer by a signal, and SIGURG is ignored. NFS
 * refuses leases for reasons of its own. */
static bool is_being_written(int fd)
{
    struct statfs system;
    return fcntl(fd, F_SETSIG, SIGURG) == 0 && fcntl(fd, F_SETLEASE, F_RDLCK) != 0 &&
           errno == EAGAIN && fstatfs(fd, &system) == 0 && system.f_type != NFS_SUPER_MAGIC;
}

/* What is checked is what is read, even if the name is given to another file meanwhile. */
static bool read_member(const struct sources *sources, const char *path, struct buffer *text)
{
    struct stat status;
    const int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return FAIL(false, "cannot read %s: %s", path, strerror(errno));
    const bool is_sound =
        ((fstat(fd, &status) == 0 && S_ISREG(status.st_mode)) ||
         FAIL(false, "%s is not a regular file", path)) &&
        (!sources->is_guarded || is_trusted(path, &status)) &&
        (!is_being_written(fd) || FAIL(false, "%s is still open for writing", path));
    const bool is_read = is_sound && input_read_from(fd, path, text) == STATUS_DONE;
    close(fd);
    return is_read;
}

static void add_member(struct sources *sources, const char *path, const struct link *link)
{
    AUTO(buffer) text = {0};
    struct schedule_file *file = add_file(sources, path, sources_absolute(path));
    if (!file)
        return;
    file->is_in_folder = true;
    if (read_member(sources, path, &text))
        schedule_file_parse(file, buffer_text(&text), link);
    else
        schedule_file_blame(file);
}

static int is_member(const struct dirent *entry)
{
    return sources_takes_name(entry->d_name);
}

static bool add_folder(struct sources *sources, const char *path, const struct stat *status,
                       const struct link *link)
{
    struct dirent **entries;
    if (sources->is_guarded && !is_trusted(path, status))
        return false;
    const int count = scandir(path, &entries, is_member, alphasort);
    if (count < 0)
        return FAIL(false, "cannot read %s: %s", path, strerror(errno));
    AUTO_STRING *folder = sources_absolute(path);
    if (!sources->folders)
        sources->folders = allocated(json_object());
    json_object_set(sources->folders, folder, json_true());
    for (int i = 0; i < count; i++) {
        AUTO_STRING *member = string_printf(
            "%s%s%s", path, path[strlen(path) - 1] == '/' ? "" : "/", entries[i]->d_name);
        add_member(sources, member, link);
        free(entries[i]);
    }
    free(entries);
    return true;
}

void sources_add(struct sources *sources, const char *path, const struct link *link)
{
    struct stat status = {0};
    const bool exists = strcmp(path, "-") != 0 && stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode) && add_folder(sources, path, &status, link))
        return;
    const bool is_pipe = !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
    struct schedule_file *file =
        add_file(sources, input_name(path),
                 is_pipe ? allocated(strdup(SCHEDULE_FILE_PIPE)) : sources_absolute(path));
    if (!file)
        return;
    AUTO(buffer) text = {0};
    if (!S_ISDIR(status.st_mode) && input_read(path, &text) == STATUS_DONE)
        schedule_file_parse(file, buffer_text(&text), link);
    else
        schedule_file_blame(file);
}

struct schedule_file *sources_add_text(struct sources *sources, const char *path, struct text text,
                                       const struct link *link)
{
    struct schedule_file *file = allocated(add_file(sources, path, sources_absolute(path)));
    schedule_file_parse(file, text, link);
    return file;
}

size_t sources_faults(const struct sources *sources)
{
    size_t faults = 0;
    for (size_t i = 0; i < sources->count; i++)
        faults += sources->files[i]->faults;
    return faults;
}
