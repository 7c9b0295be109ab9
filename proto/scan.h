/* Reads JSON in place, allocating nothing. A value is the span of its own text, so that a number
 * keeps every digit.
 *
 * The scanner gives up only on broken syntax and at its limits. It notes any other flaw and reads
 * on, so that the caller decides what to refuse, and still sees the rest of the text. */
#pragma once

#include <stdint.h>

#include "proto/text.h"

enum scan_type {
    SCAN_ABSENT,
    SCAN_NULL,
    SCAN_BOOLEAN,
    SCAN_NUMBER,
    SCAN_STRING,
    SCAN_ARRAY,
    SCAN_OBJECT,
};

struct scanner {
    const char *at;
    const char *end;
    bool gave_up;
    /* It gave up, or passed half of a surrogate pair, a key with \u0000, or a value inside
     * LIMIT_NESTING containers. */
    bool has_flaw;
    bool at_first;  /* nothing of the innermost open container has been read */
    uint32_t depth; /* open containers */
};

static inline struct scanner scanner_of(struct text text)
{
    return (struct scanner){.at = text.bytes, .end = text.bytes + text.length};
}

/* Steps into the object ('{') or array ('[') that comes next; false if something else does. */
bool scan_open(struct scanner *scanner, char bracket);

/* Moves to the next member's value, or steps out of the object and is false. `key` is quoted. */
bool scan_member(struct scanner *scanner, struct text *key);

/* Moves to the next element, or steps out of the array and is false. */
bool scan_element(struct scanner *scanner);

/* Reads one whole value; absent if the scanner gave up. */
struct text scan_value(struct scanner *scanner);

/* The same for sound text, at a bounded cost: absent, and not read, if over `most` bytes long. */
struct text scan_short_value(struct scanner *scanner, size_t most);

/* Whether all the text has been read without giving up. */
bool scan_finished(struct scanner *scanner);

/* Whether `text` is one value, with no flaw. */
bool scan_is_flawless(struct text text);

/* The rest work on values that were scanned. */

enum scan_type scan_type_of(struct text value);

/* The value of the last member called `key`, a short word; absent if there is none. */
struct text scan_find(struct text object, const char *key);

/* A string's contents, which may hold NULs. They are in `value` itself unless it has escapes, and
 * then in `room`, which must have `value.length` bytes. */
struct text scan_string(struct text value, char *room);

struct word_room {
    char bytes[160];
};

/* The contents of a key or other short string. One too long for the room keeps its escapes. */
static inline struct text scan_word(struct text quoted, struct word_room *room)
{
    if (quoted.length > sizeof room->bytes)
        return (struct text){quoted.bytes + 1, quoted.length - 2};
    return scan_string(quoted, room->bytes);
}

/* Reads a number that is whole, however it is written ("5", "5.0", "5e0"). */
bool scan_integer(struct text value, int64_t *integer);

/* Reads a number as the nearest double, whatever the locale. */
double scan_real(struct text value);
