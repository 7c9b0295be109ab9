-- From version 1 to version 2, for the control tables. Once released, this must never change.

-- Each has one row. A key keeps it so, and lets a table that is published be updated.
ALTER TABLE version ADD COLUMN only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row);
ALTER TABLE fence ADD COLUMN only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row);
ALTER TABLE active ADD COLUMN only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row);

-- The key between hosts is no longer stored. Each host publishes only the public half of its own.
DROP TABLE secret;

-- It tells a fleet that was made anew from the one that a host had joined. A migration leaves it
-- NULL, since one dump may be migrated many times.
ALTER TABLE version ADD COLUMN origin uuid;

ALTER TABLE active
  ADD COLUMN key text,
  ADD COLUMN is_serving boolean, -- it has loaded the timers
  ADD COLUMN trouble text,       -- why it cannot save, while it keeps trying
  ADD COLUMN memory bigint;      -- what the timers take

-- Each host keeps its own row fresh, and deletes it when it stops cleanly.
CREATE TABLE members (
  key text PRIMARY KEY, -- the public half, in hex, of a key that is drawn at each start
  host text,
  socket text,
  pid bigint,
  version text,
  address text,
  takeover_after bigint,
  max_memory bigint,
  login_trouble text,   -- why a new connection to the database fails
  unreached jsonb,      -- for the key of each member that this one cannot reach, the cause
  backend integer,
  seen timestamptz
) WITH (vacuum_truncate = off, fillfactor = 20);

-- The hosts of the last hour. One with no problem is ready: it could take over now.
CREATE VIEW membership AS
  WITH recent AS (
    SELECT *,
      backend IN (
        SELECT pid FROM pg_locks
        WHERE locktype = 'advisory' AND objid = 1 AND objsubid = 2
          AND classid = (SELECT relnamespace FROM pg_class WHERE oid = 'members'::regclass)
          AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      ) AS is_connected,
      extract(epoch FROM now() - seen) < greatest(takeover_after / 1e9, 3) AS is_heard,
      to_char(seen AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS "UTC"') AS last_seen
    FROM members WHERE seen > now() - interval '1 hour')
  SELECT m.key, m.host, m.pid, m.version, m.address, m.is_connected,
    m.is_connected AND m.is_heard AS is_present,
    m.is_connected AND (m.key, m.backend) IS NOT DISTINCT FROM (active.key, active.backend)
      AS is_active,
    CASE WHEN NOT m.is_connected THEN
      'it vanished without a clean stop, or lost the database, at ' || m.last_seen
    WHEN NOT m.is_heard THEN
      'it has been silent since ' || m.last_seen
    WHEN m.login_trouble <> '' THEN
      'it could not log in again: ' || m.login_trouble
    WHEN m.max_memory < active.memory THEN
      format('the timers take %s, and its limit is %s; raise its --max-memory or'
        ' --max-total-memory', pg_size_pretty(active.memory), pg_size_pretty(m.max_memory))
    ELSE (
      SELECT format('%s cannot reach it at %s: %s; check the firewall, and its --listen and'
        ' --advertise', other.host, m.address, other.unreached ->> m.key)
      FROM recent AS other
      WHERE other.is_connected AND other.is_heard AND other.unreached ? m.key LIMIT 1)
    END AS problem
  FROM recent AS m, active
  -- A host that has started again on the same socket has not vanished.
  WHERE m.is_connected OR NOT EXISTS (
    SELECT FROM recent AS later
    WHERE (later.host, later.socket) = (m.host, m.socket) AND later.seen > m.seen);

-- Writes a host's row, and gives all the members as they then are.
CREATE FUNCTION check_in(
  our_key text, our_host text, our_socket text, our_pid bigint, our_version text, our_address text,
  our_takeover_after bigint, our_max_memory bigint, our_login_trouble text, our_unreached jsonb)
RETURNS SETOF membership LANGUAGE plpgsql STRICT AS $$
BEGIN
  UPDATE members SET address = our_address, login_trouble = our_login_trouble,
    unreached = our_unreached, backend = pg_backend_pid(), seen = now() WHERE key = our_key;
  IF NOT FOUND THEN
    DELETE FROM members WHERE seen < now() - interval '1 hour';
    INSERT INTO members VALUES (
      our_key, our_host, our_socket, our_pid, our_version, our_address, our_takeover_after,
      our_max_memory, our_login_trouble, our_unreached, pg_backend_pid(), now());
  END IF;
  RETURN QUERY SELECT * FROM membership ORDER BY host, pid;
END $$;

-- What applications ask for inside their own transactions. The active host deletes each row in the
-- commit that saves its effect. Nothing is sent with NOTIFY, whose lock would slow other commits.
CREATE TABLE requests (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  made timestamptz NOT NULL,
  caller name NOT NULL,
  method text NOT NULL CONSTRAINT "method must be timer.set, .edit, .cancel, .pause or .resume"
    CHECK (method IN ('timer.set', 'timer.edit', 'timer.cancel', 'timer.pause', 'timer.resume')),
  params text NOT NULL CONSTRAINT "params must be an object of at most 512 KiB"
    CHECK (starts_with(params, '{') AND octet_length(params) <= 524288)
) WITH (vacuum_truncate = off, autovacuum_vacuum_scale_factor = 0,
  autovacuum_vacuum_threshold = 1000);

CREATE TABLE refusals (
  id bigint PRIMARY KEY, made timestamptz, caller name, method text, params text, kind text,
  message text
) WITH (vacuum_truncate = off);

CREATE VIEW refused AS SELECT id, made, caller, method, params::jsonb, kind, message FROM refusals;

-- A body of this form is bound to its table here and now, so a caller's search path plays no part.
CREATE FUNCTION request(method text, params jsonb) RETURNS bigint SECURITY DEFINER
BEGIN ATOMIC
  INSERT INTO requests (made, caller, method, params)
    VALUES (clock_timestamp(), session_user, method, params::text) RETURNING id;
END;
REVOKE ALL ON FUNCTION request FROM PUBLIC;
