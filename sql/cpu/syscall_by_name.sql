-- Which system calls did each process make, how long did they take, and how did they fail?
--
-- needs: sys_enter, sys_exit
-- runs anyway: the events of single calls, such as sys_enter_openat, serve as well.
--
-- process columns
-- name       TEXT     The call. It is like "syscall 230" if the file tells neither that nor the machine.
-- nr         INTEGER  Its number, if the raw_syscalls events were recorded.
-- count      INTEGER  How many returned in the trace. The other columns are about these.
-- errors     INTEGER  How many of them failed.
-- total_dur  INTEGER  Nanoseconds in all.
-- p50_dur    INTEGER  The median.
-- p99_dur    INTEGER  The 99th percentile.
-- max_dur    INTEGER  The longest.
-- top_error  TEXT     The commonest error, such as ENOENT.

WITH
  calls AS (
    SELECT upid, name, args ->> 'nr' AS nr, count(*) AS count, sum(dur) AS total_dur, max(dur) AS max_dur,
           ftrace_percentile(dur, 50) AS p50_dur, ftrace_percentile(dur, 99) AS p99_dur
    FROM thread_slices
    WHERE category = 'syscall' AND unfinished = 0
    GROUP BY upid, name
  ),
  -- Other negative results are addresses.
  each_error AS (
    SELECT upid, name, -(args ->> 'ret') AS errno, count(*) AS count
    FROM thread_slices
    WHERE category = 'syscall' AND errno BETWEEN 1 AND 4095
    GROUP BY upid, name, errno
  ),
  failures AS (
    SELECT upid, name, sum(count) AS errors, max(count), errno AS top_errno FROM each_error GROUP BY upid, name
  )
SELECT c.upid,
       iif(c.name GLOB 'syscall *',
           ifnull(ftrace_syscall_name(nr, (SELECT value FROM trace_info WHERE name = 'machine')), c.name), c.name),
       nr, count, ifnull(errors, 0), total_dur, p50_dur, p99_dur, max_dur,
       ifnull(ftrace_error_name(top_errno), top_errno)
FROM calls c LEFT JOIN failures f ON f.upid IS c.upid AND f.name = c.name
ORDER BY total_dur DESC, c.upid, c.name;
