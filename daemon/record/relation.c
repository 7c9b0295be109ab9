#include "daemon/record/relation.h"

/* clang-format off */
#define NUMBER(name) {name, CELL_INTEGER}
#define WORDS(name) {name, CELL_TEXT}
#define SHAPE(relation, keys, of_timer) {#relation, relation, COUNT_OF(relation), keys, of_timer}

#define RUN_COLUMNS \
    WORDS("outcome"), NUMBER("started"), NUMBER("ended"), NUMBER("timer_id"), NUMBER("seq"), \
    NUMBER("attempt"), NUMBER("due"), NUMBER("result_dropped"), WORDS("result")

static const struct column timers[] = {
    NUMBER("id"), WORDS("namespace"), WORDS("name"), WORDS("clock"), WORDS("start"),
    NUMBER("first"), NUMBER("due"), NUMBER("span"), WORDS("flags"), WORDS("missed"),
    NUMBER("priority"), WORDS("payload"), WORDS("queue"),
};
static const struct column terms[] = {
    NUMBER("id"), WORDS("expression"), WORDS("zone"), NUMBER("every"), NUMBER("times"),
    NUMBER("until"), NUMBER("grace"), NUMBER("jitter"), NUMBER("retain"), NUMBER("wake"),
    NUMBER("lease"), NUMBER("backoff"), NUMBER("attempts"), NUMBER("retry_jitter"), NUMBER("rest"),
    NUMBER("history"), WORDS("failure_queue"),
};
static const struct column progress[] = {
    NUMBER("id"), NUMBER("due"), NUMBER("span"), WORDS("flags"), NUMBER("seq"), NUMBER("skipped"),
    NUMBER("lag"), NUMBER("jitter_seed"), NUMBER("boot"),
};
static const struct column jobs[] = {
    NUMBER("id"), WORDS("state"), NUMBER("attempt"), NUMBER("number"), NUMBER("started"),
    NUMBER("deadline"), NUMBER("aborted"), NUMBER("failures"), NUMBER("last_ok"),
    NUMBER("firing_seq"), NUMBER("firing_count"), NUMBER("firing_skipped"), NUMBER("firing_serial"),
    NUMBER("firing_due"), NUMBER("firing_late"), NUMBER("firing_time"), NUMBER("firing_frame"),
    NUMBER("firing_last"),
};
static const struct column last_runs[] = {
    NUMBER("id"), RUN_COLUMNS,
};
static const struct column runs[] = {
    NUMBER("id"), NUMBER("number"), RUN_COLUMNS,
};
static const struct column clocks[] = {
    WORDS("namespace"), WORDS("name"), WORDS("flags"), NUMBER("scale"), NUMBER("reading"),
    NUMBER("reading_billionths"), NUMBER("since"), NUMBER("frame"),
};
static const struct column paused_groups[] = {
    WORDS("namespace"), WORDS("name"),
};
static const struct column anchor[] = {
    NUMBER("id"), WORDS("boot_id"), NUMBER("boottime"), NUMBER("monotonic"), NUMBER("realtime"),
    NUMBER("boottime_offset"), NUMBER("monotonic_offset"), NUMBER("wall_was_set"),
    NUMBER("id_mark"), NUMBER("serial_mark"), NUMBER("fake_time"),
};
/* clang-format on */

const struct relation_shape relation_shapes[RELATION_COUNT] = {
    [RELATION_TIMERS] = SHAPE(timers, 1, true),
    [RELATION_TERMS] = SHAPE(terms, 1, true),
    [RELATION_PROGRESS] = SHAPE(progress, 1, true),
    [RELATION_JOBS] = SHAPE(jobs, 1, true),
    [RELATION_LAST_RUNS] = SHAPE(last_runs, 1, true),
    [RELATION_RUNS] = SHAPE(runs, 2, true),
    [RELATION_CLOCKS] = SHAPE(clocks, 2, false),
    [RELATION_PAUSED_GROUPS] = SHAPE(paused_groups, 2, false),
    [RELATION_ANCHOR] = SHAPE(anchor, 1, false),
};
