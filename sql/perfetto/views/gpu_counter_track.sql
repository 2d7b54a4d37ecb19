-- The counters of GPUs.
-- optional
SELECT id, name, type, NULL AS parent_id, NULL AS source_arg_set_id, NULL AS machine_id,
       NULL AS unit, NULL AS description, NULL AS gpu_id
FROM ftrace_perfetto_counter_tracks WHERE type = 'gpu' AND upid IS NULL;
