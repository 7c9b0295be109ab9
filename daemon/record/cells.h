/* Moves the values of one row, a column at a time, in either direction: from memory into a batch,
 * or from a back end into memory, with checks. So each relation's columns are listed once, in
 * rows.c.
 *
 * Packed, a cell is its type in a byte, then an int64_t or a uint32_t length and text. */
#pragma once

#include "daemon/core/state/space.h"

#define MOST_COLUMNS 24

enum cell_type {
    CELL_NULL,
    CELL_INTEGER,
    CELL_TEXT,
    CELL_OTHER, /* never written, so it is damage */
};

struct cell {
    enum cell_type type;
    int64_t integer;
    struct text text;
};

/* A row that a back end has read. Its text lasts until the next row of the same relation. */
struct row {
    int count;   /* of its relation's columns, even if that is over MOST_COLUMNS */
    bool exists; /* false after the last row */
    struct cell cells[MOST_COLUMNS];
};

struct cells {
    char *packed;          /* where the next cell goes, if packing; the caller has made room */
    const struct row *row; /* if loading */
    int column;            /* the next to be loaded */
    int spoilt;            /* the first loaded column, from 1, whose value cannot be right */
};

struct flag {
    const char *word;
    bool *is_set;
};

/* For a column that is never NULL. */
#define NO_DEFAULT INT64_MIN

/* In these, NULL in the store stands for `usual`, or for absent text. A number that has left its
 * range is packed as the nearest in it, or one imported timer could make a whole store unusable. */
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

/* The words of the flags that are set, with spaces between. Loading clears the others. */
void cells_flags(struct cells *cells, const struct flag flags[], size_t count);

/* Marks the column just loaded as one that cannot be right. */
void cells_refuse(struct cells *cells);

/* Reads the packed cell at `*packed`, and moves past it. */
static inline struct cell cells_unpack(const char **packed)
{
    struct cell cell = {.type = (enum cell_type)(*packed)[0]};
    (*packed)++;
    if (cell.type == CELL_INTEGER) {
        memcpy(&cell.integer, *packed, sizeof cell.integer);
        *packed += sizeof cell.integer;
    } else if (cell.type == CELL_TEXT) {
        uint32_t length;
        memcpy(&length, *packed, sizeof length);
        cell.text = (struct text){*packed + sizeof length, length};
        *packed += sizeof length + length;
    }
    return cell;
}
