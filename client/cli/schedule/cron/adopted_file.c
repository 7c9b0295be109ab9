#include "client/cli/schedule/cron/adopted_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/cli/schedule/file/yaml_tree.h"
#include "client/cli/text/input.h"
#include "proto/reader.h"

/* Consumes the lines before the one with this number. */
static struct text read_lines(struct text *rest, size_t number)
{
    struct text after = *rest;
    while (--number > 0 && after.bytes)
        read_part(&after, '\n');
    return read_bytes(rest, rest->length - after.length);
}

/* New timers go right under "timers:", which is the one place that is sure to be inside it. */
static bool insert(struct buffer *out, struct text old, const struct yaml_tree *root,
                   const char *path, const struct conversion *conversion)
{
    const struct yaml_tree *timers = yaml_tree_find(root, "timers");
    size_t line = 0;
    for (size_t i = 0; root && timers && i < root->count; i += 2)
        if (strcmp(root->items[i]->text, "timers") == 0)
            line = root->items[i]->line;
    if (!timers ||
        !(timers->count > 0 ? timers->items[0]->line > line : yaml_tree_is_empty(timers)))
        return FAIL(false, "cannot add to %s: it needs a line that is just 'timers:'", path);
    struct text first = old;
    int indent = timers->count > 0 ? 0 : 2;
    if (timers->count > 0)
        for (read_lines(&first, timers->items[0]->line); read_byte(&first, ' ');)
            indent++;

    buffer_add(out, read_lines(&old, line + 1));
    if (out->bytes[out->length - 1] != '\n')
        buffer_add_byte(out, '\n');
    const char *name;
    json_t *keys;
    json_object_foreach (conversion->timers, name, keys) {
        if (yaml_tree_find(timers, name))
            continue;
        conversion_write_timer(conversion, name, indent, out);
        buffer_add_byte(out, '\n');
    }
    buffer_add(out, old);
    return true;
}

bool adopted_file_merge(struct buffer *out, const char *path, const struct conversion *conversion)
{
    AUTO(buffer) old = {0};
    static struct yaml_tree_document document;
    bool is_good = true;
    if (access(path, F_OK) == 0 || errno != ENOENT) {
        is_good = input_read(path, &old) == STATUS_DONE;
    } else {
        conversion_write_preface(&old);
        buffer_printf(&old, "# After an edit, run: timerctl apply ~/.config/timerd/crontab.yaml "
                            "--prune\ngroup: crontab\ntimers:\n");
    }
    is_good = is_good && yaml_tree_read(&document, buffer_text(&old), path) &&
              insert(out, buffer_text(&old), document.root, path, conversion);
    complain_at(NULL);
    return is_good;
}

bool adopted_file_save(const char *path, struct text text)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOFOLLOW, 0600);
    /* A short write sets no errno. */
    errno = fd < 0 ? errno : ENOSPC;
    const bool is_saved =
        (fd >= 0 && write(fd, text.bytes, text.length) == (ssize_t)text.length && fsync(fd) == 0) ||
        FAIL(false, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return is_saved;
}

bool adopted_file_replace(const char *path, const char *draft)
{
    AUTO_STRING *copy = allocated(strdup(path));
    const int fd = rename(draft, path) == 0 ? open(dirname(copy), O_RDONLY | O_CLOEXEC) : -1;
    const bool is_replaced =
        (fd >= 0 && fsync(fd) == 0) || FAIL(false, "cannot write %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
    return is_replaced;
}
