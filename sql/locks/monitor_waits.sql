-- The waits for Java's monitors, from Android's marker "monitor contention with owner NAME (N) at METHOD(FILE:LINE)
-- waiters=COUNT blocking from METHOD(FILE:LINE)". A METHOD is as "void a.B.c(int)", and the owner's may be missing.
--
-- internal: Its rows are in lock_waits.
-- needs: monitor*
--
-- id             INTEGER  As in thread_slices.id.
-- ts             INTEGER  When the wait began.
-- end_ts         INTEGER  When it ended.
-- thread columns
-- owner_utid     INTEGER  The thread that the markers name as the owner.
-- owner_name     TEXT     Its name in Java.
-- owner_place    TEXT     METHOD(FILE:LINE) where the owner took the monitor.
-- owner_method   TEXT     That method's name alone.
-- waiter_place   TEXT     METHOD(FILE:LINE) where the waiter asked for it.
-- waiter_method  TEXT     That method's name alone.
-- waiters        INTEGER  How many threads were waiting already.
-- unfinished     INTEGER  1 if the wait's end was not seen.

WITH
  markers AS MATERIALIZED (
    SELECT id, ts, end_ts, utid, upid, name, unfinished FROM thread_slices WHERE name GLOB 'monitor contention with owner *'
  ),
  -- A long marker is cut short, so each part may be missing.
  halves AS (
    SELECT name, substr(substr(name, 1, instr(name || ' waiters=', ' waiters=') - 1), 31) AS owner,
           CAST(substr(name, nullif(instr(name, ' waiters='), 0) + 9) AS INTEGER) AS waiters,
           substr(name, nullif(instr(name, ' blocking from '), 0) + 15) AS waiter_place
    FROM (SELECT DISTINCT name FROM markers)
  ),
  -- `who` is "NAME (N".
  parts AS MATERIALIZED (
    SELECT *, substr(owner, 1, instr(rtrim(owner, ')') || ') at ', ') at ') - 1) AS who,
           substr(owner, nullif(instr(owner, ') at '), 0) + 5) AS owner_place
    FROM halves
  ),
  meanings AS MATERIALIZED (
    SELECT name, waiters, owner_place, waiter_place,
           substr(who, 1, length(rtrim(who, '0123456789')) - 2) AS owner_name,
           CAST(substr(who, length(rtrim(who, '0123456789')) + 1) AS INTEGER) AS owner_number,
           substr(substr(owner_place, 1, instr(owner_place || '(', '(') - 1), instr(owner_place, ' ') + 1) AS owner_method,
           substr(substr(waiter_place, 1, instr(waiter_place || '(', '(') - 1), instr(waiter_place, ' ') + 1) AS waiter_method
    FROM parts
  )
-- In some releases N is the runtime's own number for the thread. The tid is then in a marker within this one,
-- "Lock contention on a monitor lock (owner tid: N)".
SELECT id, ts, end_ts, utid,
       ifnull((SELECT max(utid) FROM threads WHERE tid = owner_number AND upid = m.upid), (
         SELECT t.utid FROM thread_slices s CROSS JOIN threads t
         WHERE s.utid = m.utid AND s.ts BETWEEN m.ts AND m.end_ts AND s.name GLOB 'Lock contention on a monitor lock*'
           AND t.upid = m.upid AND t.tid = CAST(substr(s.name, instr(s.name, 'tid: ') + 5) AS INTEGER))),
       owner_name, owner_place, owner_method, waiter_place, waiter_method, waiters, unfinished
FROM markers m CROSS JOIN meanings USING (name);
