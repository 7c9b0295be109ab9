#include "client/cli/schedule/file/chains.h"

/* The depth of a name on the path that is being walked. */
enum {
    WALKING = -1
};

struct chains {
    struct step *steps;
    const json_t *by_name;
    struct link *link;
    json_t *depths; /* of the names that have been passed */
    enum status status;
};

static struct step *step_of(const struct chains *chains, const char *name)
{
    const json_t *index = json_object_get(chains->by_name, name);
    return json_is_integer(index) ? &chains->steps[json_integer_value(index)] : NULL;
}

/* "" if the timer has none. */
static struct phrase head_of(struct chains *chains, const char *name, bool is_afterwards)
{
    const struct step *step = step_of(chains, name);
    struct text timer = {0};
    if (step)
        timer = is_afterwards && step->action != STEP_PASS ? step_wanted(step) : step_old(step);
    else if (chains->status == STATUS_DONE)
        chains->status = link_get(chains->link, name, 0, &timer);
    return field_phrase(timer, "follows");
}

/* Goes up to a name of known depth or to the top, so that each name is passed once in all. */
static void measure(struct chains *chains, struct phrase name)
{
    json_auto_t *path = allocated(json_array());
    for (; name.text[0] && !json_object_get(chains->depths, name.text);
         name = head_of(chains, name.text, true)) {
        json_object_set_new(chains->depths, name.text, allocated(json_integer(WALKING)));
        json_array_append_new(path, json_string(name.text));
    }
    json_int_t depth = json_integer_value(json_object_get(chains->depths, name.text));
    bool is_on_cycle = depth == WALKING;
    for (size_t i = json_array_size(path); i-- > 0;) {
        const char *passed = json_string_value(json_array_get(path, i));
        struct step *step = step_of(chains, passed);
        json_object_set_new(chains->depths, passed, allocated(json_integer(++depth)));
        if (step)
            step->depth = (size_t)depth;
        if (step && is_on_cycle)
            step_refuse(step, "follows", "that would make a cycle, as its head comes after it");
        is_on_cycle &= strcmp(passed, name.text) != 0;
    }
}

/* The daemon has no cycle, so this ends. */
static bool turns(struct chains *chains, const struct step *step)
{
    struct phrase name = field_phrase(step_wanted(step), "follows");
    if (strcmp(name.text, field_phrase(step_old(step), "follows").text) == 0)
        return false;
    while (name.text[0] && strcmp(name.text, step->timer->name) != 0)
        name = head_of(chains, name.text, false);
    return name.text[0] != '\0';
}

enum status chains_check(struct step *steps, size_t count, const json_t *by_name, struct link *link)
{
    struct chains chains = {steps, by_name, link, allocated(json_object()), STATUS_DONE};
    for (struct step *step = steps; step < steps + count; step++) {
        if (!step->timer || !settings_have(&step->timer->settings, "follows"))
            continue;
        measure(&chains, step_name(step));
        step->turns = turns(&chains, step);
    }
    json_decref(chains.depths);
    return chains.status;
}

/* Changes go from the heads down, so each joins a chain that is already as it will be. */
static int64_t rank_of(const struct step *step)
{
    if (step->queue)
        return -1;
    return step->action == STEP_ADD ? INT64_MAX - (int64_t)step->depth : (int64_t)step->depth;
}

int chains_compare(const void *one, const void *other)
{
    const struct step *a = *(struct step *const *)one;
    const struct step *b = *(struct step *const *)other;
    if (rank_of(a) != rank_of(b))
        return rank_of(a) < rank_of(b) ? -1 : 1;
    return (a > b) - (a < b);
}
