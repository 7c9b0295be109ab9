/* Random moves against the core and a naive scheduler. Run number n uses the seed plus n, and
 * $TIMERD_MODEL_RUNS asks for more runs. With $TIMERD_MODEL_SCRIPT set, each step is printed. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/model/moves.h"

enum {
    USUAL_RUNS = 300,
    RUNS_PER_BATCH = 60,
    MOVES_PER_RUN = 1000
};

static const struct {
    void (*make)(void);
    int weight;
} moves[] = {
    {move_set, 16},    {move_control, 12},       {move_create_clock, 4}, {move_pace_clock, 3},
    {move_take, 6},    {move_report, 20},        {move_begin_sweep, 6},  {move_begin_tick, 8},
    {move_slice, 16},  {move_cut_tick_short, 4}, {move_work, 10},        {move_rest, 4},
    {move_time, 8},    {move_sleep, 4},          {move_wall, 1},         {move_save, 3},
    {move_restart, 1}, {move_close, 2},          {move_edit, 8},         {move_abort, 2},
    {move_retry, 3},   {move_transfer, 1},       {move_steer_queue, 2},
};

static void run(uint64_t seed)
{
    /* The last one printed is the run that failed, even if it crashed. */
    printf(" %" PRIu64, seed);
    fflush(stdout);
    lockstep_start(seed);
    machine_start();
    /* Each run has its own mix, so that some dwell on what others seldom reach. */
    int limits[COUNT_OF(moves)];
    int total = 0;
    for (size_t i = 0; i < COUNT_OF(moves); i++) {
        total += moves[i].weight * (1 << pick(4));
        limits[i] = total;
    }
    for (int move = 0; move < MOVES_PER_RUN; move++) {
        size_t chosen = 0;
        for (const int drawn = pick(total); drawn >= limits[chosen];)
            chosen++;
        moves[chosen].make();
    }
    finish_slices();
    move_rest();
}

static int run_count(void)
{
    const char *runs = getenv("TIMERD_MODEL_RUNS");
    return runs ? (int)strtol(runs, NULL, 10) : USUAL_RUNS;
}

/* In batches, since each test has a time limit. */
TEST_EACH(the_core_agrees_with_a_naive_scheduler,
          (run_count() + RUNS_PER_BATCH - 1) / RUNS_PER_BATCH)
{
    const uint64_t seed = test_seed(1) + (uint64_t)_i * RUNS_PER_BATCH;
    printf("# seeds:");
    for (uint64_t i = 0; i < RUNS_PER_BATCH && _i * RUNS_PER_BATCH + (int)i < run_count(); i++)
        run(seed + i);
    printf("\n");
    lockstep_report();
}
