#include "daemon/transfer/form.h"

#define ALL MOST_COLUMNS
/* The rest of the anchor would tell of other namespaces. */
#define EXPORTED_AT "exported", RELATION_ANCHOR, 1, 8

static const struct form_part clock_parts[] = {{NULL, RELATION_CLOCKS, 0, ALL}, {EXPORTED_AT}};
static const struct form_part group_parts[] = {{NULL, RELATION_PAUSED_GROUPS, 0, ALL}};
/* How long it has been paused matters only to the jobs that it has here. */
static const struct form_part queue_parts[] = {{NULL, RELATION_QUEUES, 0, 10}, {EXPORTED_AT}};
static const struct form_part run_parts[] = {{NULL, RELATION_RUNS, 0, ALL}};
static const struct form_part timer_parts[] = {
    {NULL, RELATION_TIMERS, 0, ALL},          {"terms", RELATION_TERMS, 1, ALL},
    {"progress", RELATION_PROGRESS, 4, ALL},  {"job", RELATION_JOBS, 1, ALL},
    {"last_run", RELATION_LAST_RUNS, 1, ALL}, {"skips", RELATION_SKIPS, 1, ALL},
    {"backlog", RELATION_BACKLOGS, 1, ALL},   {EXPORTED_AT},
};

const struct form forms[FORM_KIND_COUNT] = {
    [FORM_CLOCK] = {"clock", clock_parts, COUNT_OF(clock_parts)},
    [FORM_GROUP] = {"group", group_parts, COUNT_OF(group_parts)},
    [FORM_QUEUE] = {"queue", queue_parts, COUNT_OF(queue_parts)},
    [FORM_TIMER] = {"timer", timer_parts, COUNT_OF(timer_parts)},
    [FORM_RUN] = {"run", run_parts, COUNT_OF(run_parts)},
};

const char *form_member(const struct form_part *part, int column)
{
    const char *name = relation_shapes[part->relation].column[column].name;
    return column < part->first || column >= part->end || strcmp(name, "namespace") == 0 ? NULL
                                                                                         : name;
}
