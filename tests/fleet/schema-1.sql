-- Version 1 of a fleet, from pg_dump. This must never change.
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
CREATE SCHEMA timerd_dump;
CREATE FUNCTION timerd_dump.check_fence(our_epoch bigint, our_token uuid) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  PERFORM FROM fence WHERE epoch = our_epoch AND token = our_token FOR SHARE;
  IF NOT FOUND THEN RAISE 'another host has taken over'; END IF;
END $$;
CREATE TABLE timerd_dump.anchor (
    id bigint NOT NULL,
    boot_id text COLLATE pg_catalog."C",
    boottime bigint,
    monotonic bigint,
    realtime bigint,
    boottime_offset bigint,
    monotonic_offset bigint,
    wall_was_set bigint,
    id_mark bigint,
    serial_mark bigint,
    fake_time bigint
)
WITH (vacuum_truncate=off);
CREATE TABLE timerd_dump.clocks (
    namespace text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    flags text COLLATE pg_catalog."C",
    scale bigint,
    reading bigint,
    reading_billionths bigint,
    since bigint,
    frame bigint
)
WITH (vacuum_truncate=off);
CREATE TABLE timerd_dump.jobs (
    id bigint NOT NULL,
    state text COLLATE pg_catalog."C",
    attempt bigint,
    number bigint,
    started bigint,
    deadline bigint,
    aborted bigint,
    failures bigint,
    last_ok bigint,
    firing_seq bigint,
    firing_count bigint,
    firing_skipped bigint,
    firing_serial bigint,
    firing_due bigint,
    firing_late bigint,
    firing_time bigint,
    firing_frame bigint,
    firing_last bigint
)
WITH (vacuum_truncate=off, fillfactor='45');
CREATE TABLE timerd_dump.last_runs (
    id bigint NOT NULL,
    outcome text COLLATE pg_catalog."C",
    started bigint,
    ended bigint,
    timer_id bigint,
    seq bigint,
    attempt bigint,
    due bigint,
    result_dropped bigint,
    result text COLLATE pg_catalog."C"
)
WITH (vacuum_truncate=off);
CREATE TABLE timerd_dump.paused_groups (
    namespace text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C"
)
WITH (vacuum_truncate=off);
CREATE TABLE timerd_dump.progress (
    id bigint NOT NULL,
    due bigint,
    span bigint,
    flags text COLLATE pg_catalog."C",
    seq bigint,
    skipped bigint,
    lag bigint,
    jitter_seed bigint,
    boot bigint
)
WITH (vacuum_truncate=off, fillfactor='45');
CREATE TABLE timerd_dump.runs (
    id bigint NOT NULL,
    number bigint NOT NULL,
    outcome text COLLATE pg_catalog."C",
    started bigint,
    ended bigint,
    timer_id bigint,
    seq bigint,
    attempt bigint,
    due bigint,
    result_dropped bigint,
    result text COLLATE pg_catalog."C"
)
WITH (vacuum_truncate=off);
CREATE TABLE timerd_dump.terms (
    id bigint NOT NULL,
    expression text COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    every bigint,
    times bigint,
    until bigint,
    grace bigint,
    jitter bigint,
    retain bigint,
    wake bigint,
    lease bigint,
    backoff bigint,
    attempts bigint,
    retry_jitter bigint,
    rest bigint,
    history bigint,
    failure_queue text COLLATE pg_catalog."C"
)
WITH (vacuum_truncate=off);
CREATE TABLE timerd_dump.timers (
    id bigint NOT NULL,
    namespace text COLLATE pg_catalog."C",
    name text COLLATE pg_catalog."C",
    clock text COLLATE pg_catalog."C",
    start text COLLATE pg_catalog."C",
    first bigint,
    due bigint,
    span bigint,
    flags text COLLATE pg_catalog."C",
    missed text COLLATE pg_catalog."C",
    priority bigint,
    payload text COLLATE pg_catalog."C",
    queue text COLLATE pg_catalog."C"
)
WITH (vacuum_truncate=off);
CREATE FUNCTION timerd_dump.save(our_epoch bigint, our_token uuid, dropped_timers bigint[], added_timers timerd_dump.timers[], put_timers timerd_dump.timers[], dropped_terms bigint[], added_terms timerd_dump.terms[], put_terms timerd_dump.terms[], dropped_progress bigint[], added_progress timerd_dump.progress[], put_progress timerd_dump.progress[], dropped_jobs bigint[], added_jobs timerd_dump.jobs[], put_jobs timerd_dump.jobs[], dropped_last_runs bigint[], added_last_runs timerd_dump.last_runs[], put_last_runs timerd_dump.last_runs[], dropped_runs timerd_dump.runs[], added_runs timerd_dump.runs[], put_runs timerd_dump.runs[], dropped_clocks timerd_dump.clocks[], added_clocks timerd_dump.clocks[], put_clocks timerd_dump.clocks[], dropped_paused_groups timerd_dump.paused_groups[], added_paused_groups timerd_dump.paused_groups[], put_paused_groups timerd_dump.paused_groups[], dropped_anchor timerd_dump.anchor[], added_anchor timerd_dump.anchor[], put_anchor timerd_dump.anchor[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
  PERFORM check_fence(our_epoch, our_token);
  IF cardinality(dropped_timers) > 0 THEN
    DELETE FROM timers WHERE id = ANY (dropped_timers);
    DELETE FROM terms WHERE id = ANY (dropped_timers);
    DELETE FROM progress WHERE id = ANY (dropped_timers);
    DELETE FROM jobs WHERE id = ANY (dropped_timers);
    DELETE FROM last_runs WHERE id = ANY (dropped_timers);
    DELETE FROM runs WHERE id = ANY (dropped_timers);
  END IF;
  IF cardinality(added_timers) > 0 THEN
    INSERT INTO timers SELECT * FROM unnest(added_timers);
  END IF;
  IF cardinality(put_timers) > 0 THEN
    INSERT INTO timers SELECT * FROM unnest(put_timers)
      ON CONFLICT ON CONSTRAINT timers_pkey DO UPDATE SET namespace = excluded.namespace, name = excluded.name, clock = excluded.clock, start = excluded.start, first = excluded.first, due = excluded.due, span = excluded.span, flags = excluded.flags, missed = excluded.missed, priority = excluded.priority, payload = excluded.payload, queue = excluded.queue;
  END IF;
  IF cardinality(dropped_terms) > 0 THEN
    DELETE FROM terms WHERE id = ANY (dropped_terms);
  END IF;
  IF cardinality(added_terms) > 0 THEN
    INSERT INTO terms SELECT * FROM unnest(added_terms);
  END IF;
  IF cardinality(put_terms) > 0 THEN
    INSERT INTO terms SELECT * FROM unnest(put_terms)
      ON CONFLICT ON CONSTRAINT terms_pkey DO UPDATE SET expression = excluded.expression, zone = excluded.zone, every = excluded.every, times = excluded.times, until = excluded.until, grace = excluded.grace, jitter = excluded.jitter, retain = excluded.retain, wake = excluded.wake, lease = excluded.lease, backoff = excluded.backoff, attempts = excluded.attempts, retry_jitter = excluded.retry_jitter, rest = excluded.rest, history = excluded.history, failure_queue = excluded.failure_queue;
  END IF;
  IF cardinality(dropped_progress) > 0 THEN
    DELETE FROM progress WHERE id = ANY (dropped_progress);
  END IF;
  IF cardinality(added_progress) > 0 THEN
    INSERT INTO progress SELECT * FROM unnest(added_progress);
  END IF;
  IF cardinality(put_progress) > 0 THEN
    INSERT INTO progress SELECT * FROM unnest(put_progress)
      ON CONFLICT ON CONSTRAINT progress_pkey DO UPDATE SET due = excluded.due, span = excluded.span, flags = excluded.flags, seq = excluded.seq, skipped = excluded.skipped, lag = excluded.lag, jitter_seed = excluded.jitter_seed, boot = excluded.boot;
  END IF;
  IF cardinality(dropped_jobs) > 0 THEN
    DELETE FROM jobs WHERE id = ANY (dropped_jobs);
  END IF;
  IF cardinality(added_jobs) > 0 THEN
    INSERT INTO jobs SELECT * FROM unnest(added_jobs);
  END IF;
  IF cardinality(put_jobs) > 0 THEN
    INSERT INTO jobs SELECT * FROM unnest(put_jobs)
      ON CONFLICT ON CONSTRAINT jobs_pkey DO UPDATE SET state = excluded.state, attempt = excluded.attempt, number = excluded.number, started = excluded.started, deadline = excluded.deadline, aborted = excluded.aborted, failures = excluded.failures, last_ok = excluded.last_ok, firing_seq = excluded.firing_seq, firing_count = excluded.firing_count, firing_skipped = excluded.firing_skipped, firing_serial = excluded.firing_serial, firing_due = excluded.firing_due, firing_late = excluded.firing_late, firing_time = excluded.firing_time, firing_frame = excluded.firing_frame, firing_last = excluded.firing_last;
  END IF;
  IF cardinality(dropped_last_runs) > 0 THEN
    DELETE FROM last_runs WHERE id = ANY (dropped_last_runs);
  END IF;
  IF cardinality(added_last_runs) > 0 THEN
    INSERT INTO last_runs SELECT * FROM unnest(added_last_runs);
  END IF;
  IF cardinality(put_last_runs) > 0 THEN
    INSERT INTO last_runs SELECT * FROM unnest(put_last_runs)
      ON CONFLICT ON CONSTRAINT last_runs_pkey DO UPDATE SET outcome = excluded.outcome, started = excluded.started, ended = excluded.ended, timer_id = excluded.timer_id, seq = excluded.seq, attempt = excluded.attempt, due = excluded.due, result_dropped = excluded.result_dropped, result = excluded.result;
  END IF;
  IF cardinality(dropped_runs) > 0 THEN
    DECLARE key runs; BEGIN FOREACH key IN ARRAY dropped_runs LOOP
      DELETE FROM runs AS old WHERE old.id = key.id AND old.number < key.number;
    END LOOP; END;
  END IF;
  IF cardinality(added_runs) > 0 THEN
    INSERT INTO runs SELECT * FROM unnest(added_runs);
  END IF;
  IF cardinality(put_runs) > 0 THEN
    INSERT INTO runs SELECT * FROM unnest(put_runs)
      ON CONFLICT ON CONSTRAINT runs_pkey DO NOTHING;
  END IF;
  IF cardinality(dropped_clocks) > 0 THEN
    DECLARE key clocks; BEGIN FOREACH key IN ARRAY dropped_clocks LOOP
      DELETE FROM clocks AS old WHERE old.namespace = key.namespace AND old.name = key.name;
    END LOOP; END;
  END IF;
  IF cardinality(added_clocks) > 0 THEN
    INSERT INTO clocks SELECT * FROM unnest(added_clocks);
  END IF;
  IF cardinality(put_clocks) > 0 THEN
    INSERT INTO clocks SELECT * FROM unnest(put_clocks)
      ON CONFLICT ON CONSTRAINT clocks_pkey DO UPDATE SET flags = excluded.flags, scale = excluded.scale, reading = excluded.reading, reading_billionths = excluded.reading_billionths, since = excluded.since, frame = excluded.frame;
  END IF;
  IF cardinality(dropped_paused_groups) > 0 THEN
    DECLARE key paused_groups; BEGIN FOREACH key IN ARRAY dropped_paused_groups LOOP
      DELETE FROM paused_groups AS old WHERE old.namespace = key.namespace AND old.name = key.name;
    END LOOP; END;
  END IF;
  IF cardinality(added_paused_groups) > 0 THEN
    INSERT INTO paused_groups SELECT * FROM unnest(added_paused_groups);
  END IF;
  IF cardinality(put_paused_groups) > 0 THEN
    INSERT INTO paused_groups SELECT * FROM unnest(put_paused_groups)
      ON CONFLICT ON CONSTRAINT paused_groups_pkey DO NOTHING;
  END IF;
  IF cardinality(dropped_anchor) > 0 THEN
    DECLARE key anchor; BEGIN FOREACH key IN ARRAY dropped_anchor LOOP
      DELETE FROM anchor AS old WHERE old.id = key.id;
    END LOOP; END;
  END IF;
  IF cardinality(added_anchor) > 0 THEN
    INSERT INTO anchor SELECT * FROM unnest(added_anchor);
  END IF;
  IF cardinality(put_anchor) > 0 THEN
    INSERT INTO anchor SELECT * FROM unnest(put_anchor)
      ON CONFLICT ON CONSTRAINT anchor_pkey DO UPDATE SET boot_id = excluded.boot_id, boottime = excluded.boottime, monotonic = excluded.monotonic, realtime = excluded.realtime, boottime_offset = excluded.boottime_offset, monotonic_offset = excluded.monotonic_offset, wall_was_set = excluded.wall_was_set, id_mark = excluded.id_mark, serial_mark = excluded.serial_mark, fake_time = excluded.fake_time;
  END IF;
END $$;
CREATE TABLE timerd_dump.active (
    host text,
    pid bigint,
    address text,
    takeover_after bigint,
    backend integer,
    heartbeat timestamp with time zone
);
CREATE TABLE timerd_dump.fence (
    epoch bigint NOT NULL,
    token uuid NOT NULL,
    since timestamp with time zone NOT NULL
);
CREATE VIEW timerd_dump.overview AS
 SELECT standing.id,
    standing.name,
    standing.clock,
        CASE
            WHEN (COALESCE(standing.flags, ''::text) !~ 'paused|held|exhausted|withdrawn'::text) THEN to_timestamp(((((standing.due)::numeric + (( SELECT
                    CASE standing.clock
                        WHEN 'realtime'::text THEN (0)::bigint
                        WHEN 'boottime'::text THEN (anchor.realtime - anchor.boottime)
                        WHEN 'monotonic'::text THEN (anchor.realtime - anchor.monotonic)
                        ELSE NULL::bigint
                    END AS "case"
               FROM timerd_dump.anchor))::numeric) / '1000000000'::numeric))::double precision)
            ELSE NULL::timestamp with time zone
        END AS due,
    (((terms.every / 1000))::double precision * '00:00:00.000001'::interval) AS every,
    terms.expression,
    terms.zone,
    standing.flags,
    standing.queue,
    jobs.state AS job,
    last.outcome AS last_outcome,
    standing.payload
   FROM (((( SELECT timers.id,
            timers.name,
            timers.clock,
            timers.queue,
            timers.payload,
            COALESCE(progress.due, timers.due) AS due,
                CASE
                    WHEN (progress.id IS NULL) THEN timers.flags
                    ELSE progress.flags
                END AS flags
           FROM (timerd_dump.timers
             LEFT JOIN timerd_dump.progress USING (id))) standing
     LEFT JOIN timerd_dump.terms USING (id))
     LEFT JOIN timerd_dump.jobs USING (id))
     LEFT JOIN ( SELECT last_runs.id,
            last_runs.outcome
           FROM timerd_dump.last_runs) last USING (id));
CREATE TABLE timerd_dump.secret (
    key bytea
);
CREATE TABLE timerd_dump.version (
    version integer NOT NULL
);
INSERT INTO timerd_dump.active VALUES
	('', 0, '', 0, 21469, '2026-12-25 21:18:14.93761+00');
INSERT INTO timerd_dump.anchor VALUES
	(1, 'boot 0', 3700000000000, 3700000000000, 1798761700000000000, 0, 0, 1, 2097152, 1048576, NULL);
INSERT INTO timerd_dump.clocks VALUES
	('user:1', 'game', 'manual', 500000000, 2000000000, 500000000, 3600000000000, 7),
	('user:1', 'slow', 'paused', 1000000, 100000000, NULL, 3700000000000, NULL);
INSERT INTO timerd_dump.fence VALUES
	(1, 'dfa687fe-eb43-4ee1-8f14-e2132865a5b3', '2026-12-25 21:18:14.937025+00');
INSERT INTO timerd_dump.jobs VALUES
	(1048587, 'assigned', 1, 6, 1798761700000000000, 7300000000000, NULL, NULL, NULL, 2, 2, NULL, 9, 2000000000, 1, 1798761700000000000, 7, NULL),
	(1048588, 'ready', NULL, NULL, 1798761630500000000, NULL, NULL, NULL, NULL, 3, 1, 2, 7, 1798761630000000000, 500000000, 1798761630500000000, NULL, NULL),
	(1048589, 'backoff', 1, 1, 1798761600000000000, 7200000000000, NULL, 1, NULL, 1, 1, NULL, 2, 1798761600000000000, NULL, 1798761600000000000, NULL, 1),
	(1048590, 'failed', 1, 2, 1798761630500000000, NULL, NULL, 1, NULL, 1, 1, NULL, 3, 1798761600000000000, NULL, 1798761600000000000, NULL, 1),
	(1048591, NULL, 1, 3, 1798761600000000000, NULL, NULL, NULL, 1798761600000000000, 1, 1, NULL, 4, 1798761600000000000, NULL, 1798761600000000000, NULL, NULL),
	(1048592, 'backoff', 1, 4, 1798761600000000000, 10800000000000, NULL, 1, NULL, 1, 1, NULL, 5, 1798761600000000000, NULL, 1798761600000000000, NULL, 1),
	(1048593, 'assigned', 1, 5, 1798761600000000000, 7200000000000, NULL, NULL, NULL, 1, 1, NULL, 6, 1798761600000000000, NULL, 1798761600000000000, NULL, 1),
	(1048598, NULL, 1, 12, 1798761700000000000, NULL, NULL, 1, 1798761700000000000, 4, 1, NULL, 14, 1798761700000000000, NULL, 1798761700000000000, NULL, NULL),
	(1048600, 'ready', NULL, NULL, 1798761700000000000, NULL, NULL, NULL, NULL, 1, 1, NULL, 15, 1798761700000000000, NULL, 1798761700000000000, NULL, 1),
	(1048601, 'assigned', 1, 14, 1798761700000000000, 7300000000000, 1, NULL, NULL, 1, 1, NULL, 16, 1798761700000000000, NULL, 1798761700000000000, NULL, 1),
	(1048602, NULL, 1, 16, 1798761700000000000, NULL, NULL, NULL, 1798761700000000000, 2, 1, NULL, 18, 1798761700000000000, NULL, 1798761700000000000, NULL, NULL);
INSERT INTO timerd_dump.last_runs VALUES
	(1048589, 'retry', 1798761600000000000, 1798761600000000000, 1048589, 1, 1, 1798761600000000000, NULL, '"no"'),
	(1048590, 'lease_expired', 1798761600000000000, 1798761630500000000, 1048590, 1, 1, 1798761600000000000, NULL, NULL),
	(1048591, 'ok', 1798761600000000000, 1798761600000000000, 1048591, 1, 1, 1798761600000000000, NULL, '{"exit":0}'),
	(1048592, 'worker_lost', 1798761600000000000, 1798761600000000000, 1048592, 1, 1, 1798761600000000000, NULL, NULL),
	(1048598, 'retry', 1798761700000000000, 1798761700000000000, 1048598, 4, 1, 1798761700000000000, NULL, '4'),
	(1048602, 'ok', 1798761700000000000, 1798761700000000000, 1048602, 2, 1, 1798761700000000000, 1, NULL);
INSERT INTO timerd_dump.paused_groups VALUES
	('user:1', 'g'),
	('user:1', 'empty');
INSERT INTO timerd_dump.progress VALUES
	(1048583, 1798761700361338071, 8361338071, 'begun', 14, 9, 1361338071, -7186417032010881205, NULL),
	(1048584, 1798768979978066982, 7379978066982, 'shifted', NULL, NULL, 1979978066982, -6001795609386332086, NULL),
	(1048585, 90000000000000, 0, 'begun exhausted done', 1, NULL, NULL, NULL, NULL),
	(1048587, 3000000000, 1000000000, 'begun', 2, NULL, NULL, NULL, NULL),
	(1048588, 3640000000000, 10000000000, 'begun', 3, NULL, NULL, NULL, NULL),
	(1048589, 3600000000000, 0, 'begun exhausted', 1, NULL, NULL, NULL, NULL),
	(1048590, 3600000000000, 0, 'begun exhausted', 1, NULL, NULL, NULL, NULL),
	(1048591, 90000000000000, 86400000000000, 'begun', 1, NULL, NULL, NULL, NULL),
	(1048592, 3600000000000, 0, 'begun exhausted', 1, NULL, NULL, NULL, NULL),
	(1048593, 3600000000000, 0, 'begun exhausted withdrawn', 1, NULL, NULL, NULL, NULL),
	(1048594, 3720000000000, 40000000000, 'begun', 2, 2, NULL, NULL, NULL),
	(1048597, 7200000000000, 7200000000000, NULL, NULL, NULL, NULL, NULL, 4278511612366424809),
	(1048598, 7300000000000, 3600000000000, 'begun', 4, NULL, NULL, NULL, NULL),
	(1048600, 3700000000000, 0, 'begun exhausted', 1, NULL, NULL, NULL, NULL),
	(1048601, 3700000000000, 0, 'begun exhausted', 1, NULL, NULL, NULL, NULL),
	(1048602, 90100000000000, 86400000000000, NULL, 2, NULL, NULL, NULL, NULL);
INSERT INTO timerd_dump.runs VALUES
	(1048598, 13, 'ok', 1798761700000000000, 1798761700000000000, 1048598, 3, 1, 1798761700000000000, NULL, '3'),
	(1048598, 11, 'failed', 1798761700000000000, 1798761700000000000, 1048598, 2, 1, 1798761700000000000, NULL, '2'),
	(1048602, 17, 'ok', 1798761700000000000, 1798761700000000000, 1048602, 1, 1, 1798761700000000000, 1, NULL);
INSERT INTO timerd_dump.secret VALUES
	(NULL);
INSERT INTO timerd_dump.terms VALUES
	(1, 'Mon *-*-1..7 09:00 Asia/Tokyo', 'Asia/Tokyo', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1048583, NULL, NULL, 7000000000, 1000, 1799539200000000000, 2000000000, 3000000000, 1000000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1048584, '30 2 * * 1-5', 'Europe/Berlin', NULL, NULL, NULL, NULL, 3600000000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1048585, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 86400000000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1048587, NULL, NULL, 1000000000, NULL, NULL, NULL, NULL, NULL, NULL, 3600000000000, NULL, 0, NULL, NULL, NULL, NULL),
	(1048588, NULL, NULL, 10000000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1048589, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3600000000000, NULL, NULL, NULL, NULL, NULL),
	(1048590, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1000000000, NULL, 1, NULL, NULL, NULL, NULL),
	(1048591, NULL, NULL, 86400000000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1048592, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 7200000000000, NULL, NULL, NULL, NULL, NULL),
	(1048593, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3600000000000, NULL, NULL, NULL, NULL, NULL, NULL),
	(1048594, NULL, NULL, 40000000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1048596, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
	(1048598, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 1, 5000000000, 3600000000000, 3, 'reports'),
	(1048601, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 3600000000000, NULL, NULL, NULL, NULL, NULL, NULL),
	(1048602, NULL, NULL, 86400000000000, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, 2, NULL);
INSERT INTO timerd_dump.timers VALUES
	(1, 'group:4294967295', 'plain', 'realtime', 'calendar', 0, 1799020800000000000, 259200000000000, NULL, NULL, NULL, NULL, NULL),
	(1048577, 'user:1', 'plain', 'boottime', 'after', 3600000000000, 7200000000000, 3600000000000, NULL, NULL, NULL, NULL, NULL),
	(1048578, 'user:1', 'dated', 'realtime', 'at', 1798934400000000000, 1798934400000000000, 172800000000000, NULL, 'all', -128, NULL, NULL),
	(1048579, 'user:1', 'frozen', 'monotonic', 'after', 3600000000000, 3600000000000, 3600000000000, 'paused', NULL, 127, NULL, NULL),
	(1048580, 'user:1', 'shifted', 'boottime', 'after', 3600000000000, 7500000000000, 3900000000000, 'shifted', NULL, NULL, NULL, NULL),
	(1048581, 'user:1', 'g/held', 'boottime', 'after', 3600000000000, 3500000000000, 3600000000000, 'held', NULL, NULL, NULL, NULL),
	(1048582, 'user:1', 'é''";', 'boottime', 'after', 3600000000000, 7200000000000, 3600000000000, NULL, NULL, NULL, '{"k":[1.0,"\u0000é"]}', NULL),
	(1048583, 'user:1', 'all', 'realtime', 'at', 1798761601000000000, 1798761700361338071, 8361338071, 'begun', 'skip', NULL, NULL, NULL),
	(1048584, 'user:1', 'cron', 'realtime', 'cron', 0, 1798768979978066982, 7379978066982, 'shifted', NULL, NULL, NULL, NULL),
	(1048585, 'user:1', 'done', 'boottime', 'after', 0, 90000000000000, 0, 'begun exhausted done', NULL, NULL, NULL, NULL),
	(1048586, 'user:1', 'scaled', 'slow', 'after', 1000000000, 1000000000, 1000000000, NULL, NULL, NULL, NULL, NULL),
	(1048587, 'user:1', 'assigned', 'game', 'every', 0, 3000000000, 1000000000, 'begun', NULL, NULL, NULL, 'a'),
	(1048588, 'user:1', 'ready', 'boottime', 'every', 0, 3640000000000, 10000000000, 'begun', 'skip', NULL, NULL, 'nobody'),
	(1048589, 'user:1', 'backoff', 'boottime', 'after', 0, 3600000000000, 0, 'begun exhausted', NULL, NULL, NULL, 'b'),
	(1048590, 'user:1', 'failed', 'boottime', 'after', 0, 3600000000000, 0, 'begun exhausted', NULL, NULL, NULL, 'f'),
	(1048591, 'user:1', 'acked', 'boottime', 'after', 0, 90000000000000, 86400000000000, 'begun', NULL, NULL, NULL, 'k'),
	(1048592, 'user:1', 'lost', 'boottime', 'after', 0, 3600000000000, 0, 'begun exhausted', NULL, NULL, NULL, 'l'),
	(1048593, 'user:1', 'withdrawn', 'boottime', 'after', 0, 3600000000000, 0, 'begun exhausted withdrawn', NULL, NULL, NULL, 'w'),
	(1048594, 'user:1', 'dropping', 'boottime', 'every', 0, 3720000000000, 40000000000, 'begun', 'skip', NULL, NULL, NULL),
	(1048595, 'user:1', 'withdrawn', 'boottime', 'after', 86400000000000, 90000000000000, 86400000000000, NULL, NULL, NULL, NULL, NULL),
	(1048596, 'user:1', 'waking', 'realtime', 'at', 1799020800000000000, 1799020800000000000, 259100000000000, NULL, NULL, NULL, NULL, NULL),
	(1048597, 'user:1', 'booting', 'boottime', 'boot', 7200000000000, 7200000000000, 7200000000000, NULL, NULL, NULL, NULL, NULL),
	(1048598, 'user:1', 'resting', 'boottime', 'after', 0, 7300000000000, 3600000000000, 'begun', NULL, NULL, NULL, 'r'),
	(1048600, 'user:1', 'timerd-failure/e47a33945687ab09', 'boottime', 'after', 0, 3700000000000, 0, 'begun exhausted', NULL, NULL, '{"name":"resting","id":1048598,"seq":4,"failures":1,"run":{"id":1048598,"seq":4,"attempt":1,"due":1798761700,"started":1798761700,"ended":1798761700,"ok":false,"result":4,"failure":"retry"}}', 'reports'),
	(1048601, 'user:1', 'assigned-aborted', 'boottime', 'after', 0, 3700000000000, 0, 'begun exhausted', NULL, NULL, NULL, 'r'),
	(1048602, 'user:1', 'dropped', 'boottime', 'every', 0, 90100000000000, 86400000000000, NULL, NULL, NULL, NULL, 'd');
INSERT INTO timerd_dump.version VALUES
	(1);
ALTER TABLE ONLY timerd_dump.anchor
    ADD CONSTRAINT anchor_pkey PRIMARY KEY (id);
ALTER TABLE ONLY timerd_dump.clocks
    ADD CONSTRAINT clocks_pkey PRIMARY KEY (namespace, name);
ALTER TABLE ONLY timerd_dump.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY timerd_dump.last_runs
    ADD CONSTRAINT last_runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY timerd_dump.paused_groups
    ADD CONSTRAINT paused_groups_pkey PRIMARY KEY (namespace, name);
ALTER TABLE ONLY timerd_dump.progress
    ADD CONSTRAINT progress_pkey PRIMARY KEY (id);
ALTER TABLE ONLY timerd_dump.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id, number);
ALTER TABLE ONLY timerd_dump.terms
    ADD CONSTRAINT terms_pkey PRIMARY KEY (id);
ALTER TABLE ONLY timerd_dump.timers
    ADD CONSTRAINT timers_pkey PRIMARY KEY (id);
ALTER TABLE timerd_dump.secret ENABLE ROW LEVEL SECURITY;
