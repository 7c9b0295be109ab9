#include "client/cli/schedule/file/plan.h"

#include <stdlib.h>

#include "client/cli/schedule/difference.h"
#include "client/cli/schedule/params.h"
#include "client/cli/schedule/pipeline.h"
#include "client/common/describe.h"

#define FIXED_PARAMS (PARAM_BIT(CLOCK) | PARAM_BIT(LIFETIME))
#define TIMING_PARAMS (SCHEDULE_PARAMS | PARAM_BIT(TZ))

static struct text old_of(const struct plan_step *step)
{
    return step->old.length ? buffer_text(&step->old) : (struct text){0};
}

static struct text wanted_of(const struct plan_step *step)
{
    return text_of(object_text(&step->timer->params));
}

struct phrase plan_name(const struct plan_step *step)
{
    return step->timer ? phrase_of("%s", step->timer->name) : field_phrase(old_of(step), "name");
}

/* A new period alone keeps the time waited. Any other change of schedule is sent whole. */
static void put_edit(struct buffer *params, const struct plan_step *step)
{
    const uint64_t old = param_set_of(old_of(step));
    const uint64_t wanted = param_set_of(wanted_of(step));
    uint64_t changed = step->changed & ~FIXED_PARAMS;
    if (changed & TIMING_PARAMS & ~(old & wanted & PARAM_BIT(EVERY)))
        changed |= TIMING_PARAMS;
    param_set_copy(params, wanted_of(step), changed | PARAM_BIT(NAME));
    const char *unset[TIMER_PARAM_COUNT + 1] = {0};
    size_t count = 0;
    for (enum timer_param id = 0; id < TIMER_PARAM_COUNT; id++)
        if ((changed & old & ~wanted) >> id & 1)
            unset[count++] = timer_params[id].name.bytes;
    put_strings(params, "unset", unset);
}

/* With `ensure`, a timer that is replaced stays paused. */
static const char *put_set(const struct plan_step *step, struct buffer *params)
{
    buffer_add(params, buffer_text(&step->timer->params));
    put_string(params, "if_exists", "ensure");
    return "timer.set";
}

const char *plan_request(const struct plan_step *step, struct buffer *params)
{
    if (step->action == PLAN_ADD || step->action == PLAN_REPLACE)
        return put_set(step, params);
    if (step->action != PLAN_CHANGE && step->action != PLAN_REMOVE)
        return NULL;
    put_json(params, "id", scan_find(old_of(step), "id"));
    if (step->action == PLAN_REMOVE) {
        put_string(params, "name", plan_name(step).text);
        return "timer.cancel";
    }
    put_edit(params, step);
    return "timer.edit";
}

static void note_fault(struct plan *plan, const struct plan_step *step, const char *param,
                       const char *message)
{
    if (plan->faults++ >= SCHEDULE_FILE_MOST_FAULTS)
        return;
    const struct settings *settings = &step->timer->settings;
    const struct flag *flag = timer_flags_find(param);
    settings_point_at(settings->file, flag ? settings_line(settings, flag->name) : settings->line);
    complain("%s: %s", settings->name, message);
    params_advise(settings);
    complain_at(NULL);
}

static void take_old(void *context, uint64_t index, const struct timerd_event *reply)
{
    struct plan *plan = context;
    if (reply->status == TIMERD_OK)
        buffer_add(&plan->steps[index].old, text_of(reply->json));
    else if (reply->status != TIMERD_NOT_FOUND)
        note_fault(plan, &plan->steps[index], "", reply->message);
}

static void take_set(void *context, uint64_t index, const struct timerd_event *reply)
{
    struct plan *plan = context;
    struct plan_step *step = &plan->steps[index];
    if (reply->status == TIMERD_OK)
        return;
    const struct phrase param = pipeline_blamed(reply);
    const uint64_t blamed = param_set_named(text_of(param.text));
    const uint64_t wanted = param_set_of(wanted_of(step));
    if (blamed == PARAM_BIT(UNTIL) && step->action == PLAN_PASS)
        return;
    if (wanted & CALENDAR_PARAMS && blamed & (CALENDAR_PARAMS | PARAM_BIT(UNTIL)))
        step->refusal = allocated(strdup(reply->message));
    else
        note_fault(plan, step, param.text, reply->message);
}

/* A calendar that was refused, yet has had a date, is not wrong but over. */
static void take_preview(void *context, uint64_t index, const struct timerd_event *reply)
{
    struct plan *plan = context;
    struct plan_step *step = &plan->steps[index];
    if (reply->status == TIMERD_OK)
        step->action = PLAN_PASS;
    else
        note_fault(plan, step, pipeline_blamed(reply).text, step->refusal);
}

/* The daemon's answer has the last word on what differs, as it knows each value's one spelling. */
static void take_edit(void *context, uint64_t index, const struct timerd_event *reply)
{
    struct plan *plan = context;
    struct plan_step *step = &plan->steps[index];
    if (reply->status != TIMERD_OK) {
        note_fault(plan, step, pipeline_blamed(reply).text, reply->message);
        return;
    }
    json_t *edited = difference_keys(text_of(reply->json));
    if (difference_between(edited, step->new_keys) & PARAM_BIT(CLOCK)) {
        step->action = PLAN_REPLACE;
        json_decref(edited);
        return;
    }
    json_decref(step->new_keys);
    step->new_keys = edited;
    step->changed &= difference_between(step->old_keys, edited);
    if (step->changed == 0)
        step->action = PLAN_KEEP;
}

static const char *ask_old(const struct plan_step *step, struct buffer *params)
{
    put_string(params, "name", step->timer->name);
    return "timer.get";
}

static const char *ask_set(const struct plan_step *step, struct buffer *params)
{
    const char *method = put_set(step, params);
    put_json(params, "dry_run", TEXT("true"));
    return method;
}

static const char *ask_preview(const struct plan_step *step, struct buffer *params)
{
    if (!step->refusal)
        return NULL;
    param_set_copy(params, wanted_of(step), CALENDAR_PARAMS | PARAM_BIT(TZ));
    put_integer(params, "from", 0);
    put_integer(params, "count", 1);
    return "schedule.preview";
}

static const char *ask_edit(const struct plan_step *step, struct buffer *params)
{
    if (step->action != PLAN_CHANGE)
        return NULL;
    put_json(params, "dry_run", TEXT("true"));
    return plan_request(step, params);
}

static bool ask_each(struct plan *plan, const char *label,
                     const char *(*ask)(const struct plan_step *step, struct buffer *params),
                     void (*take)(void *plan, uint64_t index, const struct timerd_event *reply))
{
    struct pipeline pipeline = {plan->link, take, plan, .sent = 0};
    struct buffer params = {0};
    for (size_t i = 0; i < plan->count && plan->link->timerd; i++, params.length = 0) {
        const char *method = ask(&plan->steps[i], &params);
        if (method)
            pipeline_send(&pipeline, method, object_text(&params), i);
        if (method && pipeline.sent % 512 == 0)
            progress_show(label, (double)i / (double)plan->count, plan->steps[i].timer->name);
    }
    buffer_free(&params);
    return pipeline_drain(&pipeline);
}

static bool has_passed(struct text params)
{
    const uint64_t wanted = param_set_of(params);
    const nanos now = moment_now();
    nanos every = 0;
    int64_t times = 0;
    if (wanted & PARAM_BIT(UNTIL) && field_seconds(params, "until") < now)
        return true;
    const nanos since = now - field_seconds(params, "at");
    if (!(wanted & PARAM_BIT(AT)) || wanted & PARAM_BIT(REST) || since < 0)
        return false;
    if (!(wanted & PARAM_BIT(EVERY)) ||
        !command_payload_duration(scan_find(params, "every"), &every) || every == 0)
        return true;
    const nanos next = now + every - since % every;
    return (scan_integer(scan_find(params, "times"), &times) && since / every >= times - 1) ||
           (wanted & PARAM_BIT(UNTIL) && next > field_seconds(params, "until"));
}

/* A timer on an own clock has that clock's lifetime, unless it is given another. */
static bool has_lifetime_of_clock(struct link *link, struct text timer)
{
    struct buffer params = {0};
    struct text clock;
    put_json(&params, "name", scan_find(timer, "clock"));
    const bool has = link_call(link, "clock.get", object_text(&params), &clock) == STATUS_DONE &&
                     text_equal(scan_find(clock, "lifetime"), scan_find(timer, "lifetime"));
    buffer_free(&params);
    return has;
}

static enum plan_action choose(struct plan_step *step, struct link *link)
{
    const struct text old = old_of(step);
    const uint64_t wanted = param_set_of(wanted_of(step));
    if (has_passed(wanted_of(step)))
        return PLAN_PASS;
    step->new_keys = difference_keys(wanted_of(step));
    if (!old.bytes)
        return PLAN_ADD;
    step->old_keys = difference_keys(old);
    if (!(wanted & PARAM_BIT(LIFETIME)) && json_object_get(step->old_keys, "lifetime") &&
        timer_is_on_own_clock(old) && has_lifetime_of_clock(link, old))
        json_object_set(step->new_keys, "lifetime", json_object_get(step->old_keys, "lifetime"));
    step->changed = difference_between(step->old_keys, step->new_keys);
    if (step->changed & PARAM_BIT(CLOCK) && field_is(old, "clock", "realtime") &&
        (wanted & (CALENDAR_PARAMS | PARAM_BIT(AT)) ||
         field_is(wanted_of(step), "clock", "realtime")))
        step->changed &= ~PARAM_BIT(CLOCK);
    return step->changed & FIXED_PARAMS ? PLAN_REPLACE : step->changed ? PLAN_CHANGE : PLAN_KEEP;
}

struct pruning {
    struct plan *plan;
    json_t *names; /* of the file's timers */
    size_t room;
};

static void note_stray(struct text timer, void *context)
{
    struct pruning *pruning = context;
    struct plan *plan = pruning->plan;
    if (json_object_get(pruning->names, field_phrase(timer, "name").text))
        return;
    if (plan->count == pruning->room) {
        pruning->room = 2 * pruning->room + 1;
        plan->steps = allocated(reallocarray(plan->steps, pruning->room, sizeof *plan->steps));
    }
    plan->steps[plan->count] = (struct plan_step){.action = PLAN_REMOVE};
    buffer_add(&plan->steps[plan->count++].old, timer);
}

static int by_name(const void *one, const void *other)
{
    return strcmp(plan_name(one).text, plan_name(other).text);
}

static enum status add_removals(struct plan *plan, const struct schedule_file *file)
{
    struct pruning pruning = {plan, allocated(json_object()), plan->count};
    for (size_t i = 0; i < file->count; i++)
        json_object_set_nocheck(pruning.names, file->timers[i].name, json_true());
    struct buffer pattern = {0};
    struct buffer params = {0};
    buffer_printf(&pattern, "%s/*", file->group);
    put_string(&params, "match", string_of(&pattern));
    const enum status status =
        link_list(plan->link, "timer.list", &params, "timers", note_stray, &pruning);
    qsort(plan->steps + file->count, plan->count - file->count, sizeof *plan->steps, by_name);
    buffer_free(&pattern);
    json_decref(pruning.names);
    return status;
}

enum status plan_make(struct plan *plan, struct schedule_file *file, bool prunes, struct link *link)
{
    *plan = (struct plan){link, allocated(calloc(file->count + 1, sizeof *plan->steps)),
                          .count = file->count};
    for (size_t i = 0; i < file->count; i++)
        plan->steps[i].timer = &file->timers[i];
    if (!ask_each(plan, "Comparing", ask_old, take_old))
        return STATUS_NO_DAEMON;
    for (size_t i = 0; i < plan->count; i++)
        plan->steps[i].action = choose(&plan->steps[i], link);
    if (!ask_each(plan, "Checking", ask_set, take_set) ||
        !ask_each(plan, "Checking", ask_preview, take_preview) ||
        (plan->faults == 0 && !ask_each(plan, "Checking", ask_edit, take_edit)))
        return STATUS_NO_DAEMON;
    if (plan->faults > SCHEDULE_FILE_MOST_FAULTS)
        complain("and %s more",
                 format_count((int64_t)plan->faults - SCHEDULE_FILE_MOST_FAULTS, "fault").text);
    if (plan->faults > 0)
        return STATUS_REFUSED;
    return prunes ? add_removals(plan, file) : STATUS_DONE;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++) {
        buffer_free(&plan->steps[i].old);
        json_decref(plan->steps[i].old_keys);
        json_decref(plan->steps[i].new_keys);
        free(plan->steps[i].refusal);
    }
    free(plan->steps);
}
