#include "client/cli/schedule/file/report.h"

#include <stdlib.h>

#include "client/cli/schedule/difference.h"

static const struct {
    const char *mark;
    enum style style;
    const char *word;
} looks[STEP_ACTION_COUNT] = {
    [STEP_ADD] = {"+", STYLE_GOOD, "added"},
    [STEP_CHANGE] = {"~", STYLE_WARNING, "changed"},
    [STEP_REPLACE] = {"!", STYLE_WARNING, "replaced"},
    [STEP_REMOVE] = {"-", STYLE_BAD, "removed"},
    [STEP_PASS] = {"=", STYLE_DIM, "passed"},
    [STEP_KEEP] = {"=", STYLE_DIM, "unchanged"},
};

static void print_json(const struct step *step, const char *label)
{
    const bool has_changes = step->action <= STEP_REPLACE;
    json_auto_t *line = allocated(json_pack(
        "{ss ss* ss so*}", step->queue ? "queue" : "name", step_name(step).text, "namespace",
        label[0] ? label : NULL, "outcome", looks[step->action].word, "changes",
        has_changes ? difference_as_json(step->old_keys, step->new_keys) : NULL));
    AUTO_STRING *text = allocated(json_dumps(line, JSON_COMPACT));
    print_text(text_of(text));
}

static void print_step(const struct step *step, const char *label)
{
    AUTO(buffer) line = {0};
    add_styled(&line, looks[step->action].style, text_of(looks[step->action].mark));
    buffer_add(&line, step->queue ? TEXT(" queue ") : TEXT(" "));
    add_styled(&line, STYLE_BOLD, text_of(step_name(step).text));
    if (label[0])
        add_styled(&line, STYLE_DIM, text_of(phrase_of(" (%s)", label).text));
    if (step->action == STEP_REPLACE)
        buffer_printf(&line, " is replaced for its new %s, so its countdown starts again",
                      step->changed & PARAM_BIT(LIFETIME) ? "lifetime" : "clock");
    if (step->action == STEP_PASS)
        buffer_printf(&line, " is left alone: its last date has passed");
    print_line(&line);
    if (step->action <= STEP_REPLACE)
        difference_print(step->old_keys, step->new_keys);
}

/* "" unless the steps are of several namespaces. */
static struct phrase label_of(const struct deployment *deployment, const struct plan *plan)
{
    size_t count = 0;
    for (size_t i = 0; i < deployment->count; i++)
        count += deployment->plans[i].count > 0;
    const struct link link = {.namespace_key = plan->owner.key, .namespace_id = plan->owner.id};
    return count > 1 ? link_namespace(&link) : (struct phrase){""};
}

void report_print(const struct deployment *deployment)
{
    size_t counts[STEP_ACTION_COUNT] = {0};
    bool has_failure = false;
    for (size_t i = 0; i < deployment->count; i++) {
        const struct plan *plan = &deployment->plans[i];
        const struct phrase label = label_of(deployment, plan);
        for (const struct step *step = plan->steps; step < plan->steps + plan->count; step++) {
            has_failure |= step->has_failed;
            if (step->has_failed)
                continue;
            counts[step->action == STEP_PASS ? STEP_KEEP : step->action]++;
            if (deployment->link->json)
                print_json(step, label.text);
            else if (step->action != STEP_KEEP)
                print_step(step, label.text);
        }
    }
    struct phrase total = {""};
    for (enum step_action action = 0; action < STEP_ACTION_COUNT; action++)
        if (counts[action] > 0)
            total = phrase_of("%s%s%zu %s", total.text, total.text[0] ? ", " : "", counts[action],
                              looks[action].word);
    if (!deployment->link->json && (total.text[0] || !has_failure))
        say("%s", total.text[0] ? total.text : "No timers");
}
