-- From version 1 to version 2, for the data tables. Once released, this must never change.
--
-- The tables must end with the columns of daemon/record/relation.c, in that order. A column is
-- `bigint` or `text COLLATE "C"`. A new table has a PRIMARY KEY, and WITH (vacuum_truncate = off).

ALTER TABLE terms
  ADD COLUMN follows text COLLATE "C",
  ADD COLUMN start bigint,
  ADD COLUMN fixed_jitter bigint,
  ADD COLUMN max_wait bigint,
  ADD COLUMN description text COLLATE "C",
  ADD COLUMN source text COLLATE "C",
  ADD COLUMN key text COLLATE "C",
  ADD COLUMN runs_on text COLLATE "C",
  ADD COLUMN overlap bigint,
  ADD COLUMN max_age bigint,
  ADD COLUMN alert_after bigint,
  ADD COLUMN alert_every bigint,
  ADD COLUMN alert_recovery bigint,
  ADD COLUMN exclude text;

ALTER TABLE progress
  ADD COLUMN owed bigint,
  ADD COLUMN waiting_since bigint,
  ADD COLUMN origin bigint,
  ADD COLUMN fresh_at bigint,
  ADD COLUMN reported_at bigint,
  ADD COLUMN given_up bigint;

ALTER TABLE jobs
  ADD COLUMN firing_cause bigint,
  ADD COLUMN marks text COLLATE "C",
  ADD COLUMN host text COLLATE "C",
  ADD COLUMN opened bigint,
  ADD COLUMN queue_paused bigint,
  ADD COLUMN start_by bigint,
  ADD COLUMN ok_seconds bigint,
  ADD COLUMN held_key text COLLATE "C";

ALTER TABLE last_runs
  ADD COLUMN count bigint,
  ADD COLUMN host text COLLATE "C";

ALTER TABLE runs
  ADD COLUMN count bigint,
  ADD COLUMN host text COLLATE "C";

CREATE TABLE skips (id bigint PRIMARY KEY, list text COLLATE "C") WITH (vacuum_truncate = off);
CREATE TABLE backlogs (id bigint PRIMARY KEY, list text COLLATE "C") WITH (vacuum_truncate = off);

CREATE TABLE queues (
  namespace text COLLATE "C", name text COLLATE "C", concurrency bigint, rate bigint, per bigint,
  burst bigint, key_concurrency bigint, paused bigint, resumes_at bigint, full_at bigint,
  paused_since bigint, paused_for bigint,
  PRIMARY KEY (namespace, name)
) WITH (vacuum_truncate = off);

CREATE TABLE accounts (
  namespace text COLLATE "C" PRIMARY KEY, name text COLLATE "C", held bigint
) WITH (vacuum_truncate = off);

-- A command that had the default lease takes a fleet's new one, of five minutes.
INSERT INTO terms (id, lease)
  SELECT id, 300000000000 FROM timers WHERE queue IN ('run', 'run-failures')
  ON CONFLICT (id) DO UPDATE SET lease = coalesce(terms.lease, excluded.lease);
