/* Patterns against a matcher that tries every split. The input is PATTERN, a newline and NAME. */
#include "proto/name.h"
#include "proto/protocol.h"
#include "proto/reader.h"
#include "tests/fuzz/fuzz.h"

static bool naive_match(struct text pattern, struct text name)
{
    /* Whether the pattern so far can end after that many bytes of the name. */
    bool reaches[LIMIT_NAME_BYTES + 1] = {true};
    for (size_t i = 0; i < pattern.length; i++) {
        if (pattern.bytes[i] == '*') {
            for (size_t n = 1; n <= name.length; n++)
                reaches[n] = reaches[n] || reaches[n - 1];
        } else {
            for (size_t n = name.length; n > 0; n--)
                reaches[n] = reaches[n - 1] && name.bytes[n - 1] == pattern.bytes[i];
            reaches[0] = false;
        }
    }
    return reaches[name.length];
}

void fuzz_one(struct text input)
{
    const struct text pattern = read_part(&input, '\n');
    const struct text name = input;
    struct fault fault;
    if (!pattern_check(pattern, &fault) || !name_check(name, &fault)) {
        require_clear_refusal(&fault);
        return;
    }
    REQUIRE(pattern_check(name, &fault) && pattern_match(name, name));
    const bool matches = pattern_match(pattern, name);
    REQUIRE(matches == naive_match(pattern, name));
    const struct text group = pattern_group(pattern);
    REQUIRE(!matches || !group.bytes || text_equal(group, name_group(name)));
}
