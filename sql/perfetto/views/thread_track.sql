-- The track of each thread's slices.
SELECT id, name, type, NULL AS parent_id, NULL AS source_arg_set_id, NULL AS machine_id, utid
FROM ftrace_perfetto_slice_tracks WHERE utid > 0;
