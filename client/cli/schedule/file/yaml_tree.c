#include "client/cli/schedule/file/yaml_tree.h"

#include <jansson.h>
#include <stdlib.h>
#include <yaml.h>

#include "client/cli/schedule/settings.h"
#include "client/cli/schedule/words.h"
#include "proto/reader.h"

enum {
    NODE_WEIGHT = 32,
};

struct level {
    struct yaml_tree *node;
    char *anchor;
    json_t *lines; /* of a map's keys so far */
};

struct reading {
    struct yaml_tree_document *document;
    struct text file;
    const char *name;
    struct level levels[YAML_TREE_MOST_DEPTH];
    size_t depth;
    size_t weight;
    json_t *anchors;        /* the place of each in `named` */
    struct yaml_tree named; /* a list */
};

#define REFUSE_AT(reading, line, ...)                                                              \
    (settings_point_at((reading)->name, line), FAIL(false, __VA_ARGS__))

static struct text line_of(struct text file, size_t number)
{
    struct text line = TEXT("");
    for (; number > 0 && file.bytes; number--)
        line = read_part(&file, '\n');
    return line;
}

/* Most faults of syntax come from a value that YAML does not take bare. Only a schedule is quoted,
 * since any other line may hold a secret, and complaints end up in the logs of deploys. */
static void advise(const struct reading *reading, size_t number)
{
    const struct text whole = line_of(reading->file, number);
    struct text value = text_trimmed(whole);
    if (value.length > 0 && memchr(whole.bytes, '\t', (size_t)(value.bytes - whole.bytes))) {
        hint("Indent with spaces: YAML takes no tabs there.");
        return;
    }
    if (read_literal(&(struct text){value.bytes, value.length}, "```")) {
        hint("Remove the lines of backticks, which are Markdown's.");
        return;
    }
    for (size_t near = number; near > 0 && near + 2 > number; near--) {
        const struct text line = line_of(reading->file, near);
        if (memmem(line.bytes, line.length, "\u00a0", strlen("\u00a0"))) {
            hint("Line %zu has a no-break space, which to YAML is no space. Retype it.", near);
            return;
        }
    }
    const struct text key = read_part(&value, ':');
    value = value.bytes ? text_trimmed(value) : TEXT("");
    if (value.length == 0 || (!text_has_byte(TEXT("*@`%!&[{|>\"'"), read_peek(value)) &&
                              !memmem(value.bytes, value.length, ": ", 2))) {
        hint("Check the indentation, and that each key has ': ' after it.");
        return;
    }
    if (words_have(WORDS("cron", "calendar"), key) && !memmem(value.bytes, value.length, "env", 3))
        hint("Put the expression in quotes:  %.*s: \"%.*s\"", TEXT_ARGS(key),
             TEXT_ARGS(text_excerpt(value)));
    else if (text_has_byte(value, '"') || text_has_byte(value, '\\'))
        hint("If the value is text, put it in single quotes, and double any ' in it.");
    else
        hint("If the value is text, put it in double quotes.");
}

static bool refuse_syntax(const struct reading *reading, const yaml_parser_t *parser)
{
    allocated(parser->error == YAML_MEMORY_ERROR ? NULL : (void *)parser);
    size_t line = 1;
    if (parser->error == YAML_READER_ERROR) {
        for (size_t i = 0; i < parser->problem_offset && i < reading->file.length; i++)
            line += reading->file.bytes[i] == '\n';
        return REFUSE_AT(reading, line, "%s; the file must be UTF-8 text", parser->problem);
    }
    /* A quote or a key that is left open is noticed only further down. */
    const bool is_open = parser->error == YAML_SCANNER_ERROR && parser->context &&
                         !strstr(parser->problem, "tab") && !strstr(parser->problem, "escape");
    line += is_open ? parser->context_mark.line : parser->problem_mark.line;
    settings_point_at(reading->name, line);
    complain("this is not YAML: %s%s%s", parser->problem, parser->context ? " " : "",
             parser->context ? parser->context : "");
    if (strstr(parser->problem, "Unicode"))
        hint("YAML has no pairs of surrogates. Write the character itself, or as in \\U0001F375.");
    else
        advise(reading, line);
    return false;
}

static void append(struct yaml_tree *node, const struct yaml_tree *item)
{
    node->items = grown(node->items, node->count, sizeof(void *));
    node->items[node->count++] = item;
}

static struct yaml_tree *make(struct reading *reading, enum yaml_tree_kind kind, size_t line)
{
    struct yaml_tree *node = allocated(malloc(sizeof *node));
    *node = (struct yaml_tree){kind, line, NODE_WEIGHT, .older = reading->document->newest};
    reading->document->newest = node;
    return node;
}

static bool weigh(struct reading *reading, size_t weight, size_t line)
{
    reading->weight += weight;
    return reading->weight <= YAML_TREE_MOST_WEIGHT ||
           REFUSE_AT(reading, line,
                     "the file is too large: with its aliases written out, it passes 64 MiB");
}

static bool attach(struct reading *reading, const struct yaml_tree *node, const char *anchor,
                   size_t line)
{
    if (anchor) {
        json_object_set_new(reading->anchors, anchor,
                            allocated(json_integer((json_int_t)reading->named.count)));
        append(&reading->named, node);
    }
    if (reading->depth == 0) {
        reading->document->root = node;
        return true;
    }
    struct level *parent = &reading->levels[reading->depth - 1];
    if (parent->node->kind == YAML_TREE_MAP && parent->node->count % 2 == 0) {
        if (node->kind != YAML_TREE_TEXT)
            return REFUSE_AT(reading, line, "a key must be text; if this is a value, quote it");
        const json_t *first = json_object_get(parent->lines, node->text);
        if (first)
            return REFUSE_AT(reading, line, "'%s' is on line %lld already; rename or remove one",
                             node->text, (long long)json_integer_value(first));
        json_object_set_new(parent->lines, node->text, allocated(json_integer((json_int_t)line)));
    }
    append(parent->node, node);
    parent->node->weight += node->weight;
    return true;
}

static bool merge_one(struct reading *reading, struct level *level, const struct yaml_tree *source)
{
    if (source->kind != YAML_TREE_MAP)
        return REFUSE_AT(reading, source->line, "'<<' takes keys and values, as in <<: *base");
    for (size_t i = 0; i < source->count; i += 2) {
        if (json_object_get(level->lines, source->items[i]->text))
            continue;
        json_object_set(level->lines, source->items[i]->text, json_null());
        append(level->node, source->items[i]);
        append(level->node, source->items[i + 1]);
    }
    return true;
}

/* Puts in place of "<<" those of its keys that the map lacks. */
static bool merge(struct reading *reading, struct level *level)
{
    struct yaml_tree *map = level->node;
    const struct yaml_tree *source = yaml_tree_find(map, "<<");
    if (!source)
        return true;
    size_t place = 0;
    while (strcmp(map->items[place]->text, "<<") != 0)
        place += 2;
    map->count -= 2;
    memmove(map->items + place, map->items + place + 2, (map->count - place) * sizeof(void *));
    if (source->kind != YAML_TREE_LIST)
        return merge_one(reading, level, source);
    for (size_t i = 0; i < source->count; i++)
        if (!merge_one(reading, level, source->items[i]))
            return false;
    return true;
}

static bool open_level(struct reading *reading, enum yaml_tree_kind kind, const yaml_char_t *anchor,
                       size_t line)
{
    if (reading->depth == YAML_TREE_MOST_DEPTH)
        return REFUSE_AT(reading, line, "this is nested more than %d levels deep",
                         YAML_TREE_MOST_DEPTH);
    reading->levels[reading->depth++] = (struct level){
        make(reading, kind, line), anchor ? allocated(strdup((const char *)anchor)) : NULL,
        kind == YAML_TREE_MAP ? allocated(json_object()) : NULL};
    return weigh(reading, NODE_WEIGHT, line);
}

static void free_level(struct level *level)
{
    free(level->anchor);
    json_decref(level->lines);
}

static bool close_level(struct reading *reading)
{
    struct level *level = &reading->levels[--reading->depth];
    const bool is_good =
        merge(reading, level) && attach(reading, level->node, level->anchor, level->node->line);
    free_level(level);
    return is_good;
}

static bool take_scalar(struct reading *reading, const yaml_event_t *event, size_t line)
{
    const char *text = (const char *)event->data.scalar.value;
    const char *tag = (const char *)event->data.scalar.tag;
    if (strlen(text) < event->data.scalar.length)
        return REFUSE_AT(reading, line, "a value cannot hold a NUL character");
    /* Otherwise "! grep x" would lose its first word. */
    if (tag && strcmp(tag, YAML_STR_TAG) != 0) {
        (void)REFUSE_AT(reading, line, "YAML reads a leading '!' as a tag, and values are text");
        advise(reading, line);
        return false;
    }
    struct yaml_tree *node = make(reading, YAML_TREE_TEXT, line);
    node->text = allocated(strdup(text));
    node->is_null = event->data.scalar.plain_implicit &&
                    words_have(WORDS("null", "Null", "NULL", "~"), text_of(text));
    node->weight += event->data.scalar.length;
    return weigh(reading, node->weight, line) &&
           attach(reading, node, (const char *)event->data.scalar.anchor, line);
}

static bool take_alias(struct reading *reading, const char *anchor, size_t line)
{
    const json_t *place = json_object_get(reading->anchors, anchor);
    if (!place || !reading->named.items) {
        (void)REFUSE_AT(reading, line,
                        "YAML reads a leading '*' as an alias, and no anchor of that name is "
                        "complete above it");
        advise(reading, line);
        return false;
    }
    const struct yaml_tree *node = reading->named.items[json_integer_value(place)];
    return weigh(reading, node->weight, line) && attach(reading, node, NULL, line);
}

static bool take_event(struct reading *reading, const yaml_event_t *event)
{
    const size_t line = event->start_mark.line + 1;
    const bool is_blank = event->type == YAML_SCALAR_EVENT && event->data.scalar.length == 0;
    const bool is_node = event->type >= YAML_ALIAS_EVENT;
    if (is_node && reading->depth == 0 && is_blank)
        return true;
    if (is_node && reading->depth == 0 && reading->document->root)
        return REFUSE_AT(reading, line, "a second document starts here; give it a file of its own");
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return take_scalar(reading, event, line);
    case YAML_ALIAS_EVENT:
        return take_alias(reading, (const char *)event->data.alias.anchor, line);
    case YAML_SEQUENCE_START_EVENT:
        return open_level(reading, YAML_TREE_LIST, event->data.sequence_start.anchor, line);
    case YAML_MAPPING_START_EVENT:
        return open_level(reading, YAML_TREE_MAP, event->data.mapping_start.anchor, line);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        return reading->depth > 0 && close_level(reading);
    default:
        return true;
    }
}

/* JSON is YAML, but libyaml refuses some of its strings, such as a pair of surrogates. So each
 * string is written anew, with the fewest escapes. Lines keep their numbers. */
static void respell_json(struct buffer *out, struct text rest)
{
    AUTO(buffer) bare = {0};
    for (buffer_add(out, read_part(&rest, '"')); rest.bytes;
         buffer_add(out, read_part(&rest, '"'))) {
        size_t length = 0;
        while (rest.bytes[length] != '"')
            length += rest.bytes[length] == '\\' ? 2 : 1;
        bare.length = 0;
        add_bare(&bare, (struct text){read_bytes(&rest, length + 1).bytes - 1, length + 2});
        buffer_add_byte(out, '"');
        for (struct text text = buffer_text(&bare); text.length > 0;) {
            const size_t size = utf8_length(text.bytes, text.length);
            const struct text character = read_bytes(&text, size ? size : 1);
            if (text_has_byte(TEXT("\"\\"), character.bytes[0]))
                buffer_printf(out, "\\%c", character.bytes[0]);
            else
                add_visible(out, character);
        }
        buffer_add_byte(out, '"');
    }
}

bool yaml_tree_read(struct yaml_tree_document *document, struct text file, const char *name)
{
    AUTO(buffer) respelled = {0};
    if (read_peek(text_trimmed(file)) == '{' && scan_is_flawless(text_trimmed(file))) {
        respell_json(&respelled, file);
        file = text_of(string_of(&respelled));
    }
    struct reading reading = {document, file, name, .anchors = allocated(json_object())};
    yaml_parser_t parser;
    allocated(yaml_parser_initialize(&parser) ? &parser : NULL);
    yaml_parser_set_input_string(&parser, (const unsigned char *)file.bytes, file.length);
    bool is_good = true;
    for (bool has_ended = false; is_good && !has_ended;) {
        yaml_event_t event;
        is_good = yaml_parser_parse(&parser, &event) ? take_event(&reading, &event)
                                                     : refuse_syntax(&reading, &parser);
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    while (reading.depth > 0)
        free_level(&reading.levels[--reading.depth]);
    yaml_parser_delete(&parser);
    json_decref(reading.anchors);
    free(reading.named.items);
    return is_good;
}

const struct yaml_tree *yaml_tree_find(const struct yaml_tree *map, const char *key)
{
    for (size_t i = 0; map && map->kind == YAML_TREE_MAP && i < map->count; i += 2)
        if (strcmp(map->items[i]->text, key) == 0)
            return map->items[i + 1];
    return NULL;
}

bool yaml_tree_is_empty(const struct yaml_tree *node)
{
    return node->kind == YAML_TREE_TEXT && (!node->text[0] || node->is_null);
}
