#include "client/cli/schedule/file/plan.h"

#include <stdlib.h>

#include "client/cli/queues.h"
#include "client/cli/schedule/difference.h"
#include "client/cli/schedule/file/chains.h"
#include "client/cli/schedule/pipeline.h"

static void take_old(void *context, uint64_t index, const struct timerd_event *reply)
{
    struct plan *plan = context;
    if (reply->status == TIMERD_OK)
        buffer_add(&plan->steps[index].old, text_of(reply->json));
    else if (reply->status != TIMERD_NOT_FOUND)
        step_refuse(&plan->steps[index], "", reply->message);
}

static void take_set(void *context, uint64_t index, const struct timerd_event *reply)
{
    struct plan *plan = context;
    struct step *step = &plan->steps[index];
    if (reply->status == TIMERD_OK)
        return;
    const struct phrase param = pipeline_blamed(reply);
    const uint64_t blamed = param_set_named(text_of(param.text));
    const uint64_t wanted = param_set_of(step_wanted(step));
    if ((blamed == PARAM_BIT(UNTIL) && step->action == STEP_PASS) ||
        (blamed == PARAM_BIT(FOLLOWS) && step->turns))
        return;
    if (wanted & CALENDAR_PARAMS && blamed & (CALENDAR_PARAMS | PARAM_BIT(UNTIL)))
        step->refusal = allocated(strdup(reply->message));
    else
        step_refuse(step, param.text, reply->message);
}

/* A calendar that was refused, yet has had a date, is not wrong but over. */
static void take_preview(void *context, uint64_t index, const struct timerd_event *reply)
{
    struct plan *plan = context;
    struct step *step = &plan->steps[index];
    step->changed = 0;
    if (reply->status == TIMERD_OK)
        step->action = STEP_PASS;
    else
        step_refuse(step, pipeline_blamed(reply).text, step->refusal);
}

/* The daemon's answer has the last word on what differs, as it knows each value's one spelling. */
static void take_edit(void *context, uint64_t index, const struct timerd_event *reply)
{
    struct plan *plan = context;
    struct step *step = &plan->steps[index];
    if (reply->status != TIMERD_OK) {
        step_refuse(step, pipeline_blamed(reply).text, reply->message);
        return;
    }
    json_auto_t *edited = difference_keys(text_of(reply->json));
    if (difference_between(edited, step->new_keys) & PARAM_BIT(CLOCK)) {
        step->action = STEP_REPLACE;
        return;
    }
    json_decref(step->new_keys);
    step->new_keys = json_incref(edited);
    step->changed &= difference_between(step->old_keys, edited);
    if (step->changed == 0)
        step->action = STEP_KEEP;
}

static const char *ask_old(const struct step *step, struct buffer *params)
{
    put_string(params, "name", step->timer->name);
    return "timer.get";
}

static const char *ask_set(const struct step *step, struct buffer *params)
{
    const char *method = step_put_set(step, params);
    put_json(params, "dry_run", TEXT("true"));
    return method;
}

static const char *ask_preview(const struct step *step, struct buffer *params)
{
    if (!step->refusal)
        return NULL;
    param_set_copy(params, step_wanted(step), CALENDAR_PARAMS | PARAM_BIT(TZ));
    put_integer(params, "from", 0);
    put_integer(params, "count", 1);
    return "schedule.preview";
}

static const char *ask_edit(const struct step *step, struct buffer *params)
{
    if (step->action != STEP_CHANGE || step->file->faults > 0 || step->turns)
        return NULL;
    put_json(params, "dry_run", TEXT("true"));
    return step_put_edit(step, params);
}

static bool ask_each(struct plan *plan, const char *label,
                     const char *(*ask)(const struct step *step, struct buffer *params),
                     void (*take)(void *plan, uint64_t index, const struct timerd_event *reply))
{
    struct pipeline pipeline = {plan->link, take, plan, .sent = 0};
    AUTO(buffer) params = {0};
    for (size_t i = 0; i < plan->count && plan->link->timerd; i++, params.length = 0) {
        const char *method = plan->steps[i].timer ? ask(&plan->steps[i], &params) : NULL;
        if (method)
            pipeline_send(&pipeline, method, object_text(&params), i);
        if (method && pipeline.sent % 512 == 0)
            progress_show(label, (double)i / (double)plan->count, plan->steps[i].timer->name);
    }
    return pipeline_drain(&pipeline);
}

static bool has_passed(struct text params, uint64_t wanted)
{
    if (!(wanted & (PARAM_BIT(AT) | PARAM_BIT(UNTIL))))
        return false;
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
    struct text clock;
    link_call(link, "clock.get", OBJECT(JSON("name", scan_find(timer, "clock"))), &clock);
    return text_equal(scan_find(clock, "lifetime"), scan_find(timer, "lifetime"));
}

static enum step_action choose(struct step *step, struct link *link)
{
    const struct text old = step_old(step);
    const uint64_t wanted = param_set_of(step_wanted(step));
    if (has_passed(step_wanted(step), wanted))
        return STEP_PASS;
    step->new_keys = difference_keys(step_wanted(step));
    if (!old.bytes)
        return STEP_ADD;
    step->old_keys = difference_keys(old);
    if (!(wanted & PARAM_BIT(LIFETIME)) && json_object_get(step->old_keys, "lifetime") &&
        timer_is_on_own_clock(old) && has_lifetime_of_clock(link, old))
        json_object_set(step->new_keys, "lifetime", json_object_get(step->old_keys, "lifetime"));
    step->changed = difference_between(step->old_keys, step->new_keys);
    if (step->changed & PARAM_BIT(CLOCK) && field_is(old, "clock", "realtime") &&
        (wanted & timer_params_with(TRAIT_REALTIME) ||
         field_is(step_wanted(step), "clock", "realtime")))
        step->changed &= ~PARAM_BIT(CLOCK);
    return step->changed & STEP_FIXED_PARAMS ? STEP_REPLACE
           : step->changed                   ? STEP_CHANGE
                                             : STEP_KEEP;
}

/* A replacement keeps the runs. But it would discard what waits to run, and count from the start.
 */
static void check_replacement(const struct step *step)
{
    const char *param = step->changed & PARAM_BIT(LIFETIME) ? "lifetime" : "clock";
    const struct text old = step_old(step);
    const bool has_ended = field_is(old, "state", "done") || field_is(old, "state", "failed");
    const bool would_repeat =
        !(step->changed & SCHEDULE_PARAMS) &&
        (has_ended || (field_exists(old, "times") && field_integer(old, "seq") > 0));
    const char *obstacle =
        field_exists(old, "job")
            ? "has a job in progress; apply again once that has ended, or kill it"
        : would_repeat ? "would then do its work again; if it should, cancel it first"
                       : NULL;
    if (step->action == STEP_REPLACE && obstacle)
        step_refuse(
            step, param,
            phrase_of("a new %s replaces the timer, and this one %s", param, obstacle).text);
}

/* Leaving it alone would let it go on firing, against the file. */
static void check_passing(const struct step *step)
{
    if (!field_is(step_old(step), "state", "running"))
        return;
    json_auto_t *old = difference_keys(step_old(step));
    json_auto_t *wanted = difference_keys(step_wanted(step));
    if (difference_between(old, wanted) & (SCHEDULE_PARAMS | PARAM_BIT(UNTIL) | PARAM_BIT(TIMES)))
        step_refuse(step, "until",
                    "its last date here has passed, but the timer has dates to come; "
                    "to end it, cancel it or prune it");
}

static void enforce_pause(struct step *step, bool is_paused, bool is_wanted)
{
    if (is_paused == is_wanted)
        return;
    if (step->old_keys)
        json_object_set_new(step->old_keys, "paused", json_string(is_paused ? "true" : "false"));
    json_object_set_new(step->new_keys, "paused", json_string(is_wanted ? "true" : "false"));
    step->pauses = is_wanted && step->action != STEP_ADD;
    step->resumes = !is_wanted;
    if (step->action == STEP_KEEP)
        step->action = STEP_CHANGE;
}

static enum status plan_timers(struct plan *plan)
{
    struct step *const end = plan->steps + plan->count;
    if (!ask_each(plan, "Comparing", ask_old, take_old))
        return STATUS_NO_DAEMON;
    for (struct step *step = plan->steps; step < end; step++)
        if (step->timer)
            step->action = choose(step, plan->link);
    const enum status status = chains_check(plan->steps, plan->count, plan->by_name, plan->link);
    if (status == STATUS_NO_DAEMON || !ask_each(plan, "Checking", ask_set, take_set) ||
        !ask_each(plan, "Checking", ask_preview, take_preview) ||
        !ask_each(plan, "Checking", ask_edit, take_edit))
        return STATUS_NO_DAEMON;
    for (struct step *step = plan->steps; step < end; step++) {
        if (step->action == STEP_PASS)
            check_passing(step);
        if (!step->timer || step->action == STEP_PASS)
            continue;
        check_replacement(step);
        if (step->timer->says_paused && !field_is(step_old(step), "state", "done"))
            enforce_pause(step, field_is_true(step_old(step), "paused"),
                          settings_have(&step->timer->settings, "paused"));
    }
    return STATUS_DONE;
}

/* The settings that the queue would have after these params, which are emptied. */
static json_t *try_queue(const struct step *step, struct buffer *params, struct link *link)
{
    struct text queue;
    put_flag(params, "dry_run", true);
    const enum status status = link_try(link, "queue.set", object_text(params), &queue);
    params->length = 0;
    if (status != STATUS_DONE && link->timerd)
        step_refuse(step, "", timerd_error_message(link->timerd));
    return status == STATUS_DONE ? queue_section_keys(queue) : NULL;
}

static enum status plan_queues(struct plan *plan)
{
    AUTO(listing) queues = {0};
    if (plan->steps[0].queue)
        TRY(queues_fetch(&queues, plan->link));
    for (size_t i = 0; plan->link->timerd && i < plan->count && plan->steps[i].queue; i++) {
        struct step *step = &plan->steps[i];
        AUTO(buffer) params = {0};
        buffer_add(&params, buffer_text(&step->queue->params));
        step->new_keys = try_queue(step, &params, plan->link);
        if (step->new_keys) {
            put_string(&params, "queue", step->queue->name);
            step->old_keys = try_queue(step, &params, plan->link);
        }
        step->changed = !json_equal(step->old_keys, step->new_keys);
        step->action = step->changed ? STEP_CHANGE : STEP_KEEP;
        if (step->old_keys && step->queue->says_paused)
            enforce_pause(step, field_is_true(listing_find(&queues, step->queue->name), "paused"),
                          step->queue->is_paused);
    }
    return plan->link->timerd ? STATUS_DONE : STATUS_NO_DAEMON;
}

struct step *plan_add(struct plan *plan, struct step step)
{
    plan->steps = grown(plan->steps, plan->count, sizeof step);
    plan->steps[plan->count] = step;
    return &plan->steps[plan->count++];
}

/* Nobody can say which of two files is right about a name, so both have the fault. */
static void add_named(struct plan *plan, json_t *by_name, const char *name, struct step step)
{
    const json_t *index = json_object_get(by_name, name);
    if (!json_is_integer(index)) {
        json_object_set_new(by_name, name, allocated(json_integer((json_int_t)plan->count)));
        plan_add(plan, step);
        return;
    }
    const struct step *first = &plan->steps[json_integer_value(index)];
    step_refuse(first, "", phrase_of("it is in %s too; remove one", step.file->name).text);
    step_refuse(&step, "", phrase_of("it is in %s too; remove one", first->file->name).text);
}

static void add_queues(struct plan *plan, struct schedule_file *file, json_t *queue_names)
{
    for (size_t i = 0; file->faults == 0 && !file->queues.is_left_out && i < file->queues.count;
         i++)
        add_named(plan, queue_names, file->queues.items[i].name,
                  (struct step){STEP_KEEP, file, .queue = &file->queues.items[i]});
}

static void add_timers(struct plan *plan, struct schedule_file *file)
{
    const bool is_sound = file->faults == 0;
    for (size_t i = 0; i < file->count; i++) {
        struct schedule_file_timer *timer = &file->timers[i];
        if (is_sound && !timer->is_left_out)
            add_named(plan, plan->by_name, timer->name,
                      (struct step){STEP_KEEP, file, .timer = timer});
        else if (!json_object_get(plan->by_name, timer->name))
            json_object_set(plan->by_name, timer->name, json_null());
    }
    plan->has_commands |= is_sound && file->has_commands;
}

enum status plan_make(struct plan *plan, const struct sources *sources)
{
    json_auto_t *queue_names = allocated(json_object());
    plan->by_name = allocated(json_object());
    for (size_t i = 0; i < sources->count; i++)
        if (schedule_owner_equal(sources->files[i]->owner, plan->owner))
            add_queues(plan, sources->files[i], queue_names);
    for (size_t i = 0; i < sources->count; i++)
        if (schedule_owner_equal(sources->files[i]->owner, plan->owner))
            add_timers(plan, sources->files[i]);
    if (plan->count == 0)
        return STATUS_DONE;
    TRY(plan_queues(plan));
    return plan_timers(plan);
}
