-- The slices that are on no thread's track. One is on its process's, unless the kernel began it on a track of its
-- own, such as a device.
--
-- internal
--
-- id          INTEGER  As in perfetto_slices.
-- ts          INTEGER  When it began.
-- dur         INTEGER  -1 if its end was not seen.
-- track_id    INTEGER  The same for all of one track.
-- category    TEXT     Our category, which is also the type of its track.
-- name        TEXT     Our name.
-- track_name  TEXT     The name of its track.
-- upid        INTEGER  The process whose track that is.

WITH
  loose(id, ts, dur, category, name, track_name, upid) AS (
    SELECT 1000000000 + id, ts, iif(unfinished, -1, dur), category, name,
           coalesce(track, iif(category IN ('marker', 'track_event'), name, category)),
           iif(tid IS NOT 0 AND (track IS NULL OR category IN ('marker', 'track_event')), upid, NULL)
    FROM async_slices WHERE category <> 'binder'
    UNION ALL
    SELECT id, ts, iif(unfinished, -1, dur), category, name, coalesce(track, category),
           CASE category WHEN 'marker' THEN (SELECT max(upid) FROM processes WHERE pid = s.args ->> 'pid')
                         WHEN 'track_event' THEN upid END
    FROM thread_slices s WHERE utid IS NULL OR tid = 0 OR track NOT NULL)
SELECT id, ts, dur, 2000000000 + min(id) OVER (PARTITION BY category, track_name, upid), category, name, track_name, upid
FROM loose ORDER BY ts, id;
