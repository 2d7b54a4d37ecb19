-- Which Android apps' frames missed their deadlines, and what held them up?
--
-- finding: janky frames
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  The loss, or for a symptom less than that of its cause.

WITH
  thresholds AS (
    SELECT 17e6  AS deadline,    -- For a UI thread, where no frame timeline gives one: a frame at 60 Hz.
           0.1   AS high_share,  -- Of an app's frames,
           5     AS high_count,  -- if they are at least this many.
           700e6 AS high_frame   -- Android calls such a frame frozen. This is high by itself.
  ),
  -- A frame has a row for each of its layers, and counts once.
  judged AS MATERIALIZED (
    SELECT *, janky IS NULL AS is_inferred, ifnull(janky, ui_dur > deadline) AS is_late,
           max(end_ts - ts - ifnull(expected_dur, deadline), 0) AS lost_dur
    FROM (SELECT upid, process_name, ts, max(end_ts) AS end_ts, max(janky) AS janky, min(jank_by) AS jank_by, expected_dur,
                 ui_utid, ui_dur, render_utid, min(ui_ts) AS ui_ts, handover_ts, max(done_ts) AS done_ts
          FROM frame_breakdown WHERE NOT unfinished GROUP BY upid, ts), thresholds
  ),
  -- The other columns are those of the longest late frame.
  apps AS (
    SELECT *, count(*) AS frames, sum(is_late) AS late, sum(jank_by IS 'system') AS by_system,
           sum(is_late * lost_dur) AS total_lost_dur, max(is_late * (end_ts - ts))
    FROM judged GROUP BY upid HAVING late
  ),
  own AS (SELECT * FROM judged WHERE is_late AND jank_by IS NOT 'system'),
  -- Without markers, both threads count for the whole frame, but not their sleeps, which may be for lack of work.
  own_time(upid, utid, ts, end_ts, is_marked) AS (
    SELECT upid, ui_utid, ui_ts, handover_ts, 1 FROM own
    UNION ALL
    SELECT upid, render_utid, handover_ts, done_ts, 1 FROM own
    UNION ALL
    SELECT upid, utid, ts, own.end_ts, 0 FROM own CROSS JOIN threads USING (upid)
    WHERE done_ts IS NULL AND ui_utid IS NULL AND (tid = pid OR name = 'RenderThread')
  ),
  parts AS (
    SELECT f.upid, cause, words, w.utid, w.thread_name, min(w.depth) AS depth, w.culprit_utid, sum(w.dur) AS dur
    FROM own_time f CROSS JOIN why(f.utid, f.ts, f.end_ts) w CROSS JOIN finding_causes USING (cause)
    WHERE is_marked OR depth = 0 AND cause != 'sleep'
    GROUP BY f.upid, cause, w.utid, w.culprit_utid
  ),
  -- The culprit is the one that took most of the largest.
  largest AS (
    SELECT *, max(total_dur) FROM (SELECT *, sum(dur) AS total_dur, max(dur) FROM parts GROUP BY upid, cause, utid) GROUP BY upid
  )
SELECT iif(late >= high_count AND late >= high_share * frames OR a.end_ts - a.ts >= high_frame, 'high', 'low'),
       printf('%s %smissed the deadline of %,d of its %,d frames, which took up to %s%s.', ifnull(process_name, 'An app'),
              iif(is_inferred, 'probably ', ''), late, frames, ftrace_duration(a.end_ts - a.ts),
              iif(by_system > late / 2, '; SurfaceFlinger or the display was late for ' || by_system || ' of them',
                  '; for ' || ftrace_duration(total_dur) || ' of their time '
                    || iif(depth, 'it waited for ' || ifnull(thread_name, 'a thread') || ', which', ifnull(thread_name, 'it'))
                    || ' was ' || words)),
       total_lost_dur, late, ifnull(ui_utid, (SELECT utid FROM threads WHERE upid = a.upid ORDER BY tid != pid LIMIT 1)),
       iif(by_system > late / 2, NULL, ifnull(culprit_utid, iif(depth, p.utid, NULL))), a.ts, a.end_ts,
       printf('SELECT ts, ftrace_duration(dur) AS took, jank_by, ftrace_duration(ui_dur) AS ui, '
              || 'ftrace_duration(render_dur) AS render, top_cause FROM frame_breakdown(%s) '
              || 'WHERE upid IS %s AND ifnull(janky, ui_dur > %d) ORDER BY dur DESC', arguments, quote(a.upid), deadline),
       min(total_lost_dur, ifnull((SELECT 0.9 * l.total_dur FROM finding_losses l
                                   WHERE l.utid = p.utid AND loss = cause AND loss != 'blocked' AND l.total_dur >= p.total_dur / 2),
                                  total_lost_dur))
FROM apps a LEFT JOIN largest p USING (upid), finding_scope scope
WHERE scope.dur NOT NULL;
