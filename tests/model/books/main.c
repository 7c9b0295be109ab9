/* Run number n uses the seed plus n, and $TIMERD_MODEL_RUNS asks for more runs. With
 * $TIMERD_MODEL_SCRIPT, each line is printed with what it gave. The lines are read from that file,
 * unless it is "-". The program `shrink` uses that to cut a failure down to a few lines. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/model/books/books.h"
#include "tests/unit/core/driver/transcript.h"

enum {
    USUAL_RUNS = 300,
    RUNS_PER_BATCH = 100,
};

static int run_count(void)
{
    const char *runs = getenv("TIMERD_MODEL_RUNS");
    return runs ? (int)strtol(runs, NULL, 10) : USUAL_RUNS;
}

static void play_aloud(const char *line)
{
    printf("# > %s\n", line);
    fflush(stdout);
    play(line);
    printf("#     %s\n", transcript_text());
    fflush(stdout);
}

static void play_file(const char *path)
{
    FILE *file = fopen(path, "re");
    ck_assert_msg(file, "cannot read %s", path);
    for (char line[300]; !play_complaint() && fgets(line, sizeof line, file);) {
        line[strcspn(line, "\n")] = '\0';
        play_aloud(line);
    }
    fclose(file);
}

static void run(uint64_t seed, const char *script)
{
    /* The last one printed is the run that failed, even if it crashed. */
    printf(" %" PRIu64 "%s", seed, script ? "\n" : "");
    fflush(stdout);
    play_start();
    if (script && strcmp(script, "-") != 0)
        play_file(script);
    else
        play_at_random(seed, script ? play_aloud : play);
    if (play_complaint())
        test_fail("%s; repeat it with TIMERD_TEST_SEED=%" PRIu64, play_complaint(), seed);
}

static void report(void)
{
    printf("\n# %" PRIu64 " steps, %" PRIu64 " succeeded, %" PRIu64 " given up, %" PRIu64
           " followed",
           totals.steps, totals.succeeded, totals.given_up, totals.followed);
    for (int reason = SKIP_PAUSED; reason <= SKIP_UPSTREAM; reason++) {
        printf(", %" PRIu64 " %s", totals.skipped[reason], skip_reason_words[reason]);
        ck_assert_msg(totals.skipped[reason] > 0, "none was %s", skip_reason_words[reason]);
    }
    printf("\n");
    fflush(stdout);
    for (int hold = HOLD_PAUSED; hold <= HOLD_KEY; hold++)
        ck_assert_msg(totals.held[hold] > 0, "none was held by %s", hold_words[hold]);
}

/* In batches, since each test has a time limit. */
TEST_EACH(the_books_balance_after_every_step, (run_count() + RUNS_PER_BATCH - 1) / RUNS_PER_BATCH)
{
    const char *script = getenv("TIMERD_MODEL_SCRIPT");
    const uint64_t seed = test_seed(1) + (uint64_t)_i * RUNS_PER_BATCH;
    printf("# seeds:");
    for (uint64_t i = 0; i < (script ? 1 : RUNS_PER_BATCH); i++)
        run(seed + i, script);
    if (!script)
        report();
}

/* Moves the schedule on by a period with no record, or back to an occurrence that has fired. */
TEST_EACH(a_planted_dropped_or_doubled_occurrence_is_caught, 2)
{
    static const char *const complaints[] = {
        "a: 3 came due, but 0 succeeded, 0 were given up, 0 were skipped, 1 are in jobs and 1 ",
        "a: 3 came due, but 0 succeeded, 0 were given up, 0 were skipped, 1 are in jobs and 3 ",
    };
    play_start();
    play("set a after=1m every=1m queue=q missed=all");
    play("pass 3m");
    ck_assert_ptr_null(play_complaint());
    timer_named(0)->due += _i == 0 ? MINUTE : -MINUTE;
    play("run");
    ck_assert_ptr_nonnull(play_complaint());
    ck_assert_msg(strstr(play_complaint(), complaints[_i]), "%s", play_complaint());
}

TEST(a_planted_attempt_beyond_a_limit_is_caught)
{
    play_start();
    play("queue.set q concurrency=1");
    play("set a after=0 queue=q");
    play("set b after=0 queue=q");
    ((struct queue *)table_find(&driver.space->queues, TEXT("q")))->flow.settings.concurrency++;
    play("take q prefetch=2");
    ck_assert_pstr_eq(play_complaint(), "b was assigned in spite of \"concurrency\"");
}
