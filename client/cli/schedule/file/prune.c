#include "client/cli/schedule/file/prune.h"

#include <stdlib.h>

#include "proto/name.h"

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

/* `groups` has, for the group of each named file, a key for the base name of each. */
static bool is_stray(const struct sources *sources, const json_t *groups, const char *name,
                     const char *source)
{
    const struct schedule_file *file = sources_find(sources, source);
    if (file && (file->faults > 0 || !file->has_timers_key))
        return false;
    const char *base = last_part_of(source);
    if (base > source && json_object_getn(sources->folders, source, (size_t)(base - source - 1)))
        return true;
    const struct text group = name_group(text_of(name));
    const json_t *bases = group.bytes ? json_object_getn(groups, group.bytes, group.length) : NULL;
    return bases &&
           (!source[0] || strcmp(source, SCHEDULE_FILE_PIPE) == 0 || json_object_get(bases, base));
}

static int by_name(const void *one, const void *other)
{
    return strcmp(step_name(one).text, step_name(other).text);
}

enum status prune_plan(struct plan *plan, const struct sources *sources)
{
    json_auto_t *groups = allocated(json_object());
    for (size_t i = 0; i < sources->count; i++) {
        const struct schedule_file *file = sources->files[i];
        if (file->is_in_folder || file->faults > 0 ||
            !schedule_owner_equal(file->owner, plan->owner))
            continue;
        if (!json_object_get(groups, file->group))
            json_object_set_new(groups, file->group, allocated(json_object()));
        json_object_set(json_object_get(groups, file->group), last_part_of(file->source),
                        json_true());
    }
    if (!sources->folders && json_object_size(groups) == 0)
        return STATUS_DONE;
    const bool is_one_group = !sources->folders && json_object_size(groups) == 1;
    const struct phrase pattern =
        phrase_of("%s/*", is_one_group ? json_object_iter_key(json_object_iter(groups)) : "");
    const size_t first = plan->count;
    FOR_EACH_TIMER (timer, plan->link, STRING("match", is_one_group ? pattern.text : NULL)) {
        const struct phrase name = field_phrase(timer, "name");
        AUTO(buffer) source = bare_of(scan_find(timer, "source"));
        if (!json_object_get(plan->by_name, name.text) &&
            is_stray(sources, groups, name.text, string_of(&source)))
            buffer_add(&plan_add(plan, (struct step){.action = STEP_REMOVE})->old, timer);
    }
    if (plan->count > first)
        qsort(plan->steps + first, plan->count - first, sizeof *plan->steps, by_name);
    return plan->link->listed;
}
