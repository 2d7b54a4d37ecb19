-- Every event of the kernel. Their sets of args count from four billion.
-- optional
SELECT id, ts, iif(name = 'tracing_mark_write', 'print', name) AS name, cpu, utid, 4000000000 + id AS arg_set_id,
       NULL AS common_flags, cpu AS ucpu
FROM ftrace_events;
