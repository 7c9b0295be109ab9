/* timer.list and group.list. */
#include "tests/integration/daemon/scene.h"

/* Follows a listing to its end, calling `between` after each page, and counts each name. */
static json_t *list_all(struct client *client, const char *kind, const char *params,
                        void (*between)(struct client *, int))
{
    json_t *seen = json_parse(TEXT("{}"));
    const char *cursor = "null";
    int pages = 0;
    do {
        const json_t *page =
            call(client, test_format("%s.list", kind), "{%s,'cursor':%s}", params, cursor);
        size_t index;
        json_t *item;
        json_array_foreach (json_at(page, test_format("%ss", kind)), index, item) {
            const char *name = string_at(item, "name");
            const json_int_t before = json_integer_value(json_object_get(seen, name));
            json_object_set_new(seen, name, json_integer(before + 1));
        }
        cursor = json_show(json_at(page, "cursor"));
        if (between)
            between(client, pages++);
    } while (strcmp(cursor, "null") != 0);
    return seen;
}

static void expect_listed(struct client *client, const char *params, const char *names)
{
    json_t *seen = expect_json(list_all(client, "timer", params, NULL), "%s", names);
    size_t expected = 0;
    for (const char *at = names; *at; at++)
        expected += *at == ':';
    ck_assert_msg(json_object_size(seen) == expected, "%s gave %s", params, json_show(seen));
}

TEST(filters_combine)
{
    struct client *client = scene();
    expect_json(call(client, "timer.list", "{}"), "{'timers':[],'cursor':null}");
    set(client, "a/run", "'after':9,'queue':'q'");
    set(client, "a/paused", "'after':9,'paused':true");
    set(client, "b/held", "'after':9");
    set(client, "done", "'after':1,'retain':'1h'");
    set(client, "job", "'after':1,'queue':'q'");
    call(client, "group.pause", "{'group':'b'}");
    tick(client, 1);
    expect_listed(client, "'match':'a/*'", "{'a/run':1,'a/paused':1}");
    expect_listed(client, "'match':'done'", "{'done':1}");
    expect_listed(client, "'state':'running'", "{'a/run':1}");
    expect_listed(client, "'state':'paused','limit':1", "{'a/paused':1,'b/held':1}");
    expect_listed(client, "'state':'done'", "{'done':1}");
    expect_listed(client, "'state':'waiting'", "{'job':1}");
    expect_listed(client, "'state':'failed'", "{}");
    expect_listed(client, "'queue':'q'", "{'a/run':1,'job':1}");
    expect_listed(client, "'queue':'none'", "{}");
    expect_listed(client, "'queue':'q','match':'a*','soonest':true", "{'a/run':1}");
    ck_assert(json_equal(json_at(call(client, "timer.list", "{'match':'job'}"), "timers.0"),
                         get(client, "job")));
    expect_invalid(client, "cursor", "timer.list", "{'cursor':'nonsense'}");
}

TEST(a_page_has_a_thousand_at_most_unless_asked)
{
    struct client *client = scene();
    fill(client, "t", 1100, "'after':9,'clock':'m'");
    const json_t *page = call(client, "timer.list", "{}");
    ck_assert_uint_le(json_array_size(json_at(page, "timers")), 1000);
    ck_assert(json_is_string(json_at(page, "cursor")));
    ck_assert_uint_le(json_array_size(json_at(call(client, "timer.list", "{'limit':3}"), "timers")),
                      3);
}

/* Grows the tables many times over, and shrinks them again. */
static void churn(struct client *client, int page)
{
    if (page >= 12)
        return;
    if (page % 4 == 3)
        call(client, "timer.cancel", "{'match':'extra*'}");
    else
        fill(client, test_format("extra%d/", page), 1500, "'after':'1h','lifetime':'memory'");
    for (int i = 0; i < 20; i++)
        call(client, "timer.set", "{'name':'extra%d-%d/t','after':99,'lifetime':'memory'}", page,
             i);
    call(client, "timer.set", "{'name':'g%d/t','payload':'%s','if_exists':'update'}", page * 9,
         repeat("x", 500));
}

TEST_EACH(what_exists_throughout_is_listed_exactly_once, 2)
{
    struct client *client = bare_scene();
    for (int i = 0; i < 120; i++)
        call(client, "timer.set", "{'name':'g%d/t','after':'1h','lifetime':'memory'}", i);
    json_t *seen = list_all(client, _i ? "group" : "timer", "'limit':17", churn);
    for (int i = 0; i < 120; i++)
        ck_assert_int_eq(integer_at(seen, test_format(_i ? "g%d" : "g%d/t", i)), 1);
}

TEST(soonest_goes_by_real_time_with_paused_and_manual_last)
{
    struct client *client = scene();
    call(client, "clock.create", "{'name':'fast','scale':100}");
    call(client, "clock.create", "{'name':'stopped','paused':true}");
    set(client, "manual", "'after':1");
    call(client, "timer.set", "{'name':'paused','after':1,'paused':true}");
    call(client, "timer.set", "{'name':'stopped','after':1,'clock':'stopped'}");
    call(client, "timer.set", "{'name':'4','after':'4h','clock':'monotonic'}");
    call(client, "timer.set", "{'name':'2','after':'200h','clock':'fast'}");
    call(client, "timer.set", "{'name':'3','after':'3h','clock':'realtime'}");
    call(client, "timer.set", "{'name':'1','after':'1h'}");
    expect_json(call(client, "timer.list", "{'soonest':true}"),
                "{'timers':[{'name':'1'},{'name':'2'},{'name':'3'},{'name':'4'},{},{},{}],"
                "'cursor':null}");
    fill(client, "later", 5000, "'after':'9h','lifetime':'memory'");
    expect_json(call(client, "timer.list", "{'soonest':true,'limit':2}"),
                "{'timers':[{'name':'1'},{'name':'2'}],'cursor':null}");
}

TEST(a_page_ends_at_one_mebibyte)
{
    struct client *client = scene();
    fill(client, "t", 40, test_format("'after':9,'clock':'m','payload':'%s'", repeat("x", 60000)));
    for (int soonest = 0; soonest < 2; soonest++) {
        call(client, "timer.list", "{'soonest':%s}", soonest ? "true" : "false");
        ck_assert_uint_le(client->line.length, MIB + 200);
        ck_assert_uint_gt(client->line.length, MIB - 61000);
    }
    ck_assert_uint_eq(json_object_size(list_all(client, "timer", "'limit':10000", NULL)), 40);
}

TEST(clocks_are_paged_when_one_mebibyte_is_not_enough)
{
    struct client *client = bare_scene();
    const char *long_name = repeat("c", 240);
    for (int i = 0; i < 3500; i++) {
        send_line(client,
                  "{'jsonrpc':'2.0','method':'clock.create',"
                  "'params':{'name':'%s%d','lifetime':'memory'}}",
                  long_name, i);
    }
    const json_t *first = call(client, "clock.list", "{}");
    ck_assert_uint_le(client->line.length, MIB + 200);
    const json_t *rest = call(client, "clock.list", "{'cursor':'%s'}", string_at(first, "cursor"));
    ck_assert_uint_eq(
        json_array_size(json_at(first, "clocks")) + json_array_size(json_at(rest, "clocks")), 3503);
}
