#include "client/cli/schedule/file/definition.h"

#include <stdlib.h>
#include <strings.h>

#include "client/cli/schedule/words.h"
#include "proto/instant.h"
#include "proto/reader.h"

static bool is_key(const struct flag *flag)
{
    return flag &&
           !words_have(WORDS("name", "if-exists", "dry-run", "source"), text_of(flag->name));
}

/* What other schedulers call timerd's keys. */
static const struct {
    const char *theirs;
    const char *ours;
} synonyms[] = {
    {"schedule crontab", "'cron' or 'calendar'"},
    {"timezone time-zone time_zone zone", "'tz'"},
    {"timeout time-limit time_limit", "'kill-after'"},
    {"retries retry max-retries max_retries", "'attempts', which counts the first try too"},
    {"interval period frequency", "'every'"},
    {"cwd dir directory workdir working-directory working_directory working_dir", "'chdir'"},
    {"enabled enable active", "'paused', with the opposite value"},
    {"disabled suspend", "'paused'"},
    {"environment variables", "'env'"},
    {"run cmd exec job args", "'script', or 'command' for a list of words"},
    {"needs depends-on depends_on", "'follows'"},
    {"if condition", "'only-if'"},
    {"mailto notify", "'on-failure'"},
    {"user group", "it at the top of the file, for all of its timers"},
};

static const char *synonym_of(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        for (struct text rest = text_of(synonyms[i].theirs); rest.length > 0;)
            if (text_is_word(read_word(&rest), key))
                return synonyms[i].ours;
    return NULL;
}

static bool is_named_as_key(const char *variable)
{
    return strcmp(variable, "command") == 0 || is_key(timer_flags_find(variable));
}

void definition_spell_variables(json_t *keys)
{
    json_auto_t *list = allocated(json_array());
    bool is_needed = false;
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(keys, "env"), name, value) {
        is_needed |= is_named_as_key(name);
        json_array_append_new(list,
                              allocated(json_sprintf("%s=%s", name, json_string_value(value))));
    }
    if (is_needed)
        json_object_set(keys, "env", list);
}

void definition_refuse_unknown(const char *key, const char *const *known)
{
    if (!known && synonym_of(key)) {
        complain("there is no key '%s' here; write %s", key, synonym_of(key));
        return;
    }
    struct suggestion suggestion = {.typed = text_of(key)};
    for (size_t i = 0; known && known[i]; i++)
        suggestion_offer(&suggestion, known[i]);
    for (size_t i = 0; !known && timer_flags_get(i); i++)
        if (is_key(timer_flags_get(i)))
            suggestion_offer(&suggestion, timer_flags_get(i)->name);
    if (!known)
        suggestion_offer(&suggestion, "command");
    complain("there is no key '%s' here%s", key, command_suggest(&suggestion).text);
    if (!suggestion.best && !known)
        hint("A timer has command, and the flags in 'timerctl set --help' that describe it.");
    struct phrase list = {""};
    for (size_t i = 0; known && known[i]; i++)
        list = phrase_of("%s%s%s", list.text, !i ? "" : known[i + 1] ? ", " : " and ", known[i]);
    if (!suggestion.best && known)
        hint("The keys here are %s. Check the indentation too.", list.text);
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
    char **words = allocated(calloc(count + 1, sizeof *words));
    definition->settings.given.program = words;
    for (size_t i = 0; i < count; i++) {
        words[i] = (is_list ? value->items[i] : value)->text;
        if (!words[i])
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
    for (size_t i = 0; i < value->count; i += is_map ? 2 : 1) {
        const struct yaml_tree *first = value->items[i];
        const char *text = value->items[i + is_map]->text;
        settings_point_at(definition->settings.file, first->line);
        if (is_map && is_named_as_key(first->text))
            return FAIL(false,
                        "%s is a key of the timer, but is indented under env; for a variable "
                        "of that name, write env as a list, as in [%s=VALUE]",
                        first->text, first->text);
        if (!text || (is_map && strchr(first->text, '=')))
            return FAIL(false, "env takes names and text, as in {PGHOST: db}");
        if (value->items[i + is_map]->is_null && text[0] != '~')
            return FAIL(false, "a variable cannot be null; remove it, or put the word in quotes");
        settings_add(&definition->settings, flag,
                     is_map ? string_printf("%s=%s", first->text, text) : text, first->line);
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

bool definition_read_switch(const char *key, const char *text, bool *is_on)
{
    *is_on = says(text, WORDS("true", "yes", "on"));
    return *is_on || says(text, WORDS("false", "no", "off")) ||
           FAIL(false, "%s takes true or false, not '%s'", key, text);
}

static bool read_text(struct definition *definition, const struct flag *flag, const char *text,
                      size_t line)
{
    bool is_on = true;
    if (!flag->value && !definition_read_switch(flag->name, text, &is_on))
        return false;
    if (!is_on)
        return true;
    if (!text[0] && !words_have(WORDS("payload", "stdin", "on-failure", "on-recovery", "only-if"),
                                text_of(flag->name)))
        return FAIL(false, "%s has no value; give it one, or remove the key", flag->name);
    if (words_have(WORDS("at", "start", "until"), text_of(flag->name)) && !has_date(text))
        return FAIL(false, "%s needs a date in a file, as in '2030-01-31 12:00', not '%s'",
                    flag->name, text);
    if (strcmp(flag->name, "lifetime") == 0 && strcmp(text, "connection") == 0)
        return FAIL(false, "with lifetime connection, the timer would end as soon as it was set");
    settings_add(&definition->settings, flag, text, line);
    return true;
}

/* A list may hold lists, so that timers can add dates of their own to a shared one.
 * NOLINTNEXTLINE(misc-no-recursion): as deep as the tree's limits allow. */
static bool read_list(struct definition *definition, const struct flag *flag,
                      const struct yaml_tree *value, size_t line, size_t depth)
{
    if (value->kind == YAML_TREE_TEXT)
        return read_text(definition, flag, value->text, line);
    if (value->kind == YAML_TREE_MAP || depth == YAML_TREE_MOST_DEPTH)
        return FAIL(false, "%s takes text, or a list of it; quote an item that has ': '",
                    flag->name);
    for (size_t i = 0; i < value->count; i++)
        if (!read_list(definition, flag, value->items[i], line, depth + 1))
            return false;
    return true;
}

/* In a path, ~ is the home folder, and null is a value of JSON. */
static bool is_unset(const char *key, const struct yaml_tree *value)
{
    if (strcmp(key, "description") == 0)
        return yaml_tree_is_empty(value);
    return value->is_null &&
           (value->text[0] == '~' ? strcmp(key, "chdir") != 0 : strcmp(key, "payload-json") != 0);
}

static bool read_key(struct definition *definition, const struct yaml_tree *key,
                     const struct yaml_tree *value)
{
    settings_point_at(definition->settings.file, key->line);
    if (strcmp(key->text, "command") == 0)
        return value->is_null || read_command(definition, value);
    const struct flag *flag = timer_flags_find(key->text);
    if (!is_key(flag)) {
        definition_refuse_unknown(key->text, NULL);
        return false;
    }
    if (settings_have(&definition->settings, flag->name))
        return FAIL(false, "%s is given twice; remove one", flag->name);
    if (is_unset(flag->name, value))
        return true;
    if (strcmp(flag->name, "env") == 0)
        return read_variables(definition, flag, value);
    if (value->kind == YAML_TREE_TEXT || flag->is_list)
        return read_list(definition, flag, value, key->line, 0);
    complain("%s takes one piece of text, not a list or keys", flag->name);
    if (words_have(WORDS("payload", "payload-json"), text_of(flag->name)))
        hint("For JSON, quote it:  payload-json: '{\"size\": 3}'");
    else if (words_have(WORDS("at", "follows"), text_of(flag->name)))
        hint("A timer has one of those, so write one timer for each.");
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

bool definition_mentions(const struct definition *definition, const char *flag)
{
    const struct yaml_tree *map = definition->map;
    for (size_t i = 0; map && i < map->count; i += 2) {
        const struct flag *found = timer_flags_find(map->items[i]->text);
        if (found && strcmp(found->name, flag) == 0)
            return true;
    }
    return false;
}
