-- The rows of time_lost that are worth judging, with the measures and the words that the kinds of finding share.
--
-- internal: The kinds of finding share it.
--
-- thread columns
-- loss          TEXT     This and the next thirteen are as in time_lost.
-- total_dur     INTEGER
-- count         INTEGER
-- max_dur       INTEGER
-- ts            INTEGER
-- end_ts        INTEGER
-- detail        TEXT
-- culprit_utid  INTEGER
-- culprit_dur   INTEGER
-- holder_utid   INTEGER
-- holder_cause  TEXT
-- running_dur   INTEGER
-- sleeps        INTEGER
-- priority      INTEGER
-- of_trace      REAL     The loss as a share of the trace, or of one second if the trace is shorter.
-- of_work       REAL     Its share of the loss and the thread's running together; 1 if the running is not known.
-- is_kernels    INTEGER  1 for a thread that the kernel keeps for work in the background.
-- who           TEXT     The thread, in words.
-- culprit       TEXT     The culprit, in words.
-- holder        TEXT     The holder, in words.
-- probably      TEXT     That word and a space if the cause is inferred, else empty.
-- amount        TEXT     As "4.10 s of 5.90 s, 58 times".
-- why           TEXT     The call of why that gives this thread's time.

WITH
  -- Nobody waits for these directly, and to wait for memory or a disk is their job. No event marks a thread as the
  -- kernel's, so they are known by the names that it gives them.
  kernel_threads(pattern) AS (
    VALUES ('kworker/*'), ('ksoftirqd/*'), ('ktimers/*'), ('migration/*'), ('cpuhp/*'), ('watchdog/*'), ('rcu_*'),
           ('rcu[bco]*/*'), ('kswapd[0-9]*'), ('kcompactd[0-9]*'), ('khugepaged'), ('ksmd'), ('kthreadd'), ('oom_reaper'),
           ('jbd2/*'), ('flush-*:*'), ('xfsaild/*'), ('btrfs-*'), ('f2fs_*'), ('md[0-9]*_r*'), ('mmcqd/*'), ('txg_sync'),
           ('kdamond.*')
  )
SELECT utid, loss, total_dur, count, max_dur, l.ts, l.end_ts, detail, culprit_utid, culprit_dur, holder_utid,
       holder_cause, running_dur, sleeps, priority,
       total_dur / max(scope.dur * 1.0, 1e9),
       total_dur * 1.0 / (total_dur + ifnull(running_dur, 0)),
       EXISTS (SELECT 1 FROM kernel_threads WHERE thread_name GLOB pattern),
       ifnull(thread_name, 'Thread ' || tid),
       iif(culprit_name = thread_name, 'another ', '') || ifnull(culprit_name, 'a thread without a name'),
       iif(holder_name = thread_name, 'another ', '') || ifnull(holder_name, 'a thread without a name'),
       iif(inferred, 'probably ', ''),
       printf('%s of %s, %s', ftrace_duration(total_dur), ftrace_duration(scope.dur),
              CASE count WHEN 1 THEN 'once' WHEN 2 THEN 'twice' ELSE printf('%,d times', count) END),
       printf('why(%d, %d, %d, %s)', utid, scope.ts, scope.end_ts, scope.arguments)
FROM finding_scope scope CROSS JOIN time_lost l
WHERE scope.dur > 0 AND total_dur >= 10e6;  -- Nobody notices less than 10 ms in all.
