-- Who reclaimed or compacted memory, in any way, and what did it achieve?
--
-- needs: mm_vmscan_direct_reclaim_begin, mm_vmscan_direct_reclaim_end
-- or: mm_vmscan_memcg_reclaim_begin, mm_vmscan_memcg_reclaim_end
-- or: mm_vmscan_node_reclaim_begin, mm_vmscan_node_reclaim_end
-- or: mm_compaction_begin, mm_compaction_end
-- or: mm_vmscan_kswapd_wake, mm_vmscan_kswapd_sleep
-- or: mm_compaction_kcompactd_wake, mm_compaction_kcompactd_sleep
-- or: mm_vmscan_memcg_softlimit_reclaim_begin, mm_vmscan_memcg_softlimit_reclaim_end
-- optional: mm_vmscan_direct_reclaim_begin, mm_vmscan_direct_reclaim_end
-- optional: mm_vmscan_memcg_reclaim_begin, mm_vmscan_memcg_reclaim_end
-- optional: mm_vmscan_node_reclaim_begin, mm_vmscan_node_reclaim_end, mm_compaction_begin, mm_compaction_end
-- optional: mm_vmscan_kswapd_wake, mm_vmscan_kswapd_sleep, mm_compaction_kcompactd_wake, mm_compaction_kcompactd_sleep
-- optional: mm_vmscan_lru_isolate, mm_vmscan_lru_shrink_inactive, mm_vmscan_write_folio|mm_vmscan_writepage
-- optional: mm_vmscan_throttled, mm_shrink_slab_start, mm_shrink_slab_end
-- optional: sched_switch, sched_waking|sched_wakeup|sched_wakeup_new
-- runs anyway: a reclaim without its end is unfinished.
--
-- slice_id       INTEGER  As in thread_slices.id; NULL for a wake of kcompactd, which is in async_slices.
-- ts             INTEGER NOT NULL  When it began.
-- dur            INTEGER  How long it lasted.
-- end_ts         INTEGER NOT NULL  ts + dur.
-- kind           TEXT     direct, memcg, node, compaction, kswapd or kcompactd.
-- stall          INTEGER  1 if a thread that wanted memory did the work; 0 for kswapd and kcompactd.
-- thread columns
-- outer_slice    TEXT     The outermost marker slice that was open, such as the frame.
-- running_dur    INTEGER  Time on a CPU. Like the next two, NULL without scheduler events.
-- runnable_dur   INTEGER  Time waiting for a CPU.
-- blocked_dur    INTEGER  Time asleep, mostly waiting for I/O.
-- shrinker_dur   INTEGER  Time in slab shrinkers, in whichever state. NULL if the trace has none.
-- throttled_dur  INTEGER  Time that the kernel made it wait. NULL if the trace has no mm_vmscan_throttled.
-- alloc_order    INTEGER  The allocation was of 2 to the power of this many pages.
-- gfp            TEXT     Its flags.
-- memcg_id       INTEGER  The memory cgroup, where the kernel prints it.
-- nr_scanned     INTEGER  Inactive pages scanned. NULL if the trace has no mm_vmscan_lru_shrink_inactive.
-- nr_reclaimed   INTEGER  Pages freed. NULL for compaction, which only moves them.
-- nr_written     INTEGER  Pages written out. NULL if the trace has no mm_vmscan_write_folio or _writepage.
-- stack          TEXT     The call stack where it began, outermost frame first.
-- unfinished     INTEGER  1 if it had no end in the trace.
-- nr_examined    INTEGER  Inactive pages that mm_vmscan_lru_isolate looked at, even where it took none.
-- nr_stolen      INTEGER  Those of the scanned pages that it freed, as pgsteal counts them: without slab.

WITH
  -- A daemon's work is no stall, even if the trace lacks the event that woke it.
  work AS (
    SELECT id, ts, end_ts, utid, depth, args, stack, unfinished,
           CASE WHEN category = 'memreclaim' THEN iif(name = 'direct reclaim', 'direct', 'kswapd')
                WHEN thread_name GLOB 'kswapd[0-9]*' THEN 'kswapd'
                WHEN thread_name GLOB 'kcompactd[0-9]*' AND category = 'compaction' THEN 'kcompactd'
                ELSE replace(category, '_reclaim', '') END AS kind
    FROM thread_slices
    WHERE category IN ('memreclaim', 'memcg_reclaim', 'node_reclaim', 'compaction') AND utid NOT NULL
    UNION ALL
    SELECT NULL, ts, end_ts, utid, NULL, args, stack, unfinished, 'kcompactd'
    FROM async_slices WHERE category = 'kcompactd' AND utid NOT NULL),
  -- Until when the thread's earlier work lasts: any, that as a daemon, and its times awake as kcompactd.
  placed AS (
    SELECT *, max(end_ts) OVER earlier AS busy_until,
           max(end_ts) FILTER (WHERE kind IN ('kswapd', 'kcompactd')) OVER earlier AS daemon_until,
           max(end_ts) FILTER (WHERE id IS NULL) OVER earlier AS awake_until
    FROM work
    WINDOW earlier AS (PARTITION BY utid ORDER BY ts, id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)),
  -- A daemon's row covers all that it does meanwhile. The kernel reports a step once it is done, so a step at the
  -- very time when one row ends and the next begins belongs to the first.
  reclaim AS (
    SELECT *, ts - ((busy_until >= ts) IS NOT TRUE) AS steps_after FROM placed
    WHERE id IS NULL OR (ts < awake_until OR end_ts <= awake_until OR (depth AND end_ts <= daemon_until)) IS NOT TRUE),
  -- A sum starts from 0 if the trace has any step of its kind, and is NULL otherwise.
  zero AS MATERIALIZED (
    SELECT (SELECT 0 FROM reclaim_steps WHERE kind = 'examine') AS examined,
           (SELECT 0 FROM reclaim_steps WHERE kind = 'scan') AS scanned,
           (SELECT 0 FROM reclaim_steps WHERE kind = 'write') AS written,
           (SELECT 0 FROM reclaim_steps WHERE kind = 'throttle') AS throttled,
           (SELECT 0 FROM thread_slices WHERE category = 'shrinker') AS shrinking),
  steps AS NOT MATERIALIZED (SELECT utid AS by_utid, ts AS at, kind AS step, amount, nr_reclaimed FROM reclaim_steps),
  summed AS (
    SELECT *,
           examined + (SELECT total(amount) FROM steps
                       WHERE step = 'examine' AND by_utid = utid AND at > steps_after AND at <= end_ts) AS nr_examined,
           scanned + (SELECT total(amount) FROM steps
                      WHERE step = 'scan' AND by_utid = utid AND at > steps_after AND at <= end_ts) AS nr_scanned,
           scanned + (SELECT total(nr_reclaimed) FROM steps
                      WHERE step = 'scan' AND by_utid = utid AND at > steps_after AND at <= end_ts) AS nr_stolen,
           written + (SELECT total(amount) FROM steps
                      WHERE step = 'write' AND by_utid = utid AND at > steps_after AND at <= end_ts) AS nr_written,
           throttled + (SELECT total(amount) FROM steps
                        WHERE step = 'throttle' AND by_utid = utid AND at > steps_after AND at <= end_ts) AS throttled_dur,
           (SELECT iif(count(b.args ->> 'nr_reclaimed'), total(b.args ->> 'nr_reclaimed'), NULL) FROM async_slices b
            WHERE b.category = 'kswapd_balance' AND b.utid = r.utid AND NOT b.unfinished
              AND b.end_ts > steps_after AND b.end_ts <= r.end_ts) AS nr_balanced
    FROM reclaim r, zero)
SELECT id, ts, end_ts - ts, end_ts, kind, kind NOT IN ('kswapd', 'kcompactd'), utid, outer_name,
       running_dur, runnable_dur, sleeping_dur + blocked_dur, shrinking + shrinker_dur, throttled_dur,
       args ->> 'order', args ->> 'gfp', args ->> 'memcg_id', nr_scanned,
       iif(kind = 'kswapd', ifnull(nr_balanced, nr_stolen), args ->> 'nr_reclaimed'),
       nr_written, stack, unfinished, nr_examined, nr_stolen
FROM summed
LEFT JOIN markers_around(id)
LEFT JOIN time_by_state(utid, ts, end_ts)
ORDER BY ts, id;
