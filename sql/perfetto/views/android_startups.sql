-- The starts of apps.
-- optional
SELECT id AS startup_id, ts, end_ts AS ts_end, dur, package, type AS startup_type FROM ftrace_app_startups;
