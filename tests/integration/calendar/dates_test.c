/* Rules, lists and excluded days with the rest of the daemon, on fake time. */
#include "client/lib/timerd.h"
#include "proto/civil.h"
#include "tests/integration/client/helpers.h"

#define AT(day, hour) (FAKE_START + (day)*86400LL + (hour)*3600LL)
#define FORTNIGHTLY "'rrule':'FREQ=WEEKLY;INTERVAL=2;BYHOUR=9','tz':'UTC'"

TEST(a_timer_shows_its_lists_and_keeps_them_through_a_restart)
{
    struct daemon *daemon;
    struct client *client = serve_fake(&daemon);
    ctl("set", "list", "--cron", "0 9 * * *", "--cron", "@monthly", "--exclude", "01-01");
    call(client, "timer.set", "{'name':'one','calendar':['daily'],'exclude':[]}");
    call(client, "timer.set", "{'name':'rule'," FORTNIGHTLY ",'exclude':'2030-01-15'}");
    advance_time(client, "1h");
    for (int round = 0; round < 2; round++) {
        expect_json(get_timer(client, "list"),
                    "{'cron':['0 9 * * *','@monthly'],'exclude':['01-01'],'due':%lld}", AT(1, 9));
        expect_json(get_timer(client, "one"), "{'calendar':'daily'}");
        ck_assert(!json_object_get(get_timer(client, "one"), "exclude"));
        expect_json(get_timer(client, "rule"), "{'dtstart':'20300101T000000'}");
        expect_json(ctl_json("preview", "rule", "-n2"), "{'times':[%lld,%lld]}", AT(0, 9),
                    AT(28, 9));
        daemon_restart(daemon);
        client = client_connect(daemon);
    }
    expect_text(ctl("get", "list"), "01-01");
    ctl("set", "folded", "--rrule", "DTSTART:20300107\r\nrrule:interval=2;freq=wee\r\n kly\r\n");
    expect_text(ctl("list", "folded"), "  interval=2;freq=weekly (UTC)");
}

TEST(the_library_sets_rules_and_lists)
{
    struct daemon *daemon;
    struct client *client = serve_fake(&daemon);
    struct timerd *timerd = timerd_connect(daemon->socket);
    const struct timerd_timer timers[] = {
        TIMERD_TIMER(.name = "rule", .rrule = "FREQ=DAILY;BYHOUR=9", .tz = "UTC",
                     .more_json = "{\"exclude\":[\"Tue\"]}"),
        TIMERD_TIMER(.name = "list", .tz = "UTC",
                     .more_json = "{\"cron\":[\"@monthly\",\"0 9 2 * *\"]}"),
    };
    for (size_t i = 0; i < COUNT_OF(timers); i++) {
        ck_assert_int_ge(timerd_set(timerd, &timers[i], NULL), 0);
        expect_json(get_timer(client, timers[i].name), "{'due':%lld}", AT(1, 9));
    }
    timerd_close(timerd);
}

TEST(a_rule_keeps_its_anchor_unless_it_is_replaced)
{
    struct client *client = serve_fake(NULL);
    call(client, "timer.set", "{'name':'x'," FORTNIGHTLY "}");
    advance_time(client, "8d");
    expect_json(call(client, "timer.set", "{'name':'x'," FORTNIGHTLY ",'if_exists':'ensure'}"),
                "{'outcome':'kept'}");
    call(client, "timer.set", "{'name':'x'," FORTNIGHTLY ",'if_exists':'ensure','priority':1}");
    expect_json(get_timer(client, "x"), "{'due':%lld,'priority':1}", AT(14, 9));
    ctl("edit", "x", "--rrule", "FREQ=WEEKLY;INTERVAL=2;BYHOUR=10");
    expect_json(get_timer(client, "x"), "{'due':%lld}", AT(14, 10));

    for (const char *const *script =
             ARGS("f=$(\"$0\" export --full); \"$0\" cancel x; printf %s \"$f\" | \"$0\" import -",
                  "f=$(\"$0\" export); \"$0\" cancel x; printf %s \"$f\" | \"$0\" import -");
         *script; script++) {
        expect_exit(script_start(*script), 0);
        expect_json(ctl_json("preview", "x", "-n2"), "{'times':[%lld,%lld]}", AT(14, 10),
                    AT(28, 10));
    }
    call(client, "timer.set", "{'name':'x'," FORTNIGHTLY "}");
    expect_json(get_timer(client, "x"), "{'due':%lld}", AT(8, 9));
}

TEST(edits_change_what_is_excluded)
{
    struct client *client = serve_fake(NULL);
    ctl("set", "x", "--calendar", "9:00");
    ctl("edit", "x", "--exclude", "Tue", "--exclude", "Wed");
    expect_json(get_timer(client, "x"), "{'due':%lld}", AT(2, 9));
    ctl("edit", "x", "--cron", "0 8 * * *");
    expect_json(get_timer(client, "x"), "{'due':%lld}", AT(2, 8));
    expect_json(call(client, "timer.set",
                     "{'name':'x','cron':'0 8 * * *','exclude':'Tue..Wed','tz':'UTC',"
                     "'if_exists':'ensure'}"),
                "{'outcome':'kept'}");
    expect_text(ctl_fails(1, "edit", "x", "--exclude", "Mon..Sun"), "exclude leaves it no date");
    expect_json(get_timer(client, "x"), "{'exclude':['Tue','Wed']}");
    ctl("edit", "x", "--unset", "exclude");
    expect_json(get_timer(client, "x"), "{'due':%lld}", AT(0, 8));
    ctl("edit", "x", "--exclude", "Tue");
    ctl("edit", "x", "--after", "1h");
    ck_assert(!json_object_get(get_timer(client, "x"), "exclude"));
}

TEST(a_period_keeps_its_phase_across_excluded_days)
{
    struct daemon *daemon;
    struct client *client = serve_fake(&daemon);
    ctl("set", "x", "--at", "2030-01-01 9:00", "--every", "1d", "--exclude", "Tue,Thu");
    expect_json(get_timer(client, "x"), "{'due':%lld,'tz':'UTC'}", AT(1, 9));
    ctl("edit", "x", "--exclude", "Wed,Thu");
    expect_json(get_timer(client, "x"), "{'due':%lld}", AT(0, 9));
    ck_assert_int_eq(advance_time(client, "12h"), 1);
    daemon_restart(daemon);
    client = client_connect(daemon);
    expect_json(ctl_json("preview", "x", "-n2"), "{'times':[%lld,%lld]}", AT(3, 9), AT(4, 9));
    ctl("edit", "x", "--tz", "Pacific/Honolulu");
    expect_json(get_timer(client, "x"), "{'due':%lld}", AT(1, 9));
    expect_text(ctl_fails(1, "edit", "x", "--exclude", "Mon..Sun"), "no date");
    ctl("edit", "x", "--tz", "UTC");
    expect_exit(
        script_start("f=$(\"$0\" export); \"$0\" cancel x; printf %s \"$f\" | \"$0\" import -"), 0);
    expect_json(get_timer(client, "x"), "{'due':%lld,'exclude':['Wed,Thu']}", AT(3, 9));

    ctl("set", "y", "--every", "5h");
    ctl("edit", "y", "--exclude", "Tue");
    expect_json(get_timer(client, "y"), "{'due':%lld,'clock':'realtime'}", AT(1, 3));
    ctl("edit", "y", "--unset", "exclude");
    expect_json(get_timer(client, "y"), "{'due':%lld}", AT(0, 17));
}

TEST(what_cannot_fire_or_is_malformed_is_refused)
{
    static const char *const cases[][3] = {
        {"'rrule':'FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30'", "rrule", "never fire"},
        {"'rrule':'DTSTART:20200101\\nRRULE:FREQ=DAILY;COUNT=9'", "rrule", "never fire"},
        {"'calendar':'2030-01-05','start':'2030-02-01'", "calendar", "after start"},
        {"'cron':'* * * * Sat','exclude':['Sat']", "exclude", "no date"},
        {"'cron':[]", "cron", "empty"},
        {"'cron':['@daily',7]", "cron", "a number"},
        {"'cron':'@daily','exclude':['Mon',' ']", "exclude", "empty item"},
        {"'cron':'@daily','exclude':{}", "exclude", "array of strings"},
        {"'cron':'@daily','rrule':'FREQ=DAILY'", "rrule", "not both"},
        {"'every':'7d','exclude':'Tue','tz':'UTC'", "exclude", "no date"},
        {"'boot':1,'every':1,'exclude':'Tue'", "exclude", "boot"},
        {"'after':1,'exclude':['Mon']", "exclude", "cron"},
    };
    struct client *client = serve_fake(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (const char *const *method = ARGS("timer.set", "schedule.preview"); *method; method++)
            expect_text(expect_refusal(client, "invalid_params", cases[i][1], *method,
                                       "{'name':'x',%s}", cases[i][0]),
                        cases[i][2]);
    expect_json(call(client, "daemon.stats", "{}"), "{'timers':0}");
}

/* Each has two dates on every weekday but December 25. */
static const char *const working_days[] = {
    "'cron':['0 9 * * *','0 9,17 * * 1-5'],'exclude':['Sat,Sun','*-12-25']",
    "'rrule':'FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR;BYHOUR=9,17','exclude':['*-12-25']",
};

TEST_EACH(the_books_are_exact_after_ten_years_down, COUNT_OF(working_days))
{
    long long dates = 0;
    for (int64_t day = FAKE_START / 86400; day < FAKE_START / 86400 + 3652; day++) {
        const struct civil_date date = civil_date_of(day);
        if (civil_weekday(day) % 6 != 0 && (date.month != 12 || date.day != 25))
            dates += 2;
    }
    struct daemon *daemon;
    struct client *client = serve_fake(&daemon);
    static const char *const timers[][2] = {
        {"coalesce", "'missed':'coalesce'"},
        {"all", "'missed':'all'"},
        {"skip", "'missed':'skip'"},
        {"paused", "'paused':true"},
        {"times", "'times':100"},
        {"until", "'until':'2030-01-08'"},
    };
    for (size_t i = 0; i < COUNT_OF(timers); i++)
        call(client, "timer.set", "{'name':'%s',%s,%s,'tz':'Europe/Berlin','retain':'1h'}",
             timers[i][0], timers[i][1], working_days[_i]);
    call(client, "timer.set", "{'name':'jitter',%s,'jitter':'1h','tz':'UTC'}", working_days[_i]);
    daemon_stop(daemon);
    daemon->flags = ARGS("--fake-time=2040-01-01T00:00:00Z");
    daemon_launch(daemon);
    client = client_connect(daemon);
    advance_time(client, "59m");
    expect_json(get_timer(client, "times"), "{'seq':100,'state':'done'}");
    expect_json(get_timer(client, "until"), "{'seq':10,'state':'done'}");
    advance_time(client, "1h");
    expect_json(call(client, "timer.resume", "{'name':'paused'}"), "{'skipped':%lld}", dates);
    for (const char *const *name = ARGS("coalesce", "all", "skip", "paused"); *name; name++)
        expect_json(get_timer(client, *name), "{'seq':%lld,'due':%lld}", dates, AT(3653, 8));
    expect_json(get_timer(client, "jitter"), "{'seq':%lld}", dates);
}
