/* The keys of one timer in a schedule file, or of its defaults, as the flags of those names. */
#pragma once

#include <jansson.h>

#include "client/cli/schedule/file/yaml_tree.h"
#include "client/cli/schedule/settings.h"

/* Start zeroed, except for what `settings` says of the file. */
struct definition {
    struct settings settings;
    const struct yaml_tree *map;
};

/* Complains of the first fault. A key that is null, or a switch that is off, is left out. */
bool definition_read(struct definition *definition, const struct yaml_tree *map);

/* Whether the map has that flag's key, in either spelling, even if it is turned off. */
bool definition_mentions(const struct definition *definition, const char *flag);

/* Reads true, false or their like. Complains, naming the key, of anything else. */
bool definition_read_switch(const char *key, const char *text, bool *is_on);

/* For writing a timer's keys: makes a list of its `env`, if a variable is named as a key is. */
void definition_spell_variables(json_t *keys);

/* Complains that `key` is not one of `known` or, if that is NULL, a timer's key. */
void definition_refuse_unknown(const char *key, const char *const *known);
