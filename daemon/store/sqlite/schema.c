#include "daemon/store/sqlite/schema.h"

#include <stddef.h>

#include "daemon/store/sqlite/format_1.def"
#include "daemon/store/sqlite/format_2.def"
#include "daemon/store/sqlite/format_3.def"

/* Each step leads to its format. A new store takes them all, so it is the same as a migrated one.
 */
static const struct {
    int format;
    const char *sql;
} steps[] = {
    {1, format_1},       {2, format_2_tables}, {2, format_2_rows},   {2, format_2_views},
    {3, format_3_terms}, {3, format_3_state},  {3, format_3_tables},
};

bool schema_migrate(sqlite3 *db, int from)
{
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (steps[i].format > from && !sql_execute(db, "%s", steps[i].sql))
            return false;
    return sql_execute(db, "PRAGMA application_id = %d; PRAGMA user_version = %d",
                       STORE_APPLICATION_ID, STORE_FORMAT);
}
