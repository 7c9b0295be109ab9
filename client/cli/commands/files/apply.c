/* timerctl apply: makes the daemon match a schedule file. */
#include <stdlib.h>

#include "client/cli/command.h"
#include "client/cli/info.h"
#include "client/cli/schedule/difference.h"
#include "client/cli/schedule/file/plan.h"
#include "client/cli/schedule/pipeline.h"
#include "client/cli/schedule/startable.h"
#include "client/common/describe.h"
#include "client/runner/ensure.h"

static const struct {
    const char *mark;
    enum style style;
    const char *word;
} looks[PLAN_ACTION_COUNT] = {
    [PLAN_ADD] = {"+", STYLE_GOOD, "added"},
    [PLAN_CHANGE] = {"~", STYLE_WARNING, "changed"},
    [PLAN_REPLACE] = {"!", STYLE_WARNING, "replaced"},
    [PLAN_REMOVE] = {"-", STYLE_BAD, "removed"},
    [PLAN_PASS] = {"=", STYLE_DIM, "passed"},
    [PLAN_KEEP] = {"=", STYLE_DIM, "unchanged"},
};

struct outcome {
    struct plan *plan;
    bool *is_done; /* for each step */
    size_t failures;
    enum status status; /* of the first failure */
};

static void print_json(const struct plan_step *step)
{
    const bool has_changes = step->action <= PLAN_REPLACE;
    json_t *line = allocated(json_pack(
        "{ssssso*}", "name", plan_name(step).text, "outcome", looks[step->action].word, "changes",
        has_changes ? difference_as_json(step->old_keys, step->new_keys) : NULL));
    char *text = allocated(json_dumps(line, JSON_COMPACT));
    print_text(text_of(text));
    free(text);
    json_decref(line);
}

static void print_step(const struct plan_step *step)
{
    struct buffer line = {0};
    add_styled(&line, looks[step->action].style, text_of(looks[step->action].mark));
    buffer_add_byte(&line, ' ');
    add_styled(&line, STYLE_BOLD, text_of(plan_name(step).text));
    if (step->action == PLAN_REPLACE)
        buffer_printf(&line, " is replaced for its new %s, so its countdown starts again",
                      step->changed & PARAM_BIT(LIFETIME) ? "lifetime" : "clock");
    if (step->action == PLAN_PASS)
        buffer_printf(&line, " is left alone: its last date has passed");
    print_line(&line);
    buffer_free(&line);
    if (step->action <= PLAN_REPLACE)
        difference_print(step->old_keys, step->new_keys);
}

static void report(const struct outcome *outcome)
{
    const struct plan *plan = outcome->plan;
    size_t counts[PLAN_ACTION_COUNT] = {0};
    for (size_t i = 0; i < plan->count; i++) {
        const struct plan_step *step = &plan->steps[i];
        if (!outcome->is_done[i])
            continue;
        counts[step->action == PLAN_PASS ? PLAN_KEEP : step->action]++;
        if (plan->link->json)
            print_json(step);
        else if (step->action != PLAN_KEEP)
            print_step(step);
    }
    struct phrase total = {""};
    for (enum plan_action action = 0; action < PLAN_ACTION_COUNT; action++)
        if (counts[action] > 0)
            total = phrase_of("%s%s%zu %s", total.text, total.text[0] ? ", " : "", counts[action],
                              looks[action].word);
    if (!plan->link->json && (total.text[0] || outcome->status == STATUS_DONE))
        say("%s", total.text[0] ? total.text : "No timers");
}

static void take_reply(void *context, uint64_t index, const struct timerd_event *reply)
{
    struct outcome *outcome = context;
    outcome->is_done[index] = reply->status == TIMERD_OK || reply->status == TIMERD_NOT_SAVED;
    if (reply->status == TIMERD_OK)
        return;
    if (outcome->failures++ == 0)
        outcome->status = reply->status == TIMERD_NOT_SAVED ? STATUS_NOT_SAVED : STATUS_REFUSED;
    if (outcome->failures <= SCHEDULE_FILE_MOST_FAULTS)
        complain("%s: %s", plan_name(&outcome->plan->steps[index]).text, reply->message);
}

static void send_steps(struct outcome *outcome, bool removes, bool is_dry)
{
    const struct plan *plan = outcome->plan;
    struct pipeline pipeline = {plan->link, take_reply, outcome, .sent = 0};
    struct buffer params = {0};
    for (size_t i = 0; i < plan->count; i++, params.length = 0) {
        if ((plan->steps[i].action == PLAN_REMOVE) != removes)
            continue;
        const char *method = is_dry ? NULL : plan_request(&plan->steps[i], &params);
        outcome->is_done[i] = !method;
        if (method && pipeline_send(&pipeline, method, object_text(&params), i) &&
            pipeline.sent % 512 == 0)
            progress_show("Applying", (double)i / (double)plan->count,
                          plan_name(&plan->steps[i]).text);
    }
    buffer_free(&params);
    if (!pipeline_drain(&pipeline))
        outcome->status = STATUS_NO_DAEMON;
}

static bool warn_of_pause(const struct plan_step *step)
{
    const bool is_wanted = settings_have(&step->timer->settings, "paused");
    if (!step->old_keys || (!is_wanted && !definition_mentions(&step->timer->own, "paused")) ||
        is_wanted == field_is_true(buffer_text(&step->old), "paused"))
        return false;
    complain("warning: paused says only how a timer starts, so %s stays as it is",
             step->timer->name);
    hint("To change that, run: timerctl %s %s", is_wanted ? "pause" : "resume", step->timer->name);
    return true;
}

static void warn(const struct plan *plan)
{
    size_t warnings = 0;
    for (size_t i = 0; i < plan->count && warnings < SCHEDULE_FILE_MOST_FAULTS; i++) {
        const struct plan_step *step = &plan->steps[i];
        if (!step->timer || step->action == PLAN_PASS)
            continue;
        settings_point_at(step->timer->settings.file, step->timer->settings.line);
        warnings += warn_of_pause(step);
        warnings += startable_warn(text_of(object_text(&step->timer->params)), true);
    }
    complain_at(NULL);
}

static enum status carry_out(struct plan *plan, bool is_dry)
{
    struct outcome outcome = {plan, allocated(calloc(plan->count + 1, sizeof(bool))), 0,
                              STATUS_DONE};
    send_steps(&outcome, false, is_dry);
    /* A timer that was renamed must not go unless its successor is there. */
    if (outcome.status == STATUS_DONE)
        send_steps(&outcome, true, is_dry);
    report(&outcome);
    if (outcome.status != STATUS_DONE)
        complain("the file is applied only in part; once the cause is mended, apply it again");
    else
        warn(plan);
    if (is_dry)
        complain("this was a dry run, so nothing was changed");
    free(outcome.is_done);
    return outcome.status;
}

static enum status check_pruning(const struct schedule_file *file)
{
    if (!file->group)
        return FAIL(STATUS_REFUSED, "--prune removes only timers of the file's group; add a line "
                                    "'group: NAME' to the file");
    if (!file->has_timers_key)
        return FAIL(STATUS_REFUSED,
                    "--prune needs the key 'timers'; to remove all of %s, write 'timers: {}'",
                    file->group);
    return STATUS_DONE;
}

static enum status perform_apply(const struct invocation *invocation, struct link *link)
{
    const bool prunes = flag_value(invocation, "prune");
    const bool is_dry = flag_value(invocation, "dry-run");
    struct schedule_file file;
    struct plan plan = {0};
    output_without_reader(WITHOUT_READER_GO_ON);
    enum status status = schedule_file_read(&file, invocation->arguments[0], link);
    if (status == STATUS_DONE && prunes)
        status = check_pruning(&file);
    if (status == STATUS_DONE)
        status = info_fetch(link);
    if (status == STATUS_DONE)
        status = schedule_file_make_params(&file, link);
    if (status == STATUS_DONE)
        status = plan_make(&plan, &file, prunes, link);
    if (status == STATUS_DONE)
        status = carry_out(&plan, is_dry);
    else
        complain("nothing was changed");
    if (status == STATUS_DONE && file.has_commands && !is_dry)
        ensure_runner(link);
    plan_free(&plan);
    schedule_file_free(&file);
    return status;
}

const struct command apply_command = {
    .name = "apply",
    .heading = "Write and keep schedules:",
    .usage = "FILE|- [--prune] [--dry-run]",
    .summary = "Make the daemon match a schedule file",
    .details = WORDS(
        "The file is YAML. Under 'timers:', each name has the flags of 'timerctl set' as keys, and",
        "'command' for the words after '--'. It may also have 'group', 'user' and 'defaults'. All "
        "of",
        "it is checked first. A changed timer keeps its countdown, its pause and its runs."),
    .examples = WORDS("timerctl apply shop.yaml --dry-run", "timerctl apply shop.yaml --prune"),
    .flags = FLAGS(FLAG("prune", NULL, "also remove the timers of its group that the file lacks"),
                   FLAG("dry-run", NULL, "print the same report, but change nothing")),
    ARGUMENTS(1, 1, VALUE_FILE),
    .instead = "Apply one file at a time.",
    .perform = perform_apply,
};
