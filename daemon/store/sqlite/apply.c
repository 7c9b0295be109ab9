#include "daemon/store/sqlite/apply.h"

#include <stdlib.h>

static bool prepare_put(sqlite3 *db, enum relation relation, int rows, sqlite3_stmt **statement)
{
    const struct relation_shape *shape = &relation_shapes[relation];
    struct buffer values = {0};
    for (int row = 0; row < rows; row++) {
        buffer_add(&values, row == 0 ? TEXT("(?") : TEXT(", (?"));
        for (int column = 1; column < shape->columns; column++)
            buffer_add(&values, TEXT(", ?"));
        buffer_add_byte(&values, ')');
    }
    const bool prepared =
        buffer_string(&values) && sql_prepare(db, statement, "INSERT OR REPLACE INTO %s VALUES %s",
                                              shape->name, values.bytes);
    buffer_free(&values);
    return prepared;
}

static bool prepare_delete(sqlite3 *db, enum relation relation, sqlite3_stmt **statement)
{
    const struct relation_shape *shape = &relation_shapes[relation];
    return sql_prepare(db, statement,
                       shape->key_columns == 1 ? "DELETE FROM %s WHERE %s = ?"
                                               : "DELETE FROM %s WHERE %s = ? AND %s = ?",
                       shape->name, shape->column[0].name, shape->column[1].name);
}

bool apply_prepare(struct applier *applier, struct removals *removals)
{
    sqlite3 *db = removals->db;
    applier->db = db;
    applier->removals = removals;
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        if (!prepare_put(db, relation, 1, &applier->of[relation].put) ||
            !prepare_delete(db, relation, &applier->of[relation].delete))
            return false;
    return sql_prepare(db, &applier->trim, "DELETE FROM runs WHERE id = ? AND number < ?");
}

void apply_finalize(struct applier *applier)
{
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++) {
        sqlite3_finalize(applier->of[relation].put);
        sqlite3_finalize(applier->of[relation].put_many);
        sqlite3_finalize(applier->of[relation].delete);
    }
    sqlite3_finalize(applier->trim);
}

/* Binds `count` packed cells to the parameters from `first`. They must outlast the binding. */
static void bind_cells(const char *packed, int count, sqlite3_stmt *statement, int first)
{
    for (int parameter = first; parameter < first + count; parameter++) {
        const struct cell cell = cells_unpack(&packed);
        if (cell.type == CELL_INTEGER)
            sqlite3_bind_int64(statement, parameter, cell.integer);
        else /* Absent text binds NULL. */
            sqlite3_bind_text(statement, parameter, cell.text.bytes, (int)cell.text.length,
                              SQLITE_STATIC);
    }
}

static bool run_with(sqlite3_stmt *statement, const char *cells)
{
    bind_cells(cells, sqlite3_bind_parameter_count(statement), statement, 1);
    return sql_run(statement);
}

static bool put_waiting(struct applier *applier, enum relation relation)
{
    struct relation_statements *statements = &applier->of[relation];
    const int count = statements->waiting_count;
    statements->waiting_count = 0;
    if (count < ROWS_AT_ONCE) {
        for (int row = 0; row < count; row++)
            if (!run_with(statements->put, statements->waiting[row]))
                return false;
        return true;
    }
    if (!statements->put_many && !prepare_put(applier->db, relation, count, &statements->put_many))
        return false;
    const int columns = relation_shapes[relation].columns;
    for (int row = 0; row < count; row++)
        bind_cells(statements->waiting[row], columns, statements->put_many, 1 + row * columns);
    return sql_run(statements->put_many);
}

static int64_t id_of(struct change change)
{
    return cells_unpack(&change.cells).integer;
}

static bool is_removal(struct change change)
{
    return change.relation == RELATION_TIMERS && change.kind == CHANGE_DELETE;
}

static bool is_doomed(const struct applier *applier, struct change change)
{
    if (applier->doomed->length == 0 || !relation_shapes[change.relation].is_of_timer)
        return false;
    const int64_t id = id_of(change);
    return bsearch(&id, applier->doomed->bytes, applier->doomed->length / sizeof id, sizeof id,
                   removals_compare_ids);
}

void apply_list_removals(const struct buffer *batch, bool only_separable, struct buffer *ids)
{
    struct change change;
    for (size_t offset = 0; batch_next(batch, &offset, &change);) {
        const int64_t id = id_of(change);
        if (only_separable ? change.is_separable : is_removal(change))
            buffer_add(ids, (struct text){(const char *)&id, sizeof id});
    }
}

void apply_begin(struct applier *applier, struct buffer *doomed)
{
    applier->doomed = doomed;
    applier->tally = (struct tally){0};
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        applier->of[relation].waiting_count = 0;
    if (doomed->length > 0)
        qsort(doomed->bytes, doomed->length / sizeof(int64_t), sizeof(int64_t),
              removals_compare_ids);
}

/* Order matters only within a relation, so rows can wait to be put together. */
static bool apply_change(struct applier *applier, struct change change)
{
    struct relation_statements *statements = &applier->of[change.relation];
    if (change.kind != CHANGE_PUT)
        return put_waiting(applier, change.relation) &&
               run_with(change.kind == CHANGE_TRIM ? applier->trim : statements->delete,
                        change.cells);
    applier->tally.timers_put += change.relation == RELATION_TIMERS;
    applier->tally.rows_put += relation_shapes[change.relation].is_of_timer;
    statements->waiting[statements->waiting_count++] = change.cells;
    return statements->waiting_count < ROWS_AT_ONCE || put_waiting(applier, change.relation);
}

static bool remove_timers(struct applier *applier, size_t count)
{
    applier->tally.removed += count;
    qsort(applier->removed, count, sizeof *applier->removed, removals_compare_ids);
    return removals_add(applier->removals, applier->removed, count);
}

/* These can come last, because an id is never used again. */
static bool apply_removals(struct applier *applier, const struct buffer *batch)
{
    size_t count = 0;
    struct change change;
    for (size_t offset = 0; batch_next(batch, &offset, &change);) {
        if (!is_removal(change))
            continue;
        applier->removed[count] = id_of(change);
        count = (count + 1) % REMOVALS_AT_ONCE;
        if (count == 0 && !remove_timers(applier, REMOVALS_AT_ONCE))
            return false;
    }
    return remove_timers(applier, count);
}

bool apply_batch(struct applier *applier, const struct buffer *batch)
{
    struct change change;
    for (size_t offset = 0; batch_next(batch, &offset, &change);)
        if (!is_removal(change) && !is_doomed(applier, change) && !apply_change(applier, change))
            return false;
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        if (!put_waiting(applier, relation))
            return false;
    return apply_removals(applier, batch);
}
