#include "daemon/store/postgres/requests.h"

#include <inttypes.h>

#include "proto/emit.h"

/* clang-format off */
static const char fetch[] =
    "SELECT id, " SQL_NANOS("made") ", method, params FROM ("
    " SELECT *, sum(octet_length(params)) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) AS bytes"
    " FROM requests ORDER BY id LIMIT %d) AS oldest WHERE bytes <= 1048576 ORDER BY id";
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

size_t receipts_list(struct receipts *receipts, uint64_t ticket, struct buffer *ids,
                     struct buffer *refusals)
{
    pthread_mutex_lock(&receipts->mutex);
    const size_t count = receipts->count;
    pthread_mutex_unlock(&receipts->mutex);
    /* A receipt never changes once added, and only this thread changes `settled`. */
    size_t i = receipts->settled;
    for (; i < count && receipts->of[i].ticket <= ticket; i++) {
        const int64_t id = receipts->of[i].id;
        buffer_printf(ids, "%c%" PRId64, ids->length > 0 ? ',' : '{', id);
        if (!receipts->of[i].is_refused)
            continue;
        buffer_printf(refusals, "%c\"%" PRId64 "\":[\"%s\",", refusals->length > 0 ? ',' : '{', id,
                      fault_kind_name(receipts->refusals[i].kind));
        emit_string(refusals, text_of(receipts->refusals[i].message));
        EMIT(refusals, "]");
    }
    if (ids->length > 0)
        EMIT(ids, "}");
    if (refusals->length > 0)
        EMIT(refusals, "}");
    return i - receipts->settled;
}

void receipts_settle(struct receipts *receipts, size_t due)
{
    pthread_mutex_lock(&receipts->mutex);
    receipts->settled += due;
    if (receipts->settled == receipts->count)
        receipts->settled = receipts->count = 0;
    pthread_mutex_unlock(&receipts->mutex);
}
