#include "client/cli/schedule/file/queue_section.h"

#include <stdlib.h>

#include "client/cli/queues.h"
#include "client/cli/schedule/words.h"

#define KEYS WORDS("concurrency", "rate", "per", "burst", "key-concurrency", "paused")

static bool check_keys(const struct yaml_tree *map, const char *file)
{
    if (map->kind != YAML_TREE_MAP && !yaml_tree_is_empty(map))
        return FAIL(false, "a queue's settings belong here, as in 'concurrency: 4'");
    for (size_t i = 0; i < map->count; i += 2) {
        const char *key = map->items[i]->text;
        settings_point_at(file, map->items[i]->line);
        if (!words_have(KEYS, text_of(key)) && strcmp(key, "key_concurrency") != 0) {
            definition_refuse_unknown(key, KEYS);
            return false;
        }
        if (!map->items[i + 1]->text)
            return FAIL(false, "%s takes one piece of text, not a list or keys", key);
    }
    return true;
}

/* NULL if it is absent or null. Later complaints name its line. */
static const char *value_of(const struct yaml_tree *map, const char *key, const char *file)
{
    const struct yaml_tree *value = yaml_tree_find(map, key);
    if (!value)
        value = yaml_tree_find(map, phrase_respelled(key, '-', '_').text);
    if (value)
        settings_point_at(file, value->line);
    return value && !value->is_null ? value->text : NULL;
}

static bool read_queue(struct queue_definition *queue, const struct yaml_tree *map,
                       const char *file)
{
    if (!check_keys(map, file))
        return false;
    put_string(&queue->params, "queue", queue->name);
    const char *unset[QUEUE_SETTING_COUNT + 1] = {0};
    size_t unset_count = 0;
    for (size_t i = 0; i < QUEUE_SETTING_COUNT; i++) {
        const char *typed = value_of(map, queues_flags[i], file);
        if (typed && !queues_put_setting(&queue->params, i, typed, yaml_tree_find(map, "per"), ""))
            return false;
        if (!field_exists(text_of(object_text(&queue->params)), queues_params[i]))
            unset[unset_count++] = queues_params[i];
    }
    put_strings(&queue->params, "unset", unset);
    const char *paused = value_of(map, "paused", file);
    queue->says_paused = paused != NULL;
    return !paused || definition_read_switch("paused", paused, &queue->is_paused);
}

bool queue_section_read(struct queue_section *section, const struct yaml_tree *map,
                        const char *file)
{
    if (!map || yaml_tree_is_empty(map))
        return true;
    settings_point_at(file, map->line);
    if (map->kind != YAML_TREE_MAP)
        return FAIL(false,
                    "under queues, write each name as a key, and indent its settings below it");
    section->items = allocated(calloc(map->count / 2 + 1, sizeof *section->items));
    for (size_t i = 0; i < map->count; i += 2) {
        struct queue_definition *queue = &section->items[section->count++];
        *queue = (struct queue_definition){map->items[i]->text, .line = map->items[i]->line};
        settings_point_at(file, queue->line);
        if (!read_queue(queue, map->items[i + 1], file))
            return false;
    }
    return true;
}

json_t *queue_section_keys(struct text queue)
{
    json_t *settings = allocated(json_object());
    for (size_t i = 0; i < QUEUE_SETTING_COUNT; i++) {
        const struct text value = scan_find(queue, queues_params[i]);
        if (value.bytes)
            json_object_set_new(
                settings, queues_flags[i],
                allocated(strcmp(queues_flags[i], "per") == 0
                              ? json_string(format_span_exactly(seconds_of(value)).text)
                              : json_stringn(value.bytes, value.length)));
    }
    return settings;
}
