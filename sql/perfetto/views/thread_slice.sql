-- The slices of threads, with the thread and its process.
-- optional
SELECT s.id, s.ts, s.dur, s.category, s.name, s.track_id, NULL AS track_name, t.name AS thread_name, t.utid, t.tid,
       t.tid = t.pid AS is_main_thread, t.process_name, t.upid, t.pid, s.depth, s.parent_id, s.arg_set_id,
       NULL AS thread_ts, NULL AS thread_dur
FROM ftrace_perfetto_slices s JOIN ftrace_threads t USING (utid);
