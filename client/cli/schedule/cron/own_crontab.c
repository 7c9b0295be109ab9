#include "client/cli/schedule/cron/own_crontab.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/cli/flag.h"
#include "proto/reader.h"

#define MARK "#timerd "

/* The text goes through a file, since crontab would take a pipe that a kill has cut for the whole.
 */
static bool run(const char *argument, int file, int as)
{
    posix_spawn_file_actions_t actions;
    pid_t pid;
    int status = 0;
    signal(SIGCHLD, SIG_DFL);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, file, as);
    const int error = posix_spawnp(&pid, "crontab", &actions, NULL,
                                   (char *const *)WORDS("crontab", argument), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        return FAIL(false, "cannot run crontab: %s", strerror(error));
    return (waitpid(pid, &status, 0) == pid && status == 0) ||
           FAIL(false, "'crontab %s' failed", argument);
}

/* Its bytes are kept as they are, since they are written back. */
bool own_crontab_read(struct buffer *text)
{
    const int file = memfd_create("crontab", MFD_CLOEXEC);
    if (file < 0)
        return FAIL(false, "cannot read the crontab: %s", strerror(errno));
    bool is_read = run("-l", file, STDOUT_FILENO);
    const off_t size = lseek(file, 0, SEEK_END);
    if (is_read && size > 0) {
        is_read =
            pread(file, allocated(buffer_room(text, (size_t)size)), (size_t)size, 0) == size ||
            FAIL(false, "cannot read the crontab: %s", strerror(errno));
        text->length += (size_t)size;
    }
    close(file);
    return is_read;
}

bool own_crontab_install(struct text text)
{
    const int file = memfd_create("crontab", MFD_CLOEXEC);
    const bool is_installed =
        ((file >= 0 && pwrite(file, text.bytes, text.length, 0) == (ssize_t)text.length) ||
         FAIL(false, "cannot write the crontab: %s", strerror(errno))) &&
        run("-", file, STDIN_FILENO);
    if (file >= 0)
        close(file);
    return is_installed;
}

static void add_line(struct buffer *out, struct text line, struct text rest)
{
    buffer_add(out, line);
    if (rest.bytes)
        buffer_add_byte(out, '\n');
}

void own_crontab_mark(struct buffer *out, struct text crontab, json_t *lines)
{
    void *next = json_object_iter(lines);
    for (json_int_t number = 1; crontab.bytes; number++) {
        const struct text line = read_part(&crontab, '\n');
        if (next && json_integer_value(json_object_iter_value(next)) == number) {
            buffer_printf(out, MARK "%s# ", json_object_iter_key(next));
            next = json_object_iter_next(lines, next);
        }
        add_line(out, line, crontab);
    }
}

void own_crontab_unmark(struct buffer *out, struct text crontab, const json_t *wanted,
                        json_t *unmarked, json_t *others)
{
    while (crontab.bytes) {
        struct text line = read_part(&crontab, '\n');
        struct text rest = line;
        const struct text name = read_literal(&rest, MARK) ? read_part(&rest, '#') : TEXT("");
        if (name.length > 0 && read_byte(&rest, ' ')) {
            const bool is_wanted = json_object_getn(wanted, name.bytes, name.length);
            json_object_setn_new(is_wanted ? unmarked : others, name.bytes, name.length,
                                 json_true());
            line = is_wanted ? rest : line;
        }
        add_line(out, line, crontab);
    }
}
