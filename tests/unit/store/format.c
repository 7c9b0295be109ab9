/* What goes in comes out, today and from every format that was ever released.
 *
 * format-N.sql is `.dump` of a store made by populate(), with its two pragmas, and format-N.txt is
 * describe() of the core that made it. Set TIMERD_TEST_KEEP_STORE to a folder to get both. */
#include <stdlib.h>

#include "daemon/core/owner.h"
#include "daemon/core/set.h"
#include "daemon/record/relation.h"
#include "daemon/store/sqlite/schema.h"
#include "tests/unit/store/describe.h"
#include "tests/unit/store/rig.h"

/* When populate() ends. */
#define POPULATED_AFTER (100 * SECOND)

static const char *const script[] = {
    "clock.create game manual scale=0.5",
    "clock.create slow scale=0.001",
    "set plain after=1h",
    "set dated at=+2d priority=-128 missed=all",
    "set frozen after=1h clock=monotonic paused priority=127",
    "set shifted after=1h",
    "set g/held after=1h",
    "set é'\"; after=1h payload={\"k\":[1.0,\"\\u0000é\"]}",
    "set all at=+1 every=7 times=1000 until=+9d jitter=3 missed=skip grace=2 retain=1",
    "set cron cron=30_2_*_*_1-5 tz=Europe/Berlin jitter=1h",
    "set done after=0 retain=1d",
    "set scaled after=1 clock=slow",
    "set assigned every=1 clock=game queue=a lease=1h attempts=0",
    "set ready every=10 queue=nobody missed=skip",
    "set backoff after=0 queue=b backoff=1h",
    "set failed after=0 queue=f attempts=1 lease=1",
    "set acked after=0 every=1d queue=k",
    "set lost after=0 queue=l backoff=2h",
    "set withdrawn after=0 queue=w lease=1h",
    "set dropping every=40 missed=skip",
    "take a",
    "take b",
    "take f",
    "take k",
    "take l as=1",
    "take w",
    "retry backoff result=\"no\"",
    "ack acked result={\"exit\":0}",
    "close 1",
    "set withdrawn after=1d",
    "stall 30.5",
    "stall 69.5",
    "tick game 4.000000001 frame=7",
    "shift shifted 5m",
    "shift cron 1m",
    "group.pause g",
    "group.pause empty",
    "clock.pause slow",
};

static void set_in_another_namespace(void)
{
    struct space *space = core_space(driver.core, (struct space_key){SPACE_GROUP, UINT32_MAX});
    struct timer_spec spec = timer_spec_defaults;
    struct calendar calendar;
    struct text zone;
    struct fault fault;
    enum outcome outcome;
    spec.name = TEXT("plain");
    spec.start = START_CALENDAR;
    spec.expression = TEXT("Mon *-*-1..7 09:00 Asia/Tokyo");
    ck_assert(calendar_parse_systemd(spec.expression, &calendar, &zone, &fault));
    spec.calendar = &calendar;
    spec.zone = zones_get(driver.zones, zone, &fault);
    ck_assert(set_timer(owner_new(space, NULL), &spec, IF_EXISTS_ERROR, &outcome, &fault));
    timer_clear_events(space);
}

static void populate(bool saves_each_step)
{
    rig_start();
    set_in_another_namespace();
    for (size_t i = 0; i < COUNT_OF(script); i++) {
        DO(script[i]);
        if (saves_each_step)
            rig_save();
    }
}

TEST_EACH(every_field_comes_back, 4)
{
    populate(_i % 2);
    const char *before = describe(driver.core);
    rig_save();
    (_i < 2 ? rig_close : rig_crash)();
    const char *kept = getenv("TIMERD_TEST_KEEP_STORE");
    if (kept && _i == 0) {
        rig_sql(test_format("VACUUM INTO '%s/timerd.db'", kept));
        write_file(test_format("%s/core.txt", kept), before);
    }
    rig_open();
    expect_same_lines(describe(driver.core), before);
    check_invariants(driver.space);
}

TEST_EACH(a_dump_of_each_format_opens_whole, STORE_FORMAT)
{
    const char *stem = test_format("%s/tests/unit/store/format-%d", source_root, _i + 1);
    rig_prepare();
    rig_sql(read_file(test_format("%s.sql", stem), NULL));
    machine_pass(POPULATED_AFTER);
    rig_open();
    expect_same_lines(describe(driver.core), read_file(test_format("%s.txt", stem), NULL));
    EXPECT("get plain remaining", "3500");
    DO("set new after=1");
    rig_close();
    ck_assert_str_eq(rig_sql("PRAGMA journal_mode"), "wal");

    const char *shape = "SELECT group_concat(t.name || '.' || c.name || ' ' || c.type) "
                        "FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'";
    const char *migrated = rig_sql(shape);
    rig_start();
    rig_close();
    ck_assert_str_eq(migrated, rig_sql(shape));
}

TEST(the_overview_gives_dates)
{
    populate(false);
    rig_close();
    ck_assert_str_eq(
        rig_sql("SELECT group_concat(name || ' ' || coalesce(due_utc, '-'), ', ') "
                "FROM (SELECT * FROM overview ORDER BY name) WHERE namespace = 'user:1' AND "
                "name IN ('plain', 'dated', 'frozen', 'done')"),
        "dated 2027-01-03 00:00:00, done -, frozen -, plain 2027-01-01 01:00:00");
}

TEST(the_largest_names_and_payloads_come_back)
{
    rig_start();
    char deep[2 * LIMIT_NESTING];
    memset(deep, '[', LIMIT_NESTING);
    memset(deep + LIMIT_NESTING, ']', LIMIT_NESTING);
    rig_fill("deep", 1, (struct text){deep, sizeof deep});
    rig_fill("big", 1, text_of(test_format("\"%*d\"", (int)LIMIT_PAYLOAD_BYTES - 2, 0)));
    DO(test_format("set %0255d after=36525d every=36525d jitter=36525d queue=%0255d", 1, 2));
    const char *before = describe(driver.core);
    rig_close();
    rig_open();
    expect_same_lines(describe(driver.core), before);
}

static const char *const moves[] = {
    "set g/%d after=3",
    "set g/%d every=2 jitter=1 missed=skip",
    "set g/%d after=1 queue=q retain=3",
    "set g/%d every=1 queue=q attempts=2 lease=2 payload=1",
    "set g/%d every=1 clock=c queue=q",
    "set g/%d cron=*/2_*_*_*_*_* times=3",
    "set g/%d after=2 lifetime=memory",
    "set g/%d every=3 payload=2 if=update",
    "set g/%d at=+1m",
    "cancel g/%d",
    "pause g/%d",
    "resume g/%d",
    "shift g/%d 1",
    "shift g/%d -1",
    "restart g/%d",
    "trigger g/%d",
    "ack g/%d",
    "retry g/%d result=3",
    "release g/%d",
    "take q prefetch=%d",
    "pass %d",
    "stall %d",
    "tick c %d",
    "clock.create c manual",
    "clock.delete c",
    "group.pause g",
    "group.resume g",
    "close 0",
};

/* Above all, the store must never refuse what it wrote itself. */
TEST(any_state_comes_back)
{
    uint64_t random = test_seed(4);
    rig_start();
    /* The script can only name a job that it has seen assigned. */
    DO("take q prefetch=4");
    for (int i = 0; i < 4; i++)
        DO(test_format("set g/%d after=0 queue=q", i));
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 60; i++) {
            script_run(test_format(moves[test_random(&random, COUNT_OF(moves))],
                                   (int)test_random(&random, 4)));
            if (test_random(&random, 16) == 0)
                rig_save();
        }
        const char *before = describe(driver.core);
        rig_close();
        rig_open();
        DO("run"); /* ends the backoffs that had ended, which is not saved */
        expect_same_lines(describe(driver.core), before);
    }
}
