#include "client/cli/schedule/file/deployment.h"

#include <stdlib.h>
#include <unistd.h>

#include "client/cli/schedule/file/chains.h"
#include "client/cli/schedule/file/prune.h"
#include "client/cli/schedule/pipeline.h"
#include "client/cli/schedule/startable.h"
#include "client/runner/ensure.h"

/* Loops over the steps of all plans. */
#define FOR_EACH_STEP(each, deployment)                                                            \
    for (struct plan *plan = (deployment)->plans;                                                  \
         plan < (deployment)->plans + (deployment)->count; plan++)                                 \
        for (struct step * (each) = plan->steps; (each) < plan->steps + plan->count; (each)++)

static struct schedule_owner owner_of(const struct link *link)
{
    return (struct schedule_owner){link->namespace_key, link->namespace_id};
}

/* The link connects anew at its next call. */
static void aim(const struct deployment *deployment, struct schedule_owner owner)
{
    struct link *link = deployment->link;
    if (deployment->is_offline || schedule_owner_equal(owner_of(link), owner))
        return;
    link_end(link);
    link->was_connected = false;
    link->namespace_key = owner.key;
    link->namespace_id = owner.id;
}

static enum status enter(const struct deployment *deployment, const struct plan *plan)
{
    aim(deployment, plan->owner);
    return link_connect(deployment->link);
}

static void add_owner(struct deployment *deployment, struct schedule_owner owner)
{
    for (size_t i = 0; i < deployment->count; i++)
        if (schedule_owner_equal(deployment->plans[i].owner, owner))
            return;
    deployment->plans = grown(deployment->plans, deployment->count, sizeof(struct plan));
    deployment->plans[deployment->count++] = (struct plan){deployment->link, .owner = owner};
}

/* A file that is gone may have been for any user. A daemon with one namespace refuses the call. */
static enum status add_all_users(struct deployment *deployment)
{
    struct link *link = deployment->link;
    add_owner(deployment, deployment->caller);
    if (geteuid() != 0 || link->choice.namespace)
        return STATUS_DONE;
    link->quiet = true;
    FOR_EACH_LISTED (each, link, "namespace.list", "namespaces", "{}")
        if (field_integer(each, "uid") > 0)
            add_owner(deployment, (struct schedule_owner){"uid", field_integer(each, "uid")});
    link->quiet = false;
    return link->listed == STATUS_REFUSED ? STATUS_DONE : link->listed;
}

static enum status plan_for_owner(struct deployment *deployment, struct plan *plan)
{
    const struct sources *sources = &deployment->sources;
    enum status status = enter(deployment, plan);
    if (status == STATUS_DONE)
        status = plan_make(plan, sources);
    if (status == STATUS_DONE && deployment->prunes)
        status = prune_plan(plan, sources);
    if (status != STATUS_REFUSED)
        return status;
    /* A namespace that is refused must not stop the others. */
    for (size_t i = 0; i < sources->count; i++)
        if (schedule_owner_equal(sources->files[i]->owner, plan->owner))
            schedule_file_blame(sources->files[i]);
    return STATUS_DONE;
}

enum status deployment_plan(struct deployment *deployment)
{
    const struct sources *sources = &deployment->sources;
    deployment->caller = owner_of(deployment->link);
    /* A file must mean the same whoever applies it. */
    unsetenv("TZ");
    tzset();
    TRY(info_fetch(deployment->link));
    for (size_t i = 0; i < sources->count; i++) {
        schedule_file_make_params(sources->files[i]);
        add_owner(deployment, sources->files[i]->owner);
    }
    if (deployment->prunes && sources->folders)
        TRY(add_all_users(deployment));
    for (size_t i = 0; i < deployment->count; i++)
        TRY(plan_for_owner(deployment, &deployment->plans[i]));
    FOR_EACH_STEP (step, deployment)
        step->has_failed = step->file && step->file->faults > 0;
    return STATUS_DONE;
}

bool deployment_has_changes(const struct deployment *deployment)
{
    FOR_EACH_STEP (step, deployment)
        if (step->action <= STEP_REMOVE && !step->has_failed)
            return true;
    return false;
}

struct sending {
    struct step **order;
    size_t failures;
    enum status status; /* of the first failure */
};

static void take_reply(void *context, uint64_t index, const struct timerd_event *reply)
{
    struct sending *sending = context;
    struct step *step = sending->order[index];
    /* A timer may end by itself between the plan and its removal. */
    const bool is_done = reply->status == TIMERD_OK ||
                         (reply->status == TIMERD_NOT_FOUND && step->action == STEP_REMOVE);
    step->has_failed = !is_done && reply->status != TIMERD_NOT_SAVED;
    if (is_done)
        return;
    if (sending->failures++ == 0)
        sending->status = reply->status == TIMERD_NOT_SAVED ? STATUS_NOT_SAVED : STATUS_REFUSED;
    if (sending->failures <= SCHEDULE_FILE_MOST_FAULTS)
        complain("%s: %s", step_name(step).text, reply->message);
    if (step->file)
        schedule_file_blame(step->file);
}

/* A step counts as failed from its request until its reply, which may never come. */
static void send_phase(const struct deployment *deployment, const struct plan *plan,
                       enum step_phase phase, struct sending *sending)
{
    struct pipeline pipeline = {plan->link, take_reply, sending, .sent = 0};
    AUTO(buffer) params = {0};
    bool is_connected = sending->status != STATUS_NO_DAEMON;
    bool has_entered = false;
    for (size_t i = 0; i < plan->count; i++, params.length = 0) {
        struct step *step = sending->order[i];
        const char *method = step->has_failed ? NULL : step_request(step, phase, &params);
        if (!method)
            continue;
        step->has_failed = true;
        if (is_connected && !has_entered)
            is_connected = has_entered = enter(deployment, plan) == STATUS_DONE;
        is_connected = is_connected && pipeline_send(&pipeline, method, object_text(&params), i);
        if (is_connected && pipeline.sent % 512 == 0)
            progress_show("Applying", (double)i / (double)plan->count, step_name(step).text);
    }
    if (!is_connected || (has_entered && !pipeline_drain(&pipeline)))
        sending->status = STATUS_NO_DAEMON;
}

enum status deployment_send(struct deployment *deployment, enum step_phase first,
                            enum step_phase last)
{
    struct sending sending = {.status = STATUS_DONE};
    for (struct plan *plan = deployment->plans; plan < deployment->plans + deployment->count;
         plan++) {
        sending.order = allocated(calloc(plan->count + 1, sizeof(void *)));
        for (size_t i = 0; i < plan->count; i++)
            sending.order[i] = &plan->steps[i];
        qsort(sending.order, plan->count, sizeof(void *), chains_compare);
        for (enum step_phase phase = first; phase <= last; phase++)
            send_phase(deployment, plan, phase, &sending);
        free(sending.order);
    }
    return sending.status;
}

void deployment_skip_removals(struct deployment *deployment)
{
    FOR_EACH_STEP (step, deployment)
        step->has_failed |= step->action == STEP_REMOVE;
}

void deployment_warn(const struct deployment *deployment)
{
    size_t warnings = 0;
    FOR_EACH_STEP (step, deployment) {
        if (!step->timer || step->has_failed || step->action == STEP_PASS ||
            warnings >= SCHEDULE_FILE_MOST_FAULTS)
            continue;
        settings_point_at(step->file->name, step->timer->settings.line);
        warnings += startable_warn(step_wanted(step), true);
    }
    complain_at(NULL);
}

void deployment_ensure_runners(struct deployment *deployment)
{
    for (size_t i = 0; i < deployment->count; i++)
        if (deployment->plans[i].has_commands &&
            enter(deployment, &deployment->plans[i]) == STATUS_DONE)
            ensure_runner(deployment->link);
}

void deployment_leave(const struct deployment *deployment)
{
    if (deployment->count > 0)
        aim(deployment, deployment->caller);
}
