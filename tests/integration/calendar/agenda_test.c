/* timerctl agenda, and preview of a timer. */
#include "tests/integration/client/helpers.h"

static json_t *agenda(const char *pattern, const char *until)
{
    return json_lines(ctl("agenda", pattern, "--until", until, "--json"));
}

TEST(the_agenda_agrees_with_what_then_fires)
{
    static const char *const timers[] = {
        "'after':'3h'",
        "'after':'30h'",
        "'at':'2030-01-02T09:00:00Z','jitter':'1h'",
        "'every':'70m','jitter':'3h'",
        "'every':'5h','times':3,'clock':'monotonic'",
        "'every':'3h','start':'2030-01-01T20:00:00Z','until':'2030-01-02T12:00:00Z'",
        "'every':'7h','exclude':'Wed','jitter':'1h'",
        "'boot':0,'every':'7h'",
        "'cron':['0 */6 * * *','0 9,12 * * *'],'exclude':['2030-01-02'],'tz':'Asia/Tokyo'",
        "'calendar':'9:00','priority':-1",
        "'calendar':['9:00','21:00'],'jitter':'10m','fixed_jitter':true",
        "'rrule':'FREQ=DAILY;INTERVAL=2;BYHOUR=9,10;COUNT=3','missed':'all'",
        "'rrule':['DTSTART:20300101T090000Z','RRULE:FREQ=DAILY','EXDATE:20300102T090000Z']",
    };
    struct client *client = serve_fake(NULL);
    for (size_t i = 0; i < COUNT_OF(timers); i++)
        call(client, "timer.set", "{'name':'t%zu',%s}", i, timers[i]);
    advance_time(client, "2h");
    call(client, "timer.shift", "{'name':'t9','by':'26h'}");
    call(client, "timer.set", "{'name':'beyond','after':'73h'}");

    const json_t *entries = agenda("*", "3d");
    ck_assert_uint_gt(json_array_size(entries), 90);
    call(client, "subscribe", "{'match':'*'}");
    ck_assert_int_eq(advance_time(client, "3d"), (long long)json_array_size(entries));
    /* Of timers on different clocks that are due together, either may be first. */
    json_t *fired = json_object();
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *firing = expect_event(client, "timer.fired", "{'count':1}");
        ck_assert(number_at(firing, "due") == number_at(json_array_get(entries, i), "due"));
        json_object_set_new(
            fired, test_format("%s %f", string_at(firing, "name"), number_at(firing, "due")),
            json_true());
    }
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *key = test_format("%s %f", string_at(entry, "name"), number_at(entry, "due"));
        ck_assert_msg(json_object_get(fired, key), "%s did not fire", key);
    }
    json_decref(fired);
}

TEST(the_agenda_shows_what_a_pause_does)
{
    struct client *client = serve_fake(NULL);
    ctl("set", "g/dropped", "--calendar", "9:00");
    ctl("set", "kept", "--calendar", "10:00", "--missed", "all", "--paused");
    ctl("set", "once", "--at", "2030-01-02 11:00", "--paused");
    ctl("set", "frozen", "1h", "--paused");
    ctl("group", "pause", "g");
    advance_time(client, "1d");
    expect_json(agenda("*", "1d"),
                "[{'name':'g/dropped','pause':'skipped','due':%lld},{'name':'kept','pause':'held'},"
                "{'name':'once','pause':'held'}]",
                FAKE_START + 33 * 3600LL);
    expect_text(ctl("agenda", "g/*"), "g/dropped  skipped: paused");
    expect_text(expect_exit(ctl_start("preview", "frozen"), 0)->err, "until it is resumed");

    ctl("set", "job", "--cron", "0 1-4 * * *", "--queue", "q", "--missed", "skip");
    ctl("queue", "pause", "q", "--until", "3:30");
    json_t *entries = agenda("job", "1d");
    expect_json(entries, "[{'pause':'held'},{'pause':'skipped'},{'pause':'skipped'},{}]");
    ck_assert(!json_object_get(json_array_get(entries, 3), "pause"));
}

TEST(the_agenda_has_what_waits_behind_a_job)
{
    struct client *client = serve_fake(NULL);
    ctl("set", "x", "--every", "1h", "--queue", "q");
    advance_time(client, "150m");
    expect_json(agenda("x", "1h"), "[{'due':%lld},{'due':%lld}]", FAKE_START + 7200,
                FAKE_START + 10800);
    expect_text(ctl("agenda"), "waits for an earlier job");
}

TEST(the_agenda_cuts_a_frequent_timer_short_and_says_so)
{
    struct client *client = serve_fake(NULL);
    expect_text(expect_exit(ctl_start("agenda"), 0)->err, "Nothing is due by Wed 2030-01-02");
    ctl("set", "fast", "--every", "1ms");
    ctl("set", "slow", "--calendar", "23:00");
    call(client, "clock.create", "{'name':'game'}");
    ctl("set", "wave", "1s", "--clock", "game");
    const struct process *process = expect_exit(ctl_start("agenda"), 0);
    ck_assert_uint_eq(count_of(process->out, "fast"), 100);
    ck_assert_uint_eq(count_of(process->out, "cut short"), 1);
    expect_text(process->out, "slow");
    expect_text(process->err, "1 timer was cut short after 100 dates");
    expect_text(process->err, "1 timer on own clocks");
    expect_json(json_lines(ctl("agenda", "--count", "1", "--until", "tomorrow 9:00", "--json")),
                "[{'name':'fast','cut':true},{'name':'slow'}]");
    expect_text(ctl_fails(1, "agenda", "--until", "2029-01-01"), "in the past");
    expect_text(ctl_fails(1, "preview", "wave"), "has no dates");
}

TEST(preview_tells_a_name_from_an_expression)
{
    serve_fake(NULL);
    ctl("set", "daily", "--calendar", "9:00 Asia/Tokyo");
    const struct process *process = expect_exit(ctl_start("preview", "daily", "-n1"), 0);
    expect_text(process->out, "Wed 2030-01-02 09:00:00 JST");
    expect_text(process->err, "--calendar daily");
    expect_text(ctl("preview", "--calendar", "daily", "-n1"), "Wed 2030-01-02 00:00:00 UTC");
    ck_assert_uint_eq(count_of(ctl("preview", "daily", "--until", "2030-01-09 12:00"), "\n"), 8);
    expect_text(ctl("preview", "daily", "--from", "2040-05-05 12:00"), "2040-05-06 09:00:00 JST");
    expect_text(ctl_fails(1, "preview", "dayly"), "Nor is there a timer named 'dayly'");
    expect_text(ctl_fails(1, "preview", "daily", "--exclude", "Mon"), "not both");
    expect_text(ctl_fails(1, "preview", "9:00", "--jitter", "1h", "--fixed-jitter"), "name");
    expect_text(ctl_fails(1, "preview", "5 0 * * * America/Chicago"), "--tz");
    ctl_fails(2, "preview");
}
