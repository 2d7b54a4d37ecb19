-- How long did each of an Android app's frames take on its UI thread and on its render thread, and why?
--
-- needs: frames|Choreographer*
-- optional: frames, Choreographer*, sched_switch, sched_waking|sched_wakeup
--
-- frame_id      INTEGER NOT NULL  As in frames.id. Without a frame timeline, a row is a Choreographer#doFrame, and this is
--                        its id in thread_slices.
-- ts            INTEGER NOT NULL  When it began.
-- dur           INTEGER  How long it took, in nanoseconds.
-- end_ts        INTEGER NOT NULL  ts + dur.
-- process columns
-- janky         INTEGER  1 if the app or the system missed its deadline; NULL without a frame timeline.
-- ui_utid       INTEGER  The thread of its Choreographer#doFrame.
-- ui_dur        INTEGER  How long that took.
-- render_utid   INTEGER  The thread of its DrawFrames.
-- render_dur    INTEGER  How long those took, for all of the app's windows.
-- top_cause     TEXT     The cause that why gives most time to: on the UI thread from ui_ts to handover_ts, and then on
--                        the render thread until done_ts.
-- jank_by       TEXT    HIDDEN  As in frames.
-- expected_dur  INTEGER HIDDEN  As in frames.
-- ui_ts         INTEGER HIDDEN  When doFrame began, or should have begun if the app missed the deadline.
-- handover_ts   INTEGER HIDDEN  When doFrame ended, or the frame if that was sooner.
-- done_ts       INTEGER HIDDEN  When the last DrawFrames ended, if that was later.
-- unfinished    INTEGER HIDDEN  1 if the frame's end was not seen.

WITH
  -- From Android 12, both markers end with the frame's token.
  all_frames(id, ts, end_ts, upid, janky, jank_by, expected_ts, expected_dur, slice_id, draw_name, unfinished) AS (
    SELECT id, ts, end_ts, upid, jank_by NOT NULL, jank_by, expected_ts, expected_dur, slice_id, 'DrawFrames ' || token,
           unfinished
    FROM frames
    UNION ALL
    SELECT id, ts, end_ts, upid, NULL, NULL, NULL, NULL, id,
           iif(name GLOB '* *', replace(name, 'Choreographer#doFrame', 'DrawFrames'), 'DrawFrame'), unfinished
    FROM (SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM frames) LIMIT 1) CROSS JOIN thread_slices
    WHERE name GLOB 'Choreographer#doFrame*' AND name NOT GLOB '* - *'
  ),
  -- doFrame waits for the render thread to take over, so a DrawFrames begins within it.
  drawn AS MATERIALIZED (
    SELECT f.*, ui.utid AS ui_utid, iif(ui.unfinished, NULL, ui.dur) AS ui_dur, draw.utid AS render_utid,
           iif(max(draw.unfinished), NULL, sum(draw.dur)) AS render_dur,
           iif(jank_by = 'app' AND expected_ts < ui.ts, expected_ts, ui.ts) AS ui_ts,
           ifnull(min(ui.end_ts, f.end_ts), min(draw.ts)) AS handover_ts, max(draw.end_ts) AS drawn_ts
    FROM all_frames f LEFT JOIN thread_slices ui ON ui.id = slice_id
    LEFT JOIN thread_slices draw ON draw.name = draw_name AND draw.upid = f.upid AND draw.ts BETWEEN f.ts AND f.end_ts
    GROUP BY f.id
  )
SELECT id, ts, end_ts - ts, end_ts, upid, janky, ui_utid, ui_dur, render_utid, render_dur,
       (SELECT cause FROM (SELECT cause, dur FROM why(ui_utid, ui_ts, handover_ts)
                           UNION ALL SELECT cause, dur FROM why(render_utid, handover_ts, max(handover_ts, drawn_ts)))
        GROUP BY cause ORDER BY sum(dur) DESC LIMIT 1),
       jank_by, expected_dur, ui_ts, handover_ts, max(handover_ts, drawn_ts), unfinished
FROM drawn;
