-- The durations that compare_traces takes from Android's reports.
--
-- internal: Its rows are in compare_traces.
--
-- kind  TEXT     As in compare_traces.
-- name  TEXT     Likewise.
-- dur   INTEGER  One duration of that group.

SELECT 'frame', process_name, dur FROM frame_breakdown WHERE NOT unfinished
UNION ALL
SELECT 'startup', package, dur FROM app_startups
UNION ALL
SELECT 'binder_call', coalesce(interface || '::' || method, interface || ' #' || code, server_process_name || ' #' || code), dur
FROM binder_calls WHERE NOT one_way AND NOT unfinished;
