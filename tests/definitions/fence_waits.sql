SELECT w.id AS slice_id, w.ts, w.dur, w.end_ts, w.utid, w.tid, w.thread_name, w.pid, w.process_name,
       stalled.id AS stalled_slice_id, stalled.name AS stalled_slice,
       f.id AS fence_id, f.driver, f.timeline, f.context, f.seqno, f.signal_ts, f.signal_utid,
       signaller.name AS signal_thread_name,
       (SELECT max(s.ts - f.signal_ts, 0) FROM cpu_slices s
        WHERE s.utid = w.utid AND s.end_ts > f.signal_ts AND s.ts <= w.end_ts
          AND f.signal_ts BETWEEN w.ts AND w.end_ts
        ORDER BY s.ts LIMIT 1) AS signal_to_run_dur,
       w.unfinished
FROM thread_slices w
LEFT JOIN fences f ON f.id = w.args ->> 'fence_id'
LEFT JOIN threads signaller ON signaller.utid = f.signal_utid
LEFT JOIN thread_slices stalled ON stalled.id = (SELECT max(marker_id) FROM markers_around WHERE id = w.id)
WHERE w.category = 'fence_wait'
ORDER BY w.id;
