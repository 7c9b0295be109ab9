#include "tests/support/json.h"

#include <stdio.h>
#include <stdlib.h>

static json_t *parsed;

char *json_vformat(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        test_fail("out of memory");
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return text;
}

json_t *json_parse(struct text text)
{
    json_error_t error;
    json_t *value = json_loadb(text.bytes, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (!value)
        test_fail("not JSON (%s): %.*s", error.text, TEXT_ARGS(text));
    if (!parsed)
        parsed = json_array();
    json_array_append(parsed, value);
    json_decref(value);
    return value;
}

void json_release_all(void)
{
    json_array_clear(parsed);
}

const char *json_show(const json_t *value)
{
    return value ? test_keep(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY)) : "nothing";
}

static bool is_word(const json_t *value, const char *word)
{
    return json_is_string(value) && strcmp(json_string_value(value), word) == 0;
}

bool json_matches(const json_t *actual, const json_t *expected)
{
    if (is_word(expected, "<absent>"))
        return !actual;
    if (is_word(expected, "<any>"))
        return actual != NULL;
    if (json_is_object(expected) && json_is_object(actual)) {
        const char *key;
        json_t *member;
        json_object_foreach ((json_t *)expected, key, member)
            if (!json_matches(json_object_get(actual, key), member))
                return false;
        return true;
    }
    if (json_is_array(expected) && json_is_array(actual)) {
        for (size_t i = 0; i < json_array_size(expected); i++)
            if (!json_matches(json_array_get(actual, i), json_array_get(expected, i)))
                return false;
        return json_array_size(actual) == json_array_size(expected);
    }
    if (json_is_number(expected) && json_is_number(actual) &&
        json_typeof(expected) != json_typeof(actual))
        return json_number_value(actual) == json_number_value(expected);
    return json_equal(actual, expected);
}

json_t *vexpect_json(json_t *actual, const char *format, va_list arguments)
{
    char *expected = json_vformat(format, arguments);
    if (!json_matches(actual, json_parse(text_of(expected))))
        test_fail("expected %.900s\n     got %s", expected, json_show(actual));
    free(expected);
    return actual;
}

json_t *(expect_json)(json_t *actual, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vexpect_json(actual, format, arguments);
    va_end(arguments);
    return actual;
}

json_t *json_at(const json_t *value, const char *path)
{
    json_t *member = (json_t *)value;
    for (const char *step = path; *step;) {
        const size_t length = strcspn(step, ".");
        char key[256];
        snprintf(key, sizeof key, "%.*s", (int)length, step);
        member = json_is_array(member) ? json_array_get(member, strtoul(key, NULL, 10))
                                       : json_object_get(member, key);
        step += length + (step[length] == '.');
    }
    if (!member)
        test_fail("no %s in %s", path, json_show(value));
    return member;
}

long long integer_at(const json_t *value, const char *path)
{
    if (!json_is_integer(json_at(value, path)))
        test_fail("%s is no integer in %s", path, json_show(value));
    return json_integer_value(json_at(value, path));
}

double number_at(const json_t *value, const char *path)
{
    if (!json_is_number(json_at(value, path)))
        test_fail("%s is no number in %s", path, json_show(value));
    return json_number_value(json_at(value, path));
}

const char *string_at(const json_t *value, const char *path)
{
    if (!json_is_string(json_at(value, path)))
        test_fail("%s is no string in %s", path, json_show(value));
    return json_string_value(json_at(value, path));
}
