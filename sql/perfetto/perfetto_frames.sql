-- The frames of apps and of SurfaceFlinger, in Perfetto's words.
--
-- internal
--
-- id                   INTEGER  That of frames, or for display_frames a billion more.
-- ts                   INTEGER  When it began.
-- dur                  INTEGER  -1 if its end was not seen.
-- expected_ts          INTEGER  When it was meant to begin.
-- expected_dur         INTEGER  How long it was allowed to take.
-- name                 TEXT     Its token.
-- display_frame_token  INTEGER  The token of SurfaceFlinger's frame.
-- surface_frame_token  INTEGER  That of the app's; NULL for SurfaceFlinger's own.
-- upid                 INTEGER  Who drew it.
-- layer_name           TEXT     The app's surface.
-- present_type         TEXT     When it was shown.
-- on_time_finish       INTEGER  1 if the work on it ended in time.
-- gpu_composition      INTEGER  1 if the GPU composed it.
-- jank_type            TEXT     All that was amiss.
-- jank_tag             TEXT     Whose fault that was.

WITH
  every_frame AS (
    SELECT 1 AS of_app, *, expected_ts, display_token, finished_on_time, gpu_composition FROM frames
    UNION ALL
    SELECT 0, *, expected_ts, display_token, finished_on_time, gpu_composition FROM display_frames),
  -- In the order in which Perfetto lists them. `fault` is the app's, SurfaceFlinger's or neither's.
  reasons(ours, theirs, fault) AS (VALUES
    ('surfaceflinger scheduling', 'SurfaceFlinger Scheduling', 'display'),
    ('prediction error', 'Prediction Error', 'display'),
    ('display hal', 'Display HAL', 'display'),
    ('surfaceflinger cpu deadline', 'SurfaceFlinger CPU Deadline Missed', 'display'),
    ('surfaceflinger gpu deadline', 'SurfaceFlinger GPU Deadline Missed', 'display'),
    ('app deadline', 'App Deadline Missed', 'app'),
    ('app resynced', 'App Resynced Jitter', 'app'),
    ('buffer stuffing', 'Buffer Stuffing', NULL),
    ('unknown', 'Unknown Jank', 'app'),
    ('surfaceflinger stuffing', 'SurfaceFlinger Stuffing', NULL),
    ('dropped', 'Dropped Frame', NULL)),
  -- Each combination of reasons that occurs.
  combinations AS MATERIALIZED (
    SELECT jank, group_concat(theirs, ', ') AS theirs, max(fault = 'app') AS by_app, max(fault = 'display') AS by_display
    FROM (SELECT DISTINCT jank FROM every_frame) CROSS JOIN reasons WHERE instr(jank, ours) GROUP BY jank)
SELECT id + 1000000000 * NOT of_app, ts, iif(unfinished, -1, dur), expected_ts, expected_dur, token, display_token,
       iif(of_app, token, NULL), upid, layer,
       CASE present WHEN 'on time' THEN 'On-time Present' WHEN 'late' THEN 'Late Present' WHEN 'early' THEN 'Early Present'
                    WHEN 'dropped' THEN 'Dropped Frame' WHEN 'unknown' THEN 'Unknown Present' ELSE 'Unspecified Present' END,
       finished_on_time, gpu_composition, coalesce(theirs, jank, 'None'),
       CASE WHEN iif(of_app, by_app, by_display) THEN 'Self Jank'
            WHEN by_display THEN 'Other Jank'
            WHEN theirs IN ('Buffer Stuffing', 'SurfaceFlinger Stuffing') THEN theirs
            WHEN present = 'dropped' THEN 'Dropped Frame'
            ELSE 'No Jank' END
FROM every_frame LEFT JOIN combinations USING (jank) ORDER BY ts;
