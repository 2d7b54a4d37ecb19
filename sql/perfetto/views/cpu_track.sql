-- The tracks of each CPU's interrupts.
-- optional
SELECT id, name, type, NULL AS parent_id, NULL AS source_arg_set_id, NULL AS machine_id, cpu
FROM ftrace_perfetto_slice_tracks WHERE cpu >= 0;
