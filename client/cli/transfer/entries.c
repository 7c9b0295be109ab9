#include "client/cli/transfer/entries.h"

#include <unistd.h>

#include "client/cli/schedule/kind.h"
#include "proto/protocol.h"
#include "proto/reader.h"

static bool read_more(struct entries *entries)
{
    return input_more(&entries->input, &entries->text);
}

bool entries_open(struct entries *entries, const char *path)
{
    *entries = (struct entries){.line = 1};
    const int64_t memory = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (!input_open(&entries->input, path, memory / 2) || !read_more(entries) ||
        !kind_check(buffer_text(&entries->text), entries->input.name, KIND_EXPORT))
        return false;
    entries->is_array = read_peek(text_trimmed(buffer_text(&entries->text))) == '[';
    while (entries->is_array && read_more(entries))
        continue;
    entries->elements = scanner_of(buffer_text(&entries->text));
    return !entries->is_array || scan_open(&entries->elements, '[');
}

void entries_close(struct entries *entries)
{
    input_close(&entries->input);
    buffer_free(&entries->text);
}

static bool next_line(struct entries *entries, struct entry *entry)
{
    const struct buffer *text = &entries->text;
    do {
        *entry = (struct entry){.line = entries->line++, .start = entries->used};
        const char *end;
        while (!(end = memchr(text->bytes + entry->start, '\n', text->length - entry->start)) &&
               text->length - entry->start <= LIMIT_LINE_BYTES && read_more(entries))
            continue;
        entry->length = (end ? (size_t)(end - text->bytes) : text->length) - entry->start;
        entries->used += entry->length + (end != NULL);
    } while (entries->used > entry->start &&
             text_trimmed(entries_text(entries, entry)).length == 0);
    entry->fault = entry->length > LIMIT_LINE_BYTES ? "it is longer than 1 MiB" : NULL;
    return entries->used > entry->start;
}

static bool next_element(struct entries *entries, struct entry *entry)
{
    struct scanner *elements = &entries->elements;
    const struct text value = scan_element(elements) ? scan_value(elements) : (struct text){0};
    if (!value.bytes && scan_finished(elements))
        return false;
    const size_t start = (size_t)((value.bytes ? value.bytes : elements->at) - entries->text.bytes);
    for (; entries->used < start; entries->used++)
        entries->line += entries->text.bytes[entries->used] == '\n';
    *entry = (struct entry){
        entries->line, start, value.length,
        value.bytes ? NULL
        : elements->depth == 0
            ? "more follows the array"
            : "not JSON from here on; is a comma missing, or was the file cut short?"};
    return true;
}

bool entries_next(struct entries *entries, struct entry *entry)
{
    return (entries->is_array ? next_element(entries, entry) : next_line(entries, entry)) &&
           !entries->input.has_failed;
}
