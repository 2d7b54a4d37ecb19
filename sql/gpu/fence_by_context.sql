-- How long did the fences of each driver, timeline and context take, and how many never signalled?
--
-- needs: dma_fence_init|dma_fence_emit|fence_init|fence_emit|dma_fence_signaled|fence_signaled|fences
-- optional: dma_fence_init|dma_fence_emit|fence_init|fence_emit, dma_fence_signaled|fence_signaled
--
-- timeline         TEXT     The timeline.
-- driver           TEXT     Its driver.
-- context          INTEGER  The kernel's number for the series of fences.
-- count            INTEGER  How many fences the trace mentions.
-- p50_latency      INTEGER  The median nanoseconds from start to signal, where both were seen.
-- p90_latency      INTEGER  The 90th percentile.
-- p99_latency      INTEGER  The 99th percentile.
-- max_latency      INTEGER  The longest.
-- never_signalled  INTEGER  How many started in the trace and did not signal in it.

SELECT timeline, driver, context,
       count(*) AS count,
       ftrace_percentile(latency, 50) AS p50_latency,
       ftrace_percentile(latency, 90) AS p90_latency,
       ftrace_percentile(latency, 99) AS p99_latency,
       max(latency) AS max_latency,
       count(*) FILTER (WHERE signal_ts IS NULL AND coalesce(init_ts, emit_ts) IS NOT NULL) AS never_signalled
FROM fences
GROUP BY timeline, driver, context;
