/* JSON in tests. Wherever a helper takes JSON as printf arguments, each ' in the formatted text
 * stands for ", so an apostrophe is written \\u0027. */
#pragma once

#include <jansson.h>
#include <stdarg.h>
#include <stdbool.h>

#include "proto/text.h"
#include "tests/support/harness.h"

/* Formats, and turns each ' into ". The caller frees the text. */
__attribute__((format(printf, 1, 0))) char *json_vformat(const char *format, va_list arguments);

/* Parses any JSON value, taking the text as it is. */
json_t *json_parse(struct text text);

/* Frees every value that the helpers have returned so far: for tests that loop for long. */
void json_release_all(void);

/* Compact text, for messages and for passing a value on. */
const char *json_show(const json_t *value);

/* Whether `actual` has all that `expected` has. Objects may have more members, at any depth; a
 * member expected as "<absent>" must be missing, and one expected as "<any>" present. Arrays match
 * element by element, and numbers by value. */
bool json_matches(const json_t *actual, const json_t *expected);

/* Fails unless json_matches. Returns `actual`. */
__attribute__((format(printf, 2, 3))) json_t *expect_json(json_t *actual, const char *format, ...);
__attribute__((format(printf, 2, 0))) json_t *vexpect_json(json_t *actual, const char *format,
                                                           va_list arguments);
#define expect_json(...) AT_CALLER(expect_json(__VA_ARGS__))

/* The member at a path such as "timers.0.name", which must be there and of that type. */
json_t *json_at(const json_t *value, const char *path);
long long integer_at(const json_t *value, const char *path);
double number_at(const json_t *value, const char *path);
const char *string_at(const json_t *value, const char *path);
