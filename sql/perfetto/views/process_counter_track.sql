-- The counters of each process.
SELECT id, name, type, NULL AS parent_id, NULL AS source_arg_set_id, NULL AS machine_id,
       NULL AS unit, NULL AS description, upid
FROM ftrace_perfetto_counter_tracks WHERE upid > 0;
