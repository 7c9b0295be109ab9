/* Each relation has two buffers of packed rows. The caller goes through one while the thread fills
 * the other, and they trade under the mutex. So memory does not grow with the store. */
#include "daemon/store/sqlite/rows.h"

#include <errno.h>
#include <stdlib.h>

#include "daemon/store/thread.h"

#define PORTION_BYTES (128 * KIB)
/* The first test is made once, and usually saves a search for each row. */
#define UNLESS_REMOVED "WHERE NOT EXISTS (SELECT 1 FROM removed) OR id NOT IN removed"

/* Cells are packed as in cells.h, with a NUL after each text. */
struct portion {
    struct buffer cells;
    bool is_last;
    bool has_failed;
};

struct feed {
    sqlite3_stmt *query;
    struct portion next; /* the thread's, unless it is ready */
    bool is_ready;
    struct fault fault; /* this also keeps what the two threads write in different cache lines */
    int columns;
    struct portion current;
    size_t offset; /* in `current` */
};

struct rows {
    const struct database *database;
    pthread_t thread;
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    bool must_stop;
    struct feed feeds[RELATION_COUNT];
};

static bool pack_value(struct buffer *cells, sqlite3_value *value)
{
    const int type = sqlite3_value_type(value);
    const unsigned char *text = type == SQLITE_TEXT ? sqlite3_value_text(value) : NULL;
    const uint32_t length = text ? (uint32_t)sqlite3_value_bytes(value) : 0;
    char *at = buffer_room(cells, 1 + sizeof(int64_t) + length);
    if (!at)
        return false;
    if (type == SQLITE_INTEGER) {
        at = cells_pack_integer(at, sqlite3_value_int64(value));
    } else if (text) {
        *at++ = CELL_TEXT;
        memcpy(at, &length, sizeof length);
        at = mempcpy(at + sizeof length, text, length + 1);
    } else {
        *at++ = type == SQLITE_NULL ? CELL_NULL : CELL_OTHER;
    }
    cells->length = (size_t)(at - cells->bytes);
    return true;
}

/* The SQL function `pack`, which is handed a row's values more cheaply than they can be asked for.
 */
static void pack_row(sqlite3_context *context, int count, sqlite3_value **values)
{
    struct buffer *cells = sqlite3_value_pointer(values[0], "cells");
    for (int i = 1; i < count; i++)
        if (!pack_value(cells, values[i]))
            sqlite3_result_error_nomem(context);
}

static bool prepare(sqlite3 *db, struct feed *feed, const struct relation_shape *shape)
{
    sqlite3_stmt *all = NULL;
    if (!sql_prepare(db, &all, "SELECT * FROM %s", shape->name))
        return false;
    feed->columns = sqlite3_column_count(all);
    sqlite3_finalize(all);
    struct buffer names = {0};
    for (int column = 0; column < shape->columns; column++)
        buffer_printf(&names, ", %s", shape->column[column].name);
    const bool is_prepared =
        buffer_string(&names) &&
        sql_prepare(db, &feed->query, "SELECT pack(?%s) FROM %s %s ORDER BY %s%s%s", names.bytes,
                    shape->name, shape->is_of_timer ? UNLESS_REMOVED : "", shape->column[0].name,
                    shape->key_columns == 1 ? "" : ", ",
                    shape->key_columns == 1 ? "" : shape->column[1].name);
    buffer_free(&names);
    return is_prepared &&
           sqlite3_bind_pointer(feed->query, 1, &feed->next.cells, "cells", NULL) == SQLITE_OK;
}

static bool fill(const struct database *database, struct feed *feed, enum relation relation)
{
    if (!feed->query && !prepare(database->db, feed, &relation_shapes[relation]))
        return database_refuse(database, &feed->fault);
    int code = SQLITE_ROW;
    for (feed->next.cells.length = 0;
         code == SQLITE_ROW && feed->next.cells.length < PORTION_BYTES;)
        code = sqlite3_step(feed->query);
    feed->next.is_last = code != SQLITE_ROW;
    return code == SQLITE_ROW || code == SQLITE_DONE || database_refuse(database, &feed->fault);
}

static void *read_ahead(void *argument)
{
    struct rows *rows = argument;
    sqlite3_create_function(rows->database->db, "pack", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL,
                            pack_row, NULL, NULL);
    pthread_mutex_lock(&rows->mutex);
    while (!rows->must_stop) {
        enum relation relation = 0;
        while (relation < RELATION_COUNT && rows->feeds[relation].is_ready)
            relation++;
        if (relation == RELATION_COUNT) {
            pthread_cond_wait(&rows->changed, &rows->mutex);
            continue;
        }
        struct feed *feed = &rows->feeds[relation];
        pthread_mutex_unlock(&rows->mutex);
        const bool is_sound = fill(rows->database, feed, relation);
        pthread_mutex_lock(&rows->mutex);
        feed->next.has_failed = !is_sound;
        feed->is_ready = true;
        pthread_cond_broadcast(&rows->changed);
    }
    pthread_mutex_unlock(&rows->mutex);
    return NULL;
}

struct rows *rows_begin(const struct database *database, struct fault *fault)
{
    struct rows *rows = malloc(sizeof *rows);
    if (rows) {
        *rows = (struct rows){database, .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
        if (thread_start(&rows->thread, "timerd-load", read_ahead, rows))
            return rows;
    }
    fault_set(fault, FAULT_LIMIT, NULL,
              "cannot start the store's thread: %s; raise the limits on threads and memory",
              strerror(errno));
    free(rows);
    return NULL;
}

static void take_next(struct rows *rows, struct feed *feed)
{
    pthread_mutex_lock(&rows->mutex);
    while (!feed->is_ready)
        pthread_cond_wait(&rows->changed, &rows->mutex);
    const struct portion spent = feed->current;
    feed->current = feed->next;
    feed->next = spent;
    feed->offset = 0;
    /* So the thread leaves it alone from now on. */
    feed->is_ready = feed->current.is_last || feed->current.has_failed;
    pthread_mutex_unlock(&rows->mutex);
    pthread_cond_broadcast(&rows->changed);
}

bool rows_next(struct rows *rows, enum relation relation, struct row *row, struct fault *fault)
{
    struct feed *feed = &rows->feeds[relation];
    const struct portion *portion = &feed->current;
    if (feed->offset == portion->cells.length && !portion->is_last)
        take_next(rows, feed);
    if (portion->has_failed) {
        *fault = feed->fault;
        return false;
    }
    row->count = feed->columns;
    row->exists = feed->offset < portion->cells.length;
    if (!row->exists)
        return true;
    const char *packed = portion->cells.bytes + feed->offset;
    for (struct cell *cell = row->cells, *end = cell + relation_shapes[relation].columns;
         cell < end; cell++) {
        *cell = cells_unpack(&packed);
        packed += cell->type == CELL_TEXT;
    }
    feed->offset = (size_t)(packed - portion->cells.bytes);
    return true;
}

void rows_end(struct rows *rows)
{
    if (!rows)
        return;
    pthread_mutex_lock(&rows->mutex);
    rows->must_stop = true;
    pthread_mutex_unlock(&rows->mutex);
    pthread_cond_broadcast(&rows->changed);
    pthread_join(rows->thread, NULL);
    for (struct feed *feed = rows->feeds; feed < rows->feeds + RELATION_COUNT; feed++) {
        sqlite3_finalize(feed->query);
        buffer_free(&feed->next.cells);
        buffer_free(&feed->current.cells);
    }
    free(rows);
}
