-- Which Android apps were slow to start, and what held them up?
--
-- finding: slow start-up
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  The loss, or for a symptom less than that of its cause.

WITH
  -- A start that takes longer than this is low, and one that takes four times as long is high.
  thresholds(type, aim) AS (VALUES ('cold', 500e6), ('warm', 200e6), ('hot', 150e6), (NULL, 500e6)),
  -- The other columns are those of the app's start that was furthest over its aim.
  slow AS MATERIALIZED (
    SELECT s.*, count(*) AS count, sum(dur - aim) AS lost_dur, max(dur / aim) AS times_aim
    FROM app_startups s JOIN thresholds ON thresholds.type IS s.type WHERE dur > aim GROUP BY package
  ),
  parts AS (
    SELECT id, cause, words, w.utid, w.thread_name, w.culprit_utid, sum(w.dur) AS dur
    FROM slow s CROSS JOIN why(s.utid, s.ts, s.end_ts) w CROSS JOIN finding_causes USING (cause)
    GROUP BY id, cause, w.utid, w.culprit_utid
  ),
  -- The culprit is the one that took most of the largest.
  largest AS (
    SELECT *, max(total_dur) FROM (SELECT *, sum(dur) AS total_dur, max(dur) FROM parts GROUP BY id, cause, utid) GROUP BY id
  )
SELECT iif(times_aim >= 4, 'high', 'low'),
       printf('%s took %s for a %sstart%s.', package, ftrace_duration(s.dur), type || ' ',
              ', and for ' || ftrace_duration(total_dur) || ' of that '
                || iif(p.utid = s.utid, 'its main thread was ', 'it waited for ' || ifnull(p.thread_name, 'a thread') || ', which was ')
                || words),
       lost_dur, count, s.utid, ifnull(culprit_utid, nullif(p.utid, s.utid)), s.ts, s.end_ts,
       iif(s.utid IS NULL, printf('SELECT * FROM app_startups(%s)', arguments),
           printf('SELECT cause, via, thread_name, ftrace_duration(sum(dur)) AS time FROM why(%d, %d, %d, %s) '
                  || 'GROUP BY cause, via, utid ORDER BY sum(dur) DESC', s.utid, s.ts, s.end_ts, arguments)),
       min(lost_dur, ifnull((SELECT 0.9 * l.total_dur FROM finding_losses l
                             WHERE l.utid = p.utid AND loss = cause AND loss != 'blocked' AND l.total_dur >= p.total_dur / 2),
                            lost_dur))
FROM slow s LEFT JOIN largest p USING (id), finding_scope scope
WHERE scope.dur NOT NULL;
