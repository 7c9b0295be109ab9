#include "proto/name.h"

#include "proto/protocol.h"

/* With no early exit, so that the compiler can look at many bytes at once. */
static bool is_printable_ascii(struct text text)
{
    uint8_t has_other = 0;
    for (size_t at = 0; at < text.length; at++)
        has_other |= (uint8_t)(text.bytes[at] - ' ') > '~' - ' ';
    return !has_other;
}

static bool check(struct text text, const char *noun, struct fault *fault)
{
    if (text.length == 0 || text.length > LIMIT_NAME_BYTES)
        return REFUSE_VALUE(fault, "a %s must be 1 to %d bytes long, and this has %zu", noun,
                            LIMIT_NAME_BYTES, text.length);
    if (text.bytes[0] == '/' || text.bytes[text.length - 1] == '/')
        return REFUSE_VALUE(fault, "a %s cannot start or end with '/'", noun);
    if (is_printable_ascii(text))
        return true;
    for (size_t at = 0; at < text.length; at++) {
        const size_t length = utf8_length(text.bytes + at, text.length - at);
        if (length == 0)
            return REFUSE_VALUE(fault, "a %s must be valid UTF-8; see byte %zu", noun, at + 1);
        if (utf8_is_control(text.bytes + at))
            return REFUSE_VALUE(fault, "a %s cannot hold control characters; see byte %zu", noun,
                                at + 1);
        at += length - 1;
    }
    return true;
}

bool name_check(struct text name, struct fault *fault)
{
    if (!check(name, "name", fault))
        return false;
    if (pattern_has_wildcard(name))
        return REFUSE_VALUE(fault, "a name cannot hold '*', which is for patterns");
    return true;
}

bool pattern_check(struct text pattern, struct fault *fault)
{
    return check(pattern, "pattern", fault);
}

struct text name_group(struct text name)
{
    const char *slash = memchr(name.bytes, '/', name.length);
    return slash ? (struct text){name.bytes, (size_t)(slash - name.bytes)} : (struct text){0};
}

bool pattern_has_wildcard(struct text pattern)
{
    return memchr(pattern.bytes, '*', pattern.length) != NULL;
}

struct text pattern_group(struct text pattern)
{
    const struct text group = name_group(pattern);
    return group.bytes && !pattern_has_wildcard(group) ? group : (struct text){0};
}

bool pattern_match(struct text pattern, struct text name)
{
    const char *star = memchr(pattern.bytes, '*', pattern.length);
    if (!star)
        return text_equal(pattern, name);

    const char *last_star = memrchr(pattern.bytes, '*', pattern.length);
    const size_t head = (size_t)(star - pattern.bytes);
    const size_t tail = (size_t)(pattern.bytes + pattern.length - last_star - 1);
    if (head + tail > name.length || memcmp(pattern.bytes, name.bytes, head) != 0)
        return false;
    const char *at = name.bytes + head;
    const char *end = name.bytes + name.length - tail;
    if (memcmp(last_star + 1, end, tail) != 0)
        return false;

    /* Taking each middle piece at its first place leaves the most room for the rest. */
    while (star < last_star) {
        const char *piece = star + 1;
        star = memchr(piece, '*', (size_t)(last_star - star));
        const size_t length = (size_t)(star - piece);
        at = memmem(at, (size_t)(end - at), piece, length);
        if (!at)
            return false;
        at += length;
    }
    return true;
}
