#include "daemon/store/sqlite/schema.h"

#include <stdio.h>

/* `timers` is narrow because every column costs each row time and a byte. There are no constraints
 * or indexes beside the keys, for the same reason: loading checks every value. */
static const char format_1[] =
    "CREATE TABLE timers (      -- times are nanoseconds; NULL is the default\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  namespace TEXT,          -- user:UID or group:GID\n"
    "  name TEXT,\n"
    "  clock TEXT,\n"
    "  start TEXT,              -- after, at, every, cron or calendar\n"
    "  first INTEGER,           -- the value of after or at\n"
    "  due INTEGER,             -- on its clock; what remains, if paused off realtime\n"
    "  span INTEGER,            -- the whole of the wait that due ends\n"
    "  flags TEXT,\n"
    "  missed TEXT,\n"
    "  priority INTEGER,\n"
    "  payload TEXT\n"
    ");\n"
    "CREATE TABLE schedules (   -- for timers that need more than a row in timers\n"
    "  id INTEGER PRIMARY KEY REFERENCES timers,\n"
    "  expression TEXT,         -- of cron or calendar\n"
    "  zone TEXT,\n"
    "  every INTEGER,\n"
    "  times INTEGER,\n"
    "  until INTEGER,\n"
    "  grace INTEGER,\n"
    "  jitter INTEGER,\n"
    "  retain INTEGER,\n"
    "  seq INTEGER,\n"
    "  skipped INTEGER,\n"
    "  lag INTEGER,             -- how far jitter or a shift has put off due\n"
    "  jitter_seed INTEGER\n"
    ");\n"
    "CREATE TABLE jobs (        -- for each timer with a queue\n"
    "  id INTEGER PRIMARY KEY REFERENCES timers,\n"
    "  queue TEXT,\n"
    "  lease INTEGER,\n"
    "  backoff INTEGER,\n"
    "  attempts INTEGER,\n"
    "  state TEXT,              -- ready, backoff, assigned or failed\n"
    "  attempt INTEGER,\n"
    "  number INTEGER,          -- of the latest assignment\n"
    "  started INTEGER,\n"
    "  deadline INTEGER,        -- of the backoff, on monotonic\n"
    "  firing_seq INTEGER,\n"
    "  firing_count INTEGER,\n"
    "  firing_skipped INTEGER,\n"
    "  firing_serial INTEGER,\n"
    "  firing_due INTEGER,\n"
    "  firing_late INTEGER,\n"
    "  firing_time INTEGER,\n"
    "  firing_frame INTEGER,\n"
    "  firing_last INTEGER,\n"
    "  last_outcome TEXT,       -- ok, retry, lease_expired or worker_lost\n"
    "  last_started INTEGER,\n"
    "  last_ended INTEGER,\n"
    "  last_result TEXT\n"
    ");\n"
    "CREATE TABLE clocks (\n"
    "  namespace TEXT,\n"
    "  name TEXT,\n"
    "  flags TEXT,\n"
    "  scale INTEGER,           -- in billionths\n"
    "  reading INTEGER,\n"
    "  reading_billionths INTEGER,\n"
    "  since INTEGER,           -- the boottime of that reading\n"
    "  frame INTEGER,\n"
    "  PRIMARY KEY (namespace, name)\n"
    ") WITHOUT ROWID;\n"
    "CREATE TABLE paused_groups (\n"
    "  namespace TEXT,\n"
    "  name TEXT,\n"
    "  PRIMARY KEY (namespace, name)\n"
    ") WITHOUT ROWID;\n"
    "CREATE TABLE anchor (      -- one row: the clocks at the latest commit\n"
    "  id INTEGER PRIMARY KEY,\n"
    "  boot_id TEXT,\n"
    "  boottime INTEGER,        -- the kernel's reading plus the offset\n"
    "  monotonic INTEGER,\n"
    "  realtime INTEGER,        -- the last that was trusted\n"
    "  boottime_offset INTEGER,\n"
    "  monotonic_offset INTEGER,\n"
    "  wall_was_set INTEGER,\n"
    "  id_mark INTEGER,         -- no id in use is greater\n"
    "  serial_mark INTEGER      -- nor any serial or job number\n"
    ");\n"
    "CREATE VIEW overview AS\n"
    "  SELECT timers.id, namespace, name, clock,\n"
    "    CASE WHEN coalesce(flags, '') NOT GLOB '*paused*'\n"
    "          AND coalesce(flags, '') NOT GLOB '*held*'\n"
    "          AND coalesce(flags, '') NOT GLOB '*exhausted*'\n"
    "          AND coalesce(flags, '') NOT GLOB '*withdrawn*'\n"
    "      THEN datetime((due + CASE clock WHEN 'realtime' THEN 0\n"
    "        WHEN 'boottime' THEN realtime - boottime\n"
    "        WHEN 'monotonic' THEN realtime - monotonic END) / 1000000000, 'unixepoch')\n"
    "    END AS due_utc,\n"
    "    every / 1e9 AS every_seconds, expression, flags, queue, state AS job, last_outcome,\n"
    "    payload\n"
    "  FROM timers LEFT JOIN schedules USING (id) LEFT JOIN jobs USING (id), anchor;\n";

/* Step n turns format n into format n + 1. A new store takes every step. */
static const char *const migrations[STORE_FORMAT] = {format_1};

int schema_migrate(sqlite3 *db, int from)
{
    for (int step = from; step < STORE_FORMAT; step++) {
        const int code = sqlite3_exec(db, migrations[step], NULL, NULL, NULL);
        if (code != SQLITE_OK)
            return code;
    }
    char marks[80];
    snprintf(marks, sizeof marks, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             STORE_APPLICATION_ID, STORE_FORMAT);
    return sqlite3_exec(db, marks, NULL, NULL, NULL);
}
