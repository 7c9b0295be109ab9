#include <errno.h>
#include <ftw.h>

#include "daemon/calendar/tzif.h"
#include "tests/unit/time/common.h"

#define LAST_SECOND (INSTANT_MAX / SECOND)

/* Looks at both ends of each span, and inside it for a change that only libc knows. */
static void expect_offsets_like_libc(const struct zone *zone, const char *label, int64_t from)
{
    const int64_t stride = 97 * DAY / SECOND;
    for (int64_t time = from; time < LAST_SECOND;) {
        const struct zone_span span = zone_span_at(zone, time);
        if (span.offset != libc_offset(time))
            test_fail("%s at %lld: %d, but libc has %lld", label, (long long)time, span.offset,
                      (long long)libc_offset(time));
        time = time == span.end - 1 ? span.end : nanos_min(time + stride, span.end - 1);
    }
}

static int zones_compared;

static int compare_file(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)walk;
    const char *name = path + strlen(SYSTEM_ZONES);
    if (strcmp(name, "/right") == 0 || strcmp(name, "/posix") == 0)
        return FTW_SKIP_SUBTREE;
    /* The other files there are named in lower case. */
    if (type == FTW_D || name[1] < 'A' || name[1] > 'Z' || strcmp(name, "/SECURITY") == 0)
        return FTW_CONTINUE;
    use_libc_zone(path);
    expect_offsets_like_libc(system_zone(name + 1), name + 1, -DAY / SECOND);
    zones_compared++;
    return FTW_CONTINUE;
}

TEST(every_installed_zone_has_the_offsets_that_libc_gives)
{
    ck_assert_int_eq(nftw(SYSTEM_ZONES, compare_file, 8, FTW_PHYS | FTW_ACTIONRETVAL), 0);
    ck_assert_int_gt(zones_compared, 300);
}

TEST(every_form_of_footer_rule_agrees_with_libc)
{
    static const char *const rules[] = {
        "<+0545>-5:45",
        "AAA3BBB,J60,J300/1:30:15",
        "AAA-3BBB-5,59/0,299",
        "AAA+2BBB,M3.5.0/-1,M10.5.0/0",
        "AAA-2BBB,M3.4.4/50,M10.4.4/167",
        "AAA-1BBB0,M10.5.0,M3.5.0/1",
        "AAA0BBB,M2.5.1,M11.1.6",
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        struct zone zone = {0};
        ck_assert_msg(zone_rule_parse(text_of(rules[i]), &zone.tzif.rule), "%s", rules[i]);
        use_libc_zone(rules[i]);
        expect_offsets_like_libc(&zone, rules[i], DAY / SECOND);
    }
}

TEST(daylight_saving_can_last_all_year)
{
    struct zone zone = {0};
    ck_assert(zone_rule_parse(TEXT("EST5EDT,0/0,J365/25"), &zone.tzif.rule));
    for (int64_t time = 0; time < LAST_SECOND; time = zone_span_at(&zone, time).end)
        ck_assert_int_eq(zone_span_at(&zone, time).offset, -4 * HOUR / SECOND);
}

TEST(a_bad_footer_rule_is_refused)
{
    static const char *const rules[] = {
        "",
        "AAA",
        "5",
        "<AAA5",
        "AAA25",
        "AAA5BBB",
        "AAA5BBB,M3.2.0",
        "AAA5BBB,M13.1.0,J1",
        "AAA5BBB,M3.6.0,J1",
        "AAA5BBB,M3.1.7,J1",
        "AAA5BBB,J0,J1",
        "AAA5BBB,366,1",
        "AAA5BBB,1/168,2",
        "AAA5BBB,1,2,3",
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        ck_assert_msg(!zone_rule_parse(text_of(rules[i]), &(struct zone_rule){0}), "%s", rules[i]);
}

TEST(a_zone_file_cut_short_anywhere_is_refused)
{
    struct text file;
    file.bytes = read_file(SYSTEM_ZONES "/Australia/Lord_Howe", &file.length);
    struct tzif tzif;
    ck_assert_int_eq(tzif_parse(file, &tzif), 0);
    tzif_free(&tzif);
    while (file.length-- > 0)
        if (tzif_parse(file, &tzif) != EBADMSG)
            test_fail("%zu bytes were enough", file.length);
}

TEST(a_version_1_file_keeps_its_last_offset)
{
    const struct text file = TEXT("TZif\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"
                                  "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1\0\0\0\2\0\0\0\1"
                                  "\0\0\1\0\1"
                                  "\xff\xff\xff\xff\0\0\0\0\0\7\0\0"
                                  "\0");
    struct zone zone = {0};
    ck_assert_int_eq(tzif_parse(file, &zone.tzif), 0);
    ck_assert_int_eq(zone_span_at(&zone, 255).offset, -1);
    ck_assert_int_eq(zone_span_at(&zone, 256).offset, 7);
    ck_assert_int_eq(zone_span_at(&zone, LAST_SECOND).offset, 7);
    tzif_free(&zone.tzif);
}

TEST(a_reading_resolves_to_the_end_of_a_gap_or_the_first_pass)
{
    static const char *const cases[][3] = {
        {"Europe/Berlin", "2027-07-01 12:00:00.5", "2027-07-01T12:00:00.5+02:00"},
        {"Europe/Berlin", "2027-03-28 01:59:59.9", "2027-03-28T01:59:59.9+01:00"},
        {"Europe/Berlin", "2027-03-28 02:30:00.5", "2027-03-28T03:00+02:00"},
        {"Europe/Berlin", "2027-10-31 02:30", "2027-10-31T02:30+02:00"},
        {"Europe/Berlin", "2027-10-31 03:00", "2027-10-31T03:00+01:00"},
        {"America/New_York", "2150-03-08 02:00", "2150-03-08T03:00-04:00"},
        {"America/Santiago", "2026-09-06", "2026-09-06T01:00-03:00"},
        {"Pacific/Apia", "2011-12-30 12:00", "2011-12-31T00:00+14:00"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_str_eq(show_time(zone_resolve(system_zone(cases[i][0]), time_of(cases[i][1]))),
                         show_time(time_of(cases[i][2])));
}
