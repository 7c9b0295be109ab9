#include "client/cli/schedule/cron/shell_line.h"

#include "client/cli/flag.h"
#include "client/cli/schedule/words.h"
#include "proto/reader.h"

#define KEYWORDS WORDS("!", "{", "[[", "if", "for", "while", "until", "case", "function", "time")

enum {
    MOST_NESTING = 16
};

/* Quotes do not count, since those of sh -c '...' hold a line for another shell. */
bool shell_line_ends_in_substitution(struct text line)
{
    size_t depth = 0;
    bool is_in_backticks = false;
    while (line.length > 0) {
        if (read_literal(&line, "$(") || (depth > 0 && read_byte(&line, '(')))
            depth++;
        else if (depth > 0 && read_byte(&line, ')'))
            depth--;
        else if (read_byte(&line, '`'))
            is_in_backticks = !is_in_backticks;
        else
            read_bytes(&line, read_peek(line) == '\\' && line.length > 1 ? 2 : 1);
    }
    return depth > 0 || is_in_backticks;
}

/* Consumes words and redirections, up to an operator or the end. False if a quote is left open. */
static bool read_simple_command(struct text *rest)
{
    char closers[MOST_NESTING + 1] = "";
    size_t depth = 0;
    for (char before = ' '; rest->length > 0 && depth < MOST_NESTING;) {
        const char byte = read_peek(*rest);
        const char closer = closers[depth];
        const bool redirects = byte == '&' && (before == '>' || before == '<');
        if (depth == 0 && text_has_byte(TEXT(";&|()"), byte) && !redirects)
            break;
        read_bytes(rest, 1);
        if (depth > 0 && byte == closer)
            depth--;
        else if (closer == '\'')
            continue;
        else if (byte == '\\')
            read_bytes(rest, rest->length > 0);
        else if (depth == 0 && byte == '#' && (before == ' ' || before == '\t'))
            read_bytes(rest, rest->length);
        else if (byte == '(' && (before == '$' || closer == ')'))
            closers[++depth] = ')';
        else if (byte == '"' || byte == '`' || (byte == '\'' && closer != '"'))
            closers[++depth] = byte;
        before = byte;
    }
    return depth == 0;
}

bool shell_line_split_condition(struct text line, struct text *test, struct text *command)
{
    struct text rest = text_trimmed(line);
    const struct text whole = rest;
    if (!read_simple_command(&rest))
        return false;
    *test = text_trimmed((struct text){whole.bytes, whole.length - rest.length});
    if (!read_literal(&rest, "&&"))
        return false;
    *command = text_trimmed(rest);

    struct text words = *test;
    const bool is_test = words_have(WORDS("[", "test"), read_word(&words));
    words = *command;
    /* ${name:=value} in the test would set a variable for the command. */
    return is_test && !memmem(test->bytes, test->length, ":=", 2) && command->length > 0 &&
           read_peek(words) != '#' && !words_have(KEYWORDS, read_word(&words)) &&
           read_simple_command(&rest) && rest.length == 0;
}

bool shell_line_is_builtin(struct text word)
{
    return words_have(KEYWORDS, word) ||
           words_have(WORDS(".", ":", "[", "cd", "command", "echo", "eval", "exec", "export",
                            "pushd", "set", "source", "test", "trap", "ulimit", "umask"),
                      word);
}
