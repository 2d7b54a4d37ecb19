-- When each frame was really drawn.
-- optional
SELECT id, ts, dur, name, display_frame_token, surface_frame_token, upid, layer_name, present_type, on_time_finish,
       gpu_composition, jank_type, jank_tag
FROM ftrace_perfetto_frames;
