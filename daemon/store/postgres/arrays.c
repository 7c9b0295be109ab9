#include "daemon/store/postgres/arrays.h"

#include <endian.h>
#include <stdlib.h>

#include "daemon/store/postgres/sql.h"
#include "proto/protocol.h"

#define MOST_CHANGES 50000
#define MOST_BYTES (16 * MIB)
#define KEPT_BYTES (2 * MIB)

#define NULL_LENGTH UINT32_MAX
/* An array starts with five words: dimensions, flags, type, length and first index. */
#define LENGTH_OFFSET 12

/* A statement may touch a row only once, so changes are sorted, and the last for each row taken. */
struct entry {
    int64_t id; /* of its timer, or 0 for none */
    /* In a list, twice the row's number. A trim has one less, since it spares its own number. */
    uint64_t rank;
    struct change change;
};

static int compare_texts(struct text one, struct text other)
{
    if (one.length != other.length)
        return one.length < other.length ? -1 : 1;
    return one.length > 0 ? memcmp(one.bytes, other.bytes, one.length) : 0;
}

static int compare_keys(const struct entry *one, const struct entry *other)
{
    const enum relation relation = one->change.relation;
    if (one->id != other->id)
        return one->id < other->id ? -1 : 1;
    if (relation != other->change.relation)
        return relation < other->change.relation ? -1 : 1;
    if (one->rank != other->rank)
        return one->rank > other->rank ? -1 : 1;
    const struct relation_shape *shape = &relation_shapes[relation];
    const char *cells[] = {one->change.cells, other->change.cells};
    int order = 0;
    for (int i = 0; shape->column[0].type == CELL_TEXT && i < shape->key_columns && !order; i++)
        order = compare_texts(cells_unpack(&cells[0]).text, cells_unpack(&cells[1]).text);
    return order;
}

/* The latest change to a key comes first. */
static int compare_entries(const void *a, const void *b)
{
    const struct entry *one = a;
    const struct entry *other = b;
    const int order = compare_keys(one, other);
    return order ? order : one->change.cells > other->change.cells ? -1 : 1;
}

static char *put_word(char *at, uint32_t word)
{
    word = htobe32(word);
    return mempcpy(at, &word, sizeof word);
}

static char *put_cell(char *at, struct cell cell)
{
    const uint64_t integer = htobe64((uint64_t)cell.integer);
    if (cell.type == CELL_INTEGER)
        return mempcpy(put_word(at, sizeof integer), &integer, sizeof integer);
    if (cell.type == CELL_TEXT)
        return mempcpy(put_word(at, (uint32_t)cell.text.length), cell.text.bytes, cell.text.length);
    return put_word(at, NULL_LENGTH);
}

/* Where one more element of at most `size` bytes goes; NULL if out of memory. */
static char *begin_element(struct buffer *array, uint32_t type, size_t size)
{
    const uint32_t header[] = {htobe32(1), 0, htobe32(type), 0, htobe32(1)};
    if (array->length == 0)
        buffer_add(array, (struct text){(const char *)header, sizeof header});
    char *at = buffer_room(array, size);
    if (!at || array->failed)
        return NULL;
    uint32_t length;
    memcpy(&length, array->bytes + LENGTH_OFFSET, sizeof length);
    put_word(array->bytes + LENGTH_OFFSET, be32toh(length) + 1);
    return at;
}

static void add_id(struct buffer *array, int64_t id)
{
    char *at = begin_element(array, BIGINT_TYPE, 4 + sizeof id);
    if (at)
        array->length = (size_t)(put_cell(at, (struct cell){.type = CELL_INTEGER, .integer = id}) -
                                 array->bytes);
}

static void add_row(struct arrays *arrays, enum save_part part, struct change change)
{
    const struct relation_shape *shape = &relation_shapes[change.relation];
    struct buffer *array = &arrays->of[save_index(change.relation, part)];
    const int given = part == SAVE_DROPPED ? shape->key_columns : shape->columns;
    struct cell cells[MOST_COLUMNS];
    size_t size = 8;
    for (int i = 0; i < shape->columns; i++) {
        cells[i] = i < given ? cells_unpack(&change.cells) : (struct cell){.type = CELL_NULL};
        size += 16 + cells[i].text.length;
    }
    char *start = begin_element(array, arrays->row_types[change.relation], size);
    if (!start)
        return;
    char *at = put_word(start + 4, (uint32_t)shape->columns);
    for (int i = 0; i < shape->columns; i++) {
        at = put_word(at, shape->column[i].type == CELL_TEXT ? TEXT_TYPE : BIGINT_TYPE);
        at = put_cell(at, cells[i]);
    }
    put_word(start, (uint32_t)(at - start - 4));
    array->length = (size_t)(at - array->bytes);
}

/* Ids rise, so most new rows are known to be new, and are spared the search for an old one. */
static void add_change(struct arrays *arrays, const struct entry *entry)
{
    const enum relation relation = entry->change.relation;
    const bool is_beyond =
        save_takes_ids(relation, SAVE_DROPPED) && entry->id > arrays->highest_ids[relation];
    if (entry->change.kind == CHANGE_PUT) {
        add_row(arrays, is_beyond ? SAVE_ADDED : SAVE_PUT, entry->change);
        if (is_beyond)
            arrays->highest_ids[relation] = entry->id;
    } else if (!save_takes_ids(relation, SAVE_DROPPED)) {
        add_row(arrays, SAVE_DROPPED, entry->change);
    } else if (!is_beyond) {
        add_id(&arrays->of[save_index(relation, SAVE_DROPPED)], entry->id);
    }
}

/* `save` trims before it puts, so a row that a later trim would take is left out. A list is sorted
 * from its highest number down, so the trims that cover a row all come before it. */
static void add_sorted(struct arrays *arrays, const struct entry *entries, size_t count)
{
    int64_t gone_id = -1;
    const char *latest_trim = NULL; /* where it is in the batch */
    for (const struct entry *entry = entries; entry < entries + count; entry++) {
        const struct change change = entry->change;
        if (latest_trim &&
            (entry[-1].id != entry->id || entry[-1].change.relation != change.relation))
            latest_trim = NULL;
        if (entry->id == gone_id || (entry > entries && compare_keys(entry - 1, entry) == 0) ||
            (latest_trim && latest_trim > change.cells))
            continue;
        add_change(arrays, entry);
        if (change.kind == CHANGE_TRIM)
            latest_trim = change.cells;
        if (change.relation == RELATION_TIMERS && change.kind == CHANGE_DELETE)
            gone_id = entry->id;
    }
}

static struct entry entry_of(struct change change)
{
    struct entry entry = {.change = change};
    if (relation_shapes[change.relation].is_of_timer)
        entry.id = cells_unpack(&change.cells).integer;
    if (save_is_list(change.relation))
        entry.rank =
            2 * (uint64_t)cells_unpack(&change.cells).integer - (change.kind == CHANGE_TRIM);
    return entry;
}

bool arrays_fill(struct arrays *arrays, const struct buffer *batch, size_t *offset)
{
    struct buffer *entries = &arrays->entries;
    buffer_reset(entries, KEPT_BYTES);
    const size_t start = *offset;
    size_t count = 0;
    for (struct change change;
         count < MOST_CHANGES && *offset - start < MOST_BYTES && batch_next(batch, offset, &change);
         count++) {
        const struct entry entry = entry_of(change);
        buffer_add(entries, (struct text){(const char *)&entry, sizeof entry});
    }
    if (entries->failed)
        return false;

    for (int i = 0; i < SAVE_ARRAYS; i++)
        buffer_reset(&arrays->of[i], KEPT_BYTES);
    if (count > 0) {
        qsort(entries->bytes, count, sizeof(struct entry), compare_entries);
        add_sorted(arrays, (const struct entry *)(void *)entries->bytes, count);
    }
    for (int i = 0; i < SAVE_ARRAYS; i++)
        if (arrays->of[i].failed)
            return false;
    return true;
}

void arrays_free(struct arrays *arrays)
{
    for (int i = 0; i < SAVE_ARRAYS; i++)
        buffer_free(&arrays->of[i]);
    buffer_free(&arrays->entries);
}
