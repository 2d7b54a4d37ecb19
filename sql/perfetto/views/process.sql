-- A process lives as long as its main thread. Android gives each of a device's users 100,000 uids.
SELECT upid AS id, upid, pid, name,
       (SELECT min(start_ts) FROM ftrace_threads WHERE upid = p.upid AND tid = p.pid) AS start_ts,
       (SELECT end_ts FROM ftrace_threads WHERE upid = p.upid AND tid = p.pid ORDER BY utid DESC) AS end_ts,
       parent_upid, uid, uid % 100000 AS android_appid, cmdline, NULL AS arg_set_id, NULL AS machine_id
FROM ftrace_processes p WHERE pid > 0;
