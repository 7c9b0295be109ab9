#include "client/cli/schedule/file/prune.h"

#include <stdlib.h>

#include "proto/name.h"

struct pruning {
    struct plan *plan;
    const struct sources *sources;
    json_t *groups; /* for the group of each named file, a key for the base name of each */
    struct buffer source;
};

void prune_check_files(const struct sources *sources)
{
    for (size_t i = 0; i < sources->count; i++) {
        struct schedule_file *file = sources->files[i];
        if (file->is_in_folder || file->faults > 0 || (file->group && file->has_timers_key))
            continue;
        if (file->group)
            complain("--prune needs the key 'timers' in %s; to remove all of its timers, write "
                     "'timers: {}'",
                     file->name);
        else
            complain("--prune removes only timers of the file's group; add a line 'group: NAME' to "
                     "%s, or apply its folder",
                     file->name);
        schedule_file_blame(file);
    }
}

static const char *base_name(const char *source)
{
    return strrchr(source, '/') ? strrchr(source, '/') + 1 : source;
}

static bool is_stray(const struct pruning *pruning, const char *name, const char *source)
{
    const struct schedule_file *file = sources_find(pruning->sources, source);
    if (file && (file->faults > 0 || !file->has_timers_key))
        return false;
    const char *base = base_name(source);
    if (base > source &&
        json_object_getn(pruning->sources->folders, source, (size_t)(base - source - 1)))
        return true;
    const struct text group = name_group(text_of(name));
    const json_t *bases =
        group.bytes ? json_object_getn(pruning->groups, group.bytes, group.length) : NULL;
    return bases &&
           (!source[0] || strcmp(source, SCHEDULE_FILE_PIPE) == 0 || json_object_get(bases, base));
}

static void note_timer(struct text timer, void *context)
{
    struct pruning *pruning = context;
    const struct phrase name = field_phrase(timer, "name");
    if (json_object_get(pruning->plan->by_name, name.text))
        return;
    pruning->source.length = 0;
    add_bare(&pruning->source, scan_find(timer, "source"));
    if (is_stray(pruning, name.text, string_of(&pruning->source)))
        buffer_add(&plan_add(pruning->plan, (struct step){.action = STEP_REMOVE})->old, timer);
}

static int by_name(const void *one, const void *other)
{
    return strcmp(step_name(one).text, step_name(other).text);
}

enum status prune_plan(struct plan *plan, const struct sources *sources)
{
    struct pruning pruning = {plan, sources, .groups = allocated(json_object())};
    for (size_t i = 0; i < sources->count; i++) {
        const struct schedule_file *file = sources->files[i];
        if (file->is_in_folder || file->faults > 0 ||
            !schedule_owner_equal(file->owner, plan->owner))
            continue;
        if (!json_object_get(pruning.groups, file->group))
            json_object_set_new(pruning.groups, file->group, allocated(json_object()));
        json_object_set(json_object_get(pruning.groups, file->group), base_name(file->source),
                        json_true());
    }
    struct buffer params = {0};
    if (!sources->folders && json_object_size(pruning.groups) == 1)
        put_string(&params, "match",
                   phrase_of("%s/*", json_object_iter_key(json_object_iter(pruning.groups))).text);
    const size_t first = plan->count;
    const enum status status =
        sources->folders || json_object_size(pruning.groups) > 0
            ? link_list(plan->link, "timer.list", &params, "timers", note_timer, &pruning)
            : STATUS_DONE;
    if (plan->count > first)
        qsort(plan->steps + first, plan->count - first, sizeof *plan->steps, by_name);
    json_decref(pruning.groups);
    buffer_free(&pruning.source);
    return status;
}
