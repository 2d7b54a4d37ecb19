-- Which rows of one source does the page hold? All those in the periods of detail. Elsewhere a lane is split into
-- cells of equal length. Each cell keeps its spike as a row, and says how many rows it had and how long they took.

CREATE TEMP VIEW rows(source, key1, key2, key3, id, ts, dur, end_ts, value, in_summary, name, detail, utid, unfinished,
                      stack, args) AS
SELECT * FROM current_source;

CREATE TEMP TABLE allowance AS
SELECT name AS source, CAST(share * budget / 6 AS INTEGER) + 1 AS cells, iif(is_whole, budget, budget * 2 / 3) AS rows
FROM sources, settings, fit WHERE name = (SELECT source FROM rows LIMIT 1);

CREATE TEMP TABLE all_lanes AS
SELECT key1, key2, key3, count(*) AS count FROM rows WHERE in_summary AND NOT (SELECT is_whole FROM fit)
GROUP BY key1, key2, key3;

-- Of too many lanes, those with the highest spikes stay. Quiet lanes keep all their rows, and the others share what is
-- left of the cells equally.
CREATE TEMP TABLE plan AS
WITH
  shown AS MATERIALIZED (
    SELECT l.* FROM all_lanes l, allowance
    ORDER BY iif((SELECT count(*) FROM all_lanes) <= cells, 0,
                 (SELECT max(value) FROM rows r WHERE (r.key1, r.key2, r.key3) IS (l.key1, l.key2, l.key3))) DESC
    LIMIT ifnull((SELECT cells FROM allowance), 0)),
  levels AS (
    SELECT (cells - sum(count) OVER quieter + count) / (count(*) OVER () - count(*) OVER quieter + 1) AS level
    FROM shown, allowance WINDOW quieter AS (ORDER BY count ROWS UNBOUNDED PRECEDING))
SELECT l.*, cells, count <= cells AS is_whole,
       (SELECT ts FROM rows r WHERE (r.key1, r.key2, r.key3) IS (l.key1, l.key2, l.key3) ORDER BY ts LIMIT 1) AS first_ts,
       (SELECT ts FROM rows r WHERE (r.key1, r.key2, r.key3) IS (l.key1, l.key2, l.key3) ORDER BY ts DESC LIMIT 1) AS last_ts
FROM shown l, (SELECT max(level) AS cells FROM levels);

-- `summary` is [the spike's id, its value, rows, their time]. A counter's dip is a spike too.
CREATE TEMP TABLE cells AS
WITH cell(lane, key1, key2, key3, from_ts, width, last_ts) AS (
  SELECT rowid, key1, key2, key3, first_ts, (last_ts - first_ts) / cells + 1, last_ts FROM plan WHERE NOT is_whole
  UNION ALL
  SELECT lane, key1, key2, key3, from_ts + width, width, last_ts FROM cell WHERE from_ts + width <= last_ts)
SELECT lane, from_ts, width,
       (SELECT json_array(id, max(value), count(*), total(dur)) FROM rows r
        WHERE (r.key1, r.key2, r.key3) IS (c.key1, c.key2, c.key3) AND ts >= from_ts AND ts < from_ts + width) AS summary,
       iif(source = 'counter',
           (SELECT json_array(id, min(value)) ->> 0 FROM rows r
            WHERE (r.key1, r.key2, r.key3) IS (c.key1, c.key2, c.key3) AND ts >= from_ts AND ts < from_ts + width),
           NULL) AS dip
FROM cell c, allowance;
CREATE INDEX cells_by_lane ON cells(lane);

CREATE TEMP TABLE kept(id INTEGER PRIMARY KEY);
INSERT OR IGNORE INTO kept
SELECT summary ->> 0 FROM cells WHERE summary ->> 2
UNION ALL
SELECT dip FROM cells WHERE dip IS NOT NULL
UNION ALL
SELECT id FROM plan l CROSS JOIN rows r WHERE is_whole AND (r.key1, r.key2, r.key3) IS (l.key1, l.key2, l.key3)
UNION ALL
SELECT id FROM periods CROSS JOIN rows WHERE ts < to_ts AND end_ts >= from_ts;

-- This bites only if very many rows last into a period.
DELETE FROM kept WHERE id >= (SELECT id FROM kept ORDER BY id LIMIT 1 OFFSET ifnull((SELECT rows FROM allowance), 0));
INSERT INTO cut_sources
SELECT source FROM allowance WHERE changes() OR (SELECT count(*) FROM plan) < (SELECT count(*) FROM all_lanes);

INSERT INTO lanes
SELECT source, key1, key2, key3,
       (SELECT json_group_array(json_array(from_ts - start_ts, width, summary ->> 2, CAST(summary ->> 3 AS INTEGER)))
        FROM cells WHERE lane = plan.rowid AND summary ->> 2 > 1)
FROM plan, allowance, bounds WHERE NOT plan.is_whole;

-- Rows that differ only in their times and args are one group, so that their texts are written once.
INSERT INTO groups
SELECT source, key1, key2, key3, substr(name, 1, 200), detail, utid, unfinished, stack, total(dur),
       json_group_array(ts - (SELECT start_ts FROM bounds)), json_group_array(dur),
       iif(count(args), json_group_array(iif(length(args) > 500, substr(args, 1, 500) || '…', args)), NULL)
FROM kept CROSS JOIN rows USING (id)
GROUP BY key1, key2, key3, name, detail, utid, unfinished, stack;

DROP VIEW rows;
DROP VIEW current_source;
DROP TABLE allowance;
DROP TABLE all_lanes;
DROP TABLE plan;
DROP TABLE cells;
DROP TABLE kept;
