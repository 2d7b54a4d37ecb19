-- Every track, of counters or of slices.
SELECT id, name, type, NULL AS parent_id, NULL AS source_arg_set_id, NULL AS machine_id
FROM (SELECT id, name, type FROM ftrace_perfetto_counter_tracks
      UNION ALL SELECT id, name, type FROM ftrace_perfetto_slice_tracks);
