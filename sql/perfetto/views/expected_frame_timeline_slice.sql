-- When each frame was meant to be drawn. An app's layers share one row.
-- optional
SELECT min(id) AS id, expected_ts AS ts, ifnull(expected_dur, -1) AS dur, name, display_frame_token, surface_frame_token,
       upid, layer_name
FROM ftrace_perfetto_frames WHERE expected_ts NOT NULL GROUP BY upid, name;
