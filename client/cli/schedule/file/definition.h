/* The keys of one timer in a schedule file, or of its defaults, as the flags of those names. */
#pragma once

#include "client/cli/schedule/file/yaml_tree.h"
#include "client/cli/schedule/settings.h"

/* Start zeroed, except for what `settings` says of the file. */
struct definition {
    struct settings settings;
    const struct yaml_tree *map;
    char **program; /* its words are the tree's */
    char **variables;
    size_t variable_count;
};

/* Complains of the first fault. A switch that is turned off is left out. */
bool definition_read(struct definition *definition, const struct yaml_tree *map);
void definition_free(struct definition *definition);

/* Whether the map has that flag's key, in either spelling, even if it is turned off. */
bool definition_mentions(const struct definition *definition, const char *flag);

/* Complains that `key` is not one of `known` or, if that is NULL, a timer's key. */
void definition_refuse_unknown(const char *key, const char *const *known);
