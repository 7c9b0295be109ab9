#include "client/cli/transfer/sorter.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "client/common/output.h"
#include "proto/protocol.h"

#define STRETCH_BYTES (8 * MIB)
#define READ_BYTES (32 * KIB)

/* An item is kept as this, its key and its value. */
struct head {
    uint64_t number;
    uint32_t key_length;
    uint32_t value_length;
};

struct sorter_stretch {
    int64_t start;
    int64_t end;
    int64_t offset; /* of what follows `window` in the file */
    struct buffer window;
    size_t used; /* the bytes of `window` that have been given out */
};

static struct sorter_item item_at(const char *bytes)
{
    struct head head;
    memcpy(&head, bytes, sizeof head);
    const char *key = bytes + sizeof head;
    return (struct sorter_item){
        {key, head.key_length}, head.number, {key + head.key_length, head.value_length}};
}

static size_t size_at(const char *bytes)
{
    const struct sorter_item item = item_at(bytes);
    return sizeof(struct head) + item.key.length + item.value.length;
}

static int compare(const void *one, const void *other)
{
    const struct sorter_item a = item_at(*(const char *const *)one);
    const struct sorter_item b = item_at(*(const char *const *)other);
    const int order =
        memcmp(a.key.bytes, b.key.bytes, a.key.length < b.key.length ? a.key.length : b.key.length);
    if (order != 0)
        return order;
    if (a.key.length != b.key.length)
        return a.key.length < b.key.length ? -1 : 1;
    return (a.number > b.number) - (a.number < b.number);
}

static void sort(struct sorter *sorter)
{
    sorter->order = allocated(reallocarray(sorter->order, sorter->count + 1, sizeof(char *)));
    const char *at = string_of(&sorter->items);
    for (size_t i = 0; i < sorter->count; i++, at += size_at(at))
        sorter->order[i] = at;
    qsort(sorter->order, sorter->count, sizeof(char *), compare);
}

static const char *folder(void)
{
    const char *chosen = getenv("TMPDIR");
    return chosen && chosen[0] ? chosen : "/var/tmp";
}

static bool give_up(struct sorter *sorter)
{
    complain("cannot use a temporary file in %s: %s", folder(), strerror(errno));
    hint("This many timers need one. $TMPDIR chooses another folder.");
    sorter->has_failed = true;
    return false;
}

static FILE *open_nameless(void)
{
    struct buffer path = {0};
    buffer_printf(&path, "%s/timerctl-XXXXXX", folder());
    const int fd = mkstemp((char *)string_of(&path));
    FILE *file = fd >= 0 && unlink(path.bytes) == 0 ? fdopen(fd, "w+") : NULL;
    buffer_free(&path);
    return file;
}

static void spill(struct sorter *sorter)
{
    if (!sorter->file)
        sorter->file = open_nameless();
    sort(sorter);
    bool is_written = sorter->file != NULL;
    for (size_t i = 0; i < sorter->count && is_written; i++)
        is_written = fwrite(sorter->order[i], size_at(sorter->order[i]), 1, sorter->file) == 1;
    if (!is_written || fflush(sorter->file) != 0)
        give_up(sorter);
    sorter->stretches = allocated(
        reallocarray(sorter->stretches, sorter->stretch_count + 1, sizeof *sorter->stretches));
    const int64_t end = sorter->file_size + (int64_t)sorter->items.length;
    sorter->stretches[sorter->stretch_count++] =
        (struct sorter_stretch){.start = sorter->file_size, .end = end};
    sorter->file_size = end;
    sorter->items.length = sorter->count = 0;
}

void sorter_add(struct sorter *sorter, struct sorter_item item)
{
    const struct head head = {item.number, (uint32_t)item.key.length, (uint32_t)item.value.length};
    if (sorter->items.length + sizeof head + item.key.length + item.value.length >= STRETCH_BYTES)
        spill(sorter);
    if (sorter->has_failed)
        return;
    buffer_add(&sorter->items, (struct text){(const char *)&head, sizeof head});
    buffer_add(&sorter->items, item.key);
    buffer_add(&sorter->items, item.value);
    sorter->count++;
}

void sorter_rewind(struct sorter *sorter)
{
    if (sorter->file && sorter->count > 0)
        spill(sorter);
    if (sorter->file)
        buffer_free(&sorter->items);
    sort(sorter);
    sorter->next = 0;
    for (size_t i = 0; i < sorter->stretch_count; i++) {
        struct sorter_stretch *stretch = &sorter->stretches[i];
        stretch->offset = stretch->start;
        stretch->window.length = stretch->used = 0;
    }
}

/* Reads until the window has a whole item, which it returns; NULL at the stretch's end. */
static const char *first_of(struct sorter *sorter, struct sorter_stretch *stretch)
{
    struct buffer *window = &stretch->window;
    for (;;) {
        const size_t left = window->length - stretch->used;
        if (left >= sizeof(struct head) && left >= size_at(window->bytes + stretch->used))
            return window->bytes + stretch->used;
        if (stretch->offset == stretch->end || sorter->has_failed)
            return NULL;
        if (left > 0)
            memmove(window->bytes, window->bytes + stretch->used, left);
        window->length = left;
        stretch->used = 0;
        const int64_t unread = stretch->end - stretch->offset;
        const size_t wanted = unread < (int64_t)READ_BYTES ? (size_t)unread : READ_BYTES;
        const ssize_t size = pread(fileno(sorter->file), allocated(buffer_room(window, wanted)),
                                   wanted, stretch->offset);
        if (size <= 0 && !give_up(sorter))
            return NULL;
        window->length += (size_t)size;
        stretch->offset += size;
    }
}

bool sorter_next(struct sorter *sorter, struct sorter_item *item)
{
    const char *least = sorter->next < sorter->count ? sorter->order[sorter->next++] : NULL;
    struct sorter_stretch *source = NULL;
    for (size_t i = 0; i < sorter->stretch_count; i++) {
        const char *first = first_of(sorter, &sorter->stretches[i]);
        if (first && (!least || compare(&first, &least) < 0)) {
            least = first;
            source = &sorter->stretches[i];
        }
    }
    if (!least || sorter->has_failed)
        return false;
    if (source)
        source->used += size_at(least);
    *item = item_at(least);
    return true;
}

void sorter_free(struct sorter *sorter)
{
    for (size_t i = 0; i < sorter->stretch_count; i++)
        buffer_free(&sorter->stretches[i].window);
    if (sorter->file)
        fclose(sorter->file);
    free(sorter->stretches);
    free(sorter->order);
    buffer_free(&sorter->items);
}
