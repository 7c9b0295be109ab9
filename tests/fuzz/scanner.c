/* The scanner and the parser against jansson. But for numbers that jansson cannot hold, they accept
 * the same texts and decode them the same, and compacting loses nothing. */
#include <jansson.h>
#include <stdlib.h>

#include "daemon/rpc/wire/parser.h"
#include "proto/emit.h"
#include "proto/reader.h"
#include "proto/scan.h"
#include "tests/fuzz/fuzz.h"

static json_t *load(struct text text)
{
    return json_loadb(text.bytes, text.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

static json_t *decode_string(struct text value)
{
    char *room = malloc(value.length);
    REQUIRE(room);
    const struct text string = scan_string(value, room);
    json_t *decoded = json_stringn(string.bytes, string.length);
    free(room);
    REQUIRE(decoded);
    return decoded;
}

static json_t *decode_number(struct text value)
{
    int64_t integer;
    const bool whole = scan_integer(value, &integer);
    if (!text_has_byte(value, '.') && !text_has_byte(value, 'e') && !text_has_byte(value, 'E')) {
        REQUIRE(whole);
        return json_integer(integer);
    }
    const double real = scan_real(value);
    REQUIRE(!whole || (double)integer == real);
    return json_real(real);
}

/* Builds the next value from the scanner's calls alone. It has been scanned whole before. */
static json_t *decode(struct scanner *scanner)
{
    if (scan_open(scanner, '[')) {
        json_t *array = json_array();
        while (scan_element(scanner))
            REQUIRE(json_array_append_new(array, decode(scanner)) == 0);
        return array;
    }
    if (scan_open(scanner, '{')) {
        json_t *object = json_object();
        for (struct text quoted; scan_member(scanner, &quoted);) {
            json_t *key = decode_string(quoted);
            REQUIRE(json_object_set_new(object, json_string_value(key), decode(scanner)) == 0);
            json_decref(key);
        }
        return object;
    }
    const struct text value = scan_value(scanner);
    switch (scan_type_of(value)) {
    case SCAN_NULL:
        return json_null();
    case SCAN_BOOLEAN:
        return json_boolean(value.bytes[0] == 't');
    case SCAN_NUMBER:
        return decode_number(value);
    case SCAN_STRING:
        return decode_string(value);
    default:
        return NULL;
    }
}

static void require_decodes_as(struct text text, const json_t *expected)
{
    struct scanner scanner = scanner_of(text);
    json_t *decoded = decode(&scanner);
    REQUIRE(scan_finished(&scanner));
    REQUIRE(json_equal(decoded, expected));
    json_decref(decoded);
}

static void require_loads_as(struct text text, const json_t *expected)
{
    json_t *loaded = load(text);
    REQUIRE(json_equal(loaded, expected));
    json_decref(loaded);
}

static void check_compact(struct text value, const json_t *expected)
{
    struct buffer once = {0};
    struct buffer twice = {0};
    emit_compact(&once, value, SIZE_MAX);
    emit_compact(&twice, buffer_text(&once), SIZE_MAX);
    REQUIRE(!once.failed && !twice.failed);
    REQUIRE(!text_has_byte(buffer_text(&once), '\n'));
    REQUIRE(text_equal(buffer_text(&once), buffer_text(&twice)));
    require_loads_as(buffer_text(&once), expected);
    buffer_free(&once);
    buffer_free(&twice);
}

static void check_find(struct text object, const json_t *expected)
{
    const struct text member = scan_find(object, "id");
    const json_t *expected_member = json_object_get(expected, "id");
    REQUIRE(!member.bytes == !expected_member);
    if (expected_member)
        require_loads_as(member, expected_member);
}

static bool overflows(const json_error_t *error)
{
    return json_error_code(error) == json_error_numeric_overflow;
}

static bool is_same_span(struct text a, struct text b)
{
    return a.bytes == b.bytes && a.length == b.length;
}

static void check_same_request(struct text line, const struct request *parsed)
{
    struct request quick;
    struct scanner scanner = scanner_of(line);
    if (!request_read(&quick, &scanner) || !scan_finished(&scanner))
        return;
    REQUIRE(is_same_span(quick.id, parsed->id) && is_same_span(quick.method, parsed->method));
    REQUIRE(is_same_span(quick.params, parsed->params));
    REQUIRE(quick.member_count == parsed->member_count);
    for (size_t i = 0; i < quick.member_count && i < MOST_MEMBERS; i++)
        REQUIRE(is_same_span(quick.members[i].key, parsed->members[i].key) &&
                is_same_span(quick.members[i].value, parsed->members[i].value));
}

/* Whether it finds no error. */
static bool parse_whole(struct text line)
{
    struct parser *parser = parser_new(line, NULL);
    REQUIRE(parser);
    while (parser_step(parser))
        continue;
    check_same_request(line, &parser->request);
    const struct syntax_error error = parser->request.error;
    REQUIRE(!error.at || (error.problem && error.at >= line.bytes && error.at <= parser->end));
    free(parser);
    return !error.at;
}

void fuzz_one(struct text input)
{
    const bool is_sound = parse_whole(input);
    REQUIRE(scan_is_flawless(input) == is_sound);
    /* jansson 2.14 overlooks a raw NUL after a number or a word. */
    if (text_has_byte(input, '\0')) {
        REQUIRE(!is_sound);
        return;
    }
    json_error_t error;
    json_t *expected =
        json_loadb(input.bytes, input.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    if (!expected && overflows(&error))
        return;
    REQUIRE(is_sound == (expected != NULL));
    if (!expected)
        return;
    struct scanner scanner = scanner_of(input);
    const struct text value = scan_value(&scanner);
    require_decodes_as(input, expected);
    check_compact(value, expected);
    if (json_is_object(expected))
        check_find(value, expected);
    json_decref(expected);
}
