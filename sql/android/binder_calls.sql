-- Who called whom through Android's binder, and how long did each side take?
--
-- needs: binder_transaction, binder_transaction_received
-- optional: tracing_mark_write
--
-- id                   INTEGER NOT NULL  The call, as in async_slices.id.
-- ts                   INTEGER NOT NULL  When it was sent.
-- dur                  INTEGER  Until the caller had the reply, or until the server received a one-way call.
-- end_ts               INTEGER NOT NULL  ts + dur.
-- thread columns
-- one_way              INTEGER  1 if the caller did not wait.
-- interface            TEXT     From the server's AIDL or HIDL marker, if it wrote one.
-- method               TEXT     Likewise.
-- code                 INTEGER  The method's number.
-- server_utid          INTEGER  The thread that received it.
-- server_tid           INTEGER  That thread's number.
-- server_thread_name   TEXT     Its name.
-- server_process_name  TEXT     The name of its process.
-- server_ts            INTEGER  When it received the call.
-- server_dur           INTEGER  From then until it replied, or for a one-way call until its marker ended.
-- unfinished           INTEGER  1 if the end was not seen.
-- serve_id             INTEGER HIDDEN  The server's row of async_slices; a one-way call has none.
-- marker_id            INTEGER HIDDEN  The server's marker, as in thread_slices.id.

WITH
  -- The server's row has the call's args.
  calls AS MATERIALIZED (
    SELECT c.id, c.ts, c.end_ts, c.utid, c.name = 'one-way' AS one_way, c.args ->> 'code' AS code, c.unfinished,
           s.id AS serve_id, iif(s.unfinished, NULL, s.end_ts) AS reply_ts,
           iif(c.name = 'call', s.ts, c.end_ts) AS server_ts,
           CASE WHEN c.name = 'call' THEN s.utid WHEN NOT c.unfinished AND c.args ->> 'error' IS NULL THEN c.end_utid END
             AS server_utid
    FROM async_slices c LEFT JOIN async_slices s ON s.id = iif(c.name = 'call', (
      SELECT id FROM async_slices
      WHERE category = 'binder' AND name = 'serve' AND ts BETWEEN c.ts AND c.end_ts AND args = c.args), NULL)
    WHERE c.category = 'binder' AND c.name IN ('call', 'one-way')
  ),
  -- A server's first marker is "AIDL::java::IFoo::bar::server", "AIDL::cpp::IFoo::bar::cppServer" or
  -- "HIDL::IFoo::bar::server". If the server received another call first, the marker is that one's.
  marked AS (
    SELECT c.*, m.id AS marker_id, iif(m.unfinished, NULL, m.end_ts) AS marker_end_ts,
           '[' || replace(nullif(json_quote(m.name), 'null'), '::', '","') || ']' AS words
    FROM calls c LEFT JOIN thread_slices m
      ON m.id = (SELECT id FROM thread_slices
                 WHERE utid = server_utid AND ts >= server_ts AND category IN ('marker', 'track_event')
                   AND name NOT GLOB '* contention *' ORDER BY ts LIMIT 1)
      AND m.name GLOB '*::*::*[sS]erver' AND m.ts <= ifnull(reply_ts, m.ts)
      AND NOT EXISTS (SELECT 1 FROM async_slices
                      WHERE category = 'binder' AND name = 'serve' AND utid = server_utid AND ts > server_ts AND ts <= m.ts)
      AND NOT EXISTS (SELECT 1 FROM async_slices
                      WHERE category = 'binder' AND name = 'one-way' AND end_utid = server_utid
                        AND end_ts > server_ts AND end_ts <= m.ts AND ts <= m.ts)
  )
-- A server that does not know the method's name writes its number, as "#3".
SELECT id, ts, c.end_ts - ts, c.end_ts, c.utid, one_way, words ->> '$[#-3]',
       iif(words ->> '$[#-2]' GLOB '#*', NULL, words ->> '$[#-2]'), code, server_utid, t.tid, t.name, t.process_name,
       iif(server_utid, server_ts, NULL), iif(one_way, marker_end_ts, reply_ts) - server_ts, unfinished, serve_id, marker_id
FROM marked c LEFT JOIN threads t ON t.utid = server_utid;
