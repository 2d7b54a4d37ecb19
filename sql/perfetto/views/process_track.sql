-- The tracks of each process's async slices.
SELECT id, name, type, NULL AS parent_id, NULL AS source_arg_set_id, NULL AS machine_id, upid
FROM ftrace_perfetto_slice_tracks WHERE upid > 0;
