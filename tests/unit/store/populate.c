#include "tests/unit/store/populate.h"

#include <stdio.h>
#include <stdlib.h>

#include "daemon/core/requests/set.h"
#include "daemon/core/state/owner.h"
#include "tests/unit/core/driver/words.h"

static const char *const script[] = {
    "queue.set limited concurrency=2 rate=3 per=1h burst=4 each=5",
    "queue.pause limited",
    "set assigned-twice every=30 queue=o overlap=3 lease=1h",
    "take o prefetch=3",
    ("set alerting every=1d queue=hosted attempts=1 lease=1h history=3 alerts=reports "
     "alert-after=2 "
     "alert-every=1h recovery"),
    "set follower follows=alerting queue=idle",
    "take hosted host=there",
    "trigger alerting",
    "set overdue every=1d queue=idle max-age=1m alerts=reports",
    "set owed cron=*/10_*_*_*_*_* tz=UTC missed=all queue=idle",
    "set skipping cron=*/10_*_*_*_*_* tz=UTC queue=s history=3 paused",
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
    "set waking at=+3d wake",
    "set booting boot=2h",
    "set resting rest=1h after=0 queue=r history=3 retry-jitter=5 attempts=1 alerts=reports",
    "take r",
    "ack resting result=1",
    "trigger resting",
    "fail resting result=2",
    "trigger resting",
    "ack resting result=3",
    "trigger resting",
    "retry resting result=4",
    "set assigned-aborted after=0 queue=r lease=1h",
    "abort assigned-aborted",
    "set dropped every=1d queue=d history=2",
    "take d",
    "trigger dropped",
    "edit owed cron=@daily tz=UTC",
    "resume skipping",
    "queue.resume limited",
    "set assigned-confirmed after=0 queue=limited key=k runs-on=here overlap=2 lease=1h",
    "take limited confirm host=here",
    "touch assigned-confirmed",
    "edit assigned-confirmed key=other",
    "queue.pause limited for=1d",
    "ack alerting",
    "trigger alerting",
    "decline alerting",
    "trigger alerting",
    "fail alerting",
    "trigger alerting",
    "fail alerting",
    "set debounced after=1h max-wait=2h source=/etc/a.yaml",
    "set starting every=1d clock=realtime start=+3d jitter=1h fixed-jitter",
};

static void set_in_another_namespace(void)
{
    struct space *space = core_space(driver.core, (struct space_key){SPACE_GROUP, UINT32_MAX});
    struct timer_spec spec = timer_spec_defaults;
    struct fault fault;
    enum outcome outcome;
    spec.name = TEXT("plain");
    spec.rare.texts.description = TEXT("For people, é");
    spec.start = START_CALENDAR;
    spec.expression = TEXT("Mon *-*-1..7 09:00 Asia/Tokyo");
    spec.exclude = TEXT("2027-02-01..2027-02-03");
    words_parse_dates(&spec);
    ck_assert(set_timer(owner_new(space, NULL), &spec, IF_EXISTS_ERROR, &outcome, &fault));
    step_clear_events(space);
}

/* With no memory to spare, both the last run and the one before it lack their results. */
static void drop_results(void)
{
    struct quota_pool *memory = &driver.core->memory;
    const uint64_t limit = memory->limit_each;
    for (int run = 0; run < 2; run++) {
        memory->limit_each = driver.space->quota.used + 300;
        DO(test_format("ack dropped result=\"%0400d\"", 0));
        memory->limit_each = limit;
        if (run == 0)
            DO("trigger dropped");
    }
}

void populate(bool saves_each_step)
{
    rig_start();
    set_in_another_namespace();
    for (size_t i = 0; i < COUNT_OF(script); i++) {
        DO(script[i]);
        if (saves_each_step)
            rig_save();
    }
    drop_results();
    core_set_account(driver.space, TEXT("alice"), false);
    core_set_account(core_space(driver.core, (struct space_key){SPACE_USER, 2}), TEXT("bob"), true);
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
    "set g/%d every=1 queue=q history=3 attempts=1 alerts=r",
    "set g/%d rest=1 queue=q history=4 retry-jitter=1",
    "set g/%d boot=2h",
    "edit g/%d history=2",
    "edit g/%d history=5 payload=3",
    "edit g/%d queue=-",
    "edit g/%d queue=q every=2",
    "fail g/%d result=4",
    "abort g/%d",
    "hasten g/%d",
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
    "set g/%d cron=*/2_*_*_*_*_* missed=all queue=q history=3",
    "set g/%d every=1 missed=skip grace=2 queue=q history=3 key=k",
    "set g/%d every=1 queue=q overlap=3 attempts=2",
    "set g/%d every=1 queue=q max-age=3 attempts=1 alerts=r alert-after=2 recovery",
    "set g/%d follows=g/0 queue=q",
    "set g/%d follows=g/1 after=2",
    "set g/%d after=3 max-wait=5",
    "edit g/%d cron=*/3_*_*_*_*_*",
    "decline g/%d",
    "edit g/%d key=j",
    "edit g/%d key=-",
    "touch g/%d",
    "take q prefetch=%d confirm host=h",
    "queue.set q concurrency=%d",
    "queue.set q rate=%d",
    "queue.pause q for=%d",
    "queue.resume q",
};

void populate_for_random_moves(void)
{
    rig_start();
    /* The script can only name a job that it has seen assigned. */
    DO("take q prefetch=4");
    for (int i = 0; i < 4; i++)
        DO(test_format("set g/%d after=0 queue=q", i));
}

void populate_move_at_random(uint64_t *random)
{
    const char *move = moves[test_random(random, COUNT_OF(moves))];
    const char *command = test_format(move, (int)test_random(random, 4));
    if (getenv("TIMERD_TEST_TRACE"))
        fprintf(stderr, "%s\n", command);
    script_run(command);
}
