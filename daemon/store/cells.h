/* Moves the values of one row, a column at a time, in either direction: from memory into a batch,
 * or from SQLite into memory, with checks. So each relation's columns are listed once, in rows.c.
 *
 * Packed, a cell is its SQLite type in a byte, then an int64_t or a uint32_t length and text. */
#pragma once

#include <sqlite3.h>

#include "daemon/core/space.h"

struct cells {
    char *packed;       /* where the next cell goes, if packing; the caller has made room */
    sqlite3_stmt *row;  /* if loading */
    int column;         /* the next to be loaded */
    const char *spoilt; /* the first loaded column whose value cannot be right */
};

struct flag {
    const char *word;
    bool *is_set;
};

/* For a column that is never NULL. */
#define NO_DEFAULT INT64_MIN

/* In these, NULL in the store stands for `usual`, or for absent text. */
void cells_integer(struct cells *cells, int64_t *value, int64_t usual, int64_t least, int64_t most);
void cells_text(struct cells *cells, struct text *text, size_t longest);

/* A number from 0 to `most`. */
void cells_count(struct cells *cells, uint64_t *count, int64_t usual, int64_t most);

/* Any 64 bits; NULL for none set. */
void cells_bits(struct cells *cells, uint64_t *bits);

void cells_bool(struct cells *cells, bool *value);
void cells_json(struct cells *cells, struct text *json, size_t longest);
void cells_namespace(struct cells *cells, struct space_key *key);

/* The word for an enum's value. `words[0]` is stored as NULL if it is empty; others that are empty
 * are never stored. Gives the value, as it was or as loaded. */
unsigned cells_word(struct cells *cells, unsigned value, const char *const words[], size_t count);

/* The words of the flags that are set, with spaces between. */
void cells_flags(struct cells *cells, const struct flag flags[], size_t count);

/* Marks the column just loaded as one that cannot be right. */
void cells_refuse(struct cells *cells);

/* Binds `count` packed cells to the parameters from `first`. They must outlast the binding. */
void cells_bind(const char *packed, int count, sqlite3_stmt *statement, int first);

/* The value of the first packed cell, which must be an integer. */
int64_t cells_first_integer(const char *packed);
