/* Who is sent which firing, live and in a replay. */
#include <stdlib.h>

#include "proto/name.h"
#include "tests/unit/rpc/rig.h"

static struct end *start(void)
{
    rig_start(64 * MIB, 1024 * MIB);
    return rig_connect(1);
}

/* The serial in the next line, or 0 if there is none. */
static long next_serial(struct end *end)
{
    static const char key[] = "\"serial\":";
    const char *at =
        rig_hear(end) ? memmem(end->line.bytes, end->line.length, key, strlen(key)) : NULL;
    return at ? strtol(at + strlen(key), NULL, 10) : 0;
}

static void expect_serials(struct end *end, long first, long last)
{
    for (long serial = first; serial <= last; serial++)
        if (next_serial(end) != serial)
            test_fail("expected serial %ld in %.*s", serial, TEXT_ARGS(end->line));
}

static const char *random_word(uint64_t *random, const char *letters)
{
    char *word = rig_filler(' ', 1 + test_random(random, 5));
    for (char *at = word; *at; at++) {
        const size_t skipped = at == word || !at[1];
        *at = letters[skipped + test_random(random, strlen(letters) - skipped)];
    }
    return word;
}

TEST(each_connection_gets_each_matching_firing_once)
{
    enum {
        ENDS = 60,
        PATTERNS = 4,
        NAMES = 300
    };
    uint64_t random = test_seed(13);
    struct end *setter = start();
    struct end *ends[ENDS];
    const char *patterns[ENDS][PATTERNS];
    const char *names[NAMES];
    for (size_t e = 0; e < ENDS; e++) {
        const char **own = patterns[e];
        for (size_t p = 0; p < PATTERNS; p++)
            own[p] = random_word(&random, p % 2 ? "/ab*" : "/ab");
        ends[e] = rig_connect(1);
        /* The same patterns again, which must leave no trace when they go. */
        rig_tell(ends[e], "subscribe", "{'match':['%s','%s','*']}", own[0], own[1]);
        if (e % 2)
            rig_tell(ends[e], "subscribe", "{'match':['%s','%s','%s','%s']}", own[0], own[1],
                     own[2], own[3]);
        rig_tell(ends[e], "unsubscribe", "{'subscription':1}");
    }
    rig_settle();
    for (size_t n = 0; n < NAMES; n++)
        rig_fire(setter, names[n] = random_word(&random, "/ab"), 1);

    for (size_t e = 0; e < ENDS; e++) {
        const char **own = patterns[e];
        for (int again = 0; e % 2 == 0 && again < 2; again++)
            rig_tell(ends[e], "subscribe", "{'match':['%s','%s','%s','%s'],'resume':0}", own[0],
                     own[1], own[2], own[3]);
        rig_settle();
        for (long n = 0; n < NAMES; n++) {
            bool matches = false;
            for (size_t p = 0; p < PATTERNS; p++)
                matches |= pattern_match(text_of(own[p]), text_of(names[n]));
            if (matches)
                expect_serials(ends[e], n + 1, n + 1);
        }
        ck_assert(!rig_hear(ends[e]));
    }
}

TEST(a_resume_says_whether_firings_were_forgotten)
{
    struct end *end = start();
    rig_fire(end, "t%d", 2 * LIMIT_RECENT_FIRINGS + 1);
    for (int forgotten = 0; forgotten < 2; forgotten++) {
        struct end *late = rig_connect(1);
        expect_json(rig_call(late, "subscribe", "{'resume':%d}", 10001 - forgotten),
                    "{'complete':%s}", forgotten ? "false" : "true");
        expect_serials(late, 10002, 20001);
    }
}

static struct end *begin_long_replay(struct end *setter)
{
    rig_fire(setter, "t%d", LIMIT_RECENT_FIRINGS);
    struct end *late = rig_connect(1);
    rig_tell(late, "job.take", "{'queue':'q'}");
    rig_tell(late, "subscribe", "{'resume':0}");
    rig_ask(late, "daemon.info", "{}");
    rig_pass();
    return late;
}

TEST(the_namespace_goes_on_during_a_replay_and_live_events_follow_it)
{
    struct end *setter = start();
    struct end *late = begin_long_replay(setter);
    rig_tell(setter, "subscribe", "{'match':'live'}");
    rig_tell(setter, "timer.set", "{'name':'live','after':0,'queue':'q'}");
    while (!rig_hear(setter))
        ck_assert(rig_pass());
    ck_assert_ptr_eq(late->session->tenant->replay.session, late->session);
    rig_settle();
    expect_serials(late, 1, LIMIT_RECENT_FIRINGS + 1);
    rig_expect(late, "{'method':'job.assigned'}");
    rig_expect(late, "{'result':{'protocol':1}}");
}

TEST(a_burst_during_a_replay_loses_nothing_and_keeps_little)
{
    struct end *setter = start();
    struct end *late = begin_long_replay(setter);
    const struct recent *recent = &late->session->tenant->recent;
    rig_tell(setter, "timer.set",
             "{'name':'b','at':0,'every':1,'times':500,'missed':'all',"
             "'payload':'%s'}",
             rig_filler('x', 20 * KIB));
    while (rig_pass())
        ck_assert_uint_le(recent->entries.length, LIMIT_RECENT_BYTES);
    expect_serials(late, 1, LIMIT_RECENT_FIRINGS + 1);
    int rest = 0;
    while (rig_hear(late))
        rest += rig_line_has(late, "timer.fired");
    ck_assert_int_eq(rest, 499);
}

TEST(only_a_subscription_with_runs_hears_of_them)
{
    struct end *worker = start();
    struct end *plain = rig_connect(1);
    struct end *curious = rig_connect(1);
    rig_call(plain, "subscribe", "{'changes':true}");
    rig_call(curious, "subscribe", "{'runs':true}");
    rig_call(worker, "job.take", "{'queue':'q'}");
    rig_tell(worker, "timer.set", "{'name':'t','after':0,'queue':'q'}");
    const char *job = string_at(rig_next(worker), "params.job");
    rig_call(worker, "job.touch", "{'job':'%s','progress':[50]}", job);
    rig_call(worker, "job.ack", "{'job':'%s'}", job);
    rig_expect(curious, "{'method':'timer.fired'}");
    rig_expect(curious, "{'method':'job.started','params':{'name':'t','attempt':1}}");
    rig_expect(curious, "{'method':'job.progress','params':{'progress':[50]}}");
    rig_expect(curious, "{'method':'job.ended','params':{'ok':true,'final':true}}");
    rig_expect(plain, "{'method':'timer.changed'}");
    rig_expect(plain, "{'method':'timer.fired'}");
    ck_assert(!rig_hear(plain) && !rig_hear(curious));
}
