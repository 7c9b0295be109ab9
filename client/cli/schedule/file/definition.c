#include "client/cli/schedule/file/definition.h"

#include <stdlib.h>
#include <strings.h>

#include "client/cli/command.h"
#include "client/cli/schedule/words.h"
#include "client/common/format.h"
#include "proto/instant.h"
#include "proto/reader.h"
#include "proto/suggest.h"

static bool is_key(const struct flag *flag)
{
    return flag && !words_have(WORDS("name", "if-exists", "dry-run"), text_of(flag->name));
}

void definition_refuse_unknown(const char *key, const char *const *known)
{
    struct suggestion suggestion = {.typed = text_of(key)};
    for (size_t i = 0; known && known[i]; i++)
        suggestion_offer(&suggestion, known[i]);
    for (size_t i = 0; !known && timer_flags_get(i); i++)
        if (is_key(timer_flags_get(i)))
            suggestion_offer(&suggestion, timer_flags_get(i)->name);
    if (!known)
        suggestion_offer(&suggestion, "command");
    complain("there is no key '%s' here%s", key,
             suggestion.best ? phrase_of("; did you mean '%s'?", suggestion.best).text : "");
    if (!suggestion.best)
        hint(known
                 ? "A file has group, user, defaults and timers. Each timer is indented under "
                   "timers."
                 : "A timer has command, and the flags in 'timerctl set --help' that describe it.");
}

static bool read_command(struct definition *definition, const struct yaml_tree *value)
{
    const bool is_list = value->kind == YAML_TREE_LIST;
    const size_t count = is_list ? value->count : 1;
    if (value->kind == YAML_TREE_TEXT && strpbrk(value->text, " \t\n"))
        return FAIL(false, "command takes a list of words, as in [./sync, --quiet]; for a line "
                           "that a shell reads, write shell instead");
    if (count == 0 || yaml_tree_is_empty(value))
        return FAIL(false, "command is empty; write its words, as in [./sync, --quiet]");
    definition->program = allocated(calloc(count + 1, sizeof *definition->program));
    definition->settings.given.program = definition->program;
    for (size_t i = 0; i < count; i++) {
        definition->program[i] = (is_list ? value->items[i] : value)->text;
        if (!definition->program[i])
            return FAIL(false,
                        "each word of a command is text; quote one that has ':', '[' or '{'");
    }
    return true;
}

/* Takes {KEY: VALUE}, a list of KEY=VALUE, or one of those. */
static bool read_variables(struct definition *definition, const struct flag *flag,
                           const struct yaml_tree *value)
{
    const bool is_map = value->kind == YAML_TREE_MAP;
    if (value->kind == YAML_TREE_TEXT && value->text[0])
        settings_add(&definition->settings, flag, value->text, value->line);
    definition->variables = allocated(calloc(value->count + 1, sizeof *definition->variables));
    for (size_t i = 0; i < value->count; i += is_map ? 2 : 1) {
        const struct yaml_tree *first = value->items[i];
        const char *text = value->items[i + is_map]->text;
        if (!text || (is_map && strchr(first->text, '='))) {
            settings_point_at(definition->settings.file, first->line);
            return FAIL(false, "env takes names and text, as in {PGHOST: db}");
        }
        struct buffer pair = {0};
        buffer_printf(&pair, "%s%s%s", is_map ? first->text : "", is_map ? "=" : "", text);
        settings_add(&definition->settings, flag, string_of(&pair), first->line);
        definition->variables[definition->variable_count++] = pair.bytes;
    }
    return true;
}

/* "tomorrow" or "9:00" would mean another moment each time that the file is applied. */
static bool has_date(const char *text)
{
    struct instant instant;
    if (instant_parse(text_of(text), &instant, &(struct fault){0}))
        return instant.time >= YEAR;
    for (const char *at = text; *at; at++)
        if (strspn(at, "0123456789") == 4)
            return text[0] != '+' && strncasecmp(text, "in ", 3) != 0;
    return false;
}

static bool says(const char *text, const char *const *words)
{
    while (*words && strcasecmp(text, *words) != 0)
        words++;
    return *words != NULL;
}

static bool read_text(struct definition *definition, const struct flag *flag, const char *text,
                      size_t line)
{
    if (!flag->value && says(text, WORDS("false", "no", "off")))
        return true;
    if (!flag->value && !says(text, WORDS("true", "yes", "on")))
        return FAIL(false, "%s takes true or false, not '%s'", flag->name, text);
    if (!text[0] && !words_have(WORDS("payload", "stdin", "on-failure"), text_of(flag->name)))
        return FAIL(false, "%s has no value; give it one, or remove the key", flag->name);
    if (words_have(WORDS("at", "until"), text_of(flag->name)) && !has_date(text))
        return FAIL(false, "%s needs a date in a file, as in '2030-01-31 12:00', not '%s'",
                    flag->name, text);
    if (strcmp(flag->name, "lifetime") == 0 && strcmp(text, "connection") == 0)
        return FAIL(false, "with lifetime connection, the timer would end as soon as it was set");
    settings_add(&definition->settings, flag, text, line);
    return true;
}

static bool read_key(struct definition *definition, const struct yaml_tree *key,
                     const struct yaml_tree *value)
{
    settings_point_at(definition->settings.file, key->line);
    if (strcmp(key->text, "command") == 0)
        return read_command(definition, value);
    const struct flag *flag = timer_flags_find(key->text);
    if (!is_key(flag)) {
        definition_refuse_unknown(key->text, NULL);
        return false;
    }
    if (settings_have(&definition->settings, flag->name))
        return FAIL(false, "%s is given twice; remove one", flag->name);
    if (strcmp(flag->name, "env") == 0)
        return read_variables(definition, flag, value);
    if (value->kind == YAML_TREE_TEXT)
        return read_text(definition, flag, value->text, key->line);
    complain("%s takes one piece of text, not a list or keys", flag->name);
    if (words_have(WORDS("payload", "payload-json"), text_of(flag->name)))
        hint("For JSON, quote it:  payload-json: '{\"size\": 3}'");
    else if (words_have(WORDS("cron", "calendar", "at"), text_of(flag->name)))
        hint("A timer has one schedule, so write one timer for each.");
    else
        hint("Put a value that starts with '[' or '{' in quotes.");
    return false;
}

bool definition_read(struct definition *definition, const struct yaml_tree *map)
{
    definition->map = map;
    if (map->kind != YAML_TREE_MAP && !yaml_tree_is_empty(map)) {
        settings_point_at(definition->settings.file, map->line);
        return FAIL(false, "keys belong here, one a line and indented, as in 'every: 5m'");
    }
    for (size_t i = 0; i < map->count; i += 2)
        if (!read_key(definition, map->items[i], map->items[i + 1]))
            return false;
    return true;
}

void definition_free(struct definition *definition)
{
    while (definition->variable_count > 0)
        free(definition->variables[--definition->variable_count]);
    free(definition->variables);
    free(definition->program);
    settings_free(&definition->settings);
}

bool definition_mentions(const struct definition *definition, const char *flag)
{
    return settings_have(&definition->settings, flag) || yaml_tree_find(definition->map, flag);
}
