#include "client/cli/schedule/file/queue_section.h"

#include <inttypes.h>
#include <stdlib.h>

#include "client/cli/schedule/words.h"
#include "client/common/json.h"
#include "proto/reader.h"

/* A file's keys, and the params of queue.set that all but the last stand for. */
static const char *const keys[] = {"concurrency",     "rate",   "per", "burst",
                                   "key-concurrency", "paused", NULL};
static const char *const params[] = {"concurrency", "rate", "per", "burst", "key_concurrency"};

static const struct yaml_tree *value_of(const struct yaml_tree *map, size_t index)
{
    const struct yaml_tree *value = yaml_tree_find(map, keys[index]);
    if (!value && index < COUNT_OF(params))
        value = yaml_tree_find(map, params[index]);
    return value && !value->is_null ? value : NULL;
}

static bool check_keys(const struct yaml_tree *map, const char *file)
{
    if (map->kind != YAML_TREE_MAP && !yaml_tree_is_empty(map))
        return FAIL(false, "a queue's settings belong here, as in 'concurrency: 4'");
    for (size_t i = 0; i < map->count; i += 2) {
        const char *key = map->items[i]->text;
        settings_point_at(file, map->items[i]->line);
        if (!words_have(keys, text_of(key)) && strcmp(key, "key_concurrency") != 0) {
            definition_refuse_unknown(key, keys);
            return false;
        }
        if (!map->items[i + 1]->text)
            return FAIL(false, "%s takes one piece of text, not a list or keys", key);
    }
    return true;
}

static bool put_setting(struct buffer *object, size_t index, const char *text, bool has_period)
{
    int64_t number;
    if (strcmp(keys[index], "rate") == 0) {
        const char *slash = strchr(text, '/');
        if (slash && has_period)
            return FAIL(false, "rate %s has its period already, so leave out per", text);
        if (slash)
            put_string(object, "per",
                       phrase_of("%s%s", ascii_is_letter(slash[1]) ? "1" : "", slash + 1).text);
    }
    const size_t length = strcmp(keys[index], "rate") == 0 ? strcspn(text, "/") : strlen(text);
    if (strcmp(keys[index], "per") == 0)
        put_string(object, "per", text);
    else if (length > 0 && strspn(text, "0123456789") == length &&
             scan_integer((struct text){text, length}, &number))
        put_integer(object, params[index], number);
    else
        return FAIL(false, "%s takes a whole number, not '%s'", keys[index], text);
    return true;
}

static bool read_queue(struct queue_definition *queue, const struct yaml_tree *map,
                       const char *file)
{
    if (!check_keys(map, file))
        return false;
    put_string(&queue->params, "queue", queue->name);
    const char *unset[COUNT_OF(params) + 1] = {0};
    size_t unset_count = 0;
    for (size_t i = 0; keys[i]; i++) {
        const struct yaml_tree *value = value_of(map, i);
        if (value)
            settings_point_at(file, value->line);
        if (i == COUNT_OF(params))
            queue->says_paused = value != NULL;
        else if (!value && !field_exists(text_of(object_text(&queue->params)), params[i]))
            unset[unset_count++] = params[i];
        if (value &&
            !(i == COUNT_OF(params)
                  ? definition_read_switch("paused", value->text, &queue->is_paused)
                  : put_setting(&queue->params, i, value->text, yaml_tree_find(map, "per"))))
            return false;
    }
    put_strings(&queue->params, "unset", unset);
    return true;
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

void queue_section_free(struct queue_section *section)
{
    for (size_t i = 0; i < section->count; i++)
        buffer_free(&section->items[i].params);
    free(section->items);
}

json_t *queue_section_keys(struct text queue)
{
    json_t *settings = allocated(json_object());
    for (size_t i = 0; i < COUNT_OF(params); i++) {
        const struct text value = scan_find(queue, params[i]);
        const struct phrase text = strcmp(keys[i], "per") == 0
                                       ? format_span_exactly(seconds_of(value))
                                       : phrase_of("%" PRId64, field_integer(queue, params[i]));
        if (value.bytes)
            json_object_set_new(settings, keys[i], allocated(json_string(text.text)));
    }
    return settings;
}
