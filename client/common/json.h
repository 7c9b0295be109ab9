/* Reads the daemon's JSON in place, so that no digit is lost, and writes params. */
#pragma once

#include "client/common/format.h"
#include "client/common/output.h"
#include "proto/put.h"
#include "proto/scan.h"

/* Whether the member is there and is not null. */
bool field_exists(struct text object, const char *key);

/* Each gives false, 0 or "" for a member that is absent or of another type. */
bool field_is_true(struct text object, const char *key);
int64_t field_integer(struct text object, const char *key);
nanos field_seconds(struct text object, const char *key);
struct phrase field_phrase(struct text object, const char *key);

/* A number of seconds, exactly; 0 for anything else. */
nanos seconds_of(struct text value);

/* Whether the member is the string `word`. */
bool field_is(struct text object, const char *key, const char *word);

/* Whether the value is the string `word`. */
bool value_is(struct text value, const char *word);

/* Appends a string's contents, or any other value's JSON. Controls are not escaped. */
void add_bare(struct buffer *out, struct text value);

/* The same in a new buffer. */
struct buffer bare_of(struct text value);

/* Loops over an array or an object, and over nothing for any other value. Each `key` is quoted. */
#define FOR_EACH_ITEM(item, array)                                                                 \
    for (struct scanner item##_rest = items_of(array), *item##_once = &item##_rest; item##_once;   \
         item##_once = NULL)                                                                       \
        for (struct text item; items_next(&item##_rest, &(item));)
#define FOR_EACH_MEMBER(key, value, object)                                                        \
    for (struct scanner key##_rest = members_of(object), *key##_once = &key##_rest; key##_once;    \
         key##_once = NULL)                                                                        \
        for (struct text key, (value); members_next(&key##_rest, &(key), &(value));)

struct scanner items_of(struct text array);
bool items_next(struct scanner *items, struct text *item);
struct scanner members_of(struct text object);
bool members_next(struct scanner *members, struct text *key, struct text *value);

/* Whether text from the user is one JSON value; if not, `why` says what is wrong. */
bool json_text_is_valid(struct text text, struct phrase *why);

/* Prints an object with a string as its first member, unless `value` is NULL. */
void print_object_with(const char *key, const char *value, struct text object);

/* Puts the member only if it is true. */
void put_flag(struct buffer *object, const char *key, bool value);

/* As put_end(), but exits if memory ran out. */
const char *object_text(struct buffer *object);

/* The text of an object, as in OBJECT(STRING("match", pattern), BOOLEAN("failing", true)). It lasts
 * until the next one is made. A member is left out if its key is NULL, or its value is NULL, absent
 * or false. */
#define OBJECT(...) object_of((const struct member[]){__VA_ARGS__, {.is_end = true}})
#define STRING(key, value) ((struct member){key, .string = (value)})
#define JSON(key, value) ((struct member){key, .json = (value)})
#define BOOLEAN(key, value) JSON((value) ? (key) : NULL, TEXT("true"))
#define INTEGER(key, value) ((struct member){key, .put_number = put_integer, .number = (value)})
#define SECONDS(key, value) ((struct member){key, .put_number = put_seconds, .number = (value)})
/* Names a timer. `id` may be 0. */
#define TARGET(name, id) STRING("name", name), INTEGER((id) ? "id" : NULL, id)

struct member {
    const char *name;
    const char *string;
    struct text json;
    void (*put_number)(struct buffer *object, const char *key, int64_t number);
    int64_t number;
    bool is_end;
};

const char *object_of(const struct member *members);
