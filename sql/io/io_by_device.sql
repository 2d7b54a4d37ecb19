-- How much did each block device do, and how long did its requests take?
--
-- needs: block_rq_issue, block_rq_complete
-- runs anyway: a request without its completion is counted as unfinished.
--
-- device       TEXT     Its major and minor number, as 254,0.
-- requests     INTEGER  How many were issued to it.
-- bytes        INTEGER  Their size in all.
-- read_bytes   INTEGER  That of the reads.
-- write_bytes  INTEGER  That of the writes.
-- p50_latency  INTEGER  The median nanoseconds from issue to completion.
-- p90_latency  INTEGER  The 90th percentile.
-- p99_latency  INTEGER  The 99th percentile.
-- max_latency  INTEGER  The longest.
-- errors       INTEGER  How many failed.
-- unfinished   INTEGER  How many did not complete in the trace; they have no latency.

WITH requests AS MATERIALIZED (
  SELECT track AS device, iif(unfinished, NULL, dur) AS latency, unfinished,
         args ->> 'op' AS op, args ->> 'bytes' AS bytes, args ->> 'error' AS error
  FROM async_slices WHERE category = 'block')
SELECT device, count(*),
       -- total() cannot overflow as sum() can, but gives 0 where no size is known.
       iif(count(bytes), total(bytes), NULL),
       iif(count(bytes), total(bytes) FILTER (WHERE op = 'read'), NULL),
       iif(count(bytes), total(bytes) FILTER (WHERE op = 'write'), NULL),
       ftrace_percentile(latency, 50), ftrace_percentile(latency, 90), ftrace_percentile(latency, 99), max(latency),
       count(*) FILTER (WHERE error <> 0), sum(unfinished)
FROM requests
GROUP BY device;
