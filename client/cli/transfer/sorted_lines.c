#include "client/cli/transfer/sorted_lines.h"

#include <stdlib.h>

#include "client/common/json.h"

static struct text end_of(struct text text, size_t length)
{
    return (struct text){text.bytes + text.length - length, length};
}

void sorted_lines_add(struct sorted_lines *lines, const char *name, struct text params)
{
    const struct text members = end_of(params, params.length - strlen("{"));
    if (lines->count++ == 0)
        buffer_add(&lines->first, members);
    const struct text first = buffer_text(&lines->first);
    size_t shared = 0;
    while (shared < UINT8_MAX && shared < first.length && shared < members.length &&
           *end_of(first, shared + 1).bytes == *end_of(members, shared + 1).bytes)
        shared++;
    buffer_add(&lines->kept, (struct text){name, strlen(name) + 1});
    buffer_add_byte(&lines->kept, (char)shared);
    buffer_add(&lines->kept, (struct text){members.bytes, members.length - shared});
    buffer_add_byte(&lines->kept, '\0');
}

static int compare_names(const void *one, const void *other)
{
    return strcmp(*(const char *const *)one, *(const char *const *)other);
}

static const char *after(const char *string)
{
    return string + strlen(string) + 1;
}

void sorted_lines_print(struct sorted_lines *lines)
{
    const char **names = allocated(calloc(lines->count + 1, sizeof *names));
    names[0] = string_of(&lines->kept);
    for (size_t i = 0; i < lines->count; i++)
        names[i + 1] = after(after(names[i]) + 1);
    qsort((void *)names, lines->count, sizeof *names, compare_names);
    const struct text first = {string_of(&lines->first), lines->first.length};
    AUTO(buffer) line = {0};
    for (size_t i = 0; i < lines->count; i++, line.length = 0) {
        const char *shared = after(names[i]);
        put_string(&line, "name", names[i]);
        buffer_add_byte(&line, ',');
        buffer_add(&line, text_of(shared + 1));
        buffer_add(&line, end_of(first, (uint8_t)*shared));
        print_text(text_of(string_of(&line)));
    }
    free((void *)names);
}

void sorted_lines_free(struct sorted_lines *lines)
{
    buffer_free(&lines->kept);
    buffer_free(&lines->first);
}
