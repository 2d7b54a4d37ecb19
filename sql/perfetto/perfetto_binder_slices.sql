-- Binder's slices as Perfetto has them: on the threads that sent and served a call, under its names.
--
-- internal
-- runs anyway: it is empty without binder's events.
--
-- id          INTEGER  As in perfetto_slices.
-- ts          INTEGER  When it began.
-- end_ts      INTEGER  When it ended.
-- unfinished  INTEGER  1 if its end was not seen.
-- name        TEXT     Perfetto's name for it.
-- arg_set_id  INTEGER  As in perfetto_slices.
-- utid        INTEGER  Its thread.

SELECT 1000000000 + id, ts, iif(name = 'one-way', ts, end_ts), unfinished AND name <> 'one-way',
       CASE name WHEN 'call' THEN 'binder transaction' WHEN 'serve' THEN 'binder reply' ELSE 'binder transaction async' END,
       1000000000 + id, utid
FROM async_slices WHERE category = 'binder'
UNION ALL
SELECT 3000000000 + id, end_ts, end_ts, 0, 'binder async rcv', 1000000000 + id, end_utid
FROM async_slices WHERE category = 'binder' AND name = 'one-way' AND NOT unfinished AND args ->> 'error' IS NULL
ORDER BY 2, 1;
