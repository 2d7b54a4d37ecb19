-- How long did each timeline's fences take, and how many never signalled? See also fence_by_context and gpu_jobs.
--
-- needs: dma_fence_init|dma_fence_emit|fence_init|fence_emit|dma_fence_signaled|fence_signaled|fences
-- optional: dma_fence_init|dma_fence_emit|fence_init|fence_emit, dma_fence_signaled|fence_signaled
--
-- timeline         TEXT     The timeline. One GPU job can have three fences under its name.
-- driver           TEXT     Its driver; NULL if its fences name several.
-- count            INTEGER  How many fences the trace mentions.
-- p50_latency      INTEGER  The median nanoseconds from start to signal, where both were seen.
-- p90_latency      INTEGER  The 90th percentile.
-- p99_latency      INTEGER  The 99th percentile.
-- max_latency      INTEGER  The longest.
-- never_signalled  INTEGER  How many started in the trace and did not signal in it.

SELECT timeline,
       iif(min(driver) = max(driver), min(driver), NULL) AS driver,
       count(*) AS count,
       ftrace_percentile(latency, 50) AS p50_latency,
       ftrace_percentile(latency, 90) AS p90_latency,
       ftrace_percentile(latency, 99) AS p99_latency,
       max(latency) AS max_latency,
       count(*) FILTER (WHERE signal_ts IS NULL AND coalesce(init_ts, emit_ts) IS NOT NULL) AS never_signalled
FROM fences
GROUP BY timeline;
