-- A profiler's samples. Their stacks are in our samples, under the same id.
-- optional
SELECT id, ts, utid, cpu, NULL AS cpu_mode, NULL AS callsite_id, NULL AS unwind_error, NULL AS perf_session_id
FROM ftrace_samples;
