PRAGMA application_id = 1953329764;
PRAGMA user_version = 1;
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
);
INSERT INTO timers VALUES(1,'group:4294967295','plain','realtime','calendar',0,1799020800000000000,259200000000000,NULL,NULL,NULL,NULL);
INSERT INTO timers VALUES(1048577,'user:1','plain','boottime','after',3600000000000,7200000000000,3600000000000,NULL,NULL,NULL,NULL);
INSERT INTO timers VALUES(1048578,'user:1','dated','realtime','at',1798934400000000000,1798934400000000000,172800000000000,NULL,'all',-128,NULL);
INSERT INTO timers VALUES(1048579,'user:1','frozen','monotonic','after',3600000000000,3600000000000,3600000000000,'paused',NULL,127,NULL);
INSERT INTO timers VALUES(1048580,'user:1','shifted','boottime','after',3600000000000,7500000000000,3900000000000,'shifted',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048581,'user:1','g/held','boottime','after',3600000000000,3500000000000,3600000000000,'held',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048582,'user:1','é''";','boottime','after',3600000000000,7200000000000,3600000000000,NULL,NULL,NULL,'{"k":[1.0,"\u0000é"]}');
INSERT INTO timers VALUES(1048583,'user:1','all','realtime','at',1798761601000000000,1798761700361338071,8361338071,'begun','skip',NULL,NULL);
INSERT INTO timers VALUES(1048584,'user:1','cron','realtime','cron',0,1798768979978066982,7379978066982,'shifted',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048585,'user:1','done','boottime','after',0,90000000000000,0,'begun exhausted done',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048586,'user:1','scaled','slow','after',1000000000,1000000000,1000000000,NULL,NULL,NULL,NULL);
INSERT INTO timers VALUES(1048587,'user:1','assigned','game','every',0,3000000000,1000000000,'begun',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048588,'user:1','ready','boottime','every',0,3640000000000,10000000000,'begun','skip',NULL,NULL);
INSERT INTO timers VALUES(1048589,'user:1','backoff','boottime','after',0,3600000000000,0,'begun exhausted',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048590,'user:1','failed','boottime','after',0,3600000000000,0,'begun exhausted',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048591,'user:1','acked','boottime','after',0,90000000000000,86400000000000,'begun',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048592,'user:1','lost','boottime','after',0,3600000000000,0,'begun exhausted',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048593,'user:1','withdrawn','boottime','after',0,3600000000000,0,'begun exhausted withdrawn',NULL,NULL,NULL);
INSERT INTO timers VALUES(1048594,'user:1','dropping','boottime','every',0,3720000000000,40000000000,'begun','skip',NULL,NULL);
INSERT INTO timers VALUES(1048595,'user:1','withdrawn','boottime','after',86400000000000,90000000000000,86400000000000,NULL,NULL,NULL,NULL);
CREATE TABLE schedules (   -- for timers that need more than a row in timers
  id INTEGER PRIMARY KEY REFERENCES timers,
  expression TEXT,         -- of cron or calendar
  zone TEXT,
  every INTEGER,
  times INTEGER,
  until INTEGER,
  grace INTEGER,
  jitter INTEGER,
  retain INTEGER,
  seq INTEGER,
  skipped INTEGER,
  lag INTEGER,             -- how far jitter or a shift has put off due
  jitter_seed INTEGER
);
INSERT INTO schedules VALUES(1,'Mon *-*-1..7 09:00 Asia/Tokyo','Asia/Tokyo',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO schedules VALUES(1048583,NULL,NULL,7000000000,1000,1799539200000000000,2000000000,3000000000,1000000000,14,9,1361338071,-7186417032010881205);
INSERT INTO schedules VALUES(1048584,'30 2 * * 1-5','Europe/Berlin',NULL,NULL,NULL,NULL,3600000000000,NULL,NULL,NULL,1979978066982,-6001795609386332086);
INSERT INTO schedules VALUES(1048585,NULL,NULL,NULL,NULL,NULL,NULL,NULL,86400000000000,1,NULL,NULL,NULL);
INSERT INTO schedules VALUES(1048587,NULL,NULL,1000000000,NULL,NULL,NULL,NULL,NULL,2,NULL,NULL,NULL);
INSERT INTO schedules VALUES(1048588,NULL,NULL,10000000000,NULL,NULL,NULL,NULL,NULL,3,NULL,NULL,NULL);
INSERT INTO schedules VALUES(1048589,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL);
INSERT INTO schedules VALUES(1048590,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL);
INSERT INTO schedules VALUES(1048591,NULL,NULL,86400000000000,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL);
INSERT INTO schedules VALUES(1048592,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL);
INSERT INTO schedules VALUES(1048593,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,NULL,NULL,NULL);
INSERT INTO schedules VALUES(1048594,NULL,NULL,40000000000,NULL,NULL,NULL,NULL,NULL,2,2,NULL,NULL);
CREATE TABLE jobs (        -- for each timer with a queue
  id INTEGER PRIMARY KEY REFERENCES timers,
  queue TEXT,
  lease INTEGER,
  backoff INTEGER,
  attempts INTEGER,
  state TEXT,              -- ready, backoff, assigned or failed
  attempt INTEGER,
  number INTEGER,          -- of the latest assignment
  started INTEGER,
  deadline INTEGER,        -- of the backoff, on monotonic
  firing_seq INTEGER,
  firing_count INTEGER,
  firing_skipped INTEGER,
  firing_serial INTEGER,
  firing_due INTEGER,
  firing_late INTEGER,
  firing_time INTEGER,
  firing_frame INTEGER,
  firing_last INTEGER,
  last_outcome TEXT,       -- ok, retry, lease_expired or worker_lost
  last_started INTEGER,
  last_ended INTEGER,
  last_result TEXT
);
INSERT INTO jobs VALUES(1048587,'a',3600000000000,1000000000,0,'assigned',1,6,1798761700000000000,7300000000000,2,2,NULL,9,2000000000,1,1798761700000000000,7,NULL,NULL,NULL,NULL,NULL);
INSERT INTO jobs VALUES(1048588,'nobody',30000000000,1000000000,25,'ready',NULL,NULL,NULL,NULL,3,1,2,7,1798761630000000000,500000000,1798761630500000000,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO jobs VALUES(1048589,'b',30000000000,3600000000000,25,'backoff',1,1,1798761600000000000,7200000000000,1,1,NULL,2,1798761600000000000,NULL,1798761600000000000,NULL,1,'retry',1798761600000000000,1798761600000000000,'"no"');
INSERT INTO jobs VALUES(1048590,'f',1000000000,1000000000,1,'failed',1,2,1798761600000000000,NULL,1,1,NULL,3,1798761600000000000,NULL,1798761600000000000,NULL,1,'lease_expired',1798761600000000000,1798761630500000000,NULL);
INSERT INTO jobs VALUES(1048591,'k',30000000000,1000000000,25,NULL,1,3,1798761600000000000,NULL,1,1,NULL,4,1798761600000000000,NULL,1798761600000000000,NULL,NULL,'ok',1798761600000000000,1798761600000000000,'{"exit":0}');
INSERT INTO jobs VALUES(1048592,'l',30000000000,7200000000000,25,'backoff',1,4,1798761600000000000,10800000000000,1,1,NULL,5,1798761600000000000,NULL,1798761600000000000,NULL,1,'worker_lost',1798761600000000000,1798761600000000000,NULL);
INSERT INTO jobs VALUES(1048593,'w',3600000000000,1000000000,25,'assigned',1,5,1798761600000000000,7200000000000,1,1,NULL,6,1798761600000000000,NULL,1798761600000000000,NULL,1,NULL,NULL,NULL,NULL);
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
);
INSERT INTO anchor VALUES(1,'boot 0',3700000000000,3700000000000,1798761700000000000,0,0,1,2097152,1048576);
CREATE VIEW overview AS
  SELECT timers.id, namespace, name, clock,
    CASE WHEN coalesce(flags, '') NOT GLOB '*paused*'
          AND coalesce(flags, '') NOT GLOB '*held*'
          AND coalesce(flags, '') NOT GLOB '*exhausted*'
          AND coalesce(flags, '') NOT GLOB '*withdrawn*'
      THEN datetime((due + CASE clock WHEN 'realtime' THEN 0
        WHEN 'boottime' THEN realtime - boottime
        WHEN 'monotonic' THEN realtime - monotonic END) / 1000000000, 'unixepoch')
    END AS due_utc,
    every / 1e9 AS every_seconds, expression, flags, queue, state AS job, last_outcome,
    payload
  FROM timers LEFT JOIN schedules USING (id) LEFT JOIN jobs USING (id), anchor;
COMMIT;
