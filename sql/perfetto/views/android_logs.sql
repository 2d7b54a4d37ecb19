-- Logcat. Perfetto calls a binary entry, which has no priority, info.
-- optional
SELECT id, ts, utid,
       CASE priority WHEN 'unspecified' THEN 0 WHEN 'default' THEN 1 WHEN 'verbose' THEN 2 WHEN 'debug' THEN 3
                     WHEN 'warn' THEN 5 WHEN 'error' THEN 6 WHEN 'fatal' THEN 7 ELSE 4 END AS prio,
       tag, message AS msg
FROM ftrace_logs;
