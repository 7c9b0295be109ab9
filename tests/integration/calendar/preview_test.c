/* schedule.preview, and how expressions, zones and instants are read. */
#include <time.h>

#include "tests/support/support.h"

TEST(a_preview_lists_the_dates_after_from)
{
    struct client *client = client_connect(daemon_start(NULL));
    expect_json(call(client, "schedule.preview",
                     "{'cron':'0 2 * * *','tz':'America/New_York','from':'2017-03-11 02:00',"
                     "'count':2}"),
                "{'times':[1489302000,1489384800]}");
    expect_json(call(client, "schedule.preview",
                     "{'calendar':'OnCalendar=*:*:00 Europe/Berlin','from':'2023-10-29T00:59Z',"
                     "'count':1}"),
                "{'times':[1698541200]}");
    expect_json(call(client, "schedule.preview", "{'calendar':'0:0:0.25 UTC','from':0,'count':2}"),
                "{'times':[0.25,86400.25]}");
    expect_json(call(client, "schedule.preview", "{'calendar':'2100-01-01 UTC','tz':'Asia/Tokyo'}"),
                "{'times':[4102444800]}");
    expect_json(call(client, "schedule.preview", "{'calendar':'2100,2101-01-01 UTC'}"),
                "{'times':[4102444800,4133980800]}");
}

TEST(a_preview_gives_five_from_now_and_at_most_a_thousand)
{
    struct client *client = client_connect(daemon_start(NULL));
    const long long before = time(NULL);
    json_t *result = call(client, "schedule.preview", "{'cron':'* * * * * *'}");
    ck_assert_uint_eq(json_array_size(json_at(result, "times")), 5);
    ck_assert_int_gt(integer_at(result, "times.0"), before);
    ck_assert_int_le(integer_at(result, "times.0"), time(NULL) + 2);

    result = call(client, "schedule.preview", "{'cron':'@daily','tz':'UTC','from':0,'count':1000}");
    ck_assert_int_eq(integer_at(result, "times.999"), 86400000);
    expect_refusal(client, "invalid_params", "count", "schedule.preview",
                   "{'cron':'@daily','count':1001}");
}

TEST(a_bad_schedule_is_refused_by_both_methods_and_changes_nothing)
{
    static const char *const cases[][3] = {
        {"'cron':'0 24 * * *'", "cron", "hour field \"24\" is out of range (allowed: 0-23)"},
        {"'cron':'0 0 31 4 *'", "cron", "never"},
        {"'cron':'0 5 * * * /bin/true'", "cron", "command"},
        {"'cron':'@daily\\u0000'", "cron", ""},
        {"'calendar':'*-13-01'", "calendar", "1-12"},
        {"'calendar':'2020-01-01'", "calendar", "never"},
        {"'calendar':'daily Mars/Olympus'", "calendar", "Mars/Olympus"},
        {"'cron':'@daily','tz':'Mars/Olympus'", "tz", "unknown time zone"},
        {"'cron':'@daily','tz':'../zoneinfo/UTC'", "tz", "unknown time zone"},
        {"'cron':'@daily','calendar':'daily'", NULL, "cron"},
    };
    struct client *client = client_connect(daemon_start(NULL));
    const long long id = integer_at(call(client, "timer.set", "{'name':'a','after':'1h'}"), "id");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *messages[] = {
            expect_refusal(client, "invalid_params", cases[i][1], "schedule.preview", "{%s}",
                           cases[i][0]),
            expect_refusal(client, "invalid_params", cases[i][1], "timer.set", "{'name':'a',%s}",
                           cases[i][0]),
        };
        for (size_t j = 0; j < COUNT_OF(messages); j++)
            ck_assert_msg(strstr(messages[j], cases[i][2]), "%s: %s", cases[i][0], messages[j]);
    }
    expect_refusal(client, "invalid_params", NULL, "schedule.preview", "{}");
    static const char *const clashes[] = {"'after':1", "'every':1", "'at':'2100-01-01'",
                                          "'clock':'monotonic'"};
    for (size_t i = 0; i < COUNT_OF(clashes); i++)
        expect_refusal(client, "invalid_params", NULL, "timer.set",
                       "{'name':'a','cron':'@daily',%s}", clashes[i]);
    expect_json(call(client, "timer.get", "{'name':'a'}"), "{'id':%lld}", id);
}

TEST(at_and_until_with_no_offset_are_read_in_tz)
{
    static const char *const cases[][2] = {
        {"2100-01-01", "4102441200"},
        {"2100-03-28 02:30", "4109878800"}, /* the end of the gap */
        {"2100-10-31 02:30", "4128625800"}, /* the first pass */
    };
    struct client *client = client_connect(daemon_start(NULL));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        call(client, "timer.set", "{'name':'a','at':'%s','tz':'Europe/Berlin'}", cases[i][0]);
        expect_json(call(client, "timer.get", "{'name':'a'}"), "{'due':%s}", cases[i][1]);
        call(client, "timer.set", "{'name':'b','cron':'@daily','until':'%s','tz':'Europe/Berlin'}",
             cases[i][0]);
        expect_json(call(client, "timer.get", "{'name':'b'}"), "{'until':%s}", cases[i][1]);
    }
    call(client, "timer.set", "{'name':'b','calendar':'daily Europe/Berlin','until':'2100-01-01'}");
    expect_json(call(client, "timer.get", "{'name':'b'}"), "{'until':4102441200}");
    expect_refusal(client, "invalid_params", "at", "timer.set",
                   "{'name':'a','at':'1970-01-01','tz':'Asia/Tokyo'}");
    expect_refusal(client, "invalid_params", "at", "timer.set",
                   "{'name':'a','at':'2201-01-01','tz':'UTC'}");
}
