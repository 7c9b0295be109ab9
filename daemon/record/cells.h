/* Moves the values of one row in either direction: from a struct into a batch, or from a back end
 * into a struct, with checks. A column says where in the struct its value is, and which values can
 * be right, so each is described once, in relation.c.
 *
 * NULL stands for a column's default, or for absent text. Packed, a cell is its type in a byte,
 * then an int64_t, or a uint32_t length and text. */
#pragma once

#include "proto/buffer.h"
#include "proto/param.h"

#define MOST_COLUMNS 64
#define LONGEST_ENTRY 128 /* of a list, in bytes */

enum cell_type {
    CELL_NULL,
    CELL_INTEGER,
    CELL_TEXT,
    CELL_OTHER,  /* never written, so it is damage */
    CELL_UNSAID, /* in an import, a column that is not exported: its member stays as it is */
};

struct cell {
    enum cell_type type;
    int64_t integer;
    struct text text;
};

/* A row that a back end has read. Each text is followed by a NUL, and lasts until the next row of
 * the same relation. */
struct row {
    int count;   /* of its relation's columns, even if that is over MOST_COLUMNS */
    bool exists; /* false after the last row */
    struct cell cells[MOST_COLUMNS];
};

/* How the struct holds a column's value. */
enum member_kind {
    MEMBER_NUMBER,    /* an integer, a bool, or an enum that is stored as its word */
    MEMBER_COUNT,     /* a uint64_t */
    MEMBER_TEXT,      /* a struct text */
    MEMBER_STRING,    /* a pointer to text that ends in a NUL */
    MEMBER_LIST,      /* a pointer to structs, left for the loader to make with cells_load_list */
    MEMBER_CHARS,     /* an array, which ends in a NUL unless it is full */
    MEMBER_FLAGS,     /* several bools, stored as the words of those that are set */
    MEMBER_NAMESPACE, /* a struct space_key */
    MEMBER_ZONE,      /* stored as its name, and left for the loader to look up */
};

struct flag {
    const char *word; /* NULL after the last */
    size_t offset;
};

/* A list is one text, since it is always read and written whole. Commas part its entries, spaces
 * part their fields, and "-" is NULL: "7 1 - paused,9 2 - late". */
struct list_shape {
    const struct column *fields; /* numbers and words */
    int field_count;
    size_t entry_size;
    ptrdiff_t count_offset; /* from the pointer to the uint32_t that counts the entries */
    size_t most;
};

struct column {
    const char *name;
    enum cell_type type; /* integer or text */
    enum member_kind kind;
    size_t offset;
    size_t size;
    const struct flag *flags;
    const struct list_shape *list;
    struct param rule; /* its type, range, words and default. If required, it is never NULL */
};

/* These two give the end of what they packed. The caller has made room. A number that has left its
 * range is packed as the nearest in it, or one imported timer could make a whole store unusable. */
char *cells_pack(char *packed, const struct column *columns, int count, const void *source);
char *cells_pack_integer(char *packed, int64_t integer);

/* Gives the first column whose value cannot be right, or NULL. Text is borrowed from the row. */
const struct column *cells_load(const struct row *row, const struct column *columns, int count,
                                void *target);

/* Puts the list's entries in `entries`. False if one cannot be right, or if `entries` has failed.
 */
bool cells_load_list(struct text text, const struct list_shape *list, struct buffer *entries);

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
