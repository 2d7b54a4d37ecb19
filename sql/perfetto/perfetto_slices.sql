-- Every slice that Perfetto would have. A row of thread_slices keeps its id. Those of async_slices count from a
-- billion, those of irq_slices from two billion, and the arrivals of one-way binder calls from three.
--
-- internal
--
-- id          INTEGER NOT NULL  Unique among slices.
-- ts          INTEGER NOT NULL  When it began.
-- dur         INTEGER  -1 if its end was not seen.
-- track_id    INTEGER  As in perfetto_slice_tracks.
-- category    TEXT     Our category.
-- name        TEXT     Our name, or Perfetto's for binder and interrupts.
-- depth       INTEGER  How many slices of its track enclose it.
-- parent_id   INTEGER  The innermost of those.
-- arg_set_id  INTEGER  For args and EXTRACT_ARG.
-- utid        INTEGER  The thread, if it is on a thread's track.

WITH
  -- Perfetto nests binder's slices with their thread's others. A row is a slice inside one of them.
  inside(id, binder_id, binder_ts) AS (
    SELECT s.id, b.id, b.ts FROM perfetto_binder_slices b CROSS JOIN thread_slices s
    ON s.utid = b.utid AND s.ts > b.ts AND s.ts < b.end_ts AND s.end_ts <= b.end_ts WHERE NOT b.unfinished
    UNION ALL
    SELECT s.id, b.id, b.ts FROM perfetto_binder_slices b CROSS JOIN perfetto_binder_slices s
    ON s.utid = b.utid AND s.ts > b.ts AND s.ts < b.end_ts AND s.end_ts <= b.end_ts WHERE NOT b.unfinished),
  -- For each such slice, how many enclose it, and the innermost.
  in_binder(id, depth, parent_id, parent_ts) AS MATERIALIZED (
    SELECT id, count(*), binder_id, max(binder_ts) FROM inside GROUP BY id),
  -- Binder's slices, each with the innermost other slice around it.
  binder AS MATERIALIZED (
    SELECT *, (SELECT s.id FROM thread_slices s WHERE s.utid = b.utid AND s.ts <= b.ts AND s.end_ts >= b.end_ts
               ORDER BY s.ts DESC, s.id DESC LIMIT 1) AS outer_id
    FROM perfetto_binder_slices b)
SELECT s.id, s.ts, iif(s.unfinished, -1, s.dur), 1000000000 + s.utid, s.category, s.name, s.depth + ifnull(i.depth, 0),
       iif(i.id IS NULL OR i.parent_ts < (SELECT ts FROM thread_slices WHERE id = s.parent_id), s.parent_id, i.parent_id),
       s.id, s.utid
FROM thread_slices s LEFT JOIN in_binder i USING (id) WHERE s.utid NOT NULL AND s.tid IS NOT 0 AND s.track IS NULL
UNION ALL
SELECT b.id, b.ts, iif(b.unfinished, -1, b.end_ts - b.ts), 1000000000 + b.utid, 'binder', b.name,
       ifnull(s.depth + 1, 0) + ifnull(i.depth, 0), iif(i.id IS NULL OR i.parent_ts < s.ts, s.id, i.parent_id),
       b.arg_set_id, b.utid
FROM binder b LEFT JOIN thread_slices s ON s.id = b.outer_id LEFT JOIN in_binder i ON i.id = b.id
UNION ALL
SELECT id, ts, dur, track_id, category, name, 0, NULL, id, NULL FROM perfetto_loose_slices
UNION ALL
SELECT 2000000000 + id, ts, iif(unfinished, -1, dur), 1900000000 + 2 * cpu + (category = 'softirq'), 'irq',
       iif(category = 'softirq', name, 'IRQ (' || name || ')'), 0, NULL, 2000000000 + id, NULL
FROM irq_slices WHERE category IN ('irq', 'softirq')
ORDER BY 2;
