-- Every slice.
SELECT id, ts, dur, track_id, category, name, depth, parent_id, arg_set_id, NULL AS thread_ts, NULL AS thread_dur,
       category AS cat, id AS slice_id
FROM ftrace_perfetto_slices;
