-- The waits for Java's monitors. A place is as "void a.B.c(int)(B.java:7)".
-- optional
SELECT substr(owner_place, 1, instr(owner_place, ')')) AS blocking_method,
       substr(waiter_place, 1, instr(waiter_place, ')')) AS blocked_method,
       owner_method AS short_blocking_method, waiter_method AS short_blocked_method,
       trim(substr(owner_place, nullif(instr(owner_place, ')('), 0)), '()') AS blocking_src,
       trim(substr(waiter_place, nullif(instr(waiter_place, ')('), 0)), '()') AS blocked_src,
       waiters AS waiter_count, w.utid AS blocked_utid, thread_name AS blocked_thread_name, owner_utid AS blocking_utid,
       owner_name AS blocking_thread_name, owner.tid AS blocking_tid, w.upid, w.process_name, id, ts, w.end_ts - ts AS dur,
       1000000000 + w.utid AS track_id, w.tid = w.pid AS is_blocked_thread_main, w.tid AS blocked_thread_tid,
       owner.tid = owner.pid AS is_blocking_thread_main, owner.tid AS blocking_thread_tid, w.pid
FROM ftrace_monitor_waits w LEFT JOIN ftrace_threads owner ON owner.utid = owner_utid
WHERE NOT unfinished AND owner_place NOT NULL AND waiter_place NOT NULL;
