/* A YAML document as a tree of text, within limits that no file can get round. */
#pragma once

#include "client/common/output.h"
#include "proto/protocol.h"

/* The most that a document may stand for, with its aliases written out. */
#define YAML_TREE_MOST_WEIGHT (64 * MIB)
#define YAML_TREE_MOST_DEPTH 16

enum yaml_tree_kind {
    YAML_TREE_TEXT,
    YAML_TREE_LIST,
    YAML_TREE_MAP, /* its items are keys and values in turn. Keys are text, and none is repeated */
};

struct yaml_tree {
    enum yaml_tree_kind kind;
    size_t line;
    size_t weight; /* about its bytes, with aliases written out */
    char *text;
    bool is_null;                   /* the text is null or ~, with no quotes */
    const struct yaml_tree **items; /* an alias is the node that it names */
    size_t count;
    struct yaml_tree *older; /* all nodes are on one list, so that none is lost */
};

struct yaml_tree_document {
    const struct yaml_tree *root; /* NULL if the file has only comments */
    struct yaml_tree *newest;
};

/* Complains of a fault, with its line. The document is never freed. */
bool yaml_tree_read(struct yaml_tree_document *document, struct text file, const char *name);

/* The value of a key, or NULL. `map` may be NULL, or no map. */
const struct yaml_tree *yaml_tree_find(const struct yaml_tree *map, const char *key);

/* Whether it is null, or text with nothing in it, as after a key that has no value. */
bool yaml_tree_is_empty(const struct yaml_tree *node);
