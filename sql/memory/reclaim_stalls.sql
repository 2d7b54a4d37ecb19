-- Who stalled in direct reclaim, inside which of the application's slices, and where did the time go? reclaims has
-- the other kinds too.
--
-- needs: mm_vmscan_direct_reclaim_begin, mm_vmscan_direct_reclaim_end
-- optional: sched_switch, sched_waking|sched_wakeup|sched_wakeup_new
-- runs anyway: a reclaim without its end is unfinished.
--
-- slice_id          INTEGER  The reclaim, as in thread_slices.id.
-- ts                INTEGER NOT NULL  When it began.
-- dur               INTEGER  How long it lasted.
-- end_ts            INTEGER NOT NULL  ts + dur.
-- thread columns: utid, tid, thread_name, pid, process_name
-- stalled_slice_id  INTEGER  The innermost marker slice that was open.
-- stalled_slice     TEXT     Its name.
-- outer_slice_id    INTEGER  The outermost marker slice that was open, such as the frame.
-- outer_slice       TEXT     Its name.
-- running_dur       INTEGER  Time on a CPU. Like the next two, NULL without scheduler events.
-- runnable_dur      INTEGER  Time waiting for a CPU.
-- blocked_dur       INTEGER  Time asleep, mostly waiting for I/O.
-- unknown_dur       INTEGER  The rest of dur.
-- alloc_order       INTEGER  The allocation was of 2 to the power of this many pages.
-- gfp               TEXT     Its flags.
-- nr_reclaimed      INTEGER  Pages freed.
-- unfinished        INTEGER  1 if it had no end in the trace.
-- stack             TEXT HIDDEN  The call stack where it began, outermost frame first.

SELECT id, ts, dur, end_ts, utid, inner_id, inner_name, outer_id, outer_name,
       running_dur, runnable_dur, sleeping_dur + blocked_dur, ifnull(unknown_dur, dur),
       args ->> 'order', args ->> 'gfp', args ->> 'nr_reclaimed', unfinished, stack
FROM thread_slices
LEFT JOIN markers_around(id)
LEFT JOIN time_by_state(utid, ts, end_ts)
WHERE category = 'memreclaim' AND name = 'direct reclaim';
