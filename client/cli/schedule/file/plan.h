/* What would make the daemon match a schedule file. Making a plan changes nothing. */
#pragma once

#include <jansson.h>

#include "client/cli/schedule/file/schedule_file.h"
#include "client/common/format.h"

enum plan_action {
    PLAN_ADD,
    PLAN_CHANGE,
    PLAN_REPLACE,
    PLAN_REMOVE,
    PLAN_PASS, /* its last date has passed */
    PLAN_KEEP,
    PLAN_ACTION_COUNT,
};

struct plan_step {
    enum plan_action action;
    struct schedule_file_timer *timer; /* NULL for a removal */
    struct buffer old;                 /* the timer as the daemon has it, or empty */
    json_t *old_keys;                  /* as in difference.h, or NULL */
    json_t *new_keys;
    uint64_t changed; /* a PARAM_BIT for each param to edit */
    char *refusal;    /* why the daemon would not set its calendar, or NULL */
};

struct plan {
    struct link *link;
    struct plan_step *steps; /* in the file's order, and then the removals by name */
    size_t count;
    size_t faults;
};

/* Has the daemon check every step, and complains of faults. Free the plan in either case. */
enum status plan_make(struct plan *plan, struct schedule_file *file, bool prunes,
                      struct link *link);
void plan_free(struct plan *plan);

struct phrase plan_name(const struct plan_step *step);

/* Puts the params that carry the step out, and returns their method; NULL if there is none. */
const char *plan_request(const struct plan_step *step, struct buffer *params);
