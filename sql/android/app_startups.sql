-- Which Android apps started, how long did each take to draw its first frame, and what held it up most?
--
-- needs: launching*
-- optional: sched_switch, sched_waking|sched_wakeup
--
-- id         INTEGER NOT NULL  The launch, as in async_slices.id.
-- ts         INTEGER NOT NULL  When the system got the intent.
-- dur        INTEGER  How long it took, in nanoseconds.
-- end_ts     INTEGER NOT NULL  When the app's window was drawn.
-- package    TEXT     The app.
-- type       TEXT     cold for a new process, warm for a new activity, or hot for one that came back to the front.
-- thread columns
-- top_cause  TEXT     The cause that why gives most of the main thread's time to.

WITH
  launches AS MATERIALIZED (
    SELECT id, ts, end_ts, name, unfinished FROM async_slices
    WHERE category IN ('marker', 'track_event') AND name GLOB 'launching*'
  ),
  -- From Android 13, "launchingActivity#7" spans the start. The instant "launchingActivity#7:completed:PACKAGE"
  -- follows it, and from Android 14 that says "completed-cold" and so on.
  numbered AS MATERIALIZED (
    SELECT *, (SELECT substr(s.name, length(l.name) + 2) FROM thread_slices s
               WHERE s.ts BETWEEN l.end_ts AND l.end_ts + 1000000000 AND s.name GLOB l.name || ':*') AS outcome
    FROM launches l WHERE name GLOB 'launchingActivity#*' AND NOT unfinished
  ),
  -- Before that there is only "launching: PACKAGE". Android 10 to 12 mark the intent before it, and its success after it.
  named AS MATERIALIZED (
    SELECT *, lag(ts, 1, 0) OVER (ORDER BY ts) AS last_ts,
           iif(lead(ts) OVER (ORDER BY ts) >= end_ts, lead(ts) OVER (ORDER BY ts), NULL) AS next_ts
    FROM launches
    WHERE name GLOB 'launching: *' AND NOT EXISTS (SELECT 1 FROM launches WHERE name GLOB 'launchingActivity#*')
  ),
  starts(id, ts, end_ts, package, type) AS MATERIALIZED (
    SELECT id, ts, end_ts, substr(outcome, instr(outcome, ':') + 1),
           nullif(substr(substr(outcome, 1, instr(outcome, ':') - 1), length('completed-') + 1), '')
    FROM numbered WHERE outcome GLOB 'completed*:*' AND outcome NOT GLOB 'completed-same-process:*'
    UNION ALL
    SELECT id, ifnull((SELECT max(ts) FROM thread_slices WHERE name = 'MetricsLogger:launchObserverNotifyIntentStarted'
                       AND ts > last_ts AND ts <= l.ts), ts),
           end_ts, substr(name, length('launching: ') + 1), NULL
    FROM named l
    WHERE NOT unfinished
      AND (EXISTS (SELECT 1 FROM thread_slices WHERE name = 'MetricsLogger:launchObserverNotifyActivityLaunchFinished'
                   AND ts >= l.ts AND ts < ifnull(next_ts, 9e18))
           OR NOT EXISTS (SELECT 1 FROM thread_slices WHERE name = 'MetricsLogger:launchObserverNotifyIntentStarted'))
  ),
  main_threads AS MATERIALIZED (SELECT * FROM threads WHERE tid = pid AND EXISTS (SELECT 1 FROM starts)),
  -- An app may have several processes, named "PACKAGE:NAME". The kernel keeps only the last 15 bytes of a name.
  candidates AS (
    SELECT l.id, utid, t.start_ts >= l.ts AS is_new, process_name = package AS is_namesake,
           (SELECT group_concat(name) FROM thread_slices
            WHERE utid = t.utid AND name IN ('bindApplication', 'activityStart', 'activityResume')
              AND ts BETWEEN l.ts AND l.end_ts) AS steps,
           EXISTS (SELECT 1 FROM cpu_slices WHERE utid = t.utid AND ts BETWEEN l.ts AND l.end_ts) AS ran
    FROM starts l CROSS JOIN main_threads t
    WHERE (process_name IN (package, substr(package, -15)) OR instr(process_name, package || ':') = 1)
      AND ifnull(t.start_ts, l.ts) <= l.end_ts AND ifnull(t.end_ts, l.end_ts) >= l.end_ts
  ),
  chosen AS (
    SELECT *, row_number() OVER (
      PARTITION BY id ORDER BY steps GLOB '*activity*' IS 1 DESC, ran DESC, is_namesake DESC, utid DESC) AS place
    FROM candidates
  )
SELECT l.id, l.ts, l.end_ts - l.ts, l.end_ts, package,
       CASE WHEN type NOT NULL THEN type
            WHEN is_new OR instr(steps, 'bindApplication') THEN 'cold'
            WHEN instr(steps, 'activityStart') THEN 'warm'
            WHEN instr(steps, 'activityResume') THEN 'hot' END,
       c.utid, (SELECT cause FROM why(c.utid, l.ts, l.end_ts) GROUP BY cause ORDER BY sum(dur) DESC LIMIT 1)
FROM starts l LEFT JOIN chosen c ON c.id = l.id AND place = 1
ORDER BY l.ts;
