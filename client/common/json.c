#include "client/common/json.h"

#include <jansson.h>
#include <stdlib.h>

#include "proto/instant.h"

bool field_exists(struct text object, const char *key)
{
    return scan_type_of(scan_find(object, key)) > SCAN_NULL;
}

bool field_is_true(struct text object, const char *key)
{
    return text_equal(scan_find(object, key), TEXT("true"));
}

int64_t field_integer(struct text object, const char *key)
{
    int64_t integer = 0;
    scan_integer(scan_find(object, key), &integer);
    return integer;
}

nanos field_seconds(struct text object, const char *key)
{
    return seconds_of(scan_find(object, key));
}

nanos seconds_of(struct text value)
{
    struct instant exact;
    struct fault ignored;
    if (scan_type_of(value) != SCAN_NUMBER || value.bytes[0] == '-')
        return 0;
    if (instant_parse(value, &exact, &ignored))
        return exact.time;
    const double far_off = scan_real(value) * (double)SECOND;
    return far_off < (double)NEVER ? (nanos)far_off : NEVER;
}

struct phrase field_phrase(struct text object, const char *key)
{
    const struct text value = scan_find(object, key);
    if (scan_type_of(value) != SCAN_STRING)
        return (struct phrase){""};
    AUTO(buffer) string = bare_of(value);
    return phrase_of("%s", string_of(&string));
}

bool field_is(struct text object, const char *key, const char *word)
{
    return strcmp(field_phrase(object, key).text, word) == 0;
}

bool value_is(struct text value, const char *word)
{
    struct word_room room;
    return scan_type_of(value) == SCAN_STRING && text_equal(scan_word(value, &room), text_of(word));
}

void add_bare(struct buffer *out, struct text value)
{
    if (scan_type_of(value) != SCAN_STRING) {
        buffer_add(out, value);
        return;
    }
    AUTO_STRING *room = allocated(malloc(value.length));
    buffer_add(out, scan_string(value, room));
}

struct buffer bare_of(struct text value)
{
    struct buffer bare = {0};
    add_bare(&bare, value);
    return bare;
}

struct scanner items_of(struct text array)
{
    struct scanner items = scanner_of(scan_type_of(array) == SCAN_ARRAY ? array : TEXT("[]"));
    scan_open(&items, '[');
    return items;
}

bool items_next(struct scanner *items, struct text *item)
{
    *item = scan_element(items) ? scan_value(items) : (struct text){0};
    return item->bytes != NULL;
}

struct scanner members_of(struct text object)
{
    struct scanner members = scanner_of(scan_type_of(object) == SCAN_OBJECT ? object : TEXT("{}"));
    scan_open(&members, '{');
    return members;
}

bool members_next(struct scanner *members, struct text *key, struct text *value)
{
    *value = scan_member(members, key) ? scan_value(members) : (struct text){0};
    return value->bytes != NULL;
}

bool json_text_is_valid(struct text text, struct phrase *why)
{
    if (scan_is_flawless(text))
        return true;
    json_error_t error;
    json_decref(json_loadb(text.bytes, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error));
    /* jansson overlooks a NUL byte after a number or a word. */
    *why = error.text[0] ? phrase_of("%s, at column %d", error.text, error.column)
                         : phrase_of("it has a NUL byte");
    return false;
}

void print_object_with(const char *key, const char *value, struct text object)
{
    AUTO(buffer) line = {0};
    put_string(&line, key, value);
    buffer_printf(&line, "%c%.*s", line.length ? ',' : '{', (int)object.length - 1,
                  object.bytes + 1);
    print_text(buffer_text(&line));
}

void put_flag(struct buffer *object, const char *key, bool value)
{
    if (value)
        put_json(object, key, TEXT("true"));
}

const char *object_text(struct buffer *object)
{
    return allocated((void *)put_end(object));
}

const char *object_of(const struct member *members)
{
    static struct buffer latest;
    struct buffer object = {0};
    for (const struct member *member = members; !member->is_end; member++) {
        if (!member->name)
            continue;
        put_string(&object, member->name, member->string);
        put_json(&object, member->name, member->json);
        if (member->put_number)
            member->put_number(&object, member->name, member->number);
    }
    /* Only now, since a member may have been the one before. */
    buffer_free(&latest);
    latest = object;
    return object_text(&latest);
}
