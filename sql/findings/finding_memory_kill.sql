-- Which processes were killed for lack of memory?
--
-- finding: memory kill
-- internal: Its rows are in findings.
--
-- finding columns
-- weight  REAL  More than any loss of time if it is high, and the first kill most.

WITH thresholds AS (
  SELECT 700 AS cached_adj  -- From this oom_score_adj on, Android keeps an app only in case it is wanted again.
),
kills AS (
  SELECT *, by_utid, killer = 'lmk' AND oom_score_adj >= cached_adj AS is_routine FROM memory_kills, thresholds
)
-- Whoever asked for the last page need not have used up the rest, so there is no culprit.
SELECT iif(is_routine, 'low', 'high'),
       printf('%s was killed by the %s%s%s.', ifnull(k.process_name, 'Process ' || k.pid),
              iif(killer = 'oom', 'kernel''s OOM killer', 'low-memory killer'),
              ' with ' || CAST(round(rss / 1048576.0) AS INTEGER) || ' MiB resident',
              ', when ' || (SELECT name FROM threads WHERE utid = by_utid AND killer = 'oom') || ' asked for more memory'),
       NULL, 1,
       (SELECT utid FROM threads t WHERE t.upid = k.upid OR k.upid IS NULL AND t.tid = k.pid AND ifnull(t.start_ts, k.ts) <= k.ts
        ORDER BY t.tid != t.pid, utid DESC LIMIT 1),
       NULL, k.ts, k.ts,
       printf('SELECT * FROM memory_kills(%s)', arguments),
       iif(is_routine, 0, 1e15 + scope.end_ts - k.ts)
FROM kills k, finding_scope scope;
