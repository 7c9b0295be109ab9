/* Lines, names, patterns and suggestions. */
#include "proto/lines.h"
#include "proto/name.h"
#include "proto/protocol.h"
#include "proto/suggest.h"
#include "tests/support/harness.h"

TEST_EACH(lines_are_the_same_however_they_arrive, 8)
{
    const struct text input = TEXT("\xef\xbb\xbf"
                                   "one\r\n \t\n12345\r\n123456\nlast");
    const size_t step = (size_t)_i + 1;
    struct lines lines = {.limit = 5};
    const char *seen = "";
    for (size_t at = 0; !lines.ended; at += step) {
        const size_t size = input.length - at < step ? input.length - at : step;
        memcpy(lines_room(&lines, size), input.bytes + at, size);
        lines_add(&lines, size);
        if (at + size == input.length)
            lines_end(&lines);
        struct text line;
        for (enum line_status status; (status = lines_next(&lines, &line)) != LINE_NONE;)
            seen = test_format("%s%d:%.*s ", seen, (int)lines.number,
                               TEXT_ARGS(status == LINE_READY ? line : TEXT("long")));
    }
    ck_assert_str_eq(seen, "1:one 3:12345 4:long 5:last ");
    lines_free(&lines);
}

TEST(a_name_is_short_text_with_no_control_or_star)
{
    struct fault fault;
    ck_assert(name_check(TEXT("お茶/a b"), &fault));
    ck_assert(name_check(text_of(test_format("%0*d", LIMIT_NAME_BYTES, 0)), &fault));
    ck_assert(!name_check(text_of(test_format("%0*d", LIMIT_NAME_BYTES + 1, 0)), &fault));
    ck_assert(!name_check(TEXT(""), &fault));
    const char *const bad[] = {"*", "\n", "\x7f", "\xc2\x9b", "\xff"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        for (int before = 0; before < 20; before++)
            ck_assert_msg(
                !name_check(text_of(test_format("a%0*d%s", before, 0, bad[i])), &fault) &&
                    !name_check(text_of(test_format("a%0*d%s12345678", before, 0, bad[i])), &fault),
                "took bad text %zu after %d bytes", i, before);
}

static const struct {
    const char *pattern;
    const char *name;
    bool matches;
} matchings[] = {
    {"*", "a/b", true},         {"a*", "a", true},        {"a*a", "a", false},
    {"*ab*ab", "abab", true},   {"*ab*ab", "aab", false}, {"a?", "ab", false},
    {"a/*/c", "a/b/b/c", true}, {"a", "A", false},
};

TEST_EACH(a_star_is_the_only_wildcard, COUNT_OF(matchings))
{
    ck_assert(pattern_match(text_of(matchings[_i].pattern), text_of(matchings[_i].name)) ==
              matchings[_i].matches);
}

static const char *suggested(const char *typed)
{
    struct suggestion suggestion = {.typed = text_of(typed)};
    const char *const words[] = {"after", "at", "every", "cancel", "if_exists"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        suggestion_offer(&suggestion, words[i]);
    return suggestion.best ? suggestion.best : "nothing";
}

TEST(only_a_near_word_is_suggested)
{
    ck_assert_str_eq(suggested("aftre"), "after");
    ck_assert_str_eq(suggested("cancle"), "cancel");
    ck_assert_str_eq(suggested("ifExists"), "if_exists");
    ck_assert_str_eq(suggested("banana"), "nothing");
}

TEST(a_message_cannot_be_rearranged_by_what_it_quotes)
{
    char message[] = {'a', '\xe2', '\x80', '\xae', 'b', '\xe2', '\x80', '\xa6', '\0'};
    text_make_printable(message);
    ck_assert_str_eq(message, "a???b…");
}
