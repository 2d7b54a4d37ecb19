WITH requests AS MATERIALIZED (
  SELECT track AS device, iif(unfinished, NULL, dur) AS latency, unfinished,
         args ->> 'op' AS op, args ->> 'bytes' AS bytes, args ->> 'error' AS error
  FROM async_slices WHERE category = 'block'
)
SELECT device, count(*) AS requests, sum(bytes) AS bytes,
       sum(bytes * (op = 'read')) AS read_bytes,
       sum(bytes * (op = 'write')) AS write_bytes,
       round(ftrace_percentile(latency, 50)) AS p50_latency,
       round(ftrace_percentile(latency, 90)) AS p90_latency,
       round(ftrace_percentile(latency, 99)) AS p99_latency,
       max(latency) AS max_latency,
       count(*) FILTER (WHERE error <> 0) AS errors,
       sum(unfinished) AS unfinished
FROM requests
GROUP BY device;
