-- The binder calls of which both sides were seen. To Perfetto, a one-way call takes no time on either.
-- optional
SELECT m.name AS aidl_name, interface, method AS method_name, m.ts AS aidl_ts, m.dur AS aidl_dur,
       1000000000 + c.id AS binder_txn_id, c.process_name AS client_process, c.thread_name AS client_thread,
       c.upid AS client_upid, c.utid AS client_utid, c.tid AS client_tid, c.pid AS client_pid,
       c.tid = c.pid AS is_main_thread, c.ts AS client_ts, iif(one_way, 0, c.dur) AS client_dur,
       iif(one_way, 3000000000 + c.id, 1000000000 + serve_id) AS binder_reply_id, server_process_name AS server_process,
       server_thread_name AS server_thread, t.upid AS server_upid, server_utid, server_tid, t.pid AS server_pid,
       server_ts, iif(one_way, 0, server_dur) AS server_dur, NOT one_way AS is_sync
FROM ftrace_binder_calls c JOIN ftrace_threads t ON t.utid = server_utid LEFT JOIN ftrace_thread_slices m ON m.id = marker_id
WHERE NOT c.unfinished;
