-- The page's data, as one JSON object. ext/page/trace.js describes and unpacks it.

CREATE TEMP TABLE flames AS
SELECT name || ' samples' AS title, iif(name GLOB '*-clock' OR name = 'offcpu-time', 'ns', '') AS unit,
       ifnull(process_name, thread_name) AS root, stack, total(ifnull(period, 1)) AS weight
FROM samples WHERE stack IS NOT NULL GROUP BY name, root, stack
UNION ALL
SELECT iif(category = 'fence_wait', 'Waits for fences', 'Stalls in reclaim') AS title, 'ns', thread_name, stack, total(dur)
FROM thread_slices
WHERE category IN ('memreclaim', 'memcg_reclaim', 'node_reclaim', 'fence_wait') AND stack IS NOT NULL
  AND name NOT GLOB 'kswapd*'
GROUP BY title, thread_name, stack
UNION ALL
SELECT iif(state = 'Sleeping', 'Sleeps', 'Uninterruptible sleeps'), 'ns', thread_name, stack, total(dur)
FROM threads CROSS JOIN thread_states USING (utid)
WHERE state IN ('Sleeping', 'Uninterruptible Sleep') AND stack IS NOT NULL GROUP BY state, thread_name, stack;

-- The stacks with the largest shares, in the bytes that the timeline leaves.
CREATE TEMP TABLE stacks(id INTEGER PRIMARY KEY, stack UNIQUE);
INSERT INTO stacks(stack)
WITH
  shares(stack, share) AS (
    SELECT stack, weight / total(weight) OVER (PARTITION BY title) FROM flames
    UNION ALL
    SELECT stack, total_dur / (end_ts - start_ts + 1) FROM groups, bounds WHERE stack IS NOT NULL),
  ranked AS (
    SELECT stack, sum(length(stack) + 60) OVER (ORDER BY max(share) DESC, stack) AS bytes FROM shares GROUP BY stack)
SELECT stack FROM ranked
WHERE bytes <= (SELECT max(4 * budget, 28 * budget - total(80 + length(starts) + length(durs) + ifnull(length(args), 0)))
                FROM settings LEFT JOIN groups)
ORDER BY bytes;

CREATE INDEX lanes_by_key ON lanes(source, key1, key2, key3);

WITH
  shown_findings AS (SELECT * FROM findings ORDER BY rank LIMIT (SELECT budget / 1000 FROM settings)),
  named_threads(utid) AS (
    SELECT key1 FROM groups WHERE source IN ('state', 'slice', 'cause', 'sample') UNION SELECT utid FROM groups
    UNION SELECT utid FROM causes UNION SELECT utid FROM shown_findings UNION SELECT culprit_utid FROM shown_findings),
  named_processes(upid) AS (
    SELECT upid FROM threads WHERE utid IN named_threads
    UNION SELECT key1 FROM groups WHERE source IN ('process_work', 'frame')
    UNION SELECT key3 FROM groups WHERE source = 'counter'),
  -- JSON that is already text is joined as text, which is much faster than parsing it again.
  packed_lanes(json) AS (
    SELECT printf('[%s,%s,[%s]]', json_array(source, key1, key2, key3),
                  ifnull((SELECT cells FROM lanes l
                          WHERE (l.source, l.key1, l.key2, l.key3) IS (g.source, g.key1, g.key2, g.key3)), '[]'),
                  group_concat(printf('[%s,%s,%s%s]',
                                      json_array(name, detail, utid, unfinished, iif(stack IS NULL, NULL, ifnull(id, 0))),
                                      starts, durs, ',' || args)))
    FROM groups g LEFT JOIN stacks USING (stack) GROUP BY source, key1, key2, key3),
  packed_flames(json) AS (
    SELECT json_object('title', title, 'unit', unit, 'stacks', json_group_array(json_array(root, id, weight)))
    FROM (SELECT title, unit, iif(id, root, NULL) AS root, ifnull(id, 0) AS id, total(weight) AS weight
          FROM flames LEFT JOIN stacks USING (stack) GROUP BY 1, 3, 4)
    GROUP BY title ORDER BY title NOT GLOB '* samples', title = 'Sleeps', title LIMIT (SELECT budget / 10000 + 1 FROM settings))
SELECT printf('{"lanes":[%s],%s', (SELECT group_concat(json) FROM packed_lanes), substr(json_object(
  'path', path,
  'version', ftrace_version(),
  'info', json((SELECT json_group_object(name, substr(value, 1, 500)) FROM trace_info)),
  'ownStart', (SELECT CAST(value AS TEXT) FROM trace_info WHERE name = 'start_ts' AND clock = 'trace'),
  'problems', json((
    SELECT json_group_array(json_object('severity', severity, 'kind', kind, 'message', substr(message, 1, 500)))
    FROM (SELECT severity, kind, message, min(id) FROM import_errors GROUP BY severity, kind))),
  'findingCount', (SELECT count(*) FROM findings),
  'findings', json((
    SELECT json_group_array(json_object(
      'rank', rank, 'severity', severity, 'kind', kind, 'summary', substr(summary, 1, 2000), 'utid', utid,
      'culprit', culprit_utid, 'ts', ts - start_ts, 'end', f.end_ts - start_ts, 'query', query))
    FROM shown_findings f)),
  'periods', json((SELECT json_group_array(json_array(from_ts - start_ts, to_ts - start_ts)) FROM periods)),
  'cutSources', json((SELECT json_group_array(name) FROM cut_sources)),
  'threads', json((
    SELECT json_group_array(json_array(utid, tid, substr(name, 1, 200), upid)) FROM threads WHERE utid IN named_threads)),
  'processes', json((
    SELECT json_group_array(json_array(upid, pid, substr(name, 1, 200))) FROM processes WHERE upid IN named_processes)),
  'stacks', json((SELECT json_group_array(stack) FROM (SELECT stack FROM stacks ORDER BY id))),
  'flames', json((SELECT json_group_array(json(json)) FROM packed_flames))), 2))
FROM settings, bounds;
