/* What is to become of one timer or queue, and the requests that bring that about. */
#pragma once

#include "client/cli/schedule/file/schedule_file.h"
#include "client/cli/schedule/param_set.h"

#define STEP_FIXED_PARAMS (PARAM_BIT(CLOCK) | PARAM_BIT(LIFETIME))

enum step_action {
    STEP_ADD,
    STEP_CHANGE,
    STEP_REPLACE,
    STEP_REMOVE,
    STEP_PASS, /* its last date has passed */
    STEP_KEEP,
    STEP_ACTION_COUNT,
};

/* All steps go through one phase before any goes through the next. So a pause or a limit is in
 * force before a timer fires, and a renamed timer goes only once its successor is there. */
enum step_phase {
    PHASE_PAUSE,
    PHASE_SET,
    PHASE_RESUME,
    PHASE_REMOVE,
};

struct step {
    enum step_action action;
    struct schedule_file *file;        /* NULL for a removal */
    struct schedule_file_timer *timer; /* NULL for a removal or a queue */
    struct queue_definition *queue;    /* NULL for a timer */
    struct buffer old;                 /* the timer as the daemon has it, or empty */
    json_t *old_keys;                  /* as in difference.h, or NULL */
    json_t *new_keys;
    uint64_t changed; /* the params to edit; for a queue, not 0 if it is to be set */
    bool pauses;
    bool resumes;
    size_t depth;  /* how many heads its chain of `follows` will have */
    bool turns;    /* until other steps are made, its `follows` would close a cycle */
    char *refusal; /* why the daemon would not set its calendar, or NULL */
    bool has_failed;
};

struct phrase step_name(const struct step *step);

/* The timer as it is, which is absent if there is none; and the params that its file gives. */
struct text step_old(const struct step *step);
struct text step_wanted(const struct step *step);

/* Each puts params, and returns their method. The last returns NULL if that phase has no request.
 */
const char *step_put_set(const struct step *step, struct buffer *params);
const char *step_put_edit(const struct step *step, struct buffer *params);
const char *step_request(const struct step *step, enum step_phase phase, struct buffer *params);

/* Complains, as a fault of its file, at the line of `param`, which may be "". */
void step_refuse(const struct step *step, const char *param, const char *message);
