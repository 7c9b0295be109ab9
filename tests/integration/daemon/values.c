/* Durations, instants, names, patterns and payloads, as they cross the wire. */
#include <glob.h>

#include "tests/integration/daemon/scene.h"

struct pair {
    const char *given;
    const char *expected;
};

/* Fails unless the last line has this member, spelled exactly so. */
static void expect_spelling(const struct client *client, const char *key, const char *value)
{
    const char *member = test_format("\"%s\":%s", key, value);
    if (!line_has(client, test_format("%s,", member)) &&
        !line_has(client, test_format("%s}", member)))
        test_fail("expected %s in %.*s", member, TEXT_ARGS(client->line));
}

TEST(durations_are_read_exactly_and_written_plainly)
{
    static const struct pair cases[] = {
        {"90", "90"},
        {"0.1", "0.1"},
        {"1e-7", "0.0000001"},
        {"2.5E3", "2500"},
        {"0.0000000014", "0.000000001"},
        {"0.0000000016", "0.000000002"},
        {"3155759999.999999999", "3155759999.999999999"},
        {"3155760000", "3155760000"},
        {"'90'", "90"},
        {"'1.5s'", "1.5"},
        {"'250ms'", "0.25"},
        {"'7US'", "0.000007"},
        {"'1h30m'", "5400"},
        {"'1 hour 30 min'", "5400"},
        {"'2 Days'", "172800"},
        {"'1w'", "604800"},
        {"'PT5M'", "300"},
        {"'01:30:00'", "5400"},
        {"' .5h '", "1800"},
    };
    struct client *client = scene();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set(client, "t", "'after':%s", cases[i].given);
        expect_spelling(client, "remaining", cases[i].expected);
    }
}

TEST(bad_durations_are_refused_naming_the_cause)
{
    static const struct pair cases[] = {
        {"-1", "negative"},     {"'-5s'", "negative"},
        {"3155760001", "100"},  {"18446744073709561", "100"},
        {"1e308", "100"},       {"'6000w'", "100"},
        {"'1 month'", "month"}, {"'2 years'", "year"},
        {"'P1Y'", "year"},      {"'1M'", "month"},
        {"'5:00'", "5:00"},     {"'1,5h'", "1,5h"},
        {"''", "duration"},     {"'soon'", "soon"},
        {"true", "boolean"},    {"[1]", "array"},
        {"'1s\\u0000'", ""},
    };
    struct client *client = bare_scene();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_words(
            expect_invalid(client, "after", "timer.set", "{'name':'t','after':%s}", cases[i].given),
            cases[i].expected);
    }
    expect_absent(client, "t");
}

TEST(instants_are_read_in_their_offset_or_in_tz)
{
    static const struct pair cases[] = {
        {"4102444800", "4102444800"},
        {"4102444800.123456789", "4102444800.123456789"},
        {"'2100-01-01T00:00:00Z'", "4102444800"},
        {"'2100-01-01 01:00:00.25+01:00'", "4102444800.25"},
        {"'2100-01-01T00:01Z'", "4102444860"},
        {"'2100-01-01','tz':'UTC'", "4102444800"},
        {"'2100-01-01 09:00','tz':'Asia/Tokyo'", "4102444800"},
        {"'2200-12-31T23:59:59Z'", "7289654399"},
    };
    struct client *client = bare_scene();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        call(client, "timer.set", "{'name':'t','at':%s}", cases[i].given);
        expect_timer(client, "t", "{'clock':'realtime'}");
        expect_spelling(client, "due", cases[i].expected);
        expect_spelling(client, "at", cases[i].expected);
    }
}

TEST(bad_instants_are_refused_naming_the_cause)
{
    static const struct pair cases[] = {
        {"-1", "1970"},
        {"'1969-12-31T23:59:59Z'", "1970"},
        {"7289654400", "2200"},
        {"1798195262250", "millisecond"},
        {"'03/04/2027'", "03/04"},
        {"'2027-02-30'", "2027"},
        {"false", "boolean"},
    };
    struct client *client = bare_scene();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_words(
            expect_invalid(client, "at", "timer.set", "{'name':'t','at':%s}", cases[i].given),
            cases[i].expected);
    }
}

TEST(names_are_compared_byte_for_byte)
{
    const char *const names[] = {
        "a",   "A",    "a ",        "é", "e\\u0301",       "a//b",
        "\\'", "\\\\", "%s;--$(x)", "😀", repeat("n", 255), repeat("€", 85)};
    struct client *client = scene();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_json(set(client, names[i], "'after':1"), "{'outcome':'created'}");
    tick(client, 1);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_fired(client, "{'name':'%s'}", names[i]);
}

TEST(bad_names_are_refused_wherever_a_name_goes)
{
    const char *const names[] = {"",
                                 "a*",
                                 "/a",
                                 "a/",
                                 "/",
                                 "a\\n",
                                 "a\\u0000b",
                                 "\\u007f",
                                 "\\u009b",
                                 repeat("n", 256),
                                 repeat("é", 128)};
    struct client *client = bare_scene();
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        expect_invalid(client, "name", "timer.set", "{'name':'%s','after':1}", names[i]);
        expect_invalid(client, "name", "timer.cancel", "{'name':'%s'}", names[i]);
        expect_invalid(client, "name", "clock.create", "{'name':'%s'}", names[i]);
        expect_invalid(client, "group", "group.pause", "{'group':'%s'}", names[i]);
        expect_invalid(client, "queue", "job.take", "{'queue':'%s'}", names[i]);
        if (!strchr(names[i], '*'))
            expect_invalid(client, "match", "subscribe", "{'match':['a','%s']}", names[i]);
    }
}

TEST(a_star_stands_for_any_run_and_nothing_else_is_special)
{
    static const struct {
        const char *pattern;
        size_t matches;
    } cases[] = {{"*", 6},   {"**", 6},    {"a", 1},     {"a*", 5},  {"a/*", 2}, {"*/c", 1},
                 {"a*c", 2}, {"a?c", 0},   {"[a]", 1},   {"*b*", 4}, {"a/b", 1}, {"a*a", 0},
                 {"A*", 0},  {"*/*/*", 1}, {"a/b/*", 1}, {"a*/*", 3}};
    const char *const names[] = {"a", "a/b", "a/b/c", "abc", "ab/d", "[a]"};
    struct client *client = scene();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        set(client, names[i], "'every':0");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct client *subscriber = another(client);
        call(subscriber, "subscribe", "{'match':'%s'}", cases[i].pattern);
        tick(client, 1);
        ck_assert_msg(pending_events(subscriber) == cases[i].matches, "%s", cases[i].pattern);
        expect_count((int)cases[i].matches, client, "timer.pause", "{'match':'%s'}",
                     cases[i].pattern);
        call(client, "timer.resume", "{'match':'*'}");
    }
}

TEST(a_pattern_of_many_stars_is_answered)
{
    struct client *client = scene();
    set(client, repeat("a", 255), "'after':1");
    expect_count(0, client, "timer.cancel", "{'match':'%sb'}", repeat("*a", 120));
}

TEST(a_payload_comes_back_compact_with_its_numbers_in_shortest_form)
{
    static const struct pair cases[] = {
        {"0.1", "0.1"},
        {"0.10000000000000001", "0.10000000000000001"},
        {"1.50", "1.5"},
        {"1.0", "1.0"},
        {"-9223372036854775808", "-9223372036854775808"},
        {"[ 0.30000000000000004 , null ]", "[0.30000000000000004,null]"},
        {"{ 'b' : false , 'a' : ' \\u0000' }", "{\"b\":false,\"a\":\" \\u0000\"}"},
        {"false", "false"},
        {"''", "\"\""},
    };
    struct client *client = scene();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        set(client, "t", "'after':1,'payload':%s", cases[i].given);
        get(client, "t");
        expect_spelling(client, "payload", cases[i].expected);
    }
    expect_refusal(client, "parse_error", NULL, "timer.set",
                   "{'name':'t','after':1,'payload':{'a\\u0000':1}}");
}

static void check_payload(struct client *client, const char *path)
{
    size_t length;
    char *document = read_file(path, &length);
    for (char *newline = document; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    send_bytes(client, TEXT("{\"jsonrpc\":\"2.0\",\"id\":0,\"method\":\"timer.set\","
                            "\"params\":{\"name\":\"t\",\"clock\":\"m\",\"after\":1,\"payload\":"));
    send_bytes(client, (struct text){document, length});
    send_bytes(client, TEXT("}}\n"));
    if (strstr(path, "escaped_null_in_key")) {
        expect_error(next_reply(client), "parse_error", NULL);
        return;
    }
    expect_json(next_reply(client), "{'result':{'outcome':'created'}}");
    const json_t *sent = json_parse((struct text){document, length});
    const json_t *stored = json_object_get(get(client, "t"), "payload");
    tick(client, 1);
    const json_t *fired = json_object_get(expect_fired(client, "{}"), "payload");
    ck_assert_msg(json_is_null(sent) ? !stored && !fired
                                     : json_equal(sent, stored) && json_equal(sent, fired),
                  "%s came back as %s", path, json_show(fired));
}

TEST(every_valid_json_document_is_a_payload)
{
    glob_t found;
    ck_assert_int_eq(glob(test_format("%s/*.json", shared_data("json-valid")), 0, NULL, &found), 0);
    ck_assert_uint_ge(found.gl_pathc, 95);
    struct client *client = scene();
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_payload(client, found.gl_pathv[i]);
    globfree(&found);
}

TEST(a_name_is_the_same_with_an_escape_or_after_another_name)
{
    static const char *const spellings[] = {"'name':'t\\u0065a'", "'name':'other','name':'tea'"};
    struct client *client = client_connect(daemon_start(NULL));
    call(client, "timer.set", "{'name':'tea','after':'1h'}");
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        send_line(client, "{'jsonrpc':'2.0','id':1,'method':'timer.set','params':{%s,'after':60}}",
                  spellings[i]);
        expect_json(next_reply(client), "{'result':{'outcome':'replaced'}}");
    }
}
