#include "daemon/store/postgres/pages.h"

#include <endian.h>

#include "proto/buffer.h"

#define PAGE_ROWS 2048

static struct cell cell_at(const PGresult *page, int row, int column)
{
    const int length = PQgetlength(page, row, column);
    if (length == 0 && PQgetisnull(page, row, column))
        return (struct cell){.type = CELL_NULL};
    const char *value = PQgetvalue(page, row, column);
    const Oid type = PQftype(page, column);
    if (type == TEXT_TYPE)
        return (struct cell){.type = CELL_TEXT, .text = {value, (size_t)length}};
    if (type != BIGINT_TYPE)
        return (struct cell){.type = CELL_OTHER};
    uint64_t integer;
    memcpy(&integer, value, sizeof integer);
    return (struct cell){.type = CELL_INTEGER, .integer = (int64_t)be64toh(integer)};
}

/* Asks for the page that follows `last`, or for the first. */
static bool ask(struct pages *pages, struct sql *sql, enum relation relation, const PGresult *last)
{
    const struct relation_shape *shape = &relation_shapes[relation];
    const bool has_two = shape->key_columns == 2;
    const char *values[2];
    int lengths[2];
    for (int i = 0; last && i < shape->key_columns; i++) {
        values[i] = PQgetvalue(last, PAGE_ROWS - 1, i);
        lengths[i] = PQgetlength(last, PAGE_ROWS - 1, i);
    }
    struct buffer text = {0};
    buffer_printf(&text, "SELECT * FROM %s", shape->name);
    const char *second = has_two ? shape->column[1].name : "";
    if (last)
        buffer_printf(&text, has_two ? " WHERE (%s, %s) > ($1, $2)" : " WHERE %s%s > $1",
                      shape->column[0].name, second);
    buffer_printf(&text, " ORDER BY %s LIMIT %d", has_two ? "1, 2" : "1", PAGE_ROWS);
    const bool is_sent =
        buffer_string(&text) &&
        PQsendQueryParams(sql->connection, text.bytes, last ? shape->key_columns : 0, NULL, values,
                          lengths, (const int[]){BINARY, BINARY}, BINARY);
    buffer_free(&text);
    pages->awaited = &pages->of[relation];
    return is_sent || sql_blame_connection(sql, "cannot read the database");
}

static bool receive(struct pages *pages, struct sql *sql)
{
    struct bookmark *awaited = pages->awaited;
    pages->awaited = NULL;
    if (awaited)
        awaited->next_page = sql_finish(sql, true);
    return !awaited || awaited->next_page;
}

static bool turn(struct pages *pages, struct sql *sql, enum relation relation)
{
    struct bookmark *mark = &pages->of[relation];
    if (!receive(pages, sql) ||
        (!mark->page && !(ask(pages, sql, relation, NULL) && receive(pages, sql))))
        return false;
    PQclear(mark->page);
    *mark = (struct bookmark){.page = mark->next_page};
    return PQntuples(mark->page) < PAGE_ROWS || ask(pages, sql, relation, mark->page);
}

bool pages_read(struct pages *pages, struct sql *sql, enum relation relation, struct row *row)
{
    struct bookmark *mark = &pages->of[relation];
    if ((!mark->page || mark->next_row == PAGE_ROWS) && !turn(pages, sql, relation))
        return false;
    row->count = PQnfields(mark->page);
    row->exists = mark->next_row < PQntuples(mark->page);
    for (int column = 0; row->exists && column < row->count && column < MOST_COLUMNS; column++)
        row->cells[column] = cell_at(mark->page, mark->next_row, column);
    mark->next_row += row->exists;
    return true;
}

void pages_free(struct pages *pages)
{
    for (enum relation relation = 0; relation < RELATION_COUNT; relation++) {
        PQclear(pages->of[relation].page);
        PQclear(pages->of[relation].next_page);
    }
    *pages = (struct pages){0};
}
