-- Which threads reclaimed memory, for how long, and what did they free? reclaims has the other kinds too.
--
-- needs: mm_vmscan_direct_reclaim_begin, mm_vmscan_direct_reclaim_end
-- or: mm_vmscan_kswapd_wake, mm_vmscan_kswapd_sleep
-- optional: mm_vmscan_direct_reclaim_begin, mm_vmscan_direct_reclaim_end, mm_vmscan_kswapd_wake, mm_vmscan_kswapd_sleep
-- runs anyway: a reclaim without its end is counted as unfinished.
--
-- thread columns: utid, tid, thread_name, pid, process_name
-- kind          TEXT     direct, which stalls the thread, or kswapd, which is background work.
-- count         INTEGER  How many times it reclaimed.
-- total_dur     INTEGER  Nanoseconds in all.
-- p50_dur       INTEGER  The median of those that finished.
-- p99_dur       INTEGER  Their 99th percentile.
-- max_dur       INTEGER  The longest of them.
-- nr_reclaimed  INTEGER  Pages freed. NULL for kswapd, whose pages are in reclaims.
-- unfinished    INTEGER  How many had no end in the trace.

SELECT utid,
       iif(name = 'direct reclaim', 'direct', 'kswapd') AS kind,
       count(*) AS count,
       sum(dur) AS total_dur,
       ftrace_percentile(dur, 50) FILTER (WHERE NOT unfinished) AS p50_dur,
       ftrace_percentile(dur, 99) FILTER (WHERE NOT unfinished) AS p99_dur,
       max(dur) FILTER (WHERE NOT unfinished) AS max_dur,
       sum(args ->> 'nr_reclaimed') AS nr_reclaimed,
       sum(unfinished) AS unfinished
FROM thread_slices
WHERE category = 'memreclaim'
GROUP BY utid, kind
ORDER BY total_dur DESC, utid;
