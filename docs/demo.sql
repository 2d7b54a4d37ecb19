-- What `make demo` runs.
.print A real Linux 6.12 trace of a server that sometimes stalls.
SELECT ftrace_open('fixtures/planted/inversion.txt.zst') AS events;

.print What is wrong?
.mode box --wrap 60 --wordwrap on
SELECT rank, severity, kind, summary FROM findings;

.print Where did the time go in the worst instance?
SELECT w.via, w.thread_name AS waited_for, w.cause, w.culprit_name, ftrace_duration(sum(w.dur)) AS time
FROM findings f JOIN why(f.utid, f.ts, f.end_ts) w
WHERE f.rank = 1 GROUP BY 1, 2, 3, 4 ORDER BY sum(w.dur) DESC;

.print Who else waited for a CPU?
SELECT thread_name, count AS waits, ftrace_duration(p50_dur) AS p50, ftrace_duration(max_dur) AS longest
FROM latency_by_thread ORDER BY max_dur DESC LIMIT 3;
