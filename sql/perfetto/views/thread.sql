-- Every thread but the idle tasks.
SELECT utid AS id, utid, tid, name, start_ts, end_ts, upid, tid = pid AS is_main_thread, 0 AS is_idle, NULL AS machine_id
FROM ftrace_threads WHERE tid > 0;
