PRAGMA application_id = 1953329764;
PRAGMA user_version = 2;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE timers (      -- times are nanoseconds; NULL is the default
  id INTEGER PRIMARY KEY,
  namespace TEXT,          -- user:UID or group:GID
  name TEXT,
  clock TEXT,
  start TEXT,              -- after, at, every, cron or calendar
  first INTEGER,           -- the value of after or at
  due INTEGER,             -- on its clock; what remains, if paused off realtime
  span INTEGER,            -- the whole of the wait that due ends
  flags TEXT,
  missed TEXT,
  priority INTEGER,
  payload TEXT
, queue TEXT);
INSERT INTO timers VALUES(1,'group:4294967295','plain','realtime','calendar',0,1799020800000000000,259200000000000,NULL,NULL,NULL,NULL,NULL);
INSERT INTO timers VALUES(1048577,'user:1','plain','boottime','after',3600000000000,7200000000000,3600000000000,NULL,NULL,NULL,NULL,NULL);
INSERT INTO timers VALUES(1048578,'user:1','dated','realtime','at',1798934400000000000,1798934400000000000,172800000000000,NULL,'all',-128,NULL,NULL);
INSERT INTO timers VALUES(1048579,'user:1','frozen','monotonic','after',3600000000000,3600000000000,3600000000000,'paused',NULL,127,NULL,NULL);
INSERT INTO timers VALUES(1048580,'user:1','shifted','boottime','after',3600000000000,7500000000000,3900000000000,'shifted',NULL,NULL,NULL,NULL);
INSERT INTO timers VALUES(1048581,'user:1','g/held','boottime','after',3600000000000,3500000000000,3600000000000,'held',NULL,NULL,NULL,NULL);
INSERT INTO timers VALUES(1048582,'user:1','é''";','boottime','after',3600000000000,7200000000000,3600000000000,NULL,NULL,NULL,'{"k":[1.0,"\u0000é"]}',NULL);
INSERT INTO timers VALUES(1048583,'user:1','all','realtime','at',1798761601000000000,1798761700361338071,8361338071,'begun','skip',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048584,'user:1','cron','realtime','cron',0,1798768979978066982,7379978066982,'shifted',NULL,NULL,NULL,NULL);
INSERT INTO timers VALUES(1048585,'user:1','done','boottime','after',0,90000000000000,0,'begun exhausted done',NULL,NULL,NULL,NULL);
INSERT INTO timers VALUES(1048586,'user:1','scaled','slow','after',1000000000,1000000000,1000000000,NULL,NULL,NULL,NULL,NULL);
INSERT INTO timers VALUES(1048587,'user:1','assigned','game','every',0,3000000000,1000000000,'begun',NULL,NULL,NULL,'a');
INSERT INTO timers VALUES(1048588,'user:1','ready','boottime','every',0,3640000000000,10000000000,'begun','skip',NULL,NULL,'nobody');
INSERT INTO timers VALUES(1048589,'user:1','backoff','boottime','after',0,3600000000000,0,'begun exhausted',NULL,NULL,NULL,'b');
INSERT INTO timers VALUES(1048590,'user:1','failed','boottime','after',0,3600000000000,0,'begun exhausted',NULL,NULL,NULL,'f');
INSERT INTO timers VALUES(1048591,'user:1','acked','boottime','after',0,90000000000000,86400000000000,'begun',NULL,NULL,NULL,'k');
INSERT INTO timers VALUES(1048592,'user:1','lost','boottime','after',0,3600000000000,0,'begun exhausted',NULL,NULL,NULL,'l');
INSERT INTO timers VALUES(1048593,'user:1','withdrawn','boottime','after',0,3600000000000,0,'begun exhausted withdrawn',NULL,NULL,NULL,'w');
INSERT INTO timers VALUES(1048594,'user:1','dropping','boottime','every',0,3720000000000,40000000000,'begun','skip',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048595,'user:1','withdrawn','boottime','after',86400000000000,90000000000000,86400000000000,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE clocks (
  namespace TEXT,
  name TEXT,
  flags TEXT,
  scale INTEGER,           -- in billionths
  reading INTEGER,
  reading_billionths INTEGER,
  since INTEGER,           -- the boottime of that reading
  frame INTEGER,
  PRIMARY KEY (namespace, name)
) WITHOUT ROWID;
INSERT INTO clocks VALUES('user:1','game','manual',500000000,2000000000,500000000,3600000000000,7);
INSERT INTO clocks VALUES('user:1','slow','paused',1000000,100000000,NULL,3700000000000,NULL);
CREATE TABLE paused_groups (
  namespace TEXT,
  name TEXT,
  PRIMARY KEY (namespace, name)
) WITHOUT ROWID;
INSERT INTO paused_groups VALUES('user:1','empty');
INSERT INTO paused_groups VALUES('user:1','g');
CREATE TABLE anchor (      -- one row: the clocks at the latest commit
  id INTEGER PRIMARY KEY,
  boot_id TEXT,
  boottime INTEGER,        -- the kernel's reading plus the offset
  monotonic INTEGER,
  realtime INTEGER,        -- the last that was trusted
  boottime_offset INTEGER,
  monotonic_offset INTEGER,
  wall_was_set INTEGER,
  id_mark INTEGER,         -- no id in use is greater
  serial_mark INTEGER      -- nor any serial or job number
, fake_time INTEGER);
INSERT INTO anchor VALUES(1,'boot 0',3700000000000,3700000000000,1798761700000000000,0,0,1,2097152,1048576,NULL);
CREATE TABLE terms (       -- for timers with a param that is not in timers
  id INTEGER PRIMARY KEY REFERENCES timers,
  expression TEXT,         -- of cron or calendar
  zone TEXT,
  every INTEGER,
  times INTEGER,
  until INTEGER,
  grace INTEGER,
  jitter INTEGER,
  retain INTEGER,
  wake INTEGER,
  lease INTEGER,
  backoff INTEGER,
  attempts INTEGER,
  retry_jitter INTEGER,
  rest INTEGER,
  history INTEGER,
  failure_queue TEXT
);
INSERT INTO terms VALUES(1,'Mon *-*-1..7 09:00 Asia/Tokyo','Asia/Tokyo',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO terms VALUES(1048583,NULL,NULL,7000000000,1000,1799539200000000000,2000000000,3000000000,1000000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO terms VALUES(1048584,'30 2 * * 1-5','Europe/Berlin',NULL,NULL,NULL,NULL,3600000000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO terms VALUES(1048585,NULL,NULL,NULL,NULL,NULL,NULL,NULL,86400000000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO terms VALUES(1048587,NULL,NULL,1000000000,NULL,NULL,NULL,NULL,NULL,NULL,3600000000000,NULL,0,NULL,0,NULL,NULL);
INSERT INTO terms VALUES(1048588,NULL,NULL,10000000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO terms VALUES(1048589,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,3600000000000,NULL,NULL,0,NULL,NULL);
INSERT INTO terms VALUES(1048590,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1000000000,NULL,1,NULL,0,NULL,NULL);
INSERT INTO terms VALUES(1048591,NULL,NULL,86400000000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO terms VALUES(1048592,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,7200000000000,NULL,NULL,0,NULL,NULL);
INSERT INTO terms VALUES(1048593,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,3600000000000,NULL,NULL,NULL,0,NULL,NULL);
INSERT INTO terms VALUES(1048594,NULL,NULL,40000000000,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE progress (    -- for timers that have moved on since they were set
  id INTEGER PRIMARY KEY REFERENCES timers,
  due INTEGER,             -- these three override those in timers
  span INTEGER,
  flags TEXT,
  seq INTEGER,
  skipped INTEGER,
  lag INTEGER,             -- how far jitter or a shift has put off due
  jitter_seed INTEGER,
  boot INTEGER             -- if start is boot: a digest of the boot that due is for
);
INSERT INTO progress VALUES(1048583,1798761700361338071,8361338071,'begun',14,9,1361338071,-7186417032010881205,NULL);
INSERT INTO progress VALUES(1048584,1798768979978066982,7379978066982,'shifted',NULL,NULL,1979978066982,-6001795609386332086,NULL);
INSERT INTO progress VALUES(1048585,90000000000000,0,'begun exhausted done',1,NULL,NULL,NULL,NULL);
INSERT INTO progress VALUES(1048587,3000000000,1000000000,'begun',2,NULL,NULL,NULL,NULL);
INSERT INTO progress VALUES(1048588,3640000000000,10000000000,'begun',3,NULL,NULL,NULL,NULL);
INSERT INTO progress VALUES(1048589,3600000000000,0,'begun exhausted',1,NULL,NULL,NULL,NULL);
INSERT INTO progress VALUES(1048590,3600000000000,0,'begun exhausted',1,NULL,NULL,NULL,NULL);
INSERT INTO progress VALUES(1048591,90000000000000,86400000000000,'begun',1,NULL,NULL,NULL,NULL);
INSERT INTO progress VALUES(1048592,3600000000000,0,'begun exhausted',1,NULL,NULL,NULL,NULL);
INSERT INTO progress VALUES(1048593,3600000000000,0,'begun exhausted withdrawn',1,NULL,NULL,NULL,NULL);
INSERT INTO progress VALUES(1048594,3720000000000,40000000000,'begun',2,2,NULL,NULL,NULL);
CREATE TABLE jobs (        -- for timers that have had a job
  id INTEGER PRIMARY KEY REFERENCES timers,
  state TEXT,              -- ready, backoff, assigned or failed
  attempt INTEGER,
  number INTEGER,          -- of the latest assignment
  started INTEGER,         -- when it entered its state
  deadline INTEGER,        -- of the backoff, on monotonic
  aborted INTEGER,
  failures INTEGER,
  last_ok INTEGER,
  firing_seq INTEGER,
  firing_count INTEGER,
  firing_skipped INTEGER,
  firing_serial INTEGER,
  firing_due INTEGER,
  firing_late INTEGER,
  firing_time INTEGER,
  firing_frame INTEGER,
  firing_last INTEGER
);
INSERT INTO jobs VALUES(1048587,'assigned',1,6,1798761700000000000,7300000000000,NULL,NULL,NULL,2,2,NULL,9,2000000000,1,1798761700000000000,7,NULL);
INSERT INTO jobs VALUES(1048588,'ready',NULL,NULL,NULL,NULL,NULL,NULL,NULL,3,1,2,7,1798761630000000000,500000000,1798761630500000000,NULL,NULL);
INSERT INTO jobs VALUES(1048589,'backoff',1,1,1798761600000000000,7200000000000,NULL,NULL,NULL,1,1,NULL,2,1798761600000000000,NULL,1798761600000000000,NULL,1);
INSERT INTO jobs VALUES(1048590,'failed',1,2,1798761600000000000,NULL,NULL,NULL,NULL,1,1,NULL,3,1798761600000000000,NULL,1798761600000000000,NULL,1);
INSERT INTO jobs VALUES(1048591,NULL,1,3,1798761600000000000,NULL,NULL,NULL,NULL,1,1,NULL,4,1798761600000000000,NULL,1798761600000000000,NULL,NULL);
INSERT INTO jobs VALUES(1048592,'backoff',1,4,1798761600000000000,10800000000000,NULL,NULL,NULL,1,1,NULL,5,1798761600000000000,NULL,1798761600000000000,NULL,1);
INSERT INTO jobs VALUES(1048593,'assigned',1,5,1798761600000000000,7200000000000,NULL,NULL,NULL,1,1,NULL,6,1798761600000000000,NULL,1798761600000000000,NULL,1);
CREATE TABLE last_runs (
  id INTEGER PRIMARY KEY REFERENCES timers,
  outcome TEXT,            -- ok, retry, failed, aborted, lease_expired or worker_lost
  started INTEGER,
  ended INTEGER,
  timer_id INTEGER,        -- the id that the name had then
  seq INTEGER,
  attempt INTEGER,
  due INTEGER,
  result_dropped INTEGER,
  result TEXT
);
INSERT INTO last_runs VALUES(1048589,'retry',1798761600000000000,1798761600000000000,NULL,NULL,NULL,NULL,NULL,'"no"');
INSERT INTO last_runs VALUES(1048590,'lease_expired',1798761600000000000,1798761630500000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO last_runs VALUES(1048591,'ok',1798761600000000000,1798761600000000000,NULL,NULL,NULL,NULL,NULL,'{"exit":0}');
INSERT INTO last_runs VALUES(1048592,'worker_lost',1798761600000000000,1798761600000000000,NULL,NULL,NULL,NULL,NULL,NULL);
CREATE TABLE runs (        -- those before the last
  id INTEGER REFERENCES timers,
  number INTEGER,          -- greater for a later run
  outcome TEXT,
  started INTEGER,
  ended INTEGER,
  timer_id INTEGER,
  seq INTEGER,
  attempt INTEGER,
  due INTEGER,
  result_dropped INTEGER,
  result TEXT,
  PRIMARY KEY (id, number)
) WITHOUT ROWID;
CREATE TABLE removals (    -- timers that are gone, but whose rows are still to be deleted
  first INTEGER,
  mask INTEGER             -- bit n stands for the id first + n
);
CREATE VIEW removed AS
  SELECT id FROM removals CROSS JOIN timers
  WHERE id BETWEEN removals.first AND removals.first + 63
    AND mask >> (id - removals.first) & 1;
CREATE VIEW overview AS
  WITH standing AS (
    SELECT id, namespace, name, clock, queue, payload,
      coalesce(progress.due, timers.due) AS due,
      CASE WHEN progress.id ISNULL THEN timers.flags ELSE progress.flags END AS flags
    FROM timers LEFT JOIN progress USING (id) WHERE id NOT IN removed)
  SELECT standing.id, namespace, name, clock,
    CASE WHEN coalesce(flags, '') NOT GLOB '*paused*'
          AND coalesce(flags, '') NOT GLOB '*held*'
          AND coalesce(flags, '') NOT GLOB '*exhausted*'
          AND coalesce(flags, '') NOT GLOB '*withdrawn*'
      THEN datetime((standing.due + CASE clock WHEN 'realtime' THEN 0
        WHEN 'boottime' THEN realtime - boottime
        WHEN 'monotonic' THEN realtime - monotonic END) / 1000000000, 'unixepoch')
    END AS due_utc,
    every / 1e9 AS every_seconds, expression, flags, queue, state AS job,
    outcome AS last_outcome, payload
  FROM standing LEFT JOIN terms USING (id) LEFT JOIN jobs USING (id)
    LEFT JOIN last_runs USING (id), anchor;
COMMIT;
