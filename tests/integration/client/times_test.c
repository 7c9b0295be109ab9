/* Times as people type them, and the zone that they are read in. */
#include <stdlib.h>
#include <time.h>

#include "tests/integration/client/helpers.h"

#define TOKYO (9LL * 3600)
#define ONE_DAY 86400LL

static const char *ctl_in(const char *zone, int status, const char *const *arguments)
{
    const struct process_options options = {.env = ARGS(test_format("TZ=%s", zone))};
    const struct process *process = expect_exit(ctl_start_with(&options, arguments), status);
    return status == 0 ? process->out : process->err;
}

static long long wall_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec;
}

TEST(a_time_of_day_is_the_next_such_time)
{
    static const struct {
        const char *typed;
        int minute;
    } cases[] = {{"14:30", 870},   {"9am", 540},  {"9:15 PM", 1275}, {"12am", 0},
                 {"12:05pm", 725}, {"noon", 720}, {"07:00:00", 420}, {"6 p.m.", 1080}};
    struct client *client = serve(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const long long before = wall_now();
        ctl_in("Asia/Tokyo", 0, ARGS("set", "a", "--at", cases[i].typed, "--paused"));
        const long long at = (long long)number_at(get_timer(client, "a"), "at");
        ck_assert_int_eq((at + TOKYO) % ONE_DAY, cases[i].minute * 60LL);
        ck_assert(at > before && at <= wall_now() + ONE_DAY);
    }
    for (const char *const *bad =
             ARGS("24:00", "13pm", "9:5", "9:60", "tomorrow 7", "03/04/2027", "");
         *bad; bad++)
        expect_text(ctl_fails(1, "set", "a", "--at", *bad), "--at");
}

TEST(a_day_may_be_named)
{
    struct client *client = serve(NULL);
    const long long today = (wall_now() + TOKYO) / ONE_DAY;
    ctl("set", "a", "--tz", "Asia/Tokyo", "--paused", "--at", "tomorrow", "7:00");
    const long long wall = (long long)number_at(get_timer(client, "a"), "at") + TOKYO;
    ck_assert_int_eq(wall % ONE_DAY, 7LL * 3600);
    ck_assert(wall / ONE_DAY == today + 1 || wall / ONE_DAY == (wall_now() + TOKYO) / ONE_DAY + 1);

    ctl("set", "b", "--at", "Thu 9am", "--every", "1h", "--until", "17:00", "--paused");
    const json_t *timer = get_timer(client, "b");
    ck_assert_int_eq((long long)number_at(timer, "at") % (7 * ONE_DAY),
                     9LL * 3600); /* 1970 began on a Thursday */
    ck_assert_int_eq((long long)(number_at(timer, "until") - number_at(timer, "at")), 8LL * 3600);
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
