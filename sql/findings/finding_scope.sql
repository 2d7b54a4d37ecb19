-- Which part of the trace do the findings judge, and how do their queries name it?
--
-- internal: The kinds of finding share it.
--
-- ts         INTEGER  From when no CPU's events are missing.
-- end_ts     INTEGER  The trace's end.
-- dur        INTEGER  end_ts - ts; NULL if the trace's clock counts something other than time.
-- arguments  TEXT     The trace and the clock, as the last arguments of a table.

WITH facts AS (
  SELECT max(value) FILTER (WHERE name IN ('start_ts', 'complete_ts')) AS ts,
         max(value) FILTER (WHERE name = 'end_ts') AS end_ts, max(value) FILTER (WHERE name = 'time_unit') AS unit
  FROM trace_info
)
SELECT ts, end_ts, iif(unit = 'ns', end_ts - ts, NULL), quote(:trace) || iif(:clock = 'trace', '', ', ' || quote(:clock))
FROM facts;
