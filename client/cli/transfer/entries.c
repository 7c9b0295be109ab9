#include "client/cli/transfer/entries.h"

#include "client/cli/schedule/kind.h"
#include "proto/protocol.h"
#include "proto/reader.h"
#include "proto/scan.h"

#define TOO_LONG "it is longer than 1 MiB"

static struct text unused(const struct entries *entries)
{
    struct text rest = buffer_text(&entries->window);
    read_bytes(&rest, entries->used);
    return rest;
}

static bool read_more(struct entries *entries)
{
    const struct text rest = unused(entries);
    if (rest.length > 0)
        memmove(entries->window.bytes, rest.bytes, rest.length);
    entries->window.length = rest.length;
    entries->used = 0;
    return input_more(&entries->input, &entries->window);
}

/* Line ends become spaces, since a request must be one line. */
static void use(struct entries *entries, size_t length)
{
    for (char *at = entries->window.bytes + entries->used; length-- > 0; at++, entries->used++) {
        entries->line += *at == '\n';
        if (*at == '\n' || *at == '\r')
            *at = ' ';
    }
}

/* Passes over white space. False if nothing follows it. */
static bool find_token(struct entries *entries)
{
    do {
        while (text_has_byte(TEXT(" \t\r\n"), read_peek(unused(entries))))
            use(entries, 1);
    } while (unused(entries).length == 0 && read_more(entries));
    return unused(entries).length > 0;
}

static bool take_byte(struct entries *entries, char byte)
{
    const bool is_next = find_token(entries) && read_peek(unused(entries)) == byte;
    use(entries, is_next);
    return is_next;
}

bool entries_open(struct entries *entries, const char *path)
{
    *entries = (struct entries){.lines = {.limit = LIMIT_LINE_BYTES}, .line = 1};
    if (!input_open(&entries->input, path) || !read_more(entries) ||
        !kind_check(unused(entries), entries->input.name, KIND_EXPORT))
        return false;
    entries->is_array = read_peek(text_trimmed(unused(entries))) == '[' && take_byte(entries, '[');
    return true;
}

void entries_close(struct entries *entries)
{
    input_close(&entries->input);
    buffer_free(&entries->window);
    lines_free(&entries->lines);
}

static bool next_line(struct entries *entries, struct entry *entry)
{
    struct lines *lines = &entries->lines;
    enum line_status status;
    while ((status = lines_next(lines, &entry->text)) == LINE_NONE && !lines->ended) {
        const struct text rest = unused(entries);
        memcpy(allocated(lines_room(lines, rest.length + 1)), rest.bytes, rest.length);
        lines_add(lines, rest.length);
        entries->used += rest.length;
        if (!read_more(entries))
            lines_end(lines);
    }
    entry->line = lines->number;
    entry->fault = status == LINE_TOO_LONG ? TOO_LONG : NULL;
    return status != LINE_NONE;
}

static bool end_with_fault(struct entries *entries, struct entry *entry, const char *fault)
{
    *entry = (struct entry){.line = entries->line, .fault = fault};
    entries->has_ended = true;
    return true;
}

static bool next_element(struct entries *entries, struct entry *entry)
{
    const bool is_separated = !entries->needs_comma || take_byte(entries, ',');
    if (take_byte(entries, ']'))
        return find_token(entries) && end_with_fault(entries, entry, "more follows the array");
    if (!find_token(entries))
        return end_with_fault(entries, entry, "the array has no end; was the file cut short?");
    if (!is_separated)
        return end_with_fault(entries, entry, "a comma is missing before this");
    struct text value;
    do {
        struct scanner scanner = scanner_of(unused(entries));
        value = scan_value(&scanner);
    } while (!value.bytes && unused(entries).length <= LIMIT_LINE_BYTES && read_more(entries));
    *entry = (struct entry){entries->line, value.bytes ? value : unused(entries), NULL};
    /* What is broken goes to the caller as it is, who says what is wrong with it. */
    entries->has_ended = !value.bytes;
    entries->needs_comma = true;
    use(entries, entry->text.length);
    return true;
}

bool entries_next(struct entries *entries, struct entry *entry)
{
    return !entries->has_ended &&
           (entries->is_array ? next_element(entries, entry) : next_line(entries, entry)) &&
           !entries->input.has_failed;
}
