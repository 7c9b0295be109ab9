#include "daemon/store/sqlite/removals.h"

#include <stdlib.h>

#define SET_SIZE 64
/* So few cost no more pages than appending them, and their room is free at once. */
#define DELETED_AT_ONCE 2

bool removals_prepare(struct removals *removals, sqlite3 *db)
{
    removals->db = db;
    for (enum relation relation = 0; relation_shapes[relation].is_of_timer; relation++)
        if (!sql_prepare(db, &removals->delete[relation],
                         "DELETE FROM %s WHERE id BETWEEN ?1 AND ?2 AND ?3 >> (id - ?1) & 1",
                         relation_shapes[relation].name))
            return false;
    return sql_prepare(db, &removals->append, "INSERT INTO removals VALUES (?, ?)");
}

static void end_fold(struct removals *removals)
{
    free(removals->sets);
    removals->sets = NULL;
}

void removals_finalize(struct removals *removals)
{
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++)
        sqlite3_finalize(removals->delete[relation]);
    sqlite3_finalize(removals->append);
    end_fold(removals);
}

static bool delete_set(const struct removals *removals, struct id_set set)
{
    if (set.mask == 0)
        return true;
    const int lowest = __builtin_ctzll(set.mask);
    const int highest = SET_SIZE - 1 - __builtin_clzll(set.mask);
    for (enum relation relation = 0; relation_shapes[relation].is_of_timer; relation++) {
        sqlite3_stmt *delete = removals->delete[relation];
        sqlite3_bind_int64(delete, 1, set.first + lowest);
        sqlite3_bind_int64(delete, 2, set.first + highest);
        sqlite3_bind_int64(delete, 3, (int64_t)(set.mask >> lowest));
        if (!sql_run(delete))
            return false;
    }
    return true;
}

/* It is stored from its lowest id, so that the view `removed` finds a lone one without a search. */
static bool append_set(const struct removals *removals, struct id_set set)
{
    const int lowest = __builtin_ctzll(set.mask);
    sqlite3_bind_int64(removals->append, 1, set.first + lowest);
    sqlite3_bind_int64(removals->append, 2, (int64_t)(set.mask >> lowest));
    return sql_run(removals->append);
}

bool removals_add(struct removals *removals, const int64_t ids[], size_t count)
{
    for (size_t at = 0; at < count;) {
        struct id_set set = {.first = ids[at] - ids[at] % SET_SIZE};
        for (; at < count && ids[at] < set.first + SET_SIZE; at++)
            set.mask |= UINT64_C(1) << (ids[at] - set.first);
        if (!(count <= DELETED_AT_ONCE ? delete_set : append_set)(removals, set))
            return false;
    }
    return true;
}

/* Rows are appended at one end and deleted at the other, so their numbers have no gaps. */
bool removals_count(const struct removals *removals, int64_t *rows)
{
    return sql_ask_number(removals->db,
                          "SELECT (SELECT max(rowid) FROM removals) + 1"
                          "     - (SELECT min(rowid) FROM removals)",
                          rows);
}

/* A set starts with its first id, so this sorts sets too. */
int removals_compare_ids(const void *a, const void *b)
{
    const int64_t one = *(const int64_t *)a;
    const int64_t other = *(const int64_t *)b;
    return (one > other) - (one < other);
}

static bool begin_fold(struct removals *removals)
{
    sqlite3_stmt *query = NULL;
    removals->count = removals->done = 0;
    removals->sets = malloc(REMOVALS_IN_A_FOLD * sizeof *removals->sets);
    if (removals->sets &&
        sql_prepare(removals->db, &query,
                    "SELECT rowid, first, mask FROM removals ORDER BY rowid LIMIT %d",
                    REMOVALS_IN_A_FOLD)) {
        while (sqlite3_step(query) == SQLITE_ROW) {
            removals->last_row = sqlite3_column_int64(query, 0);
            const int64_t lowest = sqlite3_column_int64(query, 1);
            const int place = (int)(lowest & (SET_SIZE - 1));
            removals->sets[removals->count++] =
                (struct id_set){lowest - place, (uint64_t)sqlite3_column_int64(query, 2) << place};
        }
    }
    sqlite3_finalize(query);
    if (removals->count == 0) {
        end_fold(removals);
        return false;
    }
    qsort(removals->sets, removals->count, sizeof *removals->sets, removals_compare_ids);
    return true;
}

/* Moves `*at` past the sets that it deletes. Those with the same first id count as one. */
static bool delete_sets(const struct removals *removals, size_t *at, size_t most)
{
    for (size_t deleted = 0; deleted < most && *at < removals->count; deleted++) {
        struct id_set set = {.first = removals->sets[*at].first};
        for (; *at < removals->count && removals->sets[*at].first == set.first; ++*at)
            set.mask |= removals->sets[*at].mask;
        if (!delete_set(removals, set))
            return false;
    }
    return true;
}

bool removals_fold_some(struct removals *removals, size_t most)
{
    if (!removals_are_folding(removals) && !begin_fold(removals))
        return false;
    size_t at = removals->done;
    if (!sql_execute(removals->db, "BEGIN IMMEDIATE") || !delete_sets(removals, &at, most) ||
        (at == removals->count &&
         !sql_execute(removals->db, "DELETE FROM removals WHERE rowid <= %lld",
                      (long long)removals->last_row)) ||
        !sql_execute(removals->db, "COMMIT")) {
        sql_roll_back(removals->db);
        return false;
    }
    removals->done = at;
    if (at == removals->count)
        end_fold(removals);
    return true;
}
