-- Version 1 of a fleet's schema. This must never change: later versions are steps from it.

-- The control tables, each with one row. The fence is apart from the heartbeat, so that a long
-- commit holds up none.
CREATE TABLE version (version integer NOT NULL);
CREATE TABLE fence (epoch bigint NOT NULL, token uuid NOT NULL, since timestamptz NOT NULL);
CREATE TABLE active (
  host text, pid bigint, address text, takeover_after bigint, backend integer,
  heartbeat timestamptz);
CREATE TABLE secret (key bytea);
REVOKE ALL ON secret FROM PUBLIC;
ALTER TABLE secret ENABLE ROW LEVEL SECURITY;
INSERT INTO version VALUES (1);
INSERT INTO fence VALUES (0, gen_random_uuid(), now());
INSERT INTO active DEFAULT VALUES;
INSERT INTO secret DEFAULT VALUES;

CREATE FUNCTION check_fence(our_epoch bigint, our_token uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
  PERFORM FROM fence WHERE epoch = our_epoch AND token = our_token FOR SHARE;
  IF NOT FOUND THEN RAISE 'another host has taken over'; END IF;
END $$;

-- The data tables. Vacuum gives back no empty pages, since that takes a lock that would hold
-- commits up. Rows that are written again and again get room in their own page, which spares the
-- index.
CREATE TABLE timers (
  id bigint, namespace text COLLATE "C", name text COLLATE "C", clock text COLLATE "C",
  start text COLLATE "C", first bigint, due bigint, span bigint, flags text COLLATE "C",
  missed text COLLATE "C", priority bigint, payload text COLLATE "C", queue text COLLATE "C",
  PRIMARY KEY (id)
) WITH (vacuum_truncate = off);
CREATE TABLE terms (
  id bigint, expression text COLLATE "C", zone text COLLATE "C", every bigint, times bigint,
  until bigint, grace bigint, jitter bigint, retain bigint, wake bigint, lease bigint,
  backoff bigint, attempts bigint, retry_jitter bigint, rest bigint, history bigint,
  failure_queue text COLLATE "C",
  PRIMARY KEY (id)
) WITH (vacuum_truncate = off);
CREATE TABLE progress (
  id bigint, due bigint, span bigint, flags text COLLATE "C", seq bigint, skipped bigint,
  lag bigint, jitter_seed bigint, boot bigint,
  PRIMARY KEY (id)
) WITH (vacuum_truncate = off, fillfactor = 45);
CREATE TABLE jobs (
  id bigint, state text COLLATE "C", attempt bigint, number bigint, started bigint, deadline bigint,
  aborted bigint, failures bigint, last_ok bigint, firing_seq bigint, firing_count bigint,
  firing_skipped bigint, firing_serial bigint, firing_due bigint, firing_late bigint,
  firing_time bigint, firing_frame bigint, firing_last bigint,
  PRIMARY KEY (id)
) WITH (vacuum_truncate = off, fillfactor = 45);
CREATE TABLE last_runs (
  id bigint, outcome text COLLATE "C", started bigint, ended bigint, timer_id bigint, seq bigint,
  attempt bigint, due bigint, result_dropped bigint, result text COLLATE "C",
  PRIMARY KEY (id)
) WITH (vacuum_truncate = off);
CREATE TABLE runs (
  id bigint, number bigint, outcome text COLLATE "C", started bigint, ended bigint, timer_id bigint,
  seq bigint, attempt bigint, due bigint, result_dropped bigint, result text COLLATE "C",
  PRIMARY KEY (id, number)
) WITH (vacuum_truncate = off);
CREATE TABLE clocks (
  namespace text COLLATE "C", name text COLLATE "C", flags text COLLATE "C", scale bigint,
  reading bigint, reading_billionths bigint, since bigint, frame bigint,
  PRIMARY KEY (namespace, name)
) WITH (vacuum_truncate = off);
CREATE TABLE paused_groups (
  namespace text COLLATE "C", name text COLLATE "C",
  PRIMARY KEY (namespace, name)
) WITH (vacuum_truncate = off);
CREATE TABLE anchor (
  id bigint, boot_id text COLLATE "C", boottime bigint, monotonic bigint, realtime bigint,
  boottime_offset bigint, monotonic_offset bigint, wall_was_set bigint, id_mark bigint,
  serial_mark bigint, fake_time bigint,
  PRIMARY KEY (id)
) WITH (vacuum_truncate = off);

INSERT INTO anchor (
  id, boottime, monotonic, realtime, boottime_offset, monotonic_offset, id_mark, serial_mark)
  VALUES (1, 0, 0, 0, 0, 0, 0, 0);

CREATE VIEW overview AS
  SELECT id, name, clock,
    CASE WHEN coalesce(flags, '') !~ 'paused|held|exhausted|withdrawn' THEN
      to_timestamp((due::numeric + (
        SELECT CASE clock
          WHEN 'realtime' THEN 0
          WHEN 'boottime' THEN realtime - boottime
          WHEN 'monotonic' THEN realtime - monotonic END
        FROM anchor)) / 1e9) END AS due,
    every / 1000 * interval '1 microsecond' AS every, expression, zone, flags, queue,
    state AS job, outcome AS last_outcome, payload
  FROM (
    SELECT id, name, clock, queue, payload, coalesce(progress.due, timers.due) AS due,
      CASE WHEN progress.id ISNULL THEN timers.flags ELSE progress.flags END AS flags
    FROM timers LEFT JOIN progress USING (id)) AS standing
  LEFT JOIN terms USING (id)
  LEFT JOIN jobs USING (id)
  LEFT JOIN (SELECT id, outcome FROM last_runs) AS last USING (id);
