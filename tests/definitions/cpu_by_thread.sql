SELECT utid, tid, thread_name, pid, process_name,
       count(*) AS count, sum(dur) AS total_dur, max(dur) AS max_dur
FROM cpu_slices
GROUP BY utid
ORDER BY total_dur DESC, utid;
