/* Reads the daemon's JSON in place, so that no digit is lost, and writes params. */
#pragma once

#include "client/common/format.h"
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

/* for (struct scanner items = items_of(array); items_next(&items, &item);) */
struct scanner items_of(struct text array);
bool items_next(struct scanner *items, struct text *item);

/* The same for an object. Each `key` is quoted. */
struct scanner members_of(struct text object);
bool members_next(struct scanner *members, struct text *key, struct text *value);

/* Whether text from the user is one JSON value; if not, `why` says what is wrong. */
bool json_text_is_valid(struct text text, struct phrase *why);

/* Puts the member only if it is true. */
void put_flag(struct buffer *object, const char *key, bool value);

/* As put_end(), but exits if memory ran out. */
const char *object_text(struct buffer *object);
