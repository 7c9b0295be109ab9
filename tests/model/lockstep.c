#include "tests/model/lockstep.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct naive naive;

static uint64_t run_seed;
static uint64_t random_state;
static char history[256][400];
static size_t history_length;
static bool is_aloud;
static uint64_t events_compared[KINDS_OF_NEWS];
static uint64_t steps_compared;

void lockstep_start(uint64_t seed)
{
    run_seed = random_state = seed;
    history_length = 0;
    is_aloud = getenv("TIMERD_MODEL_SCRIPT");
    observe_start();
    naive_start(&naive, observe_machine());
}

int pick(int bound)
{
    return (int)test_random(&random_state, (uint64_t)bound);
}

bool one_in(int odds)
{
    return pick(odds) == 0;
}

int64_t maybe(int odds, int64_t value)
{
    return one_in(odds) ? value : NONE;
}

nanos pick_time(int most_tens_of_seconds)
{
    return pick(most_tens_of_seconds + 1) * (10 * SECOND);
}

void note_step(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(history[history_length++ % COUNT_OF(history)], sizeof history[0], format, arguments);
    va_end(arguments);
    if (is_aloud) {
        printf("# > %s\n", history[(history_length - 1) % COUNT_OF(history)]);
        fflush(stdout);
    }
}

void disagree(const char *problem)
{
    const size_t kept = COUNT_OF(history);
    for (size_t i = history_length > kept ? history_length - kept : 0; i < history_length; i++)
        printf("%6zu %s\n", i, history[i % kept]);
    test_fail("%s; repeat it with TIMERD_TEST_SEED=%" PRIu64, problem, run_seed);
}

static void print_differences(const char *subject, const char *names, const void *real,
                              const void *expected)
{
    for (size_t i = 0; *names; i++) {
        const int length = (int)strcspn(names, ",");
        int64_t values[2];
        memcpy(&values[0], (const int64_t *)real + i, sizeof values[0]);
        memcpy(&values[1], (const int64_t *)expected + i, sizeof values[1]);
        if (values[0] != values[1])
            printf("%s %.*s: the core has %" PRId64 ", the model %" PRId64 "\n", subject, length,
                   names, values[0], values[1]);
        names += length;
        names += strspn(names, ", ");
    }
}

static void print_all_differences(const struct facts *real, const struct naive *model)
{
    struct facts expected;
    naive_facts(model, &expected);
    printf("\n");
    for (int i = 0; i < NAMES; i++) {
        print_differences(timer_names[i], timer_facts_names, &real->timers[i], &expected.timers[i]);
        print_differences(timer_names[i], news_facts_names, &real->news[i], &expected.news[i]);
        for (int at = 0; at < MOST_RUNS; at++) {
            print_differences(test_format("%s run %d", timer_names[i], at), run_facts_names,
                              &real->runs[i][at], &expected.runs[i][at]);
            print_differences(test_format("%s skip %d", timer_names[i], at), skip_facts_names,
                              &real->skips[i][at], &expected.skips[i][at]);
        }
    }
    for (int i = 0; i < CLOCKS; i++)
        print_differences(clock_names[i], clock_facts_names, &real->clocks[i], &expected.clocks[i]);
    for (int i = 0; i < GROUPS; i++)
        print_differences(group_names[i], group_facts_names, &real->groups[i], &expected.groups[i]);
    for (int i = 0; i < QUEUES; i++)
        print_differences(queue_names[i], queue_facts_names, &real->queues[i], &expected.queues[i]);
}

static bool agrees(const struct facts *real, struct naive *model)
{
    struct facts expected;
    naive_follow_put_off(model);
    naive_facts(model, &expected);
    return memcmp(real, &expected, sizeof expected) == 0;
}

static void end_step(void)
{
    for (int name = 0; name < NAMES; name++)
        for (int64_t kinds = naive.news[name].kinds; kinds > 0; kinds /= 100)
            events_compared[kinds % 100]++;
    steps_compared++;
    memset(naive.news, 0, sizeof naive.news);
    naive_end_step(&naive);
    check_invariants(driver.space);
}

enum answer answer_of(bool succeeded, const struct fault *fault)
{
    static const enum answer answers[FAULT_KIND_COUNT] = {
        [FAULT_INVALID_PARAMS] = INVALID,
        [FAULT_NOT_FOUND] = NOT_FOUND,
        [FAULT_EXISTS] = EXISTS,
        [FAULT_BUSY] = BUSY,
    };
    return succeeded ? OK : answers[fault->kind] == OK ? OTHER_REFUSAL : answers[fault->kind];
}

void compare(enum answer real, enum answer expected)
{
    struct facts facts;
    observe_choices(&naive);
    observe(&facts);
    if (real != expected)
        disagree(test_format("the core answered %d, the model %d", real, expected));
    if (!agrees(&facts, &naive)) {
        print_all_differences(&facts, &naive);
        disagree("the facts differ");
    }
    end_step();
}

void follow(bool (*attempt)(struct naive *naive, int subject, int choice), int subject, int choices)
{
    struct facts facts;
    observe_choices(&naive);
    observe(&facts);
    struct naive trial = naive;
    bool has_match = agrees(&facts, &trial);
    if (!has_match)
        trial = naive;
    for (int choice = 0; choice < choices && !has_match; choice++) {
        if (!attempt(&trial, subject, choice))
            continue;
        has_match = agrees(&facts, &trial);
        if (!has_match)
            trial = naive;
    }
    if (has_match) {
        naive = trial;
        end_step();
        return;
    }

    print_all_differences(&facts, &naive);
    for (int choice = 0; choice < choices; choice++, trial = naive) {
        if (attempt(&trial, subject, choice)) {
            printf("or, after choice %d:\n", choice);
            print_all_differences(&facts, &trial);
        }
    }
    disagree("the core did what the model cannot");
}

void lockstep_report(void)
{
    printf("# %" PRIu64 " steps; events by kind:", steps_compared);
    for (int kind = FIRED; kind < KINDS_OF_NEWS; kind++)
        printf(" %" PRIu64, events_compared[kind]);
    printf("\n");
    fflush(stdout);
    for (int kind = FIRED; kind < KINDS_OF_NEWS; kind++)
        ck_assert_msg(events_compared[kind] > 0, "no event of kind %d came", kind);
}
