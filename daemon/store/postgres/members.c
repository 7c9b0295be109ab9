#include "daemon/store/postgres/members.h"

#include <stdlib.h>

#define OWN_VALUES 10
#define MOST_VALUES (OWN_VALUES + 4)

/* The subquery makes the check-in wait for `about`, so that it sees what that has changed. If
 * `about` is empty there is no key, and the function, being strict, is not called. */
/* clang-format off */
static const char check_in[] =
    "WITH about AS MATERIALIZED (%s) SELECT *, " SQL_NANOS("clock_timestamp()")
    " FROM about, check_in((SELECT $1::text FROM about), $2, $3, $4, $5, $6, $7, $8, $9, $10)";
/* clang-format on */

/* Those of the view `membership`, and then the time. */
enum member_column {
    COLUMN_KEY,
    COLUMN_HOST,
    COLUMN_PID,
    COLUMN_VERSION,
    COLUMN_ADDRESS,
    COLUMN_IS_CONNECTED,
    COLUMN_IS_PRESENT,
    COLUMN_IS_ACTIVE,
    COLUMN_PROBLEM,
    COLUMN_NOW,
    COLUMN_COUNT,
};

const struct fleet_member *roster_next(const struct roster *roster,
                                       const struct fleet_member *member)
{
    const struct fleet_member *first = (const void *)roster->members.bytes;
    const size_t index = member ? (size_t)(member - first) + 1 : 0;
    return index < roster->members.length / sizeof *member ? &first[index] : NULL;
}

const struct fleet_member *roster_find(const struct roster *roster, const char *key)
{
    for (const struct fleet_member *member = NULL; (member = roster_next(roster, member));)
        if (strcmp(member->key, key) == 0)
            return member;
    return NULL;
}

void roster_copy(struct roster *copy, const struct roster *roster)
{
    buffer_reset(&copy->members, SIZE_MAX);
    buffer_add(&copy->members, buffer_text(&roster->members));
}

static void read_roster(const PGresult *result, struct roster *roster)
{
    const int first = PQnfields(result) - COLUMN_COUNT;
    buffer_reset(&roster->members, SIZE_MAX);
    for (int row = 0; row < PQntuples(result); row++) {
        const char *cells[COLUMN_COUNT];
        for (int column = 0; column < COLUMN_COUNT; column++)
            cells[column] = PQgetvalue(result, row, first + column);
        struct fleet_member member = {.pid = strtoll(cells[COLUMN_PID], NULL, 10),
                                      .is_connected = cells[COLUMN_IS_CONNECTED][0] == 't',
                                      .is_present = cells[COLUMN_IS_PRESENT][0] == 't',
                                      .is_active = cells[COLUMN_IS_ACTIVE][0] == 't'};
        SQL_COPY(member.key, cells[COLUMN_KEY]);
        SQL_COPY(member.host, cells[COLUMN_HOST]);
        SQL_COPY(member.version, cells[COLUMN_VERSION]);
        SQL_COPY(member.address, cells[COLUMN_ADDRESS]);
        SQL_COPY(member.problem, cells[COLUMN_PROBLEM]);
        roster->now = strtoll(cells[COLUMN_NOW], NULL, 10);
        buffer_add(&roster->members, (struct text){(const char *)&member, sizeof member});
    }
}

PGresult *members_check_in(struct sql *sql, const struct registration *self, const char *about,
                           const char *const *values, struct roster *roster)
{
    const char *all[MOST_VALUES + 1] = {
        self->key,
        self->host,
        self->socket,
        SQL_NUMBER(self->pid),
        TIMERD_VERSION,
        self->address,
        SQL_NUMBER(self->takeover_after),
        SQL_NUMBER(self->max_memory > INT64_MAX ? INT64_MAX : (int64_t)self->max_memory),
        self->login_trouble.message,
        self->unreached.length > 0 && !self->unreached.failed ? self->unreached.bytes : "{}",
    };
    for (size_t i = 0; values[i]; i++)
        all[OWN_VALUES + i] = values[i];
    struct buffer text = {0};
    buffer_printf(&text, check_in, about);
    PGresult *result = sql_query(sql, buffer_string(&text), all);
    buffer_free(&text);
    if (result && PQntuples(result) > 0)
        read_roster(result, roster);
    return result;
}

bool members_leave(struct sql *sql, const struct registration *self)
{
    return sql_do(sql, "DELETE FROM members WHERE host = $1 AND socket = $2",
                  SQL_VALUES(self->host, self->socket));
}
