#include "client/cli/text/printed.h"

#include "client/common/describe.h"

enum {
    TAB_STOP = 8
};

void printed_by_run(struct buffer *out, struct text run)
{
    const struct text result = scan_find(run, "result");
    if (describe_exit(result).text[0])
        add_bare(out, scan_find(result, "output"));
    else if (field_exists(run, "result"))
        add_bare(out, result);
    else if (field_is_true(run, "result_dropped"))
        buffer_add(out, TEXT("(not kept: it was too large, or memory was short)"));
}

bool printed_next_line(struct text *rest, struct text *line)
{
    if (rest->length == 0)
        return false;
    const char *newline = memchr(rest->bytes, '\n', rest->length);
    const size_t taken = newline ? (size_t)(newline - rest->bytes) + 1 : rest->length;
    *line = (struct text){rest->bytes, taken - (newline != NULL)};
    if (newline && line->length > 0 && newline[-1] == '\r')
        line->length--;
    *rest = (struct text){rest->bytes + taken, rest->length - taken};
    return true;
}

size_t printed_line_count(struct text text)
{
    size_t count = 0;
    for (struct text line; printed_next_line(&text, &line);)
        count++;
    return count;
}

struct text printed_last_lines(struct text text, size_t count)
{
    struct text line;
    for (size_t left = printed_line_count(text); left > count; left--)
        printed_next_line(&text, &line);
    return text;
}

void printed_add_line(struct buffer *out, struct text line)
{
    size_t column = 0;
    while (line.length > 0) {
        const char *tab = memchr(line.bytes, '\t', line.length);
        const size_t length = tab ? (size_t)(tab - line.bytes) : line.length;
        const size_t start = out->length;
        add_visible(out, (struct text){line.bytes, length});
        if (!tab)
            return;
        column += text_width(text_of(string_of(out) + start));
        do
            buffer_add_byte(out, ' ');
        while (++column % TAB_STOP != 0);
        line = (struct text){tab + 1, line.length - length - 1};
    }
}
