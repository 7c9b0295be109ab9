#include "client/cli/schedule/file/step.h"

#include "client/cli/schedule/params.h"

#define TIMING_PARAMS (SCHEDULE_PARAMS | PARAM_BIT(TZ))

struct text step_old(const struct step *step)
{
    return step->old.length ? buffer_text(&step->old) : (struct text){0};
}

struct text step_wanted(const struct step *step)
{
    return text_of(object_text(&step->timer->params));
}

struct phrase step_name(const struct step *step)
{
    if (step->queue)
        return phrase_of("%s", step->queue->name);
    return step->timer ? phrase_of("%s", step->timer->name) : field_phrase(step_old(step), "name");
}

/* With `ensure`, a timer that is replaced stays paused. */
const char *step_put_set(const struct step *step, struct buffer *params)
{
    buffer_add(params, buffer_text(&step->timer->params));
    put_string(params, "if_exists", "ensure");
    /* Otherwise it would inherit the length of its history. */
    if (step->action == STEP_REPLACE &&
        (param_set_of(step_wanted(step)) & (PARAM_BIT(QUEUE) | PARAM_BIT(HISTORY))) ==
            PARAM_BIT(QUEUE))
        put_integer(params, "history", 0);
    return "timer.set";
}

/* A new period alone keeps the time waited. Any other change of schedule is sent whole. */
const char *step_put_edit(const struct step *step, struct buffer *params)
{
    const uint64_t old = param_set_of(step_old(step));
    const uint64_t wanted = param_set_of(step_wanted(step));
    uint64_t changed = step->changed & ~STEP_FIXED_PARAMS;
    if (changed & TIMING_PARAMS & ~(old & wanted & PARAM_BIT(EVERY)))
        changed |= TIMING_PARAMS | (wanted & PARAM_BIT(START));
    put_json(params, "id", scan_find(step_old(step), "id"));
    param_set_copy(params, step_wanted(step), changed | PARAM_BIT(NAME) | PARAM_BIT(SOURCE));
    param_set_put_unset(params, changed & old & ~wanted);
    return "timer.edit";
}

static bool has_moved(const struct step *step)
{
    AUTO(buffer) source = bare_of(scan_find(step_old(step), "source"));
    return step->old.length > 0 && strcmp(string_of(&source), step->file->source) != 0;
}

static const char *put_change(const struct step *step, struct buffer *params)
{
    if (step->queue) {
        buffer_add(params, buffer_text(&step->queue->params));
        return step->changed ? "queue.set" : NULL;
    }
    if (step->action == STEP_ADD || step->action == STEP_REPLACE)
        return step_put_set(step, params);
    return step->changed || has_moved(step) ? step_put_edit(step, params) : NULL;
}

const char *step_request(const struct step *step, enum step_phase phase, struct buffer *params)
{
    if ((phase == PHASE_REMOVE) != (step->action == STEP_REMOVE))
        return NULL;
    if (phase == PHASE_SET)
        return put_change(step, params);
    if (phase != PHASE_REMOVE && !(phase == PHASE_PAUSE ? step->pauses : step->resumes))
        return NULL;
    put_string(params, step->queue ? "queue" : "name", step_name(step).text);
    if (phase == PHASE_REMOVE) {
        put_json(params, "id", scan_find(step_old(step), "id"));
        return "timer.cancel";
    }
    if (step->queue)
        return phase == PHASE_PAUSE ? "queue.pause" : "queue.resume";
    return phase == PHASE_PAUSE ? "timer.pause" : "timer.resume";
}

void step_refuse(const struct step *step, const char *param, const char *message)
{
    if (step->file->faults < SCHEDULE_FILE_MOST_FAULTS) {
        const struct flag *flag = timer_flags_find(param);
        settings_point_at(step->file->name, step->queue ? step->queue->line
                                                        : settings_line(&step->timer->settings,
                                                                        flag ? flag->name : ""));
        complain("%s%s: %s", step->queue ? "queue " : "", step_name(step).text, message);
        if (step->timer)
            params_advise(&step->timer->settings);
        complain_at(NULL);
    }
    schedule_file_blame(step->file);
}
