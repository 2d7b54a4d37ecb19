-- Who waited on which fence, who signalled it, and how soon did the waiter run again? gpu_jobs tells which job a
-- fence stands for.
--
-- needs: dma_fence_wait_start|fence_wait_start, dma_fence_wait_end|fence_wait_end
-- or: i915_request_wait_begin, i915_request_wait_end
-- optional: dma_fence_signaled|fence_signaled, sched_switch
-- runs anyway: a wait without its end is unfinished.
--
-- slice_id            INTEGER  The wait, as in thread_slices.id.
-- ts                  INTEGER NOT NULL  When it began.
-- dur                 INTEGER  How long it lasted.
-- end_ts              INTEGER NOT NULL  ts + dur.
-- thread columns: utid, tid, thread_name, pid, process_name
-- stalled_slice_id    INTEGER  The innermost marker slice that was open.
-- stalled_slice       TEXT     Its name.
-- fence_id            INTEGER  The fence, as in fences.id.
-- driver              TEXT     Its driver.
-- timeline            TEXT     Its timeline.
-- context             INTEGER  Its context.
-- seqno               INTEGER  Its place on the timeline.
-- signal_ts           INTEGER  When it was signalled.
-- signal_utid         INTEGER  The thread that signalled it; NULL for an interrupt.
-- signal_thread_name  TEXT     That thread's name.
-- signal_to_run_dur   INTEGER  From the signal until the waiter ran; NULL unless it came during the wait.
-- unfinished          INTEGER  1 if the wait had no end in the trace.
-- stack               TEXT HIDDEN  The call stack where it began, outermost frame first.

SELECT w.id, w.ts, w.dur, w.end_ts, w.utid, inner_id, inner_name,
       f.id, f.driver, f.timeline, f.context, f.seqno, f.signal_ts, f.signal_utid, signaller.name,
       -- The waiter's first stay on a CPU that ends after the signal.
       (SELECT max(s.ts - f.signal_ts, 0) FROM cpu_slices s
        WHERE f.signal_ts BETWEEN w.ts AND w.end_ts AND s.utid = w.utid AND s.end_ts > f.signal_ts AND s.ts <= w.end_ts
        ORDER BY s.ts LIMIT 1),
       w.unfinished, w.stack
FROM thread_slices w
LEFT JOIN markers_around(w.id)
LEFT JOIN fences f ON f.id = w.args ->> 'fence_id'
LEFT JOIN threads signaller ON signaller.utid = f.signal_utid
WHERE w.category = 'fence_wait';
