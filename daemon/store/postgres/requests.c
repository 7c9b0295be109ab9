#include "daemon/store/postgres/requests.h"

#include <inttypes.h>

#include "proto/emit.h"

/* clang-format off */
static const char fetch[] =
    "SELECT id, " SQL_NANOS("made") ", method, params FROM ("
    " SELECT *, sum(octet_length(params)) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS bytes"
    " FROM requests ORDER BY id LIMIT %d) AS oldest WHERE bytes <= 1048576 ORDER BY id";

static const char settle[] =
    "WITH gone AS (DELETE FROM requests WHERE id = ANY ($1::bigint[]) RETURNING *)"
    " INSERT INTO refusals SELECT *, $2::jsonb -> id::text ->> 0, $2::jsonb -> id::text ->> 1"
    " FROM gone WHERE $2::jsonb ? id::text";
/* clang-format on */

PGresult *requests_fetch(struct sql *sql)
{
    return sql_query(sql, sql_format(sql, fetch, MOST_REQUESTS), NULL);
}

void receipts_add(struct receipts *receipts, int64_t id, uint64_t ticket,
                  const struct fault *refusal)
{
    pthread_mutex_lock(&receipts->mutex);
    if (refusal)
        receipts->refusals[receipts->count] = *refusal;
    receipts->of[receipts->count++] = (struct receipt){id, ticket, refusal != NULL};
    pthread_mutex_unlock(&receipts->mutex);
}

size_t receipts_due(struct receipts *receipts, uint64_t ticket)
{
    pthread_mutex_lock(&receipts->mutex);
    size_t end = receipts->settled;
    while (end < receipts->count && receipts->of[end].ticket <= ticket)
        end++;
    pthread_mutex_unlock(&receipts->mutex);
    return end - receipts->settled;
}

/* It needs no lock: a receipt never changes once added, and only this thread changes `settled`. */
bool receipts_save(const struct receipts *receipts, size_t due, struct sql *sql)
{
    struct buffer ids = {0};
    struct buffer refusals = {0};
    EMIT(&ids, "{");
    EMIT(&refusals, "{");
    for (size_t i = receipts->settled; i < receipts->settled + due; i++) {
        const int64_t id = receipts->of[i].id;
        buffer_printf(&ids, "%s%" PRId64, ids.length > 1 ? "," : "", id);
        if (!receipts->of[i].is_refused)
            continue;
        buffer_printf(&refusals, "%s\"%" PRId64 "\":[\"%s\",", refusals.length > 1 ? "," : "", id,
                      fault_kind_name(receipts->refusals[i].kind));
        emit_string(&refusals, text_of(receipts->refusals[i].message));
        EMIT(&refusals, "]");
    }
    EMIT(&ids, "}");
    EMIT(&refusals, "}");
    const bool is_written = buffer_string(&ids) && buffer_string(&refusals);
    const bool is_saved =
        sql_do(sql, is_written ? settle : NULL, SQL_VALUES(ids.bytes, refusals.bytes));
    buffer_free(&ids);
    buffer_free(&refusals);
    return is_saved;
}

void receipts_settle(struct receipts *receipts, size_t due)
{
    pthread_mutex_lock(&receipts->mutex);
    receipts->settled += due;
    if (receipts->settled == receipts->count)
        receipts->settled = receipts->count = 0;
    pthread_mutex_unlock(&receipts->mutex);
}
