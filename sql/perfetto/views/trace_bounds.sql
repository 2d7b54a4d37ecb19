-- When the trace starts and ends.
SELECT (SELECT value FROM ftrace_trace_info WHERE name = 'start_ts') AS start_ts,
       (SELECT value FROM ftrace_trace_info WHERE name = 'end_ts') AS end_ts;
