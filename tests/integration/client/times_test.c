/* Times as people type them, and the zone that they are read in. */
#include "tests/integration/client/helpers.h"

#define TOKYO (9LL * 3600)
#define ONE_DAY 86400LL

static const char *ctl_in(const char *zone, int status, const char *const *arguments)
{
    const struct process_options options = {.env = ARGS(test_format("TZ=%s", zone))};
    const struct process *process = expect_exit(ctl_start_with(&options, arguments), status);
    return status == 0 ? process->out : process->err;
}

static long long at_of(struct client *client, const char *name)
{
    return (long long)number_at(get_timer(client, name), "at");
}

/* Fake time starts at 9:00 in Tokyo, which is therefore not the next such time. */
TEST(a_time_of_day_is_the_next_such_time)
{
    static const struct {
        const char *typed;
        int minutes_ahead;
    } cases[] = {{"14:30", 330},        {"9am", 1440}, {"9:15 PM", 735},   {"12am", 900},
                 {"12:05pm", 185},      {"noon", 180}, {"07:00:00", 1320}, {"6 p.m.", 540},
                 {"in 20 minutes", 20}, {"+20m", 20}};
    struct client *client = serve_fake(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ctl_in("Asia/Tokyo", 0, ARGS("set", "a", "--at", cases[i].typed));
        ck_assert_int_eq(at_of(client, "a"), FAKE_START + cases[i].minutes_ahead * 60LL);
    }
    for (const char *const *bad = ARGS("24:00", "13pm", "9:5", "9:60", "tomorrow 7", "03/04/2031",
                                       "4.3.31", "30 Feb 2031", "Tue 2030-03-04", "");
         *bad; bad++)
        expect_text(ctl_fails(1, "set", "a", "--at", *bad), "--at");
}

TEST(a_day_may_be_named)
{
    struct client *client = serve_fake(NULL);
    ctl("set", "a", "--tz", "Asia/Tokyo", "--at", "tomorrow", "7:00");
    ck_assert_int_eq(at_of(client, "a"), FAKE_START + ONE_DAY + 7 * 3600LL - TOKYO);
    ctl("set", "b", "--at", "Thu 9am", "--every", "1h", "--until", "17:00");
    const long long thursday = FAKE_START + 2 * ONE_DAY;
    expect_json(get_timer(client, "b"), "{'at':%lld,'until':%lld}", thursday + 9 * 3600LL,
                thursday + 17 * 3600LL);
}

TEST(a_date_or_a_zone_with_one_meaning_is_accepted)
{
    struct client *client = serve_fake(NULL);
    const long long march_4 = FAKE_START + 62 * ONE_DAY;
    ctl("set", "a", "--at", "2030/03/04");
    ck_assert_int_eq(at_of(client, "a"), march_4);
    for (const char *const *typed =
             ARGS("4 Mar 2030 10:00", "March 4, 2030 10am", "2030/3/4 10:00",
                  "Mon, 04 Mar 2030 11:00:00 +0100", "Mon 2030-03-04 10:00:00 UTC");
         *typed; typed++) {
        ctl("set", "a", "--at", *typed);
        ck_assert_int_eq(at_of(client, "a"), march_4 + 10 * 3600LL);
    }
    ctl("set", "a", "--cron", "@daily", "--tz", "europe/berlin");
    expect_json(get_timer(client, "a"), "{'tz':'Europe/Berlin'}");
    ctl_in("UTC0", 0, ARGS("set", "a", "--cron", "@daily"));
    expect_json(get_timer(client, "a"), "{'due':%lld}", FAKE_START + ONE_DAY);
    ctl_in("JST-9", 0, ARGS("set", "a", "--cron", "@daily"));
    expect_json(get_timer(client, "a"), "{'due':%lld}", FAKE_START + ONE_DAY - TOKYO);
    expect_text(ctl_fails(1, "set", "a", "--cron", "@daily", "--tz", "UTC+2"), "UTC+2");
}

TEST(a_time_in_the_wrong_form_or_place_is_told_what_to_type)
{
    const struct {
        const char *const *arguments;
        const char *says;
    } cases[] = {
        {ARGS("set", "r", "--at", "1730"), "--at 17:30"},
        {ARGS("set", "r", "--at", "17.30"), "--at 17:30"},
        {ARGS("set", "r", "--at", "9"), "--at 9:00"},
        {ARGS("set", "r", "--at", "20300304"), "--at 2030-03-04"},
        {ARGS("set", "r", "5pm"), "--at 5pm"},
        {ARGS("set", "r", "2030-03-04"), "--at 2030-03-04"},
        {ARGS("set", "r", "in 20 minutes"), "'20 minutes'"},
        {ARGS("shift", "r", "5pm"), "edit NAME --at '5pm'"},
        {ARGS("preview", "CRON_TZ=UTC */20 * * * *"), "--tz UTC"},
        {ARGS("preview", "H * * * *"), "--jitter"},
        {ARGS("preview", "6~15 * * * *"), "--jitter"},
        {ARGS("preview", "@every 5m"), "--every 5m"},
        {ARGS("preview", "@reboot"), "--boot"},
        {ARGS("set", "r", "--cron", "@every 5m"), "--every"},
        {ARGS("set", "r", "--cron", "H * * * *"), "--jitter"},
    };
    struct client *client = serve_fake(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_text(expect_exit(ctl_start_with(NULL, cases[i].arguments), 1)->err, cases[i].says);
    expect_json(call(client, "daemon.stats", "{}"), "{'timers':0}");
}

TEST(advance_moves_the_clock_by_which_times_are_read_and_shown)
{
    serve_fake(NULL);
    ctl("set", "a", "--cron", "0 3 * * *");
    ck_assert_str_eq(ctl("advance"), "Advanced by 3h to Tue 2030-01-01 03:00:00 UTC: 1 firing\n");
    expect_text(ctl("list"), "a     scheduled  1d    tomorrow 03:00:00");
    expect_text(ctl("advance", "--to", "fri 9am"), "Fri 2030-01-04 09:00:00 UTC: 3 firings");
    expect_json(ctl_json("advance", "+1d"), "{'now':%lld,'fired':1}",
                FAKE_START + 4 * ONE_DAY + 9 * 3600LL);
    ck_assert_str_eq(ctl("preview", "@daily", "-n1"), "Sun 2030-01-06 00:00:00 UTC  in 15h\n");
    expect_json(json_lines(ctl("log", "--since", "1d", "--json")), "[{'seq':5}]");
    expect_text(ctl("status"), "Sat 2030-01-05 09:00:00 UTC");
    ctl_fails(1, "advance", "--to", "yesterday");
    serve(NULL);
    expect_text(ctl_fails(1, "advance", "1h"), "--fake-time");
}

TEST(a_past_time_needs_a_flag_that_says_what_to_do)
{
    struct client *client = serve(NULL);
    for (const char *const *past =
             ARGS("2020-01-01", "yesterday 9am", "1000", "2020-01-01T00:00:00Z");
         *past; past++)
        expect_text(ctl_fails(1, "set", "a", "--at", *past), "in the past");
    expect_json(call(client, "daemon.stats", "{}"), "{'timers':0,'fired':0}");
    ctl("set", "a", "--at", "2020-01-01", "--missed", "coalesce", "--wait");
    ctl("set", "b", "--at", "2020-01-01", "--if-exists", "keep");
    ctl("set", "c", "--at", "2020-01-01", "--if-exists", "ensure");
}

TEST(tz_is_the_default_only_where_a_zone_is_used)
{
    struct client *client = serve(NULL);
    for (const char *const *zone =
             ARGS("Europe/Berlin", ":Europe/Berlin", "/usr/share/zoneinfo/Europe/Berlin");
         *zone; zone++) {
        ctl_in(*zone, 0, ARGS("set", "a", "--cron", "0 3 * * *"));
        expect_json(get_timer(client, "a"), "{'tz':'Europe/Berlin'}");
    }
    ctl_in("Europe/Berlin", 0, ARGS("set", "a", "--cron", "0 3 * * *", "--tz", "UTC"));
    expect_json(get_timer(client, "a"), "{'tz':'UTC'}");
    ctl_in("Europe/Berlin", 0, ARGS("set", "a", "--calendar", "03:00 Asia/Tokyo"));
    ck_assert_int_eq(((long long)number_at(get_timer(client, "a"), "due") + TOKYO) % ONE_DAY,
                     3LL * 3600);
    ctl_in("No/Where", 0, ARGS("set", "a", "1h"));
    ctl_in("No/Where", 0, ARGS("set", "a", "--at", "2100-01-01T00:00Z"));
    expect_text(ctl_in("No/Where", 1, ARGS("set", "a", "--at", "9am")), "No/Where");
    for (const char *const *zone = ARGS("Asia/Tokyo", "JST-9"); *zone; zone++) {
        ctl_in(*zone, 0, ARGS("set", "a", "--at", "2100-01-01 9am"));
        expect_json(get_timer(client, "a"), "{'at':4102444800}");
    }
    expect_text(ctl_in("Asia/Tokyo", 0, ARGS("get", "a")), "Fri 2100-01-01 09:00:00 JST");
}

TEST(a_zone_given_as_a_rule_follows_the_daemons_daylight_saving)
{
    struct client *client = serve(NULL);
    for (const char *const *wall = ARGS("2100-03-28 02:30", "2100-10-31 02:30"); *wall; wall++) {
        ctl_in("CET-1CEST,M3.5.0,M10.5.0/3", 0, ARGS("set", "rule", "--at", *wall));
        ctl_in("Europe/Berlin", 0, ARGS("set", "named", "--at", *wall));
        expect_json(get_timer(client, "rule"), "{'at':%.0f}",
                    number_at(get_timer(client, "named"), "at"));
    }
}

TEST(until_picks_the_wall_clock)
{
    struct client *client = serve(NULL);
    ctl("set", "a", "--every", "1h", "--until", "2100-01-01");
    expect_json(get_timer(client, "a"), "{'clock':'realtime','until':4102444800}");
}

TEST(preview_tells_cron_from_calendar)
{
    serve(NULL);
    for (const char *const *daily = ARGS("0 0 * * *", "0 0 0 * * *", "@daily", "daily", "00:00",
                                         "*-*-*", "*-*-* 00:00:00 UTC", "Mon..Sun *-*-* 0:0 UTC");
         *daily; daily++)
        expect_json(ctl_json("preview", *daily, "--from", "2100-01-01", "--count", "2"),
                    "{'times':[4102531200,4102617600]}");
    const char *shown =
        ctl("preview", "30 2 * * *", "--tz", "Europe/Berlin", "--from", "2100-03-27 12:00");
    expect_text(shown, "Sun 2100-03-28 03:00:00 CEST");
    ck_assert_uint_eq(count_of(shown, "\n"), 5);
    expect_text(ctl_fails(1, "preview", "61 * * * *"), "minute");
    expect_text(ctl_fails(1, "preview", "0 0 * *"), "field");
}
