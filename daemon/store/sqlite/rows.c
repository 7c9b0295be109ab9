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
    int columns;
    bool is_last;
    bool has_failed;
};

struct feed {
    sqlite3_stmt *query;
    struct portion next; /* the thread's, unless it is ready */
    bool is_ready;
    struct fault fault;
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
    const bool is_text = type != SQLITE_NULL && type != SQLITE_INTEGER;
    const unsigned char *text = is_text ? sqlite3_value_text(value) : NULL;
    const uint32_t length = text ? (uint32_t)sqlite3_value_bytes(value) : 0;
    char *at = buffer_room(cells, 1 + sizeof(int64_t) + length);
    if (!at)
        return false;
    if (type == SQLITE_INTEGER) {
        at = cells_pack_integer(at, sqlite3_value_int64(value));
    } else if (type == SQLITE_TEXT && text) {
        *at++ = CELL_TEXT;
        at = mempcpy(mempcpy(at, &length, sizeof length), text, length + 1);
    } else {
        *at++ = is_text ? CELL_OTHER : CELL_NULL;
    }
    cells->length = (size_t)(at - cells->bytes);
    return true;
}

static int columns_of(const struct portion *portion)
{
    return portion->columns < MOST_COLUMNS ? portion->columns : MOST_COLUMNS;
}

static bool fill(const struct database *database, struct feed *feed, enum relation relation)
{
    const struct relation_shape *shape = &relation_shapes[relation];
    if (!feed->query && !sql_prepare(database->db, &feed->query, "SELECT * FROM %s %s ORDER BY %s",
                                     shape->name, shape->is_of_timer ? UNLESS_REMOVED : "",
                                     shape->key_columns == 1 ? "1" : "1, 2"))
        return database_refuse(database, &feed->fault);
    /* A copy, since the caller keeps using what lies beside it. */
    sqlite3_stmt *query = feed->query;
    struct portion portion = {feed->next.cells, .columns = sqlite3_column_count(query)};
    const int columns = columns_of(&portion);
    int code = SQLITE_ROW;
    portion.cells.length = 0;
    while (portion.cells.length < PORTION_BYTES && !portion.cells.failed &&
           (code = sqlite3_step(query)) == SQLITE_ROW)
        for (int column = 0; column < columns; column++)
            if (!pack_value(&portion.cells, sqlite3_column_value(query, column)))
                break;
    portion.is_last = code != SQLITE_ROW;
    feed->next = portion;
    if (portion.cells.failed)
        return REFUSE_NO_MEMORY(&feed->fault);
    return code == SQLITE_ROW || code == SQLITE_DONE || database_refuse(database, &feed->fault);
}

static void *read_ahead(void *argument)
{
    struct rows *rows = argument;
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
    row->count = portion->columns;
    row->exists = feed->offset < portion->cells.length;
    if (!row->exists)
        return true;
    const char *packed = portion->cells.bytes + feed->offset;
    for (struct cell *cell = row->cells, *end = cell + columns_of(portion); cell < end; cell++) {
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
