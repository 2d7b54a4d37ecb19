SELECT w.ts, iif(w.unfinished, NULL, w.dur) AS latency,
       w.utid, w.tid, w.thread_name, w.pid, w.process_name,
       w.runnable_reason AS reason,
       (SELECT cpu FROM thread_states WHERE utid = w.utid AND id > w.id AND NOT w.unfinished ORDER BY id LIMIT 1) AS cpu,
       w.waker_utid, w.waker_tid, w.waker_name, w.waker_context
FROM thread_states w
WHERE w.runnable_reason IN ('wakeup', 'new')
ORDER BY w.id;
