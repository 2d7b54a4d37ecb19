-- Each value in the args of a slice or an event. Perfetto calls a track event's annotations debug.a, debug.b[0] and so on.
WITH
  sets(arg_set_id, args, category) AS (
    SELECT id, args, category FROM ftrace_thread_slices WHERE :first < 1000000000 AND id BETWEEN :first AND :last
    UNION ALL
    SELECT 1000000000 + id, args, category FROM ftrace_async_slices
    WHERE :first < 2000000000 AND :last > 1000000000 AND id BETWEEN :first - 1000000000 AND :last - 1000000000
    UNION ALL
    SELECT 2000000000 + id, args, category FROM ftrace_irq_slices
    WHERE :first < 3000000000 AND :last > 2000000000 AND id BETWEEN :first - 2000000000 AND :last - 2000000000
    UNION ALL
    SELECT 4000000000 + id, iif(name = 'tracing_mark_write', json_object('buf', payload || char(10)), args), NULL
    FROM ftrace_events WHERE :last > 4000000000 AND id BETWEEN :first - 4000000000 AND :last - 4000000000),
  leaves AS (
    SELECT arg_set_id, type, atom,
           iif(category = 'track_event' AND fullkey <> '$.category', 'debug.', '') || replace(substr(fullkey, 3), '"', '') AS key
    FROM sets, json_tree(sets.args) WHERE atom NOT NULL)
SELECT arg_set_id, iif(key GLOB '*]', rtrim(rtrim(key, ']0123456789'), '['), key) AS flat_key, key,
       iif(type IN ('text', 'real'), NULL, atom) AS int_value,
       iif(type = 'text', atom, NULL) AS string_value,
       iif(type = 'real', atom, NULL) AS real_value,
       CASE type WHEN 'text' THEN 'string' WHEN 'integer' THEN 'int' WHEN 'real' THEN type ELSE 'bool' END AS value_type,
       iif(type IN ('true', 'false'), type, CAST(atom AS TEXT)) AS display_value
FROM leaves;
