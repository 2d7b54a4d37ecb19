-- Where did each slice's time go?
--
-- needs: tracing_mark_write|thread_slices
-- optional: sched_switch, sched_waking|sched_wakeup|sched_wakeup_new
--
-- id              INTEGER NOT NULL  The slice, as in thread_slices.id.
-- ts              INTEGER NOT NULL  When it began.
-- dur             INTEGER  How long it lasted.
-- end_ts          INTEGER NOT NULL  ts + dur.
-- category        TEXT     Its category.
-- name            TEXT     Its name.
-- thread columns: utid, tid, thread_name
-- depth           INTEGER  How many slices it lies within.
-- self_dur        INTEGER  dur, less that of its children.
-- running_dur     INTEGER  Time on a CPU. Like the next three, NULL without scheduler events.
-- runnable_dur    INTEGER  Time waiting for a CPU; runqueue_blame tells behind whom.
-- sleeping_dur    INTEGER  Time in any sleep but the uninterruptible.
-- blocked_dur     INTEGER  Time in uninterruptible sleep.
-- unknown_dur     INTEGER  What those four leave of dur.
-- reclaim_dur     INTEGER  Time in direct reclaim or as kswapd, in whichever state; reclaims has the other kinds.
-- fence_wait_dur  INTEGER  Time waiting on fences, in whichever state.
-- unfinished      INTEGER  1 if it had no end in the trace.

SELECT id, ts, dur, end_ts, category, name, utid, depth,
       max(dur - (SELECT ifnull(sum(dur), 0) FROM thread_slices WHERE parent_id = s.id), 0),
       running_dur, runnable_dur, sleeping_dur, blocked_dur, ifnull(unknown_dur, dur),
       ifnull(reclaim_dur, 0), ifnull(fence_wait_dur, 0), unfinished
FROM thread_slices s
LEFT JOIN time_by_state(utid, ts, end_ts);
