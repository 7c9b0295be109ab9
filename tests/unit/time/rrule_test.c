#include <stdlib.h>

#include "proto/buffer.h"
#include "proto/civil.h"
#include "proto/reader.h"
#include "tests/unit/time/common.h"

static struct zoned rule_of(const char *text)
{
    return dates_of(DATES_RRULE, text, NULL, "Europe/Berlin");
}

/* The examples of RFC 5545, 3.8.5.3, all at nine in New York. `dates` are the first ones, each
 * written as far as it differs from the one before. A rule that ends has its `total`. */
static const struct {
    const char *start;
    const char *rule;
    const char *dates;
    uint64_t total;
} examples[] = {
    {"19970902", "DAILY;COUNT=10", "19970902 03 04 05 06 07 08 09 10 11", 10},
    {"19970902", "DAILY;UNTIL=19971224T000000Z", "19970902 03 04", 113},
    {"19970902", "DAILY;INTERVAL=2", "19970902 04 06 08 10 12 14 16 18 20 22 24 26 28 30 1002", 0},
    {"19970902", "DAILY;INTERVAL=10;COUNT=5", "19970902 12 22 1002 12", 5},
    {"19980101", "YEARLY;UNTIL=20000131T140000Z;BYMONTH=1;BYDAY=SU,MO,TU,WE,TH,FR,SA",
     "19980101 02 03", 93},
    {"19980101", "DAILY;UNTIL=20000131T140000Z;BYMONTH=1", "19980101 02 03", 93},
    {"19970902", "WEEKLY;COUNT=10", "19970902 09 16 23 30 1007 14 21 28 1104", 10},
    {"19970902", "WEEKLY;UNTIL=19971224T000000Z",
     "19970902 09 16 23 30 1007 14 21 28 1104 11 18 25 1202 09 16 23", 17},
    {"19970902", "WEEKLY;INTERVAL=2;WKST=SU",
     "19970902 16 30 1014 28 1111 25 1209 23 19980106 20 0203 17", 0},
    {"19970902", "WEEKLY;UNTIL=19971007T000000Z;WKST=SU;BYDAY=TU,TH",
     "19970902 04 09 11 16 18 23 25 30 1002", 10},
    {"19970902", "WEEKLY;COUNT=10;WKST=SU;BYDAY=TU,TH", "19970902 04 09 11 16 18 23 25 30 1002",
     10},
    {"19970901", "WEEKLY;INTERVAL=2;UNTIL=19971224T000000Z;WKST=SU;BYDAY=MO,WE,FR",
     "19970901 03 05 15 17 19 29 1001 03 13 15 17 27 29 31 1110 12 14 24 26 28 1208 10 12 22", 25},
    {"19970902", "WEEKLY;INTERVAL=2;COUNT=8;WKST=SU;BYDAY=TU,TH", "19970902 04 16 18 30 1002 14 16",
     8},
    {"19970905", "MONTHLY;COUNT=10;BYDAY=1FR",
     "19970905 1003 1107 1205 19980102 0206 0306 0403 0501 0605", 10},
    {"19970905", "MONTHLY;UNTIL=19971224T000000Z;BYDAY=1FR", "19970905 1003 1107 1205", 4},
    {"19970907", "MONTHLY;INTERVAL=2;COUNT=10;BYDAY=1SU,-1SU",
     "19970907 28 1102 30 19980104 25 0301 29 0503 31", 10},
    {"19970922", "MONTHLY;COUNT=6;BYDAY=-2MO", "19970922 1020 1117 1222 19980119 0216", 6},
    {"19970928", "MONTHLY;BYMONTHDAY=-3", "19970928 1029 1128 1229 19980129 0226", 0},
    {"19970902", "MONTHLY;COUNT=10;BYMONTHDAY=2,15",
     "19970902 15 1002 15 1102 15 1202 15 19980102 15", 10},
    {"19970930", "MONTHLY;COUNT=10;BYMONTHDAY=1,-1",
     "19970930 1001 31 1101 30 1201 31 19980101 31 0201", 10},
    {"19970910", "MONTHLY;INTERVAL=18;COUNT=10;BYMONTHDAY=10,11,12,13,14,15",
     "19970910 11 12 13 14 15 19990310 11 12 13", 10},
    {"19970902", "MONTHLY;INTERVAL=2;BYDAY=TU",
     "19970902 09 16 23 30 1104 11 18 25 19980106 13 20 27 0303 10 17 24 31", 0},
    {"19970610", "YEARLY;COUNT=10;BYMONTH=6,7",
     "19970610 0710 19980610 0710 19990610 0710 20000610 0710 20010610 0710", 10},
    {"19970310", "YEARLY;INTERVAL=2;COUNT=10;BYMONTH=1,2,3",
     "19970310 19990110 0210 0310 20010110 0210 0310 20030110 0210 0310", 10},
    {"19970101", "YEARLY;INTERVAL=3;COUNT=10;BYYEARDAY=1,100,200",
     "19970101 0410 0719 20000101 0409 0718 20030101 0410 0719 20060101", 10},
    {"19970519", "YEARLY;BYDAY=20MO", "19970519 19980518 19990517", 0},
    {"19970512", "YEARLY;BYWEEKNO=20;BYDAY=MO", "19970512 19980511 19990517", 0},
    {"19970313", "YEARLY;BYMONTH=3;BYDAY=TH", "19970313 20 27 19980305 12 19 26 19990304 11 18 25",
     0},
    {"19970605", "YEARLY;BYDAY=TH;BYMONTH=6,7,8",
     "19970605 12 19 26 0703 10 17 24 31 0807 14 21 28 19980604", 0},
    {"19970902", "MONTHLY;BYDAY=FR;BYMONTHDAY=13\nEXDATE;TZID=America/New_York:19970902T090000",
     "19980213 0313 1113 19990813 20001013", 0},
    {"19970913", "MONTHLY;BYDAY=SA;BYMONTHDAY=7,8,9,10,11,12,13",
     "19970913 1011 1108 1213 19980110 0207 0307 0411 0509 0613", 0},
    {"19961105", "YEARLY;INTERVAL=4;BYMONTH=11;BYDAY=TU;BYMONTHDAY=2,3,4,5,6,7,8",
     "19961105 20001107 20041102", 0},
    {"19970904", "MONTHLY;COUNT=3;BYDAY=TU,WE,TH;BYSETPOS=3", "19970904 1007 1106", 3},
    {"19970929", "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-2",
     "19970929 1030 1127 1230 19980129 0226 0330", 0},
    {"19970805", "WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=MO", "19970805 10 19 24", 4},
    {"19970805", "WEEKLY;INTERVAL=2;COUNT=4;BYDAY=TU,SU;WKST=SU", "19970805 17 19 31", 4},
    {"20070115", "MONTHLY;BYMONTHDAY=15,30;COUNT=5", "20070115 30 0215 0315 30", 5},
};

TEST_EACH(the_examples_of_the_rfc_give_its_dates, COUNT_OF(examples))
{
    const struct zoned zoned =
        rule_of(test_format("DTSTART;TZID=America/New_York:%sT090000\nRRULE:FREQ=%s",
                            examples[_i].start, examples[_i].rule));
    char date[9] = "";
    nanos time = 0;
    for (struct text rest = text_of(examples[_i].dates); rest.length > 0;) {
        const struct text word = read_word(&rest);
        memcpy(date + 8 - word.length, word.bytes, word.length);
        const nanos wall = time_of(test_format("%.4s-%.2s-%.2sT09:00", date, date + 4, date + 6));
        time = dates_next(zoned.dates, zoned.zone, time);
        ck_assert_msg(time == zone_resolve(system_zone("America/New_York"), wall),
                      "%s: expected %s, got %s", examples[_i].rule, date, show_time(time));
    }
    if (examples[_i].total)
        ck_assert_uint_eq(dates_count(zoned.dates, zoned.zone, 0, NEVER, UINT64_MAX, &time),
                          examples[_i].total);
}

TEST(the_example_of_the_rfc_with_many_times_a_day)
{
    expect_dates(rule_of("DTSTART;TZID=America/New_York:19970902T090000\nRRULE:FREQ=DAILY;"
                         "BYHOUR=9,10,11,12,13,14,15,16;BYMINUTE=0,20,40"),
                 "1997-09-02T16:00-04:00",
                 "1997-09-02T16:20-04:00 1997-09-02T16:40-04:00 1997-09-03T09:00-04:00");
}

#define START "DTSTART;TZID=Europe/Berlin:20270105T090000"
#define RULE "FREQ=WEEKLY;INTERVAL=2;BYDAY=TU"

static const char *const pasted[] = {
    START "\n" RULE,
    START "\r\nRRULE:" RULE "\r\n",
    "RRULE:" RULE ";\n" START,
    "\xef\xbb\xbf" START "\r\nRRULE:FREQ=WEEKLY;INTER\r\n VAL=2;BY\n\tDAY=TU",
    "  " START "\n  RRULE:" RULE "\n\n",
    START " RRULE:" RULE,
    START "\\nRRULE:" RULE,
    START "\\r\\nRRULE:" RULE "\\r\\n",
    "dtstart;tzid=europe/berlin:20270105t090000\nrrule:freq=weekly;interval=2;byday=tu",
    "DTSTART;TZID=EUROPE/BERLIN:20270105T090000\nRRULE:" RULE,
    "DTSTART;VALUE=DATE-TIME;TZID=\"Europe/Berlin\":20270105T090000\nRRULE:" RULE,
    "DTSTART:2027-01-05T09:00:00\nRRULE: FREQ=WEEKLY; INTERVAL=+2; BYDAY=TU; WKST=MO",
    "DTSTART:20270105T090000\nRRULE:FREQ=WEEKLY;INTERVAL=2",
};

TEST_EACH(rules_work_as_people_paste_them, COUNT_OF(pasted))
{
    const struct zoned zoned = rule_of(pasted[_i]);
    const struct zoned plain = rule_of(START "\nRRULE:" RULE);
    ck_assert(zoned.zone == plain.zone);
    ck_assert(dates_equal_but_for_exclusion(zoned.dates, plain.dates));
    expect_dates(zoned, "0", "2027-01-05T08:00Z 2027-01-19T08:00Z 2027-02-02T08:00Z");
}

TEST(until_is_a_whole_day_a_reading_or_an_instant)
{
    const char *two = "2027-01-05T08:00Z 2027-01-19T08:00Z never";
    expect_dates(rule_of(START "\n" RULE ";UNTIL=20270119"), "0", two);
    expect_dates(rule_of(START "\n" RULE ";UNTIL=20270119T090000"), "0", two);
    expect_dates(rule_of(START "\n" RULE ";UNTIL=20270119T080000Z"), "0", two);
    expect_dates(rule_of(START "\n" RULE ";UNTIL=20270119T075959Z"), "2027-01-06", "never");
    expect_dates(rule_of(START "\n" RULE ";UNTIL=20270119T085959"), "2027-01-06", "never");
    expect_dates(rule_of(START "\n" RULE ";UNTIL=99991231T235959Z"), "2200-12-31", "never");
}

TEST(dtstart_may_be_a_date_in_utc_or_long_ago)
{
    expect_dates(rule_of("DTSTART;VALUE=DATE:20270105\nRRULE:FREQ=YEARLY"), "0",
                 "2027-01-05T00:00+01:00 2028-01-05T00:00+01:00");
    expect_dates(rule_of("DTSTART;VALUE=DATE:20270105\nRRULE:FREQ=DAILY;BYHOUR=9"), "0",
                 "2027-01-05T09:00+01:00");
    expect_dates(rule_of("DTSTART:20270105T090000Z\nRRULE:FREQ=MONTHLY;INTERVAL=6"), "0",
                 "2027-01-05T09:00Z 2027-07-05T09:00Z");
    expect_dates(rule_of("DTSTART:16010101T120000Z\nRRULE:FREQ=YEARLY;INTERVAL=100"), "0",
                 "2001-01-01T12:00Z 2101-01-01T12:00Z never");
    expect_dates(rule_of("DTSTART:19500301T120000Z\nRRULE:FREQ=YEARLY;COUNT=78"), "2026-06-01",
                 "2027-03-01T12:00Z never");
    expect_dates(rule_of("DTSTART:99990101T120000Z\nRRULE:FREQ=DAILY;COUNT=3"), "0", "never");
}

TEST(a_rule_alone_begins_at_start_or_at_its_anchor)
{
    struct dates_source source = {DATES_RRULE, TEXT("FREQ=DAILY;INTERVAL=3"), .start = -1,
                                  .zone = system_zone("Pacific/Auckland"),
                                  .now = time_of("2027-01-01T12:00")};
    struct zoned zoned = {.zone = source.zone};
    for (int set = 0; set < 2; set++, source.now += DAY) {
        zoned.dates = test_keep(dates_parse(&source, &zoned.fault));
        ck_assert_int_eq(source.anchor, time_of("2027-01-02"));
        expect_dates(zoned, "0", "2027-01-02T00:00+13:00 2027-01-05T00:00+13:00");
    }
    source.start = time_of("2027-03-01T08:29:59.5+13:00");
    zoned.dates = test_keep(dates_parse(&source, &zoned.fault));
    ck_assert_int_eq(source.anchor, 0);
    expect_dates(zoned, "0", "2027-03-01T08:30+13:00 2027-03-04T08:30+13:00");
}

TEST(single_dates_are_added_and_taken_out)
{
    expect_dates(rule_of(START "\n" RULE ";COUNT=5\n"
                               "EXDATE;VALUE=DATE:20270119\n"
                               "EXDATE;TZID=America/New_York:20270202T030000\n"
                               "EXDATE:20270216T080001Z,20270401T090000\n"
                               "RDATE;VALUE=DATE:20270401,20270402,20270119\n"
                               "RDATE;VALUE=PERIOD:20270105T080000Z/PT1H,20270106T100000Z/PT1H"),
                 "0",
                 "2027-01-05T08:00Z 2027-01-06T10:00Z 2027-02-16T08:00Z 2027-03-02T08:00Z "
                 "2027-04-02T07:00Z never");
    expect_dates(rule_of(START "\nRDATE:20271031T013000Z"), "0",
                 "2027-01-05T08:00Z 2027-10-31T02:30+01:00 never");
}

TEST(daylight_saving_follows_the_one_rule)
{
    const struct zoned zoned = rule_of("FREQ=DAILY;BYHOUR=2;BYMINUTE=0,30");
    expect_dates(zoned, "2027-03-27T12:00", "2027-03-28T03:00+02:00 2027-03-29T02:00+02:00");
    expect_dates(zoned, "2027-10-30T12:00",
                 "2027-10-31T02:00+02:00 2027-10-31T02:30+02:00 2027-11-01T02:00+01:00");
}

/* The dates are from a printed calendar. */
TEST(where_dateutil_differs_the_rfc_decides)
{
    expect_dates(rule_of("DTSTART:20270101T000000Z\nFREQ=MONTHLY;BYDAY=1FR,MO"), "0",
                 "2027-01-01 2027-01-04 2027-01-11");
    expect_dates(rule_of("DTSTART:20270106T000000Z\nFREQ=WEEKLY;BYDAY=MO,WE,FR;BYSETPOS=2"), "0",
                 "2027-01-06 2027-01-13");
    expect_dates(rule_of("DTSTART:20270106T000000Z\nFREQ=YEARLY;BYWEEKNO=2"), "0",
                 "2027-01-13 2028-01-12");
    expect_dates(rule_of("DTSTART:20200101T000000Z\nFREQ=YEARLY;BYWEEKNO=53;BYDAY=SA"), "0",
                 "2021-01-02 2027-01-02");
}

static const char *const refused[][2] = {
    {"", "there is no rule"},
    {START, "there is no rule"},
    {"FREQ=HOURLY;INTERVAL=3", "use every"},
    {"freq=minutely", "use every"},
    {"FREQ=SECONDLY", "use every"},
    {"FREQ=FORTNIGHTLY", "\"FORTNIGHTLY\""},
    {"BYDAY=MO", "needs FREQ"},
    {"FREQ=YEARLY;BYEASTER=0", "no part \"BYEASTER\""},
    {"FREQ=DAILY;FREQ=DAILY", "FREQ twice"},
    {"FREQ=DAILY;COUNT", "COUNT needs"},
    {"FREQ=DAILY;INTERVAL=0", "INTERVAL has \"0\""},
    {"FREQ=DAILY;COUNT=99999999999", "COUNT has"},
    {"FREQ=DAILY;COUNT=1;UNTIL=20300101", "both COUNT and UNTIL"},
    {"FREQ=DAILY;UNTIL=20300230", "UNTIL has \"20300230\""},
    {"FREQ=DAILY;BYHOUR=24", "0 to 23"},
    {"FREQ=DAILY;BYHOUR=1,,2", "BYHOUR has \"\""},
    {"FREQ=MONTHLY;BYMONTHDAY=0", "other than 0"},
    {"FREQ=MONTHLY;BYDAY=MON", "BYDAY has \"MON\""},
    {"FREQ=MONTHLY;BYDAY=54MO", "-53 to 53"},
    {"FREQ=WEEKLY;BYDAY=2TU", "needs FREQ=MONTHLY"},
    {"FREQ=WEEKLY;BYMONTHDAY=1", "BYMONTHDAY cannot"},
    {"FREQ=MONTHLY;BYWEEKNO=1", "BYWEEKNO needs FREQ=YEARLY"},
    {"FREQ=DAILY;WKST=1", "WKST has"},
    {"0 9 * * *", "\"0 9 * * *\" is not understood"},
    {START "\nEXRULE:" RULE, "\"EXRULE\" is not understood"},
    {"BEGIN:VEVENT\n" START, "\"BEGIN\" is not understood"},
    {RULE "\nRRULE:" RULE, "more than one RRULE"},
    {"DTSTART;TZID=Mars/Olympus:20270105T090000\n" RULE, "\"Mars/Olympus\""},
    {"DTSTART;TZID=W. Europe Standard Time:20270105T090000\n" RULE, "\"W. Europe Standard Time\""},
    {"DTSTART;ZONE=UTC:20270105T090000\n" RULE, "\"ZONE=UTC\""},
    {"DTSTART;TZID=UTC\n" RULE, "DTSTART needs"},
    {"DTSTART:20270105T0900\n" RULE, "DTSTART has"},
    {"DTSTART:18990105\n" RULE ";COUNT=2", "1900"},
    {RULE "\nEXDATE;TZID=Nowhere:20270105T090000", "\"Nowhere\""},
    {RULE "\nEXDATE;TZID=Asia/Tokyo:20270105T090000\nRDATE;TZID=Asia/Seoul:20270105T090000",
     "\"Asia/Seoul\" is one zone too many"},
};

TEST_EACH(a_bad_rule_is_refused_by_name, COUNT_OF(refused))
{
    const struct zoned zoned = try_dates(DATES_RRULE, refused[_i][0], NULL, "UTC");
    expect_cause(zoned.dates, &zoned.fault, refused[_i][0], refused[_i][1]);
    ck_assert_str_eq(zoned.fault.param, "rrule");
}

TEST(a_rule_takes_a_thousand_single_dates)
{
    struct buffer text = {0};
    buffer_add(&text, TEXT("DTSTART:20270101T000000Z\nFREQ=DAILY;COUNT=1001"));
    for (int day = 0; day <= 1000; day++) {
        if (day == 1000)
            expect_dates(rule_of(buffer_string(&text)), "0", "2029-09-27 never");
        const struct civil_date date = civil_date_of(time_of("2027-01-01") / DAY + day);
        buffer_printf(&text, "\nEXDATE:%d%02d%02dT000000", date.year, date.month, date.day);
    }
    const struct zoned zoned = try_dates(DATES_RRULE, buffer_string(&text), NULL, "UTC");
    expect_cause(zoned.dates, &zoned.fault, "1,001 dates", "more than 1000");
    buffer_free(&text);
}
