-- What is wrong in this trace? Rank 1 is the likeliest root cause.
--
-- runs anyway: It then says which events to record.
-- needs: sched_switch
-- optional: sched_waking|sched_wakeup, softirq_entry|irq_handler_entry, sys_enter_futex|sys_enter_futex_time32|sys_enter, contention_begin
-- optional: block_rq_complete, mm_vmscan_direct_reclaim_begin|mm_vmscan_memcg_reclaim_begin, mm_compaction_begin
-- optional: dma_fence_wait_start|fence_wait_start
--
-- rank          INTEGER  1, 2, 3 and so on. A symptom comes after its cause, and notes come last.
-- severity      TEXT     high, low or note. A healthy system has nothing high.
-- kind          TEXT     The kind of trouble, as cpu contention. Each has ten rows at most, and one for a process.
-- summary       TEXT     One sentence with the figures. It says probably where the cause is inferred.
-- lost_dur      INTEGER  The nanoseconds lost by the thread of that process that lost most.
-- count         INTEGER  How often it happened.
-- thread columns
-- culprit_utid  INTEGER  The thread that caused most of it: it had the CPU, held the lock or filled the disk.
-- culprit_name  TEXT     That thread's name.
-- ts            INTEGER  When the worst instance began.
-- end_ts        INTEGER  When it ended.
-- query         TEXT     A SELECT that shows the evidence. It names the trace, so it runs on any connection.

WITH
  -- every_finding has the rows of each report with a line `finding: KIND`. A kind without weights goes by time lost.
  graded AS (
    SELECT kind, severity, summary, lost_dur, count, utid, upid, culprit_utid, ts, end_ts, query,
           CASE severity WHEN 'high' THEN 1 WHEN 'note' THEN 3 ELSE 2 END AS grade, ifnull(weight, lost_dur) AS weight
    FROM every_finding
  ),
  -- A thread whose process is not known stands for itself.
  in_process AS (
    SELECT *, row_number() OVER (PARTITION BY kind, ifnull(upid, -utid) ORDER BY grade, lost_dur DESC, utid) AS place
    FROM graded
  ),
  in_kind AS (
    SELECT *, row_number() OVER (PARTITION BY kind ORDER BY grade, weight DESC, utid, summary) AS place_in_kind
    FROM in_process WHERE place = 1 OR utid IS NULL
  )
SELECT row_number() OVER (ORDER BY grade, weight DESC, kind, place_in_kind) AS rank, severity, kind, summary, lost_dur,
       count, f.utid, culprit_utid, culprit.name, ts, f.end_ts, query
FROM in_kind f LEFT JOIN threads culprit ON culprit.utid = culprit_utid
WHERE place_in_kind <= 10
ORDER BY rank;
