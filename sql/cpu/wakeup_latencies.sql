-- How long did each wakeup take to reach a CPU, and who was the waker? runqueue_blame tells who was in the way.
--
-- needs: sched_switch, sched_waking|sched_wakeup|sched_wakeup_new
-- runs anyway: a wakeup without a switch has no latency.
--
-- ts             INTEGER NOT NULL  When the thread was woken.
-- latency        INTEGER  Nanoseconds until it ran; NULL if that was not seen.
-- thread columns: utid, tid, thread_name, pid, process_name
-- reason         TEXT     wakeup, or new for a thread's first.
-- cpu            INTEGER  Where it then ran.
-- waker_utid     INTEGER  The thread that woke it; NULL for an interrupt.
-- waker_tid      INTEGER  That thread's number.
-- waker_name     TEXT     That thread's name.
-- waker_context  TEXT     task, softirq, hardirq or nmi.

SELECT ts, iif(unfinished, NULL, dur), utid, runnable_reason,
       (SELECT cpu FROM thread_states WHERE utid = w.utid AND id > w.id),
       waker_utid, waker_tid, waker_name, waker_context
FROM thread_states w
WHERE runnable_reason IN ('wakeup', 'new');
