/* Runs the table and the examples of docs/calendars.md, as they are written. */
#include <fnmatch.h>
#include <stdlib.h>
#include <time.h>

#include "proto/reader.h"
#include "tests/integration/client/helpers.h"

/* What lies between the first `opening` and the next `closing`. */
static const char *between(const char *text, const char *opening, const char *closing)
{
    const char *start = strstr(text, opening);
    ck_assert_msg(start, "no %s", opening);
    start += strlen(opening);
    return test_format("%.*s", (int)(strstr(start, closing) - start), start);
}

static const char *page(void)
{
    return read_file(test_format("%s/docs/calendars.md", source_root), NULL);
}

static const char *shell(const char *script)
{
    return expect_exit(
               script_start(test_format("set -e; timerctl() { \"$0\" \"$@\"; }; %s", script)), 0)
        ->out;
}

static const char *shown(double time)
{
    char text[32];
    strftime(text, sizeof text, "%b %-d %H:%M", gmtime(&(time_t){(time_t)time}));
    return test_format("%s", text);
}

/* Each date must be in both previews, and then fire. */
static void check_row(const char *flags, struct text dates)
{
    struct daemon *daemon;
    struct client *client = serve_fake(&daemon);
    call(client, "subscribe", "{'match':'x'}");
    const json_t *planned =
        json_parse(text_of(shell(test_format("timerctl preview --json x %s", flags))));
    shell(test_format("timerctl set x %s", flags));
    const json_t *ahead = ctl_json("preview", "x");
    ck_assert_msg(json_equal(planned, ahead), "%s: %s, but %s", flags, json_show(planned),
                  json_show(ahead));
    for (size_t i = 0; dates.bytes; i++) {
        const struct text date = text_trimmed(read_part(&dates, ','));
        if (text_equal(date, TEXT("never"))) {
            ck_assert_uint_eq(json_array_size(json_at(ahead, "times")), i);
            expect_refusal(client, "not_found", NULL, "timer.get", "{'name':'x'}");
            break;
        }
        call(client, "daemon.advance", "{}");
        const double due = number_at(expect_event(client, "timer.fired", "{'count':1}"), "due");
        ck_assert_msg(fnmatch(test_format("%.*s", TEXT_ARGS(date)), shown(due), 0) == 0,
                      "%s: %s, not %.*s", flags, shown(due), TEXT_ARGS(date));
        ck_assert(due == number_at(ahead, test_format("times.%zu", i)));
    }
    daemon_stop(daemon);
}

TEST(every_row_of_the_table_fires_as_it_says)
{
    struct text rows = text_of(between(page(), "It first fires |\n|---|---|---|\n", "\n\n"));
    while (rows.bytes) {
        struct text row = read_part(&rows, '\n');
        read_part(&row, '`');
        const struct text flags = read_part(&row, '`');
        read_part(&row, '|');
        check_row(test_format("%.*s", TEXT_ARGS(flags)), read_part(&row, '|'));
    }
}

TEST(the_first_example_and_the_rule_work)
{
    serve_fake(NULL);
    const char *said = shell(between(page(), "```sh\n", "```"));
    expect_text(said, "Tue 2030-01-01 09:00:00 CET");
    expect_text(said, "Tue 2030-01-15 00:00:00 UTC");
    expect_text(said, "Tue 2030-01-01 08:00:00 UTC  8h  report");
    said = ctl("preview", test_format("DTSTART%s", between(page(), "```\nDTSTART", "```")), "-n3");
    expect_text(said, "Tue 2030-01-08 ");
    expect_text(said, "Wed 2030-01-23 ");
    expect_text(said, "Tue 2030-02-05 ");
}

static const char *apply(const char *text)
{
    const struct process_options options = {.input = text};
    return expect_exit(ctl_start_with(&options, ARGS("apply", "-")), 0)->out;
}

TEST(holidays_are_written_once)
{
    struct client *client = serve_fake(NULL);
    char *file = test_format("%s", between(page(), "```yaml\n", "```"));
    expect_text(apply(file), "2 added");
    expect_json(get_timer(client, "office/open"), "{'due':%lld}", FAKE_START + 32 * 3600LL);
    expect_json(get_timer(client, "office/report"), "{'due':%lld}", FAKE_START + 57 * 3600LL);
    expect_text(apply(file), "2 unchanged");

    strstr(file, "*-01-01")[strlen("*-01-0")] = '3';
    expect_text(apply(file), "2 changed");
    expect_json(get_timer(client, "office/open"), "{'due':%lld}", FAKE_START + 8 * 3600LL);
    expect_json(get_timer(client, "office/report"),
                "{'due':%lld,'exclude':['*-01-03','2030-04-19..2030-04-22','2030-01-02']}",
                FAKE_START + 9 * 3600LL);
}

TEST(a_period_takes_the_holidays_of_its_file)
{
    struct client *client = serve_fake(NULL);
    char *file = test_format("group: g\ndefaults: {tz: Asia/Tokyo, exclude: [2030-01-01]}\n"
                             "timers: {x: {every: 4h}, once: {after: 1h}}\n");
    apply(file);
    expect_json(get_timer(client, "g/x"), "{'due':%lld}", FAKE_START + 16 * 3600LL);
    expect_text(apply(file), "2 unchanged");
    strstr(file, "01-01")[strlen("01-0")] = '2';
    apply(file);
    expect_json(get_timer(client, "g/x"), "{'due':%lld}", FAKE_START + 4 * 3600LL);
}

TEST(apply_keeps_the_day_that_a_rule_counts_from)
{
    struct client *client = serve_fake(NULL);
    const char *file = "group: g\ntimers:\n  x:\n    rrule: FREQ=DAILY;INTERVAL=7;BYHOUR=9\n";
    apply(file);
    advance_time(client, "2d");
    expect_text(apply(file), "1 unchanged");
    apply(test_format("%s    priority: 1\n    exclude: Sun\n", file));
    expect_json(get_timer(client, "g/x"), "{'due':%lld}", FAKE_START + (7 * 24 + 9) * 3600LL);
    apply(test_format("%s    start: 2030-02-01\n", file));
    expect_json(get_timer(client, "g/x"), "{'due':%lld}", FAKE_START + (31 * 24 + 9) * 3600LL);
    apply(file);
    expect_json(get_timer(client, "g/x"), "{'due':%lld}", FAKE_START + (2 * 24 + 9) * 3600LL);
}
