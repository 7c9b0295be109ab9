/* Holds the manual pages to the programs' own help, and to the library's header. */
#include <ctype.h>

#include "tests/support/support.h"

static const char *source(const char *path)
{
    return read_file(test_format("%s/%s", source_root, path), NULL);
}

static bool is_in_word(char character)
{
    return isalnum((unsigned char)character) || character == '-' || character == '_';
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++)
        if (!is_in_word(at[strlen(word)]))
            return true;
    return false;
}

/* Each word of `text` that starts with `prefix` must be in `other` too. Returns how many. */
static int expect_words_in(const char *other, const char *text, const char *prefix)
{
    int count = 0;
    for (const char *at = text; (at = strstr(at, prefix));) {
        int length = (int)strlen(prefix);
        while (is_in_word(at[length]))
            length++;
        const char *word = test_format("%.*s", length, at);
        if (strcmp(word, prefix) != 0 && (at == text || !is_in_word(at[-1]))) {
            ck_assert_msg(has_word(other, word), "%s is missing from: %.200s", word, other);
            count++;
        }
        at += length;
    }
    return count;
}

/* From the end of `start` to `end`, or to the end of the text. */
static const char *between(const char *text, const char *start, const char *end)
{
    const char *from = strstr(text, start);
    if (!from)
        return "";
    from += strlen(start);
    const char *to = strstr(from, end);
    return to ? test_format("%.*s", (int)(to - from), from) : from;
}

/* Without their descriptions, which may name the flags of other commands. */
static const char *flags_in(const char *options)
{
    const char *flags = "";
    for (const char *line = options; (line = strstr(line, "\n  --")); line++)
        flags = test_format("%s %s", flags, between(line, "\n  ", " "));
    return flags;
}

/* A command's line in the page, and what is indented under it. */
static const char *entry_of(const char *page, const char *command)
{
    const char *start = strstr(strstr(page, "# OPTIONS"), test_format("\n*%s*", command));
    ck_assert_msg(start, "timerctl(1) lacks %s", command);
    const char *end = start + 2;
    while (*end && !(end[0] == '\n' && end[1] != '\n' && end[1] != '\t' && end[-1] != '+'))
        end++;
    return test_format("%.*s", (int)(end - start), start);
}

TEST(timerctl_has_every_command_with_its_flags_and_no_others)
{
    const char *page = source("docs/man/timerctl.1.scd");
    const char *overview = process_run(ARGS(timerctl_path, "--help"), NULL)->out;
    ck_assert_int_gt(expect_words_in(between(page, "# OPTIONS", "\n# "),
                                     between(overview, "Options:", "\n\n"), "--"),
                     0);
    const char *all_help = overview;
    int flags = 0;
    for (const char *line = strchr(between(overview, "\n", "\nOptions:"), '\n'); line;
         line = strchr(line + 1, '\n')) {
        if (strspn(line + 1, " ") != 2)
            continue;
        const char *command = between(line, "\n  ", "  ");
        const char *help = process_run(ARGS(timerctl_path, "--help", command), NULL)->out;
        if (strchr(command, ' '))
            help = process_run(ARGS(timerctl_path, "--help", between(line, "\n  ", " "),
                                    strchr(command, ' ') + 1),
                               NULL)
                       ->out;
        ck_assert_ptr_nonnull(strstr(help, test_format("Usage: timerctl %s", command)));
        /* The page describes --id once, and the flags of edit under set. */
        const char *entry = test_format("%s --id %s", entry_of(page, command),
                                        strcmp(command, "edit") == 0 ? entry_of(page, "set") : "");
        flags +=
            expect_words_in(entry, flags_in(between(help, "Usage:", "Options of every")), "--");
        all_help = test_format("%s%s", all_help, help);
    }
    ck_assert_int_gt(flags, 50);
    expect_words_in(test_format("%s --option", all_help), page, "--");
}

TEST(timerd_has_every_flag_and_no_others)
{
    const char *options = between(source("docs/man/timerd.8.scd"), "# OPTIONS", "\n# ");
    const char *help = between(process_run(ARGS(timerd_path, "--help"), NULL)->out, "\n\n", "\n\n");
    ck_assert_int_gt(expect_words_in(options, help, "--"), 5);
    expect_words_in(help, options, "--");
}

TEST(libtimerd_has_every_function_and_constant_and_no_others)
{
    const char *page = source("docs/man/libtimerd.3.scd");
    const char *header = between(source("client/lib/timerd.h"), "#define TIMERD_H", "\f");
    ck_assert_int_gt(expect_words_in(page, source("client/lib/libtimerd.sym"), "timerd_"), 20);
    ck_assert_int_gt(expect_words_in(page, header, "TIMERD_"), 30);
    expect_words_in(header, page, "timerd_");
    expect_words_in(header, page, "TIMERD_");
}
