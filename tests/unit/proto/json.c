/* The scanner and the writer. The fuzz target compares them with jansson at large. */
#include "proto/emit.h"
#include "proto/put.h"
#include "proto/scan.h"
#include "tests/support/harness.h"

static const char *written(struct buffer *buffer)
{
    const char *text = test_format("%s", buffer_string(buffer));
    buffer_free(buffer);
    return text;
}

static const char *const broken[] = {
    "",        "{",   "[1,]",  "{\"a\":1,}", "{\"a\" 1}", "{1:2}",     "01",
    "1.",      "-",   "1e",    "+1",         "tru",       "nul",       "\"open",
    "\"\\x\"", "1 2", "[1 2]", "\"\t\"",     "\"\xff\"",  "\"\\u12\"", "\"\xed\xa0\x80\"",
};

TEST_EACH(broken_json_is_never_taken, COUNT_OF(broken))
{
    ck_assert_msg(!scan_is_flawless(text_of(broken[_i])), "took %s", broken[_i]);
}

TEST(a_raw_nul_is_refused_though_jansson_overlooks_it)
{
    ck_assert(!scan_is_flawless(TEXT("[1\0]")));
    ck_assert(!scan_is_flawless(TEXT("true\0")));
}

static const struct {
    const char *text;
    bool has_flaw;
} corners[] = {
    {"\"\\u0000\"", false},
    {"{\"\\\\u0000\":1}", false},
    {"{\"a\\u0000\":1}", true},
    {"\"\\ud83d\\ude00\"", false},
    {"\"\\ud83d\\u0041\"", true},
    {"\"\\ude00\"", true},
    {"[9223372036854775808,-1.7976931348623159e308,1e99999999999999999999]", false},
};

TEST_EACH(a_flaw_in_good_syntax_is_noted_and_read_past, COUNT_OF(corners))
{
    struct scanner scanner = scanner_of(text_of(corners[_i].text));
    ck_assert(scan_value(&scanner).bytes && scan_finished(&scanner));
    ck_assert_int_eq(scanner.has_flaw, corners[_i].has_flaw);
}

TEST(endless_nesting_does_not_exhaust_the_stack)
{
    static char brackets[1 << 20];
    memset(brackets, '[', sizeof brackets);
    struct scanner scanner = scanner_of((struct text){brackets, sizeof brackets});
    ck_assert_ptr_null(scan_value(&scanner).bytes);
    ck_assert(scanner.has_flaw);
}

TEST(the_last_member_of_a_name_is_found_however_it_is_spelled)
{
    const struct text object = TEXT("{ \"id\" : 1, \"in\":{\"id\":2}, \"\\u0069d\" : [3] }");
    ck_assert(text_equal(scan_find(object, "id"), TEXT("[3]")));
    ck_assert_ptr_null(scan_find(object, "i").bytes);
    ck_assert_ptr_null(scan_find(TEXT("[1]"), "id").bytes);
}

TEST(an_integer_is_any_whole_number_that_fits)
{
    int64_t integer;
    ck_assert(scan_integer(TEXT("-9223372036854775808"), &integer) && integer == INT64_MIN);
    ck_assert(scan_integer(TEXT("1.2e1"), &integer) && integer == 12);
    ck_assert(!scan_integer(TEXT("9223372036854775808"), &integer));
    ck_assert(!scan_integer(TEXT("1.5"), &integer));
    ck_assert(!scan_integer(TEXT("\"1\""), &integer));
}

TEST(integers_are_written_right_at_every_length)
{
    for (uint64_t power = 1, digits = 1; digits <= 20; power *= 10, digits++) {
        for (uint64_t value = power - 1; value <= power + 1; value++) {
            struct buffer out = {0};
            emit_unsigned(&out, value);
            ck_assert_str_eq(written(&out), test_format("%ju", (uintmax_t)value));
        }
    }
}

TEST(every_group_of_four_digits_is_written_right_in_both_places)
{
    for (unsigned group = 0; group < 10000; group++) {
        const unsigned value = group * 10000 + (9999 - group);
        struct buffer out = {0};
        emit_unsigned(&out, value);
        ck_assert_str_eq(written(&out), test_format("%u", value));
    }
}

static const struct {
    nanos time;
    const char *text;
} times[] = {
    {0, "0"},
    {1, "0.000000001"},
    {-1500 * MILLISECOND, "-1.5"},
    {INT64_MIN, "-9223372036.854775808"},
};

TEST_EACH(seconds_are_exact_and_short, COUNT_OF(times))
{
    struct buffer out = {0};
    emit_seconds(&out, times[_i].time);
    ck_assert_str_eq(written(&out), times[_i].text);
}

TEST(a_string_is_escaped_wherever_the_byte_falls)
{
    for (int before = 0; before < 20; before++) {
        struct buffer out = {0};
        emit_string(&out, text_of(test_format("%*s\"é\\\n\x01%9s", before, "", "")));
        ck_assert_str_eq(written(&out),
                         test_format("\"%*s\\\"é\\\\\\n\\u0001%9s\"", before, "", ""));
    }
}

TEST(an_object_leaves_out_absent_members_and_can_grow_after_its_end)
{
    struct buffer object = {0};
    put_string(&object, "absent", NULL);
    put_json(&object, "absent", (struct text){0});
    ck_assert_str_eq(put_end(&object), "{}");
    put_seconds(&object, "after", 1500 * MILLISECOND);
    ck_assert_str_eq(put_end(&object), "{\"after\":1.5}");
    put_strings(&object, "argv", (const char *[]){"a", "\"", NULL});
    ck_assert_str_eq(put_end(&object), "{\"after\":1.5,\"argv\":[\"a\",\"\\\"\"]}");
    object.failed = true;
    ck_assert_ptr_null(put_end(&object));
    buffer_free(&object);
}

static const char *const compactions[][2] = {
    {" { \"a b\" : [ 1 , null ] } ", "{\"a b\":[1,null]}"},
    {"\"\\u00e9\\/\\ud83d\\ude00\"", "\"é/😀\""},
    {"[1.50,1e0,-0,-0.0,1E21,0.0000001]", "[1.5,1.0,0,-0.0,1e21,1e-7]"},
    {"[0.000010,12.5e-7,0e9,1e15,1E+16,0.30000000000000004000]",
     "[0.00001,1.25e-6,0.0,1000000000000000.0,1e16,0.30000000000000004]"},
    {"[0.10000000000000001,100000000000000000000,123456789012345678.120,1E+400,1e-400]",
     "[0.10000000000000001,100000000000000000000,123456789012345678.120,1E+400,1e-400]"},
};

TEST_EACH(compacting_keeps_the_value, COUNT_OF(compactions))
{
    struct buffer out = {0};
    emit_compact(&out, text_of(compactions[_i][0]), SIZE_MAX);
    ck_assert_str_eq(written(&out), compactions[_i][1]);
}

TEST(compacting_stops_once_it_is_over_the_limit)
{
    struct buffer out = {0};
    emit_compact(&out, TEXT("[ 1e0, 2e0, 3e0 ]"), 5);
    ck_assert_str_eq(written(&out), "[1.0,2.0");
}
