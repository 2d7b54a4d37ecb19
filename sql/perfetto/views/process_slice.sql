-- The async slices of processes, with the process.
-- optional
SELECT s.id, s.ts, s.dur, s.category, s.name, s.track_id, s.track_name, p.name AS process_name, p.upid, p.pid,
       0 AS depth, NULL AS parent_id, s.id AS arg_set_id, NULL AS thread_ts, NULL AS thread_dur
FROM ftrace_perfetto_loose_slices s JOIN ftrace_processes p USING (upid);
